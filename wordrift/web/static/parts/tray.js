// The bar at the foot of the window: what to do with picked sentences, and what came of the last edit.

import { askAgain, edit } from "../api.js";
import { button, fill, form, h, holdFocus } from "./dom.js";
import { counted, numbered } from "./format.js";
import { problem } from "./status.js";

export const tray = document.getElementById("tray");
const picked = new Set();
const nameBox = h("input", { maxlength: 200, required: true, placeholder: "Name a sense", "aria-label": "Sense" });
const targetMenu = h("select", { "aria-label": "Move to" }); // kept, like the name, while more sentences are picked
const underWay = new Set();
let editable, outcome, lastSave;

/** The word's view says which clusters it shows, and what an edit of them must send. */
export function offerClusters(clusters, sent) {
  editable = sent.revision && sent;
  const chosen = Number(targetMenu.value);
  const option = (each) => h("option", { value: each.cluster, selected: each.cluster === chosen }, numbered(each));
  fill(targetMenu, clusters.map(option));
  draw();
}

export function clearTray() {
  [editable, outcome] = [null, null];
  fill(targetMenu);
  unpick();
}

/** Save an edit, say `done`, and offer the way back. False if it was refused. */
export async function save(action, values, done) {
  const key = JSON.stringify([action, values]);
  if (underWay.has(key)) return false; // a second click is not a second edit, but another edit waits its turn
  underWay.add(key);
  tray.setAttribute("aria-busy", "true");
  tell(h("p.waiting", { role: "status" }, "Saving…"));
  const isSaved = await (lastSave = Promise.resolve(lastSave).then(() => send(action, values, done)));
  underWay.delete(key);
  if (!underWay.size) tray.removeAttribute("aria-busy");
  return isSaved;
}

async function send(action, values, done) {
  try {
    const number = await edit(action, values);
    const undo = () => save("undo", { edit: number }, "Undone.");
    tell(h("p", { role: "status" }, done), number > 0 && action !== "undo" && button("Undo", undo));
    return true;
  } catch (error) {
    tell(problem(error), error.status === 409 && button("Reload", () => (tell(), askAgain())));
    return false;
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
  const sent = editable;
  function move() {
    const done = `Moved ${some} to ${targetMenu.selectedOptions[0].text}.`;
    apply("move-usages", { ...sent, usages, cluster: Number(targetMenu.value) }, done);
  }
  function define() {
    const name = nameBox.value;
    apply(
      "define-cluster",
      { ...sent, name, examples: usages },
      `Defined “${name}” by ${some}; those like them join it, as may the unnamed cluster that they lay in.`,
    );
  }
  return [
    form("form.field", move, targetMenu, h("button", { title: "Put just these in that cluster" }, "Move")),
    form("form.field", define, nameBox, h("button", { title: "Make a cluster of these and their like" }, "Define")),
  ];
}
