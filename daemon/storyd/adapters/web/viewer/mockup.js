// /mockup/NAME. All state is here, and `render` projects it.
/** @import { Failure, FromFrame, GlobalChoice, Issue, Job, MockupState, Note } from "../protocol.d.ts" */
/** @import { Device, Pin } from "./stage.js" */

import { call, follow } from "./api.js";
import { h, isTyping, show } from "./dom.js";
import { makeGlobals } from "./globals.js";
import { makeHistory } from "./history.js";
import { makeLayers } from "./layers.js";
import { gist, placeNodes } from "./nodes.js";
import { makeNotes } from "./notes.js";
import { makeProblems } from "./problems.js";
import { showRefusal } from "./refusal.js";
import { makeStage } from "./stage.js";
import { makeStorybook } from "./storybook.js";
import { attempt, chooser, notice, toast } from "./widgets.js";

const WIDTHS = { desktop: "Desktop", phone: "Phone", both: "Both" };
const MODES = { interact: "Interact", annotate: "Annotate" };
const DESKTOP_WIDTH = 1024;
const PHONE = { name: "Phone", width: 375 };
const CORNER = { x: 1, y: 0 };

/** What the note being written is pinned to. @typedef {{ id?: string, path: string, digest: string | null, name: string, quote: string, width: number, offset: { x: number, y: number } }} Target */

/** @param {string | undefined} name @param {string | undefined} quote */
function described(name, quote) {
  return quote ? `${name} “${quote}”` : String(name);
}

/** @param {HTMLElement} main @param {string} name */
export function mockupPage(main, name) {
  const base = `/mockup/${name}`;
  const state = {
    /** @type {MockupState | undefined} */ mockup: undefined,
    nodes: placeNodes([]),
    /** @type {{ annotations: Note[], error?: Error }} */ notes: { annotations: [] },
    /** @type {Failure[]} */ failures: [],
    /** @type {Set<string>} */ blocked: new Set(),
    /** @type {GlobalChoice[]} */ choices: [],
    /** @type {Record<string, unknown>} */ globals: {},
    /** @type {Job | undefined} */ job: undefined,
    /** @type {Target | undefined} */ target:
      JSON.parse(sessionStorage.getItem(`target ${base}`) ?? "null") ?? undefined,
    /** @type {string | undefined} */ selected: undefined,
    /** @type {string | null} */ pointed: null,
    widths: sessionStorage.getItem("widths") ?? "desktop",
    mode: "interact",
    panel: "notes",
    stream: "",
  };
  let reported = "";

  /** @param {Partial<typeof state>} changes */
  function set(changes) {
    Object.assign(state, changes);
    sessionStorage.setItem("widths", state.widths);
    sessionStorage.setItem(`target ${base}`, JSON.stringify(state.target ?? null));
    render();
  }

  function currentPage() {
    return state.mockup?.pages.find(({ id }) => `#${id}` === location.hash) ?? state.mockup?.pages[0];
  }

  /** @param {Partial<typeof state>} changes */
  function redraw(changes) {
    Object.assign(state, changes);
    const page = currentPage();
    // While a note is being written, the address keeps the page that it is about, even one that has gone.
    if (!notes.isWriting()) keepAddress();
    set({
      job: page && { page, components: state.mockup?.components, globals: { ...page.globals, ...state.globals } },
    });
  }

  function keepAddress() {
    const page = currentPage();
    if (page && location.hash !== `#${page.id}`) history.replaceState(null, "", `#${page.id}`);
  }

  /** @param {string} id */
  function goTo(id) {
    if (!state.mockup?.pages.some((page) => page.id === id) || id === currentPage()?.id) return;
    history.pushState(null, "", `#${id}`);
    redraw({ failures: [], pointed: null });
  }

  /** @returns {Device[]} */
  function devices() {
    const desktop = { name: "Desktop", width: currentPage()?.width ?? DESKTOP_WIDTH };
    return { phone: [PHONE], both: [desktop, PHONE] }[state.widths] ?? [desktop];
  }

  /** @param {string | null} path @param {Partial<Target>} seen */
  function aim(path, seen) {
    const node = state.nodes.byPath.get(path ?? "")?.node;
    const where = node && { id: node.id, path: node.path, name: node.name, digest: state.mockup?.drawnDigest ?? null };
    const target = where && { ...where, quote: gist(node), width: devices()[0].width, offset: CORNER, ...seen };
    set({ target, panel: "notes", selected: undefined, pointed: null });
    notes.focus();
  }

  /** Where the target is now. A node with no id cannot be followed through an edit, though the daemon may find it. */
  function targetPath() {
    const { target, nodes, mockup } = state;
    if (target?.id) return nodes.byId.get(target.id)?.node.path;
    return target?.digest === mockup?.drawnDigest ? target?.path : undefined;
  }

  /** @param {string} text @param {string} [author] */
  async function addNote(text, author) {
    const { target, job } = state;
    const anchor = target && (target.id ? { block: target.id } : { path: target.path, digest: target.digest });
    const globals = Object.fromEntries(
      Object.entries(job?.globals ?? {}).filter(([, value]) => typeof value === "string"),
    );
    const context = { quote: target?.quote, width: target?.width ?? devices()[0].width, globals };
    const body = {
      anchor: anchor ?? { page: location.hash.slice(1) || currentPage()?.id },
      offset: target?.offset,
      text,
      author,
      context,
    };
    keepAddress();
    const note = await call("POST", `${base}/annotations`, body);
    set({ target: state.target === target ? undefined : state.target, selected: note.id });
  }

  /** @param {Note | undefined} note */
  function nodeOf(note) {
    return state.nodes.byId.get(note?.anchor?.block ?? "");
  }

  /** @param {string} id */
  function select(id) {
    const note = state.notes.annotations.find((item) => item.id === id);
    if (!note) return notes.focus();
    goTo(note.page ?? "");
    set({ selected: id, panel: "notes" });
    notes.scrollTo(id);
    return stage.reveal(nodeOf(note)?.node.path ?? "");
  }

  /** @param {FromFrame} message @param {Device} device */
  function hear(message, { width }) {
    if (message.type === "navigate") goTo(message.page);
    else if (message.type === "hover") set({ pointed: message.path });
    else if (message.type === "key")
      set({ mode: message.key === "a" && state.mode !== "annotate" ? "annotate" : "interact" });
    else if (message.type === "globals") set({ choices: message.choices });
    else if (message.type === "blocked") set({ blocked: new Set(message.origins) });
    else if (message.type === "pick")
      aim(message.path, { offset: message.offset, width, ...(message.quote && { quote: message.quote }) });
    else if (message.type === "drawn") {
      if (message.failures.length > 0 || state.failures.length > 0) set({ failures: message.failures });
      report();
    }
  }

  /** So that `storyd check` lists them too. */
  function report() {
    const { failures, stream, mockup } = state;
    const body = { stream, digest: mockup?.drawnDigest, failures };
    const now = failures.length > 0 ? JSON.stringify(body) : "";
    if (now !== reported) call("POST", `${base}/failures`, body).catch(() => (reported = ""));
    reported = now;
  }

  async function copyTsx() {
    const { code, errors } = await call("GET", `${base}/export?page=${currentPage()?.id ?? ""}`);
    if (errors.length > 0) throw new Error(`Mend the page's errors first. ${errors[0].message}`);
    await navigator.clipboard.writeText(code);
    toast("Copied the page as TSX.");
  }

  const storybook = makeStorybook(() => stage.reload());
  const stage = makeStage(storybook, hear, select);
  const problems = makeProblems();
  const versions = makeHistory(base);
  const notes = makeNotes(base, {
    add: addNote,
    select,
    clearTarget: () => set({ target: undefined }),
    filter: render,
  });
  const layers = makeLayers({
    point(path) {
      if (path) stage.reveal(path);
      // Focus also leaves a row while `render` is removing it.
      queueMicrotask(() => set({ pointed: path }));
    },
    pick: (path) => aim(path, {}),
  });
  const globals = makeGlobals((key, value) => redraw({ globals: { ...state.globals, [key]: value } }));
  const pages = chooser("tab", "Pages", goTo);
  const modes = chooser("radio", "What a click does", (mode) => set({ mode }));
  const widths = chooser("radio", "Width", (value) => set({ widths: value }));
  const panels = chooser("tab", "Panels", (panel) => set({ panel }));
  const title = h("h1");
  const empty = h("div", { class: "cover" });
  const panel = h("div", { class: "panel", role: "tabpanel" });
  const copy = h("button", { onclick: attempt(copyTsx) }, "Copy as TSX");
  const view = h(
    "div",
    { class: "workbench" },
    h(
      "div",
      { class: "toolbar" },
      title,
      pages.element,
      h("div", { class: "tools" }, globals.element, widths.element, modes.element, copy),
    ),
    h("div", { class: "stage" }, stage.element, storybook.status, empty, problems.element),
    h("aside", { "aria-label": "Notes, layers and history" }, panels.element, panel),
  );

  /** @param {Note} note */
  function about(note) {
    const { type, story, quote } = note.context ?? {};
    const page = state.mockup?.pages.find(({ id }) => id === note.page);
    const what = note.anchor?.block
      ? described(nodeOf(note)?.node.name ?? type ?? story ?? "A layer", quote)
      : "The page";
    if (note.orphaned) return `Removed: ${what}`;
    return page && page !== currentPage() ? `${page.title}: ${what}` : what;
  }

  /** @returns {Pin[]} */
  function pins() {
    const placed = state.notes.annotations.flatMap((note, index) => {
      const path = notes.passes(note) && nodeOf(note)?.node.path;
      const kind = `${note.status} ${note.id === state.selected ? "selected" : ""}`;
      return path
        ? [{ ...CORNER, ...note.offset, key: note.id, path, label: String(index + 1), title: note.text, kind }]
        : [];
    });
    const path = targetPath();
    const draft = path &&
      state.target && { ...state.target.offset, key: "", path, label: "+", title: "being written", kind: "draft" };
    return draft ? [...placed, draft] : placed;
  }

  /** @param {MockupState} mockup @returns {Issue[]} */
  function issues(mockup) {
    const remedy = "To allow it, add it to `remoteOrigins` in storyd.json, and reload.";
    const blocked = [...state.blocked].map((origin) => ({
      path: "",
      message: `Nothing was loaded from ${origin}. ${remedy}`,
    }));
    const drawn = [...state.failures, ...blocked];
    return [
      ...mockup.issues,
      ...drawn.map((item) => ({ ...item, code: "draw-failed", severity: /** @type {const} */ ("warning") })),
    ];
  }

  function render() {
    const { mockup, job, target, selected } = state;
    if (!mockup) return;
    const page = currentPage();
    const outlined =
      state.pointed ?? targetPath() ?? nodeOf(state.notes.annotations.find(({ id }) => id === selected))?.node.path;
    const node = state.nodes.byPath.get(outlined ?? "")?.node;
    const outline = node && { path: node.path, label: state.pointed ? node.name : "" };
    show(main, view);
    stage.update({ devices: devices(), job, pins: pins(), outline, isPicking: state.mode === "annotate" });

    title.textContent = mockup.title || mockup.name;
    document.title = `${title.textContent} · storyd`;
    pages.update(
      mockup.pages.map((item) => [item.id, item.title]),
      page?.id,
    );
    pages.element.hidden = copy.disabled = !page;
    modes.update(Object.entries(MODES), state.mode);
    widths.update(Object.entries(WIDTHS), state.widths);
    globals.update(state.choices, job?.globals ?? {});
    problems.update(issues(mockup), mockup.drawnDigest !== null && mockup.drawnDigest !== mockup.digest);
    const why = mockup.drawnDigest ? "This mockup has no pages yet." : "It appears as soon as the errors are mended.";
    const blank = page ? page.tree.length === 0 && "This page is empty." : why;
    show(empty, blank && notice("h2", "Nothing to draw", blank));

    const open = state.notes.annotations.filter(({ status }) => status === "open").length;
    panels.update(
      Object.entries({ notes: open ? `Notes (${open})` : "Notes", layers: "Layers", history: "History" }),
      state.panel,
    );
    panel.ariaLabel = state.panel;
    if (state.panel === "layers") layers.update([...state.nodes.byPath.values()].filter((item) => item.page === page));
    if (state.panel === "history") versions.update(mockup.digest);
    const threads = state.notes.annotations.map((note, index) => ({ note, number: index + 1, about: about(note) }));
    notes.update({
      threads,
      selected,
      about: target && described(target.name, target.quote),
      problem: state.notes.error?.message,
    });
    show(panel, ({ layers, history: versions }[state.panel] ?? notes).element);
  }

  addEventListener("popstate", () => redraw({ failures: [] }));
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") set(state.target ? { target: undefined } : { mode: "interact", selected: undefined });
    else if (event.key === "a" && !isTyping(event)) set({ mode: state.mode === "annotate" ? "interact" : "annotate" });
  });
  follow(() => `${base}/events?stream=${(state.stream = crypto.randomUUID())}`, {
    state: (mockup) => redraw({ mockup, nodes: placeNodes(mockup.pages) }),
    annotations: (given) => set({ notes: given }),
    storybook: ({ config }) => storybook.check(config),
    failure({ error }) {
      state.mockup = undefined;
      showRefusal(main, error);
    },
  });
}
