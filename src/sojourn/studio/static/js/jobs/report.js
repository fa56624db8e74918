// A study's page, drawn by the report's own styles and script inside an element of its own.

import { h } from "../dom.js";

const SVG = "http://www.w3.org/2000/svg";

// Plotly decodes entities through innerHTML. Text with no "<" can't become an element.
globalThis.trustedTypes?.createPolicy("default", {
  createHTML: (text) => (text.includes("<") ? null : text),
  createScriptURL: (address) => (/^report\/\w+\.js$/.test(address) ? address : null),
});

const loaded = new Map();
function once(address, load) {
  const forget = (error) => {
    loaded.delete(address);
    throw error;
  };
  if (!loaded.has(address)) loaded.set(address, load(address).catch(forget));
  return loaded.get(address);
}

const script = (src) =>
  new Promise((onload, onerror) => document.head.append(h("script", { src, onload, onerror })));
const sheet = async (address) => new CSSStyleSheet().replace(await (await fetch(address)).text());

function built(node, space) {
  if (typeof node === "string") return node;
  const [tag, { style, ...attributes }, children] = node;
  if (tag === "noscript") return "";
  if (tag === "svg") space = SVG;
  // Scripts here hold only the charts' data, which needs no element that could run.
  const name = { script: "data", main: "div" }[tag] ?? tag;
  const element = space ? document.createElementNS(space, name) : document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  if (style) element.style.cssText = style;
  for (const child of children) element.append(built(child, space));
  return element;
}

const pages = new Map();

class Report extends HTMLElement {
  static observedAttributes = ["page"];
  root = this.attachShadow({ mode: "open" });

  constructor() {
    super();
    // A chart that was drawn or resized out of sight has no width of its own to go by.
    new ResizeObserver(([{ contentRect: { width } }]) => {
      if (width && width !== this.width) this.plots().forEach((plot) => Plotly.Plots.resize(plot));
      this.width = width;
    }).observe(this);
    this.root.addEventListener("click", (event) => {
      const place = event.target.closest("a[href^='#']")?.hash.slice(1);
      if (!place) return;
      event.preventDefault();
      this.root.getElementById(place).scrollIntoView();
    });
  }

  connectedCallback() { this.draw(); }
  attributeChangedCallback() { this.draw(); }
  disconnectedCallback() { this.clear(); }

  plots() { return this.root.querySelectorAll(".js-plotly-plot"); }

  clear() {
    this.plots().forEach((plot) => Plotly.purge(plot));
    this.root.replaceChildren();
    this.shown = null;
  }

  async draw() {
    const key = this.getAttribute("page");
    if (!this.isConnected || key === this.shown) return;
    this.clear();
    this.shown = key;
    const page = pages.get(key).deref();
    const styles = ["report/report.css", "static/css/report.css"].map((each) => once(each, sheet));
    this.root.adoptedStyleSheets = await Promise.all(styles);
    if (key !== this.shown) return;
    this.root.replaceChildren(...page.map((node) => built(node)));
    const needed = ["report", ...(this.root.querySelector(".gallery") ? ["plotly"] : [])];
    const drawnFrom = this.root.firstChild;
    await Promise.all(needed.map((name) => once(`report/${name}.js`, script)));
    if (drawnFrom === this.root.firstChild) drawReport(this.root);
  }
}
customElements.define("study-page", Report);

// `page` is what `drawn` made on the server. It is drawn afresh only when `key` changes.
export function report(key, page, attributes = {}) {
  pages.set(key, new WeakRef(page));
  return h("study-page", { page: key, ...attributes });
}
