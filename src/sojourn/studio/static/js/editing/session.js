// Carries the open model, with its unsaved work, over a reload or to a studio that was restarted.

import { edit, isUnsaved, load, redo, state, type, undo } from "../store.js";
import { changesInLine } from "./queue.js";
import { enterTyped } from "./typing.js";

const HISTORY = 500_000; // characters of each way, since a browser stores only a few million
const HANDED_OVER = "#work=";

function latest(steps) {
  let size = 0;
  return steps.slice(steps.findLastIndex(({ text }) => (size += text.length) > HISTORY) + 1);
}

export const changesToCome = () => changesInLine().flatMap((turn) => turn.stored() ?? []);

// Asks again for changes that an earlier page left waiting.
export const replay = (changes) => Promise.all(changes.map((change) => {
  if (change.edit) return edit(change.edit, change);
  if (change.type) return type(...change.type, change);
  return change.undo ? undo() : redo();
}));

function work() {
  const { text, path, version, cleanText, isOnlyCopy, selected, lastStep } = state;
  const file = { text, path, version, cleanText, isOnlyCopy };
  const history = { past: latest(state.past), future: latest(state.future), lastStep };
  const changes = changesToCome();
  const page = { address: location.pathname, isUnsaved: isUnsaved(), selected };
  return JSON.stringify({ ...file, ...page, ...history, changes });
}

function keep() {
  if (!state.opened) return;
  sessionStorage.removeItem("work"); // if there is no room for the new, the old must not come back
  sessionStorage.setItem("work", work());
}

let isHandedOver = false;

// A browser keeps what follows # to itself, so the work goes to the page and not to the server.
export function continueAt(address) {
  enterTyped();
  isHandedOver = true;
  location.assign(address.split("#")[0] + HANDED_OVER + encodeURIComponent(work()));
}

// Whether there was anything to come back to.
export async function resume() {
  const handed = location.hash.startsWith(HANDED_OVER) && location.hash.slice(HANDED_OVER.length);
  if (handed) history.replaceState(null, "", location.pathname);
  const kept = JSON.parse(handed ? decodeURIComponent(handed) : sessionStorage.getItem("work"));
  // A studio that has taken over the port opens its own model, unless that would lose work.
  if (!kept || !(handed || kept.isUnsaved || kept.address === location.pathname)) return false;
  const reading = load(kept);
  state.selected = kept.selected;
  replay(kept.changes);
  await reading;
  return true;
}

addEventListener("beforeunload", (event) => {
  enterTyped();
  if (isUnsaved() && !isHandedOver) event.preventDefault();
});
addEventListener("pagehide", keep);
document.addEventListener("visibilitychange", () => document.hidden && keep());
