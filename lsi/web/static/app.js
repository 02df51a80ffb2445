// Keeps the form, the address and the view in step.

import { documentView } from "./document.js";
import { mapView } from "./map.js";
import { address, ask, element, state } from "./page.js";
import { results } from "./results.js";

const TYPING_MS = 120, MOST_FACETS = 6;
const [form, main, status] = ["form", "main", "#status"].map((name) => document.querySelector(name));
let request, timer;

async function render() {
  request?.abort();
  const { signal } = (request = new AbortController());
  const view = state().has("id") ? documentView : state().get("view") === "map" ? mapView : results;
  Object.assign(document.querySelector("#to-search"), { href: address({}), ariaCurrent: view === results ? "page" : null });
  Object.assign(document.querySelector("#to-map"), { href: address({ view: "map" }), ariaCurrent: view === mapView ? "page" : null });
  if (view === mapView) status.textContent = "Drawing the map…";
  const shown = await view(signal).catch((error) => ({ status: [error.message], isError: true }));
  if (signal.aborted) return;
  document.title = shown.title ? `${shown.title} · lsi` : "lsi";
  status.className = shown.isError ? "error" : "";
  status.replaceChildren(...shown.status.filter(Boolean));
  main.replaceChildren(...(shown.parts ?? []).filter(Boolean));
  if (shown.target) shown.target.scrollIntoView();
}

function fillForm() {
  for (const field of form.elements) {
    const values = state().getAll(field.name);
    const isOffered = (value) => !field.options || [...field.options].some((option) => option.value === value);
    field.value = values.find(isOffered) ?? "";
    if (field.value) field.closest("details")?.setAttribute("open", "");
  }
}

function submit(event) {
  const next = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  if (state().get("view") === "map" && event.target.name !== "q") next.set("view", "map");
  // Typing on refines one search, and leaves one step in the history.
  const isSameView = !state().has("id") && state().get("view") === next.get("view");
  history[isSameView ? "replaceState" : "pushState"](null, "", `?${next}`);
  clearTimeout(timer);
  timer = setTimeout(render, TYPING_MS);
}

form.oninput = submit;
form.onsubmit = (event) => event.preventDefault();
onpopstate = () => { fillForm(); render(); };

document.onclick = (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", link.href);
  if (!link.matches(".stay")) scrollTo(0, 0);
  main.focus({ preventScroll: true });
  onpopstate();
};

document.onkeydown = (event) => {
  const stops = [form.q, ...main.querySelectorAll(".hit > a")], place = stops.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = event.key === "/" && !event.target.matches("input") ? form.q : place >= 0 && stops[place + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
};

if (state().has("token")) history.replaceState(null, "", address({}));
onpopstate();
const { fields } = await ask("fields", {});
document.querySelector("#facets").append(...Object.entries(fields).slice(0, MOST_FACETS).map(([name, values]) =>
  element("label", {}, `${name} `, element("select", { name: "where" },
    element("option", { value: "" }, "any"),
    Object.entries(values).map(([value, count]) => element("option", { value: `${name}=${value}` }, `${value} (${count})`))))));
fillForm();
