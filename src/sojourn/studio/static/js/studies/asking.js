// Each study's form, which the server makes from the model, and what stands in it.

import { ask, Refusal } from "../api.js";
import { isRunning, jobs, startJob } from "../jobs/jobs.js";
import { draft, fingerprint, notify, state } from "../store.js";
import { answersOf } from "./answers.js";
import { newRow, stampsOf } from "./rows.js";

const RETRY = 2000; // ms after a form that didn't come

// By study: { opened, fields, lists, problem }, the model that it is `of`, and the latest `request`.
export const forms = {};
export const tried = {}; // by study: the model that it was last started on

// A form lists files too, which may have come or changed.
export function fetchAgain() {
  for (const form of Object.values(forms)) form.request = null;
  notify();
}
addEventListener("focus", fetchAgain);

export async function fetchForm(study) {
  const of = fingerprint();
  if (forms[study]?.opened !== state.opened) forms[study] = { opened: state.opened };
  const form = forms[study];
  if (!of || form.request?.of === of) return;
  const request = (form.request = { of });
  const answer = await ask("studies/form", { ...draft(), study }).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    setTimeout(() => form.request === request && fetchAgain(), RETRY);
    return { problem: error.problem };
  });
  if (form.request !== request) return;
  Object.assign(form, { problem: null }, answer, !answer.problem && { of });
  notify();
}

export const isReady = (study) => Boolean(fingerprint()) && forms[study].of === fingerprint();

// Until the user changes a field, it follows the model.
export function rowsOf(study, field) {
  const isOpened = field.is_opened || !field.adding;
  return answersOf(study)[field.name] ??
    structuredClone(field.rows) ?? (isOpened ? [newRow(field, forms[study].lists)] : []);
}

function question(study) {
  const { fields, lists } = forms[study];
  const answers = Object.fromEntries(fields.map((field) => [field.name, rowsOf(study, field)]));
  const stamps = fields.flatMap((field) => stampsOf(field, answers[field.name], lists));
  return { answers, asked: JSON.stringify([answers, stamps]) };
}

export const isOfThisModel = (job) =>
  Boolean(fingerprint()) && job?.about?.fingerprint === fingerprint();

// Whether the form, or a file that it names, has changed since the job began.
export const isOfAnotherQuestion = (study, job) =>
  isReady(study) && job.about.asked !== question(study).asked;

// It takes the place of a job that is still working on an earlier model.
export function start(study) {
  if (!isReady(study) || isAnswering(study)) return;
  tried[study] = fingerprint();
  startJob(study, "studies/start", { ...draft(), study, ...question(study) });
}

export const isAnswering = (study) =>
  isRunning(study) && (!jobs[study].about || isOfThisModel(jobs[study]));
