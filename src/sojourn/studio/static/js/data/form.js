// The second step's lower part: which days and rows count, and what the file can't show.

import { byId, h } from "../dom.js";
import { sentence } from "../words.js";
import { answer, changing, sheet } from "./sheet.js";

const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const DATES = { type: "date", min: "1900-01-01", max: "2999-12-31" };

export const textOf = ({ name, start }) => sheet.boxes[name] ?? start ?? "";

const options = (pairs, chosen) =>
  pairs.map(([value, label]) => h("option", { value, selected: value === chosen }, label));

const error = (cause) => cause && h("p", { class: "error", role: "alert" }, sentence(cause));
const dateIn = (box) => (box.validity.valid && box.value) || null;

function weekday(day) {
  const chosen = sheet.days.weekdays ?? WEEKDAYS;
  const isOn = chosen.includes(day);
  const onclick = changing(() => {
    const next = WEEKDAYS.filter((own) => (own === day ? !isOn : chosen.includes(own)));
    sheet.days.weekdays = next.length < WEEKDAYS.length ? next : null;
  });
  return h("button", { type: "button", "aria-pressed": String(isOn), onclick }, sentence(day));
}

// A date's box is never set while it has the focus, which would wipe one that is half typed.
function dateBox(id, label, value, onchange) {
  const isFocused = document.activeElement?.id === id;
  const shown = isFocused ? byId(id).getAttribute("value") : value;
  return h("label", {}, h("small", {}, label),
    h("input", { id, ...DATES, value: shown, onchange }));
}

function bound(end, label) {
  const onchange = changing(({ target }) => (sheet.days[end] = dateIn(target)));
  return dateBox(`data-${end}`, label, sheet.days[end], onchange);
}

// What stands in the boxes beside these buttons is added by the fit too, so that none is lost.
const addHoliday = changing(() => {
  const day = sheet.holiday;
  if (day) sheet.days.without = [...new Set([...sheet.days.without, day])].sort();
  sheet.holiday = null;
  byId("data-holiday").value = "";
});

const addFilter = changing(() => {
  const { header, sign, value } = sheet.filter;
  const where = `${header}${sign ?? "="}${value?.trim()}`;
  if (!header || !value?.trim()) return;
  sheet.filter = {};
  answer(`where ${where}`, { where });
});

export function addWhatIsTyped() {
  if (sheet.holiday) addHoliday();
  addFilter();
}

function drawDays(cause) {
  const chip = (day) => {
    const onclick = changing(() => {
      sheet.days.without = sheet.days.without.filter((own) => own !== day);
      byId("data-holiday").focus();
    });
    return h("li", {}, `Without ${day}`,
      h("button", { type: "button", "aria-label": `Put ${day} back`, onclick }, "×"));
  };
  const onchange = changing(({ target }) => (sheet.holiday = dateIn(target)));
  return h("fieldset", { class: "data-card" },
    h("legend", {}, "Which days"),
    h("p", { class: "help" }, "Keep days that are like those you are planning for."),
    h("div", { class: "weekdays" }, WEEKDAYS.map(weekday)),
    h("div", { class: "data-line" }, bound("first", "From"), bound("last", "To")),
    h("div", { class: "data-line" },
      dateBox("data-holiday", "A holiday, or another odd day", sheet.holiday, onchange),
      h("button", { type: "button", onclick: addHoliday }, "Leave it out")),
    sheet.days.without.length > 0 && h("ul", { class: "data-chips" }, sheet.days.without.map(chip)),
    error(cause));
}

function drawFilter({ columns }) {
  const { filter } = sheet;
  const set = (part) => changing(({ target }) => {
    sheet.filter = { ...sheet.filter, [part]: target.value };
  });
  const headers = columns.filter(({ header }) => header).map(({ header }) => [header, header]);
  return h("div", { class: "data-field wide", role: "group", "aria-label": "Which rows" },
    h("b", {}, "Which rows"),
    h("div", { class: "data-line" },
      h("select", { "aria-label": "Column to choose rows by", onchange: set("header") },
        options([["", "Choose a column…"], ...headers], filter.header ?? "")),
      h("select", { "aria-label": "Test", onchange: set("sign") },
        options([["=", "is"], ["!=", "is not"]], filter.sign ?? "=")),
      h("input", {
        type: "text", "aria-label": "Value", value: filter.value ?? "", oninput: set("value"),
      }),
      h("button", { type: "button", onclick: addFilter }, "Keep only those")),
    h("p", { class: "help" }, "Such as one queue. Put commas between several values."));
}

function drawField(field, { lists }, cause) {
  const { name, label, hint, blank, unit, choices } = field;
  const id = `data-${name}`;
  const set = (part) => changing(({ target }) => (sheet[part][name] = target.value));
  const shared = { id, "aria-describedby": `${id}-hint`, "aria-invalid": Boolean(cause) && "true" };
  const box = choices.length
    ? h("select", { ...shared, onchange: set("boxes") },
      options([["", sentence(blank)], ...choices], textOf(field)))
    : h("input", {
      ...shared,
      type: "text",
      autocomplete: "off",
      placeholder: blank,
      value: textOf(field),
      oninput: set("boxes"),
    });
  return h("div", { class: "data-field", id: `${id}-field` },
    h("label", { for: id }, label, field.is_needed && h("small", {}, " needed")),
    h("div", { class: "data-line" }, box,
      unit && h("select", { "aria-label": `Unit of ${label}`, onchange: set("units") },
        options(Object.entries(lists.time_units), sheet.units[name] ?? unit))),
    h("p", { class: "help", id: `${id}-hint` }, hint),
    error(cause));
}

// `wrong` holds a cause for each field that has one.
export function drawForm(look, wrong) {
  const drawn = (field) => drawField(field, look, wrong[field.name]);
  const rare = look.fields.filter((field) => field.is_rare);
  const isOpen = Boolean(sheet.isUnfolded || rare.some(({ name }) => wrong[name]));
  const toggle = changing((event) => {
    event.preventDefault();
    sheet.isUnfolded = !isOpen;
  });
  return [
    h("div", { class: "data-pair" },
      drawDays(wrong.days),
      h("fieldset", { class: "data-card" },
        h("legend", {}, "What the file can't show"),
        look.fields.filter((field) => !field.is_rare).map(drawn))),
    h("details", { open: isOpen },
      h("summary", { onclick: toggle }, "More options"),
      h("div", { class: "data-more" }, drawFilter(look), rare.map(drawn))),
  ];
}
