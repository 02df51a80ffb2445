// One hit: its title, where it is, its main fields, and its snippet.

import { documentLink } from "./address.js";
import { counted, element } from "./dom.js";
import { fieldName } from "./filters.js";

const MAIN_FIELDS = 5, LONGEST_VALUE = 48;

export function hitItem(hit, servesFiles, explain) {
  const fields = fieldTexts(hit.fields).filter(([, text]) => text.length <= LONGEST_VALUE);
  const title = pieces(hit.marked_title);
  return element("li", { class: "hit" },
    element("h2", {}, documentLink({ ...hit, title: hit.title ? title : titleOf(hit) }, { class: "step" })),
    element("p", { class: "where" },
      hasOwnId(hit) && hit.title && element("code", {}, hit.id),
      element("span", {}, hit.location),
      hit.stale && element("span", { class: "stale" }, "changed since it was indexed")),
    element("p", { class: "snippet", dir: "auto" }, hit.marked_snippet.length ? pieces(hit.marked_snippet) : marked(hit)),
    element("div", { class: "extras" },
      fieldList(fields.slice(0, MAIN_FIELDS)),
      servesFiles && hasOriginal(hit) && originalLink(hit),
      hit.copies.length > 0 && copies(hit.copies),
      explain && why(hit, explain)));
}

/** A record's id comes from its data. Other ids only repeat the path. */
export const hasOwnId = ({ id, path }) => !path || !id.startsWith(path);

export const titleOf = (hit) => hit.title || (hasOwnId(hit) ? hit.id : hit.path.split("/").at(-1));

/** The server gives out no archive, which may hold more than was indexed. */
export const hasOriginal = ({ path }) => path && !/\.(zip|tar(\.\w+)?|tgz|tbz2|txz)$/i.test(path);

export function originalLink({ id, page, anchor }) {
  const href = `file?${new URLSearchParams({ id })}${page ? `#page=${page}` : anchor ? `#${anchor}` : ""}`;
  return element("a", { class: "original", href, target: "_blank" }, "Open original");
}

/** Pair each field's name with its value as text. A time of day is more than a glance needs. */
export function fieldTexts(fields, prefix = "") {
  return Object.entries(fields).flatMap(([name, value]) => {
    if (value?.constructor === Object) return fieldTexts(value, `${prefix}${name}.`);
    const members = [value ?? []].flat().map((member) => (typeof member === "object" ? JSON.stringify(member) : member));
    const text = members.join(", ").replace(/^(\d{4}-\d\d-\d\d)T[\d:.+Z-]+$/, "$1");
    return text ? [[prefix + name, text]] : [];
  });
}

export const fieldList = (fields) =>
  fields.length > 0 && element("dl", { class: "fields" }, fields.map(([name, text]) =>
    element("div", {}, element("dt", {}, fieldName(name)), element("dd", { dir: "auto" }, text))));

const pieces = (nodes) => nodes.map((piece) => (piece.tag ? element("mark", {}, piece.children) : piece));

function marked({ snippet, marks }) {
  const characters = [...snippet]; // marks count code points
  const cuts = [0, ...marks.flat(), characters.length];
  return cuts.slice(1).map((end, order) => {
    const text = characters.slice(cuts[order], end).join("");
    return order % 2 ? element("mark", {}, text) : text;
  });
}

const copies = (ids) =>
  element("details", { class: "copies" },
    element("summary", {}, counted(ids.length, "copy", "copies")),
    element("ul", {}, ids.map((id) => element("li", {}, documentLink({ id })))));

/** Explanations cost more than a search, so they are fetched when one is opened. */
function why(hit, explain) {
  const body = element("div");
  const shares = (label, words = []) =>
    words.length > 0 && element("p", {}, `${label}: `, words.map(({ word, share }) => `${word} ${Math.round(100 * share)}%`).join(", "));
  async function ontoggle() {
    const explanation = await explain(hit.id).catch(() => null);
    body.replaceChildren(element("div", {},
      shares("Words of your query", explanation?.matched),
      shares("Related words", explanation?.related),
      element("p", {}, `Score ${hit.score.toFixed(2)}, cosine ${hit.cosine.toFixed(2)}`)));
  }
  return element("details", { class: "why", ontoggle }, element("summary", {}, "Why this hit"), body);
}
