// What differs between two versions of a model, in words.

import { placeOf, written } from "./words.js";

export function differences(before, now, path = []) {
  if (path[0] === "scenarios" || (path.length === 3 && path[2] === "position")) return [];
  const isGroup = (value) => value instanceof Map;
  if ((isGroup(before) && isGroup(now)) ||
    (path.length === 1 && (isGroup(before) || isGroup(now)))) {
    const [old, fresh] = [before, now].map((value) => (isGroup(value) ? value : new Map()));
    const keys = new Set([...old.keys(), ...fresh.keys()]);
    return [...keys].flatMap((key) => differences(old.get(key), fresh.get(key), [...path, key]));
  }
  if (written(before) === written(now)) return [];
  if (now === undefined) return [`${placeOf(path)} removed`];
  if (before === undefined) {
    return [`${placeOf(path)} ${isGroup(now) ? "added" : `set to ${written(now)}`}`];
  }
  return [`${placeOf(path)} ${written(before)} → ${written(now)}`];
}
