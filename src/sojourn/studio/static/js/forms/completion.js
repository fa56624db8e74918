// A box for an expression, which offers the names that its key may read.

import { h, show } from "../dom.js";
import { textInput } from "./controls.js";
import { functionsFor, meaning, namesFor, spoken } from "./vocabulary.js";

const MOST = 60;
// The name that ends at the caret. A word straight after a number is a unit.
const WORD = String.raw`[\p{L}\p{N}_]`;
const STEM = new RegExp(
  String.raw`(?<!${WORD}|\.|\d |")(?:node\("[^"]*"?\)?|[\p{L}_]${WORD}*)` +
    String.raw`(?:\[${WORD}*\]?)?(?:\.${WORD}*)?$`,
  "u",
);

const popup = h("ul", { id: "completions", role: "listbox", "aria-label": "Names", hidden: true });
popup.onpointerdown = (event) => event.preventDefault(); // the box keeps the focus
document.body.append(popup);
let offer = null; // { box, stem, names, active }

function matching(field, stem) {
  const wanted = stem.toLowerCase();
  const rank = ({ text }) => {
    const own = text.toLowerCase();
    return own.startsWith(wanted) ? 0 : own.replace('")', "").split(/[.[" ]/).some(begins) ? 1 : 2;
  };
  const begins = (part) => part.startsWith(wanted);
  const all = [...namesFor(field), ...functionsFor(field)].filter(({ text }) => text !== stem);
  return [0, 1].flatMap((own) => all.filter((name) => rank(name) === own)).slice(0, MOST);
}

function place() {
  const { left, right, top, bottom } = offer.box.getBoundingClientRect();
  const width = Math.min(Math.max(right - left, 300), innerWidth - 16);
  const isAbove = bottom > innerHeight - 230;
  Object.assign(popup.style, {
    width: `${width}px`,
    left: `${Math.max(8, Math.min(left, innerWidth - width - 8))}px`,
    top: isAbove ? "auto" : `${bottom + 2}px`,
    bottom: isAbove ? `${innerHeight - top + 2}px` : "auto",
  });
}

function present(next) {
  const box = next?.box ?? offer?.box;
  offer = next?.names.length ? next : null;
  popup.hidden = !offer;
  for (const [name, value] of Object.entries(ariaOf(box?.id))) {
    if (value) box?.setAttribute(name, value);
    else box?.removeAttribute(name);
  }
  if (!offer) return popup.replaceChildren();
  const option = (name, index) =>
    h("li", {
      id: `completion-${index}`,
      role: "option",
      "aria-selected": String(index === offer.active),
      onclick: () => accept(name),
    }, h("code", {}, name.text), h("span", {}, meaning(name)));
  show(popup, offer.names.map(option));
  place();
  popup.children[Math.max(offer.active, 0)].scrollIntoView({ block: "nearest" });
}

function ariaOf(id) {
  const isOpen = offer !== null && offer.box.id === id;
  return {
    "aria-expanded": String(isOpen),
    "aria-activedescendant": isOpen && offer.active >= 0 && `completion-${offer.active}`,
  };
}

function suggest(field, box, isAsked) {
  const stem = box.value.slice(0, box.selectionStart).match(STEM)?.[0] ?? "";
  const names = stem || isAsked ? matching(field, stem) : [];
  present({ box, stem, names, active: isAsked ? 0 : -1 });
}

function accept({ text }) {
  const { box, stem } = offer;
  box.setRangeText(text, box.selectionStart - stem.length, box.selectionEnd, "end");
  box.dispatchEvent(new Event("input", { bubbles: true }));
  present(null);
}

// Enter takes a name only once one has been picked out, so that what was typed is never replaced.
function steer(field, event) {
  const { key, target } = event;
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (!offer) {
    if (key !== "ArrowDown" && !(key === " " && event.ctrlKey)) return;
    suggest(field, target, true);
  } else if (step) {
    const [count, from] = [offer.names.length, step < 0 ? Math.max(offer.active, 0) : offer.active];
    present({ ...offer, active: (from + step + count) % count });
  } else if ((key === "Enter" || key === "Tab") && offer.active >= 0) {
    accept(offer.names[offer.active]);
  } else if (key === "Escape") present(null);
  else return ["Enter", "ArrowLeft", "ArrowRight", "Home", "End"].includes(key) && present(null);
  event.preventDefault();
}

addEventListener("scroll", ({ target }) => offer && target !== popup && place(), true);

export function expressionBox(field, attributes, text, commit) {
  return textInput({
    role: "combobox",
    "aria-autocomplete": "list",
    "aria-controls": popup.id,
    ...ariaOf(attributes.id),
    oninput: ({ target, isTrusted }) => isTrusted && suggest(field, target, false),
    onkeydown: (event) => void steer(field, event),
    onblur: () => present(null),
    onclick: () => present(null),
    ...attributes,
  }, spoken(text), commit);
}
