"use strict";
// Draws the chosen view of each gallery. Users' words only ever go in through textContent.
// The studio loads this file too, and calls drawReport on each page that it shows.

function add(parent, tag, text) {
  const element = parent.appendChild(document.createElement(tag));
  if (text !== undefined) element.textContent = text;
  return element;
}

function unescaped(label) {
  const signs = { "&lt;": "<", "&gt;": ">", "&#36;": "$", "&amp;": "&" };
  return label.replace(/&(lt|gt|#36|amp);/g, (entity) => signs[entity]);
}

function written(value, axis = {}) {
  if (value === null || value === undefined) return "–";
  if (typeof value === "string") return unescaped(value);
  const style = (axis.tickformat || "").endsWith("%") ? "percent" : "decimal";
  return value.toLocaleString("en", { style, maximumSignificantDigits: 5 });
}

// What a pointer would find by hovering, for those who use a keyboard or a screen reader.
function tabulate(parent, chart) {
  const frame = add(parent, "div");
  frame.className = "scroll";
  frame.tabIndex = 0;
  const table = add(frame, "table");
  add(table, "caption", chart.title);
  for (const trace of chart.data.filter((trace) => trace.hoverinfo !== "skip")) {
    const [along, up] = trace.orientation === "h" ? ["y", "x"] : ["x", "y"];
    const [places, values] = [chart.layout[along + "axis"], chart.layout[up + "axis"]];
    const body = add(table, "tbody");
    const head = add(body, "tr");
    for (const text of [places.title?.text || "", trace.name, ...(trace.customdata ? ["Interval"] : [])]) {
      add(head, "th", unescaped(text)).scope = "col";
    }
    trace[along].forEach((place, index) => {
      const row = add(body, "tr");
      add(row, "td", written(trace.hovertext?.[index] ?? place, places));
      add(row, "td", written(trace[up][index], values));
      if (trace.customdata) add(row, "td", trace.customdata[index].map((end) => written(end, values)).join(" to "));
    });
  }
}

const LONGEST_OPTION = 32; // letters that a closed list is sure to show
const ON_PAPER = 0.7; // of a chart's height
const MOST_PRINTED = 16; // charts of a gallery whose every view is printed, and not only the chosen one

function drawCharts(parent, charts, template, isForPaper) {
  // Every figure takes its place first, because a chart alone in its row is drawn wider.
  const plots = charts.map((chart) => {
    const figure = add(parent, "figure");
    figure.classList.toggle("rows", chart.layout.yaxis?.visible === false);
    add(figure, "figcaption", chart.title);
    const plot = add(figure, "div");
    const hasRows = chart.data.some((trace) => trace.orientation === "h");
    plot.style.height = `${(chart.layout.height || 270) * (isForPaper && !hasRows ? ON_PAPER : 1)}px`;
    plot.setAttribute("role", "img");
    plot.setAttribute("aria-label", chart.title);
    return plot;
  });
  structuredClone(charts).forEach(({ data, layout: { height, ...layout } }, index) => {
    const options = { displayModeBar: false, responsive: !isForPaper };
    if (isForPaper) layout.font = { size: 9.5 };
    for (const axis of isForPaper ? [layout.xaxis, layout.yaxis] : []) if (axis?.title) axis.title.font = layout.font;
    Plotly.newPlot(plots[index], data, { ...layout, template }, options);
  });
}

// Gives a function that draws the gallery again, for paper or for the screen.
function drawGallery(gallery, template) {
  const views = JSON.parse(gallery.querySelector("[type='application/json']").textContent);
  const [picker, shown, numbers] = ["select", ".views", ".numbers"].map((name) => gallery.querySelector(name));
  const chosen = () => views[picker ? picker.selectedIndex : 0];

  const showNumbers = () => {
    numbers.lastElementChild.replaceChildren();
    if (numbers.open) chosen().charts.forEach((chart) => tabulate(numbers.lastElementChild, chart));
  };
  const show = (isForPaper = false) => {
    shown.querySelectorAll(".js-plotly-plot").forEach((plot) => Plotly.purge(plot));
    shown.replaceChildren();
    const showsAll = isForPaper && views.flatMap((view) => view.charts).length <= MOST_PRINTED;
    for (const view of showsAll ? views : [chosen()]) {
      const name = picker?.options[views.indexOf(view)].text;
      if (name && (isForPaper || name.length > LONGEST_OPTION)) add(shown, "h3", name);
      add(shown, "p", view.remark).className = "remark";
      const grid = add(shown, "div");
      grid.className = "charts";
      drawCharts(grid, view.charts, template, isForPaper);
    }
    showNumbers();
  };
  picker?.addEventListener("change", () => show());
  numbers.addEventListener("toggle", showNumbers);
  show();
  return show;
}

const NARROW = 600; // px. On a phone, a table is scrolled instead
const MOST_BANDS = 4;
const wholeTables = new WeakMap();

// Cuts a table that is too wide into bands, one under another, each with the names.
// On paper, one that is still too wide is made smaller.
function fitTable(frame) {
  if (!wholeTables.has(frame)) wholeTables.set(frame, frame.firstElementChild);
  const whole = wholeTables.get(frame);
  const names = whole.tHead.querySelectorAll(".words").length;
  const figures = whole.rows[0].cells.length - names;
  const band = (number, count) => {
    const part = whole.cloneNode(true);
    const isElsewhere = (_, place) => Math.floor((place * count) / figures) !== number;
    for (const row of part.rows) [...row.cells].slice(names).filter(isElsewhere).forEach((cell) => cell.remove());
    if (number) part.caption?.remove();
    return part;
  };
  whole.style.zoom = "";
  if (frame.firstElementChild !== whole) frame.replaceChildren(whole);
  const most = frame.clientWidth < NARROW ? 1 : Math.min(MOST_BANDS, figures / 2);
  for (let count = 2; count <= most && frame.scrollWidth > frame.clientWidth; count++) {
    frame.replaceChildren(...Array.from({ length: count }, (_, number) => band(number, count)));
  }
  const room = frame.clientWidth / frame.scrollWidth;
  if (room < 1 && frame.closest(".paper")) for (const table of frame.children) table.style.zoom = 0.97 * room;
}

const tableFrames = (root) => [...root.querySelectorAll(".scroll[role=group]:has(> table)")];

function keepFitted(frame) {
  let fitted;
  new ResizeObserver(() => {
    if (frame.offsetWidth !== fitted) requestAnimationFrame(() => fitTable(frame));
    fitted = frame.offsetWidth;
  }).observe(frame);
}

function drawReport(root) {
  tableFrames(root).forEach(keepFitted);
  const template = JSON.parse(root.getElementById("chart-style").textContent);
  return [...root.querySelectorAll(".gallery")].map((gallery) => drawGallery(gallery, template));
}

// Paper can't be scrolled or unfolded, so folds open, and tables and charts are fitted to it.
function fitToPaper(galleries) {
  let opened = [];
  const set = (isForPaper) => {
    if (document.body.classList.contains("paper") === isForPaper) return;
    document.body.classList.toggle("paper", isForPaper);
    if (isForPaper) opened = [...document.querySelectorAll("details:not([open], .numbers)")];
    opened.forEach((fold) => (fold.open = isForPaper));
    tableFrames(document).forEach(fitTable);
    galleries.forEach((show) => show(isForPaper));
  };
  addEventListener("beforeprint", () => set(true));
  addEventListener("afterprint", () => set(false));
}

if (document.getElementById("chart-style")) fitToPaper(drawReport(document));
