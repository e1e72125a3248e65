// The story that storyd adds: one component that holds the page, and finds the nodes that throw.
/** @import { Failure, Job, Page, SpecNode } from "../protocol.d.ts" */

import { loadBlocks } from "./blocks.js";
import { drawing } from "./builder.js";
import { carryState, hooks, instances, mishaps, pageElement, redrawParts, setPage, stopCarrying } from "./instances.js";
import { renewBudget } from "./limits.js";
import { Component, element, learnFrom } from "./react.js";
import { shareParameters, storybook } from "./storybook.js";
import { messageOf } from "./values.js";

const MOST_ROUNDS = 12;

/** @param {{ navigate: (page: string) => void, onDrawn: (failures: Failure[], isBehind: boolean) => void }} hooks */
export function makePage({ navigate, onDrawn }) {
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

  /** What `onDrawn` was last told. @type {string | undefined} */
  let told;
  let isReviewDue = false;
  let carrying = 0;

  /** @param {typeof drawing.onError} onError */
  function redraw(onError) {
    drawing.onError = onError;
    host?.setState({ hasFailed: false });
    redrawParts();
  }

  function failures() {
    const found = new Map([...mishaps, ...[...instances].flatMap((instance) => [...instance.failures])]);
    const unexplained = page && drawing.thrown.get(page.path);
    if (page && unexplained) found.set(page.path, `Something on this page threw. ${unexplained}`);
    return [...found].map(([path, message]) => ({ path, message }));
  }

  /** A change of state can bring a failure, or end one. */
  function review() {
    isReviewDue = false;
    if (!drawing.onError && told !== JSON.stringify(failures())) settle();
  }

  function settle() {
    if (!page || host?.state.hasFailed) return;
    if (drawing.onError && (suspects.size > 0 || rounds < MOST_ROUNDS)) {
      for (const [{ path, fills }, message] of suspects) {
        // Another error than the one sought may be the boundaries' doing, so that parent is tried again without them.
        const isInDoubt = message !== escaped && !drawing.picky.has(path) && fills.some((fill) => fill.children);
        if (isInDoubt) drawing.picky.add(path);
        else drawing.thrown.set(path, message);
      }
      if (suspects.size === 0) drawing.thrown.set(page.path, escaped);
      suspects = new Map();
      redraw(null);
      return;
    }
    told = JSON.stringify(failures());
    clearTimeout(carrying);
    carrying = setTimeout(stopCarrying);
    onDrawn(
      failures(),
      [...drawing.blocks.values()].some((block) => block.isBehind),
    );
  }

  drawing.navigate = navigate;
  hooks.onDrawn = () => {
    if (!isReviewDue) queueMicrotask(review);
    isReviewDue = true;
  };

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
      if (drawing.onError) setTimeout(settle);
      else settle();
    }

    render() {
      renewBudget();
      clearTimeout(carrying);
      carryState();
      return page && !this.state.hasFailed ? pageElement() : null;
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
      drawing.era += 1;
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
      const blocks = await loadBlocks(job.page?.loads ?? [], job.components ?? {});
      if (turn !== latest) return;
      // Storybook's own drawing ends in another call of this.
      if (shareParameters([...blocks.values()].flatMap(({ story }) => story ?? []))) {
        storybook.preview.onForceReRender();
        return;
      }
      if (page && page.id !== job.page?.id) window.scrollTo(0, 0);
      page = job.page;
      if (page) setPage(page);
      // Data may hold components.
      const isReplaced = [...blocks].some(
        ([key, { type }]) => drawing.blocks.has(key) && drawing.blocks.get(key)?.type !== type,
      );
      if (isReplaced) drawing.era += 1;
      drawing.blocks = blocks;
      drawing.thrown.clear();
      drawing.picky.clear();
      rounds = 0;
      document.getElementById("storybook-root")?.style.setProperty("padding", page?.padding ? "24px" : "0");
      redraw(null);
    },

    refresh() {
      drawing.era += 1;
      redraw(null);
    },
  };
}
