// Finds one's way in a page's nodes.
/** @import { Child, Page, SpecNode } from "../protocol.d.ts" */

const LONGEST_TEXT = 40;

/** @typedef {{ node: SpecNode, page: Page, depth: number, slot: string }} Placed */

/** Every node, in the order of the page. @param {Page[]} pages */
export function placeNodes(pages) {
  /** @type {Map<string, Placed>} */
  const byPath = new Map();
  /** @type {Map<string, Placed>} */
  const byId = new Map();

  /** @param {Child[]} children @param {Page} page @param {number} depth @param {string} slot */
  function visit(children, page, depth, slot) {
    for (const node of children) {
      if (typeof node === "string") continue;
      const placed = { node, page, depth, slot };
      byPath.set(node.path, placed);
      if (node.id) byId.set(node.id, placed);
      for (const fill of node.fills) visit(fill.children ?? [], page, depth + 1, fill.at.join("."));
    }
  }

  for (const page of pages) visit(page.tree, page, 0, "children");
  return { byPath, byId };
}

/** A few words that tell a node from its siblings. @param {SpecNode} node */
export function gist({ fills, options, id }) {
  const texts = fills.flatMap((fill) => fill.children ?? []);
  const candidates = [...texts, options.title, options.label, options.caption, options.name, id];
  return String(candidates.find((item) => typeof item === "string" && item.trim()) ?? "").slice(0, LONGEST_TEXT);
}
