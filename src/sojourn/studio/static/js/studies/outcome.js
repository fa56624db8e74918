// A study's answer: whether it is the current model's, and applying it to the model.

import { h } from "../dom.js";
import { jobs } from "../jobs/jobs.js";
import { jobPanel } from "../jobs/panel.js";
import { problemUnder } from "../problems.js";
import { edit, fingerprint, state, undo } from "../store.js";
import { showView } from "../views.js";
import { sentence } from "../words.js";
import { answersOf, changing } from "./answers.js";

const FIELD = ["proposal"];

export const isOfThisModel = (job) =>
  Boolean(fingerprint()) && job?.about?.fingerprint === fingerprint();

function applying(job, memory) {
  const { proposals } = job.answer;
  if (!proposals.length) return null;
  const chosen = proposals[memory.chosen] ?? proposals[0];
  const disabled = !isOfThisModel(job);
  const then = changing(() => {
    memory.applied = { label: chosen.label, text: state.text, to: state.answer.fingerprint };
  });
  // The button is live only while no edit waits, so this is made to the very model that was run.
  const onclick = () => edit({ do: "adopt", changes: chosen.changes }, { field: FIELD, then });
  const option = (each, value) => h("option", { value, selected: each === chosen }, each.label);
  const onchange = changing(({ target }) => (memory.chosen = Number(target.value)));
  return [
    proposals.length > 1 &&
      h("select", { "aria-label": "What to apply", disabled, onchange }, proposals.map(option)),
    h("button", { class: "primary", disabled, title: sentence(chosen.label), onclick },
      "Apply to the model"),
  ];
}

function appliedNotice({ label, text }) {
  return h("p", { class: "notice applied", role: "status" }, `The model now has ${label}. `,
    "Below is the study of the model as it was. ",
    text === state.text && !state.pending && state.past.length > 0 &&
      h("button", { class: "link", onclick: undo }, "Undo it"), " ",
    h("button", { class: "link", onclick: () => showView("model") }, "See the model"));
}

function staleNotice({ about }, again) {
  const cause = about.path === state.path
    ? "The model has changed since this was run."
    : `It was run on ${about.path}.`;
  return h("p", { class: "notice stale", role: "status" },
    h("b", {}, "This is not the current model's result. "), `${cause} `,
    h("button", { class: "link", disabled: !fingerprint(), onclick: again }, "Run it again"));
}

// `again` starts the study afresh, and `placed` names the place of a problem.
export function drawOutcome({ name, title }, again, placed) {
  const job = jobs[name];
  if (job?.status !== "done") return jobPanel(name, { placed });
  const outcomes = answersOf("outcomes");
  if (outcomes[name]?.id !== job.id) outcomes[name] = { id: job.id };
  const memory = outcomes[name];
  const isApplied = !isOfThisModel(job) && memory.applied && memory.applied.to === fingerprint();
  const isStale = !isOfThisModel(job) && !isApplied;
  const refusal = problemUnder(FIELD);
  const stem = job.about.path.split("/").at(-1).replace(/\.\w+$/, "");
  return jobPanel(name, {
    actions: applying(job, memory),
    notice: [
      isApplied && appliedNotice(memory.applied),
      isStale && staleNotice(job, again),
      refusal && h("p", { class: "error", role: "alert" }, sentence(refusal.cause)),
    ],
    isStale,
    placed,
    file: `${stem}-${title.toLowerCase()}`,
  });
}
