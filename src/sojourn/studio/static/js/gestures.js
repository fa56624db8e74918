// Selecting, moving and connecting nodes, by pointer and by keyboard.

import { draw, gesture, places } from "./canvas.js";
import { byId } from "./dom.js";
import { covers } from "./geometry.js";
import { showTab } from "./side.js";
import { edit, isEditable, nodeNamed, select } from "./store.js";
import { pan, pointOf, reveal } from "./viewport.js";

const GRID = 10;
const SLOP = 4; // pixels that a click may wander
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const canvas = byId("canvas");
const nameOf = (event) => event.target.closest(".node")?.dataset.name;

// Every node's place is written, or the others would be laid out afresh and jump.
async function keepPlace(name) {
  const place = gesture.moved.get(name);
  await edit({ do: "move", positions: Object.fromEntries(places()) }, { kind: `move ${name}` });
  if (gesture.moved.get(name) === place) gesture.moved.delete(name);
  draw();
}

function endConnection(target) {
  const origin = gesture.origin;
  Object.assign(gesture, { origin: null, pointer: null });
  if (origin && target && target !== origin) edit({ do: "connect", origin, target });
  draw();
}

function drag(start, { move, drop, click }) {
  let last = null;
  canvas.setPointerCapture(start.pointerId);
  canvas.onpointermove = (event) => {
    if (!last && Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < SLOP) return;
    move(event, last ?? start);
    last = event;
  };
  canvas.onlostpointercapture = () => {
    canvas.onpointermove = null;
    (last ? drop : click)?.(last);
  };
}

function dragConnection(start, name) {
  gesture.origin = name;
  drag(start, {
    move(event) {
      gesture.pointer = pointOf(event);
      draw();
    },
    drop: () => endConnection([...places()].find(([, at]) => covers(at, gesture.pointer, 10))?.[0]),
    click: draw,
  });
}

function dragNode(start, name) {
  const [from, grip] = [places().get(name), pointOf(start)];
  drag(start, {
    move(event) {
      gesture.moved.set(name, pointOf(event).map((to, axis) => from[axis] + GRID * Math.round((to - grip[axis]) / GRID)));
      draw();
    },
    drop: () => keepPlace(name),
  });
}

canvas.onpointerdown = (event) => {
  if (event.button) return;
  const name = nameOf(event);
  // A form field is left first, so that what was typed in it goes to the node that it was meant for.
  document.activeElement.blur();
  if (gesture.origin) endConnection(name);
  else if (name === undefined || !isEditable()) {
    drag(event, { move: (to, from) => pan(to.clientX - from.clientX, to.clientY - from.clientY), click: () => select(null) });
  } else {
    select(name);
    (event.target.closest(".port") ? dragConnection : dragNode)(event, name);
  }
};

byId("stage").addEventListener("focusin", (event) => {
  const name = nameOf(event);
  if (name === undefined || !event.target.matches(":focus-visible")) return;
  reveal(places().get(name));
});

let settling;
canvas.onkeydown = (event) => {
  const name = nameOf(event);
  if (name === undefined || !isEditable() || event.ctrlKey || event.metaKey || event.altKey) return;
  if (ARROWS[event.key]) {
    gesture.moved.set(name, places().get(name).map((value, axis) => value + 2 * GRID * ARROWS[event.key][axis]));
    reveal(gesture.moved.get(name));
    clearTimeout(settling?.name === name ? settling.timer : undefined);
    settling = { name, timer: setTimeout(() => keepPlace(name), 200) };
  } else if (event.key === "Enter" || event.key === " ") {
    if (gesture.origin) endConnection(name);
    else {
      select(name);
      showTab("form");
      byId("node-name").focus();
    }
  } else if (event.key.toLowerCase() === "c") gesture.origin = name;
  else if (event.key === "Escape") endConnection();
  else if (event.key === "Delete" || event.key === "Backspace") edit({ do: "delete", path: [nodeNamed(name).section, name] });
  else return;
  event.preventDefault();
  draw();
};
