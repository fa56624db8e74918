// The small parts that fields are made of.

import { h } from "./dom.js";
import { problemUnder } from "./problems.js";
import { declared, edit, keysAt, notify } from "./store.js";
import { sentence } from "./words.js";

// A node's own name is left out, so that its fields keep the focus when it is renamed.
export function idOf(path, part = "") {
  const own = declared.kinds[path[0]] === "node" ? path.slice(2) : ["model", ...path];
  return `field/${own.map((key) => encodeURIComponent(key.toWellFormed())).join("/")}/${part}`;
}

export const set = (path, value, typed = false) => edit({ do: "set", path, value, typed }, { field: path });

export function textInput(attributes, value, commit) {
  const onchange = ({ target }) => commit(target.value.trim(), target);
  return h("input", { type: "text", autocomplete: "off", spellcheck: "false", value, onchange, ...attributes });
}

// `options` are pairs of a value and its label.
export function dropdown(attributes, options, chosen, commit) {
  const items = options.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  return h("select", { onchange: ({ target }) => commit(target.value), ...attributes }, items);
}

export const removeButton = (what, onclick) =>
  h("button", { class: "remove", "aria-label": `Remove ${what}`, title: `Remove ${what}`, onclick }, "×");

export function errorAt(path) {
  const found = problemUnder(path);
  return found && h("p", { class: "error", id: idOf(path, "error") }, sentence(found.cause));
}

// The attributes that tie a control to its label, its explanation and its error.
export const described = (path) => ({
  id: idOf(path),
  "aria-describedby": `${idOf(path, "help")} ${idOf(path, "error")}`,
  "aria-invalid": problemUnder(path) && "true",
});

export function namesOf(kind) {
  if (kind === "node") return [...new Set([...keysAt(["stations"]), ...keysAt(["joins"]), "exit", "lost"])];
  return keysAt([kind === "class" ? "classes" : "pools"]);
}

const unfolded = new Set();

// A part of the form that opens on request, and by itself while the problem is inside it.
export function fold(id, summary, content, holdsProblem) {
  if (holdsProblem) unfolded.add(id);
  const onclick = (event) => {
    event.preventDefault();
    if (!unfolded.delete(id)) unfolded.add(id);
    notify();
  };
  return h("details", { id, open: unfolded.has(id) }, h("summary", { onclick }, summary), unfolded.has(id) && content());
}

export const isUnfolded = (id) => unfolded.has(id);
export const unfold = (id) => unfolded.add(id);
