// Building blocks of the page. Strings only ever become text nodes, so corpus text cannot become markup.

import { keep, kept } from "../place.js";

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

/** For an edit that redraws its list, where the second half of a double click would land on the next item. */
export const editButton = (label, onclick, more) => button(label, ({ detail }) => detail > 1 || onclick(), more);

export const form = (tag, submit, ...children) =>
  h(tag, { onsubmit: (event) => (event.preventDefault(), submit()) }, children);

/** A labelled menu of [value, text] pairs. */
export function menu(label, choices, chosen, change) {
  chosen ??= "";
  // A value from the address is in force even if it is not among the choices.
  const listed = choices.some(([value]) => value === chosen) ? choices : [...choices, [chosen, chosen]];
  const options = listed.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  const select = h("select", { "aria-label": label, onchange: () => change(select.value) }, options);
  select.dataset.key = label;
  return h("label.field", h("span", label), select);
}

export function checkbox(label, checked, change) {
  const box = h("input", { type: "checkbox", checked, "data-key": label, onchange: () => change(box.checked) });
  return h("label.check", box, label);
}

export const empty = (...text) => h("p.empty", text);

/** A part that the reader can open, and that stays as they left it. */
export function fold(key, summary, ...content) {
  const details = h("details", { open: kept(key), ontoggle: () => keep(key, details.open) });
  return fill(details, h("summary", summary), content);
}

/** Returns a function that gives the focus back, once the focused control has been drawn anew. */
export function holdFocus(container) {
  const { activeElement } = document;
  if (!container.contains(activeElement)) return () => {};
  const { key } = activeElement.dataset;
  return () => {
    const again = key && container.querySelector(`[data-key="${CSS.escape(key)}"]`);
    if (!again && container !== document.body) container.tabIndex = -1;
    (again || container).focus({ preventScroll: true });
  };
}

export function download(name, href) {
  h("a", { href, download: name }).click();
}
