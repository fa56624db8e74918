// An edit that depends on the model as it is when its turn comes can't be a closure, since it may
// have to outlast the page. It is a recipe: the name of a function, and plain values to give it.

import { Refusal } from "../api.js";

const UNKNOWN = { cause: "a change from another version of the studio was not made.", path: [] };
const makers = new Map();

// Gives a function that takes the same values as `make`, and only writes them down.
export function recipe(name, make) {
  makers.set(name, make);
  return (...values) => ({ recipe: name, values });
}

export function prepared({ recipe: name, values }) {
  if (!makers.has(name)) throw new Refusal({ problem: UNKNOWN });
  return makers.get(name)(...values);
}
