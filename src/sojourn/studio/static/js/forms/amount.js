// One value: a number, a rate, a draw from a named distribution, a timetable, or any formula.

import { h } from "../dom.js";
import { keysAt, valueAt } from "../store.js";
import { written } from "../words.js";
import { change, set } from "./changes.js";
import { expressionBox } from "./completion.js";
import { described, errorAt, formulaId, idOf, isOpen, link, links, setOpen } from "./controls.js";
import { toggled } from "./controls.js";
import { copyLink, fromFile, isFromFile } from "./data-files.js";
import { drawOptions, drawParts, isPlain, shapeOf } from "./draws.js";
import { dropdown, menu } from "./dropdown.js";
import { picture } from "./preview.js";
import { perList, timetable } from "./timetable.js";
import { inOwnWords, known, partsOf } from "./vocabulary.js";

const FIXED = /^[-\d.,]+( ?[a-z\d ]*| \* (second|minute|hour|day|week))$/i;
const LONG = 14; // characters, past which a value has a line to itself

const isFormula = (path) => isOpen(formulaId(path));

export function formulaBox(field, path, text, attributes) {
  const placeholder = field.example ? `e.g. ${field.example}` : field.default;
  const commit = (typed) => set(path, typed, { typed: true });
  return expressionBox(field, { ...described(path), placeholder, ...attributes }, text, commit);
}

const drawOf = (path, text) => (isFormula(path) ? undefined : partsOf(text).draw);

function reshape(field, path, shape) {
  if (shape === "formula") return toggled(formulaId(path), true);
  setOpen(formulaId(path), false);
  return shape ? change(path, { do: "shape", shape }) : set(path, "");
}

const shapeOptions = (field, path, draw) => [
  ["fixed", "Always the same"],
  ...(field.has_timetable ? [["timetable", "By time of day"]] : []),
  ...drawOptions(field, path, draw),
];

// A set-up may be needed only where the class changes, or the step of a route.
function setUp(field, path, text) {
  const { changeover, changeover_of: of = "" } = partsOf(text);
  const hasSteps = keysAt(["classes"]).some((name) => valueAt(["classes", name, "route"]));
  const options = [
    ["", inOwnWords("Before every job")],
    ["class", "Only when the class changes"],
    ...(hasSteps || of === "step" ? [["step", "Only when the step changes"]] : []),
  ];
  const when = { id: idOf(path, "when"), "aria-label": "When a set-up is needed" };
  const choose = (chosen) => change(path, { do: "changeover", of: chosen });
  const onchange = ({ target }) => change(path, { do: "changeover", text: target.value.trim() });
  const own = { ...field, has_timetable: !changeover };
  return [
    drawn(own, path, changeover ?? text, { onchange }),
    text && dropdown(when, options, of, choose),
  ];
}

function drawn(field, path, text, attributes) {
  const draw = drawOf(path, text);
  const isNamed = keysAt(["parameters"]).includes(text);
  const isFixed = !isFormula(path) && FIXED.test(isNamed ? valueAt(["parameters", text]) : text);
  const choice = draw?.kind ?? (isFixed ? "fixed" : text || isFormula(path) ? "formula" : "");
  const options = [["", "not set"], ...shapeOptions(field, path, draw), ["formula", "A formula"]];
  const unit = known().unit && isPlain(text) ? ` (${known().unit})` : "";
  const label = !isFixed ? "Formula" : field.measure === "count" ? "Number" : `Time${unit}`;
  const box = formulaBox(field, path, text, { ...described(path, "text"), ...attributes });
  const choose = (chosen) => reshape(field, path, chosen);
  const [boxes, adjustments] = draw ? drawParts(field, path, text) : [];
  return [
    dropdown({ id: idOf(path), title: shapeOf(draw)?.help }, options, choice, choose),
    draw ? boxes : choice && h("div", { class: "arguments" }, h("label", {}, label, box)),
    picture(field, path, text, shapeOf(draw)?.help),
    adjustments,
  ];
}

// A length of time that is a bare number has its unit beside it.
function withUnit(field, text, box) {
  if (field.measure !== "length") return box;
  return h("div", { class: "row" },
    box, text && isPlain(text) && h("span", { class: "help unit" }, known().unit));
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

export function asFile(field, path, text) {
  const asFormula = () => reshape(field, path, "formula");
  return [
    fromFile(field, path, text),
    picture(field, path, text),
    links(copyLink(path, text), link(idOf(path, "as-formula"), "As a formula", asFormula)),
  ];
}

export const hasFile = (path, text) => isFromFile(text) && !isFormula(path);

function backToRows(path, text) {
  const label = partsOf(text).timetable ? "As rows" : isFromFile(text) && "As a form";
  const back = () => toggled(formulaId(path), false);
  return isFormula(path) && label && link(idOf(path, "as-rows"), label, back);
}

// The rows of a timetable that is one part of a longer formula.
export function rowsWithin(label, path, value) {
  const { timetable_within: table } = partsOf(value);
  return table && timetable({ label, isWithin: true }, path, table);
}

// A time that is only scaled by a parameter's timetable is shown as its distribution.
export function hasRows(path, value, field) {
  const { timetable: table, draw } = partsOf(value);
  return Boolean(table) && !isFormula(path) && !(field.has_shapes && draw && table.parameter);
}

// `more` are further links, to other ways of giving the value.
export function amountControl(field, path, value, ...more) {
  const text = written(value);
  if (field.has_timetable && hasRows(path, text, field)) return asRows(field, path, text);
  if (hasFile(path, text)) return asFile(field, path, text);
  if (field.has_shapes) {
    const draw = field.key === "setup" ? setUp : drawn;
    return [draw(field, path, text), links(backToRows(path, text))];
  }
  const byTime = field.is_level && !text.includes("timetable(") &&
    link(idOf(path, "by-time"), "By time of day", () => reshape(field, path, "timetable"));
  const isRate = field.measure === "rate" && !isFormula(path);
  return [
    isRate ? rate(field, path, text) : withUnit(field, text, formulaBox(field, path, text)),
    picture(field, path, text),
    links(backToRows(path, text) || byTime, ...more),
  ];
}

// A value on one line with its name. One that needs more room has its parts underneath.
export function valueRow(field, path, value, { label, head, tail }) {
  const text = written(value);
  const [isRows, isFile] = [hasRows(path, text, field), hasFile(path, text)];
  const draw = field.is_drawn && !isRows ? drawOf(path, text) : undefined;
  const filed = isFile ? [["from a file", "From a data file"]] : [];
  const options = [...shapeOptions(field, path, draw), ...filed, ["formula", "A formula"]];
  const [boxes, adjustments] = draw ? drawParts(field, path, text) : [];
  const choose = (chosen) => reshape(field, path, chosen);
  const title = `Kind of value for ${label}`;
  const kind = { id: idOf(path, "kind"), "aria-label": title, title };
  const choice = isRows ? "timetable" : (draw?.kind ?? filed[0]?.[0]);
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
    boxes,
    isRows &&
      h("div", { class: "nested" }, timetable({ ...field, label }, path, partsOf(text).timetable)),
    isFile && asFile(field, path, text),
    !isRows && !isFile &&
      [picture(field, path, text), rowsWithin(label, path, text), links(backToRows(path, text))],
    adjustments,
    !isRows && errorAt(path));
}
