// A long table of words, such as a ranking, with the ways to save it.

import { link } from "../address.js";
import { url } from "../api.js";
import { button, empty, fill, h } from "./dom.js";
import { figureButtons } from "./figure.js";
import { count } from "./format.js";
import { later, notes } from "./status.js";
import { column, csvButton, paged, saveCsv, table } from "./table.js";

const PAGE = 30;
const LARGEST_PAGE = 200; // of a ranking whose every row says what its word was and became

export const wordLink = (word) => h("a.headword", { href: link("word", { word }) }, word);
export const WORD = column("Word", "word", wordLink, { isText: true });

/** `summary` is given the number of rows in all. */
export function wordList({ ask, question, asked, columns, summary, nothing }) {
  const fetchPage = (page) => ask(question, { ...asked, ...page });
  const status = h("div");

  async function saveAll(shown, total) {
    const rows = [...shown];
    for (let page; rows.length < total && page?.length !== 0; rows.push(...page)) {
      page = (await fetchPage({ limit: LARGEST_PAGE, offset: rows.length })).answer;
    }
    saveCsv(question, columns, rows);
  }

  function show(rows, { total, notes: caveats }) {
    if (!rows.length) return [notes(caveats), empty(nothing)];
    const all = () =>
      fill(
        status,
        later("div", () => saveAll(rows, total), "Gathering every row…"),
      );
    const actions = h(
      "div.actions",
      csvButton(question, columns, rows),
      rows.length < total && button(`CSV of all ${count(total)}`, all),
      figureButtons(question, () => ask(`figures/${question}`, { ...asked, limit: PAGE })),
    );
    return [h("div.caption", h("p.aside", summary(total)), actions), status, notes(caveats), table(columns, rows)];
  }
  return paged({ key: url(question, asked), size: PAGE, fetchPage, show });
}
