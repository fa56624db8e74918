// The YAML, with line numbers and the wrong line marked.

import { byId } from "./dom.js";
import { problems } from "./problems.js";
import { showTab } from "./side.js";
import { nodeNamed, state, subscribe, type } from "./store.js";

const area = byId("text");
const lineHeight = () => parseFloat(getComputedStyle(area).lineHeight);
const scrollTo = (line) => (area.scrollTop = (line - 4) * lineHeight());

export function goToLine(line) {
  showTab("yaml");
  const above = area.value.split("\n").slice(0, line - 1);
  const start = above.reduce((sum, row) => sum + row.length + 1, 0);
  area.setSelectionRange(start, start);
  area.focus();
  scrollTo(line);
}

area.oninput = () => type(area.value);
area.onscroll = () => area.parentElement.style.setProperty("--scroll", `${area.scrollTop}px`);
area.onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  const row = area.value.slice(0, area.selectionStart).split("\n").at(-1);
  const indent = row.match(/^ */)[0] + (row.endsWith(":") ? "  " : "");
  document.execCommand("insertText", false, `\n${indent}`);
};

// The place in `text` whose surroundings are most like those of this place in `old`.
function samePlace(old, place, text) {
  const start = old.lastIndexOf("\n", place - 1) + 1;
  let best = { score: -1 };
  for (let row = 0; row <= text.length; row = text.indexOf("\n", row) + 1 || Infinity) {
    const at = Math.min(row + place - start, text.length);
    let [before, after] = [0, 0];
    while (before < Math.min(place, at) && old[place - before - 1] === text[at - before - 1]) {
      before++;
    }
    while (place + after < old.length && old[place + after] === text[at + after]) after++;
    if (before + after > best.score) best = { score: before + after, at };
  }
  return best.at;
}

// Someone who is typing carries on where they were.
function replaceText(text) {
  const { value: old, scrollTop, selectionStart, selectionEnd } = area;
  const isInUse = area === document.activeElement;
  area.value = text;
  if (isInUse) {
    area.setSelectionRange(...[selectionStart, selectionEnd].map((at) => samePlace(old, at, text)));
  }
  area.scrollTop = scrollTop;
}

let shown = {};
subscribe(() => {
  const text = state.typed ?? state.text;
  if (area.value !== text) replaceText(text);
  const rows = text.split("\n");
  const count = rows.length;
  if (count !== shown.count) byId("gutter").textContent = rows.map((_, row) => row + 1).join("\n");
  if (state.opened !== shown.opened) area.scrollTop = 0;
  const chosen = state.selected !== shown.selected && nodeNamed(state.selected);
  if (chosen?.line && area !== document.activeElement) scrollTo(chosen.line);
  shown = { count, opened: state.opened, selected: state.selected };

  const { line, cause } = problems().find((own) => own.line) ?? {};
  byId("wrong-line").hidden = !line;
  byId("wrong-line").style.setProperty("--number", line ?? 0);
  byId("text-problem").textContent = line ? `Line ${line}: ${cause}` : "";
  area.setAttribute("aria-invalid", String(Boolean(line)));
});
