// The words that came and went or, between groups, the key words.

import { link, read, scope, set } from "../address.js";
import { h, menu } from "../parts/dom.js";
import { chance, count, counted, rate } from "../parts/format.js";
import { live } from "../parts/status.js";
import { column } from "../parts/table.js";
import { WORD, wordList } from "../parts/wordlist.js";

const KINDS = [["", "all"], ...["new", "rising", "falling", "lost"].map((kind) => [kind, kind])];

export function trendsView({ ask }) {
  const isGrouped = /^by:(?!period$)/.test(read("periods") ?? "");
  const [before, after] = isGrouped ? ["Elsewhere", "In the group"] : ["Before", "After"];
  const columns = [
    WORD,
    column("Trend", "trend", (kind) => h("span.tag", kind), { isText: true }),
    column(isGrouped ? "Group" : "From", "period", undefined, { isText: true }),
    ...side(before, "before"),
    ...side(after, "after"),
    column("q", "q", chance, { isMinor: true }),
    column("First", "first", undefined, { isMinor: true }),
    column("Last", "last", undefined, { isMinor: true }),
    {
      name: "Said instead",
      title: "Words of like meaning from before a new word came, or after a lost word went",
      isText: true,
      value: (row) => instead(row).join(", "),
      show: (row) => h("span.words.use", instead(row).map(quietLink)),
    },
  ];
  const list = () =>
    wordList({
      ask,
      question: "trends",
      asked: { ...scope(), trend: read("trend"), min_count: read("min_count") },
      columns,
      summary: (total) => `${counted(total, "word")} with q < 0.05. Rates are per million words; usages in brackets.`,
      nothing: "No word shows this trend under these settings.",
    });
  const heading = h(
    "div.settings.heading",
    h("h2", isGrouped ? "Words that set a group apart" : "Words that came and went"),
    menu("Trend", KINDS, read("trend"), (trend) => set({ trend })),
  );
  return [h("h1", "Trends"), h("section.card", heading, live("div.ranking", list, "Counting every word…"))];
}

const instead = (row) => [...row.forerunners, ...row.successors];
const quietLink = (word) => h("a.quiet", { href: link("word", { word }) }, word);

function side(name, key) {
  const shown = (perMillion, row) => [rate(perMillion), h("small", ` (${count(row[`usages_${key}`])})`)];
  return [
    column(`${name}, per million`, `per_million_${key}`, shown, { head: name }),
    column(`${name}, usages`, `usages_${key}`, undefined, { isInFileOnly: true }),
  ];
}
