// Starts the page. Each module draws its own part whenever the store changes.

import "./runner.js";
import "./building.js";
import "./gestures.js";
import "./inspector.js";
import "./player.js";
import "./problem-bar.js";
import "./results.js";
import "./sliders.js";
import "./views.js";
import "./studies/view.js";
import { byId } from "./dom.js";
import { openFile, save, startBlank } from "./files.js";
import { declared, redo, state, subscribe, undo } from "./store.js";

byId("undo").onclick = undo;
byId("redo").onclick = redo;
subscribe(() => {
  byId("undo").disabled = !state.past.length;
  byId("redo").disabled = !state.future.length;
});

addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || byId("dialog").open) return;
  const key = event.key.toLowerCase();
  const { target } = event;
  const isTyping = target.matches("input[type=text]") && target.value !== target.defaultValue;
  if (key === "s") {
    if (isTyping) target.dispatchEvent(new Event("change"));
    save();
  } else if ((key === "z" || key === "y") && !isTyping) (key === "y" || event.shiftKey ? redo : undo)();
  else return;
  event.preventDefault();
});

if (declared.model) await openFile(declared.model);
if (!state.opened) {
  const reason = byId("alert").textContent;
  await startBlank();
  byId("alert").textContent = reason;
}
