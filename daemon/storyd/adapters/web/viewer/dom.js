// Builds the page. Strings only ever become text nodes and attribute values.

/** @typedef {Node | string | false | null | undefined} Content */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} [attributes] A function is a listener, as in `onclick`.
 * @param {Content[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  if (tag === "button") made.setAttribute("type", "button");
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value !== undefined && (value !== false || name.startsWith("aria-")))
      made.setAttribute(name, String(value));
  }
  show(made, ...children);
  return made;
}

/**
 * Makes these the children. One that stays is not moved, and so keeps its focus, or its page if it is a frame.
 * @param {Element} parent @param {Content[]} children
 */
export function show(parent, ...children) {
  const wanted = children.flatMap((child) => (child ? [typeof child === "string" ? new Text(child) : child] : []));
  const kept = new Set(wanted);
  for (const child of Array.from(parent.childNodes)) if (!kept.has(child)) child.remove();
  let next = parent.firstChild;
  for (const child of wanted) {
    if (child === next) next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * Keeps one thing for each key.
 * @template T @param {Map<string, T>} known @param {string} key @param {() => T} make
 */
export function kept(known, key, make) {
  const found = known.get(key) ?? make();
  known.set(key, found);
  return found;
}

/** An element whose children are made anew only when the data that they show differs. @param {HTMLElement} element */
export function region(element) {
  /** @type {string | undefined} */
  let shown;
  return {
    element,
    /** @param {unknown} data @param {() => Content[]} make */
    update(data, make) {
      const key = JSON.stringify(data);
      if (key !== shown) show(element, ...make());
      shown = key;
      return element;
    },
  };
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} count @param {string} one @param {string} [many] */
export function counted(count, one, many = `${one}s`) {
  return `${count} ${count === 1 ? one : many}`;
}

/** @param {unknown} timestamp */
export function when(timestamp) {
  const date = new Date(String(timestamp));
  if (Number.isNaN(date.getTime())) return null;
  const isToday = date.toDateString() === new Date().toDateString();
  const text = date.toLocaleString([], isToday ? { timeStyle: "short" } : { dateStyle: "medium", timeStyle: "short" });
  return h("time", { datetime: timestamp }, text);
}

/** `**bold**`, `_italic_` and backticks, which is all that a review's text may use. @param {string} text */
export function emphasised(text) {
  return text.split(/(`[^`\n]+`|\*\*[^*\n]+\*\*|\b_[^_\n]+_\b)/).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith("**")) return h("strong", {}, part.slice(2, -2));
    return h(part.startsWith("`") ? "code" : "em", {}, part.slice(1, -1));
  });
}

/** Whether a key was meant for a field, and not as a shortcut. @param {KeyboardEvent} event */
export function isTyping(event) {
  const isInField = event.target instanceof Element && event.target.closest("input, textarea, select") !== null;
  return isInField || event.ctrlKey || event.metaKey || event.altKey;
}
