// What is shown beside a view once it has arrived. The view stands without any of it.

import { address, searchAddress } from "./address.js";
import { ask } from "./api.js";
import { box, element } from "./dom.js";
import { titleOf } from "./hit.js";

/** Words like those of `text`. A click searches for one, after the words in `kept`. */
export async function relatedWords(text, signal, kept = "") {
  const { terms = [] } = await ask("terms", { q: text, n: 12 }, signal).catch(() => ({}));
  const chip = ({ term }) => element("a", { class: "chip", href: searchAddress({ q: `${kept} ${term}`.trim() }) }, term);
  return box("Related words", terms.map(chip), { class: "chips" }) || "";
}

/** The search's filters say what was looked for, and not what a document may resemble. */
export async function similarDocuments(id, signal) {
  const { hits = [] } = await ask("similar", { id, n: 8, distinct: true }, signal).catch(() => ({}));
  const item = (hit) => [
    element("a", { href: address({ id: hit.id, passage: null, at: null }), "data-key": `document ${hit.id}`, dir: "auto" }, titleOf(hit)),
    element("small", {}, hit.path && !hit.row ? hit.path : hit.id),
  ];
  return box("Similar documents", hits.map(item), { class: "similar" }) || "";
}

export async function summary(id, signal, link) {
  const { sentences = [] } = await ask("read_summary", { id }, signal).catch(() => ({}));
  return box("Summary", sentences.map(link), { class: "summary" }) || "";
}
