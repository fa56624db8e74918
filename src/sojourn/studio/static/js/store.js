// The model's text, which everything else follows, and its history.

import { ask, Refusal } from "./api.js";

const PAUSE = 250; // ms without typing before the text is read
const ONE_STEP = 1200; // ms within which like changes are undone together

export const declared = await ask("start");

export const state = {
  text: "",
  path: "",
  version: null, // of the file on disk; null if there is none yet
  cleanText: "", // what can be closed without losing work
  opened: 0, // counts documents, so that views can forget the last one
  outline: null, // the latest that could be drawn
  answer: null, // the latest, drawable or not
  pending: 0, // edits on their way that may change the results
  refusal: null, // why the last edit was not made
  selected: null,
  past: [],
  future: [],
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
export const fingerprint = () => (isRead() && !state.pending && !state.answer.problem ? state.answer.fingerprint : null);

export function valueAt(path, data = state.outline?.data) {
  return path.reduce((group, part) => (group instanceof Map ? group.get(part) : undefined), data) ?? undefined;
}

export function keysAt(path) {
  const group = valueAt(path);
  return group instanceof Map ? [...group.keys()] : [];
}

function revived(data) {
  if (Array.isArray(data)) return data.map(revived);
  return data?.pairs ? new Map(data.pairs.map(([key, value]) => [key, revived(value)])) : data;
}

function accept(answer) {
  state.answer = answer;
  if (answer.nodes) state.outline = Object.assign(answer, { data: revived(answer.data) });
  if (!nodeNamed(state.selected)) state.selected = null;
}

let timer;
export async function read() {
  clearTimeout(timer);
  const sent = draft();
  const answer = await ask("outline", sent).catch((error) => ({ ...sent, problem: error.problem }));
  if (sent.text !== state.text || sent.path !== state.path) return;
  accept(answer);
  notify();
}

let last = { kind: null, time: 0 };
function change(text, kind) {
  if (text === state.text) return;
  if (!kind || kind !== last.kind || Date.now() - last.time > ONE_STEP) state.past.push(state.text);
  last = { kind, time: Date.now() };
  Object.assign(state, { text, future: [], refusal: null });
}

export function type(text) {
  change(text, "typing");
  clearTimeout(timer);
  timer = setTimeout(read, PAUSE);
  notify();
}

let queue = Promise.resolve();
// Runs after the edits that are on their way.
export function inTurn(task) {
  const turn = queue.then(task);
  queue = turn.catch(reportError);
  return turn;
}

// `request` may be a function, to be worked out from the model as it is when its turn comes.
// `field` is the path at which a refusal is shown, and `then` runs before the page is redrawn.
export function edit(request, { kind, field, then } = {}) {
  const weight = request.do === "move" ? 0 : 1;
  const opened = state.opened;
  state.pending += weight;
  notify();
  return inTurn(async () => {
    try {
      const sent = draft();
      const asked = typeof request === "function" ? request() : request;
      if (!asked || opened !== state.opened) return;
      const answer = await ask("edit", { ...sent, edit: asked });
      if (sent.text !== state.text) return; // what was typed meanwhile wins
      change(answer.text, kind);
      state.refusal = null;
      const selected = state.selected;
      accept(answer);
      then?.(selected);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      state.refusal = { ...error.problem, path: field ?? error.problem.path, line: null };
    } finally {
      state.pending -= weight;
      notify();
    }
  });
}

function travel(from, to) {
  return inTurn(() => {
    if (!state[from].length) return;
    state[to].push(state.text);
    Object.assign(state, { text: state[from].pop(), refusal: null });
    last = { kind: null, time: 0 };
    notify();
    return read();
  });
}

export const undo = () => travel("past", "future");
export const redo = () => travel("future", "past");

export function select(name) {
  if (name === state.selected) return;
  Object.assign(state, { selected: name, refusal: null });
  notify();
}

export function load({ text, path, version = null }) {
  Object.assign(state, { text, path, version, cleanText: text, opened: state.opened + 1 });
  Object.assign(state, { outline: null, answer: null, refusal: null, selected: null, past: [], future: [] });
  last = { kind: null, time: 0 };
  notify();
  return read();
}
