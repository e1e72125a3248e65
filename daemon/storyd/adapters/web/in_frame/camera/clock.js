// Runs before any script of a page that is photographed, and makes its time and its chance repeatable.
// The date moves only as the story's own timers and frames fire, so a slow machine shows the same as a fast one.
(() => {
  const START = Date.UTC(2025, 5, 16, 12);
  const FRAME_MS = 16;
  const STORYBOOKS_PAUSE_MS = 100;
  const world = /** @type {any} */ (window);
  const real = {
    setTimeout: setTimeout.bind(window),
    setInterval: setInterval.bind(window),
    clearTimeout: clearTimeout.bind(window),
    requestAnimationFrame: requestAnimationFrame.bind(window),
    cancelAnimationFrame: cancelAnimationFrame.bind(window),
  };

  /** @typedef {{ run: () => void, due: number, delay: number, repeats: boolean, isLate?: boolean }} Timer */
  /** @type {Map<number, Timer>} The timers that were set since the last reset. */
  const timers = new Map();
  /** @type {Set<number>} */
  const frames = new Set();
  let elapsed = 0;
  let limit = Infinity;
  let lastFrame = 0;
  let isInFrame = false;
  let seed = 0;

  /** A short timeout is a way to yield, and is never held back. @param {Timer} timer */
  const mayFire = (timer) => timer.due <= limit || (!timer.repeats && timer.delay < FRAME_MS);

  /** @param {number} id @param {Timer} timer */
  function fire(id, timer) {
    elapsed = Math.max(elapsed, timer.due);
    if (timer.repeats) timer.due += timer.delay;
    else clear(id);
    timer.run();
  }

  /** @param {number} id */
  function clear(id) {
    timers.delete(id);
    real.clearTimeout(id);
  }

  /** @param {boolean} repeats */
  const scheduler =
    (repeats) =>
    (/** @type {any} */ handler, given = 0, /** @type {unknown[]} */ ...values) => {
      const start = repeats ? real.setInterval : real.setTimeout;
      if (typeof handler !== "function") return start(handler, given);
      // Storybook pauses for animations to begin. The camera ends them instead.
      const isPause = given === STORYBOOKS_PAUSE_MS && new Error().stack?.includes("waitForAnimations");
      const asked = isPause ? 0 : Number(given) || 0;
      const delay = Math.max(asked, 1);
      /** @type {Timer} */
      const timer = { run: () => handler.apply(window, values), due: elapsed + delay, delay, repeats };
      const id = start(() => {
        if (!timers.has(id)) timer.run();
        else if (mayFire(timer)) fire(id, timer);
        else timer.isLate = !repeats;
      }, asked);
      timers.set(id, timer);
      return id;
    };

  /** Fires the timeouts that were held back although their time has come. */
  function fireLate() {
    for (const [id, timer] of timers) if (timer.isLate) fire(id, timer);
  }

  /** Mulberry32. */
  function random() {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  const now = () => START + elapsed;
  Date.now = now;
  world.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (target, given, subclass) => Reflect.construct(target, given.length > 0 ? given : [now()], subclass),
    apply: (target) => new target(now()).toString(),
  });
  world.setTimeout = scheduler(false);
  world.setInterval = scheduler(true);
  world.clearTimeout = world.clearInterval = clear;
  world.requestAnimationFrame = (/** @type {FrameRequestCallback} */ callback) => {
    // Only a loop of frames moves the date. When a single one comes depends on the machine's speed.
    const isLoop = isInFrame;
    const id = real.requestAnimationFrame((time) => {
      if (frames.delete(id) && isLoop && time !== lastFrame) [elapsed, lastFrame] = [elapsed + FRAME_MS, time];
      isInFrame = true;
      try {
        callback(time);
      } finally {
        isInFrame = false;
      }
    });
    frames.add(id);
    return id;
  };
  world.cancelAnimationFrame = (/** @type {number} */ id) => {
    frames.delete(id);
    real.cancelAnimationFrame(id);
  };
  Math.random = random;
  world.crypto.getRandomValues = (/** @type {ArrayBufferView} */ array) => {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (const index of bytes.keys()) bytes[index] = random() * 256;
    return array;
  };
  world.crypto.randomUUID = () =>
    "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replaceAll("x", () => Math.floor(random() * 16).toString(16));

  world.storydClock = {
    real,
    fireLate,
    awaitsFrame: () => frames.size > 0,

    /** Until `release`, fires no timer that is due later than this from now. @param {number} milliseconds */
    hold(milliseconds) {
      if (limit === Infinity) limit = elapsed + milliseconds;
    },

    release() {
      limit = Infinity;
      fireLate();
    },

    /** Fires the next timer that is not held back, without waiting for it. Tells whether there was one. */
    skipAhead() {
      const [next] = [...timers].filter(([, timer]) => mayFire(timer)).sort(([, a], [, b]) => a.due - b.due);
      try {
        if (next) fire(...next);
      } catch (error) {
        reportError(error);
      }
      return next !== undefined;
    },

    /** Starts time and chance again. The timers so far go on, but no longer move the date. @param {number} newSeed */
    reset(newSeed = 0) {
      fireLate();
      timers.clear();
      frames.clear();
      [elapsed, limit, seed] = [0, Infinity, newSeed];
    },
  };

  // The camera is loaded later, and must not miss why Storybook's preview did not start.
  world.storydStartFailure = new Promise((resolve) => {
    const note = (/** @type {ErrorEvent} */ { target, error }) => {
      if (target instanceof HTMLScriptElement && target.type === "module") resolve(undefined);
      else if (error && !world.__STORYBOOK_PREVIEW__) resolve(error);
    };
    addEventListener("error", note, true);
  });
  if (window === top) sessionStorage.clear();
})();
