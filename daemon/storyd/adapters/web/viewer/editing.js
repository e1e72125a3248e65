// Editing by hand: the selected layer, and all that can be done to it.
/** @import { Edit, EditAnswer, Panel, SeenText } from "../protocol.d.ts" */
/** @import { FieldHooks } from "./fields.js" */
/** @import { Layer } from "./nodes.js" */
/** @import { OpenedMockup, Spot } from "./opened.js" */
/** @import { makePicker } from "./picker.js" */
/** @import { Row } from "./values.js" */

import { call } from "./api.js";
import { h, kept, show } from "./dom.js";
import { textEditor } from "./in_place.js";
import { makeLayers, STEPS } from "./layers.js";
import { MOVES, moveTo } from "./moves.js";
import { beside, endOf, withInner } from "./nodes.js";
import { makeProps } from "./props.js";
import { makeSaving } from "./saving.js";
import { symbolButton } from "./symbols.js";
import { sourceOfText } from "./values.js";
import { attempt, chooser, notice, toast } from "./widgets.js";

/** @typedef {{ spot: Spot, props: ReturnType<typeof makeProps>, panel?: Panel, askedFor?: string }} Selection */
/**
 * Keys wait behind the edits that are being saved, and each acts where the one before left the cursor.
 * A click makes a new cursor, so that it neither redirects those keys nor is undone by them.
 * @typedef {{ selection?: Selection }} Cursor
 */

/** @type {Panel} */
const UNTYPED = { description: "", controls: [], takesText: false, takesNodes: true, isIcon: false, args: {} };
/** Each command's label and its keys. @type {[Parameters<typeof symbolButton>[0], string, string][]} */
const COMMANDS = [
  ["add", "Add a layer", "/"],
  ["duplicate", "Duplicate", "Ctrl+D"],
  ["remove", "Delete", "Delete"],
  ["up", "Move up", "Alt+ArrowUp"],
  ["down", "Move down", "Alt+ArrowDown"],
  ["out", "Move out of its parent", "Alt+ArrowLeft"],
  ["into", "Move into the layer above", "Alt+ArrowRight"],
  ["undo", "Undo", "Ctrl+Z"],
  ["redo", "Redo", "Ctrl+Shift+Z"],
];
/** @type {Record<string, string>} */
const OTHER_KEYS = { Backspace: "remove", "Ctrl+Y": "redo", N: "note" };

/** @param {KeyboardEvent} event */
function keysOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  const isCommand = ctrlKey || metaKey;
  const held = [isCommand && "Ctrl", altKey && "Alt", isCommand && shiftKey && "Shift"];
  return [...held.filter(Boolean), key.length === 1 ? key.toUpperCase() : key].join("+");
}

/** @param {string} what @param {Record<string, string>} query */
function palette(what, query) {
  return call("GET", `/palette/${what}?${new URLSearchParams(query)}`);
}

/**
 * @param {OpenedMockup} opened
 * @param {ReturnType<typeof makePicker>} picker
 * @param {object} page
 * @param {() => string | undefined} page.id
 * @param {() => boolean} page.isAnnotating
 * @param {(layer: Layer) => void} page.annotate
 * @param {(layer: () => Layer | undefined) => void} page.annotateInTurn
 * @param {(page: string | undefined, layer?: Layer) => void} page.goTo
 * @param {(changes?: { panel?: string, pointed?: string }) => void} page.set
 */
export function makeEditing(opened, picker, page) {
  /** @type {Cursor} */
  let cursor = {};
  /** @type {ReturnType<typeof textEditor> | undefined} */
  let typing;
  /** @type {{ layers?: object, page?: string, rows: Layer[] }} */
  let listed = { rows: [] };
  // The types may have changed when a state comes although the spec has not.
  let typesSeen = { state: opened.state, count: 0 };
  const saving = makeSaving(opened, () => page.set());

  function rows() {
    if (listed.layers !== opened.layers || listed.page !== page.id()) {
      listed = {
        layers: opened.layers,
        page: page.id(),
        rows: opened.layers.rootsOfPage(page.id()).flatMap(withInner),
      };
    }
    return listed.rows;
  }

  /** @param {Cursor} [of] */
  function selectedLayer(of = cursor) {
    return opened.layerAt(of.selection?.spot);
  }

  /** Only the latest cursor is on show. @param {Cursor} moved @param {Layer | undefined} layer */
  function moveCursor(moved, layer) {
    if (!layer) moved.selection = undefined;
    else if (layer !== moved.selection?.spot.layer) {
      const spot = opened.spotOn(layer);
      moved.selection = { spot, props: makeProps((row) => hooksFor(spot, row)) };
    }
    if (moved !== cursor) return;
    page.set({ panel: "layers", pointed: undefined });
    if (layer) page.goTo(opened.layers.pageShowing(layer, page.id()), layer);
  }

  /** @param {Layer | undefined} layer */
  function select(layer) {
    cursor = { ...cursor };
    moveCursor(cursor, layer);
  }

  /** @param {Cursor} moved @returns {(answer: EditAnswer) => void} */
  function moveToEdited(moved) {
    return ({ digest, path }) => {
      // After a removal, that is the next sibling, or else the parent.
      if (digest === opened.digest) moveCursor(moved, opened.layers.around(path));
    };
  }

  /** @param {Cursor} moved @param {string} key One of `STEPS`. */
  function step(moved, key) {
    const selected = selectedLayer(moved);
    const from = selected ?? rows()[0];
    if (!from) return;
    if (key === "Enter" && selected && moved === cursor) moved.selection?.props.focus();
    else moveCursor(moved, STEPS[key](from, rows()) ?? from);
  }

  /** @param {Spot} spot @param {(layer: Layer) => Edit[]} edits */
  function requestAt({ digest, layer }, edits) {
    return layer && { digest, edits: edits(layer) };
  }

  /** @param {Spot} spot @param {() => Row} row @returns {FieldHooks} */
  function hooksFor(spot, row) {
    const saveAt = (/** @type {() => Spot} */ at) => (/** @type {unknown} */ value) =>
      saving.edit(() => requestAt(at(), (layer) => row().edits(layer, value)));
    const save = saveAt(() => spot);
    return {
      save,
      begin() {
        const seen = { ...spot };
        return saveAt(() => seen);
      },
      pages: () => opened.state?.pages ?? [],
      async pickToken(value) {
        const search = (/** @type {string} */ query) =>
          palette("tokens", { type: row().control.tokens ?? "", query, value });
        return (await picker.ask({ title: `Choose a token for ${row().name}`, search }))?.value;
      },
      async pickIcon() {
        const offer = await picker.ask({
          title: "Choose an icon",
          search: (query) => palette("icons", { query }),
          hasPreview: true,
        });
        if (offer) save(offer.value);
      },
    };
  }

  /** @param {Layer} layer @returns {Promise<Panel>} */
  async function panelOf({ kind, raw }) {
    if (kind !== "node" || opened.layers.parts.has(raw.type) || raw.type === "fragment") return UNTYPED;
    return palette("panel", { type: raw.type ?? "", story: raw.story ?? "" });
  }

  async function add() {
    if (rows().length === 0) return;
    const moved = cursor;
    /** @type {string[][]} */
    let choices = [];
    /** @type {string | undefined} */
    let side;
    const where = chooser("radio", "Where", (value) => where.update(choices, (side = value)));
    // The picker opens at once, to take the letters that follow.
    const placing = opened.inTurn(() => {
      const selected = selectedLayer(moved);
      const layer = selected ?? rows()[0];
      if (!layer) return undefined;
      const { takesNodes } = moved.selection?.panel ?? UNTYPED;
      const sides =
        layer.kind === "root" ? ["inside"] : ["after", ...(takesNodes && layer.kind === "node" ? ["inside"] : [])];
      side = layer.inner.some(({ slot }) => !slot) ? sides.at(-1) : sides[0];
      choices = sides.map((value) => [value, `${value === "after" ? "After" : "Inside"} ${layer.name}`]);
      where.update(choices, side);
      return selected ? moved.selection?.spot : opened.spotOn(layer);
    });
    const starters = new Map();
    const starter = (/** @type {{ value: string, story?: string }} */ { value, story = "" }) =>
      kept(starters, `${value} ${story}`, () => palette("starter", { type: value, story }));
    const offer = await picker.ask({
      title: "Add a layer",
      search: (query) => palette("blocks", { query }),
      preview: async (given) => (await starter(given)).preview,
      hasPreview: true,
      extra: where.element,
    });
    const spot = await placing;
    if (!offer || !spot) return;
    const { node } = await starter(offer);
    /** @type {(at: Layer) => Edit[]} */
    const edits = (at) => [
      side === "inside"
        ? { action: "insert", path: endOf(at), value: node }
        : { action: "insert", path: beside(at, 1), value: { slot: at.raw.slot, ...node } },
    ];
    if (await saving.edit(() => requestAt(spot, edits), moveToEdited(moved))) layers.focus();
  }

  function annotate() {
    const moved = cursor;
    // The edits that are still to be saved must not bring back the Layers panel.
    cursor = { ...cursor };
    page.annotateInTurn(() => selectedLayer(moved));
  }

  /** @param {string} name */
  function command(name) {
    const moved = cursor;
    if (name === "add") attempt(add)();
    else if (name === "undo" || name === "redo") saving.travel(name, moveToEdited(moved));
    else if (name === "note") annotate();
    else if (name in MOVES) {
      saving.edit(() => moved.selection && requestAt(moved.selection.spot, MOVES[name]), moveToEdited(moved));
    }
  }

  /** @param {Layer} layer @param {SeenText} seen @param {string} device */
  async function editText(layer, seen, device) {
    const { digest } = opened;
    const source = sourceOfText(layer, seen.value, layer.raw.story ? (await panelOf(layer)).args : {});
    if (!source)
      return toast("This text is not written here: it comes from an expression, from data or from the component.");
    typing = textEditor(seen, source.text, device, {
      save: (value, saved) =>
        saving.edit(() => ({ digest, edits: [{ action: "set", path: source.path, value }] }), saved),
      close(editor, hadFocus) {
        if (typing === editor) typing = undefined;
        page.set();
        if (hadFocus) layers.focus();
      },
    });
    page.set();
    return typing.focus();
  }

  const layers = makeLayers({
    point: (layer) => page.set({ pointed: layer?.path }),
    choose: (layer) => (page.isAnnotating() ? page.annotate(layer) : select(layer)),
    step(key) {
      const moved = cursor;
      if (key === "Enter" && page.isAnnotating()) annotate();
      else opened.inTurn(() => step(moved, key));
    },
    drag(layer) {
      const spot = opened.spotOn(layer);
      return (target, side) => {
        if (spot.digest !== opened.digest) toast("The page changed during the drag, so nothing was moved.");
        else saving.edit(() => requestAt(spot, () => moveTo(layer, target, side)), moveToEdited(cursor));
      };
    },
  });
  const buttons = COMMANDS.map(([name, label, keys]) => {
    const button = symbolButton(name, label, () => command(name), keys.replace("Arrow", ""));
    if (name !== "remove") button.dataset.repeats = "";
    return button;
  });
  const title = h("h2");
  const note = symbolButton("note", "Leave a note on it", () => command("note"), "N");
  const heading = h("div", { class: "head" }, title, note);
  const gone = h("p", { class: "problem", role: "status" }, "This layer has been removed.");
  const unselected = notice(
    "h2",
    "Nothing is selected",
    "Choose a layer, or press `E` and click on the page. Click a text twice to edit it there.",
  );
  const inspector = h("section", { class: "inspector", "aria-label": "Props" });
  const element = h(
    "div",
    { class: "editor" },
    h("div", { class: "commands", role: "group", "aria-label": "Edit" }, ...buttons),
    layers.element,
    inspector,
  );

  function updateProps() {
    const shown = cursor.selection;
    const layer = shown?.spot.layer;
    if (!shown || !layer) return show(inspector, unselected);
    if (typesSeen.state !== opened.state) {
      typesSeen = {
        state: opened.state,
        count: typesSeen.count + Number(typesSeen.state?.digest === opened.state?.digest),
      };
    }
    const askedFor = `${layer.name} ${typesSeen.count}`;
    if (shown.askedFor !== askedFor) {
      shown.askedFor = askedFor;
      panelOf(layer)
        .catch(() => UNTYPED)
        .then((panel) => {
          if (shown.askedFor === askedFor) shown.panel = panel;
          page.set();
        });
    }
    if (shown.panel) shown.props.update(layer, shown.panel, opened.layers);
    title.textContent = layer.name;
    note.hidden = layer.kind === "text" || layer.kind === "expression";
    return show(inspector, heading, shown.spot.isGone && gone, shown.props.element);
  }

  return {
    element,
    refusal: saving.element,
    select,
    spot: () => cursor.selection?.spot,
    typing: () => typing,

    /** A click on the page. A second one on a text edits it there. @param {Layer | undefined} layer @param {SeenText | undefined} text @param {string} device */
    pick(layer, text, device) {
      const wasSelected = layer && layer === selectedLayer();
      select(layer);
      layers.focus();
      if (wasSelected && text) attempt(() => editText(layer, text, device))();
    },

    /** For the Escape key. @returns {boolean} Whether there was anything to let go of. */
    letGo() {
      if (saving.dismiss()) return true;
      if (inspector.contains(document.activeElement)) layers.focus();
      else if (cursor.selection && element.isConnected) select(undefined);
      else return false;
      return true;
    },

    /** @param {KeyboardEvent} event */
    press(event) {
      const keys = keysOf(event);
      const name = COMMANDS.find((item) => item[2] === keys)?.[0] ?? OTHER_KEYS[keys];
      const target = /** @type {Element} */ (event.target);
      const isInText = target.matches("textarea, input:not([type=checkbox])");
      const isBesideProps = element.isConnected && !inspector.contains(target) && !target.matches("select");
      // In the tree, a key that is still waiting may be about to select something.
      const isForLayer = isBesideProps && (cursor.selection || layers.element.contains(target) || name === "add");
      if (!name || isInText || !(isForLayer || name === "undo" || name === "redo")) return;
      event.preventDefault();
      if (!event.repeat || name !== "remove") command(name);
    },

    update() {
      const layer = selectedLayer();
      if (layer && opened.layers.pageShowing(layer, page.id()) !== page.id()) cursor = {};
      layers.update(rows(), layer);
      for (const [index, [name]] of COMMANDS.entries()) {
        const isAble =
          name === "undo" || name === "redo"
            ? saving.can(name)
            : name === "add" || (layer && MOVES[name](layer).length > 0);
        // Unlike `disabled`, this leaves the focus where it is.
        buttons[index].ariaDisabled = String(!isAble);
      }
      updateProps();
    },
  };
}
