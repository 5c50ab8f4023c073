// What the pages of one word share: the headword, the tabs, and the check that there is something to show.

import { link, read, scope, set } from "../address.js";
import { suggested } from "../parts/advice.js";
import { empty, h, menu } from "../parts/dom.js";
import { numbered } from "../parts/format.js";
import { later, problem } from "../parts/status.js";

const TABS = [
  ["word", "Meanings"],
  ["collocates", "Collocates"],
  ["successors", "What took its place"],
];

/** `sections` is given the word, once it is known to have usages. */
export function entry(view, ask, sections) {
  const word = read("word") ?? "";
  if (!word) return [h("h1.headword", "A word"), empty("Type a word in the box above.")];
  async function load() {
    try {
      if ((await countUsages(ask, word)).total) return sections(word);
    } catch (error) {
      return error.status === 404 ? unknown(view, error.message) : Promise.reject(error);
    }
    return problem({ status: 422, message: `“${word}” has no usages within these periods and filters.` });
  }
  const tab = ([name, text]) => h("a", { href: link(name, { word }), "aria-current": name === view && "page" }, text);
  const tabs = h("nav", { "aria-label": "Pages of this word" }, TABS.map(tab));
  return [h("header.entry", h("h1.headword", word), tabs), later("div.stack", load)];
}

/** The count of the very list that its link opens. */
export const countUsages = (ask, word) => ask("usages", { ...scope(), word, limit: 0 });

/** A menu of the word's clusters, kept in the address as `meaning`. */
export function meanings(clusters) {
  const choices = [["", "all its usages"], ...clusters.map((each) => [String(each.cluster), numbered(each)])];
  return clusters.length > 1 && menu("Meaning", choices, read("meaning"), (meaning) => set({ meaning }));
}

function unknown(view, message) {
  const links = suggested(message).map((word, place) => [
    place > 0 && ", ",
    h("a", { href: link(view, { word }) }, word),
  ]);
  const offer = links.length > 0 && [" Did you mean ", links, "?"];
  return h("div.problem", { role: "alert" }, h("p", message.split(" Did you mean ")[0], offer));
}
