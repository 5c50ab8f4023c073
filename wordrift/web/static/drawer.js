// The sentences behind a number, in a drawer over the view.

import { clustering, go, link, read, scope, sentences } from "./address.js";
import { ask } from "./api.js";
import { button, counted, fill, h, menu } from "./dom.js";
import { badge, usageList } from "./usage.js";

const drawer = document.getElementById("drawer");
const labels = new Map();
const close = () => go(sentences(null));

drawer.addEventListener("cancel", (event) => (event.preventDefault(), close()));
drawer.addEventListener("click", (event) => event.target === drawer && close());

/** The word's view tells the drawer what its clusters are called. */
export function setLabels(word, names) {
  labels.set(word, names);
  if (read("sentences") === word) drawer.querySelector(".cluster-label")?.replaceChildren(clusterLabel());
}

const clusterLabel = () => labels.get(read("sentences"))?.[read("cluster")] ?? "cluster";

export function showDrawer(about) {
  const [word, cluster, period] = ["sentences", "cluster", "period"].map(read);
  if (!word) return fill(drawer).close();

  const orders = [
    ["typical", "most typical first"],
    ["date", "earliest first"],
  ];
  if (!cluster && !period) orders.push(["outliers", "most unusual first"]);
  const order = read("order") ?? (cluster ? "typical" : "date");
  function fetchPage(page) {
    if (order === "outliers") return ask("outliers", { ...scope(), word, ...page });
    if (order === "date" && !cluster) return ask("usages", { ...scope(), word, period, ...page });
    return ask("examples", { ...clustering(about), word, cluster, period, by_date: order === "date", ...page });
  }
  const show = (changes) => sentences(word, { cluster, period, order, ...changes });
  const chip = (name, ...text) =>
    h("a.chip", { href: show({ [name]: null }), title: `Any ${name}` }, text, h("span", "×"));
  const focused = drawer.contains(document.activeElement) && document.activeElement.matches("select");

  const head = h(
    "header",
    h("h2", { id: "drawer-title" }, "Sentences with ", h("a", { href: link("word", { word }) }, word)),
    button("Close", close),
    h(
      "div.settings",
      cluster && chip("cluster", badge(Number(cluster) || 1), h("span.cluster-label", clusterLabel())),
      period && chip("period", period),
      menu("Order", orders, order, (chosen) => go(show({ order: chosen }))),
    ),
  );
  const list = usageList(fetchPage, { heading: (total) => counted(total, "usage"), withCluster: !cluster });
  fill(drawer, h("div.sheet", head, list));
  if (!drawer.open) drawer.showModal();
  head.querySelector(focused ? "select" : "button").focus();
}
