// Things that have names: parameters, pools, classes, named servers, skills, measures, scenarios.

import { h } from "../dom.js";
import { problemUnder } from "../problems.js";
import { declared, edit, recipe, refuse, valueAt } from "../store.js";
import { written } from "../words.js";
import { amountControl, valueRow } from "./amount.js";
import { change, noteShortForm, remove, rename, withMainKey } from "./changes.js";
import { described, fold, idOf, link, namesOf, ownErrorAt, removeButton } from "./controls.js";
import { setOpen, textInput } from "./controls.js";
import { asOptions, menu } from "./dropdown.js";
import { form } from "./form.js";
import { tableControl } from "./table.js";
import { inOwnWords, partsOf } from "./vocabulary.js";

const READ_BY_FORMULAS = ["parameters", "variables", "measures", "attributes"];

// A formula can't read a name with a space in it.
const nameIn = (group, typed) =>
  READ_BY_FORMULAS.includes(group.at(-1)) ? typed.trim().replace(/\s+/g, "_") : typed;

function nameBox(path, attributes) {
  const name = path.at(-1);
  const own = { ...described(path, "name"), "aria-label": `Name of ${name}`, ...attributes };
  if (!problemUnder(path)?.holding) own["aria-invalid"] = null;
  return textInput(own, name, (to) => rename(path, nameIn(path.slice(0, -1), to)));
}

// A box to name a new one. A name that is refused stays in it.
function nameAdder(field, path, create) {
  const attributes = {
    ...described(path, "add"),
    class: "adder",
    "aria-label": `${field.label}: add one`,
    placeholder: `Name a new ${inOwnWords(field.noun)}, and press Enter`,
  };
  if (!problemUnder(path)?.holding) attributes["aria-invalid"] = null;
  return textInput(attributes, "", (typed, box) => {
    const name = nameIn(path, typed);
    if (!name) return;
    if (valueAt(path)?.has?.(name)) return refuse(path, `the name '${name}' is already taken.`);
    const own = [...path, name];
    const then = () => setOpen(idOf(own, "entry"));
    box.value = "";
    edit(create(own), { field: path, then }).then((isMade) => {
      if (!isMade && !box.value) box.value = typed;
    });
  });
}

function namedValue(field, path, value) {
  return valueRow(field, path, value, {
    label: path.at(-1),
    head: nameBox(path, { class: "entry-name" }),
    tail: removeButton(idOf(path, "remove"), path.at(-1), () => remove(path)),
  });
}

const entriesOf = (value) => (value instanceof Map ? [...value] : []);
const withOne = (path) => ({ do: "create", path, value: "1" });

export const valuesControl = (field, path, value) => [
  entriesOf(value).map(([name, item]) => namedValue(field, [...path, name], item)),
  nameAdder(field, path, withOne),
];

// One that is mostly just a value, as a pool is its units, has its other keys folded away.
function shortEntry(field, path, value) {
  noteShortForm(path, withMainKey(field.main));
  const main = declared.forms[field.form].fields.find(({ key }) => key === field.main);
  return h("div", { class: "stack", id: idOf(path, "whole") },
    namedValue(main, path, value instanceof Map ? value.get(field.main) : value),
    h("div", { class: "aside" }, form(field.form, path, { without: field.main })));
}

// What a closed team says of itself: how many, and their skills.
function gist(path) {
  if (path[2] !== "servers" || path.length !== 4) return null;
  const [count = "1", skills = []] = ["count", "classes"].map((key) => valueAt([...path, key]));
  const names = skills instanceof Map ? [...skills.keys()] : [skills].flat();
  const size = partsOf(count).timetable ? "by time of day" : written(count);
  return h("span", { class: "help" }, ` ${size}`, names.length > 0 && `, for ${names.join(", ")}`);
}

function foldedEntry(path, { isRenamed, place = path }, content) {
  const name = path.at(-1);
  const body = () =>
    h("div", { class: "nested" },
      isRenamed && h("label", { class: "row" }, "Name", nameBox(path)),
      ownErrorAt(path),
      content());
  return h("div", { class: "folded", id: idOf(path, "whole") },
    fold(idOf(path, "entry"), [name, gist(path)], body, { holdsProblem: problemUnder(path) }),
    removeButton(idOf(path, "remove"), name, () => remove(place)));
}

// A server's skills may be just a list of classes.
const spelledOut = recipe("skills", () => (value, rest) => {
  const isList = rest.length > 1 && !(value instanceof Map);
  return { rest, spelled: isList && new Map([value].flat().map((name) => [name, null])) };
});

const withClass = recipe("class", (chosen, isSkill) => (now, moves, present) => {
  const name = moves.name("class", chosen) ?? chosen;
  return now instanceof Map || !isSkill
    ? { do: "create", path: [...present, name] }
    : { do: "append", value: name };
});

const asTeam = recipe("team", () => (now) =>
  !(now instanceof Map) && { do: "put", value: { "Team 1": { count: now ?? "1" } } });

function byClass(field, path, value) {
  const isMap = value instanceof Map;
  const names = isMap ? [...value.keys()] : [value ?? []].flat();
  noteShortForm(path, spelledOut());
  const entry = (name, index) => {
    const own = [...path, name];
    const place = isMap ? own : Array.isArray(value) ? [...path, index] : path;
    return foldedEntry(own, { place }, () => form(field.form, own, field));
  };
  function add(chosen) {
    const then = () => setOpen(idOf([...path, chosen], "entry"), field.form !== "Skill");
    change(path, withClass(chosen, field.form === "Skill"), { then });
  }
  const free = namesOf("class").filter((name) => !names.includes(name));
  const prompt = namesOf("class").length ? "Add a class…" : "The model has no class yet";
  const adder = { id: idOf(path, "add"), "aria-label": `${field.label}: add one` };
  return [names.map(entry), menu(adder, prompt, asOptions(free), add)];
}

export function namedControl(field, path, value) {
  if (field.names === "class") return byClass(field, path, value);
  if (field.takes_amount && !(value instanceof Map)) {
    const then = () => setOpen(idOf([...path, "Team 1"], "entry"));
    const nameThem = () => change(path, asTeam(), { then });
    return amountControl(field, path, value, link(idOf(path, "teams"), "Named teams", nameThem));
  }
  const entry = ([name, item], own = [...path, name]) =>
    field.main
      ? shortEntry(field, own, item)
      : foldedEntry(own, { isRenamed: true }, () => form(field.form, own, field));
  const first = declared.forms[field.form].new;
  const create = (own) => {
    if (field.main) return withOne(own);
    const named = { do: "create", path: own };
    return first ? [named, { do: "put", path: own, value: first }] : named;
  };
  return [entriesOf(value).map((pair) => entry(pair)), nameAdder(field, path, create)];
}

export function scenariosControl(field, path, value) {
  const entry = ([name, changes]) => {
    const own = [...path, name];
    const table = { label: name, keyed_by: "setting", headings: ["Change", "To"], reads: 0 };
    return foldedEntry(own, { isRenamed: true }, () =>
      h("div", { class: "stack" }, tableControl(table, own, changes ?? undefined)));
  };
  const create = (own) => ({ do: "create", path: own });
  return [entriesOf(value).map(entry), nameAdder(field, path, create)];
}
