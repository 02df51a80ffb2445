// What every view shares. The address holds all the state, and text only ever becomes text nodes.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const state = () => new URLSearchParams(location.search);

/** The address of another view, with the present query and filters. */
export function address(changes) {
  const next = state();
  for (const name of ["view", "id", "passage", "n", "token"]) next.delete(name);
  for (const [name, value] of Object.entries(changes)) next.set(name, value);
  return `?${next}`;
}

export const link = (text, changes) => element("a", { href: address(changes) }, text);

export const documentLink = (hit) =>
  link(hit.title || hit.id, { id: hit.id, passage: hit.passage ?? 1 });

/** The address's filters, as the API takes them. */
export const filters = () =>
  [...state()]
    .map(([name, value]) => [name === "rule" ? "where" : name, value])
    .filter(([name]) => ["where", "path", "phrase", "without"].includes(name));

export async function ask(route, parameters, signal) {
  const response = await fetch(`api/${route}?${new URLSearchParams(parameters)}`, { signal });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
