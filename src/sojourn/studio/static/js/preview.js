// The small chart under a distribution or a timetable.

import { ask } from "./api.js";
import { idOf } from "./controls.js";
import { h, svg } from "./dom.js";
import { keysAt, notify, state, valueAt } from "./store.js";
import { written } from "./words.js";

const [WIDTH, HEIGHT] = [300, 40];
const MOST_KEPT = 300;
const asked = new Map();
const latest = new Map();

function lookUp(value, path = []) {
  const parameters = keysAt(["parameters"]).map((name) => [name, written(valueAt(["parameters", name]))]);
  const [time_unit, clock] = [["time_unit"], ["run", "clock"]].map((at) => written(valueAt(at)) || null);
  const field = { parameters: null, pools: "count" }[path[0]];
  const question = { value, parameters, path: state.path, time_unit, clock, key: field === undefined ? path.at(-1) : field };
  const key = JSON.stringify([state.opened, question]);
  if (!asked.has(key)) {
    if (asked.size > MOST_KEPT) asked.clear();
    const entry = { promise: ask("preview", question).catch(() => ({})) };
    entry.promise.then((answer) => {
      entry.answer = answer;
      notify();
    });
    asked.set(key, entry);
  }
  return asked.get(key);
}

export const previewOf = (value) => lookUp(value).promise;

export function picture(path, value, about) {
  const { answer } = lookUp(value, path);
  if (answer) latest.set(String(path), answer);
  // The last chart holds its room, unseen, so that the form doesn't jump while the next is on its way.
  const { bars, end, caption } = latest.get(String(path)) ?? {};
  if (!bars) return null;
  const bar = ([left, right, height]) =>
    svg("rect", { x: left * WIDTH, width: Math.max((right - left) * WIDTH - 1, 0.5), y: (1 - height) * HEIGHT, height: height * HEIGHT });
  return h("figure", { id: idOf(path, "preview"), class: answer ? "preview" : "preview awaited" },
    svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" }, bars.map(bar)),
    h("div", { class: "axis", "aria-hidden": "true" }, h("span", {}, "0"), h("span", {}, end)),
    h("figcaption", {}, about && `${about} `, caption));
}
