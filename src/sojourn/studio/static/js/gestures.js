// Selecting, moving and connecting nodes, by pointer and by keyboard.

import { deleteNode } from "./building.js";
import { draw, gesture, places } from "./canvas.js";
import { byId } from "./dom.js";
import { covers } from "./geometry.js";
import { showTab } from "./side.js";
import { edit, fromNow, isEditable, lastingPath, nodeNamed, onMove, select } from "./store.js";
import { pan, pointOf, reveal } from "./viewport.js";

const GRID = 10;
const SLOP = 4; // pixels that a click may wander
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const canvas = byId("canvas");
const nameOf = (event) => event.target.closest("[data-name]")?.dataset.name;

onMove((now) => {
  const moved = [...gesture.moved].map(([name, at]) => [now.name("node", name), at]);
  gesture.moved = new Map(moved.filter(([name]) => name !== null));
  gesture.origin &&= now.name("node", gesture.origin);
  if (!gesture.origin) gesture.pointer = null;
});

// The node is drawn where it was put until the model has it there.
async function keepPlace(name) {
  const [place, now] = [gesture.moved.get(name), fromNow()];
  if (!place) return;
  const kind = `move ${lastingPath([nodeNamed(name).section, name])}`;
  await edit({ do: "move", positions: Object.fromEntries([[name, place]]) }, { kind });
  if (gesture.moved.get(now.name("node", name)) === place) {
    gesture.moved.delete(now.name("node", name));
  }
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
    const distance = Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY);
    if (!last && distance < SLOP) return;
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
      gesture.pointer = gesture.origin && pointOf(event);
      draw();
    },
    drop(event) {
      endConnection([...places()].find(([, at]) => covers(at, pointOf(event), 10))?.[0]);
    },
    click: draw,
  });
}

function dragNode(start, name) {
  const [from, grip, now] = [places().get(name), pointOf(start), fromNow()];
  const snapped = (to, axis) => from[axis] + GRID * Math.round((to - grip[axis]) / GRID);
  drag(start, {
    move(event) {
      const own = now.name("node", name);
      if (own !== null) gesture.moved.set(own, pointOf(event).map(snapped));
      draw();
    },
    drop: () => keepPlace(now.name("node", name)),
  });
}

canvas.onpointerdown = (event) => {
  if (event.button) return;
  const name = nameOf(event);
  // A form field is left first, so that what was typed in it goes to the node that it was for.
  document.activeElement.blur();
  if (gesture.origin) endConnection(name);
  else if (name === undefined || !isEditable()) {
    const move = (to, from) => pan(to.clientX - from.clientX, to.clientY - from.clientY);
    drag(event, { move, click: () => select(null) });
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

canvas.onkeydown = (event) => {
  const name = nameOf(event);
  if (name === undefined || !isEditable() || event.ctrlKey || event.metaKey || event.altKey) return;
  if (ARROWS[event.key]) {
    const stepped = (value, axis) => value + 2 * GRID * ARROWS[event.key][axis];
    gesture.moved.set(name, places().get(name).map(stepped));
    reveal(gesture.moved.get(name));
    keepPlace(name);
  } else if (event.key === "Enter" || event.key === " ") {
    if (gesture.origin) endConnection(name);
    else {
      select(name);
      showTab("form");
      byId("node-name").focus();
    }
  } else if (event.key.toLowerCase() === "c") gesture.origin = name;
  else if (event.key === "Escape") endConnection();
  else if (event.key === "Delete" || event.key === "Backspace") deleteNode(name);
  else return;
  event.preventDefault();
  draw();
};
