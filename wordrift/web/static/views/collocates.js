// The words that stand near a word, in each period or each cluster.

import { link, read, scope, set } from "../address.js";
import { empty, h, menu } from "../parts/dom.js";
import { figureButtons } from "../parts/figure.js";
import { count, fixed, numbered } from "../parts/format.js";
import { live, notes } from "../parts/status.js";
import { column, csvButton, table } from "../parts/table.js";
import { entry, meanings } from "./entry.js";

const SIDES = [
  ["", "both sides"],
  ["left", "before it"],
  ["right", "after it"],
];
const WINDOWS = ["1", "2", "3", "", "10"].map((size) => [size, size || "5"]);
const LISTS = [
  ["", "each period"],
  ["clusters", "each cluster"],
];
const CHANGES = ["changes", "lost and gained"];

export const collocatesView = ({ ask }) =>
  entry("collocates", ask, (word) => live("section.card", () => collocates(ask, word)));

async function collocates(ask, word) {
  const { clusters, period_labels: periods } = (await ask("clusters", { ...scope(), word })).answer;
  const [side, window, lists] = ["side", "window", "lists"].map(read);
  const [by_cluster, changes] = [lists === "clusters", lists === "changes" && periods.length === 2];
  const choices = { side, window, by_cluster, changes, cluster: !by_cluster && read("meaning") };
  const asked = { ...scope(), word, ...choices, min_count: read("min_count") };
  const { answer: rows, notes: caveats } = await ask("collocates", asked);

  function group(row) {
    if (by_cluster) return numbered(clusters.find((each) => each.cluster === row.cluster));
    return changes ? `${row.change}: ${row.period}` : row.period;
  }
  const heading = { name: by_cluster ? "Cluster" : "Period", value: group };
  const inFile = [heading, column("Collocate", "word"), column("logDice", "score"), column("Together", "together")];
  const onScreen = [
    { name: heading.name, value: ([name]) => name },
    { name: "Collocates", isText: true, value: ([, own]) => h("span.cloud", own.map(collocate)) },
  ];
  const name = `${word}-collocates`;
  const actions = [csvButton(name, inFile, rows), figureButtons(name, () => ask("figures/collocates", asked))];
  return [
    h(
      "div.settings",
      menu("List", periods.length === 2 ? [...LISTS, CHANGES] : LISTS, by_cluster || changes ? lists : "", (value) =>
        set({ lists: value }),
      ),
      !by_cluster && meanings(clusters),
      menu("Where", SIDES, side, (value) => set({ side: value })),
      menu("Words away", WINDOWS, window, (value) => set({ window: value })),
    ),
    rows.length > 0 &&
      h(
        "div.caption",
        h("p.aside", "The closest tie first, by logDice. In small type: how often the two stand together."),
        h("div.actions", actions),
      ),
    notes(caveats),
    rows.length ? table(onScreen, [...Map.groupBy(rows, group)]) : empty("No collocates under these settings."),
  ];
}

const collocate = ({ word, score, together }) =>
  h(
    "a.quiet",
    { href: link("word", { word }), title: `logDice ${fixed(score, 1)}` },
    word,
    h("small", count(together)),
  );
