// A timetable: its chart, and rows of "from this time, this many".

import { byId, h } from "../dom.js";
import { problemUnder } from "../problems.js";
import { declared, valueAt } from "../store.js";
import { expressionBox } from "./completion.js";
import { button, described, errorAt, fold, idOf, removeButton, textInput } from "./controls.js";
import { dropdown } from "./dropdown.js";
import { askForCells } from "./paste.js";
import { chart } from "./preview.js";
import { editable, newKey, WEEK } from "./rows.js";
import { dayName, known, spoken } from "./vocabulary.js";

const DAY = 24 * 60;
const REPEATS = [["", "Never"], ["day", "Each day"], ["week", "Each week"]];
const OTHER = "other";
const MOST_UNFOLDED = 30; // rows

export function perList(path, per, hasOwnUnit, commit) {
  const plain = hasOwnUnit && !per ? "as written" : `per ${known().unit || "unit of time"}`;
  const periods = new Set([...(known().has_units ? declared.periods : []), per]);
  const options = [...periods].map((own) => [own, own ? `per ${own}` : plain]);
  const attributes = { id: idOf(path, "per"), "aria-label": "Unit of the rate" };
  return dropdown(attributes, options, per, commit);
}

const minutesOf = ({ start }) => 60 * parseInt(start) + (parseInt(start.split(":")[1]) || 0) || 0;
const twoDigits = (number) => String(Math.floor(number)).padStart(2, "0");

// One step after the day's last row, or halfway to midnight if the timetable begins again there.
function rowAfter(table, rows, day) {
  const [before, last] = [rows.at(-2), rows.at(-1)];
  const row = { key: newKey(), day, value: (last ?? table.rows.at(-1)).value };
  if (!table.by_clock) return { ...row, start: table.next };
  const step = (before && minutesOf(last) - minutesOf(before)) || 60;
  let time = last ? minutesOf(last) + Math.abs(step) : 8 * 60;
  if (time >= DAY && ["day", "week"].includes(table.repeat)) time = (minutesOf(last) + DAY) / 2;
  const start = `${twoDigits((time % DAY) / 60)}:${twoDigits(time % 60)}`;
  return { ...row, day: day + Math.floor(time / DAY), start };
}

function caption(path, { chart: { least, most, unscaled }, per, repeat, rows }) {
  const range = least === most ? `Always ${most}` : `From ${least} to ${most}`;
  const scale = unscaled && `, before it is multiplied by ${unscaled}`;
  const until = path[0] === "sources" && path[2] === "rate" && valueAt(path.with(2, "until"));
  const holds = repeat || rows.at(-1).value === "0" ? "" : " The last row holds from then on.";
  const end = until ? ` Whatever the rows say, it closes at ${until}.` : holds;
  return `${range}${per && ` per ${per}`}${scale}.${end}`;
}

function drawRows(field, path, table, alter, paste) {
  function line({ key, day, start, value }) {
    const onDay = `${dayName(day).replace(/^Day/, "day")} ${start}`;
    const when = table.rows.at(-1).day > 1 ? onDay : start;
    const box = (part, label) => ({
      ...described(path, `${part}-${key}`),
      ...(!problemUnder(path)?.holding && { "aria-invalid": null }),
      "aria-label": label,
      onpaste: (event) => paste(event, key),
    });
    const remove = () => alter("remove", key);
    return h("div", { class: "row", id: idOf(path, `row-${key}`) },
      textInput(box("start", `Start of the row at ${when}`), spoken(start), (text) =>
        alter("row", key, { start: text })),
      expressionBox({ reads: 0 }, box("value", `From ${when}`), value, (text) =>
        alter("row", key, { value: text })),
      table.rows.length > 1 &&
        removeButton(idOf(path, `remove-${key}`), `the row at ${when}`, remove));
  }
  function add(rows, day) {
    const row = rowAfter(table, rows, day);
    alter("add", row);
    byId(idOf(path, `start-${row.key}`))?.select();
    byId(idOf(path, `start-${row.key}`))?.focus();
  }
  const days = Map.groupBy(table.rows, ({ day }) => day);
  const listed = table.repeat === "week" && table.by_clock ? WEEK : [...days.keys()];
  const ofDay = (day, rows = days.get(day) ?? []) => [
    rows.map(line),
    button(idOf(path, `add-${day}`), "Add a row", () => add(rows, day), { class: "adder" }),
  ];
  if (listed.length === 1) return ofDay(listed[0]);
  return listed.map((day) => {
    const count = days.get(day)?.length ?? 0;
    const about = count ? `${count} row${count > 1 ? "s" : ""}` : "as the day before ended";
    const summary = [`${dayName(day)} `, h("span", { class: "help" }, about)];
    const atFirst = table.rows.length <= MOST_UNFOLDED;
    return fold(idOf(path, `day-${day}`), summary, () => ofDay(day), { atFirst });
  });
}

export function timetable(field, path, given) {
  const [table, alter] = editable(path, given);
  const setting = (key) => (value) => alter("set", { [key]: value });
  async function pasteCells(text, key) {
    const place = Math.max(table.rows.findIndex((row) => row.key === key), 0);
    const { first_day } = known();
    const found = await askForCells({ text, table, place, first_day, measure: field.measure });
    if (!found) return;
    const rows = found.rows.map((row) => ({ ...row, key: newKey() }));
    const { repeat, per, is_from_monday } = found;
    alter("set", { rows, repeat, per, is_from_monday });
  }
  function paste(event, key) {
    const text = event.clipboardData.getData("text/plain");
    if (!/[\t\n]/.test(text.trim())) return; // one cell goes into its box
    event.preventDefault();
    pasteCells(text, key);
  }
  const usual = known().has_units ? REPEATS : REPEATS.slice(0, 1);
  const isOther = !usual.some(([own]) => own === table.repeat);
  const repeats = [...usual, [OTHER, "Other"]];
  const repeat = (chosen) => alter("repeat", chosen === OTHER ? table.next : chosen);
  const lap = { ...described(path, "lap"), "aria-invalid": null };
  const heading = field.measure === "rate" || table.per
    ? perList(path, table.per, table.is_rate, setting("per"))
    : h("span", {}, field.measure === "count" ? "How many" : "Value");
  const cycle = { id: idOf(path, "repeat"), "aria-label": "Repeats" };
  const factor = { id: idOf(path, "factor"), placeholder: "1" };
  const group = { id: idOf(path, "rows"), role: "group", "aria-label": `${field.label} by time` };
  return h("div", { class: "timetable", ...group },
    given.chart && chart({ id: idOf(path, "chart") }, given.chart, caption(path, given)),
    table.parameter && h("p", { class: "help" },
      `These rows are the parameter ${table.parameter}. They change wherever that is used.`,
      table.also && ` It multiplies them by ${table.also}.`),
    h("div", { class: "row headings" }, h("span", {}, "From"), heading),
    h("div", { class: "steps" }, drawRows(field, path, table, alter, paste)),
    !field.isWithin && errorAt(path),
    h("div", { class: "arguments", id: idOf(path, "settings") },
      h("label", {}, "Repeats",
        dropdown(cycle, repeats, isOther ? OTHER : table.repeat, repeat)),
      isOther && h("label", { id: idOf(path, "lap-label") },
        Number(table.repeat) && known().unit ? `Every (${known().unit})` : "Every",
        expressionBox({ reads: 0 }, lap, table.repeat, setting("repeat"))),
      !field.isWithin && h("label", {}, "Multiplied by",
        expressionBox(field, factor, table.factor, setting("factor")))),
    button(idOf(path, "paste"), "Paste from a spreadsheet…", () => pasteCells("")));
}
