// Carries the pinned baseline over a reload.

import { pin, runs } from "../runner.js";
import { packed, revived, state, subscribe } from "../store.js";

const KEY = "baseline";

// It belongs to one model in one studio, whose seed it was run with.
const place = () => `${location.pathname} ${state.path}`;

function keep() {
  if (!state.opened) return;
  sessionStorage.removeItem(KEY); // if there is no room for the new, the old must not come back
  if (!runs.baseline) return;
  const { baseline, draft, files, data } = runs.baseline;
  const pinned = { baseline, draft, files, data: packed(data) };
  sessionStorage.setItem(KEY, JSON.stringify({ place: place(), pinned }));
}

let kept = JSON.parse(sessionStorage.getItem(KEY));
subscribe(() => {
  if (!kept || !state.opened) return;
  const { place: where, pinned } = kept;
  kept = null;
  if (where === place()) pin({ ...pinned, data: revived(pinned.data) });
});

addEventListener("pagehide", keep);
document.addEventListener("visibilitychange", () => document.hidden && keep());
