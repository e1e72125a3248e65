// A page and each use of a part are React components, so their state comes and goes as that of hooks would.
/** @import { Declaration, Page, Part } from "../protocol.d.ts" */
/** @import { Mark } from "./builder.js" */

import { Builder, drawing, MARK, newScope, parts, wholeProps } from "./builder.js";
import { Guard, outside } from "./guard.js";
import { bind } from "./interpreter.js";
import { call } from "./library.js";
import { LimitError, MOST_CHANGES, MOST_DEPTH, spendNodes } from "./limits.js";
import { notice } from "./pieces.js";
import { Component, element, Fragment } from "./react.js";
import { quote, setRules } from "./rules.js";
import { components, messageOf, own, textOf } from "./values.js";

/** `source` is the declaration that the value started from. @typedef {Map<string, { source: string, value: unknown }>} States */

/** @type {Set<Instance>} */
export const instances = new Set();
/** What went wrong in handlers and render props since the last edit, by path. @type {Map<string, string>} */
export const mishaps = new Map();
export const hooks = { onDrawn: () => {} };

/** @type {Page} */
let page;
let edits = 0;
let changes = 0;
/** @type {{ source: string, scope: ReturnType<typeof newScope> } | undefined} */
let shared;
/** @type {Map<string, Function>} */
const partTypes = new Map();
/** The state of parts that an edit has taken off the page, by `identity`, for those that it puts there. @type {Map<string, States[]> | undefined} */
let leftOver;

for (const name of ["pointerdown", "pointermove", "keydown", "input", "wheel"])
  addEventListener(name, () => (changes = 0), true);

outside.report = (path, message) => {
  mishaps.set(path || page.path, message);
  hooks.onDrawn();
};

/** @param {string} name */
function checkAction(name) {
  if (!outside.mayAct) throw new Error(`${name} works only while an event is handled. Call it in a handler.`);
}

const navigate = own((/** @type {unknown} */ target) => {
  checkAction("navigate");
  const id = textOf(target);
  if (!page.rules?.pages.includes(id)) throw new Error(`This spec has no page ${quote(id)}.`);
  drawing.navigate(id);
});

/** A function, since React would give a parent the instance of a class as its ref. @param {string} name */
function partType(name) {
  if (!partTypes.has(name)) {
    const type = Object.assign((/** @type {object} */ given) => element(Instance, { name, given }), {
      displayName: name,
    });
    components.add(type);
    parts.add(type);
    partTypes.set(name, type);
  }
  return partTypes.get(name);
}

/** The data keep their identity through an edit that leaves them alone, since state may hold some. @param {Builder} builder */
function sharedScope(builder) {
  const source = `${drawing.era} ${sourceOf(page.data ?? [])} ${JSON.stringify([...drawing.thrown])}`;
  if (shared?.source === source) return shared.scope;
  const scope = newScope(builtIns);
  for (const [index, item] of (page.data ?? []).entries()) {
    bind(item.pattern, builder.valueOf(item, { scope, place: `data ${index}` }), scope);
  }
  shared = { source, scope };
  return scope;
}

const builtIns = newScope();
/** @type {WeakMap<object, string>} */
const sources = new WeakMap();

/** @param {Declaration | Declaration[]} declared */
function sourceOf(declared) {
  // State is not started anew just because it has moved in the file.
  const withoutPaths = (/** @type {Declaration} */ { options, fills }) => [
    options,
    fills.map(({ at, children }) => [at, Object(children?.[0]).name]),
  ];
  const source = sources.get(declared) ?? JSON.stringify(Array.isArray(declared) ? declared : withoutPaths(declared));
  sources.set(declared, source);
  return source;
}

/** `name` is that of a part, or "" for the page. */
export class Instance extends Component {
  /** @type {States} */
  states = new Map();
  /** @type {Map<string, string>} */
  failures = new Map();
  /** @type {Map<string, Mark>} */
  #marks = new Map();
  /** @type {Map<string, Function>} */
  #setters = new Map();
  #edits = -1;
  depth = 0;
  /** Its page, part and key. */
  identity = "";

  /** @param {string} name @param {unknown} value */
  set(name, value) {
    const state = this.states.get(name);
    if (!state || Object.is(state.value, value)) return;
    state.value = value;
    this.setState({});
  }

  /** @param {string} name @param {string} setter */
  #setter(name, setter) {
    const made =
      this.#setters.get(name) ??
      own((/** @type {unknown} */ next) => {
        checkAction(setter);
        const before = this.states.get(name)?.value;
        const value = typeof next === "function" ? call(next, [before]) : next;
        if (!Object.is(before, value) && ++changes > MOST_CHANGES) {
          throw new LimitError("State that changes with nobody at work", MOST_CHANGES, "changes");
        }
        this.set(name, value);
      });
    this.#setters.set(name, made);
    return made;
  }

  /** @param {Part} part @param {Builder} builder */
  #scope({ params, locals = [] }, builder) {
    const scope = newScope(sharedScope(builder));
    if (params) bind(params, wholeProps(this.props.given), scope);
    for (const [index, local] of locals.entries()) {
      const valueOf = () => builder.valueOf(local, { scope, place: `local ${index}` });
      if (!local.setter || local.pattern.kind !== "Name") {
        bind(local.pattern, valueOf(), scope);
        continue;
      }
      const [{ name }, source] = [local.pattern, sourceOf(local)];
      if (this.states.get(name)?.source !== source) {
        const first = valueOf();
        this.states.set(name, { source, value: typeof first === "function" ? call(first, []) : first });
      }
      scope.names.set(name, this.states.get(name)?.value).set(local.setter, this.#setter(name, local.setter));
    }
    return scope;
  }

  #checkDepth() {
    let fiber = /** @type {any} */ (this)._reactInternals.return;
    while (fiber && !(fiber.stateNode instanceof Instance)) fiber = fiber.return;
    this.depth = fiber ? fiber.stateNode.depth + 1 : 0;
    if (this.depth > MOST_DEPTH) throw new LimitError("The nesting of parts", MOST_DEPTH, "levels");
  }

  render() {
    const { name } = this.props;
    const part = name ? page.parts?.[name] : page;
    if (!part) return null;
    const builder = new Builder(this.#marks, this.#edits !== edits);
    [this.#marks, this.failures, this.#edits] = [builder.marks, builder.failures, edits];
    try {
      return builder.during(() => {
        this.#checkDepth();
        const guard = new Guard(part.path, (refusal) => builder.failures.set(part.path, refusal));
        const children = guard.child(builder.children(part.tree, { scope: this.#scope(part, builder), place: "" }));
        spendNodes(guard.nodes);
        return element(Fragment, { children });
      });
    } catch (error) {
      const label = name || "The page";
      this.#marks = new Map();
      this.failures = new Map([[part.path, `${label} could not be drawn. ${messageOf(error)}`]]);
      return element("div", notice(label, messageOf(error)));
    }
  }

  componentDidMount() {
    instances.add(this);
    this.identity = `${page.id} ${this.props.name} ${this.props.given?.[MARK]?.key}`;
    const states = leftOver?.get(this.identity)?.shift();
    if (states) {
      this.states = states;
      this.setState({});
    }
    hooks.onDrawn();
  }

  componentDidUpdate() {
    hooks.onDrawn();
  }

  componentWillUnmount() {
    instances.delete(this);
    if (leftOver && this.states.size > 0) {
      if (!leftOver.has(this.identity)) leftOver.set(this.identity, []);
      leftOver.get(this.identity)?.push(this.states);
    }
    hooks.onDrawn();
  }
}

/** @param {Page} given */
export function setPage(given) {
  page = given;
  changes = 0;
  mishaps.clear();
  if (page.rules) setRules(page.rules);
  builtIns.names = new Map([
    ["navigate", navigate],
    ...Object.keys(page.parts ?? {}).map((name) => /** @type {[string, any]} */ ([name, partType(name)])),
  ]);
}

export function pageElement() {
  return element(Instance, { name: "" }, page.id);
}

/** Has every part drawn again, in the same batch as the page. */
export function redrawParts() {
  edits += 1;
  for (const instance of instances) instance.setState({});
}

/** Until `stopCarrying`, a part that React mounts anew gets the state of the one that it replaces. */
export function carryState() {
  leftOver ??= new Map();
}

export function stopCarrying() {
  leftOver = undefined;
}
