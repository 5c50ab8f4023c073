// Draws the service's Vega-Lite specifications, which are those that --plot draws.

import { go } from "./address.js";
import { button, fill, h, problem } from "./dom.js";

const tooltip = document.getElementById("tooltip");
const releases = [];
let library;

function loadVega() {
  library ??= new Promise((onload, reject) => {
    function onerror() {
      library = null;
      reject(new Error("The chart library did not load. The numbers are in the table."));
    }
    document.head.append(h("script", { src: "vega.js", onload, onerror }));
  });
  return library;
}

export function releaseFigures() {
  for (const release of releases.splice(0)) release();
  tooltip.hidden = true;
}

/**
 * `target` gives the address that a mark's datum leads to, and `describe` its tooltip.
 * `more` goes beneath it.
 */
export function figure(spec, { target, describe = listed, height, more } = {}) {
  const { text, subtitle } = typeof spec.title === "string" ? { text: spec.title } : spec.title;
  const canvas = h("div.canvas");
  let view;
  canvas.style.minHeight = `${(height ?? spec.height) + 30}px`;

  function point(_handler, event, item, value) {
    tooltip.hidden = !value;
    canvas.classList.toggle("leads", Boolean(value && target));
    if (value) place(fill(tooltip, describe(value, item.datum)), event);
  }

  async function draw(width) {
    await loadVega();
    const fitted = structuredClone({ ...spec, title: undefined, width, height: height ?? spec.height, padding: 2 });
    fitted.autosize = { type: "fit-x", contains: "padding" };
    // The page has its own key to the clusters, which wraps and can be clicked.
    for (const layer of fitted.layer ?? []) if (layer.encoding.color) layer.encoding.color.legend = null;
    // With `ast`, Vega interprets its expressions, so the page needs no eval.
    const options = { actions: false, defaultStyle: false, renderer: "svg", ast: true, tooltip: point };
    view?.finalize();
    ({ view } = await vegaEmbed(canvas, fitted, options));
    view.addEventListener("click", (_event, item) => {
      tooltip.hidden = true;
      if (target && item?.tooltip) go(target(item.datum));
    });
  }

  let drawnWidth = 0;
  let drawing = Promise.resolve();
  const observer = new ResizeObserver(([{ contentRect }]) => {
    const width = Math.floor(contentRect.width);
    if (!width || width === drawnWidth) return;
    drawnWidth = width;
    drawing = drawing.then(() => width === drawnWidth && draw(width)).catch((error) => fill(canvas, problem(error)));
  });
  observer.observe(canvas);
  releases.push(() => (observer.disconnect(), view?.finalize()));

  const save = (kind) => button(kind.toUpperCase(), () => download(spec, text, kind), { title: "Save this figure" });
  const caption = h("figcaption", h("div", h("h2", text), subtitle && h("p.aside", subtitle)));
  caption.append(h("div.actions", save("svg"), save("png")));
  return h("figure", caption, canvas, more);
}

/** The numbers behind a figure, for the keyboard and the screen reader. */
export const numbers = (table) => h("details", h("summary", "Show the numbers"), table);

async function download(spec, name, kind) {
  await loadVega();
  const { view } = await vegaEmbed(h("div"), spec, { actions: false, defaultStyle: false, ast: true, tooltip: false });
  h("a", { href: await view.toImageURL(kind, kind === "png" ? 4 : 1), download: `${name}.${kind}` }).click();
  view.finalize();
}

function listed(value) {
  const { label, ...rest } = value;
  const pairs = Object.entries(rest).map(([name, text]) => [h("dt", name), h("dd", String(text))]);
  return [label && h("strong", label), h("dl", pairs)];
}

function place(box, { clientX, clientY }) {
  const below = clientY + 16 + box.offsetHeight < innerHeight;
  box.style.left = `${Math.max(8, Math.min(clientX + 14, innerWidth - box.offsetWidth - 24))}px`;
  box.style.top = `${Math.max(8, below ? clientY + 16 : clientY - box.offsetHeight - 12)}px`;
}
