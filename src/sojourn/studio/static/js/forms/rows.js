// A timetable's rows as the user has them: the model's, with the changes that are on their way.
// Each row has a key that lasts while it is retimed and sorted, so that it keeps its boxes.

import { lastingPath, notify, recipe, state } from "../store.js";
import { change } from "./changes.js";
import { partsOf } from "./vocabulary.js";

const tables = new Map();
export const newKey = () => crypto.randomUUID();
export const WEEK = [1, 2, 3, 4, 5, 6, 7];

// A day becomes a week of such days, and a week becomes its first day.
function repeating(table, repeat) {
  const days = new Set(table.rows.map(({ day }) => day));
  let { rows } = table;
  if (repeat === "week" && days.size === 1) {
    rows = WEEK.flatMap((day) => rows.map((row) => ({ ...row, day, key: `${row.key}-${day}` })));
  } else if (repeat === "day" && table.repeat === "week") {
    rows = rows.filter(({ day }) => day === rows[0].day).map((row) => ({ ...row, day: 1 }));
  }
  return { ...table, rows, repeat };
}

const CHANGES = {
  set: (table, parts) => ({ ...table, ...parts }),
  repeat: repeating,
  add: (table, row) => ({ ...table, rows: [...table.rows, row] }),
  remove: (table, key) => ({ ...table, rows: table.rows.filter((row) => row.key !== key) }),
  row: (table, key, parts) =>
    ({ ...table, rows: table.rows.map((row) => (row.key === key ? { ...row, ...parts } : row)) }),
};
const changed = (table, [name, ...values]) => CHANGES[name](table, ...values);

function memoryOf(path) {
  const id = JSON.stringify([state.opened, lastingPath(path)]);
  if (!tables.has(id)) tables.set(id, { key: newKey(), rows: [], waiting: [] });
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

// On a later page there is no memory, and the rows as they were `drawn` give the keys.
const rowsChange = recipe("rows", (key, drawn, how) => (value) => {
  const memory = [...tables.values()].find((own) => own.key === key) ?? { rows: drawn.rows };
  const { timetable, timetable_within } = partsOf(value);
  memory.sent = changed(keyed(memory, timetable ?? timetable_within ?? drawn), how);
  return { do: "timetable", table: memory.sent };
});

// The table to draw, and a function that takes the name of a change to it, and its values.
export function editable(path, table) {
  const memory = memoryOf(path);
  const drawn = memory.waiting.reduce(changed, keyed(memory, table));
  function alter(...how) {
    const leave = () => (memory.waiting = memory.waiting.filter((own) => own !== how));
    const then = () => {
      leave();
      Object.assign(memory, { source: null, rows: memory.sent.rows });
    };
    const { rows, repeat, per, factor } = drawn;
    const intent = rowsChange(memory.key, { rows, repeat, per, factor }, how);
    memory.waiting.push(how);
    return change(path, intent, { then }).then((isMade) => {
      leave();
      if (!isMade) notify();
    });
  }
  return [drawn, alter];
}
