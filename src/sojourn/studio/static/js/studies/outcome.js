// A study's answer: whether it is the current model's, and applying it to the model.

import { h } from "../dom.js";
import { isRunning, jobs } from "../jobs/jobs.js";
import { jobPanel } from "../jobs/panel.js";
import { problemUnder } from "../problems.js";
import { edit, fingerprint, state, undo } from "../store.js";
import { showView } from "../views.js";
import { sentence } from "../words.js";
import { answersOf, changing } from "./answers.js";
import { isAnswering, isOfAnotherQuestion, isOfThisModel, isReady, start } from "./asking.js";

const FIELD = ["proposal"];

function applying(job, memory, disabled) {
  const { proposals } = job.answer;
  if (!proposals.length) return null;
  const chosen = proposals[memory.chosen] ?? proposals[0];
  const then = changing(() => {
    const { fingerprint: to, remarks = [] } = state.answer;
    memory.applied = { label: chosen.label, text: state.text, to, remarks };
  });
  // The button is live only while no edit waits, so this is made to the very model that was run.
  const onclick = () => edit({ do: "adopt", changes: chosen.changes }, { field: FIELD, then });
  const option = (each, value) => h("option", { value, selected: each === chosen }, each.label);
  const onchange = changing(({ target }) => (memory.chosen = Number(target.value)));
  return [
    proposals.length > 1 && h("label", { class: "choice" }, "What to apply",
      h("select", { disabled, onchange }, proposals.map(option))),
    h("button", { class: "primary", disabled, title: sentence(chosen.label), onclick },
      "Apply to the model"),
  ];
}

function appliedNotice({ label, text, remarks }) {
  return h("p", { class: "notice applied", role: "status" }, `The model now has ${label}. `,
    remarks.map((remark) => `${remark} `),
    "Below is the study of the model as it was. ",
    text === state.text && !state.pending && state.past.length > 0 &&
      h("button", { class: "link", onclick: undo }, "Undo it"), " ",
    h("button", { class: "link", onclick: () => showView("model") }, "See the model"));
}

function staleNotice(study, lead, cause) {
  const onclick = () => start(study);
  return h("p", { class: "notice stale", role: "status" }, h("b", {}, `${lead} `), `${cause} `,
    h("button", { class: "link", disabled: !isReady(study), onclick }, "Run it again"));
}

function whyStale(study, job) {
  if (isOfThisModel(job)) {
    const cause = "The form, or a file that it names, has changed since this was run.";
    return isOfAnotherQuestion(study, job) &&
      staleNotice(study, "This answers an earlier question.", cause);
  }
  const cause = "The model has changed since this was run.";
  return staleNotice(study, "This is not the current model's result.", cause);
}

// `placed` names the place of a problem.
export function drawOutcome({ name, title }, placed) {
  const job = jobs[name];
  if (isRunning(name) && !isAnswering(name)) {
    const lead = "This is working on an earlier model.";
    return [staleNotice(name, lead, "The model has changed since it began."), jobPanel(name)];
  }
  if (job?.status !== "done") return jobPanel(name, { placed });
  const outcomes = answersOf("outcomes");
  if (outcomes[name]?.id !== job.id) outcomes[name] = { id: job.id };
  const memory = outcomes[name];
  const isApplied = !isOfThisModel(job) && memory.applied && memory.applied.to === fingerprint();
  if (!isApplied && !isOfThisModel(job) && job.about.path !== state.path) return null;
  const stale = !isApplied && whyStale(name, job);
  const refusal = problemUnder(FIELD);
  const stem = job.about.path.split("/").at(-1).replace(/\.\w+$/, "");
  return jobPanel(name, {
    actions: applying(job, memory, Boolean(stale || isApplied || !isReady(name))),
    notice: [
      isApplied && appliedNotice(memory.applied),
      stale,
      refusal && h("p", { class: "error", role: "alert" }, sentence(refusal.cause)),
    ],
    isStale: Boolean(stale),
    placed,
    file: `${stem}-${title.toLowerCase()}`,
  });
}
