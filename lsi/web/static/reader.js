// One document, formatted and opened at the match, with its outline and what resembles it.

import { documentAddress, go, hitsAddress, note } from "./address.js";
import { ask, query } from "./api.js";
import { box, counted, element, panelButton, showPanel } from "./dom.js";
import { fieldList, fieldTexts, hasOriginal, hasOwnId, originalLink, titleOf } from "./hit.js";
import { relatedWords, similarDocuments, summary } from "./related.js";

// A document of fewer characters is read as quickly as its summary.
const SUMMARISED_LENGTH = 1500;
const TAGS = new Set(
  "a blockquote br code em h2 h3 h4 h5 h6 header hr li mark ol p pre s small strong table tbody td th thead tr ul".split(" "));

export async function readerView(asked, signal) {
  const place = [...asked].filter(([name]) => ["id", "passage", "at"].includes(name));
  const part = await ask("read", [...query(asked), ...place], signal);
  const title = titleOf(part);
  const text = element("div", { class: "text" }, part.blocks.map(build));
  const matches = matchControls(part, text);
  const original = part.serves_files && hasOriginal(part) && originalLink(part);
  const pages = part.pages.length > 1 && pageMenu(part, text);
  const headings = part.outline.map(({ heading, level, at }) => jumpLink(part, text, at, heading, `level-${Math.min(level, 4)}`));
  const isLong = part.length > SUMMARISED_LENGTH;
  const outline = (isLong || headings.length > 0) &&
    element("nav", { class: "side outline", "aria-label": "Contents" }, box("Contents", headings));
  const related = element("aside", { class: "side related", "aria-label": "Related" });
  const partLink = (label, at) => element("a", { class: "button more", href: documentAddress({ id: part.id, at }) }, label);

  const content = element("div", { class: "reader" },
    element("nav", { class: "tools", "aria-label": "Reader" },
      backLink(asked), matches.controls, pages, original,
      outline && panelButton("outline", "Contents"), panelButton("related", "Similar")),
    element("article", {},
      element("h1", { dir: "auto" }, title),
      element("p", { class: "where" },
        hasOwnId(part) && part.title && element("code", {}, part.id),
        element("span", {}, part.path, part.row > 0 && ` row ${part.row}`),
        part.stale && element("span", { class: "stale" }, "changed since it was indexed")),
      fieldList(fieldTexts(part.fields)),
      part.start > 0 && partLink("Earlier text", part.start - 1),
      text,
      part.stop < part.length && partLink("Later text", part.stop)),
    outline,
    related);

  function followScrolling() {
    const at = offsetOnScreen(text) ?? part.start;
    const [page] = part.pages.findLast(([, start]) => start <= at) ?? [];
    if (pages) pages.value = page;
    if (original && page) original.hash = `page=${page}`;
    const current = part.outline.findLastIndex((entry) => entry.at <= at);
    headings.forEach((link, order) => (link.ariaCurrent = order === current ? "location" : null));
  }
  return {
    title,
    status: title,
    content,
    arrive({ isReturn }) {
      const isAtMatch = matches.start(!isReturn, asked.has("at"));
      if (!isReturn && !isAtMatch && part.at > 0) blockAt(text, part.at)?.scrollIntoView();
      addEventListener("scroll", followScrolling, { signal });
      followScrolling();
    },
    async linger() {
      const words = part.words.join(" ") || title;
      related.append(...(await Promise.all([similarDocuments(part.id, signal), relatedWords(words, signal)])));
      if (isLong) outline.append(await summary(part.id, signal, (sentence) => jumpLink(part, text, sentence.start, sentence.text)));
    },
  };
}

/** Build the server's tree. Its headings go one level down, since the title is the page's first. */
function build(node) {
  if (typeof node === "string") return node;
  const tag = node.tag === "h1" ? "h2" : TAGS.has(node.tag) ? node.tag : "span";
  const attributes = { "data-at": node.at, start: node.start, class: node.is_title && "title" };
  if (/^(p|li|h\d|blockquote)$/.test(tag)) attributes.dir = "auto";
  if (tag === "table") attributes.tabindex = 0;
  if (node.href) Object.assign(attributes, { href: node.href, target: "_blank", rel: "noreferrer" });
  else if (node.id) attributes.href = documentAddress({ id: node.id });
  else if (node.q) attributes.href = hitsAddress({ q: node.q, n: null });
  return element(tag, attributes, node.children.map(build));
}

const offsetOf = (node) => Number(node.dataset.at);

const blockAt = (text, at) => [...text.querySelectorAll("[data-at]:not(mark)")].find((node, order, all) =>
  offsetOf(node) >= at || !all[order + 1] || offsetOf(all[order + 1]) > at);

/** Where the reader is: at the chosen match while that can be seen, and otherwise at the top. */
function offsetOnScreen(text) {
  const top = document.querySelector(".tools").getBoundingClientRect().bottom + 24;
  const current = text.querySelector("mark.current"), y = current?.getBoundingClientRect().top;
  if (y > top && y < innerHeight) return offsetOf(current);
  const first = [...text.children].find((block) => block.dataset.at && block.getBoundingClientRect().bottom > top);
  return first && offsetOf(first);
}

function jump(part, text, at) {
  if (at < part.start || at >= part.stop) return go(documentAddress({ id: part.id, at }));
  note({ at, passage: null });
  showPanel("");
  text.querySelector("mark.current")?.classList.remove("current");
  const block = blockAt(text, at);
  block?.scrollIntoView();
  return block;
}

function backLink(asked) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(hitsAddress(), { place: history.state?.origin });
  };
  const label = asked.get("view") === "map" ? "Back to the map" : asked.has("q") ? "Back to the hits" : "Back to the list";
  return element("a", { class: "button back", href: hitsAddress(), "aria-label": label, onclick }, "← Back");
}

function jumpLink(part, text, at, label, className) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const block = jump(part, text, at);
    block?.setAttribute("tabindex", -1);
    block?.focus({ preventScroll: true });
  };
  return element("a", { href: documentAddress({ id: part.id, at }), class: className, dir: "auto", onclick }, label);
}

function pageMenu(part, text) {
  const onchange = ({ target }) => jump(part, text, part.pages[target.selectedIndex][1]);
  return element("select", { "aria-label": "Page", onchange },
    part.pages.map(([page]) => element("option", { value: page }, `Page ${page}`)));
}

/** Previous and next match. Past either end they go on to another part, or around. */
function matchControls(part, text) {
  const marks = [...text.querySelectorAll("mark")], counter = element("output");
  const isWhole = part.start === 0 && part.stop === part.length;
  let current = -1;

  function choose(order, scroll = true) {
    marks[current]?.classList.remove("current");
    marks[(current = order)].classList.add("current");
    counter.value = `${order + 1} of ${marks.length.toLocaleString()}${isWhole ? "" : " here"}`;
    if (scroll) marks[order].scrollIntoView({ block: "center" });
  }
  function step(by) {
    // After a jump to a heading or a page, the next match is the next from there.
    const here = offsetOnScreen(text), isChosen = marks[current]?.matches(".current");
    const after = marks.filter((mark) => offsetOf(mark) < here).length;
    const next = isChosen ? current + by : after + Math.min(by, 0);
    const elsewhere = by > 0 ? part.later_match : part.earlier_match;
    if (!marks[next] && elsewhere !== null) return go(documentAddress({ id: part.id, passage: elsewhere }));
    if (!marks.length) return;
    choose((next + marks.length) % marks.length);
    note({ at: offsetOf(marks[current]), passage: null });
  }
  const button = (label, key, sign, by) =>
    element("button", { "aria-label": label, title: `${label} (${key})`, "aria-keyshortcuts": key, onclick: () => step(by) }, sign);

  counter.value = counted(marks.length, "match", "matches");
  return {
    controls: (marks.length > 0 || part.earlier_match !== null || part.later_match !== null) &&
      element("span", { class: "matches" }, counter, button("Previous match", "p", "↑", -1), button("Next match", "n", "↓", 1)),
    /** Choose the match that the document opens at, if it opens at one. */
    start(scroll, isExact) {
      const order = marks.findIndex((mark) => offsetOf(mark) + mark.textContent.length > part.at);
      const at = order >= 0 && offsetOf(marks[order]);
      const isHere = order >= 0 && (isExact ? at <= part.at : at < part.passage_stop);
      if (isHere) choose(order, scroll);
      return isHere;
    },
  };
}
