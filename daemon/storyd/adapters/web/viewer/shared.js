// The page that `storyd share` writes: the viewer's stage and notes, with no daemon behind them.
/** @import { FromFrame, MockupState, Note } from "../protocol.d.ts" */
/** @import { Device } from "./stage.js" */

import { makeAnnotating } from "./annotating.js";
import { byId, counted, h, isTyping, show } from "./dom.js";
import { keepFocus } from "./frames.js";
import { described, gist, withInner } from "./nodes.js";
import { OpenedMockup } from "./opened.js";
import { makeShowing } from "./showing.js";
import { makeStage } from "./stage.js";
import { VisitorNotes } from "./visitor_notes.js";
import { chooser, notice } from "./widgets.js";

const MODES = { interact: "Interact", annotate: "Annotate" };
const NARROW_WINDOW = 800;

/** @type {MockupState & { annotations: Note[] }} */
const shared = JSON.parse(byId("data").textContent);
// One host may serve several copies.
const base = `${new URL(".", location.href).pathname} ${shared.name}`;
const own = new VisitorNotes(base, shared);
/** @type {{ mode: string, pointed?: string }} */
const state = { mode: "interact" };

/** @param {Partial<typeof state> & { panel?: string }} [changes] */
function set(changes) {
  Object.assign(state, changes);
  render();
}

/** What the daemon would do for a note. @param {string} method @param {string} path @param {any} body */
async function answer(method, path, body) {
  const [, kind, written] = path.split("/");
  if (kind !== "annotations") throw new Error("A shared copy has only one version.");
  const id = written && decodeURIComponent(written);
  const note = method === "PUT" ? own.move(id, body) : own.add({ ...body, note: id });
  queueMicrotask(render);
  return note;
}

/** @param {string | undefined} page @param {{ path: string }} [place] */
function goTo(page, place) {
  showing.goTo(page);
  if (place) stage.reveal(place.path);
}

/** @param {string} key */
function press(key) {
  if (key === "a") set({ mode: state.mode === "annotate" ? "interact" : "annotate", pointed: undefined });
  else if (key === "Escape" && !annotating.letGo()) set({ mode: "interact", pointed: undefined });
}

/** @param {FromFrame} message @param {Device} device */
function hear(message, device) {
  if (message.type === "navigate") goTo(message.page);
  else if (message.type === "hover") set({ pointed: message.path ?? undefined });
  else if (message.type === "key") press(message.key);
  else if (message.type === "globals") showing.offer(message.choices);
  else if (message.type === "pick") annotating.pick(message, device.width);
}

const frames = {
  isUp: () => true,
  restart: () => location.reload(),
  frameUrl: () => new URL("preview/iframe.html", location.href).href,
  messageFrom: (/** @type {MessageEvent} */ event) =>
    event.origin === location.origin ? event.data?.storyd : undefined,
};
/** @type {OpenedMockup} */
const opened = new OpenedMockup(answer, {
  spots: () => [annotating.spot()],
  state: () => showing.redraw(),
  spot: render,
});
const showing = makeShowing(base, opened, render, innerWidth < NARROW_WINDOW ? "phone" : "desktop");
const annotating = makeAnnotating(base, opened, {
  context: showing.context,
  goTo,
  set,
  removal: (id) => (own.isOwn(id) ? () => set(void own.remove(id)) : undefined),
});
const stage = makeStage(frames, hear, annotating.select);
const modes = chooser("radio", "What a click does", (mode) => set({ mode, pointed: undefined }));

// The way to pin a note with no pointer.
const layers = h("select", {
  "aria-label": "Part of the page",
  onchange: () => point(layers.value),
  onblur: () => point(""),
});
const pin = h("button", { onclick: () => annotating.aim(opened.layers.byPath.get(layers.value)) }, "Pin a note to it");
const save = h("button", { class: "primary", onclick: () => set(void own.download()) }, "Save notes as a file");
const status = h("p", { class: "hint", role: "status" });
const view = h(
  "div",
  { class: "workbench shared" },
  showing.toolbar(modes.element),
  h("div", { class: "stage" }, stage.element),
  h(
    "aside",
    { "aria-label": "Notes" },
    h("div", { class: "panel" }, h("div", { class: "pinning" }, layers, pin), annotating.element),
    h("div", { class: "saving" }, status, save),
  ),
);
/** @type {string | undefined} */
let listedPage;

/** @param {string} path */
function point(path) {
  if (path) stage.reveal(path);
  set({ pointed: path });
}

function listLayers() {
  listedPage = showing.page()?.id;
  const nodes = opened.layers
    .rootsOfPage(listedPage)
    .flatMap(withInner)
    .filter(({ kind }) => kind === "node");
  const options = nodes.map((layer) => h("option", { value: layer.path }, described(layer.name, gist(layer))));
  show(layers, h("option", { value: "" }, "The whole page"), ...options);
}

function renderSaving() {
  const { all, unsaved } = own.counts();
  const progress =
    unsaved > 0 ? `${counted(unsaved, "note is", "notes are")} not saved yet.` : "All your notes are saved.";
  const text =
    all > 0
      ? `${progress} Send the file to whoever gave you this link.`
      : "Your notes stay in this browser until you save them as a file.";
  if (status.textContent !== text) status.textContent = text;
  save.disabled = all === 0;
}

function render() {
  show(byId("main"), view);
  annotating.take({ annotations: own.all() });
  annotating.update();
  showing.update();
  modes.update(Object.entries(MODES), state.mode);
  if (listedPage !== showing.page()?.id) listLayers();
  renderSaving();
  const [chosen, pointed] = [annotating.outlined(), opened.layers.byPath.get(state.pointed ?? "")];
  const outlines = [
    ...(chosen ? [{ path: chosen.path, label: "", kind: "" }] : []),
    ...(pointed ? [{ path: pointed.path, label: pointed.name, kind: "pointed" }] : []),
  ];
  stage.update({ devices: showing.devices(), job: showing.job(), pins: annotating.pins(), outlines, mode: state.mode });
}

if (location.protocol === "file:") {
  const text = "Put its folder on any static host, or run `python3 -m http.server` in it and open that address.";
  show(byId("main"), notice("h1", "This mockup needs a web server", text));
} else {
  document.body.append(h("div", { id: "toast", class: "toast", role: "status" }));
  keepFocus(frames.messageFrom);
  addEventListener("keydown", (event) => (event.key === "Escape" || !isTyping(event)) && press(event.key));
  addEventListener("storage", render);
  opened.take({ ...shared, revision: 0, drawnDigest: shared.digest });
}
