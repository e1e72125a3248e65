// Turns nodes into React elements. One that has not changed keeps its element, and so React passes it over.
/** @import { Child, Fill, Filled, SpecNode } from "../protocol.d.ts" */
/** @import { Block } from "./blocks.js" */

import { blockKey } from "./blocks.js";
import { acting, Guard, outside, sizes } from "./guard.js";
import { evaluate, Scope } from "./interpreter.js";
import { LimitError, spend } from "./limits.js";
import { Boundary, notice, sketch, Story } from "./pieces.js";
import { element, Fragment } from "./react.js";
import { isCustom, roleOf, roleOfBlock, tagRefusal } from "./rules.js";
import {
  components,
  entriesOf,
  isAlike,
  isRecord,
  isReference,
  kindOf,
  messageOf,
  own,
  ownFunctions,
  textOf,
} from "./values.js";

/** The key in an element's props under which its node is found. It adds nothing to the DOM. */
export const MARK = Symbol("storyd node");

/**
 * One drawn node, from one drawing to the next.
 * @typedef {object} Mark
 * @property {SpecNode} node
 * @property {string} [key] The one that the spec gives it.
 * @property {unknown[]} [inputs] All that its element was made from.
 * @property {any} [element]
 * @property {string} [refusal]
 * @property {{ shown: Record<string, unknown>, whole: Record<string, unknown> }} [props] Those of a part.
 * @property {Map<string, { latest: Function, lasting: Function }>} [handlers]
 */

/**
 * Where some children stand.
 * @typedef {object} Setting
 * @property {Scope} scope
 * @property {string} place Tells them from all others that the same page or part draws.
 * @property {string} [slot]
 * @property {boolean} [isInFailure] Their parent could not be drawn, which may be why they cannot be.
 * @property {boolean} [isInExpression] There, React must match them by position, as it would the same JSX.
 * @property {boolean} [isBare] Their parent cannot bear a boundary around them.
 */

/** What holds for the whole page. */
export const drawing = {
  /** By `blockKey`. @type {Map<string, Block>} */
  blocks: new Map(),
  /** Why each node, by its path, threw. @type {Map<string, string>} */
  thrown: new Map(),
  /** Set while a culprit is sought. @type {((node: SpecNode, error: unknown) => void) | null} */
  onError: null,
  /** The paths of nodes that cannot bear a boundary around their children. @type {Set<string>} */
  picky: new Set(),
  /** No element is kept from before this last changed. */
  era: 0,
  /** @type {(page: string) => void} */
  navigate: () => {},
};

/** The components that stand for parts. @type {WeakSet<object>} */
export const parts = new WeakSet();
/** The refs that components gave to parts, which may pass them on. @type {WeakSet<object>} */
const givenRefs = new WeakSet();

// A node that has just been given an id for a note must keep its key, and with that its state.
const GIVEN_ID = /^b-[0-9a-f]{8}$/;
const LONGEST_NAME = 60;

/** The elements whose key the spec gives. @type {WeakSet<object>} */
const keyed = new WeakSet();
/** @type {WeakMap<object, any>} */
const rekeyed = new WeakMap();
/** @type {Builder | undefined} */
let current;

/** An element that an expression gives takes the key of the expression's place. @param {any} value @param {string | null} key */
function withKey(value, key) {
  if (!sizes.has(value) || keyed.has(value) || value.key === key) return value;
  if (rekeyed.get(value)?.key !== key) rekeyed.set(value, { ...value, key });
  sizes.set(rekeyed.get(value), sizes.get(value) ?? 1);
  return rekeyed.get(value);
}

/** A handler is made anew each time, so the element gets one that lasts. @param {Mark} mark @param {Fill} fill @param {any} value */
function lastingHandler(mark, { at }, value) {
  if (!ownFunctions.has(value) || !/^on[A-Z]/.test(String(at.at(-1)))) return value;
  mark.handlers ??= new Map();
  const handler = mark.handlers.get(String(at)) ?? {
    latest: value,
    lasting: own((/** @type {unknown[]} */ ...given) => handler.latest(...given)),
  };
  handler.latest = value;
  mark.handlers.set(String(at), handler);
  return handler.lasting;
}

/** @param {string} name */
function componentNamed(name) {
  const { type, problem } = drawing.blocks.get(name) ?? {};
  if (!type) throw new Error(`${name} could not be loaded. ${problem ?? "There is no such component."}`);
  return type;
}

/** A scope in which components have their names. @param {Scope} [outer] */
export function newScope(outer) {
  return new Scope(outer, { component: componentNamed, hole: () => null });
}

/** @param {any} value @param {string} path */
function asType(value, path) {
  const refusal = typeof value === "string" && tagRefusal(value);
  if (refusal) throw new Error(refusal);
  if (ownFunctions.has(value)) return new Guard(path, () => {}).value(value, 0);
  const isComponent = typeof value === "function" || components.has(value) || (value?.$$typeof && !("props" in value));
  if (typeof value !== "string" && !isComponent) throw new Error(`It is ${kindOf(value)}, and not a component.`);
  return value;
}

/** @param {any} holder @param {(string | number)[]} at */
function holderAt(holder, at) {
  return at.slice(0, -1).reduce((value, step) => value[step], holder);
}

/** One drawing of a page or a part. */
export class Builder {
  /** @type {Map<string, Mark>} */
  marks = new Map();
  /** What had to be replaced or left out, by path. @type {Map<string, string>} */
  failures = new Map();
  /** @type {Map<string, number>} */
  #claims = new Map();

  /** @param {Map<string, Mark>} earlier @param {boolean} isForEdit Every part is then drawn again, whatever its element. */
  constructor(earlier = new Map(), isForEdit = false) {
    this.earlier = earlier;
    this.isForEdit = isForEdit;
  }

  /** @template T @param {() => T} work */
  during(work) {
    const before = current;
    current = /** @type {Builder} */ (this);
    try {
      return acting(false, work);
    } finally {
      current = before;
      this.earlier = new Map();
    }
  }

  /** @param {Child[]} children @param {Setting} setting @returns {unknown[]} */
  children(children, setting) {
    // Counted by name, so that a node with no id keeps its state when one of another kind is put before it.
    const counts = new Map();
    return children.map((node) => {
      if (typeof node === "string") return node;
      const name = node.kind === "expression" ? "$" : node.name;
      const id = GIVEN_ID.test(node.id ?? "") ? undefined : node.id;
      counts.set(name, (counts.get(name) ?? 0) + (id ? 0 : 1));
      const label = id ?? `${setting.slot ?? ""}${name} ${counts.get(name)}`;
      const key = setting.isInExpression ? null : label;
      const inner = { ...setting, place: `${setting.place}/${label}`, slot: undefined };
      return node.kind === "expression" ? this.#expressionChild(node, key, inner) : this.#bounded(node, key, inner);
    });
  }

  /** The value of a declaration. @param {Filled} filled @param {Setting} setting */
  valueOf(filled, setting) {
    const holder = structuredClone(filled.options);
    for (const fill of filled.fills) {
      const value = this.#expression(/** @type {SpecNode} */ (fill.children?.[0]), {
        ...setting,
        place: `${setting.place}/${fill.at}`,
      });
      holderAt(holder, fill.at)[fill.at[fill.at.length - 1]] = value;
    }
    return holder.value;
  }

  /** @param {SpecNode} node @param {Setting} setting */
  #expression({ term, fills, path }, setting) {
    /** @param {string} name @param {Scope} scope */
    function hole(name, scope) {
      const children = fills.find(({ at }) => at[0] === name)?.children ?? [];
      // A component may call a render prop long after the drawing that made it.
      const builder = current ?? new Builder();
      const made = builder.children(children, {
        ...setting,
        scope,
        place: `${setting.place}${name}`,
        isInExpression: true,
      });
      if (!current) for (const failure of builder.failures) outside.report(...failure);
      if (made.length <= 1) return made[0] ?? null;
      const guard = new Guard(path, (refusal) => outside.report(path, refusal));
      const fragment = element(Fragment, { children: guard.child(made) });
      sizes.set(fragment, guard.nodes);
      return fragment;
    }
    if (!term) throw new Error("The expression has an error.");
    return evaluate(term, new Scope(setting.scope, { component: componentNamed, hole }));
  }

  /** @param {SpecNode} node @param {string | null} key @param {Setting} setting */
  #expressionChild(node, key, setting) {
    try {
      return withKey(this.#expression(node, setting), key);
    } catch (error) {
      if (error instanceof LimitError) throw error;
      const name = `{${node.name.slice(0, LONGEST_NAME)}}`;
      if (!setting.isInFailure) this.failures.set(node.path, `${name} could not be worked out. ${messageOf(error)}`);
      return element("div", { ...notice(name, messageOf(error)), [MARK]: { node } }, key);
    }
  }

  /** @param {SpecNode} node @param {string | null} key @param {Setting} setting */
  #bounded(node, key, setting) {
    const inner = this.#node(node, key, setting);
    const { onError } = drawing;
    if (!onError || setting.isBare) return inner;
    const boundary = element(
      Boundary,
      { inner, onError: (/** @type {unknown} */ error) => onError(node, error) },
      inner.key,
    );
    sizes.set(boundary, sizes.get(inner) ?? 1);
    if (keyed.has(inner)) keyed.add(boundary);
    return boundary;
  }

  /** @param {SpecNode} node @param {string} wanted */
  #claim(node, wanted) {
    const count = this.#claims.get(wanted) ?? 0;
    this.#claims.set(wanted, count + 1);
    const place = count === 0 ? wanted : `${wanted}#${count}`;
    /** @type {Mark} */
    const mark = Object.assign(this.earlier.get(place) ?? {}, { node });
    this.marks.set(place, mark);
    return { place, mark };
  }

  /** @param {SpecNode} node @param {string | null} placeKey @param {Setting} setting */
  #node(node, placeKey, setting) {
    spend();
    const block = drawing.blocks.get(blockKey(node));
    let failure = drawing.thrown.get(node.path) ?? block?.problem;
    /** @param {SpecNode | undefined} expression @param {string} place */
    const attempt = (expression, place, change = (/** @type {any} */ value) => value) => {
      try {
        return expression && change(this.#expression(expression, { ...setting, place }));
      } catch (error) {
        if (error instanceof LimitError) throw error;
        failure ??= messageOf(error);
        return undefined;
      }
    };

    const key = attempt(node.key, setting.place, (value) => (value === undefined ? undefined : textOf(value)));
    const { place, mark } = this.#claim(node, key === undefined ? setting.place : `${setting.place}=${key}`);
    const named = node.kind === "tag" ? node.name : (block?.type ?? block?.story);
    const type = attempt(node.type, place, (value) => asType(value, node.path)) ?? named;
    const spread = attempt(node.spread, `${place}/...`, (value) =>
      Object.fromEntries(entriesOf(isRecord(value) ? value : {})),
    );
    const computed = node.fills.map((fill) =>
      fill.isComputed
        ? attempt(/** @type {SpecNode} */ (fill.children?.[0]), `${place}/${fill.at}`, (value) =>
            lastingHandler(mark, fill, value),
          )
        : undefined,
    );
    const problem = node.kind === "unknown" ? "There is no such component or story." : failure;
    const inner = {
      ...setting,
      isInFailure: setting.isInFailure || Boolean(problem),
      isBare: drawing.picky.has(node.path),
    };
    const slots = node.fills.map(({ at, children = [], isComputed }) =>
      isComputed
        ? []
        : this.children(children, { ...inner, place: `${place}/${at}`, slot: at[0] === "children" ? "" : `${at} ` }),
    );

    const layout = node.fills.map((fill) => [fill.at, fill.page, fill.isList, fill.isComputed]);
    const fixed = JSON.stringify([node.name, node.options, layout, problem, key ?? placeKey, drawing.era]);
    const inputs = [fixed, type, spread, ...computed, ...slots];
    if (!this.#isUnchanged(mark, inputs)) {
      Object.assign(mark, { inputs, key, refusal: undefined });
      const guard = new Guard(node.path, (refusal) => (mark.refusal ??= refusal));
      const [drawn, props] = problem
        ? [
            "div",
            notice(
              node.name,
              problem,
              slots.map((slot) => /** @type {unknown[]} */ (guard.child(slot))),
            ),
          ]
        : contents(mark, { type, block, spread, computed, slots }, guard);
      mark.element = element(drawn, Object.assign(props, { [MARK]: mark }), key ?? placeKey);
      sizes.set(mark.element, guard.nodes + 1);
      if (key !== undefined) keyed.add(mark.element);
    }
    if (failure && !setting.isInFailure) this.failures.set(node.path, `${node.name} could not be drawn. ${failure}`);
    else if (mark.refusal) this.failures.set(node.path, `A value for ${node.name} was left out. ${mark.refusal}`);
    return mark.element;
  }

  /** @param {Mark} mark @param {unknown[]} inputs */
  #isUnchanged({ node, inputs: before }, inputs) {
    if (before?.length !== inputs.length) return false;
    if (node.kind !== "part" && node.kind !== "local") return isAlike(before, inputs);
    // A part may compare its props by identity, and call a handler while it is drawn.
    const levels = (/** @type {number} */ index) => (index < inputs.length - node.fills.length ? 0 : 1);
    return this.isForEdit && node.kind === "part" && inputs.every((input, n) => isAlike(before[n], input, levels(n)));
  }
}

/** @typedef {{ type: any, block?: Block, spread?: Record<string, any>, computed: unknown[], slots: unknown[][] }} Worked */

/** @param {Mark} mark @param {Worked} worked @param {Guard} guard @returns {[unknown, object]} */
function contents(mark, worked, guard) {
  const [{ node }, { type, block }] = [mark, worked];
  if (node.kind === "sketch") return ["figure", sketch(node.options)];
  if (parts.has(type)) {
    // A parent may read a part's props and call them. The part itself gets them whole.
    const shown = propsOf(node, worked, new Guard(node.path, () => {}));
    mark.props = { shown, whole: propsOf(node, worked) };
    return [type, { ...shown }];
  }
  const props = propsOf(node, worked, guard);
  if (node.kind === "fragment") return [Fragment, { children: props.children }];
  return block?.story ? [Story, { ...props, storydBlock: block }] : [type, props];
}

/** @param {SpecNode} node @param {Worked} worked @param {Guard} [guard] */
function propsOf(node, { spread, computed, slots }, guard) {
  const isComputed = spread || node.fills.some((fill) => fill.isComputed);
  const role = guard && isComputed ? roleOfBlock(node.name) : 0;
  /** @param {unknown} value @param {(string | number)[]} at */
  function passed(value, at) {
    if (!guard) return value;
    if (at.length === 1 && at[0] === "children") return guard.child(value);
    const keys = at.filter((key) => typeof key === "string");
    return guard.value(
      value,
      keys.reduce((outer, key) => roleOf(key, outer), role),
    );
  }

  /** @type {Record<string, any>} */
  const props = {};
  for (const [key, value] of Object.entries(spread ?? {})) {
    if (key === "ref" && givenRefs.has(value)) props.ref = value;
    else if (key === "ref" || key === "key")
      guard?.onRefusal(`"${key}" belongs to React, and cannot be set by a spec.`);
    else if (!Object.hasOwn(node.options, key) && (guard?.allowsKey(key, {}, role) ?? key !== "__proto__"))
      props[key] = passed(value, [key]);
  }
  Object.assign(props, structuredClone(node.options));
  for (const [index, { at, children, isComputed, isList, page }] of node.fills.entries()) {
    const [holder, key] = [holderAt(props, at), at[at.length - 1]];
    if (isComputed) holder[key] = passed(computed[index], at);
    else if (children) holder[key] = passed(isList ? slots[index] : slots[index][0], ["children"]);
    else if (page) holder[key] = () => drawing.navigate(page);
    else holder[key] ??= () => null;
  }
  for (const holder of guard && isComputed
    ? new Set([props, ...node.fills.map(({ at }) => holderAt(props, at))])
    : []) {
    if (isCustom(holder))
      for (const key of Object.keys(holder)) if (!guard?.allowsKey(key, holder, 0)) delete holder[key];
  }
  return props;
}

/** The props of a part as the spec gave them, and whatever its parent added or replaced. @param {Record<string | symbol, any>} given */
export function wholeProps(given) {
  const { shown = {}, whole = {} } = /** @type {Mark | undefined} */ (given[MARK])?.props ?? {};
  if (isReference(given.ref)) givenRefs.add(given.ref);
  const changed = Object.entries(given).filter(
    ([key, value]) => !Object.hasOwn(shown, key) || !Object.is(value, shown[key]),
  );
  return { ...whole, ...Object.fromEntries(changed) };
}
