// Where arrows run between the nodes on the canvas.

export const WIDTH = 136;
export const HEIGHT = 62;
const GAP = 3;
const STUB = 30;
const BENDS = [0, 70, -70, 130, -130, 200, -200, 280, -280];

export const covers = ([x, y], [u, v], margin = 0) =>
  Math.abs(x - u) < WIDTH / 2 + margin && Math.abs(y - v) < HEIGHT / 2 + margin;

// Where a line from a node's centre towards a point leaves the node.
function border([x, y], [u, v]) {
  const reach =
    Math.max(Math.abs(u - x) / (WIDTH / 2 + GAP), Math.abs(v - y) / (HEIGHT / 2 + GAP)) || 1;
  return [x + (u - x) / reach, y + (v - y) / reach];
}

// A curve is three points: its start, the point that pulls it aside, and its end.
export const along = ([start, pull, end], t) =>
  [0, 1].map((axis) =>
    (1 - t) ** 2 * start[axis] + 2 * t * (1 - t) * pull[axis] + t ** 2 * end[axis]);

export const pathOf = ([start, pull, end]) => `M${start}Q${pull} ${end}`;

export function curve(from, to, bend = 0) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const length = Math.hypot(dx, dy) || 1;
  const pull = [(from[0] + to[0]) / 2 + (dy / length) * bend,
    (from[1] + to[1]) / 2 - (dx / length) * bend];
  const [start, end] = [border(from, pull), border(to, pull)];
  return [start, bend ? pull : [(start[0] + end[0]) / 2, (start[1] + end[1]) / 2], end];
}

// The least bent curve that passes behind no other node.
function clearCurve(from, to, others, shift) {
  const steps = Array.from({ length: 15 }, (_, index) => (index + 1) / 16);
  const isClear = (way) => steps.map((t) => along(way, t))
    .every((point) => !others.some((at) => covers(at, point, 8)));
  const clear = BENDS.find((bend) => isClear(curve(from, to, bend + shift))) ?? 0;
  return curve(from, to, clear + shift);
}

const loop = ([x, y]) =>
  [[x + 22, y - HEIGHT / 2], [x + 38, y - HEIGHT / 2 - 56], [x + 54, y - HEIGHT / 2 - GAP]];

// The way out is a short arrow, on a side that no other arrow uses if there is one.
function stub([x, y], used) {
  const sides = [[1, 0], [0, 1], [-1, 0], [0, -1]].map(([dx, dy]) => {
    const out = (distance) =>
      [x + dx * (WIDTH / 2 + distance), y + dy * (HEIGHT / 2 + distance * 0.6)];
    return [out(0), out(STUB / 2), out(STUB)];
  });
  const isFree = (side) =>
    side.every(([u, v]) => used.every((point) => Math.hypot(point[0] - u, point[1] - v) > 30));
  return sides.find(isFree) ?? sides[1];
}

// Each link with its curve. `places` maps names to centres.
export function routed(links, places) {
  const key = (origin, target) => JSON.stringify([origin, target]);
  const inner = links.filter((link) => places.has(link.target));
  const parallel = Map.groupBy(inner, (link) => key(link.origin, link.target));
  const arrows = inner.map((link) => {
    const [from, to] = [places.get(link.origin), places.get(link.target)];
    const others = [...places.values()].filter((at) => at !== from && at !== to);
    const rank = parallel.get(key(link.origin, link.target)).indexOf(link);
    const shift = 36 * rank + (parallel.has(key(link.target, link.origin)) ? 22 : 0);
    return { ...link, curve: from === to ? loop(from) : clearCurve(from, to, others, shift) };
  });
  const used = arrows.flatMap(({ curve }) =>
    Array.from({ length: 13 }, (_, index) => along(curve, index / 12)));
  const ends = links.filter((link) => !places.has(link.target)).map((link) => {
    const curve = stub(places.get(link.origin), used);
    // The way to exit, which comes later, takes another side.
    if (link.target !== "exit") used.push(...curve);
    return { ...link, curve, isEnd: true };
  });
  return [...arrows, ...ends];
}
