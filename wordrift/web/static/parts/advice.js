// The service advises in the command line's options. Here those become the page's controls, and buttons.

import { read, readAll, set } from "../address.js";
import { button, h } from "./dom.js";

/** The label of each setting's control. */
export const CONTROLS = {
  periods: "Periods",
  where: "Filter",
  method: "Method",
  k: "Clusters",
  lemma: "All inflections",
  exclude_names: "Skip names and phrases",
  pos: "Part of speech",
  case_sensitive: "Match capitals",
  min_count: "Fewest usages",
  unit: "Test by",
  seed: "Seed",
};
const OF_THE_SERVICE = ["norms", "time_limit", "words"]; // options that only a command can give
// Quoted text is the user's, and is matched only to be passed over. A refused parameter leads its message.
const MENTION = /"[^"]*"|--([a-z][a-z-]*)|^([a-z_]+)(?=: )/g;
const FIRST_STEP = 5; // down from the usual fewest usages

const nameOf = ([, flag, parameter]) => flag?.replaceAll("-", "_") ?? (Object.hasOwn(CONTROLS, parameter) && parameter);
const mentions = (text) => [...text.matchAll(MENTION)].map(nameOf).filter(Boolean);

/** With controls for options, and without the clauses on options that the page lacks or that `hasButtons` for. */
export function worded(message, { hasButtons = false } = {}) {
  const isKnown = (name) => name in CONTROLS || OF_THE_SERVICE.includes(name);
  const isKept = (clause) => mentions(clause).every(isKnown) && !(hasButtons && clause.startsWith("Try "));
  const clauses = message.split(/(?<=[.;]) /).filter(isKept);
  const text = clauses.join(" ").replace(/;$/, ".") || message;
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(MENTION)) {
    if (!CONTROLS[nameOf(match)]) continue;
    parts.push(text.slice(done, match.index), h("b", CONTROLS[nameOf(match)]));
    done = match.index + match[0].length;
  }
  return [parts, text.slice(done)];
}

/** A button for each change of the settings that may help. */
export function remedies(message) {
  const named = new Set(mentions(message));
  const isTooFew = /\busages?\b/.test(message);
  const offers = [...(named.has("where") ? respellings(message) : [])];
  if (named.delete("lemma") && !read("lemma")) offers.push(["Include all inflections", { lemma: true }]);
  if (isTooFew || /--min-count \d/.test(message)) offers.push(...(named.delete("min_count") ? lowering(message) : []));
  if (isTooFew) for (const name of ["where", "periods", "pos", "exclude_names"]) named.add(name);
  if (named.delete("where")) offers.push(...removals(message));
  for (const name of named) {
    if (name in CONTROLS && read(name)) offers.push([`Reset “${CONTROLS[name]}”`, { [name]: null }]);
  }
  return offers.map(([text, values]) => button(text, () => set(values)));
}

/** The spellings after "Did you mean". */
export const suggested = (message) =>
  [...(message.split(" Did you mean ")[1] ?? "").matchAll(/"([^"]+)"/g)].map(([, spelling]) => spelling);

const valueOf = (condition) => condition.replace(/^.*?=/s, "").trim();
const faulty = (message) => readAll("where").find((each) => message.split(" Did")[0].includes(`"${valueOf(each)}"`));

function respellings(message) {
  const wrong = faulty(message);
  const mended = (value) => readAll("where").map((each) => (each === wrong ? each.split("=")[0] + `=${value}` : each));
  return wrong ? suggested(message).map((value) => [`Use ${value}`, { where: mended(value) }]) : [];
}

function removals(message) {
  const [all, wrong] = [readAll("where"), faulty(message)];
  return (wrong ? [wrong] : all).map((gone) => [`Remove ${gone}`, { where: all.filter((each) => each !== gone) }]);
}

function lowering(message) {
  const half = Math.floor((read("min_count") ?? 2 * FIRST_STEP) / 2);
  const fewer = message.match(/--min-count (\d+)/)?.[1] ?? half;
  return fewer > 0 ? [[`Lower “${CONTROLS.min_count}” to ${fewer}`, { min_count: fewer }]] : [];
}
