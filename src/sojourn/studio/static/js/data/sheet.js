// The chosen data file, what the user has said about it, and what the server makes of both.

import { ask, Refusal } from "../api.js";
import { notify } from "../store.js";

const PAUSE = 250; // ms of quiet before the file is read again

// `answers` are { key, options }, of which a later one replaces any with the same key.
const fresh = (name) => ({
  name,
  step: name ? "columns" : "file",
  answers: [],
  boxes: {},
  units: {},
  days: { weekdays: null, first: null, last: null, without: [] },
  holiday: null, // these two are typed, and not yet added
  filter: {},
});

// It outlasts a reload.
export const sheet = JSON.parse(sessionStorage.sheet ?? "null") ?? fresh(null);

// `look` is the server's latest reading, which was of `asked`, whose answers had these `keys`.
export const seen = { look: null, asked: null, keys: [], failure: null };

export function request() {
  const { name, answers, boxes, units, days } = sheet;
  return { name, answers: answers.map(({ options }) => options), boxes, units, days };
}

export const asked = () => JSON.stringify(request());
export const isCurrent = () => seen.asked === asked();

export const refusalOf = (error) => {
  if (!(error instanceof Refusal)) throw error;
  return error.problem.cause;
};

let reading = null;

// One reading at a time, since a large file takes a while. It ends when the latest has come.
export function read() {
  reading ??= (async () => {
    await null;
    while (sheet.name && !isCurrent()) {
      const [sent, { name }] = [asked(), sheet];
      const keys = sheet.answers.map(({ key }) => key);
      const found = await ask("data/look", request()).then(
        (look) => ({ look, keys, failure: null }),
        (error) => ({ failure: refusalOf(error) }));
      if (name === sheet.name) Object.assign(seen, found, { asked: sent });
    }
  })().finally(() => {
    reading = null;
    notify();
  });
  return reading;
}

export function readAgain() {
  seen.asked = null;
  notify();
  return read();
}

let timer;

// Wraps a handler that changes the sheet.
export const changing = (handler) => (...values) => {
  handler(...values);
  sessionStorage.sheet = JSON.stringify(sheet);
  clearTimeout(timer);
  timer = setTimeout(read, PAUSE);
  notify();
};

export const goTo = changing((step) => (sheet.step = step));

// Choosing the same file again keeps what was said about it.
export const chooseFile = changing((name) => {
  if (name !== sheet.name) Object.assign(seen, { look: null, failure: null });
  Object.assign(sheet, name === sheet.name ? { step: "columns" } : fresh(name));
  readAgain();
});

export const answerOf = (key) => sheet.answers.find((own) => own.key === key);

// With no options, it takes the answer back.
export const answer = changing((key, options, chosen) => {
  sheet.answers = sheet.answers.filter((own) => own.key !== key);
  if (options) sheet.answers.push({ key, options, chosen });
});

// The file may have been put right in a spreadsheet meanwhile. Gives a free name for its model.
export async function checkFile() {
  const { name } = sheet;
  const { version, model } = await ask("data/version", { name });
  if (name === sheet.name && version !== seen.look?.version) await readAgain();
  return model;
}
