// Draws one story after another in Storybook's preview page, for services/diff/tab.py to photograph.
/** @import { Failure, FromFrame, Job } from "../../protocol.d.ts" */

import { messageOf } from "../values.js";
import { attach, doubtsAboutGlobals, isLoaderMissing, STORY_ID, storybook } from "../storybook.js";
import { boxOf, contentBox, readElements } from "./elements.js";
import { clock, pause, roots, settle, stopAnimations } from "./settle.js";
import { lacksAny, lastingState, watchTraces } from "./traces.js";

// A picture shows a story this long after it has been drawn and played. No timer is likely to be due just then.
const MOMENT_MS = 547;
// A story that is idle and not finished by then may be waiting for a timeout that is held back.
const PATIENCE_MS = 2000;
const MOST_AUDITING_MS = 20_000;
const MASKED = ['[data-chromatic="ignore"]', ".chromatic-ignore"];
const STYLE = `* { caret-color: transparent !important }
  vite-error-overlay, #webpack-hot-middleware-clientOverlay { display: none !important }`;

const world = /** @type {any} */ (window);
const sheet = new CSSStyleSheet();

/** @typedef {{ fatal: string | null, failures: Failure[], isBehind: boolean }} Outcome */
/** @type {Outcome} */
let outcome = { fatal: null, failures: [], isBehind: false };
let finish = () => {};
/** @type {any} */
let story;
let isMockup = false;
let isSoiled = false;
let hasRendered = false;
/** @type {string | undefined} The story file whose imports have changed the page for good. */
let ownedBy;
/** @type {ReturnType<typeof watchTraces> | undefined} */
let traces;
/** @type {string[]} */
let wiped = [];
/** @type {(() => void)[]} */
const undoings = [];

const chromatic = () => story?.parameters.chromatic ?? {};
const endsAnimations = () => chromatic().pauseAnimationAtEnd !== false;
const holdTimers = () => clock.hold(MOMENT_MS + (Number(chromatic().delay) || 0));

/** Only Vite's own notice says why a module would not load. @param {string} otherwise */
function compileErrorOr(otherwise) {
  const notice = document.querySelector("vite-error-overlay")?.shadowRoot;
  const [file, message] = [".file", ".message-body"].map((part) => notice?.querySelector(part)?.textContent?.trim());
  return message ? `${file || "A file"} does not compile. ${message}` : otherwise;
}

/** @param {string} message */
function fail(message) {
  if (outcome.failures.length === 0) outcome.fatal ??= message;
  finish();
}

/** @type {WeakSet<object>} */
const timedStories = new WeakSet();

/** Starts the clock where a story's own code does, since what Storybook does before that differs from page to page. */
function startClockWithStory() {
  if (timedStories.has(story)) return;
  timedStories.add(story);
  const render = story.unboundStoryFn;
  story.unboundStoryFn = function storyFn(/** @type {unknown} */ context) {
    if (!hasRendered) {
      hasRendered = true;
      // With another seed, so that it repeats nothing that a loader drew.
      clock.reset(1);
      holdTimers();
    }
    return render(context);
  };
}

/** @param {{ newPhase: string }} change */
function followPhase({ newPhase }) {
  if (newPhase === "playing") clock.release();
  if (newPhase === "completing") holdTimers();
  if (newPhase === "completing") stopAnimations(endsAnimations());
}

/** @param {any} channel */
function listen(channel) {
  /** @param {unknown} error */
  const failPlay = (error) =>
    outcome.failures.push({ path: "", message: `Its play function failed: ${messageOf(error)}` });
  channel.on("storyRenderPhaseChanged", followPhase);
  channel.on("storyArgsUpdated", () => (isSoiled = true));
  channel.on("updateGlobals", () => (isSoiled = true));
  if (isMockup) return;
  channel.on("playFunctionThrewException", failPlay);
  channel.on("unhandledErrorsWhilePlaying", (/** @type {unknown[]} */ errors) => failPlay(errors[0]));
  channel.on("storyThrewException", (/** @type {unknown} */ error) => fail(messageOf(error)));
  channel.on("storyErrored", (/** @type {any} */ error) => fail(`${error.title} ${error.description}`));
  channel.on("storyMissing", () => fail("Storybook does not have this story."));
  // Storybook before 8.5 has no step after this one.
  channel.on("storyRendered", () => story?.applyAfterEach || finish());
  channel.on("storyFinished", () => finish());
}

async function previewIsReady() {
  while (!world.__STORYBOOK_PREVIEW__) await pause(5);
  await world.__STORYBOOK_PREVIEW__.storeInitializationPromise;
}

/** Takes the last story off the page. */
async function tidy() {
  if (!traces) return;
  for (const undo of undoings.splice(0)) undo();
  sheet.replaceSync(STYLE);
  clock.release();
  await storybook.preview.teardownRender(storybook.preview.currentRender);
  // A mockup's page loads its components as it is drawn, and is the only one that its tab shows.
  isSoiled ||= Boolean(story.playFunction) || (!isMockup && traces.hasLastingOnes());
  wiped = traces.wipe();
  traces = undefined;
}

/** @param {any} parameters */
function viewportsOf({ viewport }) {
  const named = Object.entries(viewport?.options ?? viewport?.viewports ?? {});
  return Object.fromEntries(named.map(([name, option]) => [name, option?.styles]));
}

world.storydCamera = {
  /**
   * Waits for Storybook, and gives the reason if it does not start.
   * @param {{ job: Job, policy: string } | null} mockup
   */
  async start(mockup) {
    const broken = world.storydStartFailure.then((/** @type {unknown} */ error) => Promise.reject(error));
    try {
      await Promise.race([previewIsReady(), broken]);
    } catch (error) {
      const hint = "Storybook's preview did not load. Check that `.storybook/preview` and its imports compile.";
      return compileErrorOr(error ? messageOf(error) : hint);
    }
    sheet.replaceSync(STYLE);
    document.adoptedStyleSheets.push(sheet);
    isMockup = mockup !== null;
    if (mockup) {
      const policy = { httpEquiv: "Content-Security-Policy", content: mockup.policy };
      document.head.append(Object.assign(document.createElement("meta"), policy));
      history.replaceState(null, "", `${location.href}&id=${STORY_ID}`);
      (await import("../main.js")).take(mockup.job);
    } else attach({ onChannel() {}, onStoriesChanged() {}, onFatal: fail });
    listen(storybook.preview.channel);
    return outcome.fatal;
  },

  /** What main.js would tell the viewer of a mockup. @param {FromFrame} message @param {boolean} isBehind */
  hear(message, isBehind) {
    if (message.type === "drawn") outcome.failures = message.failures;
    else if (message.type === "fatal") outcome.fatal = message.message;
    else return;
    outcome.isBehind = isBehind;
    finish();
  },

  /** Loads a story and gives its settings, unless this page can no longer stand in for a new one. @param {string} id */
  async open(id) {
    await tidy();
    const entry = storybook.store.storyIndex.entries[id];
    if (!entry) return { state: "absent" };
    if (isSoiled || (ownedBy ?? entry.importPath) !== entry.importPath) return { state: "soiled" };
    const before = lastingState();
    clock.reset();
    try {
      story = await storybook.store.loadStory({ storyId: id });
    } catch (error) {
      if (isLoaderMissing(messageOf(error))) return { state: "absent" };
      return { state: "broken", failure: compileErrorOr(messageOf(error)) };
    } finally {
      if (lastingState() !== before) ownedBy = entry.importPath;
    }
    const viewport = story.storyGlobals?.viewport ?? story.parameters.viewport?.defaultViewport ?? null;
    const plays = Boolean(story.playFunction);
    const settings = { chromatic: chromatic(), viewports: viewportsOf(story.parameters), viewport, plays };
    return { state: "open", settings };
  },

  /** Draws and plays the open story. @param {Record<string, unknown>} globals */
  async draw(globals) {
    outcome = { fatal: null, failures: [], isBehind: false };
    traces = watchTraces();
    hasRendered = false;
    startClockWithStory();
    // The accessibility addon would check each picture, where `audit` asks it for one.
    storybook.globals = { ...globals, a11y: { ...storybook.store.userGlobals.get().a11y, manual: true } };
    clock.reset();
    const finished = new Promise((resolve) => (finish = () => resolve(undefined)));
    let idle = 0;
    const patience = clock.real.setInterval(() => {
      cancelIdleCallback(idle);
      idle = requestIdleCallback(clock.fireLate);
    }, PATIENCE_MS);
    // The usual way also changes the address and the title, which costs the browser as much as the picture does.
    storybook.preview.selectionStore.selection = { storyId: story.id, viewMode: "story" };
    storybook.preview.renderSelection();
    await finished;
    clock.real.clearTimeout(patience);
    cancelIdleCallback(idle);
  },

  releaseTimers: () => clock.release(),
  fireLateTimers: () => clock.fireLate(),

  async settle() {
    holdTimers();
    await settle(endsAnimations());
    const { scrollWidth: width, scrollHeight: height } = document.documentElement;
    const notes = doubtsAboutGlobals().filter((note) => !note.includes('"a11y"'));
    return { ...outcome, width, height, notes, isInDoubt: lacksAny(wiped), content: contentBox() };
  },

  /** Paints over what Chromatic is told to ignore. */
  mask() {
    const selectors = [...MASKED, ...[chromatic().ignoreSelectors ?? []].flat()];
    const valid = selectors.filter((selector) => CSS.supports(`selector(:is(${selector}))`)).join();
    for (const element of roots().flatMap((root) => [...root.querySelectorAll(valid)])) {
      const { x, y, width, height } = boxOf(element);
      const cover = Object.assign(document.createElement("div"), { popover: "manual" });
      cover.dataset.storydMask = "";
      const place = `left: ${Math.floor(x)}px; top: ${Math.floor(y)}px; width: ${Math.ceil(width + (x % 1))}px`;
      cover.style.cssText = `all: initial; position: absolute; background: #999; ${place}; height: ${Math.ceil(height + (y % 1))}px`;
      document.body.append(cover);
      cover.showPopover();
      undoings.push(() => cover.remove());
    }
  },

  /** Makes whatever covers the window, as a modal's backdrop does, cover a taller page. @param {number} height */
  stretchBackdrops(height) {
    sheet.insertRule(`::backdrop { min-height: ${height}px }`);
    for (const element of roots().flatMap((root) => [...root.querySelectorAll("*")])) {
      const box = element.getBoundingClientRect();
      if (box.width < innerWidth || box.height < innerHeight || getComputedStyle(element).position !== "fixed")
        continue;
      const stretching = element.animate({ minHeight: `${height}px` }, { fill: "forwards" });
      undoings.push(() => stretching.cancel());
    }
  },

  /** @param {{ elements: boolean, text: boolean }} wanted */
  read: (wanted) => ({
    elements: wanted.elements ? JSON.stringify(readElements()) : "",
    text: wanted.text ? document.body.innerText : "",
  }),

  /** Lists the rules that the story breaks, if the project has Storybook's accessibility addon. */
  async audit() {
    const { channel } = storybook.preview;
    const options = story.parameters.a11y ?? {};
    if (!channel.listenerCount("storybook/a11y/manual") || options.disable || options.test === "off") return [];
    clock.release();
    const answered = new Promise((resolve) => {
      channel.once("storybook/a11y/result", resolve);
      channel.once("storybook/a11y/error", resolve);
    });
    const brief = { ...options, options: { ...options.options, resultTypes: ["violations"] } };
    for (const listener of channel.listeners("storybook/a11y/manual")) listener(story.id, brief);
    const result = await Promise.race([answered, pause(MOST_AUDITING_MS)]);
    return (result?.violations ?? []).map((/** @type {any} */ { id, help }) => `Accessibility: ${help} (${id})`);
  },
};
