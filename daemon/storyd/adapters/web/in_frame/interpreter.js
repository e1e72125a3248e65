// Works out the terms that the daemon parsed from a spec's expressions. No text is ever run as code.
/** @import { Pattern, Spread, Statement, Term } from "../terms.d.ts" */

import { BUILT_INS, call, callable } from "./library.js";
import { allowItems, deeper, spend } from "./limits.js";
import {
  entriesOf,
  has,
  isReference,
  itemsOf,
  joined,
  kindOf,
  member,
  own,
  primitive,
  recordOf,
  textOf,
} from "./values.js";

/**
 * What an expression cannot work out by itself.
 * @typedef {object} Outside
 * @property {(name: string, scope: Scope) => unknown} hole Draws the children that a name such as `$row` stands for.
 * @property {(name: string) => unknown} component
 */

export class Scope {
  /** @type {Map<string, unknown>} */
  names = new Map();

  /** @param {Scope} [outer] @param {Outside} [outside] */
  constructor(outer, outside = outer?.outside) {
    this.outer = outer;
    /** @type {Outside | undefined} */
    this.outside = outside;
  }

  /** @param {string} name @returns {unknown} */
  find(name) {
    if (this.names.has(name)) return this.names.get(name);
    if (this.outer) return this.outer.find(name);
    if (!BUILT_INS.has(name)) throw new Error(`"${name}" has no value here.`);
    return BUILT_INS.get(name);
  }
}

/** What the rest of a chain gives once a `?.` in it has found nothing. */
const SKIPPED = Symbol("skipped");

/** @param {unknown} value */
function isNothing(value) {
  return value === null || value === undefined;
}

/** @type {Record<string, (one: any, other: any) => unknown>} */
const ON_PRIMITIVES = {
  "+": (one, other) =>
    typeof one === "string" || typeof other === "string" ? joined([`${one}`, `${other}`], "") : one + other,
  "-": (one, other) => one - other,
  "*": (one, other) => one * other,
  "/": (one, other) => one / other,
  "%": (one, other) => one % other,
  "**": (one, other) => one ** other,
  "<": (one, other) => one < other,
  "<=": (one, other) => one <= other,
  ">": (one, other) => one > other,
  ">=": (one, other) => one >= other,
};

/** @param {string} operator @param {unknown} left @param {unknown} right */
function isEqual(operator, left, right) {
  const isByIdentity = isReference(left) && isReference(right);
  if (isByIdentity || (operator.length === 3 && typeof left !== typeof right)) return left === right;
  if (isNothing(left) || isNothing(right))
    return operator.length === 3 ? left === right : isNothing(left) && isNothing(right);
  return primitive(left) == primitive(right);
}

/** @param {Term & { kind: "Binary" }} term @param {Scope} scope */
function binary({ operator, left, right }, scope) {
  const one = evaluate(left, scope);
  if (operator === "&&") return one && evaluate(right, scope);
  if (operator === "||") return one || evaluate(right, scope);
  if (operator === "??") return one ?? evaluate(right, scope);
  const other = evaluate(right, scope);
  if (operator.startsWith("==")) return isEqual(operator, one, other);
  if (operator.startsWith("!=")) return !isEqual(operator, one, other);
  if (operator !== "in") return ON_PRIMITIVES[operator](primitive(one), primitive(other));
  if (!isReference(other)) throw new Error(`"in" needs an object, and not ${kindOf(other)}.`);
  return has(other, textOf(one));
}

/** @param {string} operator @param {unknown} value */
function unary(operator, value) {
  if (operator === "!") return !value;
  if (operator === "typeof") return typeof value;
  return operator === "-" ? -Number(primitive(value)) : Number(primitive(value));
}

/** @param {(Term | Spread)[]} items @param {Scope} scope */
function list(items, scope) {
  /** @type {unknown[]} */
  const made = [];
  for (const item of items) {
    const added = item.kind === "Spread" ? itemsOf(evaluate(item.value, scope)) : [evaluate(item, scope)];
    allowItems(made.length + added.length);
    made.push(...added);
  }
  return made;
}

/** @param {Term & { kind: "ObjectOf" }} term @param {Scope} scope */
function object({ entries }, scope) {
  return recordOf(
    entries.flatMap((entry) =>
      entry.kind === "Spread"
        ? entriesOf(evaluate(entry.value, scope))
        : [[textOf(evaluate(entry.key, scope)), evaluate(entry.value, scope)]],
    ),
  );
}

/** @param {unknown} value @param {boolean} isOptional */
function endsChain(value, isOptional) {
  return value === SKIPPED || (isOptional && isNothing(value));
}

/** @param {Term & { kind: "Call" }} term @param {Scope} scope */
function invoke({ callee, arguments: given, isOptional }, scope) {
  if (callee.kind !== "Member") {
    const found = evaluate(callee, scope);
    return endsChain(found, isOptional)
      ? SKIPPED
      : call(found, list(given, scope), "name" in callee ? `"${callee.name}"` : undefined);
  }
  const holder = evaluate(callee.holder, scope);
  if (endsChain(holder, callee.isOptional)) return SKIPPED;
  const name = textOf(evaluate(callee.key, scope));
  const found = callable(holder, name);
  return endsChain(found, isOptional) ? SKIPPED : call(found, list(given, scope), `"${name}"`, holder);
}

/** @param {Term & { kind: "Arrow" }} term @param {Scope} scope */
function closure({ parameters, body }, scope) {
  return own((/** @type {unknown[]} */ ...given) =>
    deeper(() => {
      const inner = new Scope(scope);
      bind(parameters, given, inner);
      return body.kind === "Body" ? run(body, inner)?.value : evaluate(body, inner);
    }),
  );
}

/** @param {Term} term @param {Scope} scope @returns {any} */
export function evaluate(term, scope) {
  spend();
  switch (term.kind) {
    case "Constant":
      return term.value;
    case "Name":
      return scope.find(term.name);
    case "Hole":
      return scope.outside?.hole(term.name, scope);
    case "ComponentName":
      return scope.outside?.component(term.name);
    case "Member": {
      const holder = evaluate(term.holder, scope);
      return endsChain(holder, term.isOptional) ? SKIPPED : member(holder, textOf(evaluate(term.key, scope)));
    }
    case "Call":
      return invoke(term, scope);
    case "Chain": {
      const value = evaluate(term.value, scope);
      return value === SKIPPED ? undefined : value;
    }
    case "ListOf":
      return list(term.items, scope);
    case "ObjectOf":
      return object(term, scope);
    case "Template":
      return joined(
        term.parts.map((part) => textOf(evaluate(part, scope))),
        "",
      );
    case "Unary":
      return unary(term.operator, evaluate(term.value, scope));
    case "Binary":
      return binary(term, scope);
    case "Conditional":
      return evaluate(evaluate(term.test, scope) ? term.then : term.otherwise, scope);
    case "Arrow":
      return closure(term, scope);
  }
}

/** @param {Statement | null} statement @param {Scope} scope @returns {{ value: unknown } | undefined} What it returns. */
function run(statement, scope) {
  if (statement === null) return undefined;
  spend();
  if (statement.kind === "Return") return { value: statement.value ? evaluate(statement.value, scope) : undefined };
  if (statement.kind === "If")
    return run(evaluate(statement.test, scope) ? statement.then : statement.otherwise, scope);
  if (statement.kind === "Body") {
    const inner = new Scope(scope);
    for (const item of statement.statements) {
      const returned = run(item, inner);
      if (returned) return returned;
    }
  } else if (statement.kind === "Const") bind(statement.pattern, evaluate(statement.value, scope), scope);
  else evaluate(statement, scope);
  return undefined;
}

/** Gives the names of a pattern their values. @param {Pattern | null} pattern @param {unknown} value @param {Scope} scope */
export function bind(pattern, value, scope) {
  if (pattern === null) return;
  spend();
  if (pattern.kind === "Name") scope.names.set(pattern.name, value);
  else if (pattern.kind === "Default")
    bind(pattern.pattern, value === undefined ? evaluate(pattern.value, scope) : value, scope);
  else if (pattern.kind === "ListPattern") {
    const items = Array.isArray(value) ? value : itemsOf(value);
    for (const [index, item] of pattern.items.entries()) bind(item, items[index], scope);
    if (pattern.rest) bind(pattern.rest, itemsOf(items).slice(pattern.items.length), scope);
  } else {
    const taken = new Set();
    for (const field of pattern.fields) {
      const key = textOf(evaluate(field.key, scope));
      bind(field.pattern, member(value, key), scope);
      taken.add(key);
    }
    if (pattern.rest) bind(pattern.rest, recordOf(entriesOf(value).filter(([key]) => !taken.has(key))), scope);
  }
}
