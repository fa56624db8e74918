// Messages about the file and the server. They stay in sight however the page is scrolled.

import { byId, h, show } from "../dom.js";

const notices = new Map();

// An action is a label and what it does. With no text, the notice of this name is taken away.
export function notice(name, text, actions = {}) {
  notices.set(name, { text, actions });
  show(byId("notices"), [...notices].map(([own, each]) => each.text && drawn(own, each)));
}

function drawn(name, { text, actions }) {
  const button = ([label, onclick]) => onclick && h("button", { onclick }, label);
  return h("div", { class: "file-notice", id: `notice-${name}` },
    h("p", {}, text),
    h("div", { class: "buttons" }, Object.entries(actions).map(button)));
}
