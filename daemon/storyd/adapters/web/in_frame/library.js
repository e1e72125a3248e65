// The fixed list of functions that an expression may call. Each pays for its work before the browser does it.

import { guarded } from "./guard.js";
import { allowCharacters, allowItems, deeper, spend, spendCharacters } from "./limits.js";
import * as values from "./values.js";

const { entriesOf, isRecord, itemsOf, kindOf, own, primitive, recordOf, textOf } = values;

/** @typedef {(...given: any[]) => any} Callable */
/** @typedef {(holder: any, given: any[], name: string) => unknown} Method */

/** @param {any} callee @param {unknown[]} given @param {string} [name] @param {unknown} [holder] */
export function call(callee, given, name = "A callback", holder = undefined) {
  spend();
  if (values.components.has(callee)) throw new Error(`${name} is a component, which can be drawn but not called.`);
  if (typeof callee !== "function")
    throw new Error(`${name} is ${kindOf(callee)}, and no function that a mockup may call.`);
  if (values.ownFunctions.has(callee)) return callee(...given);
  // A component has handed it over, as to a render prop.
  return callee.apply(
    holder,
    given.map((item) => (values.isEvent(item) ? item : guarded(item))),
  );
}

/** @template T @param {T} made */
function sized(made) {
  if (typeof made === "string") allowCharacters(made.length);
  if (Array.isArray(made)) allowItems(made.length);
  spend(Array.isArray(made) ? made.length : 1);
  return made;
}

/** @param {Callable} native */
function onPrimitives(native) {
  return own((/** @type {unknown[]} */ ...given) => sized(native(...given.map(primitive))));
}

/** @param {any} holder @param {string} names */
function natives(holder, names) {
  return Object.fromEntries(names.split(" ").map((name) => [name, onPrimitives(holder[name])]));
}

/** @param {Record<string, unknown>} members @param {unknown} [value] */
function namespace(members, value = Object.freeze({})) {
  values.namespaces.set(value, members);
  return value;
}

/** @param {unknown} holder */
function entriesOfValue(holder) {
  if (holder === null || holder === undefined) throw new Error(`An object is needed here, and not ${holder}.`);
  return sized(entriesOf(holder));
}

/** @param {any} source @param {unknown} [change] */
function arrayFrom(source, change) {
  const length = Number(primitive(values.member(source, "length"))) || 0;
  allowItems(length);
  const items = sized(
    isRecord(source) ? Array.from({ length }, (_, n) => values.member(source, String(n))) : itemsOf(source),
  );
  return change === undefined ? items : items.map((item, index) => call(change, [item, index]));
}

/** @param {unknown} pairs */
function fromEntries(pairs) {
  return recordOf(itemsOf(pairs).map((pair) => [textOf(values.member(pair, "0")), values.member(pair, "1")]));
}

export const BUILT_INS = new Map(
  Object.entries({
    undefined,
    NaN,
    Infinity,
    ...natives(
      { String, parseInt, parseFloat, isNaN, encodeURIComponent },
      "String parseInt parseFloat isNaN encodeURIComponent",
    ),
    Boolean: own((/** @type {unknown} */ value) => Boolean(value)),
    Number: namespace(natives(Number, "isFinite isInteger isNaN"), onPrimitives(Number)),
    Math: namespace({ PI: Math.PI, ...natives(Math, "abs ceil floor max min pow round sign sqrt trunc") }),
    Array: namespace({ from: own(arrayFrom), isArray: own((/** @type {unknown} */ value) => Array.isArray(value)) }),
    Object: namespace({
      keys: own((/** @type {unknown} */ holder) => entriesOfValue(holder).map(([key]) => key)),
      values: own((/** @type {unknown} */ holder) => entriesOfValue(holder).map(([, value]) => value)),
      entries: own(entriesOfValue),
      fromEntries: own(fromEntries),
    }),
  }),
);

/** @type {Method} */
function plain(holder, given, name) {
  return holder[name](...given.map(primitive));
}

/** A search can compare each character of one text with each of the other. @type {Method} */
function searching(text, given, name) {
  spendCharacters((text.length * textOf(given[0]).length) / 64);
  return plain(text, given, name);
}

/** @type {Method} */
function padding(text, given, name) {
  const count = Number(primitive(given[0]));
  allowCharacters(name === "repeat" ? text.length * count : count);
  return plain(text, given, name);
}

/** @type {Method} */
function concatenating(text, given) {
  return values.joined([text, ...given.map(textOf)], "");
}

/** @type {Method} */
function replacing(text, [sought, replacement], name) {
  const part = textOf(sought);
  spendCharacters((text.length * part.length) / 64);
  if (typeof replacement !== "function") {
    const written = textOf(replacement);
    const hits = name === "replace" ? 1 : text.split(part).length + 1;
    // Each $` or $' stands for up to the whole text.
    const longest =
      written.length +
      (written.split(/\$[`']/).length - 1) * text.length +
      (written.split("$&").length - 1) * part.length;
    allowCharacters(hits * longest);
    return text[name](part, written);
  }
  let length = 0;
  return text[name](part, (/** @type {unknown[]} */ ...found) => {
    const written = textOf(call(replacement, found));
    allowCharacters((length += written.length));
    return written;
  });
}

const STEPS_FOR_A_LOCALE = 100;

/** Its last arguments are a locale and its options. @type {Method} */
function localised(holder, given, name) {
  const rest = name === "localeCompare" ? given.slice(1) : given;
  const [locale, options] = rest;
  spend(rest.length > 0 ? STEPS_FOR_A_LOCALE : 1);
  const settings = [
    Array.isArray(locale) ? itemsOf(locale).map(textOf) : primitive(locale),
    options && recordOf(entriesOf(options).map(([key, value]) => [key, primitive(value)])),
  ];
  return name === "localeCompare" ? holder.localeCompare(textOf(given[0]), ...settings) : holder[name](...settings);
}

/** @type {Method} */
function visiting(list, [callback, ...rest], name) {
  const start = name === "reduce" ? rest.slice(0, 1) : [];
  return list[name]((/** @type {unknown[]} */ ...given) => call(callback, given), ...start);
}

/** @type {Method} */
function finding(list, [sought, ...rest], name) {
  if (typeof sought === "string") spendCharacters((list.length * sought.length) / 64);
  return list[name](sought, ...rest.map(primitive));
}

/** @param {unknown[]} list @param {number} levels @param {unknown[]} into */
function flattened(list, levels, into = []) {
  spend(1 + list.length);
  for (const item of list) {
    if (levels >= 1 && Array.isArray(item)) deeper(() => flattened(item, levels - 1, into));
    else allowItems(into.push(item));
  }
  return into;
}

/** @param {unknown} one @param {unknown} other */
function byText(one, other) {
  const [first, second] = [textOf(one), textOf(other)];
  return Number(first > second) - Number(first < second);
}

/** @type {Method} */
function sorting(list, [compare = own(byText)]) {
  return list.toSorted((/** @type {unknown[]} */ ...pair) => Number(primitive(call(compare, pair))));
}

/** @param {[string, Method][]} groups */
function methods(groups) {
  return new Map(groups.flatMap(([names, method]) => names.split(" ").map((name) => [name, method])));
}

const OF_STRING = methods([
  ["at charAt endsWith slice startsWith substring toLowerCase toString toUpperCase trim trimEnd trimStart", plain],
  ["includes indexOf lastIndexOf split", searching],
  ["padEnd padStart repeat", padding],
  ["concat", concatenating],
  ["replace replaceAll", replacing],
  ["localeCompare", localised],
]);
const OF_LIST = methods([
  ["at slice", plain],
  ["every filter find findIndex findLast map reduce some", visiting],
  ["includes indexOf lastIndexOf", finding],
  ["concat", (list, given) => flattened([list, ...given], 1)],
  ["flat", (list, [levels = 1]) => flattened(list, Number(primitive(levels)))],
  ["flatMap", (list, given) => flattened(/** @type {unknown[]} */ (visiting(list, given, "map")), 1)],
  ["join", (list, [separator = ","]) => values.joined(list, textOf(separator))],
  ["reverse toReversed", (list) => list.toReversed()],
  ["sort toSorted", sorting],
]);
const OF_NUMBER = methods([
  ["toFixed toString", plain],
  ["toLocaleString", localised],
]);
const OF_EVENT = methods([["preventDefault stopPropagation", (event, _, name) => void event[name]()]]);

/** @param {unknown} holder */
function methodsOf(holder) {
  if (typeof holder === "string") return OF_STRING;
  if (typeof holder === "number") return OF_NUMBER;
  if (Array.isArray(holder)) return OF_LIST;
  return values.isEvent(holder) ? OF_EVENT : undefined;
}

/** The method of that name, bound to its holder, or else the member. @param {any} holder @param {string} name */
export function callable(holder, name) {
  const method = methodsOf(holder)?.get(name);
  if (!method) return values.member(holder, name);
  return own((/** @type {unknown[]} */ ...given) => {
    spendCharacters(holder.length ?? 0);
    const made = method(holder, given, name);
    if (typeof made === "string") spendCharacters(made.length);
    // These give a value that was there before.
    return ["at", "find", "findLast", "reduce"].includes(name) ? made : sized(made);
  });
}
