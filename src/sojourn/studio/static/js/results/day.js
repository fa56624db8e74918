// Each station or class through the day: a bar for each interval, marked where it misses.

import { h, svg } from "../dom.js";
import { showView } from "../views.js";

const WORDS = { misses: "misses the target", close: "too close to call" };
const LETTER = 7.2; // px, in the widest of the usual fonts
const GAP = 5;
const MARGINS = 28;

const room = (texts) => LETTER * Math.max(...texts.map((text) => text.length)) + GAP;

// The figures over the bars: as they are if they fit, or else with no % sign, or else none.
function figuresFor(bars, width) {
  const texts = bars.map(({ text }) => text);
  const bare = texts.map((text) => text.replace(/^99\.\d%|^>99\.9%/, ">99").replace("%", ""));
  return [texts, bare].find((own) => room(own) <= width);
}

// Each tick that has room before the end, and after the last one that was kept.
function ticksFor(bars, width) {
  const needed = Math.ceil(room(bars.map(({ tick }) => tick)) / width);
  let free = 0;
  return bars.map(({ tick }, place) => {
    const end = place * width + LETTER * tick.length;
    if (!tick || place < free || end > bars.length * width + MARGINS / 2) return "";
    free = place + needed;
    return tick;
  });
}

// The content policy forbids a style attribute, so heights are those of a drawing.
function drawBar({ label, height, detail, verdict }, figure, tick, target) {
  const title = `From ${label}: ${[detail, WORDS[verdict]].filter(Boolean).join(", ")}`;
  const level = (share) => 100 - 100 * share;
  return h("li", { class: verdict, title, "aria-label": title },
    figure !== undefined && h("span", { class: "figure" }, figure),
    svg("svg", { viewBox: "0 0 10 100", preserveAspectRatio: "none", "aria-hidden": "true" },
      svg("rect", { x: 0.6, width: 8.8, y: level(height), height: 100 * height }),
      target && svg("path", { d: `M0 ${level(target)}h10` })),
    h("span", { class: "when" }, tick));
}

function drawProfile({ title, finding, bars, target }, place, whole) {
  const isMissed = bars.some(({ verdict }) => verdict === "misses");
  const width = Math.max(whole - MARGINS, 1) / bars.length;
  const [figures, ticks] = [figuresFor(bars, width), ticksFor(bars, width)];
  return h("figure", { class: "day" },
    h("figcaption", {},
      place === 0 && h("button", { class: "link", onclick: () => showView("run") }, "All charts"),
      h("p", {}, h("b", {}, title), finding && ": ",
        h("span", { class: isMissed && "missed" }, finding))),
    h("ol", {}, bars.map((bar, index) => drawBar(bar, figures?.[index], ticks[index], target))));
}

// A night or a weekend with nothing to show takes the room of one bar, in every profile alike.
function withoutClosedHours(day) {
  const isClosed = (place) => day.every(({ bars }) => bars[place]?.height === null);
  const isKept = (_, place) => !(isClosed(place) && isClosed(place - 1));
  return day.map((own) => ({ ...own, bars: own.bars.filter(isKept) }));
}

export function drawDay({ varies, day }, width) {
  if (!varies) return null;
  if (!day) return h("div", { id: "day", class: "awaited help" }, "Working through the day…");
  return h("div", { id: "day" },
    withoutClosedHours(day).map((own, place) => drawProfile(own, place, width)));
}
