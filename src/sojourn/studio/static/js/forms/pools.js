// What is taken from pools: some units of certain ones, and one more from any of several.

import { h } from "../dom.js";
import { recipe } from "../store.js";
import { written } from "../words.js";
import { change } from "./changes.js";
import { described, idOf, lastingName, namesOf, removeButton, textInput } from "./controls.js";
import { asOptions, dropdown, including, menu } from "./dropdown.js";

const ANY = "one_of";

// An alternative has no units. A name alone has the key's usual number of them.
function rowsOf(value) {
  if (!(value instanceof Map)) return value ? [{ name: written(value), units: "" }] : [];
  return [...value].flatMap(([name, units]) =>
    Array.isArray(units)
      ? units.map((own) => ({ name: written(own), units: null }))
      : [{ name, units: written(units) }]);
}

function valueOf(rows) {
  if (rows.length === 1 && rows[0].units === "") return rows[0].name;
  const certain = rows.filter(({ units }) => units !== null);
  const others = rows.filter(({ units }) => units === null).map(({ name }) => name);
  const pairs = certain.map(({ name, units }) => [name, units || "1"]);
  return new Map(others.length ? [...pairs, [ANY, others]] : pairs);
}

const withRow = recipe("add a pool", (name, units) => (present, now) => {
  const row = { name: now.name("pool", name) ?? name, units };
  return { do: "put", value: valueOf([...rowsOf(present), row]) };
});

// With no `parts`, the row goes.
const withParts = recipe("change a pool", (name, parts) => (present, now) => {
  const renamed = (own) => now.name("pool", own) ?? own;
  const changed = (row) => (parts ? { ...row, ...parts, name: renamed(parts.name ?? name) } : []);
  const rows = rowsOf(present).flatMap((row) => (row.name === renamed(name) ? changed(row) : row));
  return { do: "put", value: valueOf(rows) };
});

export function poolsControl(field, path, value) {
  const rows = rowsOf(value);
  const free = namesOf("pool").filter((pool) => !rows.some(({ name }) => name === pool));
  function row({ name, units }) {
    const place = rows.findIndex((own) => own.name === name);
    const update = (parts) => change(path, withParts(name, parts));
    const list = { id: idOf(path, `pool-${place}`), "aria-label": `${field.label} ${place + 1}` };
    const key = lastingName("pool", name);
    const box = {
      ...described(path, `units-${key}`),
      class: "short",
      "aria-label": `Units of ${name}`,
      placeholder: field.key === "release" ? "all" : "1",
    };
    return h("div", { class: "row", id: idOf(path, `row-${key}`) },
      dropdown(list, including(asOptions(free), name), name, (to) => update({ name: to })),
      units !== null && textInput(box, units, (text) => update({ units: text })),
      removeButton(idOf(path, `remove-${place}`), name, () => update(null)));
  }
  const options = [
    ...free.map((name) => [`+${name}`, name, "Always needed"]),
    ...free.map((name) => [`?${name}`, `${name}, as an alternative`, "Any one of several"]),
  ];
  const add = (chosen) => change(path, withRow(chosen.slice(1), chosen[0] === "+" ? "" : null));
  const prompt = rows.length || free.length ? "Add a pool…" : "The model has no pool yet";
  const others = rows.filter(({ units }) => units === null);
  return [
    h("div", { class: "stack" }, rows.filter(({ units }) => units !== null).map(row)),
    others.length > 0 && h("p", { class: "help" }, "One unit of the first of these that has one:"),
    h("div", { class: "stack" }, others.map(row)),
    menu({ id: idOf(path) }, prompt, options, add),
  ];
}
