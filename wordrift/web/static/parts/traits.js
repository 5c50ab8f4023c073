// What a cluster or a marked word is like: its substitutes, its keywords and its concreteness.

import { link } from "../address.js";
import { h } from "./dom.js";
import { fixed } from "./format.js";

export const traits = ({ substitutes = [], keywords = [], concreteness = null }) =>
  h(
    "dl.traits",
    words("Substitutes", substitutes),
    words("Keywords", keywords),
    concreteness !== null && scale(concreteness),
  );

function words(name, list) {
  const links = list.map((word) => h("a.quiet", { href: link("word", { word }) }, word));
  return list.length > 0 && [h("dt", name), h("dd.words", links)];
}

function scale(score) {
  const meter = h("span.meter.scale");
  meter.style.setProperty("--share", (score - 1) / 6);
  const title = "From 1, abstract, to 7, concrete";
  return [h("dt", "Concreteness"), h("dd.score", { title }, fixed(score, 1), meter, h("small", "of 7"))];
}
