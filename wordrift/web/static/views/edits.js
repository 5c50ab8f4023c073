// What has been changed by hand, and the way back.

import { editButton, empty, h } from "../parts/dom.js";
import { live } from "../parts/status.js";
import { save } from "../parts/tray.js";
import { usageItem } from "../parts/usage.js";
import { wordLink } from "../parts/wordlist.js";

const NAMED_WORDS = 3;

export function editsView({ ask }) {
  async function history() {
    const { answer } = await ask("history");
    return answer.length ? editList(answer, { withWords: true }) : empty("Nothing has been edited.");
  }
  async function words() {
    const { edited_words: edited } = (await ask("about")).answer;
    const item = (word) => h("li", wordLink(word), resetButton(word));
    return edited.length ? h("ul.edited", edited.map(item)) : empty("No word's clusters are edited.");
  }
  async function usages() {
    const items = (await ask("excluded")).answer.map((usage) => usageItem(usage, { isExcluded: true }));
    return items.length ? h("ol.usages", items) : empty("No usage is excluded.");
  }
  return [
    h("h1", "Edits"),
    h("p.ways", "Edits are saved with the index. They hold for everyone who uses it, on the command line too."),
    h("section.card", h("h2", "History"), live("div", history)),
    h("section.card", h("h2", "Edited words"), live("div", words)),
    h("section.card", h("h2", "Excluded usages"), live("div", usages)),
  ];
}

/** The latest first. */
export function editList(edits, { withWords = false } = {}) {
  function item({ edit, time, words, description, undone }) {
    const undo = () => save("undo", { edit }, `Undid edit ${edit}.`);
    return h(
      undone ? "li.undone" : "li",
      h("small", String(edit)),
      h("p", withWords && words.slice(0, NAMED_WORDS).map(wordLink), h("span", description)),
      time && h("small", new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })),
      undone ? h("span.tag", "undone") : editButton("Undo", undo, { "aria-label": `Undo edit ${edit}` }),
    );
  }
  return h("ol.history", edits.toReversed().map(item));
}

export function resetButton(word, revision) {
  const done = `Set aside every edit to the clusters of “${word}”.`;
  return editButton("Reset", () => save("reset-clusters", { word, revision }, done));
}
