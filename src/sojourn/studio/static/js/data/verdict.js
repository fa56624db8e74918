// The third step: the fit as a long job, its page, and opening its model.

import { byId, h } from "../dom.js";
import { openDraft } from "../files.js";
import { jobs, startJob } from "../jobs/jobs.js";
import { jobPanel } from "../jobs/panel.js";
import { notify } from "../store.js";
import { showView } from "../views.js";
import { sentence } from "../words.js";
import { textOf } from "./form.js";
import { asked, checkFile, goTo, refusalOf, request, seen, sheet } from "./sheet.js";

let failure = null;
let isOpening = false;

export function startFit() {
  const { kind, fields } = seen.look;
  const boxes = Object.fromEntries(fields.map((field) => [field.name, textOf(field)]));
  failure = null;
  startJob("fit", "data/fit", { ...request(), boxes, kind, asked: asked() });
  goTo("verdict");
  byId("data-step-verdict").focus();
}

function staleCause({ about }) {
  if (about.name !== sheet.name) return `It is the fit of ${about.name}.`;
  if (about.asked !== asked()) return "Your choices have changed since.";
  return seen.look && about.version !== seen.look.version && "The file has changed since.";
}

async function open(job, view) {
  if (isOpening) return;
  isOpening = true;
  try {
    const path = await checkFile();
    if (staleCause(job) || !(await openDraft({ text: job.answer.text, path }))) return;
    showView(view);
    byId(`tab-${view}`).focus();
  } catch (error) {
    failure = refusalOf(error);
  } finally {
    isOpening = false;
    notify();
  }
}

function actions(job) {
  const disabled = Boolean(staleCause(job));
  const button = (view, label, isFirst) =>
    h("button", { class: isFirst && "primary", disabled, onclick: () => open(job, view) }, label);
  const { outcome, has_stations: hasStations } = job.answer;
  const isReady = hasStations && outcome !== "unfit";
  const staffing = isReady ? "Open and staff it" : "Staff it all the same";
  return [
    hasStations && button("staff", staffing, isReady),
    button("model", "Open the model", !isReady),
  ];
}

export function drawVerdict() {
  const job = jobs.fit;
  const back = (label) => h("button", { class: "link", onclick: () => goTo("columns") }, label);
  if (job?.status !== "done") {
    const placed = ([name]) => seen.look?.fields.find((own) => own.name === name)?.label ?? name;
    const hasEnded = !job || ["failed", "cancelled"].includes(job.status);
    return [jobPanel("fit", { placed }), hasEnded && h("p", {}, back("Back to the columns"))];
  }
  const cause = staleCause(job);
  return jobPanel("fit", {
    actions: actions(job),
    notice: [
      cause && h("p", { class: "notice stale", role: "status" },
        h("b", {}, "This verdict is out of date. "), `${cause} `, back("Back to the columns")),
      failure && h("p", { class: "error", role: "alert" }, sentence(failure)),
    ],
    isStale: Boolean(cause),
    file: `${job.about.name.split("/").at(-1).replace(/\.\w+(\.gz)?$/, "")}-fit`,
  });
}
