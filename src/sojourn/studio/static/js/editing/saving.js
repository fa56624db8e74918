// Saving, and the ways out when it fails.

import { ask, Refusal } from "../api.js";
import { buttonRow, choose, dialog } from "../dialog.js";
import { h } from "../dom.js";
import { inTurn, notify, read, state, valueAt } from "../store.js";
import { sentence } from "../words.js";
import { download, DOWNLOAD, reopen } from "./copies.js";
import { changesInLine } from "./queue.js";
import { enterTyped } from "./typing.js";

export const UNNAMED = "model.yaml";
const ELSEWHERE = "Save under another name";

let saving = null;
export const isSaving = () => saving !== null;

const folderOf = (path) => path.slice(0, path.lastIndexOf("/") + 1);

// `place` gives the path and the version that may be replaced, when the turn comes.
function write(place) {
  const opened = state.opened;
  return inTurn(async () => {
    if (opened !== state.opened) return;
    const sent = { text: state.text, ...place() };
    const { version } = await ask("save", sent);
    if (opened !== state.opened) return;
    const isNewPath = sent.path !== state.path;
    Object.assign(state, { path: sent.path, version, cleanText: sent.text, isOnlyCopy: false });
    if (isNewPath) await read();
  });
}

async function saveTo(path, version) {
  try {
    await write(() => ({ path, version: version ?? (path === state.path ? state.version : null) }));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await (error.version ? settleConflict(path, error) : offerWayOut(path, error));
  }
}

async function settleConflict(path, { message, version }) {
  const [mine, theirs] = ["Overwrite it", "Load it and lose my changes"];
  const isOwn = path === state.path && state.version;
  const choices = [...(isOwn ? [theirs] : []), mine, ELSEWHERE];
  const choice = await choose("Nothing was saved", message, choices);
  if (choice === mine) await saveTo(path, version);
  if (choice === theirs) await reopen(path);
  if (choice === ELSEWHERE) await saveAsAsked(path);
}

async function offerWayOut(path, { message, isUnanswered }) {
  const again = "Try again";
  const choices = isUnanswered ? [again, DOWNLOAD] : [again, ELSEWHERE, DOWNLOAD];
  const choice = await choose("Nothing was saved", sentence(message), choices);
  if (choice === again) await saveTo(path);
  if (choice === ELSEWHERE) await saveAsAsked(path);
  if (choice === DOWNLOAD) download();
}

// A model that was begun on the canvas is offered under its title.
function suggestedPath() {
  const title = String(valueAt(["name"]) ?? "").replace(/[\\/:*?"<>|.\s]+/g, " ").trim();
  return title && !state.version && state.path === UNNAMED ? `${title}.yaml` : state.path;
}

// The file stays in its folder, because its data files are found from there.
async function saveAsAsked(suggested = suggestedPath()) {
  const folder = folderOf(suggested);
  const name = await dialog("Save the model", (answer) => {
    const input = h("input", {
      id: "save-name",
      value: suggested.slice(folder.length),
      required: true,
      pattern: "[^\\/\\\\]+",
      title: "A name without a folder",
      autocomplete: "off",
      onfocus: () => input.select(),
    });
    const onsubmit = (event) => {
      event.preventDefault();
      answer(input.value.trim());
    };
    const buttons = buttonRow(answer, h("button", { class: "primary" }, "Save"));
    return h("form", { onsubmit }, h("label", { for: "save-name" }, "File name"), input, buttons);
  });
  if (name) await saveTo(folder + (/\.ya?ml$/i.test(name) ? name : `${name}.yaml`));
}

// A second press does nothing, unless there has been an edit since the first.
function once(action) {
  enterTyped();
  const last = changesInLine().at(-1);
  if (saving && (!last || last === saving.last)) return saving.done;
  const own = (saving = { last });
  own.done = action().finally(() => {
    if (saving === own) saving = null;
    notify();
  });
  notify();
  return own.done;
}

async function whileStopped() {
  const text = "The studio has stopped, so it can't write the file.";
  if (await choose("Nothing was saved", text, [DOWNLOAD])) download();
}

export const saveAs = () => (state.isStopped ? whileStopped() : once(saveAsAsked));
export const save = () =>
  state.version && !state.isStopped ? once(() => saveTo(state.path)) : saveAs();
