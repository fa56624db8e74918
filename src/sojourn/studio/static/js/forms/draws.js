// A random value: a box for each argument of its distribution, and what is done to each draw.

import { h } from "../dom.js";
import { declared, keysAt, valueAt } from "../store.js";
import { change } from "./changes.js";
import { expressionBox } from "./completion.js";
import { described, fold, idOf, textInput } from "./controls.js";
import { dropdown } from "./dropdown.js";
import { sourceBoxes } from "./data-files.js";
import { known, partsOf } from "./vocabulary.js";

const OBSERVED = ["observed", "As observed in your data"];
const ROUNDING = [["", "No"], ["yes", "Up to a whole number"]];
const DRAWN = [["", "Each time"], ["yes", "Once for each replication"]];

export const isPlain = (text) => !/[a-z]/i.test(text); // so that the model's unit is its own
export const shapeOf = (draw) => declared.shapes.find(({ name }) => name === draw?.kind);

// For a list: the distributions that suit the field, with the one that it has.
export function drawOptions(field, path, draw) {
  if (!field.is_drawn) return [];
  const suits = ({ name, is_count }) => name === draw?.kind || !field.measure ||
    is_count === null || is_count === (field.measure === "count");
  const kindOf = (name) => `parameter ${name}`;
  const holdsOne = (name) => {
    const own = partsOf(valueAt(["parameters", name])).draw;
    return path[0] === "parameters" ? draw?.kind === kindOf(name) : own && !own.is_once;
  };
  return [
    ...declared.shapes.filter(suits).map(({ name, label }) => [name, label]),
    ["file", "Values from a data file"],
    ...(draw?.kind === OBSERVED[0] ? [OBSERVED] : []),
    ...keysAt(["parameters"]).filter(holdsOne).map((name) => [kindOf(name), name, "Parameters"]),
  ];
}

function argumentBoxes(field, path, draw, shape) {
  const unit = known().unit && field.measure === "length" ? ` (${known().unit})` : "";
  function box({ name, label, has_unit, shares }) {
    const own = draw.arguments[name];
    const commit = (typed) => change(path, { do: "argument", name, text: typed });
    return h("label", { id: idOf(path, `${name}-label`) },
      label + (has_unit && isPlain(own) ? unit : ""),
      shares.length
        ? textInput(described(path, name), own, commit)
        : expressionBox(field, described(path, name), own, commit));
  }
  const hasLists = shape.arguments.some(({ shares }) => shares.length);
  return h("div", { class: hasLists ? "arguments lists" : "arguments" }, shape.arguments.map(box));
}

function adjustments(field, path, draw) {
  const setting = (key) => (value) => change(path, { do: "adjust", [key]: value });
  const box = (key, label, placeholder) => h("label", {}, label,
    expressionBox(field, { ...described(path, key), placeholder }, draw[key], setting(key)));
  const list = (key, label, options) => h("label", {}, label,
    dropdown({ id: idOf(path, key), "aria-label": label }, options, draw[key] ? "yes" : "",
      (chosen) => setting(key)(Boolean(chosen))));
  const made = [
    draw.chance && `0 except with a chance of ${draw.chance}`,
    draw.factor && `times ${draw.factor}`,
    draw.is_whole && "rounded up",
    draw.is_once && "drawn once for each replication",
  ];
  const summary = ["Adjust ", h("span", { class: "help" }, made.filter(Boolean).join(", "))];
  return h("div", { class: "aside" }, fold(idOf(path, "adjust"), summary, () => [
    h("div", { class: "arguments" },
      box("factor", "Multiplied by", "1"), box("chance", "Chance that it is not 0", "1")),
    h("div", { class: "arguments" },
      list("is_whole", "Rounded", ROUNDING), list("is_once", "Drawn", DRAWN)),
  ]));
}

// What stands above the value's chart, and what stands below it.
export function drawParts(field, path, text) {
  const { draw, source } = partsOf(text);
  const shape = shapeOf(draw);
  return [
    shape ? argumentBoxes(field, path, draw, shape) : source && sourceBoxes(path, source),
    adjustments(field, path, draw),
  ];
}
