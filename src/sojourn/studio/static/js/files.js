// New, open and save.

import { ask, Refusal } from "./api.js";
import { buttonRow, choose, dialog } from "./dialog.js";
import { byId, h } from "./dom.js";
import { declared, draft, inTurn, load, notify, read, state, subscribe } from "./store.js";
import { sentence } from "./words.js";

const isDirty = () => state.text !== state.cleanText;

const reporting = (action) => async (...values) => {
  byId("alert").textContent = "";
  try {
    await action(...values);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { line, cause } = error.problem;
    byId("alert").textContent = line ? `Line ${line}: ${cause}` : sentence(cause);
  }
};

async function mayClose() {
  const text = `The changes to ${state.path} have not been saved.`;
  return !isDirty() || Boolean(await choose("Discard your changes?", text, ["Discard"]));
}

const replaceWith = reporting(async (route, name) => {
  const opened = route ? await ask(route, { name }) : { text: declared.blank, path: "model.yaml" };
  if (await mayClose()) await load(opened);
});

export const startBlank = () => replaceWith();
export const openFile = (name) => replaceWith("open", name);
export const openExample = (name) => replaceWith("example", name);

export const exampleTitle = ({ name }) => sentence(name.replaceAll("-", " "));

const chooseFile = reporting(async () => {
  const { folder, files, more } = await ask("files");
  const chosen = await dialog("Open a model", (answer) => {
    const item = (open, ...content) => h("li", {}, h("button", { onclick: () => answer(open) }, content));
    const example = (each) => item(() => openExample(each.name), h("b", {}, exampleTitle(each)), h("small", {}, each.summary));
    return [
      h("h3", {}, "Your files"),
      h("p", { class: "help" }, `Sojourn and JMT models in ${folder}${files.length ? "" : ": there are none yet."}`),
      h("ul", { class: "choices files" }, files.map((name) => item(() => openFile(name), name))),
      more && h("p", { class: "help" }, "There are more than can be listed. Start the studio in the model's own folder."),
      h("h3", {}, "Examples"),
      h("ul", { class: "choices" }, declared.examples.map(example)),
      buttonRow(answer),
    ];
  });
  await chosen?.();
});

async function write(path, version) {
  const sent = await inTurn(draft);
  try {
    const saved = await ask("save", { text: sent.text, path, version });
    Object.assign(state, { path, version: saved.version, cleanText: sent.text });
    notify();
    await read();
  } catch (error) {
    if (!error.version) throw error;
    const [mine, theirs, both] = ["Overwrite it", "Load it and lose my changes", "Save under another name"];
    const choice = await choose("Nothing was saved", error.message, version ? [theirs, mine, both] : [mine, both]);
    if (choice === mine) await write(path, error.version);
    if (choice === theirs) await load(await ask("open", { name: path }));
    if (choice === both) await saveAs();
  }
}

// The file stays in its folder, because its data files are found from there.
async function saveAs() {
  const folder = state.path.slice(0, state.path.lastIndexOf("/") + 1);
  const name = await dialog("Save the model", (answer) => {
    const value = state.path.slice(folder.length);
    const rules = { required: true, pattern: "[^\\/\\\\]+", title: "A name without a folder", autocomplete: "off" };
    const input = h("input", { id: "save-name", value, ...rules, onfocus: () => input.select() });
    const onsubmit = (event) => {
      event.preventDefault();
      answer(input.value.trim());
    };
    const confirm = h("button", { class: "primary" }, "Save");
    return h("form", { onsubmit }, h("label", { for: "save-name" }, "File name"), input, buttonRow(answer, confirm));
  });
  if (!name) return;
  const path = folder + (/\.ya?ml$/i.test(name) ? name : `${name}.yaml`);
  await write(path, path === state.path ? state.version : null);
}

export const save = reporting(() => (state.version ? write(state.path, state.version) : saveAs()));

byId("new").onclick = startBlank;
byId("open").onclick = chooseFile;
byId("save").onclick = save;
byId("save-as").onclick = reporting(saveAs);
addEventListener("beforeunload", (event) => isDirty() && event.preventDefault());

subscribe(() => {
  byId("file-name").textContent = state.path;
  byId("file-state").textContent = !state.version ? "not saved yet" : isDirty() ? "unsaved changes" : "saved";
  document.title = `${isDirty() ? "• " : ""}${state.path} – Sojourn studio`;
});
