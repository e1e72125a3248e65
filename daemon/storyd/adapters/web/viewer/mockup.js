// /mockup/NAME: what is on show, and the parts that make up the page.
/** @import { Failure, FromFrame, Issue, MockupState } from "../protocol.d.ts" */
/** @import { Placed } from "./problems.js" */
/** @import { Device } from "./stage.js" */

import { makeAnnotating } from "./annotating.js";
import { call, follow } from "./api.js";
import { counted, h, isTyping, show } from "./dom.js";
import { makeEditing } from "./editing.js";
import { makeHistory } from "./history.js";
import { Layers } from "./nodes.js";
import { OpenedMockup } from "./opened.js";
import { makePicker } from "./picker.js";
import { makeProblems, placeIssues } from "./problems.js";
import { showRefusal } from "./refusal.js";
import { makeShowing } from "./showing.js";
import { makeStage } from "./stage.js";
import { makeStorybook } from "./storybook.js";
import { attempt, chooser, notice, toast } from "./widgets.js";

const MODES = { interact: "Interact", annotate: "Annotate", edit: "Edit" };
/** @type {Record<string, string>} */
const MODE_KEYS = { a: "annotate", e: "edit" };

/** @param {HTMLElement} main @param {string} name */
export function mockupPage(main, name) {
  const base = `/mockup/${name}`;
  const state = {
    /** @type {Failure[]} */ failures: [],
    /** @type {string[]} */ blocked: [],
    /** @type {string | undefined} */ pointed: undefined,
    /** The saved spec, which is not the one on show while it cannot be drawn. */ saved: new Layers(undefined),
    mode: "interact",
    panel: "notes",
    stream: "",
  };
  let reported = "";

  /** @param {Partial<typeof state>} [changes] */
  function set(changes) {
    Object.assign(state, changes);
    render();
  }

  /** @param {string | undefined} id @param {{ path: string }} [place] It is scrolled to. */
  function goTo(id, place) {
    showing.goTo(id);
    if (place) stage.reveal(place.path);
  }

  /** @param {string} mode */
  function setMode(mode) {
    set({ mode, pointed: undefined, ...(mode === "edit" && { panel: "layers" }) });
  }

  /** @param {string} key */
  function press(key) {
    if (key in MODE_KEYS) setMode(state.mode === MODE_KEYS[key] ? "interact" : MODE_KEYS[key]);
    else if (key === "Escape" && !editing.letGo() && !annotating.letGo()) setMode("interact");
  }

  /** @param {Extract<FromFrame, { type: "pick" }>} message @param {Device} device */
  function pick(message, device) {
    if (state.mode === "edit") editing.pick(opened.layers.around(message.path ?? ""), message.text, device.name);
    else annotating.pick(message, device.width);
  }

  /** @param {FromFrame} message @param {Device} device */
  function hear(message, device) {
    if (message.type === "navigate") goTo(message.page);
    else if (message.type === "ready") set({ blocked: [] });
    else if (message.type === "hover") set({ pointed: message.path ?? undefined });
    else if (message.type === "key") press(message.key);
    else if (message.type === "globals") showing.offer(message.choices);
    else if (message.type === "blocked") set({ blocked: message.origins });
    else if (message.type === "pick") pick(message, device);
    else if (message.type === "drawn") {
      if (message.failures.length > 0 || state.failures.length > 0) set({ failures: message.failures });
      report();
    }
  }

  /** So that `storyd check` lists them too. */
  function report() {
    const { failures, stream } = state;
    const body = { stream, digest: opened.digest, failures };
    const now = failures.length > 0 ? JSON.stringify(body) : "";
    if (now !== reported) opened.call("POST", "/failures", body).catch(() => (reported = ""));
    reported = now;
  }

  async function copyTsx() {
    const { code, errors } = await opened.call("GET", `/export?page=${showing.page()?.id ?? ""}`);
    if (errors.length > 0) throw new Error(`Mend the page's errors first. ${errors[0].message}`);
    await navigator.clipboard.writeText(code);
    toast("Copied the page as TSX.");
  }

  /** @type {OpenedMockup} */
  const opened = new OpenedMockup((method, path, body) => call(method, base + path, body), {
    spots: () => [annotating.spot(), editing.spot()],
    state() {
      state.saved = opened.state?.undrawnSpec ? new Layers(opened.state.undrawnSpec) : opened.layers;
      showing.redraw();
    },
    spot: render,
  });
  const showing = makeShowing(base, opened, (hasNewPage) =>
    set(hasNewPage ? { failures: [], pointed: undefined } : {}),
  );
  const storybook = makeStorybook(() => {
    stage.reload();
    picker.reload();
  });
  const annotating = makeAnnotating(base, opened, { context: showing.context, goTo, set });
  const stage = makeStage(storybook, hear, annotating.select);
  const picker = makePicker(storybook, () => showing.job()?.globals ?? {});
  const editing = makeEditing(opened, picker, {
    id: () => showing.page()?.id,
    isAnnotating: () => state.mode === "annotate",
    annotate: annotating.aim,
    annotateInTurn: annotating.aimInTurn,
    goTo,
    set,
  });
  const problems = makeProblems(({ page, path }) => {
    goTo(page);
    if (state.saved === opened.layers) editing.select(opened.layers.around(path));
  });
  const versions = makeHistory(opened.call);
  const modes = chooser("radio", "What a click does", setMode);
  const panels = chooser("tab", "Panels", (panel) => set({ panel }));
  const empty = h("div", { class: "cover" });
  const panel = h("div", { class: "panel", role: "tabpanel" });
  const copy = h("button", { onclick: attempt(copyTsx) }, "Copy as TSX");
  const view = h(
    "div",
    { class: "workbench" },
    showing.toolbar(modes.element, copy),
    h("div", { class: "stage" }, stage.element, storybook.status, empty, editing.refusal, problems.element),
    h("aside", { "aria-label": "Notes, layers and history" }, panels.element, panel),
    picker.element,
  );

  /** @param {MockupState} mockup @returns {Placed[]} */
  function issues(mockup) {
    const remedy = "To allow it, add it to `remoteOrigins` in storyd.json, and reload.";
    const blocked = state.blocked.map((origin) => ({
      path: "",
      message: `Nothing was loaded from ${origin}. ${remedy}`,
    }));
    /** @type {Issue[]} */
    const drawn = [...state.failures, ...blocked].map((item) => ({
      ...item,
      code: "draw-failed",
      severity: "warning",
    }));
    const page = showing.page()?.id;
    return [...placeIssues(mockup.issues, state.saved, page), ...placeIssues(drawn, opened.layers, page)];
  }

  function renderStage() {
    const chosen = state.panel === "layers" ? opened.layerAt(editing.spot()) : annotating.outlined();
    const pointed = opened.layers.byPath.get(state.pointed ?? "");
    const outlines = [
      ...(chosen ? [{ path: chosen.path, label: state.panel === "layers" ? chosen.name : "", kind: "" }] : []),
      ...(pointed && pointed.path !== chosen?.path
        ? [{ path: pointed.path, label: pointed.name, kind: "pointed" }]
        : []),
    ];
    const [devices, job, { mode }] = [showing.devices(), showing.job(), state];
    stage.update({ devices, job, pins: annotating.pins(), outlines, mode, field: editing.typing() });
  }

  /** @param {Placed[]} found */
  function renderToolbar(found) {
    showing.update((id) => {
      const errors = found.filter((issue) => issue.page === id && issue.severity === "error").length;
      return errors > 0 ? counted(errors, "error") : "";
    });
    copy.disabled = !showing.page();
    modes.update(Object.entries(MODES), state.mode);
  }

  function render() {
    const mockup = opened.state;
    if (!mockup) return;
    const [page, found] = [showing.page(), issues(mockup)];
    show(main, view);
    annotating.update();
    renderStage();
    renderToolbar(found);
    problems.update(found, page?.id, mockup.drawnDigest !== null && mockup.drawnDigest !== mockup.digest);
    const why = mockup.drawnDigest ? "This mockup has no pages yet." : "It appears as soon as the errors are mended.";
    const blank = page ? page.tree.length === 0 && "This page is empty. Add a layer under **Layers**." : why;
    show(empty, blank && notice("h2", "Nothing to draw", blank));

    panels.update(
      [
        ["notes", ...annotating.tab()],
        ["layers", "Layers"],
        ["history", "History"],
      ],
      state.panel,
    );
    panel.ariaLabel = state.panel;
    show(panel, ({ layers: editing, history: versions }[state.panel] ?? annotating).element);
    if (state.panel === "layers") editing.update();
    versions.update(state.panel === "history" ? mockup : undefined);
  }

  addEventListener("keydown", (event) => {
    if (event.key === "Escape" || !isTyping(event)) press(event.key);
    editing.press(event);
  });
  follow(() => `${base}/events?stream=${(state.stream = crypto.randomUUID())}`, {
    open: () => opened.forgetRevision(),
    state: (mockup) => opened.take(mockup),
    annotations(given) {
      annotating.take(given);
      render();
    },
    storybook: ({ config }) => storybook.check(config),
    failure({ error }) {
      opened.state = undefined;
      opened.forgetRevision();
      showRefusal(main, error);
    },
  });
}
