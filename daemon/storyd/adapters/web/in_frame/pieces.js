// What storyd itself draws on a page: stories, sketches and placeholders.
/** @import { SpecNode } from "../protocol.d.ts" */

import { Component, element, Fragment } from "./react.js";
import { newHooks, storyContext } from "./storybook.js";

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
export const Story = {
  $$typeof: Symbol.for("react.forward_ref"),
  /** @param {any} props @param {unknown} ref */
  render: ({ storydBlock, ...args }, ref) =>
    element(StoryNode, { ...storydBlock, args: ref ? { ...args, ref } : args }),
};

/** Used only while a culprit is sought, since a wrapper breaks parents that look at their children. */
export class Boundary extends Component {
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
export function sketch({ html, css, height, caption }) {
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

/** The props of a `div` that stands in for a node. @param {string} name @param {string} problem @param {unknown[][]} slots */
export function notice(name, problem, slots = []) {
  const label = element("strong", { children: `${name}: ` }, "name");
  const text = element(
    "div",
    { role: "note", "data-storyd-placeholder": "", style: NOTICE, children: [label, problem] },
    "text",
  );
  const inner = slots.map((children, index) => element(Fragment, { children }, String(index)));
  return { children: [text, ...inner] };
}
