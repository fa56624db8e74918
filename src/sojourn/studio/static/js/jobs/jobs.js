// The server's long jobs, by name. They live there, so a page that is reloaded finds them again.

import { ask, Refusal } from "../api.js";
import { notify } from "../store.js";

const PAUSE = 400; // ms between questions while a job runs
const RETRY = 2000; // and while the server is silent about one

// Each is { id, about, status, progress, seconds, problem }, and once it is done has its `answer`.
export const jobs = {};
export const isRunning = (name) => ["starting", "running"].includes(jobs[name]?.status);

let timer;
let asked = 0;

async function take(name, state, number) {
  const known = jobs[name]?.id === state.id ? jobs[name] : {};
  const answer = state.status === "done" &&
    (known.answer || await ask("jobs/answer", { id: state.id }));
  // What was refused, or is on its way, is later than anything that the server knows.
  if (number !== asked || (jobs[name] && !jobs[name].id)) return;
  jobs[name] = { ...state, answer, refusal: known.refusal };
}

async function refresh(route = "jobs", body = {}) {
  clearTimeout(timer);
  const number = ++asked;
  try {
    const states = Object.entries(await ask(route, body));
    await Promise.all(states.map(([name, state]) => take(name, state, number)));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    for (const job of Object.values(jobs)) {
      if (number !== asked || job.status !== "running") continue;
      Object.assign(job, { status: "failed", problem: error.problem, isOutOfReach: true });
    }
  }
  if (number !== asked) return;
  if (Object.keys(jobs).some(isRunning)) timer = setTimeout(refresh, PAUSE);
  else if (Object.values(jobs).some((job) => job.isOutOfReach)) timer = setTimeout(refresh, RETRY);
  notify();
}

// `route` starts the job on the server under this name, and answers with its state.
export async function startJob(name, route, body) {
  if (jobs[name]?.status === "starting") return;
  const earlier = jobs[name];
  asked += 1;
  jobs[name] = { status: "starting", progress: { stage: "Starting" }, seconds: 0 };
  notify();
  try {
    jobs[name] = await ask(route, body);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // A slip in the next question must not cost an answer that took long to find.
    jobs[name] = earlier?.status === "done"
      ? { ...earlier, refusal: error.problem }
      : { status: "failed", problem: error.problem };
  }
  await refresh();
}

export const cancelJob = (name) => refresh("jobs/cancel", { id: jobs[name].id });

export const found = refresh();
