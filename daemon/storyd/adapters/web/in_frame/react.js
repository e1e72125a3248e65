// Just enough of React to draw with the project's own copy, which no script of ours can import.

/** @type {any} */
let sample;

/** @param {any} made An element that the project's React made. */
export function learnFrom(made) {
  if (typeof made?.$$typeof !== "symbol") throw new Error("Mockups are drawn with React, and this Storybook is not.");
  sample = made;
}

/** @param {any} type @param {any} props @param {string | null} [key] */
export function element(type, props, key = null) {
  for (const [name, value] of Object.entries(type.defaultProps ?? {})) {
    if (props[name] === undefined) props[name] = value;
  }
  const debugging = { _store: { validated: 1 }, _debugInfo: null, _debugStack: null, _debugTask: null };
  return { $$typeof: sample.$$typeof, type, key, ref: null, props, _owner: null, ...debugging };
}

export const Fragment = Symbol.for("react.fragment");

/** React knows a class component by one flag, and hands it an updater. */
export class Component {
  /** @param {any} props */
  constructor(props) {
    this.props = props;
    /** @type {any} */
    this.state = {};
    /** @type {any} */
    this.updater = undefined;
  }

  /** @param {object} state */
  setState(state) {
    this.updater.enqueueSetState(this, state);
  }
}
Object.assign(Component.prototype, { isReactComponent: {} });

/** @param {Node} node */
export function fiberOf(node) {
  const key = Object.keys(node).find((name) => name.startsWith("__reactFiber$"));
  return key && /** @type {any} */ (node)[key];
}

/** @param {any} instance A mounted Component. */
export function rootFiber(instance) {
  let fiber = instance?._reactInternals;
  while (fiber?.return) fiber = fiber.return;
  return fiber?.stateNode?.current;
}
