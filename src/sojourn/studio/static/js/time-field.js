// A time: fixed, drawn from a named distribution, or any formula.

import { described, dropdown, idOf, set, textInput } from "./controls.js";
import { h } from "./dom.js";
import { picture, previewOf } from "./preview.js";
import { declared, notify, valueAt } from "./store.js";
import { rounded, written } from "./words.js";

const asFormula = new Set();

// The shape and its arguments, if the text is just one call that the form has boxes for.
function split(text) {
  const [, name, list] = text.match(/^(\w+)\(([^()[\]"']*)\)$/) ?? [];
  const shape = declared.shapes.find((each) => each.name === name);
  const parts = list?.split(",").map((part) => part.split("=").map((side) => side.trim()));
  if (!shape || parts.length !== shape.arguments.length) return null;
  const given = new Map(parts.map((part, index) => (part.length === 2 ? part : [shape.arguments[index].name, part.join("=")])));
  const isWhole = shape.arguments.every((argument) => given.has(argument.name));
  const isAmbiguous = name === "exponential" && parts[0].length === 1; // a mean or a rate?
  return isWhole && !isAmbiguous ? { shape, values: shape.arguments.map((argument) => given.get(argument.name)) } : null;
}

const joined = (shape, values) => `${shape.name}(${shape.arguments.map(({ name }, index) => `${name}=${values[index]}`).join(", ")})`;

async function reshape(path, text, choice) {
  asFormula.delete(String(path));
  if (choice === "") return set(path, null);
  if (choice === "formula") {
    asFormula.add(String(path));
    return notify();
  }
  const mean = (text && (await previewOf(text)).mean) || 1;
  const shape = declared.shapes.find((each) => each.name === choice);
  const first = (argument) => argument.value ?? rounded(argument.times_mean * mean, 4);
  return set(path, shape ? joined(shape, shape.arguments.map(first)) : rounded(mean, 4));
}

function argumentBoxes(path, { shape, values }, unit) {
  const commit = (_, input) => {
    const typed = [...input.closest(".arguments").querySelectorAll("input")].map((box) => box.value.trim());
    set(path, joined(shape, typed));
  };
  return h("div", { class: "arguments" }, shape.arguments.map(({ name, label, times_mean }, index) =>
    h("label", {}, label + (times_mean ? unit : ""), textInput({ ...described(path), id: idOf(path, name) }, values[index], commit))));
}

export function timeControl(field, path, value) {
  const text = written(value);
  const call = asFormula.has(String(path)) ? null : split(text);
  const isFormula = asFormula.has(String(path)) || Number.isNaN(Number(text));
  const choice = call?.shape.name ?? (isFormula ? "formula" : text && "fixed");
  const shapes = declared.shapes.map(({ name, label }) => [name, label]);
  const options = [["", "not set"], ["fixed", "Always the same"], ...shapes, ["formula", "A formula or parameter"]];
  const unit = valueAt(["time_unit"]) ? ` (${written(valueAt(["time_unit"]))})` : "";
  const box = textInput({ ...described(path), id: idOf(path, "text") }, text, (typed) => set(path, typed));
  return [
    dropdown({ id: idOf(path), title: call?.shape.help }, options, choice, (chosen) => reshape(path, text, chosen)),
    call ? argumentBoxes(path, call, unit) : choice && h("div", { class: "arguments" }, h("label", {}, isFormula ? "Formula" : `Time${unit}`, box)),
    text && picture(path, text, call?.shape.help),
  ];
}
