// The story that storyd adds: one component that holds the page, and finds the nodes that throw.
/** @import { Failure, Job, Page, SpecNode } from "../protocol.d.ts" */

import { loadBlocks, messageOf } from "./blocks.js";
import { Builder } from "./builder.js";
import { Component, element, learnFrom } from "./react.js";
import { shareParameters, storybook } from "./storybook.js";

const MOST_ROUNDS = 12;

/** @param {{ navigate: (page: string) => void, onDrawn: (failures: Failure[], isBehind: boolean) => void }} hooks */
export function makePage({ navigate, onDrawn }) {
  const builder = new Builder(navigate);
  /** @type {Host | undefined} */
  let host;
  /** @type {Page | undefined} */
  let page;
  let latest = 0;
  let rounds = 0;
  // What reached the top, and who owned up while the page was drawn with a boundary around each node.
  let escaped = "";
  /** @type {Map<SpecNode, string>} */
  let suspects = new Map();

  /** @param {Builder["onError"]} onError */
  function redraw(onError) {
    builder.onError = onError;
    host?.setState({ hasFailed: false });
  }

  function settle() {
    if (!page || host?.state.hasFailed) return;
    if (builder.onError && (suspects.size > 0 || rounds < MOST_ROUNDS)) {
      for (const [{ path, fills }, message] of suspects) {
        // Another error than the one sought may be the boundaries' doing, so that parent is tried again without them.
        const isInDoubt = message !== escaped && !builder.picky.has(path) && fills.some((fill) => fill.children);
        if (isInDoubt) builder.picky.add(path);
        else builder.thrown.set(path, message);
      }
      if (suspects.size === 0) builder.thrown.set(page.path, escaped);
      suspects = new Map();
      redraw(null);
      return;
    }
    const failures = [...builder.failures].map(([path, message]) => ({ path, message }));
    const unexplained = builder.thrown.get(page.path);
    if (unexplained) failures.push({ path: page.path, message: `Something on this page threw. ${unexplained}` });
    onDrawn(
      failures,
      [...builder.blocks.values()].some((block) => block.isBehind),
    );
  }

  class Host extends Component {
    static getDerivedStateFromError() {
      return { hasFailed: true };
    }

    /** @param {unknown} error */
    componentDidCatch(error) {
      escaped = messageOf(error);
      rounds += 1;
      if (rounds > MOST_ROUNDS) onDrawn([{ path: page?.path ?? "", message: `The page threw. ${escaped}` }], false);
      else redraw((node, thrown) => suspects.set(node, messageOf(thrown)));
    }

    componentDidMount() {
      host = this;
      this.componentDidUpdate();
    }

    componentDidUpdate() {
      // Errors from effects arrive after the commit.
      if (builder.onError) setTimeout(settle);
      else settle();
    }

    render() {
      return page && !this.state.hasFailed ? builder.build(page.tree, page.id) : null;
    }
  }

  const story = {
    decorators: [
      (/** @type {() => unknown} */ inner) => {
        const made = inner();
        learnFrom(made);
        return made;
      },
    ],
    render() {
      builder.invalidate();
      return element(Host, {});
    },
  };
  const meta = {
    id: "storyd-mockup",
    title: "storyd/Mockup",
    parameters: { layout: "fullscreen", a11y: { disable: true }, docs: { source: { type: "code", code: "" } } },
  };

  return {
    storyFile: { default: meta, Page: story },
    host: () => host,

    /** @param {Job} job */
    async draw(job) {
      const turn = ++latest;
      const blocks = await loadBlocks(job.page?.tree ?? [], job.components ?? {});
      if (turn !== latest) return;
      // Storybook's own drawing ends in another call of this.
      if (shareParameters([...blocks.values()].flatMap(({ story }) => story ?? []))) {
        storybook.preview.onForceReRender();
        return;
      }
      if (page && page.id !== job.page?.id) window.scrollTo(0, 0);
      page = job.page;
      builder.blocks = blocks;
      builder.thrown.clear();
      builder.picky.clear();
      rounds = 0;
      document.getElementById("storybook-root")?.style.setProperty("padding", page?.padding ? "24px" : "0");
      redraw(null);
    },

    refresh() {
      builder.invalidate();
      redraw(null);
    },
  };
}
