// The bar at the foot of the window: what to do with picked sentences, and what came of the last edit.

import { askAgain, edit } from "../api.js";
import { button, fill, form, h, holdFocus } from "./dom.js";
import { counted, numbered } from "./format.js";
import { problem } from "./status.js";

export const tray = document.getElementById("tray");
const picked = new Set();
const nameBox = h("input", { maxlength: 200, required: true, placeholder: "Name a sense", "aria-label": "Sense" });
let editable, outcome;

/** The word's view says which clusters it shows, and what an edit of them must send. */
export function offerClusters(clusters, sent) {
  editable = sent.revision && { clusters, sent };
  draw();
}

export function clearTray() {
  [editable, outcome] = [null, null];
  unpick();
}

/** Save an edit, say `done`, and offer the way back. False if it was refused. */
export async function save(action, values, done) {
  if (tray.hasAttribute("aria-busy")) return false; // a second click is not a second edit
  tray.setAttribute("aria-busy", "true");
  tell(h("p.waiting", { role: "status" }, "Saving…"));
  try {
    const number = await edit(action, values);
    const undo = () => save("undo", { edit: number }, "Undone.");
    tell(h("p", { role: "status" }, done), number > 0 && action !== "undo" && button("Undo", undo));
    return true;
  } catch (error) {
    tell(problem(error), error.status === 409 && button("Reload", () => (tell(), askAgain())));
    return false;
  } finally {
    tray.removeAttribute("aria-busy");
  }
}

export function pickBox({ id }) {
  function toggle() {
    picked[picked.has(id) ? "delete" : "add"](id);
    outcome = null;
    draw();
  }
  const box = h("input.pick", { type: "checkbox", checked: picked.has(id), onchange: toggle, "data-usage": id });
  return h("label.check", box, "Pick");
}

function tell(...content) {
  outcome =
    content.length > 0 &&
    h(
      "div.settings",
      content,
      button("×", () => tell(), { "aria-label": "Dismiss" }),
    );
  draw();
}

function unpick() {
  picked.clear();
  nameBox.value = "";
  draw();
}

function draw() {
  const refocus = holdFocus(tray);
  fill(tray, outcome || null, picked.size > 0 && choices()).hidden = !outcome && !picked.size;
  for (const box of document.querySelectorAll(".pick")) box.checked = picked.has(box.dataset.usage);
  refocus();
}

function choices() {
  const [usages, some] = [[...picked], counted(picked.size, "usage")];
  const apply = async (...edit) => (await save(...edit)) && unpick();
  return h(
    "div.settings",
    h("b", `${some} picked`),
    editable && clusterChoices(usages, some, apply),
    button("Exclude", () => apply("exclude", { usages }, `Excluded ${some}.`)),
    button("Clear", unpick),
  );
}

function clusterChoices(usages, some, apply) {
  const { clusters, sent } = editable;

  const options = clusters.map((each) => h("option", { value: each.cluster }, numbered(each)));
  const target = h("select", { "aria-label": "Move to" }, options);
  function move() {
    const done = `Moved ${some} to ${target.selectedOptions[0].text}.`;
    apply("move-usages", { ...sent, usages, cluster: Number(target.value) }, done);
  }
  function define() {
    const name = nameBox.value;
    apply(
      "define-cluster",
      { ...sent, name, examples: usages },
      `Defined “${name}” by ${some}; those like them join it.`,
    );
  }
  return [
    form("form.field", move, target, h("button", { title: "Put just these in that cluster" }, "Move")),
    form("form.field", define, nameBox, h("button", { title: "Make a cluster of these and their like" }, "Define")),
  ];
}
