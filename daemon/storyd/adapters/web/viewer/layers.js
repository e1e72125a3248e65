// The page's nodes as a tree. It also reaches those that have nothing to click on.
/** @import { Placed } from "./nodes.js" */

import { counted, h, kept, show } from "./dom.js";
import { gist } from "./nodes.js";
import { moveFocus } from "./widgets.js";

const MOST_ROWS = 2000;

/** @param {{ point: (path: string | null) => void, pick: (path: string) => void }} on */
export function makeLayers({ point, pick }) {
  /** @type {Map<string, HTMLButtonElement>} */
  let rows = new Map();
  const tree = h("div", {
    role: "tree",
    class: "tree",
    "aria-label": "Layers",
    onkeydown: (/** @type {KeyboardEvent} */ event) => moveFocus(event, "ArrowUp", "ArrowDown"),
    onpointerleave: () => point(null),
    onfocusout: () => point(null),
  });
  const hint = h("p", { class: "hint" });

  /** @param {Placed} placed */
  function row({ node, depth, slot }) {
    const { path, name } = node;
    const made = h(
      "button",
      {
        role: "treeitem",
        "aria-level": depth + 1,
        onclick: () => pick(path),
        onfocus: () => point(path),
        onpointerenter: () => point(path),
      },
      slot !== "children" && h("span", { class: "chip" }, slot),
      h("span", { class: `name ${node.kind}` }, name),
      h("span", { class: "muted" }, gist(node)),
    );
    made.style.setProperty("--depth", String(depth));
    return made;
  }

  return {
    element: h("div", {}, hint, tree),

    /** @param {Placed[]} nodes */
    update(nodes) {
      const earlier = rows;
      rows = new Map();
      for (const placed of nodes.slice(0, MOST_ROWS)) {
        const key = JSON.stringify([placed.node.path, placed.node.name, placed.slot, gist(placed.node)]);
        rows.set(
          key,
          kept(earlier, key, () => row(placed)),
        );
      }
      for (const [index, item] of [...rows.values()].entries()) item.tabIndex = index === 0 ? 0 : -1;
      show(tree, ...rows.values());
      tree.hidden = rows.size === 0;
      const limit =
        nodes.length > MOST_ROWS ? ` These are the first ${MOST_ROWS} of ${counted(nodes.length, "layer")}.` : "";
      hint.textContent = rows.size > 0 ? `Choose a layer to leave a note on it.${limit}` : "This page has no layers.";
    },
  };
}
