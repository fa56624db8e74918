// What is wrong with the model, if anything.

import { startsWith } from "./editing/moves.js";
import { runProblem } from "./runner.js";
import { isEditable, nodes, state } from "./store.js";

export { startsWith };

// The edits that were refused, the latest first, and then the model's own problem.
export function problems() {
  const found = state.answer?.problem;
  const isJustEmpty = isEditable() && !nodes().length && !found?.path.length;
  return [...state.refusals, (isJustEmpty ? null : found) ?? runProblem()].filter(Boolean);
}

export const problem = () => problems()[0] ?? null;

// The first that lies at this path or below it.
export const problemUnder = (path) => problems().find((own) => startsWith(own.path, path)) ?? null;
