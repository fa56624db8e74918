// The results: their status, and the figures.

import { differences } from "./differences.js";
import { byId, classes, h, show } from "./dom.js";
import "./results/baseline.js";
import { drawDay } from "./results/day.js";
import { drawTables, fitTables } from "./results/tables.js";
import { cancel, currentResult, isCurrent, pin, run, runs } from "./runner.js";
import { isEditable, keysAt, nodes, notify, state, subscribe } from "./store.js";
import { keepScenario } from "./studies/scenarios.js";
import { sentence } from "./words.js";

const PINNING = "Keep these results, and set later ones against them";

let isFolded = false;
let isMethodOpen = false;

const isBusy = (now) => now === "running" || now === "waiting";

function status() {
  if (isEditable() && !nodes().length) return "empty";
  if (state.answer?.problem) return "wrong";
  if (isCurrent()) return runs.attempt.status;
  return state.isStopped ? "stopped" : "waiting";
}

function statusLine(now) {
  if (now === "done") return runs.result.facts;
  if (isBusy(now)) return runs.result ? "Out of date. Updating…" : "Running…";
  const stopped = "Out of date. The studio has stopped.";
  return { cancelled: "Cancelled", failed: "No answer", stopped }[now];
}

function progress({ stage, done, total }) {
  return h("span", { class: "progress" },
    h("progress", { max: total || 1, value: done, "aria-label": "Progress of the run" }),
    total > 0 && `${stage}: ${done.toLocaleString("en")} of ${total.toLocaleString("en")}`);
}

function drawBar() {
  const now = status();
  const result = currentResult();
  const toggle = () => {
    isFolded = !isFolded;
    notify();
  };
  const mayPin = result && result !== runs.baseline;
  show(
    byId("results-bar"),
    h("h2", {}, "Results"),
    h("span", { id: "status", role: "status", "data-status": now }, statusLine(now)),
    now === "running" && runs.attempt.progress && progress(runs.attempt.progress),
    h("div", { class: "buttons end" },
      h("button", { id: "run", disabled: !isCurrent(), onclick: isBusy(now) ? cancel : run },
        isBusy(now) ? "Cancel" : "Run again"),
      h("button", { id: "pin", disabled: !mayPin, title: PINNING, onclick: () => pin(result) },
        "Pin as baseline"),
      runs.baseline && h("button", { id: "unpin", onclick: () => pin(null) }, "Unpin"),
      h("button", { id: "fold", "aria-expanded": String(!isFolded), onclick: toggle },
        isFolded ? "Show" : "Hide")),
  );
}

function baselineLine(result) {
  if (result.against !== runs.baseline) {
    return "This is the baseline. Change something to see what it does.";
  }
  if (!result.compared) return "The baseline has another time unit, so nothing is compared.";
  const edited = differences(runs.baseline.data, result.data);
  const files = Object.entries(runs.baseline.files)
    .filter(([name, stamp]) => name in result.files && result.files[name] !== stamp);
  const changed = [...files.map(([name]) => `${name} has changed`), ...edited];
  const more = changed.length > 6 ? `; and ${changed.length - 6} more` : "";
  const key = result.uncompared ? `No verdicts: ${result.uncompared}`
    : result.ended ? "▲ and ▼ are real changes: blue for better, and red for worse."
    : "Comparing…";
  return [
    h("b", {}, "Since the baseline: "),
    changed.slice(0, 6).join("; ") || "the model is the same", `${more}. `,
    h("span", { class: "help" }, key), " ",
    edited.length > 0 &&
      h("button", { class: "link", onclick: keepScenario }, "Keep as a scenario"),
  ];
}

function drawMethod(result) {
  const isPlain = /^[\w./-]+$/.test(state.path);
  const file = isPlain ? state.path : `'${state.path.replaceAll("'", "'\\''")}'`;
  const command = `sojourn run ${file} --seed ${result.seed}${result.options}`;
  const ontoggle = ({ target }) => (isMethodOpen = target.open);
  return h("details", { id: "method", class: "help", open: isMethodOpen, ontoggle },
    h("summary", {}, "How these figures were got"),
    result.notes.map((note) => h("p", {}, note)),
    h("p", {}, "To repeat them, save and run ", h("code", { id: "command" }, command)));
}

// Where the question is a service level, its worst hours are the answer.
function drawResult(result) {
  const isCompared = runs.baseline !== null && result.against === runs.baseline;
  const day = drawDay(result, byId("figures").clientWidth);
  const headline = h("p", { id: "headline", class: "headline" },
    h("b", {}, result.answer), " ", result.finding);
  const isDayFirst = day && result.leads_with_level;
  const [first, second] = isDayFirst ? [null, [day, headline]] : [headline, day];
  return [
    first,
    result.warnings.map((note) => h("p", { class: "warning" }, note)),
    runs.baseline && h("p", { id: "baseline" }, baselineLine(result)),
    second,
    drawTables(result, isCompared),
    result.remarks.map((note) => h("p", { class: "help" }, note)),
    drawMethod(result),
  ];
}

function content(now) {
  if (now === "failed") {
    const { path, cause } = runs.attempt.problem;
    const words = path.length > 1 ? [h("b", {}, `${path[1]}: `), cause] : sentence(cause);
    return h("p", { class: "warning" }, words);
  }
  const excuse = {
    empty: "Waits, queues and loads appear here, and follow each change that you make.",
    wrong: "There are no results until the problem above is put right.",
    cancelled: "The run was cancelled. Change the model, or run it again.",
  }[now];
  if (!excuse && !keysAt(["stations"]).length) {
    return h("p", { class: "help" }, "Now add a station for the jobs to go to.");
  }
  return excuse ? h("p", { class: "help" }, excuse) : runs.result && drawResult(runs.result);
}

function draw() {
  const now = status();
  const isStale = isBusy(now) || now === "stopped";
  drawBar();
  byId("results").classList.toggle("folded", isFolded);
  byId("figures").className = classes({ stale: isStale });
  byId("figures").inert = isStale;
  fitTables(byId("figures"), () => show(byId("figures"), content(now)));
}

runs.onProgress = drawBar;
subscribe(draw);
new ResizeObserver(() => requestAnimationFrame(draw)).observe(byId("results"));
