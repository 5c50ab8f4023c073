// A long table of words, such as a ranking, with the ways to save it.

import { link } from "../address.js";
import { url } from "../api.js";
import { button, empty, fill, h } from "./dom.js";
import { figureButtons } from "./figure.js";
import { count } from "./format.js";
import { later, notes } from "./status.js";
import { column, csvButton, paged, saveCsv, table } from "./table.js";

const PAGE = 30;
const BATCH = 100; // each row of a ranking has its word clustered, so a batch may take seconds

export const wordLink = (word) => h("a.headword", { href: link("word", { word }) }, word);
export const WORD = column("Word", "word", wordLink, { isText: true });

/** `summary` is given the number of rows in all. */
export function wordList({ ask, question, asked, columns, summary, nothing }) {
  const fetchPage = (page) => ask(question, { ...asked, ...page });
  const status = h("div");

  /** It stops once its progress has left the page: by "Stop", by a second start, or with its list. */
  function saveAll(shown, total) {
    const progress = h("span");
    const stop = button("Stop", () => fill(status));
    async function gather() {
      const rows = [...shown];
      for (let page; rows.length < total && page?.length !== 0; rows.push(...page)) {
        fill(progress, `Gathered ${count(rows.length)} of ${count(total)} rows… `);
        page = (await fetchPage({ limit: BATCH, offset: rows.length })).answer;
        if (!progress.isConnected) return;
      }
      saveCsv(question, columns, rows);
    }
    fill(status, later("div", gather, [progress, stop]));
  }

  function show(rows, { total, notes: caveats }) {
    if (!rows.length) return [notes(caveats), empty(nothing)];
    const actions = h(
      "div.actions",
      csvButton(question, columns, rows),
      rows.length < total && button(`CSV of all ${count(total)}`, () => saveAll(rows, total)),
      figureButtons(question, () => ask(`figures/${question}`, { ...asked, limit: PAGE })),
    );
    return [h("div.caption", h("p.aside", summary(total)), actions), status, notes(caveats), table(columns, rows)];
  }
  return paged({ key: url(question, asked), size: PAGE, fetchPage, show });
}
