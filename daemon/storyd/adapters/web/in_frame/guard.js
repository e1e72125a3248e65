// The one way out of the interpreter: each computed value passes here before React or a component gets it.

import { deeper, spend, spendCharacters, spendNodes } from "./limits.js";
import { keyRefusal, ROLE, roleOf, textRefusal } from "./rules.js";
import { isEvent, isRecord, isReference, messageOf, ownFunctions, textOf } from "./values.js";

/** How many nodes each element that was built stands for. @type {WeakMap<object, number>} */
export const sizes = new WeakMap();

const VALUES_PER_STEP = 16;
/** No expression can change a list or an object, so each is read once in each role. @type {WeakMap<object, Map<number, { passed: unknown, refusal: string, nodes: number, values: number }>>} */
const verdicts = new WeakMap();

export const outside = {
  /** Whether a setter or `navigate` may be called now. */
  mayAct: false,
  /** Gets what went wrong in a function that a component called. @type {(path: string, message: string) => void} */
  report: () => {},
};

/** @template T @param {boolean} mayAct @param {() => T} work */
export function acting(mayAct, work) {
  const before = outside.mayAct;
  outside.mayAct = mayAct;
  try {
    return work();
  } finally {
    outside.mayAct = before;
  }
}

/** @type {WeakMap<object, Map<string, unknown>>} */
const standIns = new WeakMap();

/** The same stand-in each time, since components compare their props. @param {object} value @param {string} use @param {() => unknown} make */
function standIn(value, use, make) {
  const known = standIns.get(value) ?? new Map();
  standIns.set(value, known);
  if (!known.has(use)) known.set(use, make());
  return known.get(use);
}

/** @param {Function} inner @param {number} role @param {string} path */
function entrance(inner, role, path) {
  return (/** @type {unknown[]} */ ...given) => {
    const { event } = /** @type {any} */ (globalThis);
    const isByUser = event && ("view" in event || /^(submit|change|input)$/.test(event.type));
    try {
      const guard = new Guard(path, (refusal) => outside.report(path, refusal));
      const result = guard.value(
        acting(Boolean(role & ROLE.handler || isByUser), () => inner(...given)),
        role,
      );
      spendNodes(guard.nodes);
      return result;
    } catch (error) {
      outside.report(path, messageOf(error));
      return undefined;
    }
  };
}

/** Leaves out what the rules refuse, and says why. A list or object that loses nothing stays the same one. */
export class Guard {
  /** Of the elements that have passed, each as often as it occurs. */
  nodes = 0;
  #values = 0;
  #refusals = 0;
  #lastRefusal = "";
  /** @type {Set<object>} */
  #open = new Set();

  /** @param {string} path The node's. @param {(refusal: string) => void} onRefusal */
  constructor(path, onRefusal) {
    this.path = path;
    this.onRefusal = onRefusal;
  }

  /** Children are as any value, but that their texts are only shown. @param {unknown} value @returns {unknown} */
  child(value) {
    if (Array.isArray(value)) return deeper(() => value.map((item) => this.child(item)));
    spend();
    if (isReference(value)) return this.value(value, ROLE.prose);
    this.nodes += 1;
    return value;
  }

  /** @param {any} value @param {number} role @returns {any} */
  value(value, role) {
    spend();
    this.#values += 1;
    this.nodes += sizes.get(value) ?? 0;
    if (typeof value === "string") {
      spendCharacters(value.length / 8);
      return this.#allows(textRefusal(value, role)) ? value : undefined;
    }
    if (ownFunctions.has(value)) return standIn(value, `${role} ${this.path}`, () => entrance(value, role, this.path));
    if (Array.isArray(value) || isRecord(value)) return this.#container(value, role);
    // This much of an element lets a menu be placed beside it.
    if (value instanceof EventTarget && "getBoundingClientRect" in value) {
      return standIn(value, "", () => ({
        nodeType: 1,
        getBoundingClientRect: () => /** @type {any} */ (value).getBoundingClientRect(),
      }));
    }
    return value instanceof EventTarget || isEvent(value) ? undefined : value;
  }

  /** @param {string} key @param {Record<string, unknown>} holder @param {number} role The holder's. */
  allowsKey(key, holder, role) {
    spendCharacters(key.length);
    return this.#allows(keyRefusal(key, holder, role));
  }

  /** @param {string} refusal */
  #allows(refusal) {
    if (!refusal) return true;
    this.#refusals += 1;
    this.#lastRefusal = refusal;
    this.onRefusal(refusal);
    return false;
  }

  /** @param {any} value @param {number} role */
  #container(value, role) {
    // A component's own data may hold itself.
    if (this.#open.has(value)) return value;
    const byRole = verdicts.get(value) ?? new Map();
    const known = byRole.get(role);
    if (known) {
      // Whoever gets it may walk it once for each place where it stands.
      spend(known.values / VALUES_PER_STEP);
      this.#values += known.values;
      this.nodes += known.nodes;
      this.#allows(known.refusal);
      return known.passed;
    }
    const [nodes, values, refusals] = [this.nodes, this.#values, this.#refusals];
    this.#open.add(value);
    const passed = deeper(() => (Array.isArray(value) ? this.#items(value, role) : this.#members(value, role)));
    this.#open.delete(value);
    const refusal = this.#refusals > refusals ? this.#lastRefusal : "";
    verdicts.set(
      value,
      byRole.set(role, { passed, refusal, nodes: this.nodes - nodes, values: this.#values - values }),
    );
    return passed;
  }

  /** @param {unknown[]} list @param {number} role */
  #items(list, role) {
    const passed = list.map((item) => this.value(item, role));
    // Where a text is expected, React joins a list into one.
    const isJoinable =
      list.length > 1 && !(role & ROLE.prose) && list.some((item) => typeof item === "string" && item.includes("("));
    if (isJoinable && !this.#allows(textRefusal(textOf(passed), role & ROLE.style))) return undefined;
    return passed.every((item, index) => Object.is(item, list[index])) ? list : passed;
  }

  /** @param {Record<string, unknown>} record @param {number} role */
  #members(record, role) {
    const keys = Object.keys(record);
    // With one of these, an object could turn into any text after it has passed.
    const converts = (/** @type {string} */ key) =>
      /^(toString|valueOf)$/.test(key) && typeof record[key] === "function";
    const allowed = keys.filter((key) => !converts(key) && this.allowsKey(key, record, role));
    const entries = allowed.map((key) => [key, this.value(record[key], roleOf(key, role))]);
    const isSame = allowed.length === keys.length && entries.every(([key, item]) => Object.is(item, record[key]));
    return isSame ? record : Object.fromEntries(entries);
  }
}

/** An argument for a function that a component handed over. @param {unknown} value */
export function guarded(value) {
  return new Guard("", (refusal) => {
    throw new Error(refusal);
  }).value(value, ROLE.handler);
}
