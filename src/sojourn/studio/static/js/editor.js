// The YAML, with line numbers and the wrong line marked.

import { byId } from "./dom.js";
import { problem } from "./problems.js";
import { showTab } from "./side.js";
import { nodeNamed, state, subscribe, type } from "./store.js";

const area = byId("text");
const lineHeight = () => parseFloat(getComputedStyle(area).lineHeight);
const scrollTo = (line) => (area.scrollTop = (line - 4) * lineHeight());

export function goToLine(line) {
  showTab("yaml");
  const start = area.value.split("\n").slice(0, line - 1).reduce((sum, row) => sum + row.length + 1, 0);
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
  document.execCommand("insertText", false, `\n${row.match(/^ */)[0]}${row.endsWith(":") ? "  " : ""}`);
};

function replaceText() {
  const { value: old, scrollTop } = area;
  let same = 0; // the caret goes to the end of what changed
  while (same < Math.min(old.length, state.text.length) && old.at(-1 - same) === state.text.at(-1 - same)) same++;
  area.value = state.text;
  area.setSelectionRange(state.text.length - same, state.text.length - same);
  area.scrollTop = scrollTop;
}

let shown = {};
subscribe(() => {
  if (area.value !== state.text) replaceText();
  const count = state.text.split("\n").length;
  if (count !== shown.count) byId("gutter").textContent = Array.from({ length: count }, (_, index) => index + 1).join("\n");
  if (state.opened !== shown.opened) area.scrollTop = 0;
  if (state.selected !== shown.selected && nodeNamed(state.selected)?.line) scrollTo(nodeNamed(state.selected).line);
  shown = { count, opened: state.opened, selected: state.selected };

  const { line, cause } = problem() ?? {};
  byId("wrong-line").hidden = !line;
  byId("wrong-line").style.setProperty("--number", line ?? 0);
  byId("text-problem").textContent = line ? `Line ${line}: ${cause}` : "";
  area.setAttribute("aria-invalid", String(Boolean(line)));
});
