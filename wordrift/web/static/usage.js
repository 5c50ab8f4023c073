// A usage in its sentence, with its source and what can be done with it.

import { link } from "./address.js";
import { edit } from "./api.js";
import { button, count, empty, fill, fixed, h, later, notes, problem } from "./dom.js";

const PAGE = 25;
const COLOURS = 8;
const CONTEXT = 170; // characters on each side of the word, until the reader asks for more

export const badge = (cluster) => h(`span.badge.colour-${(cluster - 1) % COLOURS}`, String(cluster));

export function marked(usage, { expandable = true } = {}) {
  // Offsets count code points, and JavaScript's strings count UTF-16 units.
  const characters = [...usage.sentence];
  const [before, after] = [characters.slice(0, usage.start), characters.slice(usage.end)];
  const quote = h("p.sentence", { dir: "auto" });
  const whole = () => fill(quote, before.join(""), h("mark", usage.form), after.join(""));
  if (Math.max(before.length, after.length) < CONTEXT + 40) return whole();
  function expand() {
    whole().tabIndex = -1;
    quote.focus();
  }
  const gap = () => (expandable ? button("…", expand, { class: "gap", "aria-label": "Show the whole sentence" }) : "…");
  const left =
    before.length > CONTEXT
      ? [
          gap(),
          before
            .slice(-CONTEXT)
            .join("")
            .replace(/^\S{1,20}/, ""),
        ]
      : before;
  const right =
    after.length > CONTEXT
      ? [
          after
            .slice(0, CONTEXT)
            .join("")
            .replace(/\S{1,20}$/, ""),
          gap(),
        ]
      : after;
  fill(quote, left, h("mark", usage.form), right).normalize();
  return quote;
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

export function usageItem(usage, { label, withCluster, withSimilarity, isExcluded = false } = {}) {
  const failure = h("div");
  const toggle = button("", async () => {
    try {
      await edit(isExcluded ? "restore" : "exclude", { usages: [usage.id] });
      show(!isExcluded);
    } catch (error) {
      fill(failure, problem(error));
    }
  });
  const item = h(
    "li.usage",
    marked(usage),
    h(
      "div.byline",
      withCluster && usage.cluster && badge(usage.cluster),
      label && h("span.tag", label),
      source(usage),
      usage.doubtful && h("span.tag", "doubtful"),
      usage.flag && h("span.tag", `in a ${usage.flag}`),
      withSimilarity && h("span.tag", `similarity ${fixed(usage.similarity)}`),
      h("span.actions", h("a", { href: link("search", { usage: usage.id }) }, "More like this"), toggle),
    ),
    failure,
  );
  function show(excluded) {
    isExcluded = excluded;
    item.classList.toggle("excluded", excluded);
    toggle.textContent = excluded ? "Restore" : "Exclude";
    fill(failure);
  }
  show(isExcluded);
  return item;
}

/** A list that grows a page at a time. `fetchPage` takes a limit and an offset. */
export function usageList(fetchPage, { heading, waitingText, ...looks } = {}) {
  const list = h("ol.usages");
  const seen = new Set();
  const foot = h("div.foot");

  async function extend() {
    // What was excluded here has left the service's list, and the rest have moved up.
    const offset = list.querySelectorAll(".usage:not(.excluded)").length;
    const page = await fetchPage({ limit: PAGE, offset });
    const fresh = page.answer.filter((usage) => !seen.has(usage.id) && seen.add(usage.id));
    const items = fresh.map((usage) => usageItem(usage, looks));
    list.append(...items);
    if (offset) items[0]?.querySelector("a").focus({ preventScroll: true });
    const left = page.total - offset - PAGE;
    const next = () =>
      fill(
        foot,
        later("div", async () => void (await extend())),
      );
    // A search has no total: there is always a next nearest.
    const hasMore = left > 0 || (!heading && page.answer.length === PAGE);
    fill(foot, hasMore && button(left > 0 ? `Show more of ${count(page.total)}` : "Show more", next));
    return page;
  }

  async function first() {
    const page = await extend();
    if (!page.answer.length) return empty("No sentences here. Try wider periods or fewer filters.");
    return [heading && h("p.aside", heading(page.total)), notes(page.notes), list, foot];
  }
  return later("div", first, waitingText);
}
