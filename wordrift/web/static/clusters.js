// A word's clusters: their shares over time, and a card for each that can be named and merged.

import { changed, clustering, sentences } from "./address.js";
import { edit } from "./api.js";
import { button, count, fill, form, h, notes, percent, problem, table } from "./dom.js";
import { setLabels } from "./drawer.js";
import { figure, numbers } from "./figure.js";
import { traits } from "./traits.js";
import { badge, usageItem } from "./usage.js";

let lastEdited = [];

const label = (cluster) => cluster.label || "unnamed";

export function clusterShares({ answer, panels: [spec] }) {
  const { word, clusters, counts } = answer;
  setLabels(word, Object.fromEntries(clusters.map((each) => [each.cluster, label(each)])));
  const to = (cluster, period, ...text) => h("a.quiet", { href: sentences(word, { cluster, period }) }, text);
  const rows = answer.period_labels
    .filter((period) => counts[period] > 0)
    .map((period) => [
      period,
      to(null, period, count(counts[period])),
      ...clusters.map(({ cluster, shares }) => shares[period] > 0 && to(cluster, period, percent(shares[period]))),
    ]);
  const key = h(
    "ul.key",
    clusters.map((each) => h("li", to(each.cluster, null, badge(each.cluster), label(each)))),
  );
  const subtitle = `${spec.title.subtitle}. Click a bar to read its sentences.`;
  return figure(
    { ...spec, title: { ...spec.title, subtitle } },
    {
      height: 240,
      target: ({ cluster, period }) => sentences(word, { cluster, period }),
      more: [
        key,
        numbers(table(["Period", "Usages", ...clusters.map((each) => badge(each.cluster))], rows)),
        notes(answer.notes),
      ],
    },
  );
}

export function clusterCards(answer, about) {
  const hint = "For concreteness, start the service with norms: wordrift serve INDEX --norms FILE.";
  const cards = answer.clusters.map((cluster) => card(cluster, answer, about));
  const divide = h("a", { href: changed({ method: null, k: 2 }) }, "Divide them in two");
  // After an edit the view is drawn anew, and the keyboard returns to the card once it is in the page.
  const edited = cards.find((_, place) => lastEdited.includes(answer.clusters[place].cluster));
  if (edited) requestAnimationFrame(() => edited.focus({ preventScroll: true }));
  lastEdited = [];
  return [
    h("div.clusters", cards),
    cards.length === 1 && h("p.aside.hint", "These usages form a single cluster. ", divide, " to look closer."),
    !about.has_norms && h("p.aside.hint", hint),
  ];
}

function card(cluster, { word, clusters: all, revision }, about) {
  const number = cluster.cluster;
  const editor = h("div");

  function open(opener, control, verb, action, values) {
    async function save() {
      try {
        await edit(action, { ...clustering(about), word, ...values(), revision });
        lastEdited = values().clusters ?? [number];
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
    const input = h("input", {
      value: cluster.name,
      maxlength: 200,
      "aria-label": "Name",
      placeholder: "A name, or nothing",
    });
    open(target, input, "Save", "name-cluster", () => ({ cluster: number, name: input.value }));
  }

  function merge({ target }) {
    const option = (other) => h("option", { value: other.cluster }, `${other.cluster}. ${label(other)}`);
    const select = h("select", { "aria-label": "Merge with" }, all.filter((other) => other !== cluster).map(option));
    open(target, select, "Merge", "merge-clusters", () => ({ clusters: [number, Number(select.value)] }));
  }

  const listed = sentences(word, { cluster: number });
  const isEarliest = (usage) => usage.id === cluster.earliest.id;
  return h(
    `article.card.cluster.colour-${(number - 1) % 8}`,
    { "aria-label": `Cluster ${number}`, tabindex: -1 },
    h(
      "header",
      h("h3", badge(number), h(cluster.name ? "span" : "span.unnamed", label(cluster))),
      h("a.quiet", { href: listed }, percent(cluster.share)),
      cluster.change && h("span.tag.change", cluster.change),
      revision && h("span.actions", button("Name…", rename), all.length > 1 && button("Merge…", merge)),
    ),
    editor,
    traits(cluster),
    h(
      "ol.usages",
      cluster.examples.filter((usage) => !isEarliest(usage)).map((usage) => usageItem(usage)),
      cluster.earliest && usageItem(cluster.earliest, { label: "earliest" }),
    ),
    h(
      "p.onward",
      h("a", { href: listed }, "All its sentences"),
      h("a", { href: sentences(word, { cluster: number, order: "date" }) }, "By date"),
    ),
  );
}
