// A tab for each study: its form, which the server makes from the model, and its answer.

import { ask, Refusal } from "../api.js";
import { classes, h } from "../dom.js";
import { found, isRunning, jobs, startJob } from "../jobs/jobs.js";
import { declared, draft, fingerprint, keysAt, notify, state } from "../store.js";
import { addView, showView } from "../views.js";
import { placeOf, sentence } from "../words.js";
import { answersOf, changing } from "./answers.js";
import { drawOutcome, isOfThisModel } from "./outcome.js";
import { drawField, newRow } from "./rows.js";
import { drawScenarios, isWritingScenario } from "./scenarios.js";

const forms = {}; // by study: { asked, opened, fields, lists, problem }
const tried = {}; // by study: the model that it was last started on

async function fetchForm(study) {
  const asked = fingerprint();
  if (forms[study]?.opened !== state.opened) forms[study] = { opened: state.opened };
  const form = forms[study];
  if (!asked || form.asked === asked) return;
  form.asked = asked;
  const answer = await ask("studies/form", { ...draft(), study }).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    return { problem: error.problem };
  });
  if (form.asked !== asked) return;
  Object.assign(form, { problem: null }, answer);
  notify();
}

function start(study) {
  if (!fingerprint() || !forms[study].fields || isRunning(study)) return;
  tried[study] = fingerprint();
  const rows = forms[study].fields.map((field) => [field.name, rowsOf(study, field)]);
  startJob(study, "studies/start", { ...draft(), study, answers: Object.fromEntries(rows) });
}

function rowsOf(study, field) {
  const isOpened = field.is_opened || !field.adding;
  const first = () => field.rows ?? (isOpened ? [newRow(field, forms[study].lists)] : []);
  return (answersOf(study)[field.name] ??= first());
}

// A study may call an option by the key that it sets, or in the singular.
function fieldAt(study, path) {
  const name = path[path[0] === "run" ? 1 : 0];
  return forms[study].fields?.find((field) => [name, `${name}s`].includes(field.name));
}

// Whether the last attempt came to nothing on a model that has since changed.
function isPast(study) {
  const job = jobs[study];
  const isVoid = ["failed", "cancelled"].includes(job?.status);
  return isVoid && (job.about?.fingerprint ?? tried[study]) !== fingerprint();
}

function drawForm({ name: study, action, has_scenarios }) {
  const { fields, lists } = forms[study];
  const answers = answersOf(study);
  const problem = !isPast(study) && (jobs[study]?.refusal ?? jobs[study]?.problem);
  const wrong = problem && fieldAt(study, problem.path);
  const varied = (answers.vary ?? []).map((row) => row.name);
  const terms = lists.terms.filter((item) => !item.if_varied || varied.includes(item.value));
  const drawn = (field) => drawField(field, rowsOf(study, field), { ...lists, terms },
    `${study}/${field.name}`, field === wrong && sentence(problem.cause));
  const rare = fields.filter((field) => field.is_rare);
  const isOpen = Boolean(answers.isUnfolded || wrong?.is_rare);
  const toggle = changing((event) => {
    event.preventDefault();
    answers.isUnfolded = !isOpen;
  });
  const lacksScenario = has_scenarios && (isWritingScenario() || !keysAt(["scenarios"]).length);
  const disabled = !fingerprint() || isRunning(study) || lacksScenario;
  const onsubmit = (event) => {
    event.preventDefault();
    start(study);
  };
  return h("form", { onsubmit },
    fields.filter((field) => !field.is_rare).map(drawn),
    h("details", { open: isOpen },
      h("summary", { onclick: toggle }, "More options"),
      isOpen && h("div", { class: "questions" }, rare.map(drawn))),
    h("div", { class: "go" }, h("button", { class: "primary", disabled }, action)));
}

function excuse(study) {
  const problem = state.answer?.problem ?? forms[study].problem;
  if (!problem) return null;
  const words = keysAt(["stations"]).length
    ? `The model needs putting right first. ${sentence(problem.cause)} `
    : "First draw a model, or open one. ";
  return h("p", { class: "notice" }, words,
    h("button", { class: "link", onclick: () => showView("model") }, "Go to the model"));
}

let areJobsKnown = false;
found.then(() => (areJobsKnown = true)).then(notify);

function draw(study) {
  const { name } = study;
  fetchForm(name);
  const { fields, lists } = forms[name];
  // One that has nothing to ask follows the model by itself.
  const isAutomatic = Boolean(fields?.every((field) => field.is_rare));
  const isDue = isAutomatic && areJobsKnown && fingerprint() && !isOfThisModel(jobs[name]);
  if (isDue && tried[name] !== fingerprint()) queueMicrotask(() => start(name));
  const placed = (path) => fieldAt(name, path)?.label ?? placeOf(path);
  const outcome = !isPast(name) && drawOutcome(study, () => start(name), placed);
  const blank = fields && h("p", { class: "blank" }, "The answer will appear here.");
  return h("div", { class: classes({ study: true, automatic: isAutomatic }) },
    h("div", { class: "asking" },
      h("h2", {}, study.question),
      excuse(name),
      study.has_scenarios && drawScenarios(lists),
      fields && drawForm(study)),
    h("div", { class: "answering" }, outcome || blank));
}

declared.studies.forEach((study, place) => addView({
  ...study, order: place + 1, draw: () => draw(study), isBusy: () => isRunning(study.name),
}));
