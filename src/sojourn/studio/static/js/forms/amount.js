// One value: a number, a rate, a draw from a named distribution, a timetable, or any formula.

import { h } from "../dom.js";
import { declared } from "../store.js";
import { written } from "../words.js";
import { change, set } from "./changes.js";
import { expressionBox } from "./completion.js";
import { described, errorAt, formulaId, idOf, isOpen, link, links, setOpen } from "./controls.js";
import { toggled } from "./controls.js";
import { dropdown, menu } from "./dropdown.js";
import { picture } from "./preview.js";
import { perList, timetable } from "./timetable.js";
import { inOwnWords, known, partsOf } from "./vocabulary.js";

const FIXED = /^[-\d.,]+( ?[a-z\d ]*| \* (second|minute|hour|day|week))$/i;
const LONG = 14; // characters, past which a value has a line to itself

const isPlain = (text) => !/[a-z]/i.test(text); // so that the model's unit is its own
const isFormula = (path) => isOpen(formulaId(path));

export function formulaBox(field, path, text, attributes) {
  const placeholder = field.example ? `e.g. ${field.example}` : field.default;
  const commit = (typed) => set(path, typed, { typed: true });
  return expressionBox(field, { ...described(path), placeholder, ...attributes }, text, commit);
}

// The shape, if the value is just one call that the form has boxes for.
function shapeOf(text) {
  const { call } = partsOf(text);
  const shape = declared.shapes.find(({ name }) => name === call?.name);
  const names = shape?.arguments.map(({ name }) => name).sort();
  const fits = shape && String(names) === String(Object.keys(call.arguments).sort());
  return fits ? shape : null;
}

export function reshape(field, path, shape) {
  if (shape === "formula") return toggled(formulaId(path), true);
  setOpen(formulaId(path), false);
  return shape ? change(path, { do: "shape", shape }) : set(path, "");
}

function shapeOptions(field) {
  const suits = ({ is_count }) => !field.measure || is_count === (field.measure === "count");
  const shapes = field.is_drawn ? declared.shapes.filter(suits) : [];
  return [
    ["fixed", "Always the same"],
    ...shapes.map(({ name, label }) => [name, label]),
    ...(field.has_timetable ? [["timetable", "By time of day"]] : []),
  ];
}

function argumentBoxes(field, path, text, shape) {
  const unit = known().unit && field.measure === "length" ? ` (${known().unit})` : "";
  function box({ name, label, has_unit }) {
    const own = partsOf(text).call.arguments[name];
    const commit = (typed) => change(path, { do: "argument", name, text: typed });
    return h("label", { id: idOf(path, `${name}-label`) },
      label + (has_unit && isPlain(own) ? unit : ""),
      expressionBox(field, described(path, name), own, commit));
  }
  return h("div", { class: "arguments" }, shape.arguments.map(box));
}

// A set-up may be needed only where the class changes.
function setUp(field, path, text) {
  const { changeover } = partsOf(text);
  const options = [["", inOwnWords("Before every job")], ["class", "Only when the class changes"]];
  const when = { id: idOf(path, "when"), "aria-label": "When a set-up is needed" };
  const choose = (chosen) => change(path, { do: "changeover", is_on: chosen === "class" });
  const onchange = ({ target }) => change(path, { do: "changeover", text: target.value.trim() });
  const own = { ...field, has_timetable: !changeover };
  return [
    drawn(own, path, changeover ?? text, { onchange }),
    text && dropdown(when, options, changeover ? "class" : "", choose),
  ];
}

function drawn(field, path, text, attributes) {
  const shape = isFormula(path) ? null : shapeOf(text);
  const isFixed = !isFormula(path) && FIXED.test(text);
  const choice = shape?.name ?? (isFixed ? "fixed" : text || isFormula(path) ? "formula" : "");
  const options = [["", "not set"], ...shapeOptions(field), ["formula", "A formula or parameter"]];
  const unit = known().unit && isPlain(text) ? ` (${known().unit})` : "";
  const label = !isFixed ? "Formula" : field.measure === "count" ? "Number" : `Time${unit}`;
  const box = formulaBox(field, path, text, { ...described(path, "text"), ...attributes });
  const choose = (chosen) => reshape(field, path, chosen);
  return [
    dropdown({ id: idOf(path), title: shape?.help }, options, choice, choose),
    shape && argumentBoxes(field, path, text, shape),
    !shape && choice && h("div", { class: "arguments" }, h("label", {}, label, box)),
    picture(field, path, text, shape?.help),
  ];
}

function rate(field, path, text) {
  const { rate: own, is_rate } = partsOf(text);
  const attributes = { ...described(path), placeholder: `e.g. ${field.example}` };
  const commit = (amount) => change(path, { do: "rate", amount });
  return h("div", { class: "row" },
    expressionBox(field, attributes, own?.amount ?? text, commit),
    perList(path, own?.per ?? "", is_rate, (per) => change(path, { do: "rate", per })));
}

function asRows(field, path, text) {
  return [
    timetable(field, path, partsOf(text).timetable),
    links(
      link(idOf(path, "steady"), "The same all day", () => reshape(field, path, "fixed")),
      link(idOf(path, "as-formula"), "As a formula", () => reshape(field, path, "formula"))),
  ];
}

const backToRows = (path, text) =>
  partsOf(text).timetable &&
  link(idOf(path, "as-rows"), "As rows", () => toggled(formulaId(path), false));

// The rows of a timetable that is one part of a longer formula.
export function rowsWithin(label, path, value) {
  const { timetable_within: table } = partsOf(value);
  return table && timetable({ label, isWithin: true }, path, table);
}

export const hasRows = (path, value) => Boolean(partsOf(value).timetable) && !isFormula(path);

// `more` are further links, to other ways of giving the value.
export function amountControl(field, path, value, ...more) {
  const text = written(value);
  if (field.has_timetable && hasRows(path, text)) return asRows(field, path, text);
  if (field.has_shapes) {
    const draw = field.key === "setup" ? setUp : drawn;
    return [draw(field, path, text), links(backToRows(path, text))];
  }
  const byTime = field.is_level && !text.includes("timetable(") &&
    link(idOf(path, "by-time"), "By time of day", () => reshape(field, path, "timetable"));
  const isRate = field.measure === "rate" && !isFormula(path);
  return [
    isRate ? rate(field, path, text) : formulaBox(field, path, text),
    picture(field, path, text),
    links(backToRows(path, text) || byTime, ...more),
  ];
}

// A value on one line with its name. One that needs more room has its parts underneath.
export function valueRow(field, path, value, { label, head, tail }) {
  const text = written(value);
  const shape = !isFormula(path) && shapeOf(text);
  const options = [...shapeOptions(field), ["formula", "A formula"]];
  const choose = (chosen) => reshape(field, path, chosen);
  const title = `Kind of value for ${label}`;
  const kind = { id: idOf(path, "kind"), "aria-label": title, title };
  const choice = shape ? shape.name : hasRows(path, text) && "timetable";
  const box = { "aria-label": label, class: "value" };
  const hasKinds = field.is_drawn || field.has_timetable;
  return h("div", { class: "entry", id: idOf(path, "entry") },
    h("div", { class: !choice && text.length > LONG ? "row long" : "row" },
      head,
      choice
        ? dropdown(kind, options, choice, choose)
        : formulaBox({ ...field, example: null }, path, text, box),
      !choice && hasKinds && menu({ ...kind, class: "kinds" }, "⋯", options, choose),
      tail),
    shape && argumentBoxes(field, path, text, shape),
    choice === "timetable"
      ? h("div", { class: "nested" }, timetable({ ...field, label }, path, partsOf(text).timetable))
      : [picture(field, path, text), rowsWithin(label, path, text), links(backToRows(path, text))],
    choice !== "timetable" && errorAt(path));
}
