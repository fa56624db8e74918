// Each station through the day: a bar for each interval, marked where it misses the target.

import { h, svg } from "../dom.js";
import { showView } from "../views.js";

const MOST_LABELS = 12;
const WORDS = { misses: "misses the target", close: "too close to call" };

// The content policy forbids a style attribute, so heights are those of a drawing.
function drawBar({ label, height, text, detail, verdict }, place, bars, target) {
  const stride = Math.ceil(bars.length / MOST_LABELS);
  const title = `From ${label}: ${[detail, WORDS[verdict]].filter(Boolean).join(", ")}`;
  const level = (share) => 100 - 100 * share;
  return h("li", { class: verdict, title, "aria-label": title },
    h("span", { class: "figure" }, bars.length <= 2 * MOST_LABELS && text),
    svg("svg", { viewBox: "0 0 10 100", preserveAspectRatio: "none", "aria-hidden": "true" },
      svg("rect", { x: 0.6, width: 8.8, y: level(height), height: 100 * height }),
      target && svg("path", { d: `M0 ${level(target)}h10` })),
    h("span", { class: "when" }, place % stride === 0 && label));
}

function drawProfile({ title, finding, bars, target }, place) {
  const isMissed = bars.some(({ verdict }) => verdict === "misses");
  return h("figure", { class: "day" },
    h("figcaption", {},
      h("p", {}, h("b", {}, title), finding && ": ",
        h("span", { class: isMissed && "missed" }, finding)),
      place === 0 && h("button", { class: "link", onclick: () => showView("run") }, "All charts")),
    h("ol", {}, bars.map((bar, index) => drawBar(bar, index, bars, target))));
}

export function drawDay({ varies, day }) {
  if (!varies) return null;
  if (day) return h("div", { id: "day" }, day.map(drawProfile));
  return h("div", { id: "day", class: "awaited help" }, "Working through the day…");
}
