// All that changes the model's text, and its history. Everything else follows that text.

import { Refusal } from "./api.js";
import { followed, fromNow, onMove, plain, record, reversed, startsWith } from "./editing/moves.js";
import { withGraves } from "./editing/moves.js";
import { askPatiently, changesInLine, enqueue, forgetChanges } from "./editing/queue.js";
import { lastInLine, replaceLast, waiting } from "./editing/queue.js";
import { prepared } from "./editing/recipes.js";
import { draft, isRead, nodeNamed, notify, revived, state } from "./editing/state.js";
import { enterTyped, hold, hooks, isTyping, releaseAll } from "./editing/typing.js";

export * from "./editing/state.js";
export { fromNow, lastingPath, onMove } from "./editing/moves.js";
export { recipe } from "./editing/recipes.js";

const PAUSE = 250; // ms without typing before the text is read
const ONE_STEP = 1200; // ms within which like changes are undone together
const GONE = { cause: "it is no longer in the model, so the change was not made.", path: [] };

export const isUnsaved = () =>
  state.text !== state.cleanText || state.isOnlyCopy || changesInLine().length > 0 || isTyping();

// Runs after the edits that are on their way.
export const inTurn = (task) => enqueue({ run: task });

function accept(answer, moves = []) {
  state.answer = answer;
  if (answer.nodes) state.outline = Object.assign(answer, { data: revived(answer.data) });
  record(moves);
  if (state.selected !== null && !nodeNamed(state.selected)) turnTo(null);
}

onMove((now) => {
  state.selected = state.selected && (now.name("node", state.selected) ?? state.selected);
  keepRefusals((own) => (own.path = now.path(own.path)));
});

let timer;
export async function read(moves) {
  clearTimeout(timer);
  const sent = draft();
  const isWanted = () => sent.text === state.text && sent.path === state.path;
  const answer = await askPatiently("outline", sent, isWanted)
    .catch((error) => ({ ...sent, problem: error.problem }));
  if (!answer) return;
  accept(answer, moves);
  notify();
}

// Steps are joined by when they were asked for, so that a slow server makes no difference.
function change(text, { kind, since, time }, moves = []) {
  if (text === state.text) return;
  const continues = kind && kind === state.lastStep.kind && since - state.lastStep.time <= ONE_STEP;
  if (!continues) state.past.push({ text: state.text, moves });
  Object.assign(state, { text, future: [], lastStep: { kind, time } });
}

const timesOf = ({ since, time }) => ({ since, time });

// Queues a change, in place of the last in line if that is of its kind.
function queueChange(turn, { time = Date.now(), since: first = time } = {}) {
  const earlier = lastInLine();
  state.asked++;
  const replaces = turn.kind && earlier?.kind === turn.kind && first - earlier.time <= ONE_STEP;
  const { since, base } = replaces ? earlier : { since: first, base: turn.base };
  Object.assign(turn, { since, time, base });
  if (replaces) earlier.holding?.release();
  const done = replaces ? replaceLast(turn) : enqueue(turn);
  notify();
  return done;
}

// Typing that waiting edits have overtaken is merged with them. `base` is what it was typed over.
export function type(text, base = state.typed ?? state.text, times = {}) {
  const opened = state.opened;
  function take(merged, turn) {
    change(merged, turn);
    keepRefusals(() => false);
    clearTimeout(timer);
    timer = setTimeout(read, PAUSE);
  }
  if (!waiting.length && base === state.text && !times.time) {
    state.asked++;
    take(text, { kind: "typing", since: Date.now(), time: Date.now() });
    return notify();
  }
  state.typed = text;
  const turn = {
    kind: "typing",
    base,
    altersResults: true,
    stored: () => ({ type: [text, turn.base], ...timesOf(turn) }),
    async run() {
      const texts = { base: turn.base, earlier: state.text, later: text };
      const merge = () => askPatiently("merge", texts, () => opened === state.opened);
      const merged = turn.base === state.text ? { text } : await merge().catch(() => ({ text }));
      if (!merged) return;
      if (!waiting.slice(1).some(({ kind }) => kind === "typing")) state.typed = null;
      take(merged.text, turn);
    },
  };
  return queueChange(turn, times);
}

function noteRefusal(problem, path, holding) {
  state.refusals.unshift({ ...problem, path, line: null, holding });
  if (!holding.keepsText()) holding.release();
}

function keepRefusals(isKept) {
  const kept = state.refusals.filter(isKept);
  for (const own of state.refusals) if (!kept.includes(own)) own.holding.release();
  state.refusals = kept;
}

// A refusal lasts while its text is in its box. Any other lasts until the next edit.
const dropRefusals = () => keepRefusals(({ holding }) => holding.keepsText());

export function refuse(path, cause) {
  const holding = hold();
  dropRefusals();
  noteRefusal({ kind: "input", cause }, path, holding);
  notify();
}

hooks.onTyping = notify;
hooks.onEscape = () => {
  dropRefusals();
  notify();
};

// `request` is an intent, a list of intents that are undone together, or a recipe that gives
// either when its turn comes. `field` is the path at which a refusal is shown. Edits of one `kind`
// replace each other while they wait. `then` runs before the page is redrawn.
// It resolves to whether the edit was made.
export function edit(request, { kind, field, then, moves, ...times } = {}) {
  const [opened, now, holding] = [state.opened, fromNow(moves), hold()];
  const intent = () => {
    if (!request.recipe) return followed(plain(request), now);
    const own = prepared(request)(now);
    return own ? followed(plain(own), fromNow()) : undefined;
  };
  async function make() {
    const isWanted = () => opened === state.opened;
    if (request.recipe && !isRead()) await read();
    const asked = intent();
    if (asked === null && request.do !== "delete") throw new Refusal({ problem: GONE });
    const answer = asked && (await askPatiently("edit", { ...draft(), edit: asked }, isWanted));
    holding.release();
    if (!answer) return false;
    const [selected, made] = [state.selected, withGraves(answer.moves)];
    change(answer.text, turn, made);
    accept(answer, made);
    then?.(selected, answer);
    return true;
  }
  const turn = {
    kind,
    holding,
    altersResults: request.do !== "move",
    stored: () => ({ edit: plain(request), kind, field, moves: now.moves(), ...timesOf(turn) }),
    run: () => make().catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      noteRefusal(error.problem, (field && now.path(field)) ?? error.problem.path, holding);
      return false;
    }),
  };
  dropRefusals();
  return queueChange(turn, times);
}

function travel(from, to, name) {
  releaseAll();
  state.refusals = [];
  const turn = {
    altersResults: true,
    isUndo: name === "undo",
    stored: () => (turn.isMade ? null : { [name]: true }),
    async run() {
      const step = state[from].pop();
      if (!step) return;
      const moves = reversed(step.moves);
      state[to].push({ text: state.text, moves });
      [state.text, state.lastStep, turn.isMade] = [step.text, {}, true];
      notify();
      await read(moves);
    },
  };
  return queueChange(turn);
}

export const undo = () => travel("past", "future", "undo");
export const redo = () => travel("future", "past", "redo");

// The form's fields are about to stand for another node.
function turnTo(name) {
  const own = name && [nodeNamed(name)?.section, name];
  releaseAll();
  state.selected = name;
  keepRefusals(({ path }) => own && startsWith(path, own));
}

export function select(name) {
  state.choices++;
  if (name === state.selected) return;
  enterTyped();
  turnTo(name);
  notify();
}

// Opens a text in place of the present one, whose waiting edits are dropped.
export function load({ text, path, version = null, ...more }) {
  const { cleanText = text, isOnlyCopy = false, past = [], future = [] } = more;
  forgetChanges();
  turnTo(null);
  Object.assign(state, { text, typed: null, path, version, cleanText, isOnlyCopy, past, future });
  Object.assign(state, { opened: state.opened + 1, outline: null, answer: null });
  state.lastStep = more.lastStep ?? {};
  notify();
  return read();
}
