// The tabs at the top of the page: the model, and each thing that can be done with it.

import { byId, h, show } from "./dom.js";
import { notify, subscribe } from "./store.js";

const views = [{ name: "model", title: "Model", order: 0 }];
const [model] = views;
const current = () => views.find(({ name }) => name === sessionStorage.view) ?? model;

// `draw` gives the view's content. It is called after each change while the view is in sight.
// Tabs stand by `order`, and one that `isBusy` is marked.
export function addView({ name, title, order, draw, isBusy }) {
  views.push({ name, title, order, draw, isBusy });
  views.sort((one, other) => one.order - other.order);
  const element = h("section", { id: `view-${name}`, class: "view", "aria-label": title });
  element.hidden = true;
  document.querySelector("main").append(element);
}

export const viewInSight = () => current().name;

export function showView(name) {
  sessionStorage.view = name;
  notify();
}

function tab({ name, title, isBusy }) {
  return h("button", {
    id: `tab-${name}`,
    class: isBusy?.() && "busy",
    "aria-current": name === viewInSight() && "page",
    onclick: () => showView(name),
  }, title);
}

subscribe(() => {
  const { name: chosen, draw } = current();
  show(byId("views"), views.map(tab));
  for (const { name } of views) byId(`view-${name}`).hidden = name !== chosen;
  if (draw) show(byId(`view-${chosen}`), draw());
});
