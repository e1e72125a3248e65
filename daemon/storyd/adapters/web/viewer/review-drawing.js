// Has the daemon draw the stories that wait, and watches the Storybook that they are drawn in.
/** @import { ApiError } from "./api.js" */

import { call } from "./api.js";

const CHECK_EVERY_MS = 3000;
const SILENT_AFTER_MS = 6000;
/** Asking again after these costs nothing, whereas a Storybook that failed to start would be started over and over. */
const WORTH_RETRYING = new Set(["storybook-not-running", "offline", "timeout"]);

/** @param {() => string[]} inView The stories to draw first. @param {() => void} onChange */
export function makeDrawing(inView, onChange) {
  const status = {
    /** Storybook's address, once it has answered. */
    url: "",
    isSilent: false,
    /** @type {ApiError | undefined} */
    storybookError: undefined,
    /** @type {ApiError | undefined} */
    drawError: undefined,
  };
  const wanted = { storybook: false, pictures: false };
  /** @type {Set<string>} */
  const again = new Set();
  let isDrawing = false;
  let isChecking = false;
  /** The failure of a request that began before "Try again" says nothing of the new try. */
  let tries = 0;

  async function draw() {
    if (isDrawing || document.hidden || status.drawError || status.storybookError) return;
    if (!wanted.pictures && again.size === 0) return;
    isDrawing = true;
    const [body, ownTry] = [{ first: inView(), again: [...again] }, tries];
    again.clear();
    wanted.pictures = false;
    try {
      const { left } = await call("POST", "/review/draw", body);
      wanted.pictures ||= left > 0;
    } catch (error) {
      if (ownTry === tries) status.drawError = /** @type {ApiError} */ (error);
      wanted.pictures = true;
      onChange();
    }
    isDrawing = false;
    draw();
  }

  async function check() {
    if (isChecking || document.hidden || !wanted.storybook) return;
    if (status.storybookError && !WORTH_RETRYING.has(status.storybookError.code)) return;
    isChecking = true;
    const timer = setTimeout(() => {
      status.isSilent = true;
      onChange();
    }, SILENT_AFTER_MS);
    try {
      status.url = (await call("POST", "/review/storybook")).url;
      if (status.storybookError || status.isSilent) status.drawError = undefined;
      status.storybookError = undefined;
    } catch (error) {
      status.storybookError = /** @type {ApiError} */ (error);
    }
    clearTimeout(timer);
    isChecking = status.isSilent = false;
    onChange();
    draw();
  }

  function retry() {
    tries += 1;
    status.drawError = status.storybookError = undefined;
    onChange();
    check();
    draw();
  }

  setInterval(check, CHECK_EVERY_MS);
  document.addEventListener("visibilitychange", check);
  return {
    status,
    retry,

    /** @param {boolean} hasReview @param {boolean} hasUndrawn */
    want(hasReview, hasUndrawn) {
      const isFirst = hasReview && !wanted.storybook;
      [wanted.storybook, wanted.pictures] = [hasReview, hasUndrawn];
      if (isFirst) check();
      draw();
    },

    /** @param {string[]} storyIds */
    redraw(storyIds) {
      for (const id of storyIds) again.add(id);
      retry();
    },
  };
}
