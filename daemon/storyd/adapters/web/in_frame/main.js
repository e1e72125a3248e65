// Runs first in Storybook's preview page. It draws a mockup's page there, or watches a story, for the viewer.
// For a picture of a mockup, the camera loads it and takes the viewer's place.
/** @import { FromFrame, Job, ToFrame } from "../protocol.d.ts" */

import { watchBlocked } from "./blocked.js";
import { forgetBlocks, isVite } from "./blocks.js";
import { freeTheKeyboard } from "./keyboard.js";
import { makePage } from "./page.js";
import { makePicker } from "./picking.js";
import { makeScrollKeeper } from "./scrolling.js";
import { attach, STORY_ID, storybook, toolbarGlobals } from "./storybook.js";
import { messageOf } from "./values.js";

const STYLES = /\.(css|scss|sass|less|styl|pcss)($|\?)/;

const world = /** @type {any} */ (window);
const query = new URLSearchParams(location.search);
const viewerOrigin = query.get("viewer");
const isMockup = query.get("id") === STORY_ID;
const viewer = parent;
// Storybook and its addons take a parent for their own manager, and would reach into it.
world.parent = window;

/** @type {Job | undefined} */
let job;
let isRendered = false;
let hasEnded = false;
let compileError = "";
let hasPlayFailed = false;

/** @param {FromFrame} message @param {boolean} [isBehind] Whether Storybook may just not have caught up with the files. */
function send(message, isBehind = false) {
  world.storydCamera?.hear(message, isBehind && !compileError);
  if (viewerOrigin) viewer.postMessage({ storyd: message }, viewerOrigin);
}

/** @param {string} message @param {boolean} [isBehind] */
function fail(message, isBehind = false) {
  send({ type: "fatal", message: compileError || message }, isBehind);
}

/** @param {string} id */
function navigate(id) {
  const next = job?.pages?.find((item) => item.id === id);
  if (job && next) take({ ...job, page: next, globals: storybook.globals });
  else send({ type: "navigate", page: id });
}

export function shownPage() {
  return job?.page?.id;
}

const page = makePage({
  navigate,
  onDrawn(failed, isBehind) {
    const failures = compileError ? [...failed, { path: job?.page?.path ?? "", message: compileError }] : failed;
    send({ type: "drawn", failures }, isBehind);
    reviewBlocked();
    scrolling?.restore();
    picker?.measure();
  },
});
const picker = isMockup && viewerOrigin ? makePicker(page.host, send) : undefined;
const scrolling = picker && makeScrollKeeper(() => job?.page?.id);
const reviewBlocked = watchBlocked(send);

function draw() {
  if (job && isRendered) page.draw(job).catch((error) => fail(messageOf(error)));
}

/** @param {Job} given */
export function take(given) {
  const hasNewGlobals = JSON.stringify(given.globals) !== JSON.stringify(storybook.globals);
  [job, storybook.globals] = [given, given.globals];
  // Storybook's own drawing ends in a `draw` too.
  if (hasNewGlobals && isRendered) storybook.preview.onForceReRender();
  else draw();
}

/** @param {any} channel */
function listen(channel) {
  channel.on("storyRendered", () => {
    isRendered = true;
    if (!isMockup) return;
    send({ type: "globals", choices: JSON.parse(JSON.stringify(toolbarGlobals())) });
    draw();
  });
  channel.on("storyArgsUpdated", () => isMockup && page.refresh());
  channel.on("playFunctionThrewException", () => (hasPlayFailed = true));
  channel.on("storyThrewException", (/** @type {unknown} */ error) => hasPlayFailed || fail(messageOf(error)));
  channel.on("storyErrored", (/** @type {any} */ error) => fail(`${error.title} ${error.description}`));
  channel.on("configError", (/** @type {unknown} */ error) => fail(messageOf(error), true));
  channel.on("storyMissing", () =>
    fail(document.getElementById("error-message")?.textContent || "Storybook does not have this story.", true),
  );
  channel.on("channelWSDisconnect", () => hasEnded || send({ type: "lost" }));
}

/** Only Vite can say why a module would not load. Its own notice would cover the rest of a page. */
async function followVite() {
  const style = new CSSStyleSheet();
  style.replaceSync(isMockup ? "vite-error-overlay { display: none }" : "");
  document.adoptedStyleSheets.push(style);
  const client = "/@vite/client";
  const hot = (await import(client)).createHotContext("/__storyd/main.js");
  hot.on("vite:error", (/** @type {any} */ { err }) => {
    compileError = `${err.id ?? "A file"} does not compile. ${err.message}`;
    console.error(compileError);
    if (!storybook.store) fail(compileError);
    else if (isMockup) draw();
  });
  hot.on("vite:beforeUpdate", () => scrolling?.hold());
  // Fast Refresh leaves a component with two identities, and parents that look at their children then fail.
  hot.on("vite:afterUpdate", (/** @type {any} */ { updates }) => {
    const isStyleOnly = updates.every((/** @type {any} */ { path }) => STYLES.test(path));
    if (isMockup && (compileError || !isStyleOnly)) location.reload();
  });
}

/** A link or a form must not take the frame away from the page. */
function keepThePage() {
  addEventListener("click", (event) => {
    const link = event.composedPath().find((target) => target instanceof HTMLAnchorElement);
    const address = link?.getAttribute("href");
    if (address === null || address === undefined) return;
    event.preventDefault();
    // A router puts its own path before it.
    const fragment = /#([a-z0-9-]+)$/.exec(address);
    if (fragment) navigate(fragment[1]);
  });
  addEventListener("submit", (event) => event.preventDefault());
}

performance.setResourceTimingBufferSize(100_000);
attach({
  storyFile: isMockup ? page.storyFile : undefined,
  onChannel: listen,
  onStoriesChanged() {
    scrolling?.hold();
    forgetBlocks();
    draw();
  },
  onFatal: fail,
});
if (isVite()) followVite();
if (isMockup) keepThePage();
if (viewerOrigin) freeTheKeyboard(send);

addEventListener("focusin", () => send({ type: "focusTaken" }), true);
addEventListener("pointerdown", ({ isTrusted }) => isTrusted && send({ type: "entered" }), true);
addEventListener("beforeunload", () => (hasEnded = true));
addEventListener(
  "error",
  (event) => {
    if (storybook.store) return;
    if (event.target instanceof HTMLScriptElement && event.target.type === "module") {
      fail("Storybook's preview did not load. Check that `.storybook/preview` and its imports compile.", true);
    } else if (event.error && !storybook.preview) fail(messageOf(event.error), true);
  },
  true,
);
addEventListener("message", (event) => {
  /** @type {ToFrame | undefined} */
  const message = event.source === viewer && event.origin === viewerOrigin ? event.data?.storyd : undefined;
  if (!message) return;
  // Storybook listens here too, and would search each message.
  event.stopImmediatePropagation();
  if (message.type === "draw") take(message.job);
  else if (message.type === "picking") picker?.setMode(message.mode);
  else if (message.type === "watch") picker?.watch(message.paths);
  else {
    scrolling?.release();
    picker?.reveal(message.path);
  }
});
send({ type: "ready" });
