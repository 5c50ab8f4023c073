// Building blocks of the page. Strings only ever become text nodes, so corpus text cannot become markup.

/** `h("a.quiet", { href }, "text")`. Attributes and children that are null or false are left out. */
export function h(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key.slice(2), value);
    else if (isPresent(value)) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

const isPresent = (value) => value !== null && value !== undefined && value !== false;

export const button = (label, onclick, more = {}) => h("button", { type: "button", onclick, ...more }, label);

export const form = (tag, submit, ...children) =>
  h(tag, { onsubmit: (event) => (event.preventDefault(), submit()) }, children);

/** A labelled menu of [value, text] pairs. */
export function menu(label, choices, chosen, change) {
  const options = choices.map(([value, text]) => h("option", { value, selected: value === (chosen ?? "") }, text));
  const select = h("select", { "aria-label": label, onchange: () => change(select.value) }, options);
  select.dataset.key = label;
  return h("label.field", h("span", label), select);
}

export function checkbox(label, checked, change) {
  const box = h("input", { type: "checkbox", checked, "data-key": label, onchange: () => change(box.checked) });
  return h("label.check", box, label);
}

export function table(heads, rows) {
  const head = h(
    "tr",
    heads.map((each) => (each.tagName === "TH" ? each : h("th", { scope: "col" }, each))),
  );
  const line = ([first, ...rest]) =>
    h(
      "tr",
      h("th", { scope: "row" }, first),
      rest.map((each) => h("td", each)),
    );
  return h("div.scrolls", h("table", h("thead", head), h("tbody", rows.map(line))));
}

export const notes = (texts) =>
  texts.length
    ? h(
        "ul.notes",
        texts.map((text) => h("li", text)),
      )
    : null;
export const empty = (...text) => h("p.empty", text);
export const waiting = (text = "Loading…") => h("p.waiting", { role: "status" }, text);

/** An element that waits, and then shows what `make` gives or why it failed. */
export function later(tag, make, text) {
  const element = h(tag);
  async function run() {
    fill(element, waiting(text)).setAttribute("aria-busy", "true");
    try {
      fill(element, await make());
    } catch (error) {
      if (error.name !== "AbortError") fill(element, problem(error, run));
    }
    element.removeAttribute("aria-busy");
  }
  run();
  return element;
}

export function problem(error, retry) {
  const mayPass = retry && ![404, 422].includes(error.status);
  return h("div.problem", { role: "alert" }, h("p", error.message), mayPass && button("Try again", retry));
}

export const count = (number) => number?.toLocaleString("en") ?? "";
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const fixed = (number, digits = 2) => number?.toFixed(digits) ?? "";
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
export const chance = (p) => (p === null ? "" : p < 0.001 ? "<0.001" : p.toFixed(3));
