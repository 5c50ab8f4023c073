// A usage in the whole of its document.

import { read } from "../address.js";
import { h } from "../parts/dom.js";
import { later, notes } from "../parts/status.js";
import { passage, source } from "../parts/usage.js";

export function documentView({ ask }) {
  async function load() {
    const { answer, notes: caveats } = await ask("usages", { usage: read("usage") });
    const text = passage(answer[0]);
    // A reader who comes back has a place of their own.
    requestAnimationFrame(() => scrollY || text.querySelector("mark").scrollIntoView({ block: "center" }));
    return [source(answer[0]), notes(caveats), text];
  }
  return [h("h1", "In its document"), later("section.card.document.stack", load)];
}
