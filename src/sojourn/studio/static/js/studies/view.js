// A tab for each study: its form beside its answer.

import { classes, h } from "../dom.js";
import { found, isRunning, jobs } from "../jobs/jobs.js";
import { declared, edit, fingerprint, keysAt, notify, state } from "../store.js";
import { addView, showView } from "../views.js";
import { placeOf, sentence } from "../words.js";
import { answersOf, changing } from "./answers.js";
import {
  fetchAgain, fetchForm, forms, isAnswering, isOfThisModel, isReady, rowsOf, start, tried,
} from "./asking.js";
import { drawOutcome } from "./outcome.js";
import { drawField } from "./rows.js";
import { drawScenarios, isWritingScenario } from "./scenarios.js";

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

function lackOfRivals({ models }) {
  if (isWritingScenario()) return "First keep the scenario, or cancel it.";
  const hasRivals = keysAt(["scenarios"]).length || models?.length;
  return !hasRivals && "First add a scenario, or a saved model.";
}

function drawForm({ name: study, action, has_scenarios }) {
  const { fields, lists } = forms[study];
  const answers = answersOf(study);
  const problem = !isPast(study) && (jobs[study]?.refusal ?? jobs[study]?.problem);
  const wrong = problem && fieldAt(study, problem.path);
  const ranges = fields.filter((field) => field.control === "ranges");
  const varied = ranges.flatMap((field) => rowsOf(study, field)).map((row) => row.name);
  const terms = lists.terms.filter((item) => !item.if_varied || varied.includes(item.value));
  const drawn = (field) => {
    const rows = rowsOf(study, field);
    return drawField(field, rows, { ...lists, terms }, `${study}/${field.name}`, {
      problem: field === wrong && sentence(problem.cause),
      keep: () => (answers[field.name] = rows),
    });
  };
  const rare = fields.filter((field) => field.is_rare);
  const isOpen = Boolean(answers.isUnfolded || wrong?.is_rare);
  const toggle = changing((event) => {
    event.preventDefault();
    answers.isUnfolded = !isOpen;
    fetchAgain();
  });
  const lack = has_scenarios && lackOfRivals(answers);
  const disabled = !isReady(study) || isAnswering(study) || Boolean(lack);
  const onsubmit = (event) => {
    event.preventDefault();
    start(study);
  };
  return h("form", { onsubmit },
    fields.filter((field) => !field.is_rare).map(drawn),
    h("details", { open: isOpen },
      h("summary", { onclick: toggle }, "More options"),
      isOpen && h("div", { class: "questions" }, rare.map(drawn))),
    h("div", { class: "go" },
      h("button", { class: "primary", disabled }, action),
      lack && h("p", { class: "help" }, lack)));
}

function demandOffer(study) {
  const { demand } = forms[study];
  const onclick = () => edit(demand);
  return demand && h("p", { class: "help offer" }, "To ask what happens if more or fewer come, ",
    h("button", { class: "link", disabled: !isReady(study), onclick }, "add “demand” to the model"),
    ". It multiplies all arrivals, so 1.2 is a fifth more.");
}

function excuse(study) {
  const problem = state.answer?.problem ?? forms[study].problem;
  if (!problem) return null;
  if (!state.answer?.problem) return h("p", { class: "notice" }, sentence(problem.cause));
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
  const isDue = isAutomatic && areJobsKnown && isReady(name) && !isOfThisModel(jobs[name]);
  if (isDue && tried[name] !== fingerprint()) queueMicrotask(() => start(name));
  const placed = (path) => fieldAt(name, path)?.label ?? placeOf(path);
  const outcome = !isPast(name) && drawOutcome(study, placed);
  const blank = fields && h("div", { class: "blank" },
    h("b", {}, "The answer will appear here"),
    h("p", {}, study.gives));
  return h("div", { class: classes({ study: true, automatic: isAutomatic }) },
    h("div", { class: "asking" },
      h("h2", {}, study.question),
      excuse(name),
      demandOffer(name),
      study.has_scenarios && drawScenarios(lists),
      fields && drawForm(study)),
    h("div", { class: "answering" }, outcome || blank));
}

declared.studies.forEach((study, place) => addView({
  ...study, order: place + 1, draw: () => draw(study), isBusy: () => isRunning(study.name),
}));
