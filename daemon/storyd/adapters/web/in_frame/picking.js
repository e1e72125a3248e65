// From a click to a node, and from a node to its place on the screen.
/** @import { Box, FromFrame, SeenText, Use } from "../protocol.d.ts" */

import { MARK } from "./builder.js";
import { fiberOf, rootFiber } from "./react.js";
import { fiberInRow, restoreState, rowOf, stateAround } from "./situation.js";

const LONGEST_QUOTE = 80;
const MODE_KEYS = ["a", "e"];
const SWALLOWED = ["pointerdown", "mousedown", "mouseup", "click", "dblclick", "touchstart", "touchend"];

/** @param {any} fiber @returns {string | undefined} */
function pathOf(fiber) {
  return fiber.memoizedProps?.[MARK]?.node.path;
}

/** The fiber of the spec's node that drew something. @param {EventTarget | null} target */
function markedFiber(target) {
  // A library may have put elements of its own inside React's.
  let node = target instanceof Node ? target : null;
  while (node && !fiberOf(node)) node = node.parentNode;
  let fiber = node && fiberOf(node);
  while (fiber && !pathOf(fiber)) fiber = fiber.return;
  return fiber;
}

/** @param {EventTarget | null} target */
function pathAt(target) {
  const fiber = markedFiber(target);
  return (fiber && pathOf(fiber)) ?? null;
}

/** The outermost DOM nodes at or below a fiber. @param {any} fiber @returns {Node[]} */
function domOf(fiber) {
  if (fiber.stateNode instanceof Node) return [fiber.stateNode];
  const found = [];
  for (let child = fiber.child; child; child = child.sibling) found.push(...domOf(child));
  return found;
}

/** @param {Node} node */
function rectangleOf(node) {
  const own = node instanceof Element && node.getBoundingClientRect();
  if (own && (own.width || own.height)) return own;
  const range = document.createRange();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/** @param {Node[]} nodes @returns {Box | undefined} */
function boxAround(nodes) {
  const seen = nodes.map(rectangleOf).filter(({ width, height }) => width || height);
  if (seen.length === 0) return undefined;
  const [x, y] = [Math.min(...seen.map((item) => item.left)), Math.min(...seen.map((item) => item.top))];
  const [right, bottom] = [Math.max(...seen.map((item) => item.right)), Math.max(...seen.map((item) => item.bottom))];
  return { x, y, width: right - x, height: bottom - y };
}

/** The text under the pointer, or else the first in that element. @param {PointerEvent} event @returns {SeenText | undefined} */
function textAt({ target, clientX, clientY }) {
  if (!(target instanceof Element)) return undefined;
  const walker = document.createTreeWalker(target, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) if (walker.currentNode.textContent?.trim()) texts.push(walker.currentNode);
  const hit = texts.find((text) => {
    const { left, right, top, bottom } = rectangleOf(text);
    return clientX >= left && clientX <= right && clientY >= top && clientY <= bottom;
  });
  const node = hit ?? texts[0];
  const box = boxAround([node ?? target]);
  const value = node?.textContent ?? target.getAttribute("placeholder");
  if (!value || !box) return undefined;
  const { fontSize, fontWeight, fontFamily } = getComputedStyle(node?.parentElement ?? target);
  return { value, box, size: Number.parseFloat(fontSize), weight: fontWeight, family: fontFamily };
}

/** @param {string} address A path, or a Use as JSON. @returns {Use} */
function useAt(address) {
  return address.startsWith("{") ? JSON.parse(address) : { path: address };
}

/** @param {() => unknown} host @param {(message: FromFrame) => void} send */
export function makePicker(host, send) {
  /** @type {string[]} */
  let watched = [];
  let isPicking = false;
  let isDue = false;
  let lastBoxes = "";
  /** @type {string | null} */
  let hovered = null;

  /** The fibers of each node, which has several if it is in a list or a part. @param {string[]} paths */
  function locate(paths) {
    /** @type {Map<string, any[]>} */
    const found = new Map(paths.map((path) => [path, []]));
    // A component may pass its props on, and with them the mark.
    const pending = paths.length > 0 ? [[rootFiber(host()), undefined]] : [];
    while (pending.length > 0) {
      const [fiber, outerMark] = pending.pop() ?? [];
      if (!fiber) continue;
      const mark = fiber.memoizedProps?.[MARK] ?? outerMark;
      if (mark !== outerMark) found.get(mark.node.path)?.push(fiber);
      pending.push([fiber.sibling, outerMark], [fiber.child, mark]);
    }
    return found;
  }

  /** @param {string[]} addresses */
  function domAt(addresses) {
    const uses = addresses.map(useAt);
    const fibers = locate(uses.map(({ path }) => path));
    return uses.map(({ path, row }) => [fiberInRow(row, fibers.get(path) ?? []) ?? []].flat().flatMap(domOf));
  }

  function measure() {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      const measured = domAt(watched).map((nodes, index) => [watched[index], boxAround(nodes)]);
      const boxes = Object.fromEntries(measured.filter(([, box]) => box));
      if (JSON.stringify(boxes) !== lastBoxes) send({ type: "boxes", boxes });
      lastBoxes = JSON.stringify(boxes);
    });
  }

  /** @param {string | null} path */
  function hover(path) {
    if (path !== hovered) send({ type: "hover", path });
    hovered = path;
  }

  /** @param {Event} event */
  function swallow(event) {
    if (!isPicking && !(event instanceof MouseEvent && event.altKey)) return false;
    event.stopImmediatePropagation();
    if (event.cancelable && !event.type.startsWith("touch")) event.preventDefault();
    return true;
  }

  for (const name of SWALLOWED) addEventListener(name, swallow, { capture: true, passive: false });
  // Unlike a click, this also comes from a disabled control.
  addEventListener(
    "pointerup",
    (event) => {
      if (event.button !== 0 || !swallow(event)) return;
      const path = pathAt(event.target);
      const fiber = markedFiber(event.target);
      const nodes = fiber ? domOf(fiber) : [];
      const row = path === null ? undefined : rowOf(fiber, locate([path]).get(path) ?? []);
      const box = boxAround(nodes) ?? { x: 0, y: 0, width: 0, height: 0 };
      const share = (/** @type {number} */ part) => Math.min(1, Math.max(0, part || 0));
      const offset = { x: share((event.clientX - box.x) / box.width), y: share((event.clientY - box.y) / box.height) };
      const text = nodes.map((node) => (node instanceof HTMLElement ? node.innerText : node.textContent)).join(" ");
      const quote = [...text.replace(/\s+/g, " ").trim()].slice(0, LONGEST_QUOTE).join("");
      send({ type: "pick", path, offset, quote, text: textAt(event), row, state: stateAround(fiber) });
    },
    true,
  );
  addEventListener("pointerover", (event) => hover(isPicking ? pathAt(event.target) : null), true);
  document.documentElement.addEventListener("pointerleave", () => hover(null));
  addEventListener("keydown", (event) => {
    const isInField = event.target instanceof HTMLElement && event.target.matches(":read-write, select");
    const isPlain = event.isTrusted && !(isInField || event.ctrlKey || event.metaKey || event.altKey);
    if (event.key === "Escape" ? isPicking : isPlain && MODE_KEYS.includes(event.key))
      send({ type: "key", key: event.key });
  });
  for (const name of ["scroll", "resize", "transitionend", "animationend"]) addEventListener(name, measure, true);
  document.addEventListener("load", measure, true);
  document.fonts.addEventListener("loadingdone", measure);
  new MutationObserver(measure).observe(document, {
    subtree: true,
    childList: true,
    attributes: true,
    characterData: true,
  });

  const style = new CSSStyleSheet();
  document.adoptedStyleSheets.push(style);

  return {
    measure,

    /** @param {string} mode */
    setMode(mode) {
      isPicking = mode !== "interact";
      const cursor = mode === "annotate" ? "crosshair" : "default";
      style.replaceSync(isPicking ? `* { cursor: ${cursor} !important } iframe { pointer-events: none }` : "");
    },

    /** @param {string[]} paths */
    watch(paths) {
      watched = paths;
      measure();
    },

    /** @param {string} address */
    async reveal(address) {
      const { row, state } = useAt(address);
      const restored = new Set();
      // Restored state can bring more parts onto the page, which have state of their own.
      if (state) while (restoreState(state, row, restored)) await new Promise(requestAnimationFrame);
      const [[first]] = domAt([address]);
      (first instanceof Element ? first : first?.parentElement)?.scrollIntoView({ block: "nearest" });
    },
  };
}
