// Building and updating elements. Text only ever becomes text nodes, so a name can't
// turn into markup.

import { isHeld } from "./editing/typing.js";

export const byId = (id) => document.getElementById(id);

const flattened = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function filled(element, attributes, children) {
  element.handlers = [];
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) {
      element[name] = value;
      element.handlers.push(name);
    } else if (value !== false && value !== null && value !== undefined) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  element.append(...flattened(children));
  return element;
}

export const h = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const classes = (flags) => Object.keys(flags).filter((name) => flags[name]).join(" ");

// Makes `parent` show these children by changing what is there, so focus, typing and
// drags carry on undisturbed.
export function show(parent, ...children) {
  const identity = (node) => `${node.nodeName} ${node.id ?? ""}`;
  const spare = Map.groupBy(parent.childNodes, identity);
  const pairs = flattened(children)
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)))
    .map((fresh) => [spare.get(identity(fresh))?.shift(), fresh]);
  for (const unused of [...spare.values()].flat()) unused.remove();
  let next = parent.firstChild;
  for (const [old, fresh] of pairs) {
    if (old) update(old, fresh);
    if (old && old === next) next = next.nextSibling;
    else parent.insertBefore(old ?? fresh, next);
  }
}

function update(old, fresh) {
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  const isInUse = old === document.activeElement &&
    old.getAttribute("value") === fresh.getAttribute("value");
  const { value } = isHeld(old) ? old : fresh;
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const name of [...old.handlers, ...fresh.handlers]) old[name] = fresh[name];
  old.handlers = fresh.handlers;
  show(old, ...fresh.childNodes);
  const isOutdated = old.matches("input") && !isInUse && old.value !== value;
  if (old.matches("select") || isOutdated) old.value = value;
}
