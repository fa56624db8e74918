// Keeps a run going for whichever model is on the screen, and knows whether its result
// is still that model's.

import { listen, Refusal } from "./api.js";
import { draft, fingerprint, notify, state, subscribe } from "./store.js";

export const runs = {
  attempt: null, // the latest: { fingerprint, status, progress, problem }
  result: null, // the latest that was finished, whichever model it is of
  baseline: null, // a pinned result
  onProgress: () => {},
};

export const currentResult = () =>
  (runs.result?.attempt === runs.attempt && isCurrent() ? runs.result : null);
export const isCurrent = () => runs.attempt !== null && runs.attempt.fingerprint === fingerprint();

// Lines move when comments do, so a problem keeps its line only for the text that was run.
export function runProblem() {
  const found = isCurrent() ? runs.attempt.problem : null;
  return found && runs.attempt.text !== state.text ? { ...found, line: null } : found;
}

// The figures come first. What follows them is added to the result: the day, and the verdicts.
function take(message, attempt, context) {
  if (message.problem) throw new Refusal(message);
  if (message.result) {
    runs.result = { ...message.result, ...context, changes: {} };
    attempt.status = "done";
  } else {
    const changes = { ...runs.result.changes, ...message.changes };
    Object.assign(runs.result, message, { changes });
  }
}

export async function run() {
  runs.attempt?.stopper.abort();
  const stopper = new AbortController();
  const attempt = { fingerprint: fingerprint(), text: state.text, status: "running", stopper };
  const against = runs.baseline;
  const { data, files } = state.outline;
  const context = { attempt, draft: draft(), data, files, against };
  const baseline = against && { ...against.baseline, draft: against.draft, files: against.files };
  const body = { ...draft(), baseline };
  runs.attempt = attempt;
  notify();
  try {
    for await (const message of listen("run", body, stopper.signal)) {
      if (stopper.signal.aborted) return;
      if (message.progress) {
        attempt.progress = message.progress;
        runs.onProgress();
        continue;
      }
      take(message, attempt, context);
      if (message.ended) break;
      notify();
    }
  } catch (error) {
    if (stopper.signal.aborted) return;
    if (!(error instanceof Refusal)) throw error;
    Object.assign(attempt, { status: "failed", problem: error.problem });
  }
  notify();
}

export function cancel() {
  runs.attempt.stopper.abort();
  runs.attempt.status = "cancelled";
  notify();
}

export function pin(result) {
  runs.baseline = result;
  notify();
}

let opened;
subscribe(() => {
  const isBroken = state.answer?.problem && runs.attempt?.status === "running";
  if (opened !== state.opened || isBroken) {
    runs.attempt?.stopper.abort();
    runs.attempt = null;
  }
  if (opened !== state.opened) Object.assign(runs, { result: null, baseline: null });
  opened = state.opened;
  if (fingerprint() && !isCurrent()) run();
});
