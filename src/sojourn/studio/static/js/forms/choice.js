// Keys with a few plain answers: a choice, some words, one name, or a short list.

import { choose as askToChoose } from "../dialog.js";
import { byId, h } from "../dom.js";
import { keysAt } from "../store.js";
import { written } from "../words.js";
import { formulaBox } from "./amount.js";
import { change, remove, set } from "./changes.js";
import { expressionBox } from "./completion.js";
import { described, formulaId, idOf, isOpen, removeButton, textInput } from "./controls.js";
import { toggled } from "./controls.js";
import { asOptions, dropdown, including, menu } from "./dropdown.js";
import { inOwnWords, known, partsOf, readings } from "./vocabulary.js";

const RANKED_BY = { choose: "there.jobs", pick: "server.idle_for", discipline: "job.number" };

// A rule that can't do without an argument starts with one.
function starting(field, name) {
  if (name === "least") return `least(${RANKED_BY[field.key]})`;
  return name === "round_robin" && field.key === "discipline" ? "round_robin(quantum=1)" : name;
}

function argumentBox(field, path, { name, label }, text = "") {
  const commit = (typed) => change(path, { do: "argument", name, text: typed });
  const own = ["...", "weight"].includes(name) ? field : { reads: 0 };
  const listed = name === "..." && !isOpen(formulaId(path)) ? readings(field) : [];
  const list = { ...described(path, name), "aria-label": label };
  const choose = (chosen) => (chosen ? commit(chosen) : toggled(formulaId(path), true));
  return h("label", {}, inOwnWords(label), listed.some(([each]) => each === text)
    ? dropdown(list, [...listed, ["", "A formula…"]], text, choose)
    : expressionBox(own, described(path, name), text, commit));
}

export function choiceControl(field, path, value) {
  const text = written(value);
  const call = partsOf(text).call ?? { name: text, arguments: {} };
  const name = field.choices.some((own) => own.name === call.name.toLowerCase())
    ? call.name.toLowerCase()
    : text;
  const { arguments: taken = [] } = field.choices.find((own) => own.name === name) ?? {};
  if (/\(/.test(name)) return formulaBox(field, path, text);
  const unset = field.default ? [] : [["", field.unset]];
  const options = [...unset, ...field.choices.map((own) => [own.name, inOwnWords(own.label)])];
  const chosen = name || field.default;
  const choose = (own) => set(path, own === field.default ? "" : starting(field, own));
  return [
    dropdown(described(path), including(options, chosen), chosen, choose),
    taken.length > 0 && h("div", { class: "arguments" },
      taken.map((own) => argumentBox(field, path, own, call.arguments[own.name]))),
  ];
}

// Bare numbers are in the model's unit, so another unit makes it another model.
async function setUnit(path, unit) {
  const old = known().unit;
  const text = `A time that is just a number keeps that number, so 5 ${old} becomes 5 ${unit}. ` +
    "To give one time in another unit, type that after it, as in 90 s or 2 h.";
  const matters = known().has_units && unit && keysAt(["stations"]).length > 0;
  const ask = () => askToChoose("This changes the model's times", text, ["Change the unit"]);
  if (!matters || (await ask())) set(path, unit);
  else byId(idOf(path)).value = byId(idOf(path)).defaultValue;
}

const setStart = (path, text) => change(path, { do: "start", text });
const SETTERS = { time_unit: setUnit, "run.clock": setStart };

export function wordsControl(field, path, value) {
  const list = field.suggestions.length > 0 && idOf(path, "list");
  const placeholder = field.example ? `e.g. ${field.example}` : field.default;
  const commit = (text) => (SETTERS[path.join(".")] ?? set)(path, text);
  return [
    textInput({ ...described(path), list, placeholder }, written(value), commit),
    list && h("datalist", { id: list }, field.suggestions.map((value) => h("option", { value }))),
  ];
}

// A measure is taken at any node, or at the exit. A step and a cycle have a station.
export function nameControl(field, path, value = "") {
  const sections = path[0] === "measures" ? ["stations", "joins", "sources"] : ["stations"];
  const names = [...sections.flatMap((own) => keysAt([own])), ...(sections[1] ? ["exit"] : [])];
  const options = [...(field.first && value ? [] : [["", "not set"]]), ...asOptions(names)];
  const choose = (name) => set(path, name, { names: "node" });
  return dropdown(described(path), including(options, value), value, choose);
}

// Numbers with commas between. Anything that calls a function, or is one name, is not a list.
export function listControl(field, path, value) {
  const text = [value].flat().map((item) => written(item)).join(", ");
  const isList = (typed) => typed && !/^(\[|[a-z_]\w*(\(|$))/i.test(typed);
  const commit = (typed) => set(path, isList(typed) ? `[${typed}]` : typed, { typed: true });
  return textInput({ ...described(path), placeholder: `e.g. ${field.example}` }, text, commit);
}

// Several of the things that the key may read.
export function readingsControl(field, path, value) {
  const texts = [value ?? []].flat();
  const row = (text, place) => {
    const own = Array.isArray(value) ? [...path, place] : path;
    const attributes = { id: idOf(own, "item"), "aria-label": `${field.label} ${place + 1}` };
    return h("div", { class: "row" },
      dropdown(attributes, including(readings(field), text), text, (chosen) => set(own, chosen)),
      removeButton(idOf(own, "remove"), text, () => remove(own)));
  };
  const add = (text) => change(path, { do: "append", value: text });
  return [texts.map(row), menu({ id: idOf(path) }, "Add one…", readings(field), add)];
}
