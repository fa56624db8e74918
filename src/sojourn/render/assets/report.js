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

function drawGallery(gallery, template) {
  const views = JSON.parse(gallery.querySelector("[type='application/json']").textContent);
  const [picker, charts, numbers] = ["select", ".charts", ".numbers"].map((name) => gallery.querySelector(name));
  const chosen = () => views[picker ? picker.selectedIndex : 0];

  const showNumbers = () => {
    numbers.lastElementChild.replaceChildren();
    if (numbers.open) chosen().charts.forEach((chart) => tabulate(numbers.lastElementChild, chart));
  };
  const show = () => {
    charts.querySelectorAll(".js-plotly-plot").forEach((plot) => Plotly.purge(plot));
    charts.replaceChildren();
    gallery.querySelector(".remark").textContent = chosen().remark;
    // Every figure takes its place first, because a chart alone in its row is drawn wider.
    const plots = chosen().charts.map((chart) => {
      const figure = add(charts, "figure");
      add(figure, "figcaption", chart.title);
      const plot = add(figure, "div");
      plot.style.height = `${chart.layout.height || 270}px`;
      plot.setAttribute("role", "img");
      plot.setAttribute("aria-label", chart.title);
      return plot;
    });
    structuredClone(chosen().charts).forEach(({ data, layout: { height, ...layout } }, index) => {
      Plotly.newPlot(plots[index], data, { ...layout, template }, { displayModeBar: false, responsive: true });
    });
    showNumbers();
  };
  picker?.addEventListener("change", show);
  numbers.addEventListener("toggle", showNumbers);
  show();
}

function drawReport(root) {
  const template = JSON.parse(root.getElementById("chart-style").textContent);
  for (const gallery of root.querySelectorAll(".gallery")) drawGallery(gallery, template);
}

if (document.getElementById("chart-style")) drawReport(document);
