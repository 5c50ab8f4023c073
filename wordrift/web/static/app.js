// Draws the view that the address names.

import { DRAWER, here, link } from "./address.js";
import { ask } from "./api.js";
import { empty, fill, h, problem } from "./dom.js";
import { showDrawer } from "./drawer.js";
import { editsView } from "./edits.js";
import { releaseFigures } from "./figure.js";
import { startLookup } from "./lookup.js";
import { searchView } from "./search.js";
import { showSettings } from "./settings.js";
import { startView } from "./start.js";
import { wordView } from "./word.js";

const VIEWS = new Map([
  ["", startView],
  ["word", wordView],
  ["search", searchView],
  ["edits", editsView],
]);
const TABS = [
  ["", "Ranking"],
  ["search", "Search"],
  ["edits", "Edits"],
];
const main = document.querySelector("main");
let about, shown, subject, isStale;
let requests = new AbortController();

function withoutDrawer() {
  const { view, parameters } = here();
  for (const name of DRAWER) parameters.delete(name);
  return `${view}?${parameters}`;
}

function route() {
  const isOpen = here().parameters.has("sentences");
  if (withoutDrawer() !== shown || (isStale && !isOpen)) draw();
  showDrawer(about);
}

function draw() {
  const { view, parameters } = here();
  const focused = document.activeElement?.dataset.key;
  const next = JSON.stringify([view, ...["word", "query", "usage"].map((name) => parameters.get(name))]);
  const [isFirst, isSame] = [subject === undefined, next === subject];
  [shown, subject, isStale] = [withoutDrawer(), next, false];
  requests.abort();
  requests = new AbortController();
  releaseFigures();

  document.getElementById("home").href = link("");
  const tab = ([name, label]) => h("a", { href: link(name), "aria-current": name === view && "page" }, label);
  fill(document.getElementById("views"), TABS.map(tab));
  showSettings(about);
  // Holding the height keeps the reader's place while the same subject loads again.
  main.style.minHeight = isSame ? `${scrollY + innerHeight - main.offsetTop}px` : "";
  const { signal } = requests;
  const show = VIEWS.get(view) ?? (() => [h("h1", "No such page"), empty(h("a", { href: "#/" }, "Go to the start."))]);
  fill(main, show({ about, ask: (question, values) => ask(question, values, signal) }));
  document.title = `${main.querySelector("h1").textContent} · wordrift`;

  if (isSame) {
    const again = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === focused);
    (again ?? main).focus({ preventScroll: true });
  } else if (!isFirst) {
    scrollTo(0, 0);
    (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
  }
}

async function start() {
  try {
    const [service, corpus] = await Promise.all([ask("about"), ask("info")]);
    about = { ...service.answer, corpus: corpus.answer };
  } catch (error) {
    return fill(main, problem(error, start));
  }
  document.getElementById("index-name").textContent = about.name;
  startLookup();
  addEventListener("hashchange", route);
  addEventListener("remembered", () => (shown = withoutDrawer()));
  addEventListener("edited", () => (isStale = true));
  addEventListener("refresh", draw);
  route();
}

start();
