// What an expression can see of a value: the contents of texts, lists and plain objects, and a few facts about an event.
// Anything else, such as an element, a component or a Date, can only be passed on.

import { allowCharacters, deeper, spend, spendCharacters } from "./limits.js";

/** @param {string} text */
function names(text) {
  return new Set(text.trim().split(/\s+/));
}

const OF_EVENT = names(`
  altKey button buttons clientX clientY code ctrlKey currentTarget defaultPrevented deltaX deltaY detail key metaKey
  pageX pageY repeat shiftKey target type
`);
const OF_TARGET = names(`
  checked disabled id name open scrollLeft scrollTop selectedIndex selectionEnd selectionStart textContent type value
  valueAsNumber
`);

/** The functions that expressions made, and those of the fixed list. @type {WeakSet<Function>} */
export const ownFunctions = new WeakSet();
/** Components can be drawn, but not called. @type {WeakSet<object>} */
export const components = new WeakSet();
/** What `Math` and its like hold. @type {Map<unknown, Record<string, unknown>>} */
export const namespaces = new Map();

/** @template {Function} T @param {T} made */
export function own(made) {
  ownFunctions.add(made);
  return made;
}

/** @param {any} value @returns {value is Record<string, any>} */
export function isRecord(value) {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return (prototype === Object.prototype || prototype === null) && typeof value.$$typeof !== "symbol";
}

/** @param {any} value */
export function isEvent(value) {
  return value instanceof Event || (!isRecord(value) && value?.nativeEvent instanceof Event);
}

/** @param {unknown} value @returns {value is object} */
export function isReference(value) {
  return Object(value) === value;
}

/** @param {any} value @returns {string | number | boolean | null | undefined} */
export function primitive(value) {
  if (typeof value === "string") spendCharacters(value.length);
  if (!isReference(value)) return value;
  if (Array.isArray(value)) return joined(value, ",");
  return value instanceof Date ? String(value) : "[object Object]";
}

/** @param {unknown} value */
export function textOf(value) {
  return String(primitive(value));
}

/** @param {unknown[]} items @param {string} separator */
export function joined(items, separator) {
  let length = 0;
  const texts = deeper(() =>
    items.map((item) => {
      const text = textOf(item ?? "");
      length += text.length + separator.length;
      allowCharacters(length - separator.length);
      return text;
    }),
  );
  spendCharacters(length);
  return texts.join(separator);
}

/** @param {any} holder @param {string} key */
export function has(holder, key) {
  if (isEvent(holder)) return OF_EVENT.has(key) && key in holder;
  if (holder instanceof EventTarget) return OF_TARGET.has(key) && !isReference(Reflect.get(holder, key));
  return (
    (typeof holder === "string" || Array.isArray(holder) || isRecord(holder)) && Object.hasOwn(Object(holder), key)
  );
}

/** @param {any} holder @param {string} key */
export function member(holder, key) {
  if (holder === null || holder === undefined)
    throw new Error(`"${key}" cannot be read, since its holder is ${holder}.`);
  const seen = namespaces.get(holder) ?? holder;
  return has(seen, key) ? seen[key] : undefined;
}

/** @param {any} holder @returns {[string, unknown][]} */
export function entriesOf(holder) {
  if (typeof holder === "string") spend(holder.length);
  const entries = typeof holder === "string" || Array.isArray(holder) || isRecord(holder) ? Object.entries(holder) : [];
  spend(1 + entries.length);
  return entries;
}

/** @param {unknown} value @returns {unknown[]} */
export function itemsOf(value) {
  if (typeof value !== "string" && !Array.isArray(value))
    throw new Error(`A list is needed here, and not ${kindOf(value)}.`);
  spend(1 + value.length);
  return [...value];
}

/** @param {[string, unknown][]} entries */
export function recordOf(entries) {
  // Unlike an assignment, this takes `__proto__` for a plain key.
  return Object.fromEntries(entries.filter(([key]) => key !== "$$typeof"));
}

/** @param {unknown} error */
export function messageOf(error) {
  return String(/** @type {any} */ (error)?.message ?? error);
}

/** @param {unknown} value */
export function kindOf(value) {
  if (value === null || value === undefined) return String(value);
  if (Array.isArray(value)) return "a list";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}

const MOST_COMPARED_LEVELS = 6;

/** Whether two values are surely alike. @param {any} one @param {any} other @returns {boolean} */
export function isAlike(one, other, levels = MOST_COMPARED_LEVELS) {
  if (Object.is(one, other)) return true;
  const isComparable = (Array.isArray(one) && Array.isArray(other)) || (isRecord(one) && isRecord(other));
  if (!isComparable || levels === 0) return false;
  const [keys, others] = [Object.keys(one), Object.keys(other)];
  spend(keys.length / 4);
  return (
    keys.length === others.length &&
    keys.every((key, n) => key === others[n] && isAlike(Reflect.get(one, key), Reflect.get(other, key), levels - 1))
  );
}
