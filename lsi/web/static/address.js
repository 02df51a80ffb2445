// The address says what is shown. The history adds the place in it: how far scrolled, and the focus.

import { element } from "./dom.js";

export const FILTERS = ["where", "path", "exclude", "phrase", "without"];
const OF_THE_READER = { id: null, passage: null, at: null };

export function state() {
  // Bookmarks of version 1 may call a condition `rule`.
  const pairs = [...new URLSearchParams(location.search)];
  return new URLSearchParams(pairs.map(([name, value]) => [name === "rule" ? "where" : name, value]));
}

/** The present address with some changes. Each is one value, a list of them, or null for none. */
export function address(changes = {}) {
  const next = state();
  for (const [name, values] of Object.entries({ token: null, ...changes })) {
    next.delete(name);
    for (const value of [values ?? []].flat()) if (value !== "") next.append(name, value);
  }
  return next.size ? `?${next}` : "./";
}

/** The list or the map that the reader was opened from. */
export const hitsAddress = (changes) => address({ ...OF_THE_READER, ...changes });

/** The same, for another query or other filters. */
export const searchAddress = (changes) => hitsAddress({ n: null, ...changes });

export const documentAddress = (place) => address({ ...OF_THE_READER, ...place });

export const documentLink = ({ id, title, passage }, attributes = {}) =>
  element("a", {
    href: documentAddress({ id, passage: passage > 1 ? passage : null }),
    "data-key": `document ${id}`,
    dir: "auto",
    ...attributes,
  }, title || id);

/**
 * Show another address. A `refinement`, such as a filter, stays where it is on the screen.
 * `origin` is where the hits were left, for a reader's way back.
 */
export function go(href, { replace = false, refinement = false, place, typed = false } = {}) {
  const here = savePlace();
  const origin = state().has("id") ? history.state.origin : here;
  const next = { place: refinement ? here : place, origin };
  history[replace ? "replaceState" : "pushState"](next, "", href);
  dispatchEvent(new CustomEvent("navigated", { detail: { refinement, typed } }));
}

export const refine = (changes, options) => go(searchAddress(changes), { refinement: true, ...options });

/** Record what a view has already done by itself, such as zooming. */
export const note = (changes) => history.replaceState(history.state, "", address(changes));

export function savePlace() {
  const scrolled = [...document.querySelectorAll("main .side")].map((side) => side.scrollTop);
  const place = { top: scrollY, sides: scrolled, key: document.activeElement.dataset.key };
  // Until a view has arrived, the screen still shows the one before.
  if (!document.querySelector("main").matches("[aria-busy=true]") || !history.state) {
    history.replaceState({ ...history.state, place }, "");
  }
  return place;
}
