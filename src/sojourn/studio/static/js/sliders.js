// A slider for each parameter that is a plain number.

import { textInput } from "./controls.js";
import { byId, h, show } from "./dom.js";
import { edit, isEditable, state, subscribe } from "./store.js";
import { rounded } from "./words.js";

const ranges = new Map(); // kept, so that a slider's scale doesn't shift under the pointer
const wanted = new Map(); // values that the model doesn't have yet

function rangeAround(value, whole) {
  const size = Math.abs(value) || 1;
  const step = Math.max(Number(`1e${Math.floor(Math.log10(size / 15))}`), whole ? 1 : 0);
  const top = Number(rounded(Math.max(2 * size, whole ? size + 5 : 0), 12));
  if (value < 0) return { min: -top, max: 0, step };
  return { min: whole ? Math.min(value, 1) : 0, max: size < 1 ? Math.min(top, 1) : top, step };
}

// While one change is on its way, later ones replace each other.
function slide(name, value) {
  wanted.set(name, value);
  let sent;
  const request = () => (sent = wanted.get(name)) && { do: "set", path: ["parameters", name], value: sent };
  edit(request, { kind: `slide ${name}`, then: () => wanted.get(name) === sent && wanted.delete(name) })
    .then(() => state.refusal && wanted.delete(name));
}

function slider({ name, value, whole }) {
  const key = `${state.opened} ${whole} ${name}`;
  if (!(ranges.get(key)?.min <= value && value <= ranges.get(key).max)) ranges.set(key, rangeAround(value, whole));
  const shown = wanted.get(name) ?? String(value);
  const oninput = ({ target }) => slide(name, target.value);
  return h("div", { class: "slider", id: `slider/${name}` },
    h("label", { for: `range/${name}`, title: name }, name),
    textInput({ "aria-label": `Value of ${name}`, disabled: !isEditable() }, shown, (text) => slide(name, text || shown)),
    h("input", { type: "range", id: `range/${name}`, ...ranges.get(key), value: shown, disabled: !isEditable(), oninput }));
}

subscribe(() => show(byId("sliders"), state.outline?.sliders.map(slider)));
