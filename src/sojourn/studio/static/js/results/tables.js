// The tables of figures. One that is too wide is cut into bands, so that every column is in sight.

import { h } from "../dom.js";

const MARKS = { higher: "▲", lower: "▼", unclear: "≈", same: "=" };

let bands = []; // how many each table has
let fitted = {};
let drawn = null;

// The amount is left to the tooltip: it is from paired runs, so it is not quite now less before.
function drawChange({ verdict, effect, detail }, isSlight) {
  const isClear = verdict === "higher" || verdict === "lower";
  const words = verdict === "unclear" ? "may be luck" : isClear && isSlight ? "slightly" : verdict;
  const weight = isClear && !isSlight ? `real ${effect}` : "";
  return h("small", { class: `change ${verdict} ${weight}`, title: detail },
    `${MARKS[verdict]} ${words}`);
}

function drawCell(cell, changes) {
  if (!cell) return h("td", {});
  const change = changes?.[cell.address];
  return h("td", { "data-address": cell.address },
    h("span", { class: "value" }, cell.value),
    cell.interval && h("small", { class: "interval" }, cell.interval),
    cell.exact && h("small", { class: "exact" }, cell.exact),
    changes && cell.before && h("small", { class: "before" }, `was ${cell.before}`),
    change && drawChange(change, cell.before === cell.value));
}

function drawBand({ title, columns, rows }, from, to, changes) {
  const heading = ({ heading, unit, meaning }) =>
    h("th", { scope: "col", title: meaning }, heading, unit && h("small", {}, unit));
  const row = ({ name, is_part, cells }) =>
    h("tr", { class: is_part && "part" },
      h("th", { scope: "row" }, name),
      cells.slice(from, to).map((cell) => drawCell(cell, changes)));
  return h("table", { "aria-label": title },
    h("thead", {},
      h("tr", {}, h("th", { scope: "col" }, title), columns.slice(from, to).map(heading))),
    h("tbody", {}, rows.map(row)));
}

export function drawTables(result, isCompared) {
  drawn = result;
  return result.tables.map((table, place) => {
    const size = Math.ceil(table.columns.length / (bands[place] ?? 1));
    const starts = [...table.columns.keys()].filter((index) => index % size === 0);
    const changes = isCompared ? result.changes : null;
    return h("div", { class: "table" },
      starts.map((from) => drawBand(table, from, from + size, changes)));
  });
}

// Calls `draw` until no table is wider than `parent`, or can be cut further.
export function fitTables(parent, draw) {
  draw();
  const now = { drawn, width: parent.clientWidth, changes: drawn?.changes };
  if (!now.width || Object.keys(now).every((key) => now[key] === fitted[key])) return;
  fitted = now;
  const isTooWide = (table, place) =>
    table.scrollWidth > table.clientWidth && bands[place] < drawn.tables[place].columns.length;
  for (bands = drawn?.tables.map(() => 1) ?? []; ;) {
    draw();
    const tooWide = [...parent.querySelectorAll(".table")].map(isTooWide);
    if (!tooWide.includes(true)) return;
    bands = bands.map((count, place) => count + tooWide[place]);
  }
}
