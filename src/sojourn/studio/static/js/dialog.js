// One modal question at a time.

import { byId, h } from "./dom.js";

// `content` is given a function that closes the dialog with an answer. Escape answers undefined.
export function dialog(title, content) {
  const element = byId("dialog");
  return new Promise((resolve) => {
    const answer = (value) => {
      element.close();
      resolve(value);
    };
    element.oncancel = () => resolve();
    element.replaceChildren(h("div", {}, h("h2", { id: "dialog-title" }, title), content(answer)));
    element.showModal();
  });
}

export const buttonRow = (answer, ...buttons) =>
  h("div", { class: "buttons end" }, h("button", { type: "button", onclick: () => answer() }, "Cancel"), buttons);

// Answers with the label of the button that was pressed.
export const choose = (title, text, labels) =>
  dialog(title, (answer) => [
    h("p", {}, text),
    buttonRow(answer, labels.map((label) => h("button", { onclick: () => answer(label) }, label))),
  ]);
