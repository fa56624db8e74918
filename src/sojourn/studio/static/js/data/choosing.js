// The first step: a file from the folder, from the computer, or dropped anywhere on the page.

import { ask } from "../api.js";
import { byId, h } from "../dom.js";
import { notify } from "../store.js";
import { showView } from "../views.js";
import { sentence } from "../words.js";
import { chooseFile, goTo, refusalOf } from "./sheet.js";

let folder = null; // { folder, files, more, most_bytes, suffixes }
let isListed = false;
let copying = null; // the name of a file that is on its way
let problem = null;

export const copied = {}; // by name in the folder: the name that the file came with

export const listAgain = () => (isListed = false);

async function list() {
  isListed = true;
  try {
    folder = await ask("data/files");
  } catch (error) {
    problem = refusalOf(error);
  }
  notify();
}

function take(name) {
  problem = null;
  chooseFile(name);
  byId("data-step-columns").focus();
}

async function upload([file, ...others]) {
  if (!file || copying) return;
  problem = others.length ? "take one file at a time." : null;
  copying = !problem && file.name;
  goTo("file");
  showView("data");
  if (problem) return;
  try {
    const given = file.name.toWellFormed();
    await ask("data/offer", { name: given, size: file.size });
    // A folder, or a file that another program has locked, fails here and not as a lost request.
    if (await file.slice(0, 1).arrayBuffer().catch(() => null)) {
      const { name } = await ask(`data/upload?name=${encodeURIComponent(given)}`, file);
      copied[name] = given;
      take(name);
    } else problem = `'${given}' can't be read. Close it in other programs, and try again.`;
  } catch (error) {
    problem = refusalOf(error);
  }
  copying = null;
  listAgain();
  notify();
}

const hasFiles = (event) => event.dataTransfer?.types.includes("Files");
const showDrop = (isOver) => document.body.classList.toggle("dropping", isOver);

addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  showDrop(true);
});
addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || showDrop(false));
addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault(); // or the browser would leave the page for the file
  showDrop(false);
  if (!byId("dialog").open) upload([...event.dataTransfer.files]);
});

function dropZone() {
  const onchange = ({ target }) => {
    upload([...target.files]);
    target.value = "";
  };
  const accept = folder?.suffixes.join(",");
  const onclick = () => byId("data-upload").click();
  return h("div", { class: "drop-zone" },
    h("b", { role: "status" }, copying ? `Copying ${copying}…` : "Drop a file here"),
    h("input", { id: "data-upload", type: "file", hidden: true, accept, onchange }),
    h("button", { class: "primary", disabled: Boolean(copying), onclick }, "Choose a file…"),
    folder && h("p", { class: "help" },
      `CSV, Excel, Parquet or a server's log, of up to ${folder.most_bytes / 1e6} MB. `,
      "It is copied into the studio's folder, and never leaves this computer."),
    problem && h("p", { class: "error", role: "alert" }, sentence(problem)));
}

function inFolder({ folder: place, files, more }) {
  const item = (name) => h("li", {}, h("button", { onclick: () => take(name) }, name));
  return [
    h("h3", {}, "Or one that is in the folder"),
    h("p", { class: "help" }, files.length ? place : `${place} has no data files yet.`),
    h("ul", { class: "choices" }, files.map(item)),
    more && h("p", { class: "help" }, "There are more than can be listed. Drop yours above."),
  ];
}

function sample(title, text, rows) {
  const row = (cells, place) => h("tr", {}, cells.map((cell) => h(place ? "td" : "th", {}, cell)));
  return h("figure", { class: "data-card" },
    h("figcaption", {}, h("b", {}, title), h("p", { class: "help" }, text)),
    h("table", { class: "sample" }, rows.map(row)));
}

export function drawChoosing() {
  if (!isListed) list();
  return [
    h("h2", {}, "Start from your data"),
    h("p", {}, "Sojourn makes a model from your system's export, and says how well it fits."),
    dropZone(),
    folder && inFolder(folder),
    h("h3", {}, "What it can read"),
    h("div", { class: "data-pair" },
      sample("An interval report or a forecast", "A row for each quarter or half hour.", [
        ["Date", "Interval", "Offered", "AHT"],
        ["2025-03-03", "09:00", "41", "4:05"],
        ["2025-03-03", "09:30", "58", "4:21"],
      ]),
      sample("A log", "A row for each call, visit, ticket or request.", [
        ["Date", "Arrival", "Start", "End"],
        ["2025-03-03", "09:00:10", "09:00:25", "09:04:00"],
        ["2025-03-03", "09:01:30", "09:04:00", "09:08:20"],
      ])),
  ];
}
