// Brings a page to rest: its timers, animations, fonts and images.

/** @type {any} See clock.js. */
export const clock = /** @type {any} */ (window).storydClock;

const MOST_FRAMES = 90;
const MOST_TIMERS_AT_ONCE = 100;
const MOST_IDLE_WAIT_MS = 250;
const MOST_LOADING_MS = 10_000;

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => clock.real.setTimeout(resolve, milliseconds));
}

/** Resolves after the tasks that are queued now, as a framework's update is. */
function nextTask() {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
}

async function nextFrame() {
  await new Promise(clock.real.requestAnimationFrame);
  await new Promise((resolve) => requestIdleCallback(resolve, { timeout: MOST_IDLE_WAIT_MS }));
}

/** @param {Document | ShadowRoot} root @returns {(Document | ShadowRoot)[]} */
export function roots(root = document) {
  const inner = [...root.querySelectorAll("*")].flatMap(({ shadowRoot }) => (shadowRoot ? roots(shadowRoot) : []));
  return [root, ...inner];
}

/**
 * Takes each animation to its end, or an endless one to its start. Tells whether any was running.
 * @param {boolean} atEnd False stops those of CSS at their start too.
 */
export function stopAnimations(atEnd) {
  const running = roots()
    .flatMap((root) => root.getAnimations())
    .filter(({ playState, timeline }) => playState === "running" && timeline instanceof DocumentTimeline);
  for (const animation of running) {
    const ends = Number.isFinite(animation.effect?.getComputedTiming().endTime) && animation.playbackRate !== 0;
    if (ends && (atEnd || !(animation instanceof CSSAnimation))) animation.finish();
    else {
      animation.pause();
      animation.currentTime = 0;
    }
  }
  return running.length > 0;
}

/** @param {Element} element */
async function rest(element) {
  if (element instanceof HTMLImageElement && !element.complete) {
    element.loading = "eager";
    await element.decode();
  } else if (element instanceof SVGSVGElement) {
    element.pauseAnimations();
    element.setCurrentTime(0);
  } else if (element instanceof HTMLVideoElement && !element.paused) {
    element.pause();
    element.currentTime = 0;
    if (element.seeking) await new Promise((resolve) => element.addEventListener("seeked", resolve));
  }
}

/** Resolves once a frame has passed in which nothing changed. @param {boolean} atEnd */
export async function settle(atEnd) {
  let isChanged = true;
  const observer = new MutationObserver(() => (isChanged = true));
  const patience = pause(MOST_LOADING_MS);
  for (let frame = 0; frame < MOST_FRAMES && (isChanged || clock.awaitsFrame()); frame++) {
    const all = roots();
    for (const root of all)
      observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    stopAnimations(atEnd);
    const media = all.flatMap((root) => [...root.querySelectorAll("img, video, svg:has(animate, animateTransform)")]);
    await Promise.race([Promise.allSettled([document.fonts.ready, ...media.map(rest)]), patience]);
    isChanged = false;
    await nextFrame();
    for (let count = 0; count < MOST_TIMERS_AT_ONCE && !isChanged && clock.skipAhead(); count++) await nextTask();
    isChanged ||= stopAnimations(atEnd);
  }
  observer.disconnect();
}
