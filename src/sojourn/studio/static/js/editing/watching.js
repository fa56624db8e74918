// Notices when the open file or its data are changed from outside, and when the server stops.

import { buttonRow, dialog } from "../dialog.js";
import { h } from "../dom.js";
import { inTurn, isUnsaved, notify, read, state, subscribe } from "../store.js";
import { download, DOWNLOAD } from "./copies.js";
import { notice } from "./notices.js";
import { askPatiently } from "./queue.js";
import { isSaving, save } from "./saving.js";
import { changesToCome, continueAt } from "./session.js";

const LOOK_EVERY = 2000; // ms

let seen = {}; // the version that was found on disk, and the one that it was compared with
let waivedVersion;

// "changed" or "deleted", if the file is not as it was last read or written.
export function outsideChange() {
  const isOfThisFile = seen.opened === state.opened && seen.own === state.version;
  if (!state.version || !isOfThisFile || seen.version === state.version) return null;
  return seen.version ? "changed" : "deleted";
}

async function look() {
  const { version: own, opened, path, answer: drawn } = state;
  const isWanted = () => own === state.version && opened === state.opened;
  const question = { path, is_saved: own !== null, files: Object.keys(drawn?.files ?? {}) };
  const found = await askPatiently("version", question, isWanted).catch(() => null);
  if (!found || isSaving()) return;
  const isNews = found.version !== seen.version;
  seen = { version: found.version, own, opened };
  if (isNews || outsideChange() !== shown) notify();
  // A model whose data have changed is another model, so its figures are out of date.
  const hasNewData = question.files.some((name) => found.files[name] !== drawn.files[name]);
  if (hasNewData && drawn === state.answer) await inTurn(read);
}

async function askForAddress() {
  const address = await dialog("Continue in a new studio", (answer) => {
    const pattern = "http://(127\\.0\\.0\\.1|localhost):\\d+/[\\w\\-]+/";
    const title = "The whole address that the studio printed";
    const input = h("input", { id: "new-address", required: true, pattern, title });
    const onsubmit = (event) => {
      event.preventDefault();
      answer(input.value);
    };
    return h("form", { onsubmit },
      h("p", {}, "Start ", h("code", {}, "sojourn studio"), " again in the same folder. ",
        "This page then moves there, with all of your changes."),
      h("label", { for: "new-address" }, "The address that it printed"),
      input,
      buttonRow(answer, h("button", { class: "primary" }, "Continue")));
  });
  if (address) continueAt(address);
}

function drawStopped() {
  const count = changesToCome().length;
  const kept = count ? ` ${count === 1 ? "1 change waits" : `${count} changes wait`} for it.` : "";
  const text = `The studio has stopped answering.${kept} Your work is safe while this tab is open.`;
  notice("stopped", state.isStopped && text, {
    "Continue in a new studio…": askForAddress,
    [DOWNLOAD]: download,
  });
}

let shown = null;

// `reload` opens the file again.
export function watch(reload) {
  subscribe(() => {
    drawStopped();
    shown = outsideChange();
    const waive = () => {
      waivedVersion = seen.version;
      notify();
    };
    if (!shown) waivedVersion = undefined;
    const text = `${state.path} has been ${shown} outside the studio.`;
    notice("disk", shown && waivedVersion !== seen.version && text, {
      [isUnsaved() ? "Reload it and lose my changes" : "Reload it"]: shown === "changed" && reload,
      "Save it again": shown === "deleted" && save,
      "Keep editing": waive,
    });
  });
  const lookOften = async () => {
    if (!document.hidden) await look();
    setTimeout(lookOften, LOOK_EVERY);
  };
  lookOften();
}
