// A form for any group of keys, made from the declarations that the server sends.

import { h } from "../dom.js";
import { problemUnder } from "../problems.js";
import { declared, keysAt, recipe, valueAt } from "../store.js";
import { change } from "./changes.js";
import { fold, idOf, isOpen } from "./controls.js";
import { dropdown } from "./dropdown.js";
import { drawField, mainValue } from "./field.js";
import { inOwnWords } from "./vocabulary.js";

const settingKeys = recipe("keys", (values) => (_, __, present) =>
  values.map(([own, value]) => ({ do: "set", path: [...present, own], value, typed: true })));

// Of keys that exclude each other, one list says which the group has.
function alternatives(name, path, given) {
  const { either, fields } = declared.forms[name];
  function choose(key) {
    if (name === "Source" && key !== "times") return change(path, { do: "arrivals", key });
    const isOther = (own) => own !== key && Object.hasOwn(either.keys, own ?? "");
    const going = fields.filter((own) => isOther(own.key) || isOther(own.beside));
    const values = [...Object.entries(either.keys[key][1]), ...going.map((own) => [own.key, ""])];
    change(path, settingKeys(values));
  }
  const options = Object.entries(either.keys).map(([key, [words]]) => [key, inOwnWords(words)]);
  return h("div", { class: "field", id: idOf(path, "either-field") },
    h("label", { for: idOf(path, "either") }, either.label),
    dropdown({ id: idOf(path, "either") }, options, given, choose));
}

const arranged = new Map();

// A key that is given comes out of its fold, but not while the user may be in its field there.
// Nor does a field go back when it is emptied.
function broughtOut(path, fields, isGiven) {
  const id = idOf(path);
  const isNew = !arranged.has(id);
  const keys = arranged.get(id) ?? arranged.set(id, new Set()).get(id);
  for (const { key, topic } of fields) {
    if (isGiven(key) && (isNew || !isOpen(idOf(path, topic)))) keys.add(key);
  }
  return keys;
}

export const rearrange = () => arranged.clear();

// What no rule at this place can read, such as a server at a source.
function lackingAt(path) {
  if (path[0] !== "measures") return declared.lacks[path[0]] ?? 0;
  return keysAt(["stations"]).includes(valueAt([...path, "at"])) ? 0 : declared.lacks.sources;
}

// `main` is the key that a lone value stands for, and `without` is one to leave out.
export function form(name, path, { main, without, lacks = 0 } = {}) {
  const { fields, either } = declared.forms[name];
  const valueOf = (key) =>
    key === main ? mainValue({ main }, valueAt(path)) : valueAt([...path, key]);
  const isGiven = (key) => valueOf(key) !== undefined;
  const ways = Object.keys(either?.keys ?? {});
  const way = ways.find(isGiven) ?? ways[0];
  const applies = ({ key, beside }) =>
    key !== without && (isGiven(key) || (beside ?? (ways.includes(key) ? key : way)) === way);
  const own = fields.filter(applies);
  const out = broughtOut(path, own, isGiven);
  function draw(field) {
    // A measure's condition reads whatever the measure may.
    const { reads } = field.is_figure === false ? fields.find(({ key }) => key === way) : field;
    const fitted = { ...field, reads: reads & ~lacks & ~lackingAt(path) };
    return drawField(fitted, field.key === main ? path : [...path, field.key], valueOf(field.key));
  }
  const isWanted = (key) => key === "class" && keysAt(["classes"]).length > 0;
  const isShown = ({ key, first }) => first || out.has(key) || isWanted(key);
  const topics = Map.groupBy(own.filter((field) => !isShown(field)), ({ topic }) => topic);
  function folded([topic, some]) {
    const sample = some.map(({ label }) => inOwnWords(label).toLowerCase()).join(", ");
    const saysMore = some.some(({ label }) => !topic.toLowerCase().includes(label.toLowerCase()));
    const summary = saysMore
      ? [`${topic} `, h("span", { class: "help" }, sample)]
      : some[1] ? topic : some[0].label;
    const holdsProblem = some.some(({ key }) => problemUnder([...path, key]));
    return fold(idOf(path, topic), summary, () => some.map(draw), { holdsProblem });
  }
  return [
    either && alternatives(name, path, way),
    own.filter(isShown).map(draw),
    topics.size > 0 &&
      h("div", { class: "topics", id: idOf(path, "topics") }, [...topics].map(folded)),
  ];
}
