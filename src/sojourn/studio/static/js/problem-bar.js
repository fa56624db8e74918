// The problem in full under the canvas, with ways to get to it.

import { byId, h, show } from "./dom.js";
import { goToLine } from "./editor.js";
import { goToNode } from "./inspector.js";
import { problem } from "./problems.js";
import { showTab } from "./side.js";
import { declared, isEditable, nodeNamed, subscribe } from "./store.js";
import { placeOf, sentence } from "./words.js";

function goToField([section, name]) {
  goToNode(declared.kinds[section] === "node" && nodeNamed(name) ? name : null);
  showTab("form");
  const field = [...byId("form").querySelectorAll(".error")].at(-1)?.parentElement ?? byId("form");
  field.querySelector("input, select")?.focus();
}

subscribe(() => {
  const found = problem();
  show(byId("problem"), found && [
    h("p", {}, found.path.length ? [h("b", {}, `${placeOf(found.path)}: `), found.cause] : sentence(found.cause)),
    found.path.length > 0 && isEditable() && h("button", { onclick: () => goToField(found.path) }, "Show in the form"),
    found.line && h("button", { onclick: () => goToLine(found.line) }, `Show line ${found.line}`),
  ]);
});
