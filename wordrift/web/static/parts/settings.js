// Periods, filters and method, which hold for every view.

import { read, readAll, set } from "../address.js";
import { CONTROLS } from "./advice.js";
import { button, checkbox, fill, form, h, menu } from "./dom.js";
import { count } from "./format.js";

const PERIODS = [
  ["", "automatic"],
  ["month", "months"],
  ["quarter", "quarters"],
  ["year", "years"],
  ["decade", "decades"],
  ["25y", "25 years"],
  ["50y", "50 years"],
];
const PARTS_OF_SPEECH = [
  ["", "any"],
  ["NOUN", "noun"],
  ["VERB", "verb"],
  ["ADJ", "adjective"],
  ["ADV", "adverb"],
  ["PROPN", "proper noun"],
];
const RARER = ["k", "pos", "case_sensitive", "min_count", "unit", "seed"];
const OWN = "own";
let showsRarer = false;

const choice = (name, choices) => menu(CONTROLS[name], choices, read(name), (value) => set({ [name]: value }));
const flag = (name) => checkbox(CONTROLS[name], read(name) === "true", (isOn) => set({ [name]: isOn }));

function number(name, min, placeholder) {
  const onchange = ({ target }) => set({ [name]: target.value });
  const input = h("input", { type: "number", min, placeholder, value: read(name), "data-key": name, onchange });
  return h("label.field", h("span", CONTROLS[name]), input);
}

export function showSettings(about) {
  const { corpus } = about;
  const methods = about.methods.map((name) => [name === "default" ? "" : name, name]);
  const units = [["", "automatic"], ...["document", "passage", ...corpus.columns].map((name) => [name, name])];
  const isInForce = RARER.some(read);
  const rarer = h(
    "div.settings.rarer",
    { hidden: !showsRarer && !isInForce },
    choice("pos", PARTS_OF_SPEECH),
    flag("case_sensitive"),
    number("k", 1, "auto"),
    number("min_count", 1, about.min_count),
    choice("unit", units),
    number("seed", 0, 0),
  );
  function toggle({ target }) {
    rarer.hidden = !(showsRarer = !showsRarer);
    target.setAttribute("aria-expanded", showsRarer);
  }
  fill(
    document.getElementById("settings"),
    periods(corpus),
    filters(corpus),
    menu(CONTROLS.method, methods, read("method"), (method) => set({ method, k: null })),
    flag("lemma"),
    flag("exclude_names"),
    !isInForce && button("More", toggle, { class: "link", "aria-expanded": String(showsRarer) }),
    rarer,
  );
}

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
  return [menu(CONTROLS.periods, [...choices, [OWN, "ranges…"]], isOwn ? OWN : chosen, choose), ranges];
}

/** A list of each column's commonest values, with their documents. Any other condition is typed. */
function filters(corpus) {
  const where = readAll("where");
  const add = (condition) => condition && set({ where: [...new Set([...where, condition])] });
  const input = h("input", { placeholder: "column=value, column!=value", "aria-label": "Condition" });
  const typed = form("form.field", () => add(input.value.trim()), input, h("button", "Add"));
  typed.hidden = true;
  function choose(value) {
    typed.hidden = value !== OWN;
    if (value === OWN) input.focus();
    else add(value);
  }
  const field = menu(CONTROLS.where, [["", where.length ? "add…" : "none"]], "", choose);
  const own = h("option", { value: OWN }, "type a condition…");
  field.querySelector("select").append(own, ...Object.entries(corpus.values).map(valuesOf));
  const chip = (condition) =>
    button(`${condition} ×`, () => set({ where: where.filter((other) => other !== condition) }), {
      class: "chip",
      "aria-label": `Remove the filter ${condition}`,
    });
  return [field, typed, where.map(chip)];
}

function valuesOf([name, { distinct, documents }]) {
  const values = Object.keys(documents).sort((a, b) => a.localeCompare(b, undefined, { numeric: true }));
  const option = (value) => h("option", { value: `${name}=${value}` }, `${value} (${count(documents[value])})`);
  const label = values.length < distinct ? `${name}: the commonest ${values.length} of ${count(distinct)}` : name;
  return h("optgroup", { label }, values.map(option));
}
