// One word: how much it changed, its clusters, its frequency and its map.

import { clustering, link, read, scope, scoring, sentences } from "./address.js";
import { clusterCards, clusterShares } from "./clusters.js";
import { chance, count, counted, empty, fixed, h, later, notes, table } from "./dom.js";
import { figure, numbers } from "./figure.js";
import { marked, source, usageItem } from "./usage.js";

export function wordView({ about, ask }) {
  const word = read("word") ?? "";
  // The counts come first: they are quick, and they settle whether there is anything to show.
  async function load() {
    const frequency = await ask("figures/frequency", { ...scope(), word });
    const total = frequency.answer.reduce((sum, row) => sum + row.usages, 0);
    if (!total) return empty(`“${word}” has no usages within these periods and filters. Try wider ones.`);
    return sections({ about, ask, word, frequency, total });
  }
  const explained = () => load().catch((error) => (error.status === 404 ? unknown(error) : Promise.reject(error)));
  return [
    h("h1.headword", word || "A word"),
    word ? later("div.stack", explained) : empty("Type a word in the box above."),
  ];
}

/** The spellings that the service suggests become links. */
function unknown({ message }) {
  const [fact, suggestions = ""] = message.split(/(?= Did you mean )/);
  const parts = suggestions
    .split('"')
    .map((text, i) => (i % 2 ? h("a", { href: link("word", { word: text }) }, text) : text));
  return h("div.problem", { role: "alert" }, h("p", fact, parts));
}

function sections({ about, ask, word, frequency, total }) {
  const once = (question, values) => {
    let pending;
    return () => (pending ??= ask(question, values).catch((error) => ((pending = null), Promise.reject(error))));
  };
  const drift = once("figures/drift", { ...scoring(), word });
  const clusters = once("figures/clusters", { ...clustering(about), word });
  const ways = h(
    "p.ways",
    h("a", { href: sentences(word) }, counted(total, "usage")),
    h("a", { href: sentences(word, { order: "outliers" }) }, "Unusual usages"),
    h("a", { href: link("search", { query: word, words: "other" }) }, "Words used like it"),
  );
  const unscored = (show) => (error) => (error.status === 422 ? show(error.message) : Promise.reject(error));
  return [
    ways,
    later(
      "section.verdict",
      () =>
        drift().then(
          verdict,
          unscored((reason) => notes([reason])),
        ),
      "Measuring…",
    ),
    later("section.card.tall", async () => clusterShares(await clusters()), "Finding clusters…"),
    later(
      "section",
      () =>
        clusters().then(
          (found) => clusterCards(found.answer, about),
          () => null,
        ),
      " ",
    ),
    h(
      "div.pair",
      later("section.card", () =>
        drift().then(
          series,
          unscored(() => [h("h2", "Drift"), empty("There is no score under these settings.")]),
        ),
      ),
      h("section.card", rates(frequency, word)),
    ),
    about.has_norms &&
      later("section.card", async () => concreteness(await ask("figures/concreteness", { ...scope(), query: word }))),
    later("section.card", async () => map(await ask("figures/map", { ...clustering(about), word }))),
  ];
}

function verdict({ answer: [drift], notes: caveats }) {
  const period = (label) => h("a", { href: sentences(drift.word, { period: label }) }, label);
  const fact = (name, value, ...detail) => h("div", h("dt", name), h("dd", h("b", value), h("small", detail)));
  const facts = [
    fact(
      ["Drift, ", period(drift.earlier), " to ", period(drift.later)],
      fixed(drift.score),
      drift.low === null ? "too few usages for an interval" : `95% interval ${fixed(drift.low)} to ${fixed(drift.high)}`,
    ),
    fact(
      "By chance",
      fixed(drift.null_score),
      `p ${drift.p < 0.001 ? "< 0.001" : `= ${chance(drift.p)}`}, `,
      `${counted(drift.n, "usage")} a period`,
    ),
    drift.percentile !== null && fact("Changed more than", `${drift.percentile}%`, "of words of like frequency"),
    drift.turning_point && fact("Turning point", period(drift.turning_point), "the likeliest start of the change"),
  ];
  return [h("dl.facts", facts), notes(caveats)];
}

const inPeriod = (word, period, text) => h("a", { href: sentences(word, { period }) }, text);

function series({ answer: [drift], panels: [spec] }) {
  const row = (step) => [
    step.period,
    inPeriod(drift.word, step.period, count(step.usages)),
    fixed(step.score),
    step.low !== null && `${fixed(step.low)} to ${fixed(step.high)}`,
    chance(step.p),
  ];
  const rows = drift.series.filter((step) => step.usages).map(row);
  return figure(spec, {
    height: 170,
    target: ({ period }) => sentences(drift.word, { period }),
    more: numbers(table(["Period", "Usages", "Drift", "Interval", "p"], rows)),
  });
}

function rates({ answer, panels: [spec] }, word) {
  const rows = answer.map((row) => [
    row.period,
    inPeriod(word, row.period, count(row.usages)),
    fixed(row.per_million, 1),
  ]);
  return figure(
    { ...spec, title: { text: spec.title, subtitle: "Click a bar to read its sentences" } },
    {
      height: 170,
      target: ({ period }) => sentences(word, { period }),
      more: numbers(table(["Period", "Usages", "Per million"], rows)),
    },
  );
}

function concreteness({ answer, panels: [spec] }) {
  const { word } = answer;
  const rows = answer.periods.map((row) => [
    row.period,
    inPeriod(word, row.period, count(row.usages)),
    fixed(row.score),
  ]);
  const ends = [
    usageItem(answer.most_abstract, { label: "most abstract" }),
    usageItem(answer.most_concrete, { label: "most concrete" }),
  ];
  const drawn = figure(spec, {
    height: 170,
    target: ({ period }) => sentences(word, { period }),
    more: [numbers(table(["Period", "Usages", "Concreteness"], rows)), notes(answer.notes)],
  });
  return h("div.pair", drawn, h("ol.usages.plain", ends));
}

function map({ answer: points, panels, total }) {
  const usages = new Map(points.map(({ usage }) => [usage.id, usage]));
  const options = {
    target: ({ id }) => link("search", { usage: id }),
    describe: (value, { id }) =>
      usages.has(id) ? [marked(usages.get(id), { expandable: false }), source(usages.get(id))] : value.sentence,
  };
  const drawn = points.length < total ? `A sample of ${count(points.length)} usages` : "Every usage";
  return [
    h(
      "div.pair",
      panels.map((spec) => figure(spec, options)),
    ),
    h("p.aside", `${drawn}, placed so that like contexts lie close. Point at one to read it; click for more like it.`),
  ];
}
