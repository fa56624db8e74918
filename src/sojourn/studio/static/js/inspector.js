// The form for the chosen node, or for the model as a whole.

import { deleteNode } from "./building.js";
import { byId, h, show } from "./dom.js";
import { closeAll, errorAt, ownErrorAt, textInput } from "./forms/controls.js";
import { asOptions, dropdown } from "./forms/dropdown.js";
import { form, rearrange } from "./forms/form.js";
import { FORMS } from "./forms/places.js";
import { inOwnWords } from "./forms/vocabulary.js";
import { problemUnder } from "./problems.js";
import { edit, isEditable, lastingPath, nodeNamed, nodes, select, state } from "./store.js";
import { subscribe } from "./store.js";
import { reveal } from "./viewport.js";

const ABOUT = {
  sources: "A source is where jobs arrive.",
  stations: "A station is where jobs wait for servers.",
  joins: "A join is where the parts of a job meet again, or where unrelated jobs are assembled.",
};

export function goToNode(name) {
  select(name);
  if (name) reveal(nodeNamed(name).at);
}

function chooser() {
  const options = [["", "The whole model"], ...asOptions(nodes().map(({ name }) => name))];
  return h("div", { class: "chooser" },
    h("label", { for: "chosen" }, "Editing"),
    dropdown({ id: "chosen" }, options, state.selected ?? "", (name) => goToNode(name || null)));
}

function nodeForm({ name, section }) {
  const [path, field] = [[section, name], [section, name, "name"]];
  const box = { id: "node-name", "aria-invalid": problemUnder(field) && "true" };
  const remove = { class: "danger", id: "delete-node", onclick: () => deleteNode(name) };
  return [
    ownErrorAt(path),
    h("div", { class: "field", id: "name-field" },
      h("label", { for: "node-name" }, "Name"),
      textInput(box, name, (to) => edit({ do: "rename", path, name: to }, { field })),
      errorAt(field)),
    form(FORMS[section], path),
    h("button", remove, `Delete this ${FORMS[section].toLowerCase()}`),
  ];
}

// If a redraw takes the focused control away, the focus goes to the nearest one that is left.
function keepingFocus(redraw) {
  const focused = document.activeElement;
  const around = [];
  for (let own = focused; byId("form").contains(own); own = own.parentElement) around.push(own);
  redraw();
  if (!around.length || document.activeElement !== document.body) return;
  const controls = "input, select, button, summary";
  const left = around.filter((own) => own.id && own.isConnected);
  const near = left.map((own) => own.querySelector(controls));
  (focused.isConnected ? focused : (byId(focused.id) ?? near.find(Boolean)))?.focus();
}

const shown = { opened: null, subject: null, isDrawing: false };

function draw() {
  // Taking a box away may enter its text, which asks for another drawing.
  if (shown.isDrawing) return queueMicrotask(draw);
  const node = nodeNamed(state.selected);
  const subject = JSON.stringify([state.opened, node && lastingPath([node.section, node.name])]);
  if (shown.opened !== state.opened) closeAll();
  if (shown.subject !== subject) {
    byId("form").scrollTop = 0;
    rearrange();
  }
  Object.assign(shown, { opened: state.opened, subject, isDrawing: true });
  const about = node ? inOwnWords(ABOUT[node.section]) : "Choose a node on the canvas to edit it.";
  try {
    keepingFocus(() => show(
      byId("form"),
      state.answer && !isEditable() &&
        h("p", { class: "error" }, "The form can't show this YAML. Correct it, or undo."),
      h("fieldset", { disabled: !isEditable() },
        chooser(),
        h("p", { class: "help", id: "about" }, about),
        node ? nodeForm(node) : form("Network", [])),
    ));
  } finally {
    shown.isDrawing = false;
  }
}

subscribe(draw);
