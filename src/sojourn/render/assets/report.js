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
const MOST_PRINTED = 16; // charts of a gallery whose every view is printed, and not only the chosen one

function drawCharts(parent, charts, template, isForPaper) {
  // Every figure takes its place first, because a chart alone in its row is drawn wider.
  const plots = charts.map((chart) => {
    const figure = add(parent, "figure");
    figure.classList.toggle("rows", chart.layout.yaxis?.visible === false);
    add(figure, "figcaption", chart.title);
    const plot = add(figure, "div");
    plot.style.height = `${chart.layout.height || (isForPaper ? 220 : 270)}px`;
    plot.setAttribute("role", "img");
    plot.setAttribute("aria-label", chart.title);
    return plot;
  });
  structuredClone(charts).forEach(({ data, layout: { height, ...layout } }, index) => {
    const options = { displayModeBar: false, responsive: !isForPaper };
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

function drawReport(root) {
  const template = JSON.parse(root.getElementById("chart-style").textContent);
  return [...root.querySelectorAll(".gallery")].map((gallery) => drawGallery(gallery, template));
}

// Paper can't be scrolled or unfolded, so folds open, and a table that is too wide is made smaller.
function fitToPaper(galleries) {
  let opened = [];
  const set = (isForPaper) => {
    if (document.body.classList.contains("paper") === isForPaper) return;
    document.body.classList.toggle("paper", isForPaper);
    if (isForPaper) opened = [...document.querySelectorAll("details:not([open], .numbers)")];
    opened.forEach((fold) => (fold.open = isForPaper));
    const tables = [...document.querySelectorAll("table")];
    const room = tables.map((table) => table.parentElement.clientWidth / table.offsetWidth);
    tables.forEach((table, index) => {
      table.style.zoom = isForPaper && room[index] < 1 ? 0.97 * room[index] : "";
    });
    galleries.forEach((show) => show(isForPaper));
  };
  addEventListener("beforeprint", () => set(true));
  addEventListener("afterprint", () => set(false));
}

if (document.getElementById("chart-style")) fitToPaper(drawReport(document));
