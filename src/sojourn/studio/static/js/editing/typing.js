// What the user has put in the model's fields that the model doesn't have yet.
// A redraw leaves such a field alone.

import { state } from "./state.js";

const FIELDS = ":is(#form, #sliders, [data-edits]) :is(input, select, textarea)";
const PICKED = "select, [type=range], [type=checkbox], [type=radio], [type=file]";

const typed = new Set(); // boxes whose text has not been entered
const held = new Map(); // fields whose edit waits or was refused, each with its latest hold
let entering = null; // the event that is being handled, if it may lead to an edit

export const hooks = { onTyping() {}, onEscape() {} };

const isBox = (target) => target.matches?.(FIELDS) && !target.matches(PICKED);

export const isHeld = (field) => typed.has(field) || held.has(field);
export const isTyping = (box) => (box ? typed.has(box) : [...typed].some((own) => own.isConnected));

// Holds the field whose event is being handled, if there is one.
export function hold() {
  const field = entering?.eventPhase ? entering.target : null;
  const own = {
    field,
    keepsText: () => held.get(field) === own && isBox(field),
    release: () => held.get(field) === own && held.delete(field),
  };
  if (field) held.set(field, own);
  return own;
}

export function enterTyped() {
  for (const box of [...typed]) enter(box);
}

function enter(box) {
  if (typed.delete(box)) box.dispatchEvent(new Event("change", { bubbles: true }));
}

// For when the fields are about to stand for something else.
export function releaseAll() {
  const focused = document.activeElement;
  if (isHeld(focused) && isBox(focused)) focused.value = focused.defaultValue;
  typed.clear();
  held.clear();
}

addEventListener("input", (event) => {
  const { target } = event;
  if (target.matches?.(FIELDS) && !isBox(target)) entering = event;
  if (!isBox(target)) return;
  const was = isTyping();
  // While edits wait, what the box showed may be what one of them is about to change.
  if (target.value !== target.defaultValue || held.has(target) || state.pending) typed.add(target);
  else typed.delete(target);
  if (was !== isTyping()) hooks.onTyping();
}, true);

addEventListener("change", (event) => {
  if (!event.target.matches?.(FIELDS)) return;
  const wasTyped = typed.delete(event.target);
  // The browser doesn't know of text that was entered for it, and would enter it again.
  if (isBox(event.target) && event.isTrusted && !wasTyped) event.stopPropagation();
  else entering = event;
  setTimeout(hooks.onTyping);
}, true);

// Nor does it always see a change, since it compares with what the box held when it got the focus.
addEventListener("focusout", ({ target }) => document.hasFocus() && enter(target), true);

addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.defaultPrevented || event.isComposing || !isBox(target)) return;
  if (key === "Enter" && target.matches("input")) {
    enter(target);
    if (document.activeElement.closest("dialog")) event.preventDefault(); // or it would answer
  }
  if (key === "Escape" && isHeld(target)) {
    typed.delete(target);
    held.delete(target);
    target.value = target.defaultValue;
    hooks.onEscape(target);
  }
});
