// The hits, or with no query all the documents that pass the filters.

import { address, refine, searchAddress } from "./address.js";
import { ask, filters, query, textOf, withoutCommands } from "./api.js";
import { box, counted, element, panelButton } from "./dom.js";
import { activeFilters, fieldName, filterPanel } from "./filters.js";
import { hitItem } from "./hit.js";
import { relatedWords } from "./related.js";

const PAGE = 20, MOST = 1000, TYPING_REST_MS = 250;
const MODES = { "": "Meaning, words", latent: "Meaning only", lexical: "Words only" };
const OPERATORS = {
  '"two words"': "a phrase",
  "-word": "without it",
  "word*": "words that start so",
  "one OR other": "either",
  "field:value": "a filter",
};

export async function listView(asked, signal, typed) {
  const q = textOf(asked).trim(), n = Math.min(Number(asked.get("n")) || PAGE, MOST);
  const sort = asked.get("sort") ? [["sort", asked.get("sort")]] : [];
  const parameters = [...query(asked), ...filters(asked), ...sort, ["n", n]];
  // A sentence encoder is too slow for each key, so it waits until the typing rests.
  if (typed) parameters.push(["encoder", "none"]);
  const found = await ask("browse", parameters, signal);
  let explained;
  const explain = async (id) => {
    explained ??= ask("browse", [...parameters, ["explain", true]], signal);
    return (await explained).hits.find((hit) => hit.id === id)?.explanation;
  };

  const items = found.hits.map((hit) => hitItem(hit, found.serves_files, q && explain));
  const summary = count(found, q);
  // A completion comes and goes with each key. On a line of its own it would make the hits jump.
  const changes = Object.entries(found.corrected);
  const isCompleted = changes.length === 1 && changes[0][1].startsWith(changes[0][0]) && q.toLowerCase().endsWith(changes[0][0]);
  const related = element("aside", { class: "side related", "aria-label": "Related" }, !q && operatorTips());
  const content = element("div", { class: "list" },
    element("section", { class: "results" },
      element("div", { class: "bar" },
        element("h1", {}, summary, isCompleted && element("span", {}, ` for “${respelled(q, found.corrected)}”`)),
        panelButton("filters", "Filters"),
        q && menu("Match", "mode", Object.entries(MODES), asked),
        menu("Sort", "sort", orders(found, q), asked)),
      activeFilters(asked),
      remarks(asked.get("q") ?? "", isCompleted ? { ...found, corrected: {} } : found).map((note) => element("p", { class: "note" }, note)),
      items.length ? element("ol", { class: "hits" }, items) : nothing(q, filters(asked).length),
      found.has_more && more(n, items.length)),
    filterPanel(asked, found.facets),
    related);
  return {
    title: q,
    status: summary,
    content,
    isDraft: typed && found.has_encoder,
    // After "Show more", the focus goes to the first hit that is new.
    arrive({ isReturn, focused }) {
      const [, before] = focused?.match(/^after (\d+)$/) ?? [];
      if (before && !isReturn) (items[before] ?? items.at(-1))?.querySelector("a").focus({ preventScroll: true });
    },
    linger: () => q && setTimeout(async () => related.append(await relatedWords(found.words.join(" "), signal, q)), TYPING_REST_MS),
  };
}

const operatorTips = () =>
  box("In a query", Object.entries(OPERATORS).map(([form, meaning]) => [element("code", {}, form), " ", element("small", {}, meaning)]));

function count({ total, is_exact }, q) {
  if (!total) return q ? "No hits" : "No documents";
  return `${is_exact ? "" : "About "}${counted(total, q ? "hit" : "document")}`;
}

function menu(label, name, choices, asked) {
  const chosen = asked.get(name) ?? "";
  const all = choices.some(([value]) => value === chosen) ? choices : [...choices, [chosen, chosen]];
  return element("select", { "aria-label": label, "data-key": name, onchange: ({ target }) => refine({ [name]: target.value }) },
    all.map(([value, text]) => element("option", { value, selected: value === chosen }, text)));
}

function orders({ sortable }, q) {
  const ends = { dates: ["newest", "oldest"], numbers: ["highest", "lowest"] };
  return [
    ["", q ? "Best match first" : "In order of id"],
    ...sortable.flatMap(([field, kind]) => [
      [`${field}:desc`, `${fieldName(field)}, ${ends[kind][0]} first`],
      [field, `${fieldName(field)}, ${ends[kind][1]} first`],
    ]),
    ["title", "Title, A to Z"],
  ];
}

/** Say how the query was read, wherever that is not as it was typed. */
function remarks(q, { corrected, suggestions, ignored, reading, notes }) {
  const link = (text, changes) => element("a", { href: searchAddress(changes) }, text);
  const [searched, suggested] = [corrected, suggestions].map((words) => respelled(q, words));
  return [
    searched !== q && ["Showing hits for ", link(searched, { q: searched }), ". ", link("Search as typed", { correct: false })],
    ignored.length > 0 && [
      `No document has ${ignored.slice(0, 5).map((word) => `“${word}”`).join(" or ")}. `,
      suggested !== q && ["Did you mean ", link(suggested, { q: suggested }), "?"],
    ],
    reading.length > 0 && `Read: ${reading.join("; ")}.`,
    ...notes.map(withoutCommands),
  ].filter(Boolean);
}

/** Replace whole words only, and never a part of a longer one. */
const respelled = (text, words) =>
  text.replace(/[\p{L}\p{M}\p{N}]+/gu, (word) => (Object.hasOwn(words, word.toLowerCase()) ? words[word.toLowerCase()] : word));

const nothing = (q, filterCount) =>
  element("p", { class: "nothing" },
    filterCount ? "Nothing passes these filters. Remove one to see more."
    : q ? "Try other words, or fewer of them." : "The index is empty.");

const more = (n, listed) =>
  n < MOST
    ? element("a", { class: "button more refines replaces", href: address({ n: Math.min(2 * n, MOST) }), "data-key": `after ${listed}` }, "Show more")
    : element("p", { class: "nothing" }, `These are the first ${MOST.toLocaleString()}. Add a word or a filter to reach the others.`);
