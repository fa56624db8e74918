// A slider for each parameter that is a plain number.

import { byId, h, show } from "./dom.js";
import { edit, isEditable, notify, refuse, state, subscribe } from "./store.js";
import { rounded } from "./words.js";

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

const ranges = new Map(); // kept, so that a slider's scale doesn't shift under the pointer
const wanted = new Map(); // values that the model doesn't have yet

function rangeAround(value, whole) {
  const size = Math.abs(value) || 1;
  const step = Math.max(Number(`1e${Math.floor(Math.log10(size / 15))}`), whole ? 1 : 0);
  const top = Number(rounded(Math.max(2 * size, whole ? size + 5 : 0), 12));
  if (value < 0) return { min: -top, max: 0, step };
  return { min: whole ? Math.min(value, 1) : 0, max: size < 1 ? Math.min(top, 1) : top, step };
}

function setTo(name, value) {
  const own = { value };
  wanted.set(name, own);
  const path = ["parameters", name];
  edit({ do: "set", path, value }, { kind: `slide ${name}`, field: path }).then(() => {
    if (wanted.get(name) === own) wanted.delete(name);
    notify();
  });
}

// Anything but a number would take the slider away.
function enter(name, text) {
  if (NUMBER.test(text)) return setTo(name, text);
  const cure = /\d,\d/.test(text) ? "Write decimals with a point, and 1000 for 1,000." : "";
  const cause = text ? `'${text}' is not a number. ${cure}` : "Type a number.";
  refuse([], cause.trim()); // with no path, since the form's own box for it is not at fault
}

function slider({ name, value, whole }) {
  const key = `${state.opened} ${whole} ${name}`;
  const range = ranges.get(key);
  if (!(range?.min <= value && value <= range.max)) ranges.set(key, rangeAround(value, whole));
  const shown = wanted.get(name)?.value ?? String(value);
  const refusal = state.refusals.find(({ holding }) => holding.field?.id === `value/${name}`);
  const disabled = !isEditable();
  const oninput = ({ target }) => {
    setTo(name, target.value);
    // The box gives up any text that was refused, as it does for Escape.
    const escape = new KeyboardEvent("keydown", { key: "Escape", bubbles: true });
    byId(`value/${name}`).dispatchEvent(escape);
  };
  return h("div", { class: "slider", id: `slider/${name}` },
    h("label", { for: `range/${name}`, title: name }, name),
    h("input", {
      type: "text",
      id: `value/${name}`,
      "aria-label": `Value of ${name}`,
      "aria-invalid": refusal && "true",
      autocomplete: "off",
      value: shown,
      disabled,
      onchange: ({ target }) => enter(name, target.value.trim()),
    }),
    h("input", {
      type: "range", id: `range/${name}`, ...ranges.get(key), value: shown, disabled, oninput,
    }),
    refusal && h("p", { class: "error" }, refusal.cause));
}

subscribe(() => show(byId("sliders"), state.outline?.sliders.map(slider)));
