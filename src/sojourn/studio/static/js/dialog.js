// One modal question at a time.

import { byId, h } from "./dom.js";

let last = null; // settles when the latest question to be asked has been closed

// The second half of a double-click must not reach whatever the dialog was covering.
let beganInside = false;
for (const type of ["mousedown", "click"]) {
  addEventListener(type, (event) => {
    const isInside = byId("dialog").contains(event.target);
    if (event.detail < 2) beganInside = isInside;
    if (event.detail < 2 || isInside || !beganInside) return;
    event.preventDefault();
    event.stopPropagation();
  }, true);
}

// `content` is given a function that closes the dialog with an answer. Escape answers undefined.
// A question that comes while another is open waits for it.
export function dialog(title, content) {
  const element = byId("dialog");
  const open = () => new Promise((resolve) => {
    let given;
    const answer = (value) => {
      given = value;
      element.close();
    };
    element.onclose = () => {
      if (last === own) last = null;
      resolve(given);
    };
    element.replaceChildren(h("div", {}, h("h2", { id: "dialog-title" }, title), content(answer)));
    element.showModal();
  });
  const own = (last = last ? last.then(open) : open());
  return own;
}

export const buttonRow = (answer, ...buttons) =>
  h("div", { class: "buttons end" },
    h("button", { type: "button", onclick: () => answer() }, "Cancel"),
    buttons);

// Answers with the label of the button that was pressed.
export const choose = (title, text, labels) =>
  dialog(title, (answer) => [
    h("p", {}, text),
    buttonRow(answer, labels.map((own) => h("button", { onclick: () => answer(own) }, own))),
  ]);
