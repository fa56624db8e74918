// Each problem in full under the canvas, with ways to get to it, and then any warnings.

import { byId, h, show } from "./dom.js";
import { goToLine } from "./editor.js";
import { goToNode } from "./inspector.js";
import { problems } from "./problems.js";
import { showTab } from "./side.js";
import { declared, isEditable, nodeNamed, state, subscribe } from "./store.js";
import { placeOf, sentence } from "./words.js";

function goToField([section, name]) {
  goToNode(declared.kinds[section] === "node" && nodeNamed(name) ? name : null);
  showTab("form");
  const errors = [...byId("form").querySelectorAll(".error")];
  (errors.at(-1)?.parentElement ?? byId("form")).querySelector("input, select")?.focus();
}

function row({ path, cause, line }) {
  return h("div", {},
    h("p", {}, path.length ? [h("b", {}, `${placeOf(path)}: `), cause] : sentence(cause)),
    path.length > 0 && isEditable()
      && h("button", { onclick: () => goToField(path) }, "Show in the form"),
    line && h("button", { onclick: () => goToLine(line) }, `Show line ${line}`));
}

subscribe(() => {
  show(byId("problem"), problems().map(row));
  const { remarks = [], warnings = [] } = state.answer ?? {};
  show(byId("warnings"), [...remarks, ...warnings].map((text) => h("p", {}, text)));
});
