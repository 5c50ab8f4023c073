// The start: the corpus over time, and the words that changed.

import { changed, go, link, read, remember, scope, scoring, sentences } from "./address.js";
import { url } from "./api.js";
import { button, chance, count, counted, empty, fill, fixed, h, later, menu, notes, table } from "./dom.js";
import { figure, numbers } from "./figure.js";

const PAGE = 30;
const MOST_ROWS = 20000;
const DISCOVERY = 0.05;
// A column's key, its heading, what it means, and whether it first sorts from high to low.
const COLUMNS = [
  ["rank", "#", "Words with q < 0.05 by size of change, then the rest by evidence", false],
  ["word", "Word", null, false],
  ["score", "Change", "How much its usages differ between the two periods", true],
  ["q", "q", "The false discovery rate at which it would be accepted", false],
  ["usages_earlier", "Earlier", "Its usages in the first period that has enough", true],
  ["usages_later", "Later", "Its usages in the last period that has enough", true],
];

const MEASURES = [
  ["", "drift"],
  ["concreteness", "concreteness"],
];

export function startView({ about, ask }) {
  const by = read("by");
  const asked = { ...(by ? scope() : scoring()), min_count: read("min_count"), by, limit: MOST_ROWS };
  const measure = menu("Rank by", MEASURES, by, (value) => go(changed({ by: value, kind: null })));
  return [
    h("h1", about.name),
    later("section.card", async () => corpus(await ask("figures/info", scope()))),
    h(
      "section.card",
      h("div.settings.heading", h("h2", "Words that changed"), about.has_norms && measure),
      later(
        "div",
        async () => ranking(await ask("rank", asked), asked),
        "Comparing every word. The first ranking under new settings takes a while; you can look up a word meanwhile.",
      ),
    ),
  ];
}

function corpus({ answer: info, panels: [spec] }) {
  const sum = (name) => info.periods.reduce((total, period) => total + period[name], 0);
  const subtitle = `${counted(sum("documents"), "document")} and ${counted(sum("words"), "word")}, read by ${info.model}`;
  const rows = info.periods.map((period) => [period.period, count(period.documents), count(period.words)]);
  const cautions = h("summary", `${counted(info.warnings.length, "caution")} about this corpus`);
  const more = [
    numbers(table(["Period", "Documents", "Words"], rows)),
    info.warnings.length > 0 && h("details", cautions, notes(info.warnings)),
  ];
  return figure({ ...spec, title: { text: spec.title, subtitle } }, { height: 110, more });
}

function ranking({ answer: words, total, notes: caveats }, asked) {
  const body = h("div.ranking");
  for (const row of words) row.kind ??= `more ${row.direction}`;
  const most = Math.max(...words.map((row) => Math.abs(row.score))) || 1;
  const kinds = [["", "all"], ...[...new Set(words.map((row) => row.kind))].sort().map((kind) => [kind, kind])];
  let length = PAGE;

  function heading([key, text, title, startsHigh], sort, isDown) {
    function choose() {
      remember({ sort: key, descending: key === sort ? !isDown : startsHigh });
      show();
      body.querySelector("[aria-sort] button").focus();
    }
    const direction = key === sort && (isDown ? "descending" : "ascending");
    return h("th", { scope: "col", "aria-sort": direction }, button(text, choose, { title }));
  }

  function line(row) {
    const meter = h("span.meter");
    meter.style.setProperty("--share", Math.abs(row.score) / most);
    meter.classList.toggle("weak", row.q >= DISCOVERY);
    const usages = (period, number) =>
      h("a.quiet", { href: sentences(row.word, { period }) }, count(number), h("small", ` in ${period}`));
    const href = link("word", { word: row.word });
    return [
      String(row.rank),
      [h("a.headword", { href }, row.word), row.kind !== "meaning" && h("span.tag", row.kind)],
      h("a.quiet.score", { href }, fixed(row.score), meter),
      chance(row.q),
      usages(row.earlier, row.usages_earlier),
      usages(row.later, row.usages_later),
    ];
  }

  function show() {
    const sort = COLUMNS.some(([key]) => key === read("sort")) ? read("sort") : "rank";
    const isDown = read("descending") === "true";
    const order = (a, b) => (sort === "word" ? a.word.localeCompare(b.word) : a[sort] - b[sort]) * (isDown ? -1 : 1);
    const rows = words.filter((row) => !read("kind") || row.kind === read("kind")).sort(order);
    if (!rows.length) return fill(body, empty("No word of this kind has enough usages."));
    const heads = COLUMNS.map((column) => heading(column, sort, isDown));
    const more = rows.length > length && h("div.foot", button(`Show more of ${count(rows.length)}`, extend));
    return fill(body, table(heads, rows.slice(0, length).map(line)), more);
  }

  function extend() {
    const first = length;
    length += 3 * PAGE;
    show().querySelectorAll(".headword")[first].focus({ preventScroll: true });
  }

  const found = words.filter((row) => row.q < DISCOVERY).length;
  return [
    h(
      "div.settings",
      h("p.aside", `${count(found)} of ${counted(total, "word")} changed with q < ${DISCOVERY}.`),
      menu("Kind", kinds, read("kind"), (kind) => (remember({ kind }), show())),
      h("a", { href: url("rank", { ...asked, format: "csv" }), download: "ranking.csv" }, "CSV"),
    ),
    notes(caveats),
    show(),
  ];
}
