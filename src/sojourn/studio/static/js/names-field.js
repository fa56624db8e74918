// A choice of nodes, classes or pools: one name, a list, or names with a number each.

import { described, dropdown, idOf, namesOf, removeButton, set, textInput } from "./controls.js";
import { h } from "./dom.js";
import { edit, valueAt } from "./store.js";
import { rounded, written } from "./words.js";

function rowsOf(value) {
  if (value instanceof Map) return [...value].map(([name, weight]) => [name, written(weight)]);
  return [value ?? []].flat().map((name) => [written(name), null]);
}

function valueOf(rows, isShare) {
  if (rows.length === 1 && (isShare || rows[0][1] === null)) return rows[0][0];
  return rows.some(([, weight]) => weight !== null) ? rows : rows.map(([name]) => name);
}

// Of two probabilities, each settles the other.
function reweighed(rows, index, weight, isShare) {
  const isPair = isShare && rows.length === 2 && Number(weight) >= 0 && Number(weight) <= 1;
  const other = (old) => (isPair && !Number.isNaN(Number(old)) ? rounded(1 - Number(weight), 12) : old);
  return rows.map(([name, old], each) => [name, each === index ? weight : other(old)]);
}

export function namesControl(field, path, value) {
  const isShare = field.names !== "pool";
  const rows = rowsOf(value);
  const taken = rows.map(([name]) => name);
  const free = namesOf(field.names).filter((name) => !taken.includes(name));
  const options = (names) => names.map((name) => [name, name === "exit" ? "exit (leave the system)" : name]);
  // The rows are read again when the edit's turn comes, so two quick changes don't undo each other.
  const change = (how) => edit(() => ({ do: "set", path, value: valueOf(how(rowsOf(valueAt(path))), isShare) }), { field: path });

  if (!rows.length) {
    const nothing = field.key === "to" ? "not set (by default, exit)" : free.length ? "none" : `none: the model has no ${field.names} yet`;
    return dropdown(described(path), [["", nothing], ...options(free)], "", (name) => set(path, name));
  }

  function add(name) {
    if (!field.weighted || Array.isArray(value)) return change((now) => [...now, [name, null]]);
    if (!isShare) return change((now) => [...now.map(([pool, units]) => [pool, units ?? "1"]), [name, "1"]]);
    return change((now) => (now.length === 1 ? [[now[0][0], "0.5"], [name, "0.5"]] : [...now, [name, "0"]]));
  }

  function row([name, weight], index) {
    const own = index ? { id: idOf(path, index), "aria-label": `${field.label}, choice ${index + 1}` } : described(path);
    const label = `${isShare ? "Probability" : "Units"} of ${name}`;
    const reweigh = (text) => change((now) => reweighed(now, index, text || "0", isShare));
    return h("div", { class: "row" },
      dropdown(own, options([name, ...free]), name, (to) => change((now) => now.with(index, [to, now[index][1]]))),
      weight !== null && textInput({ class: "short", "aria-label": label, title: label }, weight, reweigh),
      removeButton(name, () => change((now) => now.toSpliced(index, 1))));
  }

  const adder = { id: idOf(path, "add"), class: "adder", "aria-label": `${field.label}: add another` };
  return [
    value instanceof Map && h("p", { class: "help weights", id: idOf(path, "weights") }, isShare ? "Probability" : "Units"),
    rows.map(row),
    free.length > 0 && dropdown(adder, [["", "Add another…"], ...options(free)], "", add),
  ];
}
