// Making elements. Text only ever becomes text nodes, so no document can add markup or script.

/** Names that start with "on" are listeners, and the rest attributes. Blank children are left out. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

export const counted = (count, noun, plural = `${noun}s`) =>
  `${count.toLocaleString()} ${count === 1 ? noun : plural}`;

/** A titled block of a side column, unless it has nothing to show. */
export const box = (title, items, attributes = {}) =>
  items.length > 0 &&
  element("section", { class: "box" },
    element("h2", {}, title),
    element("ul", attributes, items.map((item) => element("li", {}, item))));

/** On a narrow screen side columns are hidden, and a button such as this one shows each. */
export const panelButton = (name, label) =>
  element("button", {
    class: `opens-${name}`,
    "data-key": `opens ${name}`,
    "data-opens": name,
    "aria-expanded": String(document.body.dataset.panel === name),
    onclick: () => showPanel(document.body.dataset.panel === name ? "" : name),
  }, label);

export function showPanel(name) {
  document.body.dataset.panel = name;
  for (const button of document.querySelectorAll("[data-opens]")) {
    button.ariaExpanded = button.dataset.opens === name;
  }
}

/** A control's `data-key` names it across renderings, so that it can keep the focus. */
export const keyed = (root, key) => key && root.querySelector(`[data-key="${CSS.escape(key)}"]`);

/** Replace what `root` holds, but build around a box that is being typed in. */
export function replaceAroundTyping(root, content) {
  let kept = document.activeElement;
  const fresh = element("div", {}, content);
  let twin = root.contains(kept) && kept.matches(".typed") && keyed(fresh, kept.dataset.key);
  if (!twin) return root.replaceChildren(...fresh.childNodes);
  for (; kept !== root; [kept, twin] = [kept.parentNode, twin.parentNode]) {
    for (const node of [...kept.parentNode.childNodes]) if (node !== kept) node.remove();
    while (twin.parentNode.firstChild !== twin) kept.before(twin.parentNode.firstChild);
    while (twin.parentNode.lastChild !== twin) kept.after(twin.parentNode.lastChild);
  }
}
