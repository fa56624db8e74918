// Keeps track of renamed and deleted things, so that a path from an older drawing finds its place.
// A move is { path, to }: the key at `path` is now called `to`, or is gone if that is null.
// What has gone waits under the move's `grave`, and the same move with `isBack` brings it back.

import { declared, packed } from "./state.js";

const log = [];
const watchers = [];

export const startsWith = (path, start) =>
  start.length <= path.length && start.every((part, index) => String(path[index]) === String(part));

// A deleted item's followers in its list move up.
function shifted(path, gone, by) {
  const depth = gone.length - 1;
  const isLater = startsWith(path, gone.slice(0, -1)) && path[depth] >= gone[depth];
  return Number.isInteger(gone[depth]) && isLater ? path.with(depth, +path[depth] + by) : path;
}

const GRAVE = "\n\n";

function after(path, { path: from, to, grave, isBack }) {
  const depth = from.length - 1;
  if (isBack) {
    const isIt = startsWith(path, from.with(depth, grave));
    return isIt ? path.with(depth, from[depth]) : shifted(path, from, 1);
  }
  if (startsWith(path, from)) return path.with(depth, to ?? grave);
  return to === null ? shifted(path, from, -1) : path;
}

function opposite(move) {
  const { path, to, isBack } = move;
  return to === null ? { ...move, isBack: !isBack } : { path: path.with(-1, to), to: path.at(-1) };
}

function before(path, move, turn) {
  const depth = move.path.length - 1;
  const isNewcomer = move.to !== null && startsWith(path, move.path);
  return isNewcomer ? path.with(depth, `${path[depth]}\n${turn}`) : after(path, opposite(move));
}

// The server's moves, ready to be recorded.
export const withGraves = (moves) =>
  moves.map((move) => (move.to === null ? { ...move, grave: GRAVE + crypto.randomUUID() } : move));

// The same for one thing however often it is renamed, which makes it fit for an element's id.
export const lastingPath = (path) => log.reduceRight(before, path);

// Tells later what a path or a name of this moment has become. Null is for what has gone.
// For a moment on an earlier page, `earlier` has the moves that were made there since.
export function fromNow(earlier = []) {
  const start = log.length;
  const moves = () => [...earlier, ...log.slice(start)];
  function path(old) {
    const now = moves().reduce(after, old);
    return now.some((part) => String(part).startsWith(GRAVE)) ? null : now;
  }
  function name(kind, old) {
    const sections = Object.keys(declared.kinds).filter((own) => declared.kinds[own] === kind);
    const names = sections.map((section) => path([section, old])?.[1] ?? null);
    return [...names.filter((own) => own !== old), old][0];
  }
  return { path, name, moves };
}

export const onMove = (watcher) => watchers.push(watcher);

export function record(moves) {
  const now = fromNow();
  log.push(...moves);
  if (moves.length) watchers.forEach((watcher) => watcher(now));
}

// The moves that undo these.
export const reversed = (moves) => moves.map(opposite).reverse();

function withNames(value, rename) {
  if (!Array.isArray(value)) return value && rename(value);
  return value.map((item) => (Array.isArray(item) ? item.with(0, rename(item[0])) : rename(item)));
}

// An intent as the server takes it, in the model's present names. Null if its subject has gone.
export function followed(intent, now) {
  if (Array.isArray(intent)) return followed({ do: "several", edits: intent }, now);
  const { names, ...own } = intent;
  const node = (name) => now.name("node", name) ?? name;
  if (own.do === "several") {
    own.edits = own.edits.map((each) => followed(each, now));
    if (own.edits.includes(null)) return null;
  }
  if (Array.isArray(own.path) && !(own.path = now.path(own.path))) return null;
  for (const key of ["origin", "target"]) if (own[key]) own[key] = node(own[key]);
  if (own.after) own.after = now.name("node", own.after);
  if (own.positions) {
    const places = Object.entries(own.positions).map(([name, at]) => [now.name("node", name), at]);
    own.positions = Object.fromEntries(places.filter(([name]) => name !== null));
  }
  if (names) own.value = withNames(own.value, (name) => now.name(names, name) ?? name);
  return own;
}

// Nested values in the form in which they can be sent, and stored.
export function plain(intent) {
  if (Array.isArray(intent)) return intent.map(plain);
  if (intent.edits && intent.do === "several") return { ...intent, edits: plain(intent.edits) };
  if (!["put", "append"].includes(intent.do) || "packed" in intent) return intent;
  const { value, ...rest } = intent;
  return { ...rest, packed: packed(value) };
}
