// What a mockup's expressions may cost. docs/mockups.md states these limits.

export const MOST_STEPS = 2_000_000;
export const MOST_NODES = 50_000;
export const MOST_ITEMS = 10_000;
export const MOST_CHARACTERS = 1_000_000;
export const MOST_DEPTH = 100;
export const MOST_CHANGES = 1_000;

const CHARACTERS_PER_STEP = 16;

export class LimitError extends Error {
  /** @param {string} what @param {number} limit @param {string} unit */
  constructor(what, limit, unit) {
    super(`${what} passes the limit of ${limit.toLocaleString("en")} ${unit}.`);
  }
}

// React draws each part in a call of its own, so one count runs until the browser next has its turn.
let steps = 0;
let nodes = 0;
let depth = 0;

export function renewBudget() {
  steps = nodes = 0;
}

export function spend(count = 1) {
  if (steps === 0) queueMicrotask(renewBudget);
  steps += count;
  if (steps > MOST_STEPS) throw new LimitError("The work for one drawing or event", MOST_STEPS, "steps");
}

/** @param {number} length */
export function spendCharacters(length) {
  spend(1 + length / CHARACTERS_PER_STEP);
}

/** @param {number} count */
export function spendNodes(count) {
  spend();
  nodes += count;
  if (nodes > MOST_NODES) throw new LimitError("The page", MOST_NODES, "drawn nodes");
}

/** Allows for a list that is being made. @param {number} length */
export function allowItems(length) {
  if (length > MOST_ITEMS) throw new LimitError("A list", MOST_ITEMS, "items");
}

/** Allows for a text that is being made. @param {number} length */
export function allowCharacters(length) {
  if (length > MOST_CHARACTERS) throw new LimitError("A text", MOST_CHARACTERS, "characters");
}

/** @template T @param {() => T} work */
export function deeper(work) {
  if (depth >= MOST_DEPTH) throw new LimitError("The nesting of calls or values", MOST_DEPTH, "levels");
  depth += 1;
  try {
    return work();
  } finally {
    depth -= 1;
  }
}
