// New and open, and whether the open file is saved.

import { ask, Refusal } from "./api.js";
import { buttonRow, choose, dialog } from "./dialog.js";
import { byId, h } from "./dom.js";
import { loadCopy, reopen } from "./editing/copies.js";
import { notice } from "./editing/notices.js";
import { isSaving, save, saveAs, UNNAMED } from "./editing/saving.js";
import { resume } from "./editing/session.js";
import { enterTyped } from "./editing/typing.js";
import { outsideChange, watch } from "./editing/watching.js";
import { declared, inTurn, isUnsaved, load, state, subscribe } from "./store.js";
import { sentence } from "./words.js";

export { save };

const BLANK = { text: declared.blank, path: UNNAMED };

// Whether the model on the screen is nowhere else.
const isAtRisk = () => isUnsaved() || outsideChange() === "deleted";

const reporting = (action) => async (...values) => {
  notice("open");
  try {
    return await action(...values);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { line, cause } = error.problem;
    const text = line ? `Line ${line}: ${cause}` : sentence(cause);
    notice("open", text, { Close: () => notice("open") });
    return false;
  }
};

// Asks before it discards any work, and tells whether the draft was opened.
async function replaceWith(opened) {
  enterTyped();
  if (isSaving() && !state.isStopped) await inTurn(() => {});
  const text = `The changes to ${state.path} have not been saved.`;
  if (isAtRisk() && !(await choose("Discard your changes?", text, ["Discard"]))) return false;
  await loadCopy(opened);
  return true;
}

const openFrom = reporting(async (route, name) => replaceWith(await ask(route, { name })));

// For a model that has just been made, and is in no file.
export const openDraft = (made) => replaceWith({ ...made, isOnlyCopy: !made.version });
const startBlank = () => replaceWith(BLANK);
const openFile = (name) => openFrom("open", name);
export const openExample = (name) => openFrom("example", name);

export const exampleTitle = ({ name }) => sentence(name.replace(/(?<!^re|^multi)-/g, " "));
const plainly = ({ summary }) => summary.replaceAll("`", "");

const chooseFile = reporting(async () => {
  const { folder, files, more } = await ask("files");
  const chosen = await dialog("Open a model", (answer) => {
    const item = (open, ...content) =>
      h("li", {}, h("button", { onclick: () => answer(open) }, content));
    const file = (name) => item(() => openFile(name), name);
    const example = (own) =>
      item(() => openExample(own.name),
        h("b", {}, exampleTitle(own)), h("small", {}, plainly(own)));
    const help = (text) => h("p", { class: "help" }, text);
    return [
      h("h3", {}, "Your files"),
      help(`Sojourn and JMT models in ${folder}${files.length ? "" : ": there are none yet."}`),
      h("ul", { class: "choices files" }, files.map(file)),
      more && help("There are more than can be listed. Start the studio in the model's folder."),
      h("h3", {}, "Examples"),
      h("ul", { class: "choices" }, declared.examples.map(example)),
      buttonRow(answer),
    ];
  });
  await chosen?.();
});

// What was open before a reload, or else the model that the studio was started with.
export async function openFirst() {
  const reload = reporting(() => reopen(state.path));
  if (!(await resume()) && !(declared.model && (await openFile(declared.model)))) await load(BLANK);
  watch(reload);
}

function fileState() {
  if (isSaving() && !byId("dialog").open) return "saving…";
  if (!state.version) return "not saved yet";
  if (outsideChange()) return `${outsideChange()} on disk`;
  return isUnsaved() ? "unsaved changes" : "saved";
}

byId("new").onclick = startBlank;
byId("open").onclick = chooseFile;
byId("save").onclick = save;
byId("save-as").onclick = saveAs;
addEventListener("beforeunload", (event) => {
  if (outsideChange() === "deleted") event.preventDefault();
});

subscribe(() => {
  byId("file-name").textContent = state.path;
  byId("file-state").textContent = fileState();
  document.title = `${isAtRisk() ? "• " : ""}${state.path} – Sojourn studio`;
});
