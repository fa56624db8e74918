// A form for any group of keys, made from the declarations that the server sends.

import { described, dropdown, errorAt, fold, idOf, isUnfolded, set, textInput } from "./controls.js";
import { h } from "./dom.js";
import { namedEntries } from "./named-field.js";
import { namesControl } from "./names-field.js";
import { picture } from "./preview.js";
import { problem, problemUnder } from "./problems.js";
import { declared, state, valueAt } from "./store.js";
import { timeControl } from "./time-field.js";
import { written } from "./words.js";

function textControl(field, path, value) {
  const list = field.suggestions.length > 0 && idOf(path, "list");
  return [
    textInput({ ...described(path), list, placeholder: field.example ? `e.g. ${field.example}` : field.default }, written(value), (text) => set(path, text, field.key !== "name")),
    list && h("datalist", { id: list }, field.suggestions.map((value) => h("option", { value }))),
    field.key !== "name" && typeof value === "string" && Number.isNaN(Number(value)) && picture(path, value),
  ];
}

function choiceControl(field, path, value = field.default) {
  const options = [...new Set([field.default, ...field.choices, written(value)])];
  const labelled = options.map((choice) => [choice, choice.replaceAll("_", " ") || "none"]);
  return dropdown(described(path), labelled, written(value), (choice) => set(path, choice === field.default ? null : choice));
}

function namedControl(field, path, value) {
  if (!field.takes_text || value instanceof Map) return namedEntries(field, path);
  return textControl(field, path, value);
}

// The start of a list of conditions is typed in.
function waysControl(field, path, value) {
  if (!field.takes_conditions) return namesControl(field, path, value);
  const conditions = [new Map([["if", "0"], ["to", "lost"]]), new Map([["to", value ?? (field.key === "to" ? "exit" : "lost")]])];
  const add = h("button", { type: "button", id: idOf(path, "condition"), onclick: () => set(path, written(conditions), true) }, "Add a condition");
  return [namesControl(field, path, value), add];
}

const CONTROLS = {
  text: textControl,
  choice: choiceControl,
  time: timeControl,
  names: waysControl,
  named: namedControl,
  group: (field, path) => h("div", { class: "nested" }, form(field.form, path)),
};

// What a field's own control can't hold is typed in, so that no edit loses a part of it:
// conditions, skills, alternative pools, several breakdowns, and a time with keys of its own.
function kindFor(field, value) {
  const isNested = (item) => item instanceof Map || Array.isArray(item);
  const isMap = value instanceof Map;
  const outgrown = {
    group: Array.isArray(value),
    time: isMap,
    names: isNested(value) && ([...value.values()].some(isNested) || (isMap && !field.weighted)),
  };
  return outgrown[field.kind] ? "text" : field.kind;
}

function drawField(field, group) {
  const path = [...group, field.key];
  const value = valueAt(path);
  const kind = kindFor(field, value);
  const hasParts = kind === "group" || (kind === "named" && (!field.takes_text || value instanceof Map));
  const help = h("p", { class: "help", id: idOf(path, "help") }, field.help);
  const control = CONTROLS[kind](field, path, value);
  return h("div", { class: "field", id: idOf(path, "field"), role: hasParts && "group", "aria-label": hasParts && field.label },
    h("div", { class: "heading" },
      hasParts ? h("h3", {}, field.label) : h("label", { for: idOf(path) }, field.label),
      h("code", { title: "Its name in the YAML" }, field.key)),
    help,
    control,
    (!hasParts || problem()?.path.length === path.length) && errorAt(path));
}

const arranged = { view: null, keys: new Map() };

// A key that is given comes out from under "More", but not while the user may be in its field.
function shownKeys(path, isInUse, deserving) {
  const view = JSON.stringify([state.opened, state.selected, state.outline !== null]);
  if (view !== arranged.view) Object.assign(arranged, { view, keys: new Map() });
  const known = arranged.keys.get(idOf(path));
  if (!known || !isInUse) arranged.keys.set(idOf(path), new Set([...(known ?? []), ...deserving.map(({ key }) => key)]));
  return arranged.keys.get(idOf(path));
}

export function form(name, path) {
  const { fields } = declared.forms[name];
  const isGiven = (key) => valueAt([...path, key]) !== undefined;
  const isReplaced = (key) => key === "interarrival" && (isGiven("rate") || isGiven("times"));
  const id = idOf(path, "more");
  const shown = shownKeys(path, isUnfolded(id), fields.filter(({ key, first }) => isGiven(key) || (first && !isReplaced(key))));
  const isShown = ({ key }) => shown.has(key);
  const rest = fields.filter((field) => !isShown(field));
  const sample = rest.slice(0, 3).map(({ label }) => label.toLowerCase()).join(", ") + (rest.length > 3 ? "…" : "");
  const summary = ["More ", h("span", { class: "help" }, sample)];
  const holdsProblem = rest.some(({ key }) => problemUnder([...path, key]));
  const draw = (some) => some.map((field) => drawField(field, path));
  return [draw(fields.filter(isShown)), rest.length > 0 && fold(id, summary, () => draw(rest), holdsProblem)];
}
