// How a job is shown: its progress, its problem, or its page with the downloads.

import { h } from "../dom.js";
import { placeOf, sentence } from "../words.js";
import { cancelJob, isRunning, jobs } from "./jobs.js";
import { report } from "./report.js";

const WORKBOOKS = { staff: "Download rota for Excel" };

const count = (number) => number.toLocaleString("en");

function progress(name) {
  const { id, seconds, progress: { stage, done, total, things, may_grow, left } } = jobs[name];
  const spent = `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
  const of = may_grow ? "of at least" : "of";
  const counted = total > 0 && `${count(done)} ${of} ${count(total)} ${things}`.trim();
  const facts = [counted, spent, left];
  return h("div", { class: "job-progress", id: `progress-${name}` },
    h("b", { role: "status" }, sentence(stage)),
    h("progress", { max: total || 1, value: total > 0 && done, "aria-label": "Progress" }),
    h("button", { type: "button", disabled: !id, onclick: () => cancelJob(name) }, "Cancel"),
    h("span", { class: "help" }, facts.filter(Boolean).join(" · ")),
    h("span", { class: "help" }, "You can go on working, or reload the page."));
}

function failure({ path, cause }, placed) {
  const words = path.length ? [h("b", {}, `${placed(path)}: `), cause] : sentence(cause);
  return h("p", { class: "job-note failed", role: "alert" }, words);
}

function downloads(id, file, workbook = "Download workbook") {
  const link = (ending, label) => {
    const href = `jobs/${id}/${encodeURIComponent(file.toWellFormed())}.${ending}`;
    return h("a", { class: "button", href, download: true }, label);
  };
  return [link("html", "Download report"), link("xlsx", workbook)];
}

// `actions` stand beside the downloads, which are named `file`. A `notice` stands over the page,
// which is faded if it `isStale`. `placed` names where a problem lies.
export function jobPanel(name, { actions, notice, isStale, file = name, placed = placeOf } = {}) {
  const job = jobs[name];
  if (!job) return null;
  if (isRunning(name)) return progress(name);
  if (job.status === "cancelled") return h("p", { class: "job-note" }, "Cancelled.");
  if (job.status === "failed") return failure(job.problem, placed);
  return h("div", { class: `job-answer${isStale ? " stale" : ""}`, id: `answer-${name}` },
    job.refusal && [failure(job.refusal, placed), h("p", { class: "help" }, "The earlier answer:")],
    h("div", { class: "job-bar" },
      notice,
      h("div", { class: "buttons" }, actions),
      h("div", { class: "buttons end" }, downloads(job.id, file, WORKBOOKS[name]))),
    report(job.id, job.answer.page));
}
