// Draws the nodes and the arrows between them.

import { byId, classes, show, svg } from "./dom.js";
import { along, HEIGHT, pathOf, routed, WIDTH } from "./geometry.js";
import { problems } from "./problems.js";
import { currentResult } from "./runner.js";
import { isEditable, lastingPath, nodes, state, subscribe } from "./store.js";

const HEAVY_LOAD = 0.85;
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `600 13px ${getComputedStyle(document.body).fontFamily}`;

// What a gesture shows before the model has it: nodes in new places, and the start of a connection.
export const gesture = { moved: new Map(), origin: null, pointer: null };

export const places = () =>
  new Map(nodes().map((node) => [node.name, gesture.moved.get(node.name) ?? node.at]));

let drawn = { arrows: [] };
export const arrows = () => drawn.arrows;

function clipped(text, room) {
  const letters = [...text].slice(0, 60);
  if (ruler.measureText(text).width <= room) return text;
  while (ruler.measureText(`${letters.join("")}…`).width > room) letters.pop();
  return `${letters.join("")}…`;
}

function drawLink({ way, target, label, curve, isEnd }) {
  const line = svg("path", { d: pathOf(curve), "marker-end": "url(#head)" });
  const words = clipped(label, 90);
  if (!isEnd) {
    const [x, y] = along(curve, 0.5);
    return svg("g", { class: `link ${way}` }, line, words && svg("text", { x, y: y - 6 }, words));
  }
  const [dx, dy] = [0, 1].map((axis) => Math.sign(curve[2][axis] - curve[0][axis]));
  const side = ["before", "", "after"][dx + 1];
  const place = { x: curve[2][0] + 4 * dx, y: curve[2][1] + 4 + 8 * dy, class: side };
  return svg("g", { class: "link out" }, line, svg("text", place, `${target} ${words}`));
}

function drawNode({ name, section, caption }, [x, y], load) {
  const found = problems().find(({ path }) => path[0] === section && path[1] === name);
  const warning = found && (found.kind === "overloaded" ? "⚠ overloaded" : "⚠ needs a look");
  const remark = warning ?? load?.text;
  const wrong = found || load?.overloaded;
  const flags = { node: true, [section]: true, selected: name === state.selected, wrong };
  const frame = { x: -WIDTH / 2, y: -HEIGHT / 2, width: WIDTH, height: HEIGHT };
  const gauge = { x: 10 - WIDTH / 2, y: HEIGHT / 2 - 9, height: 4, rx: 2 };
  return svg(
    "g",
    {
      // With an id of its own, a node never inherits the focus from one that was deleted.
      id: `node/${encodeURIComponent(lastingPath([section, name])[1].toWellFormed())}`,
      class: classes({ ...flags, heavy: load?.share >= HEAVY_LOAD,
        origin: name === gesture.origin }),
      transform: `translate(${x} ${y})`,
      tabindex: 0,
      role: "button",
      "data-name": name,
      "aria-label": [name, caption, remark].filter(Boolean).join(", "),
      "aria-pressed": String(name === state.selected),
    },
    svg("title", {}, name),
    svg("rect",
      { class: "body", ...frame, rx: { sources: HEIGHT / 2, stations: 8, joins: 1 }[section] }),
    svg("text", { class: "name", y: section === "stations" || remark ? -13 : -3 },
      clipped(name, WIDTH - 18)),
    svg("text", { class: "caption", y: section === "stations" || remark ? 2 : 13 },
      clipped(caption, WIDTH + 10)),
    svg("text", { class: "remark", y: 17 }, remark),
    svg("g", { class: "gauge" }, load && [
      svg("rect", { ...gauge, width: WIDTH - 20 }),
      svg("rect", { ...gauge, class: "level", width: (WIDTH - 20) * load.share }),
    ]),
    svg("g", { class: "port", transform: `translate(${WIDTH / 2} 0)` },
      svg("title", {}, "Drag to another node to connect"),
      svg("circle", { r: 9 }),
      svg("path", { d: "M-2 -4 2.5 0 -2 4" })),
  );
}

export function draw() {
  const at = places();
  const links = state.outline?.links ?? [];
  const key = JSON.stringify([[...at], links]);
  if (key !== drawn.key) drawn = { key, arrows: routed(links, at) };
  const loads = new Map(currentResult()?.loads.map((load) => [load.name, load]));
  const band = gesture.pointer &&
    svg("path", { class: "band", d: `M${at.get(gesture.origin)}L${gesture.pointer}` });
  show(byId("links"), drawn.arrows.map(drawLink), band);
  show(byId("nodes"),
    nodes().map((node) => drawNode(node, at.get(node.name), loads.get(node.name))));
  byId("canvas").classList.toggle("frozen", !isEditable());
  byId("hint").textContent = gesture.origin
    ? `Connecting from ${gesture.origin}: click the next node, ` +
      `or Tab to it and press Enter. Escape cancels.`
    : "Click a node to edit it, drag its round handle to connect it, " +
      "drag the background to pan. Keys on a node: Enter, arrows, C to connect.";
}

subscribe(draw);
