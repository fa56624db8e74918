// Undo, redo and save, by button and by key.

import { byId } from "../dom.js";
import { redo, state, subscribe, undo } from "../store.js";
import { changesInLine } from "./queue.js";
import { save } from "./saving.js";
import { isTyping } from "./typing.js";

byId("undo").onclick = undo;
byId("redo").onclick = redo;

// What waits may yet leave something to undo or to redo.
subscribe(() => {
  const changes = changesInLine();
  byId("undo").disabled = !state.past.length && !changes.length;
  byId("redo").disabled = !state.future.length && !changes.some(({ isUndo }) => isUndo);
});

// The browser's own undo serves for a box whose text is not the model's.
const hasOwnUndo = (target) =>
  isTyping(target) || target.matches(".view:not(#view-model) :is(input[type=text], textarea)");

addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || byId("dialog").open) return;
  const key = event.key.toLowerCase();
  if (key === "s") save();
  else if (!["z", "y"].includes(key) || hasOwnUndo(event.target)) return;
  else if (key === "y" || event.shiftKey) redo();
  else undo();
  event.preventDefault();
});
