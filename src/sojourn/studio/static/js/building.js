// Adding nodes, and what an empty canvas offers.

import { places } from "./canvas.js";
import { byId, h, show } from "./dom.js";
import { exampleTitle, openExample } from "./files.js";
import { covers } from "./geometry.js";
import { declared, edit, isEditable, keysAt, nodeNamed, nodes, state, subscribe } from "./store.js";
import { refit, reveal } from "./viewport.js";

const [COLUMN, ROW] = [220, 110];
const TITLES = { sources: "Arrivals", stations: "Station", joins: "Join" };

function freeName(section) {
  const taken = new Set([...nodes().map((node) => node.name), ...keysAt(["pools"])]);
  for (let number = 1; ; number++) {
    const name = section === "sources" && number === 1 ? TITLES.sources : `${TITLES[section]} ${number}`;
    if (!taken.has(name)) return name;
  }
}

// A station goes after the chosen node, and a source in front of everything.
function freePlace(section, after) {
  const taken = [...places().values()];
  if (!taken.length) return [100, 100];
  const leftmost = nodes().reduce((best, node) => (node.at[0] < best.at[0] ? node : best));
  const [x, y] = section === "sources" ? leftmost.at : after.at;
  const place = [x + (section !== "sources" ? COLUMN : leftmost.section === "sources" ? 0 : -COLUMN), y];
  while (taken.some((at) => covers(at, place, 70) && Math.abs(at[1] - place[1]) < ROW - 20)) place[1] += ROW;
  return place;
}

function add(section) {
  let name;
  const request = () => {
    const chosen = nodeNamed(state.selected);
    name = freeName(section);
    const positions = Object.fromEntries([...places(), [name, freePlace(section, chosen ?? nodes().at(-1))]]);
    return { do: "add", section, name, after: (chosen ?? (nodes().length === 1 ? nodes()[0] : null))?.name, positions };
  };
  edit(request, { then: () => (state.selected = name) }).then(() => nodeNamed(name) && reveal(nodeNamed(name).at));
}

const adders = document.querySelectorAll("[data-add]");
for (const button of adders) button.onclick = () => add(button.dataset.add);
byId("tidy").onclick = () => edit({ do: "move" }).then(refit);

show(
  byId("welcome"),
  h("h2", {}, "Build a network of queues"),
  h("p", {}, "Jobs, such as customers, calls or parts, come from a ", h("b", {}, "source"), " and wait to be served at ",
    h("b", {}, "stations"), ". Add one of each, and the results appear below."),
  h("button", { class: "primary", onclick: () => (adders[0].focus(), add("sources")) }, "Start with a source"),
  h("p", { class: "help" }, "Or begin from an example"),
  h("div", { class: "buttons" }, declared.examples.map((example) =>
    h("button", { title: example.summary, onclick: () => openExample(example.name) }, exampleTitle(example)))),
);

subscribe(() => {
  byId("welcome").hidden = !isEditable() || nodes().length > 0;
  for (const button of adders) button.disabled = !isEditable();
  byId("tidy").disabled = !isEditable() || !nodes().length;
});
