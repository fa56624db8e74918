// The model's text, what the server last said of it, and who is told when either changes.

import { ask } from "../api.js";

export const declared = await ask("start");

export const state = {
  text: "",
  typed: null, // the YAML as the user has it, while their typing waits behind other edits
  path: "",
  version: null, // of the file on disk; null if there is none yet
  cleanText: "", // what can be closed without losing work
  isOnlyCopy: false, // whether the text as it was opened is worth saving too
  opened: 0, // counts documents, so that views can forget the last one
  outline: null, // the latest that could be drawn
  answer: null, // the latest, drawable or not
  asked: 0, // counts the changes that the user has asked for
  pending: 0, // edits on their way that may change the results
  isStopped: false, // whether the server has ceased to answer
  refusals: [], // why edits were not made, the latest first
  get refusal() {
    return this.refusals[0] ?? null;
  },
  selected: null,
  choices: 0, // counts selections, even of the node that was selected already
  past: [], // steps, each a text and the moves that led on from it
  future: [],
  lastStep: {}, // its kind and time, since the next may join it
};

const listeners = [];
export const subscribe = (listener) => listeners.push(listener);
export const notify = () => listeners.forEach((listener) => listener());

export const draft = () => ({ text: state.text, path: state.path, version: state.version });
export const nodes = () => state.outline?.nodes ?? [];
export const nodeNamed = (name) => nodes().find((node) => node.name === name);
export const isRead = () => state.answer?.text === state.text && state.answer.path === state.path;
export const isEditable = () => state.outline !== null && state.outline === state.answer;

// Identifies the model on the screen. It is null while that is unread, about to change, or wrong.
export const fingerprint = () =>
  isRead() && !state.pending && !state.answer.problem ? state.answer.fingerprint : null;

function entryOf(group, part) {
  if (group instanceof Map) return group.get(part);
  return Array.isArray(group) && Number.isInteger(part) ? group[part] : undefined;
}

export const valueAt = (path, data = state.outline?.data) =>
  path.reduce(entryOf, data) ?? undefined;

export function keysAt(path) {
  const group = valueAt(path);
  return group instanceof Map ? [...group.keys()] : [];
}

// Mappings travel as pairs, because objects reorder names that look like numbers.
export function revived(data) {
  if (Array.isArray(data)) return data.map(revived);
  return data?.pairs ? new Map(data.pairs.map(([key, value]) => [key, revived(value)])) : data;
}

export function packed(data) {
  if (Array.isArray(data)) return data.map(packed);
  if (data === null || data === undefined) return null;
  if (typeof data !== "object") return String(data);
  const pairs = data instanceof Map ? [...data] : Object.entries(data);
  return { pairs: pairs.map(([key, value]) => [String(key), packed(value)]) };
}
