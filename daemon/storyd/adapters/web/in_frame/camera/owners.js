// Which components made an element, from what each framework keeps for its developer tools.

import { fiberOf } from "../react.js";

/** @typedef {{ name?: string, file?: string }} Maker */

const WRAPPERS = /^(Story|ErrorBoundary|WithCallback|Host|Template|Slot|SlotClone|Primitive\b.*|Styled\(.*|[^A-Z].*)$/;
const NOT_A_COMPONENTS = /node_modules|vendors-|\.stories\.|\/\.storybook\/|\/__storyd\//;

/** @type {WeakMap<object, string | undefined>} */
const files = new WeakMap();

/** The file whose JSX made a fiber, which is that of its owner. React 19 keeps only a stack. @param {any} fiber */
function fileOf(fiber) {
  const { type } = fiber._debugOwner;
  const read = () =>
    fiber._debugSource?.fileName ?? /\w+:\/\/[^?)]+/.exec(fiber._debugStack?.stack.split("\n")[2])?.[0];
  if (Object(type) !== type) return undefined;
  if (!files.has(type)) files.set(type, read()?.replaceAll("\\", "/"));
  return files.get(type);
}

/** @param {any} element @returns {Generator<Maker>} */
function* makersOf(element) {
  for (let fiber = fiberOf(element); fiber?._debugOwner; fiber = fiber._debugOwner) {
    const type = fiber._debugOwner.elementType ?? fiber._debugOwner.type;
    const name = type?.displayName || type?.__docgenInfo?.displayName || type?.name || type?.render?.name;
    yield { name: name?.split("/").pop(), file: fileOf(fiber) };
  }
  for (let instance = element.__vueParentComponent; instance?.parent; instance = instance.parent) {
    yield { name: instance.type.name ?? instance.type.__name, file: instance.type.__file };
  }
  yield { file: element.__svelte_meta?.loc.file };
  const angular = /** @type {any} */ (window).ng?.getOwningComponent(element)?.constructor.name;
  yield { name: angular?.replace(/^_|^StorybookWrapper.*/, "") };
}

/**
 * Innermost first. Each has the name of its file if that is one of the project's components.
 * @param {any} element @returns {[name: string, file: string][]}
 */
export function ownersOf(element) {
  /** @type {[string, string][]} */
  const owners = [];
  for (const { name, file } of makersOf(element)) {
    const own = file && !NOT_A_COMPONENTS.test(file) ? /([^/.]+)(\/index)?\.[^/]+$/.exec(file)?.[1] : undefined;
    const shown = name || own?.replace(/(?:^|[-_])(\w)/g, (_, letter) => letter.toUpperCase());
    if (shown && !WRAPPERS.test(shown)) owners.push([shown, own ?? ""]);
  }
  const host = element.getRootNode().host?.localName;
  return host ? [...owners, [host, host]] : owners;
}
