// Takes cells from a spreadsheet, asks about what is unclear, and shows the rows that they make.

import { ask, Refusal } from "../api.js";
import { buttonRow, dialog } from "../dialog.js";
import { h, show } from "../dom.js";
import { sentence } from "../words.js";
import { dayName } from "./vocabulary.js";

const ABOUT = "Copy a column of values, with or without their times, and paste it here. " +
  "A week can have a column for each day.";
const REPEATS = { day: "It repeats each day.", week: "It repeats each week." };

function question({ name, text, options }, answers, answer) {
  const option = ([value, label]) => {
    const checked = answers[name] === value;
    const onchange = () => answer(name, value);
    return h("label", {}, h("input", { type: "radio", name, checked, onchange }), label);
  };
  return h("fieldset", { id: `paste-${name}` }, h("legend", {}, text), options.map(option));
}

function result({ rows, per, repeat, is_from_monday }, notes) {
  const first = is_from_monday ? 0 : undefined;
  const hasDays = rows.at(-1).day > 1;
  const cells = (tag, ...texts) => h("tr", {}, texts.map((text) => h(tag, {}, text)));
  const count = `${rows.length} row${rows.length > 1 ? "s" : ""}.`;
  return [
    h("p", { id: "paste-summary" }, [count, REPEATS[repeat], ...notes].filter(Boolean).join(" ")),
    h("div", { class: "pasted", tabindex: 0 }, h("table", {},
      h("thead", {}, cells("th", "From", per ? `Per ${per}` : "Value")),
      h("tbody", {}, rows.map(({ day, start, value }) =>
        cells("td", hasDays ? `${dayName(day, first)}, ${start}` : start, value))))),
  ];
}

// Answers with the new table, or with nothing if the user cancels.
export function askForCells(paste) {
  return dialog("Paste a timetable", (answer) => {
    const outcome = h("div", { id: "paste-outcome", "aria-live": "polite" });
    const use = h("button", { class: "primary", disabled: true }, "Use these rows");
    const box = h("textarea", { "aria-label": "Cells", rows: 6, wrap: "off" }, paste.text);
    let [answers, latest] = [{}, null];

    async function read() {
      const request = (latest = { ...paste, text: box.value, answers });
      use.disabled = true;
      const found = !box.value.trim() ? {} : await ask("paste", request).catch((error) => {
        if (error instanceof Refusal) return { cause: error.message };
        throw error;
      });
      if (request !== latest) return;
      show(outcome,
        found.cause && h("p", { class: "error" }, sentence(found.cause)),
        found.questions?.map((own) => question(own, answers, settle)),
        found.table && result(found.table, found.notes));
      use.disabled = !found.table;
      use.onclick = () => answer(found.table);
    }
    function settle(name, value) {
      answers = { ...answers, [name]: value };
      read();
    }
    box.oninput = () => {
      answers = {};
      read();
    };
    read();
    return h("div", { class: "paste" },
      h("p", { class: "help" }, ABOUT), box, outcome, buttonRow(answer, use));
  });
}
