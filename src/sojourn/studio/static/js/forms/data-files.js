// A value that is read from a data file.

import { h } from "../dom.js";
import { change } from "./changes.js";
import { described, idOf, link, textInput } from "./controls.js";
import { perList } from "./timetable.js";
import { partsOf } from "./vocabulary.js";

function box(path, source, name, label, placeholder) {
  const commit = (text) => change(path, { do: "source", name, text });
  return h("label", {}, label,
    textInput({ ...described(path, name), placeholder }, source[name] ?? "", commit));
}

export const sourceBoxes = (path, source) =>
  h("div", { class: "arguments" },
    box(path, source, "file", "File"), box(path, source, "column", "Column", "its only one"));

const ABOUT = {
  timetable: "A timetable, with a value for each row of a data file.",
  sequence: "The values of a data file, in their order.",
};

// Whether it is just such a timetable or sequence, perhaps times something.
export function isFromFile(text) {
  const { source } = partsOf(text);
  return Boolean(source && source.factor !== null && ABOUT[source.function] && !source.at);
}

export function fromFile(field, path, text) {
  const { source, rate, is_rate } = partsOf(text);
  const setPer = (per) => change(path, { do: "rate", per });
  return [
    h("p", { class: "help" },
      ABOUT[source.function], source.factor && ` Each is multiplied by ${source.factor}.`),
    sourceBoxes(path, source),
    source.function === "timetable" && h("div", { class: "arguments" },
      box(path, source, "every", "Each row lasts"),
      box(path, source, "repeat", "Repeats every", "never")),
    rate && perList(path, rate.per, is_rate, setPer),
  ];
}

export const copyLink = (path, text) =>
  partsOf(text).source.function === "timetable" &&
  link(idOf(path, "copy"), "Copy the rows into the model", () => change(path, { do: "copy rows" }));
