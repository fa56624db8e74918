// Plays the engine's trace: play, pause, single step and speed.

import { ask } from "./api.js";
import { byId } from "./dom.js";
import { dayName, known } from "./forms/vocabulary.js";
import { clear, drawStates, drawTokens, launch } from "./live.js";
import { draft, fingerprint, state, subscribe, valueAt } from "./store.js";
import { sentence } from "./words.js";

const EVENTS_A_SECOND = 3; // at normal speed, on average
const LOW_WATER = 300; // frames in hand when more are asked for
const SECONDS_IN = new Map([["ms", 0.001], ["s", 1], ["min", 60], ["h", 3600], ["day", 86400]]);

let isOpen = false;
let isPlaying = false;
let film = null; // { fingerprint, frames, states, time, … } for the model on the screen
let lastTick = null;

const speed = () => 2 ** Number(byId("speed").value);
const isOver = () => film.ended && !film.frames.length;

function clock() {
  const unit = valueAt(["time_unit"]) ?? "";
  const hasClock = film.clock && SECONDS_IN.has(unit);
  if (!hasClock) return `Time ${film.time.toFixed(film.decimals)} ${unit}`;
  const [hours, minutes, seconds = 0] = film.clock.split(":").map(Number);
  const total = 3600 * hours + 60 * minutes + seconds + film.time * SECONDS_IN.get(unit);
  const hasDay = total >= 86400 || known().first_day !== null;
  const day = hasDay ? `${dayName(Math.floor(total / 86400) + 1)}, ` : "";
  return day + new Date(1000 * total).toISOString().slice(11, 19);
}

function story() {
  const ending = film.problem ? sentence(film.problem.cause) : "The run has ended.";
  const told = [...film.words.map((words) => `${sentence(words)}.`), isOver() ? ending : ""];
  return told.join(" ").trim() || "Press Play, or Step for one event.";
}

function draw() {
  byId("watch").textContent = isOpen ? "Stop watching" : "Watch it run";
  byId("watch").disabled = !isOpen && (!state.answer || Boolean(state.answer.problem));
  byId("player").hidden = byId("story").hidden = !isOpen;
  byId("hint").hidden = isOpen;
  byId("canvas").classList.toggle("watching", film !== null);
  byId("play").textContent = isPlaying ? "Pause" : "Play";
  byId("speed-shown").textContent = `${speed()}×`;
  byId("story").setAttribute("aria-live", isPlaying ? "off" : "polite");
  byId("story").textContent = film ? story() : "";
  byId("clock").textContent = film ? clock() : "";
  if (film) drawStates(film.states);
}

function apply(frame) {
  for (const each of frame.states) film.states.set(each.name, each);
  Object.assign(film, { time: frame.time, words: frame.words });
  return frame.moves;
}

async function refill(own, route = "frames", body = { name: own.name }) {
  own.isAsking = true;
  const { frames, ...rest } = await ask(route, body)
    .catch(({ problem }) => ({ frames: [], ended: true, problem }));
  Object.assign(own, rest, { frames: [...own.frames, ...frames], isAsking: false });
}

async function start() {
  const own = { fingerprint: fingerprint(), frames: [], states: new Map(),
    words: [], time: 0, pace: 0, decimals: 0 };
  film = own;
  clear();
  await refill(own, "watch", draft());
  if (film !== own) return;
  if (own.opening) apply(own.opening);
  const times = own.frames.map((frame) => frame.time);
  const gap = (times.at(-1) - times[0]) / (times.length - 1) || times[0] || 1;
  own.pace = EVENTS_A_SECOND * gap;
  own.decimals = Math.min(Math.max(1 - Math.floor(Math.log10(gap)), 0), 9);
  draw();
  animate();
}

// Shows the frames that `isDue` accepts, given each one and how many came before it.
function advance(isDue, travel) {
  const moves = [];
  for (let count = 0; film.frames.length && isDue(film.frames[0], count); count++) {
    moves.push(...apply(film.frames.shift()));
  }
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) launch(moves, travel);
  if (film.frames.length < LOW_WATER && !film.ended && !film.isAsking) refill(film);
  if (isOver()) isPlaying = false;
}

function tick(now) {
  if (isPlaying && film?.pace) {
    const until = film.time +
      (Math.min(Math.max(now - lastTick, 0), 100) / 1000) * film.pace * speed();
    advance((frame) => frame.time <= until, Math.max(500 / Math.sqrt(speed()), 120));
    if (film.frames.length) film.time = until; // with none in hand, the clock waits for the engine
    draw();
  }
  lastTick = drawTokens() || (isPlaying && film) ? now : null;
  if (lastTick !== null) requestAnimationFrame(tick);
}

function animate() {
  if (lastTick !== null) return;
  lastTick = performance.now();
  requestAnimationFrame(tick);
}

// A playback is only ever of the model on the screen, so an edit starts it afresh.
function follow() {
  const isOutdated = film &&
    (state.answer?.fingerprint !== film.fingerprint || state.answer.problem);
  if (!isOpen || isOutdated) {
    film = null;
    clear();
  }
  if (isOpen && !film && fingerprint()) start();
  draw();
}

byId("watch").onclick = () => {
  isOpen = isPlaying = !isOpen;
  follow();
};
byId("play").onclick = () => {
  isPlaying = !isPlaying;
  if (film && isOver()) film = null;
  follow();
  animate();
};
byId("step").onclick = () => {
  isPlaying = false;
  if (film?.pace) advance((_, count) => count === 0, 450);
  draw();
  animate();
};
byId("restart").onclick = () => {
  film = null;
  follow();
};
byId("speed").oninput = draw;

let opened;
subscribe(() => {
  if (opened !== state.opened) isOpen = isPlaying = false;
  opened = state.opened;
  follow();
});
