// The other words that carried a word's meaning in each period.

import { link, read, scope } from "../address.js";
import { empty, h } from "../parts/dom.js";
import { figureButtons } from "../parts/figure.js";
import { rate } from "../parts/format.js";
import { live, notes } from "../parts/status.js";
import { column, csvButton } from "../parts/table.js";
import { usageItem } from "../parts/usage.js";
import { entry, meanings } from "./entry.js";

const WORDS_A_PERIOD = 5;
const COLUMNS = [
  column("Period", "period"),
  column("Word", "word"),
  column("Per million", "per_million"),
  column("Exact", "exact"),
  { name: "Example", value: (row) => row.example.sentence },
];

export const successorsView = ({ ask }) =>
  entry("successors", ask, (word) => live("section.card", () => successors(ask, word), "Reading other words…"));

async function successors(ask, word) {
  const asked = { ...scope(), query: word, over_time: true, cluster: read("meaning"), limit: WORDS_A_PERIOD };
  const [{ answer: rows, notes: caveats }, { answer: found }] = await Promise.all([
    ask("substitutes", asked),
    ask("clusters", { ...scope(), word }),
  ]);
  const name = `${word}-successors`;
  const aside = "Other words with this meaning, the nearest first. In small type: such usages per million words.";
  const actions = [csvButton(name, COLUMNS, rows), figureButtons(name, () => ask("figures/substitutes", asked))];
  return [
    h("div.settings", meanings(found.clusters)),
    rows.length > 0 && h("div.caption", h("p.aside", aside), h("div.actions", actions)),
    notes(caveats),
    rows.length ? [...Map.groupBy(rows, (row) => row.period)].map(period) : empty("No other word comes close."),
  ];
}

function period([label, rows]) {
  const other = ({ word, per_million, exact }) =>
    h("a.quiet", { href: link("word", { word }) }, word, h("small", exact ? "" : "about ", rate(per_million)));
  const example = h("ol.usages.plain", usageItem(rows[0].example));
  return h("div.period", h("h3", label), h("div", h("p.cloud", rows.map(other)), example));
}
