// A node's values: which it has, which are worked out, and the edits that change them.
/** @import { Control, Edit, Panel } from "../protocol.d.ts" */
/** @import { Layer, Layers } from "./nodes.js" */

import { below, endOf, isExpression, isObject } from "./nodes.js";

const COMPONENT_NAME = /^[A-Z]\w*$/;

/**
 * One line of the panel. `computed` is what to show of a value that is not written out there.
 * @typedef {object} Row
 * @property {string} name
 * @property {Control} control
 * @property {unknown} value
 * @property {unknown} [fallback]
 * @property {string} [computed]
 * @property {boolean} [isFixed] Whether it cannot be replaced from here.
 * @property {(layer: Layer, value: unknown) => Edit[]} edits
 */

/** @param {string} path @param {unknown} value @returns {Edit[]} */
function setting(path, value) {
  return [value === undefined ? { action: "remove", path } : { action: "set", path, value }];
}

/** @param {unknown} value @returns {string} */
function codeOf(value) {
  if (isExpression(value)) return value.$;
  if (Array.isArray(value)) return `[${value.map(codeOf).join(", ")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  return `{ ${Object.entries(value)
    .map(([key, item]) => `${key}: ${codeOf(item)}`)
    .join(", ")} }`;
}

/** @param {unknown} value @param {Layers} layers @returns {boolean} */
function isComputed(value, layers) {
  if (typeof value === "string") return value.startsWith("fixture:");
  if (layers.hasExpressions && isExpression(value)) return true;
  return typeof value === "object" && value !== null && Object.values(value).some((item) => isComputed(item, layers));
}

/** For a prop whose type is not known. @param {string[]} at @param {unknown} value @returns {Control} */
function controlLike(at, value) {
  const kind = typeof value;
  const isPlain = kind === "string" || kind === "number" || kind === "boolean";
  return { at, takes: isPlain ? [kind] : ["string", "number", "boolean", "json"], choices: [], isMain: true };
}

/** @param {string | undefined} code */
function literalOf(code) {
  try {
    return JSON.parse(code?.replace(/^'(.*)'$/, '"$1"') ?? "");
  } catch {
    return code;
  }
}

/** @param {Layer} layer @param {string} slot */
function fillsOf(layer, slot) {
  return layer.inner.filter(({ raw }) => raw.slot === slot || raw.slot?.startsWith?.(`${slot}.`));
}

/** @param {string} slot @returns {Row["edits"]} */
function iconInSlot(slot) {
  return (layer, type) => {
    const [present] = fillsOf(layer, slot);
    if (present) return type ? setting(below(present.path, "type"), type) : setting(present.path, undefined);
    const freed = slot in (layer.raw.options ?? {}) ? setting(below(layer.path, "options", slot), undefined) : [];
    return type ? [...freed, { action: "insert", path: endOf(layer), value: { slot, type } }] : freed;
  };
}

/** An expression cannot hold an icon's id, so that gets a name in `imports`. @param {string[]} at @returns {Row["edits"]} */
function iconAsValue(at) {
  return (layer, type) => {
    const [path, [, name]] = [below(layer.path, "options", ...at), String(type).split("#")];
    if (!name) return setting(path, type && { $: type });
    return [...setting(below("/imports", `${name}Icon`), type), ...setting(path, { $: `${name}Icon` })];
  };
}

/** @param {Layer} layer @param {Control} control @param {Panel} panel @param {Layers} layers @returns {Row} */
function propRow(layer, control, panel, layers) {
  const { at, takes } = control;
  const read = (/** @type {any} */ holder) => at.reduce((value, key) => value?.[key], holder);
  const [name, value, fills] = [at.join("."), read(layer.raw.options), fillsOf(layer, at[0])];
  /** @type {Row} */
  const row = {
    name,
    control,
    value,
    fallback: read(panel.args) ?? literalOf(control.default),
    edits: (now, given) => setting(below(now.path, "options", ...at), given),
  };
  if (takes.includes("component") && (value === undefined || COMPONENT_NAME.test(value?.$ ?? ""))) {
    return { ...row, value: value?.$, edits: iconAsValue(at) };
  }
  if (takes.includes("component")) row.edits = iconAsValue(at);
  if (takes.includes("icon")) row.edits = iconInSlot(name);
  if (isComputed(value, layers)) return { ...row, computed: typeof value === "string" ? value : codeOf(value) };
  const isOneIcon = takes.includes("icon") && fills.length === 1 && fills[0].raw.type && !fills[0].raw.children;
  if (isOneIcon) return { ...row, value: fills[0].name };
  if (fills.length > 0)
    return { ...row, value: fills, computed: fills.map((fill) => `<${fill.name}>`).join(" "), isFixed: true };
  return row;
}

/** @param {Layer} layer @param {Panel} panel @returns {Row[]} */
function textRows({ kind, raw }, panel) {
  /** @type {Control} */
  const control = { at: ["Text"], takes: ["string", "nodes"], choices: [], isMain: true, isRequired: true };
  if (kind === "text") return [{ name: "Text", control, value: raw, edits: (now, text) => setting(now.path, text) }];
  /** @type {any[]} */
  const children = raw.children ?? [];
  const own = children.filter((child) => typeof child === "string" || isExpression(child));
  if (own.length === 0 && panel.takesText && children.every((child) => child.slot) && !raw.options?.children) {
    const edits = (/** @type {Layer} */ now, /** @type {unknown} */ value) =>
      /** @type {Edit[]} */ ([{ action: "insert", path: endOf(now), value }]);
    return [{ name: "Text", control, value: undefined, fallback: panel.args.children, edits }];
  }
  return own.flatMap((child, number) => {
    const isFixed = typeof child !== "string" && Object.keys(child).length > 1;
    /** @type {Row["edits"]} */
    const edits = (now, text) => {
      const places = [...now.raw.children.keys()].filter(
        (n) => typeof now.raw.children[n] === "string" || isExpression(now.raw.children[n]),
      );
      return setting(below(now.path, "children", places[number]), text === "" ? undefined : text);
    };
    const name = own.length > 1 ? `Text ${number + 1}` : "Text";
    return isFixed
      ? []
      : [{ name, control, value: child, computed: typeof child === "string" ? undefined : child.$, edits }];
  });
}

/** @param {Layer} layer @param {Panel} panel @param {Layers} layers @returns {Row[]} */
export function rowsOf(layer, panel, layers) {
  if (layer.kind === "text") return textRows(layer, panel);
  if (layer.kind === "root" && "title" in layer.raw) {
    const control = { ...controlLike(["title"], ""), isRequired: true };
    return [
      {
        name: "title",
        control,
        value: layer.raw.title,
        edits: (now, title) => setting(below(now.path, "title"), title),
      },
    ];
  }
  if (layer.kind !== "node") return [];
  const { style, ...others } = layer.raw.options ?? {};
  const isStyleWrittenOut = style === undefined || (isObject(style) && !isExpression(style));
  const given = [
    ...Object.entries(isStyleWrittenOut ? others : { ...others, style }).map(([key, value]) =>
      controlLike([key], value),
    ),
    ...Object.entries((isStyleWrittenOut && style) || {}).map(([key, value]) => controlLike(["style", key], value)),
  ];
  const typed = panel.controls.filter(({ at }) => isStyleWrittenOut || at[0] !== "style");
  const names = new Set(typed.map(({ at }) => at.join(".")));
  const controls = [...typed, ...given.filter(({ at }) => !names.has(at.join(".")))];
  /** @type {Row[]} */
  const swap = [
    {
      name: "Icon",
      value: layer.name,
      edits: (now, type) => setting(below(now.path, "type"), type),
      control: { at: ["Icon"], takes: ["icon"], choices: [], isMain: true, isRequired: true },
    },
  ];
  const rows = controls.map((control) => propRow(layer, control, panel, layers));
  // A slot that takes no text has nothing to edit here while it is empty.
  const editable = rows.filter(({ control, value }) => value !== undefined || control.takes.join() !== "nodes");
  return [...(panel.isIcon ? swap : []), ...textRows(layer, panel), ...editable];
}

/** @param {unknown} value @param {(string | number)[]} at @returns {{ at: (string | number)[], text: string }[]} */
function stringsIn(value, at) {
  if (typeof value === "string") return [{ at, text: value }];
  if (typeof value !== "object" || value === null || isExpression(value)) return [];
  return Object.entries(value).flatMap(([key, item]) => stringsIn(item, [...at, key]));
}

/** Where a node has the text that the page shows, unless that is worked out or in doubt. @param {Layer} layer @param {string} shown @param {Panel["args"]} args */
export function sourceOfText({ path, raw }, shown, args) {
  /** @type {unknown[]} */
  const children = raw.children ?? [];
  const texts = children.flatMap((text, index) =>
    typeof text === "string" ? [{ at: ["children", index], text }] : [],
  );
  const fromStory = Object.entries(args).filter(
    ([key, text]) => typeof text === "string" && !(key in (raw.options ?? {})),
  );
  for (const candidates of [texts, stringsIn({ ...Object.fromEntries(fromStory), ...raw.options }, ["options"])]) {
    const found = candidates.filter(({ text }) => text.trim() === shown.trim());
    if (found.length === 1) return { path: below(path, ...found[0].at), text: found[0].text };
  }
  return undefined;
}
