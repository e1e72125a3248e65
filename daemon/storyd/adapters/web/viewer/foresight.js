// A plain change is drawn while it is still being checked, and taken back if it is refused.
/** @import { Edit, Page, SpecNode } from "../protocol.d.ts" */
/** @import { Layers } from "./nodes.js" */

// These wait for the checker: what may be a reference, an address, markup or the name of an element.
const DOUBTFUL_TEXT = /[:(@<\\/]/;
const DOUBTFUL_OPTION = /^(as|is|key|ref)$|As$|component|element|tag|html|css/i;

/** Gives a copy in which `change` has replaced the node at a path. All else is shared. @param {any} value @param {string} path @param {(node: SpecNode) => SpecNode} change @returns {any} */
function replaced(value, path, change) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => replaced(item, path, change));
  if (value.fills && value.path === path) return change(value);
  if (value.fills && value.path && !path.startsWith(`${value.path}/`)) return value;
  const inner = ["tree", "fills", "children"].filter((key) => key in value);
  return { ...value, ...Object.fromEntries(inner.map((key) => [key, replaced(value[key], path, change)])) };
}

/** @param {SpecNode} node @param {string} old @param {string} text @returns {SpecNode} */
function withText(node, old, text) {
  const fills = node.fills.map((fill) => {
    const isTheOne = fill.at.join() === "children" && fill.children?.filter((child) => child === old).length === 1;
    return isTheOne ? { ...fill, children: fill.children?.map((child) => (child === old ? text : child)) } : fill;
  });
  return { ...node, fills };
}

/** @param {Edit} edit @param {Layers} layers @returns {{ path: string, change: (node: SpecNode) => SpecNode } | undefined} */
function changeFor({ action, path, value }, layers) {
  const [, holder, key, step] = /^(.*)\/(options|children)\/([\w-]+)$/.exec(path) ?? [];
  const layer = layers.byPath.get(holder);
  if (action !== "set" || layer?.kind !== "node" || typeof value === "object") return undefined;
  if (key === "children")
    return { path: holder, change: (node) => withText(node, layer.raw.children[step], String(value)) };
  if (DOUBTFUL_OPTION.test(step) || DOUBTFUL_TEXT.test(String(value))) return undefined;
  return { path: holder, change: (node) => ({ ...node, options: { ...node.options, [step]: value } }) };
}

/** The pages as they will be, or undefined if only the daemon can tell. @param {Page[]} pages @param {Layers} layers @param {Edit[]} edits */
export function foreseen(pages, layers, edits) {
  const found = edits.length === 1 && changeFor(edits[0], layers);
  if (!found) return undefined;
  return pages.map((page) => {
    const parts = Object.entries(page.parts ?? {}).map(([name, part]) => [
      name,
      replaced(part, found.path, found.change),
    ]);
    return { ...replaced(page, found.path, found.change), ...(page.parts && { parts: Object.fromEntries(parts) }) };
  });
}
