// Draws the service's Vega-Lite specifications, which are those that --plot draws.

import { button, download, fill, fold, h } from "./dom.js";
import { problem } from "./status.js";
import { csvButton, table } from "./table.js";

// With `ast`, Vega interprets its expressions, so the page needs no eval.
const EMBEDDING = { actions: false, defaultStyle: false, ast: true };
const PADDING = { top: 8, right: 2, bottom: 2, left: 2 }; // a count above a bar may turn upright after the layout
const AXIS_WIDTH = 60;
const tooltip = document.getElementById("tooltip");
let library;

export function loadVega() {
  library ??= new Promise((onload, reject) => {
    function onerror() {
      library = null;
      reject(new Error("The chart library did not load. The numbers are in the table."));
    }
    document.head.append(h("script", { src: "vega.js", onload, onerror }));
  });
  return library;
}

/**
 * `name` is that of its files. `choose` is called with the datum of a clicked mark, and `hint` says so; a saved
 * figure has no hint. `numbers` holds the columns and rows behind it, and `key` stands in for its legend.
 */
export function figure(spec, { name, choose, hint, describe = listed, height = spec.height, numbers, key } = {}) {
  const canvas = h("div.canvas");
  canvas.style.minHeight = `${height + 30}px`;
  let view;

  function point(_handler, event, item, value) {
    tooltip.hidden = !value;
    canvas.classList.toggle("leads", Boolean(value && choose));
    if (value) place(fill(tooltip, describe(value, item.datum)), event);
  }

  async function draw(room) {
    await loadVega();
    const width = Math.max(room, (spec.usermeta.least_width ?? 0) + AXIS_WIDTH);
    const fitted = structuredClone({ ...spec, title: undefined, width, height, padding: PADDING });
    fitted.autosize = { type: "fit-x", contains: "padding", resize: true };
    for (const { encoding } of key ? fitted.layer : []) if (encoding?.color) encoding.color.legend = null;
    view?.finalize();
    ({ view } = await vegaEmbed(canvas, fitted, { ...EMBEDDING, renderer: "svg", tooltip: point }));
    view.addEventListener("click", (_event, item) => {
      tooltip.hidden = true;
      if (choose && item?.tooltip) choose(item.datum);
    });
  }

  let drawnWidth = 0;
  let drawing = Promise.resolve();
  const observer = new ResizeObserver(([{ contentRect }]) => {
    if (!canvas.isConnected) return release();
    const width = Math.floor(contentRect.width);
    if (!width || width === drawnWidth) return;
    drawnWidth = width;
    drawing = drawing.then(() => width === drawnWidth && draw(width)).catch((error) => fill(canvas, problem(error)));
  });
  observer.observe(canvas);
  function release() {
    observer.disconnect();
    drawing.then(() => view?.finalize());
    tooltip.hidden = true;
  }

  const aside = [spec.usermeta.note, hint].filter(Boolean).join(" ");
  const actions = h(
    "div.actions",
    numbers && csvButton(name, numbers.columns, numbers.rows),
    figureButtons(name, () => ({ panels: [spec] })),
  );
  return h(
    "figure",
    h("figcaption.caption", h("div", h("h2", spec.title.text), aside && h("p.aside", aside)), actions),
    canvas,
    key,
    numbers && fold(name, "Show the numbers", table(numbers.columns, numbers.rows)),
  );
}

/** Buttons that save the first panel that `fetchFigure` gives. */
export function figureButtons(name, fetchFigure) {
  async function save(kind, { target }) {
    try {
      const [{ panels }] = await Promise.all([fetchFigure(), loadVega()]);
      const { view } = await vegaEmbed(h("div"), panels[0], { ...EMBEDDING, tooltip: false });
      download(`${name}.${kind}`, await view.toImageURL(kind, kind === "png" ? 4 : 1));
      view.finalize();
    } catch (error) {
      target.closest(".caption").after(problem(error));
    }
  }
  const title = "Save this as a figure";
  return ["svg", "png"].map((kind) => button(kind.toUpperCase(), (event) => save(kind, event), { title }));
}

function listed(value) {
  const { label, ...rest } = value;
  const pairs = Object.entries(rest).map(([name, text]) => text !== "null" && [h("dt", name), h("dd", String(text))]);
  return [label && h("strong", label), h("dl", pairs)];
}

function place(box, { clientX, clientY }) {
  const below = clientY + 16 + box.offsetHeight < innerHeight;
  box.style.left = `${Math.max(8, Math.min(clientX + 14, innerWidth - box.offsetWidth - 24))}px`;
  box.style.top = `${Math.max(8, below ? clientY + 16 : clientY - box.offsetHeight - 12)}px`;
}
