// Finds one's way in a spec as it is written.

const LONGEST_TEXT = 40;

/**
 * A node, an expression or a text among children, or else a root: a page, a part or a constant.
 * @typedef {object} Layer
 * @property {"node" | "expression" | "text" | "root"} kind
 * @property {string} path Its JSON pointer.
 * @property {string} name
 * @property {any} raw What the spec has there.
 * @property {Layer | undefined} parent
 * @property {Layer[]} inner
 * @property {string} slot The prop, or the name in an expression, that receives it. Empty for plain children.
 * @property {any[]} siblings The list that it is in.
 * @property {number} depth
 */

/** @param {unknown} value @returns {value is Record<string, any>} */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** @param {unknown} value @returns {value is { $: string }} */
export function isExpression(value) {
  return isObject(value) && "$" in value;
}

/** @param {string} path @param {(string | number)[]} steps */
export function below(path, ...steps) {
  return [path, ...steps.map((step) => String(step).replaceAll("~", "~0").replaceAll("/", "~1"))].join("/");
}

/** A place in the list that a layer is in, counted from that layer. @param {Layer} layer @param {number} offset */
export function beside(layer, offset) {
  return layer.path.replace(/\d+$/, (index) => String(Number(index) + offset));
}

/** @param {Layer} layer */
export function indexOf({ path }) {
  return Number(path.slice(path.lastIndexOf("/") + 1));
}

/** The place after a node's or a page's last child. @param {Layer} layer */
export function endOf({ kind, path, raw }) {
  const key = kind === "root" ? "tree" : "children";
  return below(path, key, raw[key]?.length ?? 0);
}

/** @param {Layer} layer @returns {Layer} */
export function rootOf(layer) {
  return layer.parent ? rootOf(layer.parent) : layer;
}

/** A layer and all below it, parents first. @param {Layer} layer @returns {Layer[]} */
export function withInner(layer) {
  return [layer, ...layer.inner.flatMap(withInner)];
}

export class Layers {
  /** @type {Map<string, Layer>} */
  byPath = new Map();
  /** @type {Map<string, Layer>} */
  byId = new Map();
  /** @type {Layer[]} */
  pages = [];
  /** @type {Map<string, Layer>} */
  parts = new Map();

  /** @param {any} spec It may be malformed. */
  constructor(spec) {
    this.spec = spec;
    this.hasExpressions = spec?.version === 2;
    for (const key of ["pages", "parts", "data"]) {
      for (const [step, raw] of Object.entries(spec?.[key] ?? {})) {
        if (!isObject(raw)) continue;
        const name = String({ pages: raw.title ?? raw.id, parts: step }[key] ?? raw.const);
        const root = this.#add("root", below("", key, step), name, raw, undefined, "", []);
        if (key === "pages") this.pages.push(root);
        if (key === "parts") this.parts.set(step, root);
        for (const inner of ["locals", "value"]) this.#value(raw[inner], below(root.path, inner), root, inner);
        this.#children(raw.tree, below(root.path, "tree"), root, "");
      }
    }
  }

  /**
   * @param {Layer["kind"]} kind @param {string} path @param {string} name @param {any} raw
   * @param {Layer | undefined} parent @param {string} slot @param {any[]} siblings
   */
  #add(kind, path, name, raw, parent, slot, siblings) {
    /** @type {Layer} */
    const layer = { kind, path, name, raw, parent, slot, siblings, inner: [], depth: parent ? parent.depth + 1 : 0 };
    parent?.inner.push(layer);
    this.byPath.set(path, layer);
    if (kind === "node" && typeof raw.id === "string") this.byId.set(raw.id, layer);
    return layer;
  }

  /** @param {unknown} list @param {string} path @param {Layer} parent @param {string} slot */
  #children(list, path, parent, slot) {
    if (!Array.isArray(list)) return;
    for (const [index, raw] of list.entries()) {
      const place = `${path}/${index}`;
      if (!isObject(raw)) {
        // A node's own texts are edited with its props.
        if (parent.kind !== "node" || slot) this.#add("text", place, "Text", raw, parent, slot, list);
      } else if (this.hasExpressions && isExpression(raw)) {
        this.#holes(raw, place, this.#add("expression", place, "Expression", raw, parent, slot, list), "");
      } else {
        const name = String(raw.type ?? raw.story ?? "A layer").replace(/^.*#/, "");
        const node = this.#add("node", place, name, raw, parent, String(raw.slot ?? slot), list);
        for (const [key, value] of this.hasExpressions ? Object.entries(raw.options ?? {}) : []) {
          this.#value(value, below(place, "options", key), node, key);
        }
        this.#children(raw.children, `${place}/children`, node, "");
      }
    }
  }

  /** @param {object} expression @param {string} path @param {Layer} parent @param {string} slot */
  #holes(expression, path, parent, slot) {
    for (const [key, list] of Object.entries(expression))
      this.#children(list, below(path, key), parent, slot || key.slice(1));
  }

  /** @param {unknown} value @param {string} path @param {Layer} parent @param {string} slot */
  #value(value, path, parent, slot) {
    if (!this.hasExpressions || typeof value !== "object" || value === null) return;
    if (isExpression(value)) this.#holes(value, path, parent, slot);
    else for (const [key, item] of Object.entries(value)) this.#value(item, below(path, key), parent, slot);
  }

  /** The layer that holds whatever a pointer leads to. @param {string} path @returns {Layer | undefined} */
  around(path) {
    return path ? (this.byPath.get(path) ?? this.around(path.slice(0, Math.max(0, path.lastIndexOf("/"))))) : undefined;
  }

  /** A page, and then the parts that it uses. @param {string | undefined} id */
  rootsOfPage(id) {
    const roots = new Set(this.pages.filter(({ raw }) => raw.id === id));
    for (const root of this.parts.size > 0 ? roots : []) {
      for (const { kind, raw } of withInner(root)) {
        const part = kind === "node" && this.parts.get(raw.type);
        if (part) roots.add(part);
      }
    }
    return [...roots];
  }

  /** The id of a page that shows a layer, and the preferred one if that does. @param {Layer} layer @param {string} [preferred] */
  pageShowing(layer, preferred) {
    const root = rootOf(layer);
    if (this.pages.includes(root)) return String(root.raw.id);
    const ids = [preferred, ...this.pages.map(({ raw }) => String(raw.id))];
    return ids.find((id) => this.rootsOfPage(id).includes(root)) ?? preferred;
  }
}

/** A few words that tell a layer from its siblings. @param {Layer} layer */
export function gist({ kind, raw }) {
  const { children, options, id } = kind === "node" ? raw : { children: [raw?.$ ?? raw], options: {}, id: "" };
  // An id that storyd made up says nothing.
  const given = /^b-[0-9a-f]{8}$|-\d+$/.test(id) ? "" : id;
  const texts = Array.isArray(children) ? children : [];
  const candidates = [...texts, options?.title, options?.label, options?.caption, options?.name, given];
  return String(candidates.find((item) => typeof item === "string" && item.trim()) ?? "").slice(0, LONGEST_TEXT);
}

/** @param {string | undefined} name @param {string | undefined} quote */
export function described(name, quote) {
  return quote ? `${name} “${quote}”` : String(name);
}

/** A copy of a layer's JSON in which no node has an id. @param {Layer} layer */
export function withoutIds(layer) {
  const nodes = new Set(withInner(layer).flatMap(({ kind, raw }) => (kind === "node" ? [raw] : [])));
  /** @this {unknown} @param {string} key @param {unknown} value */
  function kept(key, value) {
    return key === "id" && nodes.has(this) ? undefined : value;
  }
  return JSON.parse(JSON.stringify(layer.raw, kept));
}
