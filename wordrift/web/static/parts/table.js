// Tables, and their CSV files. Both come from one list of columns, so that a file holds what the screen shows.
//
// A column has a `name` and a `value` for a row. It may have a `head` and a `show` for the screen, a `title` that
// explains it, `isText` to align it left, and `isMinor` to drop it from a narrow screen. It `isInFileOnly` if the
// screen shows its value within another column.

import { keep, kept } from "../place.js";
import { button, download, fill, h } from "./dom.js";
import { count } from "./format.js";
import { later } from "./status.js";

const FORMULA = /^(\s*[-=+@]|[\t\r])/;

/** `key` names the row's field, and `format` turns that into text. */
export const column = (name, key, format = (value) => value, more = {}) => ({
  name,
  value: (row) => row[key],
  show: (row, rows) => format(row[key], row, rows),
  ...more,
});

export function table(all, rows) {
  const columns = all.filter((each) => !each.isInFileOnly);
  const looks = ({ isText, isMinor }) => [isText && "text", isMinor && "minor"].filter(Boolean).join(" ") || null;
  const head = (each) =>
    h("th", { scope: "col", class: looks(each), title: each.title, "aria-sort": each.sorted }, each.head ?? each.name);
  const cell = (row) => (each, place) =>
    h(
      place ? "td" : "th",
      { scope: !place && "row", class: looks(each) },
      each.show ? each.show(row, rows) : each.value(row),
    );
  const lines = rows.map((row) => h("tr", columns.map(cell(row))));
  return h("div.scrolls", h("table", h("thead", h("tr", columns.map(head))), h("tbody", lines)));
}

export function saveCsv(name, columns, rows) {
  const lines = [columns.map((each) => each.name), ...rows.map((row) => columns.map((each) => each.value(row)))];
  const text = lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
  const address = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  download(`${name}.csv`, address);
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/** An apostrophe keeps a spreadsheet from running text as a formula. */
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const inert = FORMULA.test(value) ? `'${value}` : value;
  return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

export const csvButton = (name, columns, rows) =>
  button("CSV", () => saveCsv(name, columns, rows), { title: "Save these numbers" });

/**
 * A list that grows a page at a time, and that is as long again when the reader comes back.
 * `fetchPage` takes a limit and an offset. `show` takes the rows so far, and the first page.
 */
export async function paged({ key, size, fetchPage, show, isEndless = false }) {
  const page = (number) => fetchPage({ limit: size, offset: number * size });
  const pages = await Promise.all(Array.from({ length: kept(key) ?? 1 }, (_, number) => page(number)));
  const element = h("div");

  function draw() {
    const [rows, { total }] = [pages.flatMap((each) => each.answer), pages[0]];
    const hasMore = isEndless ? pages.at(-1).answer.length === size : rows.length < total;
    const foot = h("div.foot");
    const more = () => fill(foot, later("div", extend));
    if (hasMore) foot.append(button(isEndless ? "Show more" : `Show more of ${count(total)}`, more));
    return fill(element, show(rows, pages[0]), foot);
  }

  async function extend() {
    const first = element.querySelectorAll(".usage, tbody tr").length;
    keep(key, pages.push(await page(pages.length)));
    draw().querySelectorAll(".usage, tbody tr")[first]?.querySelector("a").focus({ preventScroll: true });
  }
  return draw();
}
