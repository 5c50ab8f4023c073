// Search by meaning, from a marked sentence or from a usage.

import { changed, go, link, read, scope } from "./address.js";
import { button, empty, fill, form, h, later, menu } from "./dom.js";
import { traits } from "./traits.js";
import { usageList } from "./usage.js";

const WORDS = [
  ["", "any word"],
  ["same", "the same word"],
  ["other", "other words"],
];
const SORTS = [
  ["", "most alike first"],
  ["date", "earliest of those alike"],
];

export function searchView({ about, ask }) {
  const [query, usage, words, sort] = ["query", "usage", "words", "sort"].map(read);
  const asked = { ...scope(), query, usage, words, sort };
  const fetchPage = ({ limit, offset }) => ask("search", { ...asked, limit, offset });
  async function describe() {
    const [substitutes, concreteness] = await Promise.all([
      ask("substitutes", { ...scope(), query }),
      about.has_norms ? ask("concreteness", { ...scope(), query }) : null,
    ]);
    return traits({
      substitutes: substitutes.answer.map(({ word }) => word),
      concreteness: concreteness?.answer.score,
    });
  }
  // The list below gives the reason when the query itself is at fault.
  const description = () =>
    describe().catch((error) => ([404, 422].includes(error.status) ? null : Promise.reject(error)));
  const results = () => [
    h(
      "div.settings",
      menu("Find", WORDS, words, (value) => go(changed({ words: value }))),
      menu("Order", SORTS, sort, (value) => go(changed({ sort: value }))),
    ),
    usageList(fetchPage, {
      withSimilarity: true,
      waitingText: "Searching. The first sentence has to start the model.",
    }),
  ];
  return [
    h("h1", usage ? "More like this" : "Search by meaning"),
    usage
      ? h("p.ways", `Usages nearest to ${usage}`)
      : h("section.card", box(query, words), query && later("div", description, "Finding substitutes…")),
    query || usage
      ? h("section.card", results())
      : empty("The usages closest in meaning will be listed here, whichever word they use."),
  ];
}

function box(query, words) {
  const input = h("input.sentence", {
    value: query,
    autofocus: !query,
    placeholder: "the [plane] landed",
    "aria-label": "Sentence",
    oninput: offer,
  });
  const picker = h("div.picker");
  const search = () => input.value.trim() && go(link("search", { query: input.value.trim(), words }));

  /** Each word as a button that puts the brackets round it. */
  function offer() {
    const isMarked = /\[.+\]/.test(input.value);
    const text = input.value.replace(/(?<!\\)\[([^\]]*)\]/, "$1");
    const found = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)].filter(
      (each) => each.isWordLike,
    );
    const choice = ({ segment, index }) =>
      button(segment, () => {
        input.value = `${text.slice(0, index)}[${segment}]${text.slice(index + segment.length)}`;
        search();
      });
    if (found.length < 2)
      fill(picker, h("span.aside", "Write a sentence, with [brackets] round the word that you mean."));
    else fill(picker, h("span.aside", isMarked ? "Mark another word:" : "Which word do you mean?"), found.map(choice));
  }
  offer();
  return [form("form.editor", search, input, h("button.primary", "Search")), picker];
}
