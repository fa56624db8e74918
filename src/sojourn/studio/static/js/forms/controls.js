// The small parts that fields are made of.

import { h } from "../dom.js";
import { problems, problemUnder } from "../problems.js";
import { declared, keysAt, lastingPath, notify } from "../store.js";
import { sentence } from "../words.js";

// It lasts through renaming, so that a field keeps the focus and its text.
export function idOf(path, part = "") {
  const lasting = lastingPath(path);
  const own = declared.kinds[path[0]] === "node" ? lasting.slice(2) : ["model", ...lasting];
  const keys = own.map((key) => encodeURIComponent(String(key).toWellFormed()));
  return `field/${keys.join("/")}/${part}`;
}

export function lastingName(kind, name) {
  const holds = (own) => declared.kinds[own] === kind && keysAt([own]).includes(name);
  const [, lasting] = lastingPath([Object.keys(declared.kinds).find(holds), name]);
  return encodeURIComponent(lasting.toWellFormed());
}

export function textInput(attributes, value, commit) {
  const onchange = ({ target }) => commit(target.value.trim(), target);
  const plain = { type: "text", autocomplete: "off", spellcheck: "false" };
  return h("input", { ...plain, value, onchange, ...attributes });
}

export const button = (id, label, onclick, attributes) =>
  h("button", { type: "button", id, onclick, ...attributes }, label);

export const link = (id, label, onclick) => button(id, label, onclick, { class: "link" });

export const links = (...all) => all.some(Boolean) && h("div", { class: "links" }, all);

export const iconButton = (id, sign, label, onclick) =>
  button(id, sign, onclick, { class: "remove", "aria-label": label, title: label });

export const removeButton = (id, what, onclick) => iconButton(id, "×", `Remove ${what}`, onclick);

const shownAt = (path, found) =>
  found && h("p", { class: "error", id: idOf(path, "error") }, sentence(found.cause));

export const errorAt = (path) => shownAt(path, problemUnder(path));

// For a field with parts, which show their own.
export const ownErrorAt = (path) =>
  shownAt(path, problems().find((own) => JSON.stringify(own.path) === JSON.stringify(path)));

// The attributes that tie a control to its label, its explanation and its error. Of a value's
// several boxes, only the one that holds refused text is marked.
export function described(path, part = "") {
  const [id, found] = [idOf(path, part), problemUnder(path)];
  return {
    id,
    "aria-describedby": `${idOf(path, "help")} ${idOf(path, "error")}`,
    "aria-invalid": found && (found.holding?.field?.id ?? id) === id && "true",
  };
}

export function namesOf(kind) {
  const sections = { node: ["stations", "joins"], class: ["classes"], pool: ["pools"] };
  const names = sections[kind].flatMap((section) => keysAt([section]));
  return kind === "node" ? [...new Set([...names, "exit", "lost"])] : names;
}

const choices = new Map();

// Whether the user has opened this part of the form, or asked for this way of showing a value.
export const isOpen = (id, atFirst = false) => choices.get(id) ?? atFirst;
export const setOpen = (id, open = true) => choices.set(id, open);
export const closeAll = () => choices.clear();

// Folds stay open from one node to the next, but a value is a formula only where that was asked.
export const formulaId = (path) => `formula ${JSON.stringify(lastingPath(path))}`;

export function toggled(id, open) {
  setOpen(id, open);
  notify();
}

// A part of the form that opens on request, and by itself while the problem is inside it.
export function fold(id, summary, content, { holdsProblem, atFirst } = {}) {
  if (holdsProblem) setOpen(id);
  const open = isOpen(id, atFirst);
  const onclick = (event) => {
    event.preventDefault();
    toggled(id, !open);
  };
  return h("details", { id, open }, h("summary", { onclick }, summary), open && content());
}
