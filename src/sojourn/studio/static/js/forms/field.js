// One key: its label, its help, the control that suits its kind, and what is wrong with it.

import { byId, h } from "../dom.js";
import { select, valueAt } from "../store.js";
import { written } from "../words.js";
import { amountControl, asFile, formulaBox, hasFile, hasRows, rowsWithin } from "./amount.js";
import { noteShortForm, withMainKey } from "./changes.js";
import { choiceControl, listControl, nameControl, readingsControl } from "./choice.js";
import { wordsControl } from "./choice.js";
import { conditionControl } from "./condition.js";
import { errorAt, idOf, link, links, ownErrorAt } from "./controls.js";
import { form } from "./form.js";
import { itemsControl, waysControl } from "./items.js";
import { namedControl, scenariosControl, valuesControl } from "./named.js";
import { namesControl } from "./names.js";
import { poolsControl } from "./pools.js";
import { tableControl } from "./table.js";
import { inOwnWords, partsOf } from "./vocabulary.js";

const isText = (value) => typeof value === "string";
const isMap = (value) => value instanceof Map;
const isList = Array.isArray;
const isFlat = (value = "") => isText(value) || [...value.values()].every(isText);
const always = () => true;

export const mainValue = ({ main }, value) => (main && isMap(value) ? value.get(main) : value);

function groupControl(field, path, value) {
  if (!field.main) return h("div", { class: "nested" }, form(field.form, path));
  noteShortForm(path, withMainKey(field.main));
  return [
    amountControl(field, path, mainValue(field, value)),
    value && h("div", { class: "aside" }, form(field.form, path, { without: field.main })),
  ];
}

// For each kind: its control, whether that can hold a value, and whether it is then made of parts
// that have their own labels and errors.
const CONTROLS = {
  amount: { draw: amountControl, holds: isText },
  choice: { draw: choiceControl, holds: isText },
  condition: { draw: conditionControl, holds: isText },
  words: { draw: wordsControl, holds: isText },
  name: { draw: nameControl, holds: isText },
  names: { draw: namesControl, holds: isFlat },
  list: {
    draw: (field, path, value) => (hasFile(path, value) ? asFile : listControl)(field, path, value),
    holds: (value) => !isMap(value),
  },
  readings: { draw: readingsControl, holds: (value) => !isMap(value) && isFlat(value) },
  pools: { draw: poolsControl, holds: (value) => !isList(value) },
  values: { draw: valuesControl, holds: isMap, hasParts: always },
  scenarios: { draw: scenariosControl, holds: isMap, hasParts: always },
  ways: {
    draw: waysControl,
    holds: (value) => isFlat(value) || (isList(value) && value.every(isMap)),
    hasParts: (value) => !isFlat(value),
  },
  table: {
    draw: tableControl,
    holds: (value) => !isList(value),
    hasParts: (value, field) => isMap(value) || !(field.may_stand_alone || value),
  },
  group: {
    draw: groupControl,
    holds: (value, { main }) => isMap(value) || (main && isText(value)),
    hasParts: (_, { main }) => !main,
  },
  items: {
    draw: itemsControl,
    holds: (value, field) => isList(value) || (isMap(value) && field.form === "Breakdown"),
    hasParts: always,
  },
  named: {
    draw: namedControl,
    holds: (value, { takes_amount, form: name }) =>
      isMap(value) || (takes_amount ? isText(value) : name === "Skill" && isFlat(value)),
    hasParts: (value, field) => isMap(value) || !field.takes_amount,
  },
};

// A value of the wrong build is shown as it is written, so that no edit loses a part of it.
const AS_WRITTEN = { draw: (field, path, value) => formulaBox(field, path, written(value)) };

// The parameters that a value reads are changed in the whole model's form.
function parameterLinks(field, path, value) {
  const { parameters = [], timetable } = partsOf(value);
  const shown = hasRows(path, value, field) && timetable.parameter;
  const others = parameters.filter((name) => name !== shown);
  return links(...others.map((name, place) => {
    const own = ["parameters", name];
    const { timetable: table, source, draw } = partsOf(valueAt(own));
    const kind = table ? "a timetable" : source ? "from a data file" : draw && "random";
    const text = kind || written(valueAt(own));
    return link(idOf(path, `parameter-${place}`), `${name} is ${text}`, () => {
      select(null);
      byId(idOf(own, "entry")).querySelector(".value, select").focus();
    });
  }));
}

export function drawField(field, path, value) {
  const usual = CONTROLS[field.kind];
  const control = usual && (value === undefined || usual.holds(value, field)) ? usual : AS_WRITTEN;
  const label = field.key.endsWith("_word") ? field.label : inOwnWords(field.label);
  const help = field.key.endsWith("_word") ? field.help : inOwnWords(field.help);
  const isTimetable = control !== AS_WRITTEN && field.has_timetable &&
    field.kind !== "condition" && hasRows(path, mainValue(field, value), field);
  const hasParts = isTimetable || control.hasParts?.(value, field);
  const group = hasParts && { role: "group", "aria-label": label };
  return h("div", { class: "field", id: idOf(path, `field-${field.key}`), ...group },
    h("div", { class: "heading" },
      hasParts ? h("h3", {}, label) : h("label", { for: idOf(path) }, label),
      h("code", { title: "Its name in the YAML" }, field.key)),
    h("p", { class: "help", id: idOf(path, "help") }, help),
    control.draw({ ...field, label }, path, value),
    rowsWithin(label, path, value),
    ["amount", "named"].includes(field.kind) && parameterLinks(field, path, value),
    !isTimetable && (hasParts ? ownErrorAt(path) : errorAt(path)));
}
