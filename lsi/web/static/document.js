// One document, opened at a passage, with similar ones beside it.

import { ask, documentLink, element, filters, link, state } from "./page.js";

const AROUND = 25;

export async function documentView(signal) {
  const id = state().get("id"), here = Number(state().get("passage")) || 1;
  const span = `${Math.max(here - AROUND, 1)}-${here + AROUND}`;
  const [excerpt, similar] = await Promise.all([
    ask("get", { id, passages: span }, signal),
    ask("similar", [["id", id], ["n", 8], ...filters()], signal),
  ]);
  const first = excerpt.passages[0].number, last = excerpt.passages.at(-1).number;
  const isLong = excerpt.passage_count > 1;
  const passages = excerpt.passages.map(({ number, location, text }) =>
    element("div", { className: isLong && number === here ? "passage here" : "passage", dir: "auto" },
      isLong && element("div", { className: "where" }, location), text.trim()));
  const fields = Object.entries(excerpt.fields).map(([name, value]) => `${name}: ${value}`);
  return {
    title: excerpt.title || id,
    status: [state().get("q") && link("← Back to the hits", {})],
    target: here > 1 && passages[here - first],
    parts: [
      element("article", {},
        element("h1", {}, excerpt.title || id),
        element("div", { className: "where" }, [isLong ? id : excerpt.location || id, ...fields].join(" · ")),
        first > 1 && link("Earlier passages", { id, passage: first - 1 }),
        passages,
        last < excerpt.passage_count && link("Later passages", { id, passage: last + 1 })),
      element("aside", {}, element("h2", {}, "Similar documents"),
        element("ul", {}, similar.hits.map((hit) => element("li", {}, documentLink(hit))))),
    ],
  };
}
