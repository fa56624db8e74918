// A choice of nodes or classes: one name, a list, or names with a probability each.

import { h } from "../dom.js";
import { recipe } from "../store.js";
import { rounded, written } from "../words.js";
import { change, remove, set } from "./changes.js";
import { described, idOf, lastingName, link, links, namesOf, removeButton } from "./controls.js";
import { textInput } from "./controls.js";
import { dropdown, including, menu } from "./dropdown.js";

const ENDS = { exit: "exit (leave the system)", lost: "lost (leave unserved)" };
const optionsOf = (names) =>
  names.map((name) => [name, Object.hasOwn(ENDS, name) ? ENDS[name] : name]);

function rowsOf(value) {
  if (value instanceof Map) return [...value].map(([name, weight]) => [name, written(weight)]);
  return [value ?? []].flat().map((name) => [written(name), null]);
}

function valueOf(rows) {
  if (rows.length === 1) return rows[0][0];
  return rows.some(([, weight]) => weight !== null) ? rows : rows.map(([name]) => name);
}

function numberIn(weight) {
  const [, digits, percent] = weight.match(/^(\d*\.?\d+) ?(%?)$/) ?? [];
  return digits / (percent ? 100 : 1);
}

// Of two probabilities, each settles the other.
function reweighed(rows, name, weight) {
  const rest = 1 - numberIn(weight);
  const text = weight.endsWith("%") ? `${rounded(100 * rest, 10)}%` : rounded(rest, 10);
  const other = (old) => (rows.length === 2 && rest >= 0 && numberIn(old) >= 0 ? text : old);
  return rows.map(([own, old]) => [own, own === name ? weight : other(old)]);
}

function added(rows, name) {
  if (rows.some(([own]) => own === name)) return rows;
  if (rows.length === 1) return [[rows[0][0], "0.5"], [name, "0.5"]];
  return [...rows, [name, rows[0]?.[1] ? "0" : null]];
}

const swapped = (rows, name, to) => rows.map((old) => (old[0] === name ? [to, old[1]] : old));

// Each gets the rows as they are when the edit's turn comes, and what each name has become.
const CHANGES = {
  add: (rows, renamed, name) => added(rows, renamed(name)),
  swap: (rows, renamed, name, to) => swapped(rows, renamed(name), renamed(to)),
  weigh: (rows, renamed, name, text) => reweighed(rows, renamed(name), text || "0"),
};
const altered = recipe("names", (kind, how, ...values) => (present, now) => {
  const renamed = (name) => now.name(kind, name) ?? name;
  return { do: "set", value: valueOf(CHANGES[how](rowsOf(present), renamed, ...values)) };
});

const sharedOut = recipe("sharing", (byQueue) => (now, _, present) => {
  const names = rowsOf(now).map(([name]) => name);
  const choose = { path: present.with(-1, "choose"), value: byQueue ? "shortest_queue" : "" };
  const shared = byQueue ? names : names.map((name) => [name, `1/${names.length}`]);
  return [{ do: "set", value: shared }, { do: "set", ...choose }];
});

// Several destinations are shared out by chance, or by the rule in `choose` beside them.
function otherWayToShare(path, value) {
  const isByChance = value instanceof Map;
  const label = isByChance ? "Choose by queue length" : "Share by chance";
  return link(idOf(path, "share"), label, () => change(path, sharedOut(isByChance)));
}

// `more` are further links, to other ways of giving the value.
export function namesControl(field, path, value, ...more) {
  const rows = rowsOf(value);
  const taken = rows.map(([name]) => name);
  const free = namesOf(field.names).filter((name) => !taken.includes(name));
  const alter = (...how) => change(path, altered(field.names, ...how));

  if (!rows.length) {
    const none = free.length ? "none" : `none: the model has no ${field.names} yet`;
    const options = [["", field.key === "to" ? "not set (by default, exit)" : none]];
    const choose = (name) => set(path, name, { names: field.names });
    const list = dropdown(described(path), [...options, ...optionsOf(free)], "", choose);
    return [list, links(...more)];
  }

  function row([name, weight], index) {
    const label = `Probability of ${name}`;
    const own = index
      ? { id: idOf(path, index), "aria-label": `${field.label}, choice ${index + 1}` }
      : described(path);
    const swap = (to) => alter("swap", name, to);
    const reweigh = (text) => alter("weigh", name, text);
    // A row with a box goes by its name, so that what is typed there never passes to another.
    const key = weight === null ? index : lastingName(field.names, name);
    const box = { ...described(path, `weight-${key}`), class: "short", "aria-label": label };
    const place = value instanceof Map ? [name] : Array.isArray(value) ? [index] : [];
    return h("div", { class: "row", id: idOf(path, `row-${key}`) },
      dropdown(own, including(optionsOf([name, ...free]), name), name, swap),
      weight !== null && textInput(box, weight, reweigh),
      removeButton(idOf(path, `remove-${index}`), name, () => remove([...path, ...place])));
  }

  const adder = { id: idOf(path, "add"), "aria-label": `${field.label}: add another` };
  const add = (name) => alter("add", name);
  const weights = { class: "help weights", id: idOf(path, "weights") };
  return [
    value instanceof Map && h("p", weights, "Probability"),
    rows.map(row),
    free.length > 0 && menu(adder, "Add another…", optionsOf(free), add),
    links(field.key === "to" && rows.length > 1 && otherWayToShare(path, value), ...more),
  ];
}
