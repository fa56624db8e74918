// Which part of the canvas is in sight.

import { byId } from "./dom.js";
import { HEIGHT, WIDTH } from "./geometry.js";
import { nodes, state, subscribe } from "./store.js";

const MARGIN = [WIDTH / 2 + 84, HEIGHT / 2 + 50];
const LEGIBLE = 0.72;
const LARGEST_FIT = 1.15;

const canvas = byId("canvas");
const view = { x: 0, y: 0, scale: 1 };
let isAutomatic = true;

const size = () => [canvas.clientWidth, canvas.clientHeight];
const apply = () =>
  byId("view").setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);

export function pointOf(event) {
  const { left, top } = canvas.getBoundingClientRect();
  return [(event.clientX - left - view.x) / view.scale,
    (event.clientY - top - view.y) / view.scale];
}

export function pan(dx, dy) {
  isAutomatic = false;
  Object.assign(view, { x: view.x + dx, y: view.y + dy });
  apply();
}

function zoom(factor, [x, y] = size().map((length) => length / 2)) {
  const change = Math.min(Math.max(view.scale * factor, 0.1), 2.5) / view.scale;
  view.scale *= change;
  pan((x - view.x) * (1 - change), (y - view.y) * (1 - change));
}

// A network too large to fit at `least` or a little below it is shown from its top left.
function fit(least) {
  if (!nodes().length) return;
  const spans = [0, 1].map((axis) => {
    const values = nodes().map((node) => node.at[axis]);
    return { low: Math.min(...values) - MARGIN[axis],
      length: Math.max(...values) - Math.min(...values) + 2 * MARGIN[axis] };
  });
  const whole = Math.min(LARGEST_FIT, ...spans.map((span, axis) => size()[axis] / span.length));
  view.scale = whole >= 0.75 * least ? whole : least;
  [view.x, view.y] = spans.map(({ low, length }, axis) => {
    const spare = size()[axis] - length * view.scale;
    return Math.max(spare / 2, axis ? 0 : -60 * view.scale) - low * view.scale;
  });
  apply();
}

export function reveal(at) {
  const [dx, dy] = [view.x, view.y].map((offset, axis) => {
    const centre = at[axis] * view.scale + offset;
    const margin = ([WIDTH, HEIGHT][axis] / 2 + 12) * view.scale;
    return Math.min(Math.max(centre, margin), size()[axis] - margin) - centre;
  });
  if (dx || dy) pan(dx, dy);
}

export function refit() {
  isAutomatic = true;
  fit(LEGIBLE);
}

let shown = {};
subscribe(() => {
  if (state.opened !== shown.opened) isAutomatic = true;
  if (isAutomatic && nodes().length !== shown.count) fit(LEGIBLE);
  shown = { opened: state.opened, count: nodes().length };
});
new ResizeObserver(() => isAutomatic && fit(LEGIBLE)).observe(byId("stage"));

byId("zoom-in").onclick = () => zoom(1.25);
byId("zoom-out").onclick = () => zoom(0.8);
byId("fit").onclick = () => {
  fit(0.02);
  isAutomatic = view.scale >= LEGIBLE;
};
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  const { left, top } = canvas.getBoundingClientRect();
  if (event.ctrlKey) zoom(Math.exp(-event.deltaY / 300),
    [event.clientX - left, event.clientY - top]);
  else pan(-event.deltaX, -event.deltaY);
}, { passive: false });
