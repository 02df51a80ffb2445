// The map's view: the plot, and beside it the same in words: the hits, and each subject's documents.

import { address, documentLink, go, note } from "./address.js";
import { ask, filters, query } from "./api.js";
import { box, counted, element } from "./dom.js";
import { activeFilters } from "./filters.js";
import { colour, Plot } from "./plot.js";

const LIT = 50, PAGE = 100, ZOOM_REST_MS = 150;

/** The points last fetched. While only the query changes, they stay. */
let last = {};

export async function mapView(asked, signal) {
  const q = (asked.get("q") ?? "").trim(), group = asked.has("group") ? Number(asked.get("group")) : null;
  const narrowed = filters(asked), key = JSON.stringify(narrowed);
  const n = Number(asked.get("n")) || PAGE;
  if (last.key !== key || !document.querySelector(".map")) last = { key, map: await ask("map", narrowed, signal) };
  const [lit, members] = await Promise.all([
    q && ask("map", [...query(asked), ...narrowed, ["n", LIT]], signal),
    group !== null && wholeGroup(group, n, narrowed, signal),
  ]);
  const fresh = lit || members;
  if (fresh && String([fresh.documents, fresh.groups]) !== String([last.map.documents, last.map.groups])) {
    last = { key, map: await ask("map", narrowed, signal) };
  }
  const { documents, groups, sizes, points } = last.map, hits = lit ? lit.points : null;

  let timer;
  const plot = new Plot({ points, groups, hits, group }, asked.get("zoom"), {
    open: (point) => {
      note({ zoom: plot.zoom });
      go(documentLink(point).href);
    },
    moved: () => {
      clearTimeout(timer);
      timer = setTimeout(() => signal.aborted || noteZoom(plot), ZOOM_REST_MS);
    },
  });
  const summary = points.length < documents
    ? `${points.length.toLocaleString()} of ${counted(documents, "document")}`
    : counted(documents, "document");
  const subject = (label, order) => sizes[order] > 0 && [
    subjectLink(label, order, sizes[order], order === group),
    order === group && memberList(members, sizes[order], n),
  ];
  const content = element("div", { class: "map" },
    plot.element,
    element("aside", { class: "side", "aria-label": "On the map" },
      element("h1", {}, summary),
      element("p", { class: "hint" }, "Near points are alike. Zoom in to read them, and click one to open it."),
      activeFilters(asked),
      hits && (box(hits.length < LIT ? counted(hits.length, "hit") : `The best ${LIT} hits`, hits.map((hit) => pointLink(hit, plot)), { class: "lit" })
        || element("p", { class: "note" }, "No hits.")),
      box("Subjects", groups.map(subject).filter(Boolean), { class: "subjects" })));
  return { title: q ? `${q} · Map` : "Map", status: hits ? `${counted(hits.length, "hit")} lit` : summary, content };
}

mapView.patience = "Laying out the map. This is done once, and again when the index changes.";

/** The server lists a thousand at a time. */
async function wholeGroup(group, n, narrowed, signal) {
  const page = (skip) => ask("map", [...narrowed, ["group", group], ["skip", skip], ["n", Math.min(n - skip, 1000)]], signal);
  const found = await page(0);
  while (found.points.length < Math.min(n, found.sizes[group])) {
    const { points } = await page(found.points.length);
    if (!points.length) break;
    found.points.push(...points);
  }
  return found;
}

/** Every link on the page carries the zoom, so that it is there on coming back. */
function noteZoom({ zoom }) {
  note({ zoom });
  for (const link of document.querySelectorAll(".map a")) {
    const target = new URL(link.href);
    if (zoom) target.searchParams.set("zoom", zoom);
    else target.searchParams.delete("zoom");
    link.href = target;
  }
}

function dot(group) {
  const node = element("i", { class: "dot" });
  node.style.background = colour(group);
  return node;
}

function pointLink(point, plot) {
  const [show, hide] = [point, null].map((target) => () => plot.pointAt(target));
  return [dot(point.group), documentLink(point, { class: "step", onfocus: show, onpointerenter: show, onblur: hide, onpointerleave: hide })];
}

const subjectLink = (label, order, size, isOpen) =>
  element("a", {
    class: "subject refines",
    href: address({ group: isOpen ? null : order, n: null }),
    "data-key": `group ${order}`,
    "aria-expanded": String(isOpen),
  }, dot(order), element("span", {}, label || "Other"), element("small", {}, size.toLocaleString()));

const memberList = ({ points }, size, n) =>
  element("ul", { class: "members" },
    points.map((point) => element("li", {}, documentLink(point, { "data-key": `member ${point.id}` }))),
    points.length < size && element("li", {},
      element("a", { class: "button refines replaces", href: address({ n: 4 * n }), "data-key": "more" }, "Show more")));
