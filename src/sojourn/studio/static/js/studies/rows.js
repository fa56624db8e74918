// One question of a form: rows of boxes and choices, as the server describes them.

import { classes, h } from "../dom.js";
import { dropdown } from "../forms/dropdown.js";
import { changing } from "./answers.js";

const isPlain = (text) => /^\s*[-+]?[\d.]*\s*$/.test(text);
const chosenIn = (row, { items, key }, lists) => lists[items]?.find((i) => i.value === row[key]);

// It starts on the likeliest item that no other row has.
export function newRow(field, lists, others = []) {
  const row = Object.fromEntries(field.parts.map(({ key }) => [key, ""]));
  const first = field.parts.find(({ items, blank }) => items && (!blank || others.length > 0));
  if (first === field.parts[0]) {
    const free = lists[first.items].filter((i) => !others.some((o) => o[first.key] === i.value));
    const [item] = free.toSorted((one, other) => (one.rank ?? 0) - (other.rank ?? 0));
    Object.assign(row, item?.fills, { [first.key]: item?.value ?? "" });
  }
  return field.start ? { ...row, value: field.start } : row;
}

// What changes when a file that the rows name does.
export const stampsOf = (field, rows, lists) =>
  rows.flatMap((row) => field.parts.map((part) => chosenIn(row, part, lists)?.stamp))
    .filter(Boolean);

function choice(attributes, part, row, { lists, editing }) {
  const value = row[part.key] ?? "";
  const choose = editing((chosen) => {
    row[part.key] = chosen;
    Object.assign(row, chosenIn(row, part, lists)?.fills);
  });
  const isUnknown = !chosenIn(row, part, lists) && (value || !part.blank);
  const options = [
    part.blank && ["", part.blank],
    isUnknown && [value, value ? `${value} (no longer a choice)` : "Choose…"],
    ...lists[part.items].map((item) => [item.value, item.label, item.group]),
  ];
  return dropdown(attributes, options.filter(Boolean), value, choose);
}

function box(attributes, part, row, unit, { editing }) {
  const value = row[part.key] ?? "";
  const oninput = editing(({ target }) => (row[part.key] = target.value));
  const isShown = unit && isPlain(value);
  return h("span", { class: "with-unit" },
    h("input", {
      ...attributes, type: "text", autocomplete: "off", value, placeholder: part.blank, oninput,
    }),
    h("span", { class: "unit" }, isShown && unit));
}

function drawRow(field, rows, place, context) {
  const { lists, id, editing } = context;
  const row = rows[place];
  const ownUnit = field.unit || chosenIn(row, field.parts[0], lists)?.unit;
  const drawPart = (part) => {
    const name = [field.label, rows.length > 1 && place + 1, part.label && `– ${part.label}`];
    const label = name.filter(Boolean).join(" ");
    const attributes = { id: `${id}/${place}/${part.key}`, "aria-label": label };
    return h("label", { class: classes({ wide: part.is_wide }), "data-edits": Boolean(part.items) },
      part.label && !part.is_wide && h("small", {}, part.label),
      part.items
        ? choice(attributes, part, row, context)
        : box(attributes, part, row, part.unit === "*" ? ownUnit : part.unit, context));
  };
  const isFixed = !field.adding || (field.control === "by_team" && place === 0);
  return h("div", { class: classes({ "study-row": true, card: field.parts.length > 1 }) },
    h("div", { class: "parts" }, field.parts.map(drawPart)),
    !isFixed && h("button", {
      type: "button",
      class: "remove",
      "aria-label": `Remove row ${place + 1} of ${field.label}`,
      onclick: editing(() => {
        rows.splice(place, 1);
        document.getElementById(`${id}/add`).focus();
      }),
    }, "×"));
}

// `rows` are changed in place, and `keep` is then called. `id` must be the field's own on the page.
export function drawField(field, rows, lists, id, { problem, keep } = {}) {
  const editing = (handler) => changing((...values) => {
    handler(...values);
    keep?.();
  });
  const add = () => {
    editing(() => rows.push(newRow(field, lists, rows)))();
    document.getElementById(`${id}/${rows.length - 1}/${field.parts[0].key}`).focus();
  };
  return h("div", { class: "question", id, role: "group", "aria-labelledby": `${id}/label` },
    h("h3", { id: `${id}/label` }, field.label),
    field.hint && h("p", { class: "help" }, field.hint),
    rows.map((_, place) => drawRow(field, rows, place, { lists, id, editing })),
    problem && h("p", { class: "error" }, problem),
    field.adding && h("button", { type: "button", class: "link", id: `${id}/add`, onclick: add },
      `+ ${field.adding}`));
}
