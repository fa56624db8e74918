// The form for the chosen node, or for the model as a whole.

import { byId, h, show } from "./dom.js";
import { errorAt, textInput } from "./controls.js";
import { form } from "./fields.js";
import { problem } from "./problems.js";
import { edit, isEditable, nodeNamed, nodes, select, state, subscribe } from "./store.js";
import { reveal } from "./viewport.js";

const FORMS = { sources: "Source", stations: "Station", joins: "Join" };
const ABOUT = {
  sources: "A source makes jobs: the customers, calls or parts that arrive.",
  stations: "A station is servers and the queue in front of them.",
  joins: "A join is where the parts of a job meet again, or where unrelated jobs are assembled.",
};

export function goToNode(name) {
  select(name);
  if (name) reveal(nodeNamed(name).at);
}

function chooser() {
  const option = (name, label) => h("option", { value: name, selected: name === (state.selected ?? "") }, label);
  const onchange = (event) => goToNode(event.target.value || null);
  return h("div", { class: "chooser" },
    h("label", { for: "chosen" }, "Editing"),
    h("select", { id: "chosen", onchange }, option("", "The whole model"), nodes().map(({ name }) => option(name, name))));
}

function nodeForm({ name, section }) {
  const path = [section, name];
  const rename = (to) =>
    edit({ do: "rename", path, name: to }, {
      field: [...path, "name"],
      then: (selected) => selected === name && (state.selected = to),
    });
  const remove = () => edit({ do: "delete", path }).then(() => byId("chosen").focus());
  return [
    problem()?.path.length === 2 && errorAt(path),
    h("div", { class: "field", id: "name-field" },
      h("label", { for: "node-name" }, "Name"),
      textInput({ id: "node-name" }, name, rename),
      errorAt([...path, "name"])),
    form(FORMS[section], path),
    h("button", { class: "danger", onclick: remove }, `Delete this ${FORMS[section].toLowerCase()}`),
  ];
}

let shown;
function draw() {
  const node = nodeNamed(state.selected);
  if (shown !== `${state.opened} ${state.selected}`) byId("form").scrollTop = 0;
  shown = `${state.opened} ${state.selected}`;
  const isBroken = state.answer && !isEditable();
  show(
    byId("form"),
    isBroken && h("p", { class: "error" }, "The form can't show this YAML. Correct it, or undo."),
    h("fieldset", { disabled: !isEditable() },
      chooser(),
      h("p", { class: "help", id: "about" }, node ? ABOUT[node.section] : "Choose a node on the canvas to edit it."),
      node ? nodeForm(node) : form("Network", [])),
  );
}

subscribe(draw);
