// Lists of groups of keys: routing rules, a route's steps, breakdowns and controls.

import { h } from "../dom.js";
import { declared, edit, keysAt, recipe } from "../store.js";
import { change, noteShortForm, remove, withMainKey } from "./changes.js";
import { button, iconButton, idOf, link, ownErrorAt, removeButton } from "./controls.js";
import { asOptions, menu } from "./dropdown.js";
import { form } from "./form.js";
import { namesControl } from "./names.js";

const moveUp = (path) => edit({ do: "rise", path }, { field: path });

function card(path, title, { canRise, canGo = true }, content) {
  const name = title.toLowerCase();
  return h("section", { class: "card", id: idOf(path, "item"), "aria-label": title },
    h("div", { class: "row" },
      h("h4", {}, title),
      canRise && iconButton(idOf(path, "up"), "↑", `Move ${name} up`, () => moveUp(path)),
      canGo && removeButton(idOf(path, "discard"), name, () => remove(path))),
    content);
}

function steps(field, path, value = []) {
  const step = (_, place) => {
    const own = [...path, place];
    noteShortForm(own, withMainKey("at"));
    const keys = form("Step", own, { main: "at" });
    return card(own, `Step ${place + 1}`, { canRise: place > 0 }, keys);
  };
  const adder = { id: idOf(path, "add"), "aria-label": `${field.label}: add a step` };
  const add = (name) => change(path, { do: "append", value: name });
  return [value.map(step), menu(adder, "Add a step…", asOptions(keysAt(["stations"])), add)];
}

// One breakdown may stand alone. Its keys move down a level once there is a second.
const aloneOrFirst = recipe("alone or first", () => (value, rest) => {
  const hasMoved = Array.isArray(value) && typeof rest[0] === "string";
  return { rest: hasMoved ? [0, ...rest] : rest };
});

export function itemsControl(field, path, value) {
  if (field.form === "Step") return steps(field, path, value);
  const { noun, new: first } = declared.forms[field.form];
  const paths = Array.isArray(value) ? value.map((_, place) => [...path, place]) : value && [path];
  noteShortForm(path, aloneOrFirst());
  const item = (own, place) =>
    card(own, `${field.form} ${place + 1}`, {}, [
      own !== path && ownErrorAt(own),
      form(field.form, own),
    ]);
  const [variable] = keysAt(["variables"]);
  const isControl = field.form === "Control";
  const keys = isControl ? { ...first, assign: new Map([[variable, variable]]) } : first;
  const add = () => change(path, { do: "append", value: keys });
  return [
    paths?.map(item),
    isControl && !variable
      ? h("p", { class: "help" }, "Add a variable first, for a control to set.")
      : button(idOf(path, "add"), `Add ${noun}`, add, { class: "adder" }),
  ];
}

const hasRules = (value) => Array.isArray(value) && value.some((item) => item instanceof Map);

// What is said of the destinations while their first rule is on its way holds for "Otherwise".
const otherwise = recipe("otherwise", () => (value, rest, intent) =>
  ({ rest: hasRules(value) && intent.do !== "rule" ? [value.length - 1, "to", ...rest] : rest }));

export function waysControl(field, path, value) {
  const add = () => change(path, { do: "rule" });
  noteShortForm(path, hasRules(value) ? null : otherwise());
  if (!hasRules(value)) {
    return namesControl(field, path, value, link(idOf(path, "rule"), "Add a rule", add));
  }
  const rule = (item, place) => {
    const own = [...path, place];
    const isLast = place === value.length - 1 && !item.has?.("if");
    const content = form(field.form, own, { ...field, without: isLast && "if" });
    const title = isLast ? "Otherwise" : `Rule ${place + 1}`;
    const moves = { canRise: place > 0 && !isLast, canGo: !isLast };
    return card(own, title, moves, [ownErrorAt(own), content]);
  };
  return [value.map(rule), button(idOf(path, "rule"), "Add a rule", add, { class: "adder" })];
}
