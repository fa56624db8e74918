// Where in the forms a key is: in words, and on the page.

import { byId } from "../dom.js";
import { declared, notify } from "../store.js";
import { placeOf } from "../words.js";
import { idOf, setOpen } from "./controls.js";
import { inOwnWords } from "./vocabulary.js";

export const FORMS = { sources: "Source", stations: "Station", joins: "Join" };

// For each part of a path, its field. A name or a place in a list has none.
function fieldsAlong(path) {
  let [form, isEntry] = ["Network", false];
  return path.map((part, depth) => {
    if (isEntry || Number.isInteger(part)) return (isEntry = false);
    const field = declared.forms[form]?.fields.find(({ key }) => key === part);
    const ofNode = !depth && FORMS[part];
    [form, isEntry] = [ofNode || field?.form, Boolean(ofNode) || field?.kind === "named"];
    return field;
  });
}

export function labelled(path) {
  const fields = fieldsAlong(path);
  const parts = path.map((part, depth) => (fields[depth] ? inOwnWords(fields[depth].label) : part));
  return placeOf(path[0] === "run" ? ["run", ...parts.slice(1)] : parts).replace(/^run\b/, "Run");
}

// Opens the folds above a key, and gives as near to its field as the form comes.
export function unfold(path) {
  const parts = fieldsAlong(path).map((field, depth) => [field, path.slice(0, depth + 1)]);
  for (const [field, own] of parts) {
    setOpen(field ? idOf(own.slice(0, -1), field.topic) : idOf(own, "entry"));
  }
  notify();
  const drawn = parts.map(([field, own]) =>
    byId(idOf(own, field ? `field-${field.key}` : "entry")));
  return drawn.findLast(Boolean) ?? byId("form");
}
