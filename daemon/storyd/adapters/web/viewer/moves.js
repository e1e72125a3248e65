// The edits that rearrange layers. Each is empty where it cannot be done.
/** @import { Edit } from "../protocol.d.ts" */
/** @import { Side } from "./layers.js" */
/** @import { Layer } from "./nodes.js" */

import { below, beside, endOf, indexOf, withInner, withoutIds } from "./nodes.js";

/** @param {Layer} layer @param {Layer} target @param {Side} side @returns {Edit[]} */
export function moveTo(layer, target, side) {
  if (!layer.parent || withInner(layer).includes(target)) return [];
  const to = side === "inside" ? endOf(target) : beside(target, side === "after" ? 1 : 0);
  const slot = side === "inside" ? undefined : target.raw.slot;
  /** @type {Edit[]} */
  const move = [{ action: "move", path: layer.path, to }];
  if (layer.kind !== "node" || slot === layer.raw.slot) return move;
  const path = below(layer.path, "slot");
  return [slot ? { action: "set", path, value: slot } : { action: "remove", path }, ...move];
}

/** Past the next text or layer that goes to the same prop. @param {Layer} layer @param {1 | -1} step @returns {Edit[]} */
function shift(layer, step) {
  const index = indexOf(layer);
  const others = [...layer.siblings.keys()].filter(
    (n) => (n - index) * step > 0 && layer.siblings[n].slot === layer.raw.slot,
  );
  const next = others.at(step > 0 ? 0 : -1);
  return next === undefined
    ? []
    : [{ action: "move", path: layer.path, to: beside(layer, next - index + Number(step > 0)) }];
}

/** @type {Record<string, (layer: Layer) => Edit[]>} */
export const MOVES = {
  up: (layer) => shift(layer, -1),
  down: (layer) => shift(layer, 1),
  out: (layer) => (layer.parent?.parent ? moveTo(layer, layer.parent, "after") : []),
  into(layer) {
    const previous = layer.parent?.inner.findLast(
      (other) => other.siblings === layer.siblings && indexOf(other) < indexOf(layer),
    );
    return previous?.kind === "node" ? moveTo(layer, previous, "inside") : [];
  },
  duplicate: (layer) => (layer.parent ? [{ action: "insert", path: beside(layer, 1), value: withoutIds(layer) }] : []),
  remove: (layer) => (layer.parent ? [{ action: "remove", path: layer.path }] : []),
};
