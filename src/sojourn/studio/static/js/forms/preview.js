// The small chart under a distribution or a timetable.

import { h, svg } from "../dom.js";
import { askPatiently } from "../editing/queue.js";
import { keysAt, notify, state, valueAt } from "../store.js";
import { written } from "../words.js";
import { idOf } from "./controls.js";

const [WIDTH, HEIGHT] = [300, 40];
const MOST_KEPT = 300;
const asked = new Map();
const latest = new Map();

// Bars are (left, right, height) and ticks are (place, label), each from 0 to 1.
export function chart(attributes, { bars, ticks }, caption) {
  const gap = bars.length > 100 ? 0 : 1;
  const bar = ([left, right, height]) =>
    svg("rect", {
      x: left * WIDTH,
      width: Math.max((right - left) * WIDTH - gap, 0.5),
      y: (1 - height) * HEIGHT,
      height: height * HEIGHT,
    });
  const tick = ([place, label]) => {
    const anchor = place < 0.04 ? "start" : place > 0.94 ? "end" : "middle";
    return svg("text", { x: `${100 * place}%`, y: 12, "text-anchor": anchor }, label);
  };
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none" };
  return h("figure", { class: "preview", ...attributes },
    svg("svg", { ...frame, class: "bars", "aria-hidden": "true" }, bars.map(bar)),
    svg("svg", { class: "axis", "aria-hidden": "true" }, ticks.map(tick)),
    h("figcaption", {}, caption));
}

function lookUp(value, { key, measure }) {
  const textAt = (path) => written(valueAt(path));
  const parameters = keysAt(["parameters"]).map((name) => [name, textAt(["parameters", name])]);
  const [time_unit, clock] = [["time_unit"], ["run", "clock"]].map((at) => textAt(at) || null);
  const question = { value, parameters, path: state.path, time_unit, clock };
  Object.assign(question, { key: measure && key, is_time: measure === "length" });
  const id = JSON.stringify([state.opened, state.outline.files, question]);
  if (!asked.has(id)) {
    if (asked.size > MOST_KEPT) asked.clear();
    const entry = {};
    const isWanted = () => asked.get(id) === entry;
    asked.set(id, entry);
    askPatiently("preview", question, isWanted).catch(() => ({})).then((answer) => {
      entry.answer = answer;
      notify();
    });
  }
  return asked.get(id).answer;
}

export function picture(field, path, value, about) {
  if (!/[a-z]/i.test(value) || !(field.is_drawn || field.has_timetable)) return null;
  const answer = lookUp(value, field);
  if (answer) latest.set(String(path), answer);
  // The last chart holds its room, unseen, so that the form doesn't jump while the next is awaited.
  const { bars, end, caption } = latest.get(String(path)) ?? {};
  const attributes = { id: idOf(path, "preview"), class: answer ? "preview" : "preview awaited" };
  const ticks = [[0, "0"], [1, end]];
  return bars && chart(attributes, { bars, ticks }, [about && `${about} `, caption]);
}
