// The list of hits, and related words beside it.

import { ask, counted, documentLink, element, filters, link, state } from "./page.js";

const PAGE = 20, MOST = 1000;

export async function results(signal) {
  const q = state().get("q") || state().get("phrase") || "";
  if (!q.trim()) {
    const info = await ask("info", {}, signal);
    return { status: [`${counted(info.documents, "document")}. Type to search them, or open the map.`] };
  }
  const n = Number(state().get("n")) || PAGE, mode = state().get("mode") || "hybrid";
  const [found, related] = await Promise.all([
    ask("search", [["q", q], ["n", n], ["mode", mode], ["explain", true], ...filters()], signal),
    ask("terms", { q, n: 12 }, signal),
  ]);
  const hasMore = found.hits.length === n;
  const words = related.terms.map(({ term }) => element("li", {}, link(term, { q: `${q.trim()} ${term}` })));
  return {
    title: q,
    status: [summary(found.hits.length, hasMore), ...unknownWords(q, found)],
    parts: [
      element("section", {},
        element("ol", {}, found.hits.map(hitItem)),
        hasMore && n < MOST && Object.assign(link("Show more", { n: Math.min(2 * n, MOST) }), { className: "stay" })),
      words.length && element("aside", {}, element("h2", {}, "Related words"), element("ul", { className: "words" }, words)),
    ],
  };
}

function summary(count, hasMore) {
  return count ? `${hasMore ? "The best " : ""}${counted(count, "hit")}.` : "No hits.";
}

function unknownWords(q, { ignored, suggestions }) {
  return ignored.slice(0, 5).flatMap((word) => {
    const close = Object.hasOwn(suggestions, word) && suggestions[word];
    const mended = close && link(close, { q: q.toLowerCase().replace(word, close) });
    return [` No document has “${word}”.`, ...(close ? [" Did you mean ", mended, "?"] : [])];
  });
}

function hitItem(hit) {
  const shares = (label, words) =>
    words.length && element("p", {}, `${label}: `, words.map(({ word, share }) => `${word} ${Math.round(100 * share)}%`).join(", "));
  return element("li", { className: "hit" },
    documentLink(hit),
    element("div", { className: "where" }, hit.location || hit.id,
      hit.stale && element("span", { className: "stale" }, " · changed since it was indexed")),
    element("p", { dir: "auto" }, marked(hit)),
    element("details", { className: "why" },
      element("summary", {}, "Why this hit"),
      shares("Words of your query", hit.explanation.matched),
      shares("Related words", hit.explanation.related),
      element("p", {}, `Score ${hit.score.toFixed(2)}, cosine ${hit.cosine.toFixed(2)}`)));
}

function marked({ snippet, marks }) {
  const characters = [...snippet]; // marks count code points
  const cuts = [0, ...marks.flat(), characters.length];
  return cuts.slice(1).map((end, place) => {
    const text = characters.slice(cuts[place], end).join("");
    return place % 2 ? element("mark", {}, text) : text;
  });
}
