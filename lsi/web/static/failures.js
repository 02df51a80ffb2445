// What is shown in place of a view that could not be had: the cause, and a way on.

import { hitsAddress } from "./address.js";
import { Failure } from "./api.js";
import { element } from "./dom.js";
import { activeFilters } from "./filters.js";

export function failureView(error, asked, retry) {
  if (!(error instanceof Failure)) reportError(error);
  if (error.status === 401) return tokenView(retry);
  const { message, advice } = error instanceof Failure ? error : new Failure("This cannot be shown", error.message);
  const content = element("section", { class: "failure notice" },
    element("h1", {}, message),
    element("p", {}, advice),
    !asked.has("id") && activeFilters(asked),
    element("p", { class: "actions" },
      element("button", { class: "primary", "data-key": "retry", onclick: retry }, "Try again"),
      asked.has("id") && element("a", { href: hitsAddress() }, "Back to the hits"),
      element("a", { href: "./" }, "All documents")));
  return { title: message, status: `${message}. ${advice}`, content };
}

function tokenView(retry) {
  const input = element("input", { id: "token", type: "password", required: true, autocomplete: "off" });
  const refusal = element("p", { class: "error", role: "alert" });
  async function onsubmit(event) {
    event.preventDefault();
    // People paste the whole address as often as the token. The answer sets a cookie.
    const token = input.value.trim().replace(/^.*[?&]token=|&.*$/g, "");
    const response = await fetch(`./?${new URLSearchParams({ token })}`).catch(() => null);
    if (response?.status === 401) refusal.textContent = "That is not this server’s token.";
    else retry();
  }
  const content = element("form", { class: "notice", onsubmit },
    element("h1", {}, "This server needs its token"),
    element("p", {}, "Whoever runs it can give you the token. It is in the address that the server printed when it last started."),
    element("p", { class: "actions" },
      element("label", { for: "token" }, "Token"), input, element("button", { class: "primary" }, "Continue")),
    refusal);
  return { title: "Token needed", status: "This server needs its token.", content, arrive: () => input.focus() };
}
