// The one queue through which every change to the model goes, in the order in which it was asked.

import { ask, Refusal } from "../api.js";
import { notify, state } from "./state.js";

const RETRY = 1500; // ms between tries while the server doesn't answer

export const waiting = []; // the first is under way

function recount() {
  state.pending = waiting.filter((turn) => turn.altersResults).length;
  document.body.dataset.waiting = waiting.length;
}
recount();

async function work() {
  while (waiting.length) {
    const turn = waiting[0];
    await Promise.resolve().then(() => turn.run()).then(turn.resolve, turn.reject);
    waiting.shift();
    recount();
    try {
      notify();
    } catch (error) {
      reportError(error); // a drawing that fails must not hold up the edits behind it
    }
  }
}

// A turn has `run`. One that changes the text has `stored`, which gives it as plain data.
export function enqueue(turn) {
  turn.done = new Promise((resolve, reject) => Object.assign(turn, { resolve, reject }));
  waiting.push(turn);
  recount();
  if (waiting.length === 1) work();
  return turn.done;
}

// The last turn, if it has yet to start.
export const lastInLine = () => (waiting.length > 1 ? waiting.at(-1) : null);

export function replaceLast(turn) {
  const { done, resolve, reject } = waiting.pop();
  waiting.push(Object.assign(turn, { done, resolve, reject }));
  return done;
}

export const changesInLine = () => waiting.filter((turn) => turn.stored);

export function forgetChanges() {
  for (const turn of changesInLine()) {
    Object.assign(turn, { run: () => false, stored: null, altersResults: false, kind: null });
  }
  recount();
}

function noteStopped(isStopped) {
  if (state.isStopped === isStopped) return;
  state.isStopped = isStopped;
  notify();
}

// Asks until the server answers, or gives null once the answer is no longer wanted.
export async function askPatiently(route, body, isWanted) {
  while (isWanted()) {
    try {
      const answer = await ask(route, body);
      noteStopped(false);
      return isWanted() ? answer : null;
    } catch (error) {
      const isAnswered = error instanceof Refusal && !error.isUnanswered;
      noteStopped(!isAnswered);
      if (isAnswered && isWanted()) throw error;
      if (!isAnswered) await new Promise((resolve) => setTimeout(resolve, RETRY));
    }
  }
  return null;
}
