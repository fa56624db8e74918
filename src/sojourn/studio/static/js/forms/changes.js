// Sends a field's edit. A form draws a short form, such as a pool that is just its units, as the
// group of keys that it stands for. The file spells it out only when it has to.

import { plain } from "../editing/moves.js";
import { prepared } from "../editing/recipes.js";
import { edit, lastingPath, recipe, state, valueAt } from "../store.js";

const shortForms = new Map();
const keyOf = (path) => JSON.stringify([state.opened, lastingPath(path)]);

// `resolve` is a recipe for a function that says where the keys `rest` are under a value, as
// { rest }, with { spelled } if it must first be spelled out.
export const noteShortForm = (path, resolve) => shortForms.set(keyOf(path), resolve);

export const withMainKey = recipe("main key", (main) => (value, rest, intent) => {
  const isGroup = value instanceof Map;
  if (!rest.length) return { rest: isGroup && intent.value !== "" ? [main] : [] };
  return { rest, spelled: !isGroup && value !== undefined && new Map([[main, value]]) };
});

const atItsPlace = recipe("at its place", (path, resolvers, intent) => (now) => {
  const present = now.path(path);
  if (!present) return null;
  const edits = [];
  let rest = [];
  for (let last = present.length - 1; last >= 0; last--) {
    const [holder, resolve] = [present.slice(0, last + 1), resolvers[last]];
    const found = resolve ? prepared(resolve)(valueAt(holder), rest, intent) : { rest };
    if (found.spelled) edits.unshift({ do: "put", path: holder, value: found.spelled });
    rest = [present[last], ...found.rest];
  }
  const own = intent.recipe ? prepared(intent)(valueAt(rest), now, rest) : intent;
  return own && [...edits, ...[own].flat().map((each) => ({ path: rest, ...each }))];
});

// `intent` may be a recipe for a function of the value as it is when the edit's turn comes.
export function change(path, intent, options) {
  const resolvers = path.map((_, last) => shortForms.get(keyOf(path.slice(0, last + 1))));
  const isDirect = !resolvers.some(Boolean) && !intent.recipe;
  const request = isDirect ? { path, ...intent } : atItsPlace(path, resolvers, plain(intent));
  return edit(request, { field: path, ...options });
}

export const set = (path, value, more) => change(path, { do: "set", value, ...more });
export const remove = (path) => edit({ do: "delete", path }, { field: path.slice(0, -1) });
export const rename = (path, name) => edit({ do: "rename", path, name }, { field: path });
