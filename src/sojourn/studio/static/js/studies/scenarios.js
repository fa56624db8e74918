// The model's scenarios: listed, and written one at a time. They are kept in the model's own text.

import { byId, h } from "../dom.js";
import { problemUnder } from "../problems.js";
import { runs } from "../runner.js";
import { edit, keysAt, state, valueAt } from "../store.js";
import { showView } from "../views.js";
import { sentence, written } from "../words.js";
import { answersOf, changing } from "./answers.js";
import { drawField, newRow } from "./rows.js";

const FIELD = ["scenarios"];
const CHANGES = {
  label: "Changes",
  adding: "Change something else",
  parts: [
    { key: "name", label: "What", items: "settings", is_wide: true },
    { key: "value", label: "New value", unit: "*" },
  ],
};

const own = () => answersOf("scenarios");
const close = changing(() => delete own().open);

function open(scenario) {
  changing(() => (own().open = scenario))();
  byId("scenario-name")?.focus();
}

function rowsOf(name) {
  const changes = [...(valueAt(["scenarios", name]) ?? [])];
  return changes.map(([name, value]) => ({ name, value: written(value ?? "null") }));
}

export function keepScenario() {
  showView("compare");
  open({ name: "", isKept: true });
}

export const isWritingScenario = () => Boolean(own().open);

function editor(lists) {
  const scenario = own().open;
  const { was, rows, isKept } = scenario;
  const submit = () => {
    const name = scenario.name.trim();
    const changes = rows?.map(({ name, value }) => [name, value.trim()]);
    const earlier = runs.baseline?.draft.text ?? state.cleanText;
    const intent = isKept ? { do: "keep", name, earlier } : { do: "scenario", name, was, changes };
    scenario.isSent = true;
    edit(intent, { field: FIELD, then: () => own().open === scenario && close() });
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && event.target.matches("input") && !state.pending) submit();
  };
  // One that was written by hand may change a key that the model doesn't have yet.
  const others = (was ? rowsOf(was) : [])
    .filter(({ name }) => !lists.settings.some(({ value }) => value === name))
    .map(({ name }) => ({ value: name, label: name }));
  const oninput = changing(({ target }) => (scenario.name = target.value));
  const problem = scenario.isSent && problemUnder(FIELD);
  return h("div", { id: "scenario-editor", class: "scenario open", onkeydown },
    h("label", { class: "question" }, h("h3", {}, "Name of the scenario"),
      h("input", { id: "scenario-name", autocomplete: "off", value: scenario.name, oninput })),
    isKept
      ? h("p", { class: "help" }, "What you have changed becomes this scenario, and the model ",
        "goes back to ", runs.baseline ? "the baseline." : "how it was last opened or saved.")
      : drawField(CHANGES, rows, { settings: [...others, ...lists.settings] }, "scenario"),
    problem && h("p", { class: "error", role: "alert" }, sentence(problem.cause)),
    h("div", { class: "buttons" },
      h("button", { class: "primary", disabled: state.pending > 0, onclick: submit },
        "Keep the scenario"),
      h("button", { type: "button", onclick: close }, "Cancel")));
}

function card(name, lists) {
  const rows = rowsOf(name);
  const label = (key) => lists.settings.find(({ value }) => value === key)?.label ?? key;
  const said = rows.map((row) => `${label(row.name)} = ${row.value}`).join("; ");
  const button = (attributes, words) =>
    h("button", { type: "button", disabled: isWritingScenario(), ...attributes }, words);
  const change = () => open({ name, was: name, rows });
  const remove = () => edit({ do: "delete", path: ["scenarios", name] });
  return h("div", { class: "scenario" },
    h("p", {}, h("b", {}, name), h("span", { class: "help" }, said || "No changes")),
    button({ class: "link", "aria-label": `Edit ${name}`, onclick: change }, "Edit"),
    button({ class: "remove", "aria-label": `Remove ${name}`, onclick: remove }, "×"));
}

// Typing can start before the server has sent the `lists`.
export function drawScenarios(lists = { settings: [] }) {
  const add = () => open({ name: "", rows: [newRow(CHANGES, lists)] });
  const disabled = !lists.settings.length;
  const link = (onclick, words) => h("button", { class: "link", disabled, onclick }, words);
  return h("div", { class: "question", id: "scenarios" },
    h("h3", {}, "Scenarios"),
    h("p", { class: "help" }, "Each is a few changes to the model, and is saved with it."),
    keysAt(["scenarios"]).filter((name) => name !== own().open?.was).map((n) => card(n, lists)),
    isWritingScenario()
      ? editor(lists)
      : [link(add, "+ Add a scenario"), link(keepScenario, "+ Keep this model as a scenario")]);
}
