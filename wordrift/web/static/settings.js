// Periods, filters and method, which hold for every view.

import { changed, go, here, read } from "./address.js";
import { button, checkbox, fill, form, h, menu } from "./dom.js";

const PERIODS = [
  ["", "automatic"],
  ["year", "years"],
  ["decade", "decades"],
  ["25y", "25 years"],
  ["50y", "50 years"],
];
const OWN = "own";
const set = (values) => go(changed(values));

export function showSettings(about) {
  const method = read("method") ?? "";
  const methods = about.methods.map((name) => [name === "default" ? "" : name, name]);
  const k = h("input", { type: "number", min: 1, max: 50, value: read("k") ?? 5, "data-key": "k", onchange: setK });
  fill(
    document.getElementById("settings"),
    periods(about.corpus),
    about.corpus.columns.length > 0 && filters(about.corpus),
    menu("Method", methods, method, (name) => set({ method: name, k: null })),
    method.endsWith("kmeans") && h("label.field", h("span", "Clusters"), k),
    checkbox("All inflections", read("lemma") === "true", (lemma) => set({ lemma })),
    checkbox("Skip names and phrases", read("exclude_names") === "true", (on) => set({ exclude_names: on })),
  );
}

const setK = (event) => set({ k: event.target.value });

function periods(corpus) {
  const choices = [...PERIODS, ...corpus.columns.map((name) => [`by:${name}`, `by ${name}`])];
  const chosen = read("periods") ?? "";
  const isOwn = !choices.some(([value]) => value === chosen);
  const input = h("input", {
    value: isOwn && chosen,
    placeholder: "1810-1860,1960-2010",
    "aria-label": "Ranges of years",
    "data-key": "ranges",
  });
  const ranges = form("form.field", () => set({ periods: input.value.trim() }), input, h("button", "Set"));
  ranges.hidden = !isOwn;
  function choose(value) {
    ranges.hidden = value !== OWN;
    if (value === OWN) input.focus();
    else set({ periods: value });
  }
  return [menu("Periods", [...choices, [OWN, "ranges…"]], isOwn ? OWN : chosen, choose), ranges];
}

function filters(corpus) {
  const where = here().parameters.getAll("where");
  const suggestions = corpus.columns.flatMap((name) => {
    const values = new Set(corpus.periods.flatMap((period) => Object.keys(period.metadata[name] ?? {})));
    return (values.size ? [...values] : [""]).map((value) => `${name}=${value}`);
  });
  const input = h("input", { list: "filters", placeholder: suggestions[0], "data-key": "filter", autocomplete: "off" });
  const add = () => input.value.trim() && set({ where: [...new Set([...where, input.value.trim()])] });
  const chip = (condition) =>
    button(`${condition} ×`, () => set({ where: where.filter((other) => other !== condition) }), {
      class: "chip",
      "aria-label": `Remove the filter ${condition}`,
    });
  const known = h(
    "datalist",
    { id: "filters" },
    suggestions.map((value) => h("option", { value })),
  );
  return [
    form("form.field", add, h("label.field", h("span", "Filter"), input), known, h("button", "Add")),
    where.map(chip),
  ];
}
