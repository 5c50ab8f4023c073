// The word box, with completion.

import { go, link } from "../address.js";
import { ask } from "../api.js";
import { fill, h } from "./dom.js";
import { count } from "./format.js";

const input = document.getElementById("word");
const list = document.getElementById("completions");
let words = [];
let active = -1;
let request = new AbortController();

function show(found, chosen = -1) {
  [words, active] = [found, chosen];
  const option = ({ word, usages }, place) =>
    h(
      "li",
      {
        id: `completion-${place}`,
        role: "option",
        "aria-selected": String(place === active),
        onclick: () => open(word),
      },
      h("span", word),
      h("small", count(usages)),
    );
  fill(list, words.map(option)).hidden = !words.length;
  input.setAttribute("aria-expanded", words.length > 0);
  input.setAttribute("aria-activedescendant", active < 0 ? "" : `completion-${active}`);
}

function close() {
  request.abort();
  show([]);
}

function open(text) {
  close();
  input.value = "";
  if (text) go(/\[.+\]/.test(text) ? link("search", { query: text }) : link("word", { word: text }));
}

async function complete() {
  request.abort();
  request = new AbortController();
  active = -1;
  const prefix = input.value.trim();
  try {
    show(prefix ? (await ask("words", { prefix, limit: 8 }, request.signal)).answer : []);
  } catch (error) {
    if (error.name !== "AbortError") show([]); // the view says what is wrong once a word is asked for
  }
}

function move(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") close();
  if (!step || !words.length) return;
  event.preventDefault();
  show(words, (Math.max(active, step < 0 ? 0 : -1) + step + words.length) % words.length);
}

export function startLookup() {
  input.addEventListener("input", complete);
  input.addEventListener("keydown", move);
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would close it before the click
  input.form.addEventListener("submit", (event) => {
    event.preventDefault();
    open(words[active]?.word ?? input.value.trim());
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, textarea, select")) return;
    event.preventDefault();
    input.focus();
  });
}
