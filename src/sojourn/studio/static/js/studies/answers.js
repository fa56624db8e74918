// What has been typed into the studies' forms. It outlasts a reload, but not opening another model.

import { notify, state, subscribe } from "../store.js";

let kept = JSON.parse(sessionStorage.answers ?? "{}");

// Anything that JSON can hold, under a name such as a study's.
export const answersOf = (name) => (kept[name] ??= {});

// Wraps a handler that changes them.
export const changing = (handler) => (...values) => {
  handler(...values);
  sessionStorage.answers = JSON.stringify(kept);
  notify();
};

let opened = 0;
subscribe(() => {
  if (opened && opened !== state.opened) {
    kept = {};
    sessionStorage.removeItem("answers");
  }
  opened = state.opened;
});
