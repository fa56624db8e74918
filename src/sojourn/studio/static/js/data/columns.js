// The second step's upper part: the open questions, and the first rows under their columns' roles.

import { byId, classes, h } from "../dom.js";
import { dropdown } from "../forms/dropdown.js";
import { sentence } from "../words.js";
import { answer, answerOf, isCurrent, readAgain, seen, sheet } from "./sheet.js";

const count = (rows) => `${rows.toLocaleString("en")} ${rows === 1 ? "row" : "rows"}`;

// A message may begin with the file's name, whose case must stay.
export const message = (text) =>
  (text.startsWith(sheet.name.split("/").at(-1)) ? text : sentence(text));

// A list shows what was just picked until the server has read the file that way.
const picked = (key, found) => (isCurrent() ? found : answerOf(key)?.chosen ?? found);

function question({ text, answers }, place) {
  const key = JSON.stringify(answers); // so that a change of mind takes the first answer's place
  const button = ({ label, options: given }) => h("button", {
    type: "button",
    onclick: ({ detail: clicks }) => {
      if (clicks > 1) return; // the second half of a double click must not answer the next one
      byId("data-questions").focus();
      answer(key, given, label);
    },
    class: !isCurrent() && answerOf(key)?.chosen === label && "primary",
  }, label);
  const id = `data-question-${place}`;
  return h("div", { class: "data-question", role: "group", "aria-labelledby": id },
    h("p", { id }, message(text)),
    h("div", { class: "buttons" }, answers.map(button)));
}

export function drawQuestions() {
  const problem = seen.failure ?? seen.look?.problem;
  const questions = seen.look?.questions ?? [];
  return h("div", { id: "data-questions", tabindex: -1, "aria-live": "polite" },
    problem && h("p", { class: "job-note failed" }, message(problem), " ",
      h("button", { type: "button", class: "link", onclick: readAgain }, "Read it again")),
    questions.length > 0 &&
      h("h3", {}, "The file can be read in more than one way. Which is right?"),
    questions.map(question));
}

function roleList({ header, role }, { kind, lists }) {
  const key = `role ${header}`;
  const choose = (value) => {
    const named = kind === "log" ? { [value]: header } : { column: `${value}=${header}` };
    answer(key, value ? named : { ignore: header }, value);
  };
  const found = role && !(role in lists.roles) && [[role, lists.found_roles[role] ?? role]];
  const pairs = [["", "Not used"], ...found || [], ...Object.entries(lists.roles)];
  return dropdown({ "aria-label": `What ${header} holds` }, pairs, picked(key, role ?? ""), choose);
}

function unitList({ header, unit }, { lists }) {
  const key = `unit ${header}`;
  const choose = (value) => answer(key, { unit: `${header}=${value}` }, value);
  const pairs = Object.entries(lists.units).map(([value, label]) => [value, `in ${label}`]);
  const attributes = { class: "unit-list", "aria-label": `Unit of ${header}` };
  return dropdown(attributes, pairs, picked(key, unit), choose);
}

export function drawTable(look) {
  const { columns, questions, derived } = look;
  const doubted = questions.flatMap((own) => own.columns);
  const cell = (tag, own, ...content) => h(tag, {
    class: classes({ unused: !own.role && own.is_open, doubted: doubted.includes(own.header) }),
    scope: tag === "th" && "col",
  }, content);
  const lists = (own) => own.is_open &&
    [roleList(own, look), own.unit in look.lists.units && unitList(own, look)];
  const row = (_, place) => h("tr", {}, columns.map((own) => cell("td", own, own.cells[place])));
  const made = new Intl.ListFormat("en-GB").format(derived.map(({ header }) => `'${header}'`));
  return columns.length > 0 && [
    h("div", { class: "data-rows", role: "region", "aria-label": "First rows", tabindex: 0 },
      h("table", {},
        h("thead", {},
          h("tr", { class: "roles", "data-edits": true },
            columns.map((own) => cell("td", own, lists(own)))),
          h("tr", {}, columns.map((own) => cell("th", own, own.header)))),
        h("tbody", {}, columns[0].cells.map(row)))),
    made && h("p", { class: "help" },
      `Sojourn lays this out afresh, with the columns ${made}. Any rows below are that table's.`),
  ];
}

export function kindList({ kind, lists }) {
  const found = kind === "log" ? "A log of visits" : "A report or a forecast";
  const stated = sheet.answers.findLast((own) => own.options.kind);
  const choose = (value) => {
    if (stated) answer(stated.key);
    if (value) answer("kind", { kind: value });
  };
  const pairs = [["", stated ? "Let Sojourn tell" : `${found} (as found)`]];
  return h("label", { class: "data-kind", "data-edits": true }, "Read as ",
    dropdown({}, [...pairs, ...Object.entries(lists.kinds)], stated?.options.kind ?? "", choose));
}

export function drawAccount(look) {
  const { rows, used, left_out: leftOut, notes, columns, questions, problem, lacks } = look;
  const left = ({ reason, rows: number, first_line: line, counted_as_arrivals: isCounted }) =>
    `${count(number)} ${isCounted ? "counted only as arrivals" : "left out"}, ` +
    `from line ${line}: ${reason}.`;
  const remarks = columns.filter((own) => own.remark && !notes.join().includes(own.remark));
  const lines = [
    ...leftOut.map(left),
    ...notes,
    ...remarks.map(({ header, role, remark }) =>
      `'${header}'${role ? "" : " is not used"}: ${remark}.`),
  ];
  if (!rows || questions.length || problem) return null;
  return h("div", { id: "data-account", class: classes({ outdated: !isCurrent() }) },
    lacks && h("p", { class: "notice" }, lacks),
    used !== null && h("b", {}, `${used.toLocaleString("en")} of ${count(rows)} will be used. `),
    look.dates,
    h("ul", { class: "help" }, lines.map((line) => h("li", {}, line))));
}

export function drawMade({ made }) {
  const chip = ({ place, label }) => {
    const key = seen.keys[place];
    const onclick = () => {
      byId("data-questions").focus();
      answer(key);
    };
    return answerOf(key) && h("li", {}, label,
      h("button", { type: "button", "aria-label": `Take back: ${label}`, onclick }, "×"));
  };
  return made.length > 0 &&
    h("ul", { class: "data-chips", "aria-label": "Your choices" }, made.map(chip));
}
