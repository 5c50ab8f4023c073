// What has been changed by hand, and the way back.

import { link } from "./address.js";
import { edit } from "./api.js";
import { button, empty, fill, h, later, problem } from "./dom.js";
import { usageItem } from "./usage.js";

export function editsView({ ask }) {
  async function words() {
    const { edited_words: edited } = (await ask("about")).answer;
    return edited.length ? h("ul.edited", edited.map(editedWord)) : empty("No cluster has been named, merged or otherwise edited.");
  }
  async function usages() {
    const { answer } = await ask("excluded");
    const items = answer.map((usage) => usageItem(usage, { isExcluded: true }));
    return items.length ? h("ol.usages", items) : empty("No usage has been excluded.");
  }
  return [
    h("h1", "Edits"),
    h("p.ways", "Edits are saved with the index. They hold for everyone who uses it, on the command line too."),
    h("section.card", h("h2", "Named and merged clusters"), later("div", words)),
    h("section.card", h("h2", "Excluded usages"), later("div", usages)),
  ];
}

function editedWord(word) {
  const failure = h("div");
  async function reset() {
    if (!confirm(`Set aside every edit to the clusters of “${word}”?`)) return;
    try {
      await edit("reset-clusters", { word });
      dispatchEvent(new Event("refresh"));
    } catch (error) {
      fill(failure, problem(error));
    }
  }
  return h("li", h("a.headword", { href: link("word", { word }) }, word), button("Reset", reset), failure);
}
