// Draws a moment of the playback over the canvas: queues, servers, and jobs on their way.

import { arrows, places } from "./canvas.js";
import { byId, h, show, svg } from "./dom.js";
import { along, curve, HEIGHT, WIDTH } from "./geometry.js";
import { rounded } from "./words.js";

// Each state has its own shape as well as its own colour.
const STATES =
  { busy: "working", blocked: "blocked", away: "away", idle: "idle", off: "off shift" };
const MARKS = { blocked: "M-2 -3v6M2 -3v6", away: "M-3 -3l6 6M3 -3l-6 6" };
const MOST_SERVERS = 8;
const MOST_DOTS = 9;
const MOST_TOKENS = 60;
const WIDEST = 64; // of the room for one server
const LETTER = 6.2;

const server = (kind, x, y) =>
  svg("g", { class: `server ${kind}`, transform: `translate(${x} ${y})` },
    svg("rect", { x: -6, y: -6, width: 12, height: 12, rx: 2 }),
      MARKS[kind] && svg("path", { d: MARKS[kind] }));

show(byId("legend"), Object.entries(STATES).map(([kind, label]) =>
  h("span", {}, svg("svg", { viewBox: "-7 -7 14 14", width: 14, height: 14, "aria-hidden": "true" },
    server(kind, 0, 0)), label)));

// A name that is too long keeps its number, as in "Jun 2" or "J2".
function shortName(name, room) {
  const most = Math.floor(room / LETTER);
  const [, stem, number] = name.match(/^(.*?) ?(#?\d*)$/s);
  if ([...name].length <= most) return name;
  const end = number ? number.replace(/^#?/, most > 3 ? " " : "") : "…";
  return [...stem].slice(0, Math.max(most - end.length, 1)).join("") + end;
}

// A server keeps its square, under which stands the name that the trace gives it.
function named(each) {
  const room = Math.min((WIDTH - 8) / each.length, WIDEST);
  return each.map(({ name, state }, index) => {
    const x = (index - (each.length - 1) / 2) * room;
    return svg("g", { "data-server": name },
      svg("title", {}, `${name}: ${STATES[state]}`),
      server(state, x, 4),
      svg("text", { class: "server-name", x, y: 22 }, shortName(name, room)));
  });
}

// A few servers are drawn one by one. Many, and those that jobs share, are counted by state.
function servers(state) {
  if (state.servers?.length && state.servers.length <= MOST_SERVERS) return named(state.servers);
  const counts = Object.keys(STATES)
    .map((kind) => [kind, state[kind]])
    .filter(([, count]) => count > 0);
  const columns = Math.min(counts.length, 3);
  return counts.map(([kind, count], index) => {
    const [x, y] = [((index % 3) - columns / 2) * 42 + 9,
      counts.length > 3 ? 3 + 16 * Math.floor(index / 3) : 10];
    return [server(kind, x, y),
      svg("text", { x: x + 9, y: y + 4 }, rounded(count, Number.isInteger(count) ? 9 : 2))];
  });
}

function queue(waiting) {
  const [left, y] = [6 - WIDTH / 2, -HEIGHT / 2 - 12];
  const dots = Math.min(waiting, MOST_DOTS);
  return waiting > 0 && [
    Array.from({ length: dots }, (_, index) =>
      svg("circle", { class: "job", cx: left + 9 * index, cy: y, r: 4 })),
    svg("text", { class: "count", x: left + 9 * dots, y: y + 4 },
      `${waiting.toLocaleString("en")} waiting`),
  ];
}

export function drawStates(states) {
  const at = places();
  const figure = (state) =>
    svg("g", { transform: `translate(${at.get(state.name)})`, "data-name": state.name },
      "departures" in state
        ? svg("text", { class: "sent", y: 14 },
          `${state.departures.toLocaleString("en")} sent${state.blocked ? ", blocked" : ""}`)
        : [queue(state.waiting), servers(state)]);
  show(byId("live"), [...states.values()].filter(({ name }) => at.has(name)).map(figure));
}

let tokens = [];

// Moves take no time in the model, so the states have already changed when a job is seen to travel.
export function launch(moves, duration) {
  const at = places();
  for (const [origin, target] of moves.slice(-MOST_TOKENS)) {
    const [x, y] = at.get(origin);
    const arrow = arrows().find((each) => each.origin === origin && each.target === target);
    const away = [30, 45, 70].map((distance) => [x - distance, y + distance]);
    const way = arrow?.curve ?? (at.has(target) ? curve([x, y], at.get(target)) : away);
    tokens.push({ way, isLost: target === null, start: performance.now(), duration });
  }
  tokens = tokens.slice(-MOST_TOKENS);
}

export function drawTokens() {
  const share = ({ start, duration }) => (performance.now() - start) / duration;
  tokens = tokens.filter((token) => share(token) < 1);
  show(byId("tokens"), tokens.map((token) => {
    const [cx, cy] = along(token.way, share(token));
    return svg("circle", { class: token.isLost ? "job lost" : "job", cx, cy, r: 6 });
  }));
  return tokens.length > 0;
}

export function clear() {
  tokens = [];
  show(byId("live"));
  show(byId("tokens"));
}
