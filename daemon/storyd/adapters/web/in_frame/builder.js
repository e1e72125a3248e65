// Turns nodes into React elements. One that has not changed keeps its element, and so React passes it over.
/** @import { Child, SpecNode } from "../protocol.d.ts" */
/** @import { Block } from "./blocks.js" */

import { Component, element, Fragment } from "./react.js";
import { newHooks, storyContext } from "./storybook.js";

/** The key in an element's props under which its node is found. It adds nothing to the DOM. */
export const MARK = Symbol("storyd node");

/** @typedef {{ node: SpecNode, own?: string, type?: unknown, inner?: unknown[], element?: unknown }} Mark */

const NOTICE = {
  padding: "10px 12px",
  border: "1px dashed #c2410c",
  borderRadius: 8,
  background: "#fff7ed",
  color: "#7c2d12",
  font: "13px/1.45 system-ui, sans-serif",
  overflowWrap: "anywhere",
};
const SKETCH = {
  display: "block",
  boxSizing: "border-box",
  width: "100%",
  border: "1px dashed #9aa1ad",
  borderRadius: 8,
  background: "#fff",
};
// A node that has just been given an id for a note must keep its key, and with that its state.
const GIVEN_ID = /^b-[0-9a-f]{8}$/;
const CAPTION = { marginTop: 6, font: "12px/1.4 system-ui, sans-serif", opacity: 0.75 };

class StoryNode extends Component {
  hooks = newHooks();

  render() {
    const { story, loaded, args } = this.props;
    return element(story.unboundStoryFn, Object.assign(storyContext(story, args), { loaded, hooks: this.hooks }));
  }

  componentDidMount() {
    this.hooks.triggerEffects();
  }

  componentDidUpdate() {
    this.hooks.triggerEffects();
  }

  componentWillUnmount() {
    this.hooks.clean();
  }
}

/** Its props are the story's args, so that a parent can read them and add to them, as with `asChild`. */
const Story = {
  $$typeof: Symbol.for("react.forward_ref"),
  /** @param {any} props @param {unknown} ref */
  render: ({ storydBlock, ...args }, ref) =>
    element(StoryNode, { ...storydBlock, args: ref ? { ...args, ref } : args }),
};

/** Used only while a culprit is sought, since a wrapper breaks parents that look at their children. */
class Boundary extends Component {
  static getDerivedStateFromError() {
    return { hasFailed: true };
  }

  /** @param {unknown} error */
  componentDidCatch(error) {
    this.props.onError(error);
  }

  render() {
    return this.state.hasFailed ? null : this.props.inner;
  }
}

/** @param {SpecNode["options"]} options */
function sketch({ html, css, height, caption }) {
  // Whatever loads from here has passed the checker, and the frame's own policy holds here too.
  const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src * data:; font-src data:">`;
  const style = `<style>body{font-family:system-ui,sans-serif}${String(css ?? "").replaceAll("</", "<\\/")}</style>`;
  const title = typeof caption === "string" ? caption : "";
  // The sandbox opens no window, so a link does nothing, and adds no step to the browser's history.
  const srcDoc = `<!doctype html>${policy}<base href="about:srcdoc" target="_blank">${style}${html}`;
  const frame = element(
    "iframe",
    { title: title || "Sketch", sandbox: "", srcDoc, style: { ...SKETCH, height } },
    "frame",
  );
  const label = title && element("figcaption", { style: CAPTION, children: title }, "caption");
  return { style: { margin: 0 }, children: [frame, label] };
}

export class Builder {
  /** @type {Map<string, Mark>} */
  #marks = new Map();
  /** @type {Map<string, Mark>} */
  #earlier = new Map();
  /** @type {Map<SpecNode, Block>} */
  blocks = new Map();
  /** Why each node, by its path, threw. @type {Map<string, string>} */
  thrown = new Map();
  /** What the last `build` had to replace, less what only failed for its parent's sake. @type {Map<string, string>} */
  failures = new Map();
  /** Set while a culprit is sought. @type {((node: SpecNode, error: unknown) => void) | null} */
  onError = null;
  /** The paths of nodes that cannot bear a boundary around their children. @type {Set<string>} */
  picky = new Set();

  /** @param {(page: string) => void} navigate */
  constructor(navigate) {
    this.navigate = navigate;
  }

  /** Makes the next `build` draw every node anew. */
  invalidate() {
    for (const mark of this.#marks.values()) mark.own = undefined;
  }

  /** @param {Child[]} tree @param {string} pageId */
  build(tree, pageId) {
    [this.#earlier, this.#marks, this.failures] = [this.#marks, new Map(), new Map()];
    return element(Fragment, { children: this.#children(tree, pageId, false, this.onError) }, pageId);
  }

  /**
   * @param {Child[]} children @param {string} place @param {boolean} isInFailure @param {Builder["onError"]} onError
   * @returns {unknown[]}
   */
  #children(children, place, isInFailure, onError) {
    // Counted by name, so that a node with no id keeps its state when one of another kind is put before it.
    const counts = new Map();
    return children.map((node) => {
      if (typeof node === "string") return node;
      const id = GIVEN_ID.test(node.id ?? "") ? undefined : node.id;
      counts.set(node.name, (counts.get(node.name) ?? 0) + (id ? 0 : 1));
      const key = id ?? `${node.name} ${counts.get(node.name)}`;
      const made = this.#node(node, key, `${place}/${key}`, isInFailure);
      if (!onError) return made;
      return element(Boundary, { inner: made, onError: (/** @type {unknown} */ error) => onError(node, error) }, key);
    });
  }

  /** @param {SpecNode} node @param {string} key @param {string} place @param {boolean} isInFailure */
  #node(node, key, place, isInFailure) {
    const block = node.kind === "tag" ? { type: node.name } : (this.blocks.get(node) ?? {});
    const failure = this.thrown.get(node.path) ?? block.problem;
    const problem = node.kind === "unknown" ? "There is no such component or story." : failure;
    if (failure && !isInFailure) this.failures.set(node.path, `${node.name} could not be drawn. ${failure}`);
    const onError = this.picky.has(node.path) ? null : this.onError;
    const slots = node.fills.map((fill) =>
      this.#children(fill.children ?? [], `${place}/${fill.at}`, isInFailure || Boolean(problem), onError),
    );

    const mark = Object.assign(this.#earlier.get(place) ?? { node }, { node });
    const fills = node.fills.map((fill) => [fill.at, fill.page, fill.isList, fill.children?.length]);
    const now = {
      own: JSON.stringify([node.name, node.options, fills, problem]),
      type: block.type ?? block.story,
      inner: slots.flat(),
    };
    const isSame =
      mark.own === now.own && mark.type === now.type && now.inner.every((item, n) => item === mark.inner?.[n]);
    if (!isSame) {
      const [type, props] = problem ? notice(node, problem, slots) : this.#contents(node, block, slots);
      Object.assign(mark, now, { element: element(type, Object.assign(props, { [MARK]: mark }), key) });
    }
    this.#marks.set(place, mark);
    return mark.element;
  }

  /** @param {SpecNode} node @param {Block} block @param {unknown[][]} slots @returns {[unknown, object]} */
  #contents(node, block, slots) {
    if (node.kind === "sketch") return ["figure", sketch(node.options)];
    const props = structuredClone(node.options);
    for (const [index, { at, children, isList, page }] of node.fills.entries()) {
      const holder = at.slice(0, -1).reduce((value, step) => value[step], props);
      const handler = page ? () => this.navigate(page) : () => null;
      holder[at[at.length - 1]] = children ? (isList ? slots[index] : slots[index][0]) : handler;
    }
    return block.story ? [Story, { ...props, storydBlock: block }] : [block.type, props];
  }
}

/** @param {SpecNode} node @param {string} problem @param {unknown[][]} slots @returns {[string, object]} */
function notice(node, problem, slots) {
  const name = element("strong", { children: `${node.name}: ` }, "name");
  const text = element(
    "div",
    { role: "note", "data-storyd-placeholder": "", style: NOTICE, children: [name, problem] },
    "text",
  );
  const inner = slots.map((children, index) => element(Fragment, { children }, String(index)));
  return ["div", { children: [text, ...inner] }];
}
