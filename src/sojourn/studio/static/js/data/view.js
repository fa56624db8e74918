// The Data tab: choose a file, check its columns, and read the verdict.

import { byId, h } from "../dom.js";
import { isRunning, jobs } from "../jobs/jobs.js";
import { notify } from "../store.js";
import { addView, viewInSight } from "../views.js";
import { copied, drawChoosing, listAgain } from "./choosing.js";
import { drawAccount, drawMade, drawQuestions, drawTable, kindList } from "./columns.js";
import { addWhatIsTyped, drawForm, textOf } from "./form.js";
import { checkFile, goTo, isCurrent, read, readAgain, refusalOf, seen, sheet } from "./sheet.js";
import { drawVerdict, startFit } from "./verdict.js";

const STEPS = { file: "Choose a file", columns: "Check the columns", verdict: "Read the verdict" };

let wasTried = null; // the file whose fit was asked for, after which an empty box may be a fault
let isSubmitting = false;

function wrongFields() {
  const lacking = seen.look.fields.filter((own) => own.is_needed && !textOf(own).trim());
  const causes = lacking.map(({ name }) => [name, "the report has none, so give it here."]);
  return { ...seen.look.wrong, ...(wasTried === sheet.name && Object.fromEntries(causes)) };
}

const isUnsettled = () => Boolean(seen.failure || seen.look.problem || seen.look.questions.length);

// It waits for the reading of what was just typed, so that a quick press is never lost.
async function submit() {
  const dates = [...byId("data-columns").querySelectorAll("[type=date]")];
  if (isSubmitting || !dates.every((box) => box.reportValidity())) return;
  isSubmitting = true;
  const name = (wasTried = sheet.name);
  addWhatIsTyped();
  await (seen.failure ? readAgain() : read());
  isSubmitting = false;
  if (name !== sheet.name || !seen.look) return;
  const [wrong] = Object.keys(wrongFields());
  if (!isUnsettled() && !wrong) return startFit();
  notify();
  byId(isUnsettled() ? "data-questions" : `data-${wrong === "days" ? "first" : wrong}`)?.focus();
}

function status() {
  if (!isCurrent()) return "Reading the file…";
  if (seen.look.questions.length) return "First answer the question above.";
  return isUnsettled() && "First put right the problem above.";
}

function drawColumns() {
  const { look } = seen;
  const given = copied[sheet.name];
  if (!look && !isCurrent()) read();
  return [
    h("div", { class: "data-title" }, h("h2", {}, sheet.name), look?.rows > 0 && kindList(look)),
    given && given !== sheet.name &&
      h("p", { class: "help" }, `This is the folder's copy of ${given}. Nothing was replaced.`),
    drawQuestions(),
    !look && !seen.failure && h("p", { class: "job-note", role: "status" }, "Reading the file…"),
    look && [
      look.columns.length > 0 &&
        h("p", {}, "Above each column is what Sojourn takes it for. Change any that is wrong."),
      drawTable(look),
      drawMade(look),
      drawAccount(look),
      (look.rows > 0 || look.problem) && drawForm(look, wrongFields()),
      h("div", { class: "data-go", id: "data-go" },
        h("button", { class: "primary", onclick: submit }, "Fit the model"),
        h("span", { class: "help", role: "status" }, status())),
    ],
  ];
}

function step([name, title], place) {
  const isOpen = { file: true, columns: sheet.name, verdict: sheet.name && jobs.fit }[name];
  const onclick = () => {
    listAgain();
    goTo(name);
  };
  return h("li", {}, h("button", {
    id: `data-step-${name}`,
    disabled: !isOpen && name !== sheet.step,
    "aria-current": name === sheet.step && "step",
    onclick,
  }, h("span", { "aria-hidden": "true" }, place + 1), title));
}

function draw() {
  const drawStep = { file: drawChoosing, columns: drawColumns, verdict: drawVerdict }[sheet.step];
  if (sheet.step === "verdict" && seen.asked === null) read();
  return h("div", { class: "data" },
    h("ol", { class: "data-steps" }, Object.entries(STEPS).map(step)),
    h("div", { id: `data-${sheet.step}`, class: "data-step" }, drawStep()));
}

addEventListener("focus", () => {
  listAgain();
  if (viewInSight() === "data") notify();
  if (seen.look) checkFile().catch(refusalOf);
});

addView({ name: "data", title: "Data", order: -1, draw, isBusy: () => isRunning("fit") });
