// A usage in its sentence, with its source and what can be done with it.

import { link } from "../address.js";
import { ask, url } from "../api.js";
import { keep, kept } from "../place.js";
import { button, editButton, empty, fill, h } from "./dom.js";
import { count, counted, fixed } from "./format.js";
import { later, live, notes } from "./status.js";
import { paged } from "./table.js";
import { pickBox, save } from "./tray.js";

const PAGE = 25;
const COLOURS = 8;
const CONTEXT = 170; // characters on each side of the word, until the reader asks for more
const SENTENCES_AROUND = 2;

export const badge = (cluster) => h(`span.badge.colour-${(cluster - 1) % COLOURS}`, String(cluster));

/** The text before the word and after it. Offsets count code points, and JavaScript's strings count UTF-16 units. */
function sides({ sentence, start, end }) {
  const characters = [...sentence];
  return [characters.slice(0, start), characters.slice(end)];
}

export function marked(usage, { expandable = true } = {}) {
  const [before, after] = sides(usage);
  const [quote, key] = [h("p.sentence", { dir: "auto" }), `whole ${usage.id}`];
  const whole = () => fill(quote, before.join(""), h("mark", usage.form), after.join(""));
  if (Math.max(before.length, after.length) < CONTEXT + 40 || kept(key)) return whole();
  function expand() {
    keep(key, true);
    whole().tabIndex = -1;
    quote.focus();
  }
  const gap = () => (expandable ? button("…", expand, { class: "gap", "aria-label": "Show the whole sentence" }) : "…");
  const [head, tail] = [before.slice(-CONTEXT).join(""), after.slice(0, CONTEXT).join("")];
  const left = before.length > CONTEXT ? [gap(), head.replace(/^\S{1,20}/, "")] : head;
  const right = after.length > CONTEXT ? [tail.replace(/\S{1,20}$/, ""), gap()] : tail;
  return fill(quote, left, h("mark", usage.form), right);
}

/** A usage between the text that comes `before` and `after` its sentence. */
export function passage(usage) {
  const [left, right] = sides(usage).map((characters) => characters.join(""));
  const around = (text) => h("span.around", text);
  const own = [left, h("mark", usage.form), right];
  return h("p.sentence.passage", { dir: "auto" }, around(usage.before), " ", own, " ", around(usage.after));
}

export function source(usage) {
  const metadata = Object.entries(usage.metadata).slice(0, 4);
  return h(
    "span.source",
    h("b", usage.date),
    h("span", { title: "document" }, usage.document),
    metadata.map(([name, value]) => value && value !== usage.date && h("span", { title: name }, value.slice(0, 80))),
  );
}

export function usageItem(usage, { label, withCluster, withSimilarity, isPickable, isExcluded } = {}) {
  const [action, verb, done] = isExcluded ? ["restore", "Restore", "Restored"] : ["exclude", "Exclude", "Excluded"];
  const [text, key] = [h("div"), `context ${usage.id}`];
  const toggle = button("Context", () => (keep(key, !kept(key)), show()));
  function show() {
    toggle.setAttribute("aria-expanded", Boolean(kept(key)));
    fill(text, kept(key) ? later("div", () => inContext(usage.id)) : marked(usage));
  }
  show();
  const told = `${done} a usage of “${usage.form}” from ${usage.date}.`;
  const actions = h(
    "span.actions",
    isPickable && pickBox(usage),
    toggle,
    h("a", { href: link("search", { usage: usage.id }) }, "More like this"),
    editButton(verb, () => save(action, { usages: [usage.id] }, told)),
  );
  const byline = h(
    "div.byline",
    withCluster && usage.cluster && badge(usage.cluster),
    label && h("span.tag", label),
    source(usage),
    usage.doubtful && h("span.tag", { title: "It fits no cluster well" }, "doubtful"),
    usage.flag && h("span.tag", `in a ${usage.flag}`),
    withSimilarity && h("span.tag", `similarity ${fixed(usage.similarity)}`),
    actions,
  );
  return h(isExcluded ? "li.usage.excluded" : "li.usage", text, byline);
}

async function inContext(usage) {
  const { answer } = await ask("usages", { usage, context: SENTENCES_AROUND });
  return [passage(answer[0]), h("a.aside", { href: link("document", { usage }) }, "Open the whole document")];
}

/** The answer to a question, a page at a time. A search for the nearest `isEndless`: it has no total. */
export function usageList({ about, question, asked, name, isEndless, waitingText, ...looks }) {
  function show(rows, { total, notes: caveats }) {
    if (!rows.length) return [notes(caveats), empty("No sentences here. Try wider periods or fewer filters.")];
    const limit = isEndless ? rows.length : Math.min(total, about.most_rows);
    const file = { href: url(question, { ...asked, limit, format: "csv" }), download: `${name}.csv` };
    const csv = h("a", file, limit < total ? `CSV of the first ${count(limit)}` : "CSV");
    const size = isEndless ? `The nearest ${count(rows.length)}` : counted(total, "usage");
    const items = rows.map((usage) => usageItem(usage, looks));
    return [h("div.caption", h("p.aside", size), h("div.actions", csv)), notes(caveats), h("ol.usages", items)];
  }
  const fetchPage = (page) => ask(question, { ...asked, ...page });
  return live("div", () => paged({ key: url(question, asked), size: PAGE, fetchPage, show, isEndless }), waitingText);
}
