// Adding and deleting nodes, and what an empty canvas offers.

import { byId, h, show } from "./dom.js";
import { isTyping } from "./editing/typing.js";
import { exampleTitle, openExample } from "./files.js";
import { declared, edit, isEditable, keysAt, nodeNamed, nodes, recipe, select } from "./store.js";
import { state, subscribe } from "./store.js";
import { refit, reveal } from "./viewport.js";
import { showView } from "./views.js";

let adding = null; // the latest node that is on its way

// With `behind`, it follows the newest node of that section.
const added = recipe("add a node", (section, chosen, behind) => (now) => {
  const after = behind ? keysAt([behind]).at(-1) : now.name("node", chosen);
  return { do: "add", section, after };
});

// A new node follows the chosen one. One on its way counts as chosen, until another is.
function add(section) {
  const { selected: chosen, choices } = state;
  const behind = adding?.choices === choices && adding.section;
  const own = (adding = { choices, section });
  function then(_, { added: name }) {
    if (adding !== own) return;
    adding = null;
    if (choices !== state.choices) return;
    if (isTyping() || byId("form").contains(document.activeElement)) return;
    select(name);
    reveal(nodeNamed(name).at);
  }
  edit(added(section, chosen, behind), { then }).then(() => adding === own && (adding = null));
}

// The focus goes where a second press of the key can do no harm.
export function deleteNode(name) {
  const path = [nodeNamed(name).section, name];
  byId("canvas").focus({ preventScroll: true });
  if (name === state.selected) select(null);
  return edit({ do: "delete", path });
}

const adders = document.querySelectorAll("[data-add]");
for (const button of adders) button.onclick = () => add(button.dataset.add);
byId("tidy").onclick = () => edit({ do: "move" }).then(refit);

function start() {
  adders[0].focus();
  add("sources");
}

const exampleButton = (example) =>
  h("button", { title: example.summary, onclick: () => openExample(example.name) },
    exampleTitle(example));

show(
  byId("welcome"),
  h("h2", {}, "Build a network of queues"),
  h("p", {}, "Jobs, such as customers, calls or parts, come from a ", h("b", {}, "source"),
    " and wait to be served at ", h("b", {}, "stations"),
    ". Add one of each, and the results appear below."),
  h("div", { class: "buttons" },
    h("button", { class: "primary", onclick: start }, "Start with a source"),
    h("button", { onclick: () => showView("data") }, "Start from your data")),
  h("p", { class: "help" }, "A call log, a ticket export or an interval report, as CSV or Excel."),
  h("p", { class: "help" }, "Or begin from an example"),
  h("div", { class: "buttons" }, declared.examples.map(exampleButton)),
);

subscribe(() => {
  byId("welcome").hidden = !isEditable() || nodes().length > 0;
  for (const button of adders) button.disabled = !isEditable();
  byId("tidy").disabled = !isEditable() || !nodes().length;
});
