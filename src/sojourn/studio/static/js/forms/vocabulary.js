// What the server has made of the model for the forms: names, and the parts of each value.

import { declared, state } from "../store.js";

const EMPTY = { names: [], attributes: [], parts: [], words: [], unit: "", first_day: null };
export const known = () => state.outline?.forms ?? EMPTY;

const indexes = new WeakMap();

export function partsOf(text) {
  if (!indexes.has(known())) indexes.set(known(), new Map(known().parts));
  return indexes.get(known()).get(text) ?? {};
}

// Says "a patient" for "a job", and "doctors" for "servers", where the model has such words.
export function inOwnWords(text) {
  const byPlace = new Map(known().words);
  const words = byPlace.get(state.selected) ?? byPlace.get(null);
  return text.replace(/\b(?:(an?) )?(jobs?|servers?)\b/gi, (whole, article, word) => {
    const own = words?.[`${article ? "a " : ""}${word.toLowerCase()}`];
    if (!own) return whole;
    return /^[A-Z]/.test(whole) ? own.charAt(0).toUpperCase() + own.slice(1) : own;
  });
}

// A box has "8 hours" for the file's "8 * hour", which means the same unless that is a parameter.
export function spoken(text) {
  const [, count, unit] = /^([\d.]+) \* (second|minute|hour|day|week)$/.exec(text) ?? [];
  const isUnit = unit && !known().names.some((name) => name.text.replace(/s$/, "") === unit);
  return isUnit ? `${count} ${unit}${count === "1" ? "" : "s"}` : text;
}

// Of a day of the run, counted from 1.
export function dayName(day, first = known().first_day) {
  if (first === null) return `Day ${day}`;
  return known().weekdays[(first + day - 1) % 7] + (day > 7 ? `, day ${day}` : "");
}

export const meaning = ({ words, owner }) => `${inOwnWords(words)} ${owner}`.trim();

const allowedBy = (reads) => (name) => (name.reads & ~reads) === 0;
export const namesFor = (field) => known().names.filter(allowedBy(field.reads));
export const functionsFor = (field) => declared.functions.filter(allowedBy(field.reads));

// For lists: each name that the field may read, in words, under its heading.
export const readings = (field) =>
  namesFor(field).map((name) => {
    const isFixed = /^(The|This) |^Others$/.test(name.group);
    return [name.text, meaning(name), isFixed ? inOwnWords(name.group) : name.group];
  });
