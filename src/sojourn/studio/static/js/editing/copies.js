// A copy of the model, for when it can't be saved. Only the server can make an edit, so those that
// wait for it are listed at the copy's end, and are made when the copy is opened.

import { ask } from "../api.js";
import { choose } from "../dialog.js";
import { h } from "../dom.js";
import { load, state } from "../store.js";
import { notice } from "./notices.js";
import { changesToCome, replay } from "./session.js";
import { enterTyped } from "./typing.js";

export const DOWNLOAD = "Download a copy";

// A key and not a comment, so that no command gives the figures of a model that lacks them.
const LIST = "\n# To do without those changes, delete from here to the end.\n" +
  "Open this copy in the studio, to make its last changes: |\n  ";

const yours = (count) => (count === 1 ? "your last change" : `your last ${count} changes`);

function listed(changes) {
  const needed = (steps, name) =>
    steps.slice(Math.max(steps.length - changes.filter((own) => own[name]).length, 0));
  const history = { past: needed(state.past, "undo"), future: needed(state.future, "redo") };
  return `${LIST}${JSON.stringify({ changes, ...history })}\n`;
}

export async function download() {
  enterTyped();
  const count = changesToCome().length;
  const text = `The studio stopped before it made ${yours(count)}. The copy has a note of ` +
    "what is left to do. Put it in the model's folder and open it in the studio, which then " +
    "does that. Until then, the copy can't be run.";
  if (count && !(await choose("This copy is not finished", text, [DOWNLOAD]))) return;
  const changes = changesToCome();
  const content = state.text + (changes.length ? listed(changes) : "");
  const href = URL.createObjectURL(new Blob([content], { type: "application/yaml" }));
  h("a", { href, download: state.path.split("/").at(-1) }).click();
}

function unfinished(whole) {
  const [text, list] = whole.split(LIST);
  try {
    const { changes, past, future } = JSON.parse(list);
    return { text, cleanText: whole, past, future, changes: [...changes] };
  } catch {
    return null; // it is no such copy, or the list has been changed by hand
  }
}

// Opens any model's text.
export async function loadCopy(opened) {
  const copy = unfinished(opened.text);
  notice("copy");
  const reading = load({ ...opened, ...copy });
  await (copy ? replay(copy.changes) : reading);
  if (!copy) return;
  const done = state.refusals.length ? "tried, and the bar below says what failed" : "made";
  const text = `This copy lacked ${yours(copy.changes.length)}, which the studio has now ${done}.`;
  notice("copy", `${text} Save it to keep the result.`, { Close: () => notice("copy") });
}

// For when the user has agreed to lose their changes, but not any that they make meanwhile.
export async function reopen(name) {
  enterTyped();
  const agreed = state.asked;
  const opened = await ask("open", { name });
  enterTyped();
  const text = `You have changed ${name} since you asked to load it.`;
  if (agreed === state.asked || (await choose("Discard your changes?", text, ["Discard"]))) {
    await loadCopy(opened);
  }
}
