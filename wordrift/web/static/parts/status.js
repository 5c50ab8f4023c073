// What a part of the page shows while it waits, when it fails, and as its caveats.

import { remedies, worded } from "./advice.js";
import { button, fill, h, holdFocus } from "./dom.js";

const REFUSED = [404, 422]; // asking again would not help

export const isRefusal = (error) => REFUSED.includes(error.status);

/** An element that waits, and then shows what `make` gives or why it failed. */
export function later(tag, make, text = "Loading…") {
  const element = h(tag, { onrefresh: run });
  let latest;
  async function run() {
    element.setAttribute("aria-busy", "true");
    const mine = (latest = Symbol());
    let content;
    try {
      content = await make();
    } catch (error) {
      if (error.name === "AbortError") return;
      content = problem(error, wait);
    }
    if (mine !== latest) return;
    const refocus = holdFocus(element);
    fill(element, content).removeAttribute("aria-busy");
    refocus();
  }
  function wait() {
    fill(element, text && h("p.waiting", { role: "status" }, text));
    run();
  }
  wait();
  return element;
}

/** Like `later`, and made anew after every edit. */
export function live(tag, make, text) {
  const element = later(tag, make, text);
  element.dataset.live = "";
  return element;
}

/** The old content stays until the new is there. */
export const refresh = (element) => element.dispatchEvent(new Event("refresh"));

export function problem(error, retry) {
  const actions = isRefusal(error) ? remedies(error.message) : [];
  const text = h("p", worded(error.message, { hasButtons: actions.length > 0 }));
  return h("div.problem", { role: "alert" }, text, actions, retry && !isRefusal(error) && button("Try again", retry));
}

export function notes(texts) {
  const item = (text) => h("li", worded(text), /\bTry /.test(text) && remedies(text));
  return texts.length > 0 && h("ul.notes", texts.map(item));
}
