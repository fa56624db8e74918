// Things that the user names: parameters, pools, classes, named servers and a class's overrides.

import { described, dropdown, errorAt, fold, idOf, namesOf, removeButton, set, textInput, unfold } from "./controls.js";
import { h } from "./dom.js";
import { form } from "./fields.js";
import { picture } from "./preview.js";
import { problem, problemUnder } from "./problems.js";
import { edit, keysAt, valueAt } from "./store.js";
import { written } from "./words.js";

function entry(field, path) {
  const name = path.at(-1);
  const remove = removeButton(name, () => edit({ do: "delete", path }, { field: path }));
  if (!field.form) {
    const value = written(valueAt(path));
    return h("div", { id: idOf(path, "entry") },
      h("div", { class: "row" },
        h("label", { for: idOf(path), class: "entry-name", title: name }, name),
        textInput(described(path), value, (text) => set(path, text, true)),
        remove),
      Number.isNaN(Number(value)) && !(valueAt(path) instanceof Map) && picture(path, value),
      errorAt(path));
  }
  const rename = (to) => edit({ do: "rename", path, name: to }, { field: path, then: () => unfold(idOf(path.with(-1, to), "entry")) });
  const content = () =>
    h("div", { class: "nested" },
      h("div", { class: "row" }, textInput({ "aria-label": `Name of ${name}` }, name, rename), remove),
      problem()?.path.length === path.length && errorAt(path),
      form(field.form, path));
  return fold(idOf(path, "entry"), name, content, problemUnder(path));
}

export function namedEntries(field, path) {
  const names = keysAt(path);
  const create = (name, input) => {
    if (!name) return;
    if (input) input.value = "";
    unfold(idOf([...path, name], "entry"));
    edit({ do: "create", path: [...path, name], value: field.form ? null : "1" }, { field: path });
  };
  const adder = { id: idOf(path, "add"), class: "adder", "aria-label": `${field.label}: add one` };
  const free = field.names ? namesOf(field.names).filter((name) => !names.includes(name)) : null;
  return [
    names.map((name) => entry(field, [...path, name])),
    free
      ? dropdown(adder, [["", free.length ? "Add a class…" : "There is no class to add"], ...free.map((name) => [name, name])], "", create)
      : textInput({ ...adder, placeholder: "To add one, type its name and press Enter" }, "", create),
  ];
}
