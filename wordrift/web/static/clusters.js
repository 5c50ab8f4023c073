// A word's clusters: their shares over time, and a card for each that can be named and merged.

import { clustering, link, sentences } from "./address.js";
import { edit } from "./api.js";
import { button, count, fill, fixed, form, h, notes, percent, problem, table } from "./dom.js";
import { setLabels } from "./drawer.js";
import { figure, numbers } from "./figure.js";
import { badge, usageItem } from "./usage.js";

const label = (cluster) =>
  cluster.name ?? ((cluster.substitutes.length ? cluster.substitutes : cluster.keywords).slice(0, 3).join(", ") || "unnamed");

export function clusterShares({ answer, panels: [spec] }, periods) {
  const { word, clusters, counts } = answer;
  setLabels(word, clusters.map(label));
  const to = (cluster, period, ...text) => h("a.quiet", { href: sentences(word, { cluster, period }) }, text);
  const rows = Object.entries(counts).map(([period, usages]) => [
    period,
    to(null, period, count(usages)),
    ...clusters.map(({ cluster, shares }) => shares[period] > 0 && to(cluster, period, percent(shares[period]))),
  ]);
  rows.sort(([a], [b]) => periods.indexOf(a) - periods.indexOf(b)); // an object puts keys such as "1990" in its own order
  const key = h("ul.key", clusters.map((each) => h("li", to(each.cluster, null, badge(each.cluster), label(each)))));
  const subtitle = `${spec.title.subtitle}. Click a bar to read its sentences.`;
  return figure(
    { ...spec, title: { ...spec.title, subtitle } },
    {
      periods,
      height: 240,
      target: ({ cluster, period }) => sentences(word, { cluster, period }),
      more: [key, numbers(table(["Period", "Usages", ...clusters.map((each) => badge(each.cluster))], rows)), notes(answer.notes)],
    },
  );
}

export function clusterCards({ word, clusters }, about) {
  const hint = "For concreteness, start the service with norms: wordrift serve INDEX --norms FILE.";
  return [
    h("div.clusters", clusters.map((cluster) => card(word, cluster, clusters, about))),
    !about.has_norms && h("p.aside.hint", hint),
  ];
}

function card(word, cluster, all, about) {
  const number = cluster.cluster;
  const editor = h("div");

  function open(opener, control, verb, action, values) {
    async function save() {
      try {
        await edit(action, { ...clustering(about), word, ...values() });
        dispatchEvent(new Event("refresh"));
      } catch (error) {
        fill(editor, fields, problem(error));
      }
    }
    const cancel = () => (fill(editor), opener.focus());
    const fields = form("form.editor", save, control, h("button.primary", verb), button("Cancel", cancel));
    fields.addEventListener("keydown", (event) => event.key === "Escape" && cancel());
    fill(editor, fields);
    control.focus();
  }

  function rename({ target }) {
    const input = h("input", { value: cluster.name, maxlength: 200, "aria-label": "Name", placeholder: "A name, or nothing" });
    open(target, input, "Save", "name-cluster", () => ({ cluster: number, name: input.value }));
  }

  function merge({ target }) {
    const option = (other) => h("option", { value: other.cluster }, `${other.cluster}. ${label(other)}`);
    const select = h("select", { "aria-label": "Merge with" }, all.filter((other) => other !== cluster).map(option));
    open(target, select, "Merge", "merge-clusters", () => ({ clusters: [number, Number(select.value)] }));
  }

  const words = (name, list) =>
    list.length > 0 && [h("dt", name), h("dd.words", list.map((each) => h("a.quiet", { href: link("word", { word: each }) }, each)))];
  const listed = sentences(word, { cluster: number });
  const isEarliest = (usage) => usage.id === cluster.earliest.id;
  return h(
    `article.card.cluster.colour-${(number - 1) % 8}`,
    { "aria-label": `Cluster ${number}` },
    h(
      "header",
      h("h3", badge(number), h(cluster.name ? "span" : "span.unnamed", label(cluster))),
      h("a.quiet", { href: listed }, percent(cluster.share)),
      cluster.change && h("span.tag.change", cluster.change),
      h("span.actions", button("Name…", rename), all.length > 1 && button("Merge…", merge)),
    ),
    editor,
    h(
      "dl.traits",
      words("Substitutes", cluster.substitutes),
      words("Keywords", cluster.keywords),
      cluster.concreteness && [h("dt", "Concreteness"), h("dd", concreteness(cluster.concreteness))],
    ),
    h(
      "ol.usages",
      cluster.examples.filter((usage) => !isEarliest(usage)).map((usage) => usageItem(usage)),
      usageItem(cluster.earliest, { label: "earliest" }),
    ),
    h("a.onward", { href: listed }, "All its sentences"),
  );
}

function concreteness(score) {
  const meter = h("span.meter.scale");
  meter.style.setProperty("--share", (score - 1) / 6);
  return h("span.score", { title: "From 1, abstract, to 7, concrete" }, fixed(score, 1), meter, h("small", "of 7"));
}
