// Which row of a list a note is about, and the state in which it was left.
/** @import { Row } from "../protocol.d.ts" */

import { MARK } from "./builder.js";
import { Instance, instances } from "./instances.js";
import { isRecord, isReference } from "./values.js";

const MOST_VALUES = 200;
const LONGEST_TEXT = 500;
const MOST_STATE_CHARACTERS = 4000;

/** @param {any} fiber @returns {Generator<any>} */
function* outwards(fiber) {
  for (let found = fiber; found; found = found.return) yield found;
}

/** The keys of the rows around a fiber, from the outside in. @param {any} fiber */
function keyOf(fiber) {
  // A component may pass its props on, and with them the mark.
  const marks = new Set([...outwards(fiber)].map((outer) => outer.memoizedProps?.[MARK]));
  const keys = [...marks].flatMap((mark) => mark?.key ?? []);
  return keys.length > 0 ? keys.reverse().join(" / ").slice(0, LONGEST_TEXT) : undefined;
}

/** @param {any} fiber @param {any[]} all The fibers of that node, in the order of the page. @returns {Row | undefined} */
export function rowOf(fiber, all) {
  const mark = fiber.memoizedProps[MARK];
  const number = all.findIndex((other) => other.memoizedProps[MARK] === mark) + 1;
  const key = keyOf(fiber);
  return all.length > 1 || key !== undefined ? { number: number || 1, key } : undefined;
}

/** A row with a key is found wherever it has moved, and not at all while it is filtered out. @param {Row | undefined} row @param {any[]} all */
export function fiberInRow(row, all) {
  if (row?.key === undefined || all.every((fiber) => keyOf(fiber) === undefined)) return all[(row?.number ?? 1) - 1];
  return [all[row.number - 1], ...all].find((fiber) => fiber && keyOf(fiber) === row.key);
}

/** Whether JSON can hold it, briefly. @param {unknown} value @returns {boolean} */
function isBrief(value, left = { values: MOST_VALUES }) {
  left.values -= 1;
  if (left.values < 0) return false;
  if (Array.isArray(value) || isRecord(value)) return Object.values(value).every((item) => isBrief(item, left));
  return typeof value === "string" ? value.length <= LONGEST_TEXT : !isReference(value);
}

/** The state of the page and of the parts around a fiber. A name that an inner part has too gets its owner's before it. @param {any} fiber */
export function stateAround(fiber) {
  /** @type {Map<string, unknown>} */
  const found = new Map();
  // The fiber of a part lies outside the part's own state.
  const own = fiber?.child?.stateNode instanceof Instance ? [fiber.child] : [];
  const owners = [...own, ...outwards(fiber)]
    .map(({ stateNode }) => stateNode)
    .filter((node) => node instanceof Instance);
  let room = MOST_STATE_CHARACTERS;
  for (const owner of fiber ? owners : [...instances].filter(({ props }) => !props.name)) {
    for (const [name, { value }] of owner.states) {
      const size = value === undefined || !isBrief(value) ? Infinity : JSON.stringify([name, value]).length;
      if (size > room) continue;
      room -= size;
      found.set(found.has(name) ? `${owner.props.name || "page"}.${name}` : name, value);
    }
  }
  return found.size > 0 ? Object.fromEntries(found) : undefined;
}

/**
 * Gives state its recorded values, in the page and in the parts that are not of another row.
 * @param {Record<string, unknown>} state @param {Row | undefined} row @param {Set<Instance>} done Those to leave alone.
 * @returns {boolean} Whether there were any more.
 */
export function restoreState(state, row, done) {
  const fresh = [...instances].filter((instance) => !done.has(instance));
  for (const instance of fresh) {
    done.add(instance);
    const key = keyOf(/** @type {any} */ (instance)._reactInternals);
    if (key !== undefined && !`${row?.key} / `.startsWith(`${key} / `)) continue;
    for (const name of instance.states.keys()) {
      const recorded = [`${instance.props.name || "page"}.${name}`, name].find((item) => Object.hasOwn(state, item));
      if (recorded) instance.set(name, state[recorded]);
    }
  }
  return fresh.length > 0;
}
