// Asking the server, and saying in a web user's words what went wrong.

import { FILTERS } from "./address.js";

export class Failure extends Error {
  constructor(title, advice, status = 0) {
    super(title);
    Object.assign(this, { advice, status });
  }
}

export async function ask(route, parameters, signal) {
  let response, answer;
  try {
    response = await fetch(`api/${route}?${new URLSearchParams(parameters)}`, { signal });
    answer = await response.json();
  } catch {
    if (!response) {
      throw new Failure("The server cannot be reached", "It may have been stopped, or the connection lost.");
    }
  }
  if (response.ok && answer) return answer;
  throw failure(response.status, answer?.error);
}

function failure(status, cause) {
  if (typeof cause !== "string") {
    const advice = `What came back was not an answer from lsi (HTTP ${status}). It may be restarting.`;
    return new Failure("The server did not answer properly", advice, status);
  }
  const title = { 404: "Nothing is here", 503: "The index cannot be read just now" }[status];
  return new Failure(title ?? "That cannot be searched", withoutCommands(cause), status);
}

/** The API's messages are also the terminal's. Its options mean nothing here. */
export function withoutCommands(message) {
  const [first, ...rest] = message.split(/(?<=\.) (?=[A-Z]|lsi )/);
  const advice = rest.filter((sentence) => !/\blsi [a-z]| --[a-z]/.test(sentence));
  return [first.replace(/^--where /, "The filter ").replace(/^--?(?=[a-z])/, ""), ...advice].join(" ");
}

/** An address's filters, as the API takes them. Each word to be left out is a filter of its own. */
export const filters = (state) =>
  [...state]
    .filter(([name, value]) => FILTERS.includes(name) && value.trim())
    .flatMap(([name, value]) =>
      name === "without"
        ? (value.match(/"[^"]+"|[^\s",]+/g) ?? []).map((word) => [name, word])
        : [[name, value]]);

/** What is searched for. With no query, that is the phrase that the hits must have. */
export const textOf = (state) => state.get("q") ?? state.getAll("phrase").map((phrase) => `${phrase} `).join("");

/** An address's query, read as people type: with operators, and a last word that may be unfinished. */
export const query = (state) => [
  ["q", textOf(state)],
  ["operators", true],
  ["prefix", state.get("correct") !== "false"],
  ...[...state].filter(([name]) => ["mode", "correct"].includes(name)),
];
