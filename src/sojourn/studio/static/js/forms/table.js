// Pairs of a key and a value: so many for each class, what to set, or what a scenario changes.

import { h } from "../dom.js";
import { keysAt, recipe, valueAt } from "../store.js";
import { written } from "../words.js";
import { amountControl, formulaBox, valueRow } from "./amount.js";
import { change, remove, rename, set } from "./changes.js";
import { button, idOf, namesOf, removeButton, textInput } from "./controls.js";
import { asOptions, dropdown, including, menu } from "./dropdown.js";
import { inOwnWords, known, meaning } from "./vocabulary.js";

const VARIED = {
  stations: { servers: "servers", service: "service time", capacity: "capacity" },
  sources: { rate: "arrival rate", interarrival: "time between arrivals" },
};

// Each as its address, its words, its heading, and the value that it has now.
function settings() {
  const named = ["parameters", "pools", "variables"].flatMap((section) =>
    keysAt([section]).map((name) => [name, name, section, [section, name]]));
  const ofNodes = Object.entries(VARIED).flatMap(([section, keys]) =>
    keysAt([section]).flatMap((name) => Object.entries(keys)
      .filter(([key]) => section === "stations" || valueAt([section, name, key]))
      .map(([key, words]) =>
        [`${name}.${key}`, `${name}: ${inOwnWords(words)}`, section, [section, name, key]])));
  return [...named, ...ofNodes].map((own) => own.with(3, written(valueAt(own[3]))));
}

function figures() {
  const { reads } = known().names.find(({ text }) => text.startsWith("system."));
  return known().names.filter((name) => name.reads === reads).map((name) => {
    const subject = name.text.startsWith("system.") ? "system" : name.group;
    return [`${subject}.${name.text.split(".").at(-1)}`, meaning(name), name.group, "2%"];
  });
}

const attributes = () =>
  known().attributes.map((name) => [`job.${name}`, `${inOwnWords("the job's")} ${name}`]);

const KEYS = {
  class: () => asOptions(namesOf("class")),
  node: () => asOptions(["sources", "stations", "joins"].flatMap((own) => keysAt([own]))),
  variable: () => asOptions(keysAt(["variables"])),
  target: () => [...attributes(), ...KEYS.variable()],
  figure: figures,
  setting: settings,
};

const withCount = recipe("add a count", () => (now, _, present) => {
  const next = 5 + Math.max(0, ...[...(now?.keys?.() ?? [])].map((own) => +own || 0));
  return { do: "set", path: [...present, String(next)], value: "0.5" };
});

function adders(field, path, value, free) {
  if (!free) {
    const add = () => change(path, withCount());
    return button(idOf(path, "add"), "Add a row", add, { class: "adder" });
  }
  const first = (name) => free.find(([own]) => own === name)?.[3];
  const lone = typeof value === "string" && value;
  const add = (name) => set([...path, name], lone || first(name) || "1", { typed: true });
  const adder = { id: idOf(path, "add"), "aria-label": `${field.label}: add one` };
  const prompt = field.may_stand_alone ? `For one ${field.keyed_by}…` : "Add one…";
  const newAttribute = {
    id: idOf(path, "new"),
    class: "adder",
    "aria-label": `${field.label}: a new attribute`,
    placeholder: `${free.length ? "Or name" : "Name"} a new attribute`,
  };
  const none = !field.may_stand_alone && !value && field.keyed_by !== "target";
  return [
    free.length > 0 && menu(adder, prompt, free, add),
    !free.length && none && h("p", { class: "help" }, `The model has no ${field.keyed_by} yet.`),
    field.keyed_by === "target" && textInput(newAttribute, "", (name, box) => {
      box.value = "";
      if (name) add(`job.${name.replace(/^job\./, "")}`);
    }),
  ];
}

export function tableControl(field, path, value) {
  const pairs = value instanceof Map ? [...value] : [];
  const options = KEYS[field.keyed_by]?.();
  const others = (own) => options?.filter(([key]) => key === own || !value?.has?.(key));
  function row([key, item]) {
    const own = [...path, key];
    const attributes = { id: idOf(own, "key"), "aria-label": `${field.label}: ${key}` };
    const rekey = (to) => rename(own, to);
    return valueRow(field, own, item, {
      label: `${field.keyed_by === "count" ? "Chance" : "Value"} for ${key}`,
      head: options
        ? dropdown(attributes, including(others(key), key), key, rekey)
        : textInput(attributes, key, rekey),
      tail: removeButton(idOf(own, "remove"), key, () => remove(own)),
    });
  }
  const headings = field.headings?.map((text) => h("span", {}, text));
  return [
    !(value instanceof Map) && (field.may_stand_alone || value) &&
      (field.has_shapes ? amountControl : formulaBox)(field, path, written(value)),
    pairs.length > 0 && headings && h("div", { class: "row headings" }, headings),
    pairs.map(row),
    adders(field, path, value, others(null)),
  ];
}
