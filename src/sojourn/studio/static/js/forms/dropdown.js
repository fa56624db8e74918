// A list to choose from. A browser reports each option that the arrow keys pass as a choice, so
// here only a click, Enter or Tab chooses.

import { h } from "../dom.js";
import { hold } from "../editing/typing.js";
import { notify } from "../store.js";

let isKeyDown = false;
let browsed = null; // the list that is being looked through: { list, holding }

function stopBrowsing() {
  browsed?.holding.release();
  browsed = null;
}

function giveUp() {
  if (!browsed) return;
  stopBrowsing();
  queueMicrotask(notify);
}

// An option is a value, its label and perhaps the heading that it goes under.
function items(options, chosen) {
  const item = ([value, label]) => h("option", { value, selected: value === chosen }, label);
  return [...Map.groupBy(options, ([, , heading]) => heading)].map(([label, some]) =>
    label ? h("optgroup", { label }, some.map(item)) : some.map(item));
}

function list(attributes, options, chosen, commit, choosingKeys) {
  function onkeydown(event) {
    const { key, target } = event;
    if (browsed?.list === target && choosingKeys.includes(key)) {
      if (key === "Enter") event.preventDefault();
      if (target.value === chosen) giveUp();
      else target.dispatchEvent(new Event("change", { bubbles: true }));
    } else if (key === "Escape") giveUp();
    else if (key !== "Enter") {
      isKeyDown = true;
      setTimeout(() => (isKeyDown = false));
    }
  }
  function onchange({ target, isTrusted }) {
    stopBrowsing();
    if (isKeyDown && isTrusted) browsed = { list: target, holding: hold() };
    else commit(target.value, target);
  }
  const handlers = { onkeydown, onchange, onblur: giveUp };
  return h("select", { ...handlers, ...attributes }, items(options, chosen));
}

export const dropdown = (attributes, options, chosen, commit) =>
  list(attributes, options, chosen, commit, ["Enter", "Tab"]);

// A list whose options are things to do. It shows its prompt again after each.
export function menu(attributes, prompt, options, commit) {
  function choose(value, target) {
    target.value = "";
    if (value) commit(value);
  }
  return list({ class: "adder", ...attributes }, [["", prompt], ...options], "", choose, ["Enter"]);
}

export const asOptions = (names) => names.map((name) => [name, name]);

// What the model has is always among the options, so that the list never shows something else.
export const including = (options, value, label = value) =>
  options.some(([own]) => own === value) ? options : [[value, label], ...options];
