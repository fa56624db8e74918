// Each problem in full under the canvas, with ways to get to it, and then any warnings.

import { byId, h, show } from "./dom.js";
import { goToLine } from "./editor.js";
import { labelled, unfold } from "./forms/places.js";
import { goToNode } from "./inspector.js";
import { problems } from "./problems.js";
import { showTab } from "./side.js";
import { declared, isEditable, nodeNamed, state, subscribe } from "./store.js";
import { sentence } from "./words.js";

function goToField(path) {
  const [section, name] = path;
  goToNode(declared.kinds[section] === "node" && nodeNamed(name) ? name : null);
  showTab("form");
  unfold(path).querySelector("input, select")?.focus();
}

// A refused deletion names the place that stands in its way, and leads there.
function row({ path, cause, line, needed_by: user }) {
  const [place, goal] = [user ? [] : path, user ?? path];
  return h("div", {},
    h("p", {}, place.length ? [h("b", {}, `${labelled(place)}: `), cause] : sentence(cause)),
    goal.length > 0 && isEditable()
      && h("button", { onclick: () => goToField(goal) }, "Show in the form"),
    line && h("button", { onclick: () => goToLine(line) }, `Show line ${line}`));
}

subscribe(() => {
  show(byId("problem"), problems().map(row));
  const { remarks = [], warnings = [] } = state.answer ?? {};
  show(byId("warnings"), [...remarks, ...warnings].map((text) => h("p", {}, sentence(text))));
});
