// Reads a page's elements and their styles, from which analysis/diff explains a difference.

import { ownersOf } from "./owners.js";

const MOST_ELEMENTS = 3000;
const LONGEST_VALUE = 300;
const NOT_DRAWN = "script, style, link, template, .sb-wrapper, #storybook-docs, vite-error-overlay, [data-storyd-mask]";
// Layout turns these into pixels, which would blame an element for what moved it. Their typed values stay `auto`.
const TYPED = `width height min-width min-height max-width max-height top right bottom left margin-top margin-right
  margin-bottom margin-left grid-template-columns grid-template-rows line-height transform`.split(/\s+/);
const RESOLVED = `display position visibility opacity color background-color background-image background-size
  background-position font-family font-size font-weight font-style font-variant letter-spacing word-spacing text-align
  text-transform text-indent text-decoration-line text-decoration-color text-decoration-thickness text-underline-offset
  text-overflow text-shadow white-space word-break vertical-align direction list-style-type padding border-width
  border-style border-color border-radius border-collapse outline-style outline-width outline-color outline-offset
  box-shadow box-sizing overflow z-index float flex-direction flex-wrap flex order gap justify-content justify-items
  justify-self align-items align-content align-self grid-auto-flow grid-area aspect-ratio object-fit filter
  backdrop-filter clip-path mask-image rotate scale translate fill stroke stroke-width accent-color appearance
  content column-count column-width column-rule border-spacing table-layout caption-side list-style-position
  list-style-image text-wrap-style overflow-wrap hyphens -webkit-line-clamp writing-mode font-stretch
  font-feature-settings font-variation-settings text-decoration-style -webkit-text-stroke-width background-repeat
  background-clip background-origin mix-blend-mode object-position border-image-source grid-template-areas
  grid-auto-columns grid-auto-rows fill-opacity stroke-opacity stroke-dasharray stroke-dashoffset stroke-linecap
  stroke-linejoin color-scheme resize zoom`.split(/\s+/);
const ATTRIBUTES = ["src", "d", "points", "viewBox", "type", "placeholder", "disabled", "open"];

/** The two sides have other addresses for one file. @param {string} value */
function withoutAddresses(value) {
  const short = value.replace(/url\("(?!data:)[^"]*?([^"/?]+)(\?[^"]*)?"\)/g, 'url("$1")');
  return short.length > LONGEST_VALUE ? `${short.slice(0, LONGEST_VALUE)}... (${short.length})` : short;
}

/** @param {Element} element */
function textOf(element) {
  if (element instanceof HTMLInputElement && /checkbox|radio/.test(element.type)) return element.checked ? "on" : "off";
  if (element.matches("input, textarea, select")) return /** @type {HTMLInputElement} */ (element).value;
  const nodes = [...(element.shadowRoot?.childNodes ?? []), ...element.childNodes];
  const own = nodes.map((node) => (node instanceof Text ? node.data : " "));
  return own.join("").replace(/\s+/g, " ").trim();
}

/** @param {Element} element */
export function boxOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + scrollX, y: y + scrollY, width, height };
}

/** @param {Element} element @returns {Element[]} Its children as they are laid out. */
function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedElements() : [];
  const children = assigned.length > 0 ? assigned : [...(element.shadowRoot ?? element).children];
  return children.filter((child) => !child.matches(NOT_DRAWN));
}

/** @param {Element} element */
function pseudoElementsOf(element) {
  const made = ["::before", "::after"].filter((name) => getComputedStyle(element, name).content !== "none");
  if (element.matches(":placeholder-shown")) made.push("::placeholder");
  if (getComputedStyle(element).display === "list-item") made.push("::marker");
  if (element.matches(":modal")) made.push("::backdrop");
  return made;
}

/** Lists the elements in the document's order. Each `style` is an index into `styles`, whose rows follow `properties`. */
export function readElements() {
  /** @type {Map<string, number>} */
  const styles = new Map();
  /** @type {object[]} */
  const elements = [];

  /** @param {Element} element @param {string} [pseudo] */
  function styleOf(element, pseudo) {
    const resolved = getComputedStyle(element, pseudo);
    const typed = pseudo ? undefined : element.computedStyleMap();
    const values = [
      ...RESOLVED.map((name) => resolved.getPropertyValue(name)),
      ...TYPED.map((name) => String(typed?.get(name) ?? resolved.getPropertyValue(name))),
    ];
    const row = values.join("\n");
    if (!styles.has(row)) styles.set(row, styles.size);
    return styles.get(row);
  }

  /** @param {Element} element @param {number | null} parent */
  function visit(element, parent) {
    if (elements.length >= MOST_ELEMENTS) return;
    const [index, tag, classes] = [elements.length, element.localName, [...element.classList]];
    const attributes = ATTRIBUTES.filter((name) => element.hasAttribute(name)).map((name) => {
      const value = element.getAttribute(name) || name;
      return [name, name === "src" ? withoutAddresses(`url("${value}")`) : withoutAddresses(value)];
    });
    const shared = { owners: ownersOf(element), box: boxOf(element), classes };
    const own = { text: textOf(element), attributes: Object.fromEntries(attributes), style: styleOf(element) };
    elements.push({ parent, tag, ...shared, ...own });
    if (getComputedStyle(element).display === "none") return;
    for (const pseudo of pseudoElementsOf(element)) {
      const style = styleOf(element, pseudo);
      elements.push({ parent: index, tag, pseudo, ...shared, text: "", attributes: {}, style });
    }
    for (const child of element === document.documentElement ? [document.body] : childrenOf(element))
      visit(child, index);
  }

  visit(document.documentElement, null);
  const rows = [...styles.keys()].map((row) => row.split("\n").map(withoutAddresses));
  // Of one element's changes, the earlier is named first.
  return { properties: [...RESOLVED, ...TYPED], styles: rows, elements };
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
function paints(element, style) {
  const isReplaced = element.matches("img, svg, canvas, video, iframe, input, select, textarea, progress, meter");
  const hasFill = style.backgroundColor !== "rgba(0, 0, 0, 0)" || style.backgroundImage !== "none";
  const hasEdge = style.borderWidth !== "0px" || style.boxShadow !== "none";
  return isReplaced || hasFill || hasEdge || pseudoElementsOf(element).some((name) => name !== "::marker");
}

/** The bounds of all that is drawn. A box that fills the window is a background, and counts only if it is alone. */
export function contentBox() {
  /** @type {DOMRect[]} */
  const boxes = [];
  const range = new Range();
  const pending = childrenOf(document.body);
  for (let element = pending.pop(); element; element = pending.pop()) {
    const style = getComputedStyle(element);
    if (style.display === "none") continue;
    for (const child of childrenOf(element)) pending.push(child);
    if (style.visibility !== "visible") continue;
    if (paints(element, style)) boxes.push(element.getBoundingClientRect());
    for (const node of [...(element.shadowRoot?.childNodes ?? []), ...element.childNodes]) {
      if (!(node instanceof Text)) continue;
      range.selectNode(node);
      boxes.push(range.getBoundingClientRect());
    }
  }
  const seen = boxes.filter(({ width, height, right, bottom }) => width * height > 1 && right > 0 && bottom > 0);
  const inner = seen.filter(({ width, height }) => width < innerWidth || height < innerHeight);
  const counted = inner.length > 0 ? inner : seen;
  if (counted.length === 0) return { x: 0, y: 0, width: 0, height: 0 };
  const edge = (/** @type {"left" | "top" | "right" | "bottom"} */ side, /** @type {typeof Math.min} */ pick) =>
    counted.reduce((found, box) => pick(found, box[side]), counted[0][side]);
  const [left, top] = [edge("left", Math.min), edge("top", Math.min)];
  const size = { width: edge("right", Math.max) - left, height: edge("bottom", Math.max) - top };
  return { x: left + scrollX, y: top + scrollY, ...size };
}
