// Ties notes to the page: what the next one is about, and where each pin is.
/** @import { FromFrame, Note, NoteContext, Use } from "../protocol.d.ts" */
/** @import { Layer } from "./nodes.js" */
/** @import { OpenedMockup, Spot } from "./opened.js" */
/** @import { Pin } from "./stage.js" */

import { described, gist } from "./nodes.js";
import { makeNotes } from "./notes.js";
import { attempt } from "./widgets.js";

const CORNER = { x: 1, y: 0 };

/**
 * What the note being written is about. It is fixed by a click, or by the first letter.
 * @typedef {{ context: NoteContext, spot?: Spot, name?: string, offset?: { x: number, y: number } }} Target
 */

/** Where the frame finds a layer: in that row, and after restoring that state. @param {Layer | undefined} layer @param {Omit<Use, "path">} use */
function placeOf(layer, { row, state }) {
  return (
    layer && { name: layer.name, path: row || state ? JSON.stringify({ path: layer.path, row, state }) : layer.path }
  );
}

/**
 * @param {string} base What drafts are stored under.
 * @param {OpenedMockup} opened
 * @param {object} page
 * @param {() => NoteContext} page.context What is on show now.
 * @param {(page: string | undefined, place?: { path: string }) => void} page.goTo
 * @param {(changes?: { mode?: string, panel?: string }) => void} page.set
 * @param {(id: string) => (() => void) | undefined} [page.removal] With it, notes are deleted and not resolved.
 */
export function makeAnnotating(base, opened, page) {
  /** @type {{ annotations: Note[], error?: Error }} */
  let stored = { annotations: [] };
  /** @type {Target | undefined} */
  let target = JSON.parse(sessionStorage.getItem(`aim ${base}`) ?? "null") ?? undefined;
  /** @type {string | undefined} */
  let selected;
  /** The note whose new place the next click gives. @type {string | undefined} */
  let moving;
  /** A note is sent only once its pin is placed. @type {Promise<void> | undefined} */
  let aiming;

  /** @param {string} id */
  const pathOf = (id) => `/annotations/${encodeURIComponent(id)}`;
  /** @param {string | undefined} id */
  const noteWith = (id) => stored.annotations.find((note) => note.id === id);

  /** @param {Note | undefined} note */
  function layerOf(note) {
    if (!note?.anchor?.block) return undefined;
    return opened.layers.byId.get(note.anchor.block) ?? opened.layers.byPath.get(note.path ?? "");
  }

  /** @param {Note} note */
  function pageOf(note) {
    const layer = layerOf(note);
    return layer ? opened.layers.pageShowing(layer, note.context?.page) : note.page;
  }

  /** @param {string | undefined} id */
  function titleOf(id) {
    return opened.state?.pages.find((item) => item.id === id)?.title ?? String(id);
  }

  /** @param {Target} given */
  function pinOf({ context, spot, offset }) {
    const onNode = spot && (spot.id && !spot.isGone ? { block: spot.id } : { path: spot.path, digest: spot.digest });
    return { anchor: onNode ?? { page: context.page }, offset, context };
  }

  /** @param {Partial<NoteContext>} [seen] @param {Layer} [layer] @param {Target["offset"]} [offset] @returns {Target} */
  function targetOn(seen, layer, offset = CORNER) {
    // Only a node can bear a note.
    while (layer && layer.kind !== "node") layer = layer.parent;
    if (!layer) return { context: { ...page.context(), state: seen?.state } };
    return {
      context: { ...page.context(), quote: gist(layer), ...seen },
      spot: opened.spotOn(layer),
      name: layer.name,
      offset,
    };
  }

  /** @param {string} id */
  function select(id) {
    const note = noteWith(id);
    if (!note) return notes.focus();
    selected = id;
    page.set({ panel: "notes" });
    page.goTo(pageOf(note), placeOf(layerOf(note), note.context ?? {}));
    return notes.scrollTo(id);
  }

  function clearTarget() {
    if (moving) moving = undefined;
    else target = undefined;
    notes.clearProblem();
    page.set();
    notes.focus();
  }

  const notes = makeNotes(base, {
    async add(message) {
      await aiming;
      const given = target;
      const note = await opened.call("POST", "/annotations", { ...pinOf(given ?? targetOn()), ...message });
      [target, selected] = [target === given ? undefined : target, note.id];
      page.set();
    },
    reply: (id, message) => opened.call("POST", `${pathOf(id)}/replies`, message),
    setStatus: (id, change) => opened.call("PATCH", pathOf(id), change),
    removal: page.removal,
    pinAgain(id) {
      moving = selected = id;
      page.set({ mode: "annotate" });
    },
    select,
    clearTarget,
    change: () => page.set(),
  });

  /** @param {Note} note */
  function about(note) {
    const { type, story, quote } = note.context ?? {};
    const what = note.anchor?.block ? described(layerOf(note)?.name ?? type ?? story ?? "A layer", quote) : "The page";
    if (note.orphaned) return `Removed: ${what}`;
    return pageOf(note) === page.context().page ? what : `${titleOf(pageOf(note))}: ${what}`;
  }

  function aimWords() {
    if (moving) return ["Click, or choose under Layers, ", "the note's new place", "Cancel"];
    const elsewhere = target && target.context.page !== page.context().page && titleOf(target.context.page);
    if (!target?.spot) return elsewhere ? ["On the page ", elsewhere, "Use this page"] : ["On ", "this page", ""];
    const name = described(target.name, target.context.quote);
    return [target.spot.isGone ? "Removed: " : "On ", elsewhere ? `${elsewhere}: ${name}` : name, "Unpin"];
  }

  /** @param {Layer | undefined} layer @param {Partial<NoteContext>} [seen] @param {Target["offset"]} [offset] */
  function aim(layer, seen, offset) {
    const [id, chosen] = [moving, targetOn(seen, layer, offset)];
    [moving, selected, target] = [undefined, id, id ? target : chosen];
    notes.clearProblem();
    page.set({ panel: "notes" });
    notes.focus();
    if (id) attempt(() => opened.call("PUT", `${pathOf(id)}/pin`, pinOf(chosen)))();
  }

  const targetPlace = () => placeOf(opened.layerAt(target?.spot), { row: target?.context.row });
  /** @param {Note | undefined} note */
  const notePlace = (note) => placeOf(layerOf(note), { row: note?.context?.row });

  return {
    element: notes.element,
    aim,
    select,
    spot: () => target?.spot,
    outlined: () => targetPlace() ?? notePlace(noteWith(selected)),

    /** The draft opens at once, and its pin waits for the edits before it. @param {() => Layer | undefined} layer */
    aimInTurn(layer) {
      page.set({ panel: "notes" });
      notes.focus();
      aiming = opened.inTurn(() => aim(layer()));
    },

    /** @param {typeof stored} given */
    take(given) {
      stored = given;
    },

    /** @param {Extract<FromFrame, { type: "pick" }>} message @param {number} width */
    pick({ path, offset, quote, row, state }, width) {
      aim(opened.layers.around(path ?? ""), { width, row, state, ...(quote && { quote }) }, offset);
    },

    /** For the Escape key. @returns {boolean} Whether there was a pin to let go of. */
    letGo() {
      const hadPin = Boolean(moving || target?.spot);
      if (hadPin) clearTarget();
      else selected = undefined;
      return hadPin;
    },

    /** The panel's title, and its badge. */
    tab() {
      const open = stored.annotations.filter(({ status }) => status === "open").length;
      return [open ? `Notes (${open})` : "Notes", notes.unreadCount() ? `${notes.unreadCount()} new` : ""];
    },

    /** @returns {Pin[]} */
    pins() {
      const placed = stored.annotations.flatMap((note, index) => {
        const path = notes.passes(note) && notePlace(note)?.path;
        const kind = `${note.status} ${note.id === selected ? "selected" : ""}`;
        return path
          ? [{ ...CORNER, ...note.offset, key: note.id, path, label: String(index + 1), title: note.text, kind }]
          : [];
      });
      const path = targetPlace()?.path;
      const draft = { ...CORNER, ...target?.offset, key: "", label: "+", title: "being written", kind: "draft" };
      return path ? [...placed, { ...draft, path }] : placed;
    },

    update() {
      if (!target?.spot) target = notes.isWriting() ? (target ?? targetOn()) : undefined;
      sessionStorage.setItem(
        `aim ${base}`,
        JSON.stringify(target ?? null, (key, value) => (key === "layer" ? undefined : value)),
      );
      const threads = stored.annotations.map((note, index) => ({ note, number: index + 1, about: about(note) }));
      notes.update({ threads, selected, aim: aimWords(), problem: stored.error?.message });
    },
  };
}
