// The filters: facets with their counts, boxes for ranges and words, and a chip for each active one.

import { FILTERS, refine, searchAddress, state } from "./address.js";
import { element } from "./dom.js";

const LISTED = 6;
const NAMES = { dir: "Folder", ext: "File type" };
const TEXT_FILTERS = {
  phrase: ["Has the phrase", "exact words"],
  without: ["Lacks the words", "any of these"],
  path: ["In the files", "notes/*.md"],
  exclude: ["Not in the files", "drafts"],
};
const RELATIONS = { "=": ":", "==": ":", "!=": " is not", ">=": " from", "<=": " up to", ">": " over", "<": " under", "~=": " has" };
const PERIODS = { "1d": "Past day", "7d": "Past week", "30d": "Past month", "365d": "Past year" };

/** The fields whose long lists were opened. */
const expanded = new Set();

export const fieldName = (field) =>
  Object.hasOwn(NAMES, field) ? NAMES[field] : field.replaceAll("_", " ").replace(/^./, (letter) => letter.toUpperCase());

const same = (one, other) => one.toLowerCase() === other.toLowerCase();

/** What follows `start` in the conditions that begin with it. */
const valuesAfter = (asked, start) =>
  asked.getAll("where").filter((text) => same(text.slice(0, start.length), start)).map((text) => text.slice(start.length));

/** Drop the conditions that pass a test, and add another. */
const change = (isDropped, added, options) =>
  refine({ where: [...state().getAll("where").filter((text) => !isDropped(text)), added ?? []].flat() }, options);

export function activeFilters(asked) {
  const active = [...asked].filter(([name, value]) => FILTERS.includes(name) && value);
  const chip = ([name, value]) => {
    const href = searchAddress({ [name]: asked.getAll(name).filter((other) => other !== value) });
    const text = name === "where" ? describe(value) : `${TEXT_FILTERS[name][0]}: ${value}`;
    return element("a", { class: "chip active refines", href, "aria-label": `Remove the filter ${text}` }, text);
  };
  const none = Object.fromEntries(FILTERS.map((name) => [name, null]));
  return active.length > 0 && element("p", { class: "chips" },
    active.map(chip),
    active.length > 1 && element("a", { class: "refines", href: searchAddress(none) }, "Clear all"));
}

function describe(condition) {
  const [, field, relation, value] = condition.match(/^(.+?)(!=|<=|>=|~=|==?|<|>)(.*)$/s) ?? [];
  if (relation === ">=" && Object.hasOwn(PERIODS, value)) return `${fieldName(field)}: ${PERIODS[value].toLowerCase()}`;
  return field ? `${fieldName(field)}${RELATIONS[relation]} ${value}` : condition;
}

export const filterPanel = (asked, facets) =>
  element("aside", { class: "side filters", "aria-label": "Filters" },
    facets.map((facet) =>
      element("fieldset", { class: "box" },
        element("legend", {}, fieldName(facet.field)),
        { values: valueList, dates: dateRange, numbers: numberRange }[facet.kind](asked, facet))),
    element("fieldset", { class: "box" },
      element("legend", {}, "Words"),
      Object.keys(TEXT_FILTERS).map((name) => textBox(asked, name))));

const option = (key, label, count, checked, onchange, isPath) =>
  element("label", { class: "option", title: label },
    element("input", { type: "checkbox", "data-key": key, checked, onchange }),
    isPath ? element("span", { class: "path" }, element("bdi", {}, label)) : element("span", { dir: "auto" }, label),
    element("small", {}, count.toLocaleString()));

function valueList(asked, { field, counts, distinct }) {
  const chosen = valuesAfter(asked, `${field}=`), isChosen = (value) => chosen.some((other) => same(other, value));
  const unmatched = chosen.filter((value) => !counts.some(([other]) => same(other, value)));
  const all = [...counts, ...unmatched.map((value) => [value, 0])];
  const isOpen = expanded.has(field), isLong = all.length > LISTED + 1;
  const listed = all.filter(([value], order) => isOpen || !isLong || order < LISTED || isChosen(value));
  const toggle = () => {
    if (!expanded.delete(field)) expanded.add(field);
    refine({ n: state().get("n") }, { replace: true });
  };
  return [
    listed.map(([value, count]) => {
      const condition = `${field}=${value}`;
      return option(condition, value, count, isChosen(value), ({ target }) =>
        change((text) => same(text, condition), target.checked ? condition : null), field === "dir");
    }),
    // Only the commonest values are sent, so a rare one has to be typed.
    isOpen && distinct > counts.length && element("input", {
      "aria-label": `Another value of ${field}`,
      placeholder: "Another value, then Enter",
      onchange: ({ target }) => target.value && change(() => false, `${field}=${target.value}`),
    }),
    isLong && element("button", { class: "plain", "data-key": `more ${field}`, onclick: toggle },
      isOpen ? "Fewer" : `${(Math.max(distinct, all.length) - listed.length).toLocaleString()} more`),
  ];
}

function dateRange(asked, { field, counts }) {
  const start = `${field}>=`, [since] = valuesAfter(asked, start);
  const periods = counts.filter(([period, count]) => count || period === since).map(([period, count]) =>
    option(start + period, PERIODS[period], count, period === since, ({ target }) =>
      change((text) => text.startsWith(start), target.checked ? start + period : null)));
  // A year is 0002, then 0020, while its digits are typed.
  return [periods, range(asked, field, { type: "date", min: "1000-01-01", max: "9999-12-31" })];
}

const numberRange = (asked, { field, bounds }) =>
  range(asked, field, { type: "number", step: "any" }, bounds);

function range(asked, field, attributes, placeholders = []) {
  const bound = ([label, start], order) => {
    const [value] = valuesAfter(asked, start).filter((text) => !Object.hasOwn(PERIODS, text));
    const oninput = ({ target }) => {
      const replace = valuesAfter(state(), start).length > 0;
      if (target.validity.valid) change((text) => text.startsWith(start), target.value ? start + target.value : null, { replace });
    };
    return element("label", {}, element("span", {}, label),
      element("input", { ...attributes, class: "typed", "data-key": start, value, placeholder: placeholders[order], oninput }));
  };
  return element("div", { class: "range" }, [["From", `${field}>=`], ["To", `${field}<=`]].map(bound));
}

function textBox(asked, name) {
  const [label, placeholder] = TEXT_FILTERS[name];
  // A filter of nothing but punctuation is one that is still being typed.
  const oninput = ({ target: { value } }) =>
    refine({ [name]: [/[\p{L}\p{N}]/u.test(value) ? value : "", ...state().getAll(name).slice(1)] }, { replace: state().has(name) });
  return element("label", { class: "text" }, label,
    element("input", { class: "typed", "data-key": name, value: asked.get(name), placeholder, oninput }));
}
