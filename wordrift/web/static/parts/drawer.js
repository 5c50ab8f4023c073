// The sentences behind a number, in a drawer over the view.

import { clustering, go, link, read, scope, sentences } from "../address.js";
import { button, fill, h, menu } from "./dom.js";
import { label } from "./format.js";
import { tray } from "./tray.js";
import { badge, usageList } from "./usage.js";

const ORDERS = [
  ["typical", "most typical first"],
  ["date", "earliest first"],
  ["doubtful", "only the doubtful"],
];
const ORDERS_OF_ALL = [
  ["newest", "latest first"],
  ["left", "by the word before"],
  ["right", "by the word after"],
  ["random", "at random"],
];
const OUTLIERS = ["outliers", "most unusual first"];
const drawer = document.getElementById("drawer");
const close = () => go(sentences(null));
let shown = { word: null, clusters: [] };

drawer.addEventListener("cancel", (event) => (event.preventDefault(), close()));
drawer.addEventListener("click", (event) => event.target === drawer && close());

/** The word's view tells the drawer what its clusters are called. */
export function setLabels(answer) {
  shown = answer;
  drawer.querySelector(".cluster-label")?.replaceChildren(clusterLabel());
}

function clusterLabel() {
  const own = shown.word === read("sentences") && shown.clusters.find((each) => `${each.cluster}` === read("cluster"));
  return own ? label(own) : "cluster";
}

export function showDrawer(about, scroll) {
  const [word, cluster, period] = ["sentences", "cluster", "period"].map(read);
  if (!word) {
    document.body.append(tray);
    return fill(drawer).close();
  }
  const orders = [...ORDERS, ...(cluster ? [] : ORDERS_OF_ALL), ...(cluster || period ? [] : [OUTLIERS])];
  const order = orders.find(([value]) => value === read("order"))?.[0] ?? (cluster ? "typical" : "date");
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
  const name = [word, cluster && `cluster-${cluster}`, period, "sentences"].filter(Boolean).join("-");
  const looks = { withCluster: !cluster, isPickable: word === read("word") };
  const sheet = h(
    "div.sheet",
    head,
    usageList({ about, name, ...listing(about, word, cluster, period, order), ...looks }),
  );
  // Holding the height keeps the reader's place while the list loads.
  if (scroll) sheet.style.minHeight = `${scroll + innerHeight}px`;
  fill(drawer, sheet, tray);
  if (!drawer.open) drawer.showModal();
  head.querySelector(focused ? "select" : "button").focus();
  drawer.scrollTop = scroll;
}

function listing(about, word, cluster, period, order) {
  if (order === "outliers") return { question: "outliers", asked: { ...scope(), word } };
  if (!cluster && order !== "typical" && order !== "doubtful") {
    return { question: "usages", asked: { ...scope(), word, period, sort: order } };
  }
  const sorting = { by_date: order === "date", doubtful: order === "doubtful" };
  return { question: "examples", asked: { ...clustering(about), word, cluster, period, ...sorting } };
}
