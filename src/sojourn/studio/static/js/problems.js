// What is wrong with the model, if anything.

import { runProblem } from "./runner.js";
import { isEditable, nodes, state } from "./store.js";

export function problem() {
  const found = state.answer?.problem;
  const isJustEmpty = isEditable() && !nodes().length && !found?.path.length;
  return state.refusal ?? (isJustEmpty ? null : found) ?? runProblem();
}

export const startsWith = (path, start) => start.every((part, index) => String(path[index]) === part);

// The problem, if it lies at this path or below it.
export const problemUnder = (path) => (problem() && startsWith(problem().path, path) ? problem() : null);
