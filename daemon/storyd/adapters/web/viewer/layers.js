// The page's nodes as a tree. It also reaches those that have nothing to click on.
/** @import { Layer } from "./nodes.js" */

import { counted, h, kept, show } from "./dom.js";
import { gist } from "./nodes.js";

const MOST_ROWS = 2000;
// The share of a row's height, at its top and at its bottom, where a drop lands beside it and not inside.
const EDGE = 0.3;

/** @typedef {"before" | "after" | "inside"} Side */

/** Where each key leads from a layer. @type {Record<string, (from: Layer, rows: Layer[]) => Layer | undefined>} */
export const STEPS = {
  ArrowUp: (from, rows) => rows[rows.indexOf(from) - 1],
  ArrowDown: (from, rows) => rows[rows.indexOf(from) + 1],
  Home: (_from, rows) => rows[0],
  End: (_from, rows) => rows.at(-1),
  ArrowLeft: (from) => from.parent,
  ArrowRight: (from) => from.inner[0],
  " ": (from) => from,
  Enter: (from) => from,
};

/** @param {Layer} layer */
function kindOf({ kind, raw }) {
  if (kind !== "node") return kind;
  return raw.story || /^[^a-z]|#/.test(raw.type) ? "component" : "tag";
}

/** @param {Layer} layer */
function contents(layer) {
  if (layer.kind === "root")
    return [h("span", { class: "name root" }, layer.name), layer.raw.id ? "" : h("span", { class: "chip" }, "part")];
  return [
    layer.slot && h("span", { class: "chip" }, layer.slot),
    layer.kind === "expression"
      ? h("code", {}, gist(layer))
      : h("span", { class: `name ${kindOf(layer)}` }, layer.name),
    layer.kind !== "expression" && h("span", { class: "muted" }, gist(layer)),
  ];
}

/**
 * @param {object} on
 * @param {(layer: Layer | undefined) => void} on.point
 * @param {(layer: Layer) => void} on.choose A click.
 * @param {(key: string) => void} on.step One of `STEPS`.
 * @param {(layer: Layer) => (target: Layer, side: Side) => void} on.drag Gives what to do at the drop.
 */
export function makeLayers(on) {
  /** @type {Layer[]} */
  let listed = [];
  /** By path and looks. @type {Map<string, HTMLElement>} */
  let rows = new Map();
  /** @type {HTMLElement | undefined} */
  let current;
  /** @type {ReturnType<typeof on.drag> | undefined} */
  let drop;
  const tree = h("div", { role: "tree", class: "tree", "aria-label": "Layers" });
  const hint = h("p", { class: "hint" });

  /** @param {Event} event */
  function rowAt({ target }) {
    const row = /** @type {HTMLElement | null} */ (/** @type {Element} */ (target).closest("[role=treeitem]"));
    const index = row ? [...tree.children].indexOf(row) : -1;
    return { row, layer: /** @type {Layer | undefined} */ (listed[index]) };
  }

  /** @param {DragEvent} event @returns {Side} */
  function sideOf(event) {
    const { row, layer } = rowAt(event);
    const { top, height } = /** @type {HTMLElement} */ (row).getBoundingClientRect();
    const share = (event.clientY - top) / height;
    if (layer?.kind === "root" || (layer?.kind === "node" && share > EDGE && share < 1 - EDGE)) return "inside";
    return share < 0.5 ? "before" : "after";
  }

  tree.addEventListener("click", (event) => {
    const { layer } = rowAt(event);
    if (layer) on.choose(layer);
  });
  tree.addEventListener("pointerover", (event) => on.point(rowAt(event).layer));
  tree.addEventListener("pointerleave", () => on.point(undefined));
  tree.addEventListener("keydown", (event) => {
    if (!(event.key in STEPS) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    on.step(event.key);
  });
  tree.addEventListener("dragstart", (event) => {
    const { layer } = rowAt(event);
    drop = layer && on.drag(layer);
    event.dataTransfer?.setData("application/x-storyd-layer", "");
  });
  tree.addEventListener("dragend", () => (drop = undefined));
  tree.addEventListener("dragover", (event) => {
    const { row } = rowAt(event);
    if (!row || !drop) return;
    event.preventDefault();
    row.dataset.drop = sideOf(event);
  });
  tree.addEventListener("dragleave", (event) => delete rowAt(event).row?.dataset.drop);
  tree.addEventListener("drop", (event) => {
    const { row, layer } = rowAt(event);
    event.preventDefault();
    delete row?.dataset.drop;
    if (layer) drop?.(layer, sideOf(event));
  });

  /** @param {Layer} layer */
  function row(layer) {
    const attributes = { role: "treeitem", "aria-level": layer.depth + 1, "aria-selected": false, tabindex: -1 };
    const made = h("div", { ...attributes, draggable: layer.kind !== "root" }, ...contents(layer));
    made.style.setProperty("--depth", String(layer.depth));
    return made;
  }

  /** @param {Layer[]} layers */
  function list(layers) {
    const earlier = rows;
    [listed, rows] = [layers, new Map()];
    for (const layer of layers.slice(0, MOST_ROWS)) {
      const key = `${layer.path} ${layer.name} ${layer.slot} ${gist(layer)}`;
      rows.set(
        key,
        kept(earlier, key, () => row(layer)),
      );
    }
    show(tree, ...rows.values());
    tree.hidden = rows.size === 0;
    hint.hidden = layers.length <= MOST_ROWS;
    hint.textContent = `These are the first ${MOST_ROWS} of ${counted(layers.length, "layer")}. Click on the page for the others.`;
  }

  return {
    element: h("div", { class: "layers" }, tree, hint),
    focus: () => current?.focus(),

    /** @param {Layer[]} layers @param {Layer | undefined} selected */
    update(layers, selected) {
      const hadFocus = tree.contains(document.activeElement);
      if (layers !== listed) list(layers);
      const index = selected ? layers.indexOf(selected) : -1;
      const next = /** @type {HTMLElement | undefined} */ (tree.children[index] ?? tree.children[0]);
      if (current) Object.assign(current, { tabIndex: -1, ariaSelected: "false" });
      if (next) Object.assign(next, { tabIndex: 0, ariaSelected: String(index >= 0) });
      if (next !== current && index >= 0) next?.scrollIntoView({ block: "nearest" });
      if (hadFocus && (next !== current || !tree.contains(document.activeElement))) next?.focus();
      current = next;
    },
  };
}
