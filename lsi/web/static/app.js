// Keeps the address, the search box and the view in step.

import { go, hitsAddress, note, savePlace, searchAddress, state } from "./address.js";
import { keyed, replaceAroundTyping, showPanel } from "./dom.js";
import { failureView } from "./failures.js";
import { listView } from "./list.js";
import { mapView } from "./map.js";
import { readerView } from "./reader.js";

const SLOW_MS = 2000, DRAFT_MS = 400, SCROLL_REST_MS = 150, MOST_PENDING = 3;
const [main, input, waiting, status] = ["main", "#query", "#waiting", "#status"]
  .map((selector) => document.querySelector(selector));

/** The requests not yet answered, oldest first, and the one whose answer is on the screen. */
let pending = [], shown;
let slowTimer, scrollTimer;

const viewOf = (asked) => (asked.has("id") ? readerView : asked.get("view") === "map" ? mapView : listView);

/**
 * A view is a function from an address to { title, status, content }, and perhaps `arrive` to
 * scroll to its start and `linger` to fetch what can wait. One that `isDraft` is asked again.
 */
async function render({ refinement = false, typed = false } = {}) {
  const asked = state(), view = viewOf(asked), request = new AbortController();
  // The answers to earlier keys are still worth showing, until a later one has come.
  cancel(typed ? pending.length - MOST_PENDING : pending.length);
  pending.push(request);
  if (!typed) input.value = asked.get("q") ?? "";
  showTabs(asked);
  showWaiting(view.patience);

  const result = await view(asked, request.signal, typed).catch((error) => failureView(error, asked, retry));
  if (request.signal.aborted) return;
  cancel(pending.indexOf(request));
  shown?.abort();
  shown = pending.shift();
  show(result, refinement, typed);
  showWaiting();
  if (!result.isDraft) result.linger?.();
  else setTimeout(() => shown === request && !pending.length && render({ refinement: true }), DRAFT_MS);
}

function cancel(count) {
  for (const request of pending.splice(0, Math.max(count, 0))) request.abort();
}

const retry = () => render();

function show({ title, status: summary, content, arrive }, refinement, typed) {
  const focused = document.activeElement.dataset.key, place = history.state?.place;
  document.title = title ? `${title} · lsi` : "lsi";
  status.textContent = summary;
  if (refinement) replaceAroundTyping(main, content);
  else main.replaceChildren(content);
  if (!refinement) showPanel("");

  const key = refinement ? focused : place?.key;
  const target = keyed(main, key);
  if (target) target.focus({ preventScroll: true });
  else if (key === "query" && !typed) input.focus();
  else if (document.activeElement === document.body || !(typed || document.activeElement === input)) {
    main.focus({ preventScroll: true });
  }
  scrollTo(0, typed ? 0 : (place?.top ?? 0));
  main.querySelectorAll(".side").forEach((side, order) => (side.scrollTop = place?.sides[order] ?? 0));
  arrive?.({ isReturn: Boolean(place) && !refinement, focused });
}

function showTabs(asked) {
  for (const [id, view] of [["to-list", null], ["to-map", "map"]]) {
    const tab = document.getElementById(id);
    tab.href = searchAddress({ view, group: null, zoom: null });
    tab.ariaCurrent = asked.get("view") === view && !asked.has("id") ? "page" : null;
  }
}

function showWaiting(patience = "Still waiting for the server. Press Enter to try again.") {
  const isWaiting = pending.length > 0;
  if (isWaiting && main.ariaBusy === "true") return;
  main.ariaBusy = isWaiting;
  waiting.textContent = "";
  clearTimeout(slowTimer);
  if (isWaiting) slowTimer = setTimeout(() => (waiting.textContent = patience), SLOW_MS);
}

input.dataset.key = "query";
input.oninput = () => {
  // Typing on refines one search, and leaves one step in the history.
  const replace = !state().has("id") && (state().has("q") || !input.value);
  const href = searchAddress({ q: input.value, correct: null, group: null, zoom: null });
  go(href, { replace, typed: true, refinement: true });
};

input.form.onsubmit = (event) => {
  event.preventDefault();
  if (state().has("id") && !main.querySelector(".failure")) go(hitsAddress());
  else render({ refinement: true });
};

document.onclick = (event) => {
  if (!event.target.closest(".side, [data-opens]")) showPanel("");
  const link = event.target.closest("a[href]:not([target])");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  link.focus({ preventScroll: true }); // Safari gives a clicked link no focus
  go(link.href, { refinement: link.matches(".refines"), replace: link.matches(".replaces") });
};

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const stops = [input, ...main.querySelectorAll(".step")], place = stops.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const isTyping = event.target.matches("input:not([type=checkbox]), select");
  const next = event.key === "/" && !isTyping ? input : place >= 0 && stops[place + step];
  const shortcut = !isTyping && main.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (next) next.focus();
  else if (shortcut) shortcut.click();
  else if (event.key === "Escape" && document.body.dataset.panel) showPanel("");
  else if (event.key === "Enter" && event.target.matches("main, body")) render({ refinement: true });
  else return;
  event.preventDefault();
  if (event.key === "/" && next) input.select();
};

history.scrollRestoration = "manual";
addEventListener("navigated", (event) => render(event.detail));
addEventListener("popstate", () => render());
addEventListener("scroll", () => {
  clearTimeout(scrollTimer);
  scrollTimer = setTimeout(savePlace, SCROLL_REST_MS);
});
addEventListener("beforeunload", savePlace); // a reload may come before the scrolling rests

note({});
if (!state().has("id")) input.focus();
render();
