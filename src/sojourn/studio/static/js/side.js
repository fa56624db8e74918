// The two tabs beside the canvas.

import { byId } from "./dom.js";

const TABS = ["form", "yaml"];

export function showTab(chosen) {
  for (const name of TABS) {
    byId(name).hidden = name !== chosen;
    byId(`${name}-tab`).setAttribute("aria-selected", String(name === chosen));
  }
}

TABS.forEach((name, index) => {
  const other = TABS[1 - index];
  byId(`${name}-tab`).onclick = () => showTab(name);
  byId(`${name}-tab`).onkeydown = ({ key }) => {
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    showTab(other);
    byId(`${other}-tab`).focus();
  };
});
