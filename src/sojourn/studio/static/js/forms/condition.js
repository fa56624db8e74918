// A condition or a measure, built from lists: [waiting at Shop] [is at least] [10].

import { h } from "../dom.js";
import { declared } from "../store.js";
import { written } from "../words.js";
import { formulaBox } from "./amount.js";
import { change } from "./changes.js";
import { expressionBox } from "./completion.js";
import { described, idOf, isOpen, link, links, namesOf, removeButton } from "./controls.js";
import { formulaId, toggled } from "./controls.js";
import { dropdown, including, menu } from "./dropdown.js";
import { partsOf, readings } from "./vocabulary.js";

const UNSET = ["", "0", "false"];
const TRUTHS = [["", "is true"], ["not", "is false"]];
const JOINS = [["and", "All of these"], ["or", "Any of these"]];
const isClass = (left) => /^(job|previous)\.class$/.test(left);
const classOptions = () => namesOf("class").map((name) => [JSON.stringify(name), name]);

// The comparison that suits what is read, unless the line has one that will do.
function starting(field, left, old) {
  if (isClass(left)) return { left, operator: "==", right: classOptions()[0]?.[0] ?? '""' };
  if (left === "job.served") return { left, operator: "" };
  if (old && !isClass(old.left) && old.left !== "job.served") return { left };
  return field.is_figure && !old ? { left } : { left, operator: ">=", right: "1" };
}

const leaving = new Map(); // for each condition, the lines that are drawn but on their way out
const removed = new Map(); // and the places of those that have gone

// A line keeps its boxes when one above it goes.
const lastingPlace = (path, place) =>
  (removed.get(idOf(path)) ?? []).reduceRight((own, gone) => own + (own >= gone), place);

function sender(path) {
  const id = idOf(path);
  return (drawnAt, part) => {
    const gone = leaving.get(id) ?? [];
    if (gone.some((own) => own.place === drawnAt)) return;
    const place = drawnAt - gone.filter((own) => own.place < drawnAt).length;
    if (part.left !== "") return change(path, { do: "clause", place, ...part });
    const line = { place: drawnAt };
    leaving.set(id, [...gone, line]);
    const forget = () => leaving.set(id, leaving.get(id).filter((own) => own !== line));
    const then = () => {
      forget();
      removed.set(id, [...(removed.get(id) ?? []), line.place]);
      for (const own of leaving.get(id)) own.place -= own.place > line.place;
    };
    change(path, { do: "clause", place, ...part }, { then }).then(forget);
  };
}

function comparisons(field, { left, operator }, isAlone) {
  if (isClass(left)) return including(declared.comparisons.slice(-2), operator);
  if (field.is_figure && isAlone) {
    return including([["", "(its average)"], ...declared.comparisons], operator);
  }
  return [...declared.comparisons, ...TRUTHS];
}

function line(field, path, clause, place, count) {
  const { left, operator, right } = clause;
  const send = (part) => sender(path)(place, part);
  const number = count > 1 ? ` ${place + 1}` : "";
  const key = lastingPlace(path, place);
  const named = (part, label) => ({ id: idOf(path, part + key), "aria-label": label + number });
  const value = { ...described(path, `right${key}`), ...named("right", "Value") };
  const others = left === "job.class" ? [["previous.class", "the previous one's"]] : [];
  const classes = [...classOptions(), ...others.filter(([text]) => canRead(field, text))];
  const commit = (text) => send({ right: text });
  return h("div", { class: "clause", id: idOf(path, `clause${key}`) },
    h("div", { class: "row" },
      dropdown(place ? named("left", "What to read") : { id: idOf(path) },
        including(subjects(field), left), left, (chosen) => send(starting(field, chosen, clause))),
      (count > 1 || !field.first) &&
        removeButton(idOf(path, `remove${key}`), `line ${place + 1}`, () => send({ left: "" }))),
    h("div", { class: "row" },
      dropdown(named("operator", "Comparison"), comparisons(field, clause, count === 1), operator,
        (chosen) => send({ operator: chosen })),
      right && (isClass(left)
        ? dropdown(value, including(classes, right), right, commit)
        : expressionBox(field, value, right, commit))));
}

const canRead = (field, text) => readings(field).some(([own]) => own === text);
const subjects = (field) => readings(field).filter(([text]) => !isClass(text) || classOptions()[0]);

export function conditionControl(field, path, value) {
  const [text, id] = [written(value), formulaId(path)];
  const built = UNSET.includes(text) ? { clauses: [] } : partsOf(text).condition;
  if (!built || isOpen(id)) {
    const back = built && link(idOf(path, "lists"), "From lists", () => toggled(id, false));
    return [formulaBox(field, path, text), links(back)];
  }
  const { word, clauses } = built;
  const add = (left) => {
    const own = starting({ ...field, is_figure: field.is_figure && !clauses.length }, left);
    change(path, { do: "clause", ...own });
  };
  const join = { id: idOf(path, "word"), "aria-label": "How many must hold" };
  const another = { id: idOf(path, "add"), "aria-label": `${field.label}: add a test` };
  const isAverage = field.is_figure && clauses.length === 1 && !clauses[0].operator;
  return [
    clauses.length > 1 &&
      dropdown(join, JOINS, word, (chosen) => change(path, { do: "clause", word: chosen })),
    clauses.map((clause, place) => line(field, path, clause, place, clauses.length)),
    clauses.length
      ? !isAverage && menu(another, "Add a test…", subjects(field), add)
      : menu({ id: idOf(path) }, "Choose what to look at…", subjects(field), add),
    links(link(idOf(path, "as-formula"), "As a formula", () => toggled(id, true))),
  ];
}
