// A timetable's rows as the user has them: the model's, with the changes that are on their way.
// Each row has a key that lasts while it is retimed and sorted, so that it keeps its boxes.

import { lastingPath, notify, state } from "../store.js";
import { change } from "./changes.js";
import { partsOf } from "./vocabulary.js";

const tables = new Map();
let keys = 0;
export const newKey = () => ++keys;

function memoryOf(path) {
  const id = JSON.stringify([state.opened, lastingPath(path)]);
  if (!tables.has(id)) tables.set(id, { rows: [], waiting: [] });
  return tables.get(id);
}

// The server tidies a time as it was typed, so a row that matches none takes a key that is left.
function keyed(memory, table) {
  if (memory.source === table) return { ...table, rows: memory.rows };
  const when = ({ day, start }) => `${day} ${start}`;
  const byStart = new Map(memory.rows.map((row) => [when(row), row]));
  const starts = new Set(table.rows.map(when));
  const left = memory.rows.filter((row) => !starts.has(when(row)));
  const rows = table.rows.map((row) => {
    const place = left.findIndex(({ value }) => value === row.value);
    const old = byStart.get(when(row)) ?? (place >= 0 ? left.splice(place, 1)[0] : null);
    byStart.delete(when(row));
    return { ...row, key: old?.key ?? newKey() };
  });
  Object.assign(memory, { source: table, rows });
  return { ...table, rows };
}

// The table to draw, and a function that takes a change to it: from one table to the next.
export function editable(path, table) {
  const memory = memoryOf(path);
  function alter(how) {
    const turn = { how };
    const leave = () => (memory.waiting = memory.waiting.filter((own) => own !== turn));
    const intent = (value) => {
      const { timetable, timetable_within } = partsOf(value);
      turn.sent = how(keyed(memory, timetable ?? timetable_within ?? table));
      return { do: "timetable", table: turn.sent };
    };
    const then = () => {
      leave();
      Object.assign(memory, { source: null, rows: turn.sent.rows });
    };
    memory.waiting.push(turn);
    return change(path, intent, { then }).then((isMade) => {
      leave();
      if (!isMade) notify();
    });
  }
  return [memory.waiting.reduce((own, { how }) => how(own), keyed(memory, table)), alter];
}
