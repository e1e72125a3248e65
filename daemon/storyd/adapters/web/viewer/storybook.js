// Has the daemon find or start the project's Storybook, and says how that is going.

import { call } from "./api.js";
import { h, show } from "./dom.js";
import { notice } from "./widgets.js";

const LOST_PAUSE_MS = 1000;

/** @param {string} title @param {string} text */
export function progress(title, text) {
  const view = notice("h2", title, text);
  view.prepend(h("span", { class: "spinner" }));
  return view;
}

/** @param {string} title @param {string} message @param {() => void} retry */
export function failure(title, message, retry) {
  const button = h("button", { class: "primary", onclick: retry }, "Try again");
  return h("div", { class: "notice wide" }, h("h2", {}, title), h("pre", { tabindex: 0 }, message), button);
}

/** @param {() => void} onChange Called when frames must be loaded anew, or removed. */
export function makeStorybook(onChange) {
  /** Empty once Storybook is up. */
  const status = h("div", { class: "cover", role: "status" });
  /** @type {{ frameOrigin: string, storybookUrl: string } | undefined} */
  let source;
  let config = "";
  let latest = 0;

  /** @param {boolean} isAnew Whether frames are to be reloaded even if the addresses are the same. */
  async function connect(isAnew) {
    const turn = ++latest;
    const before = JSON.stringify(source);
    if (isAnew || !source) show(status, progress("Starting Storybook", "The first start can take a minute."));
    try {
      const found = await call("POST", "/storybook");
      if (turn !== latest) return;
      source = found;
      show(status);
    } catch (error) {
      if (turn !== latest) return;
      source = undefined;
      const { code, message } = /** @type {import("./api.js").ApiError} */ (error);
      show(
        status,
        failure(code === "offline" ? "storyd is not running" : "Storybook is not running", message, () =>
          connect(true),
        ),
      );
    }
    if (isAnew || JSON.stringify(source) !== before) onChange();
  }

  /** @param {MessageEvent} event */
  function messageFrom(event) {
    return source && event.origin === origin() ? event.data?.storyd : undefined;
  }

  /** Under the viewer's own host name, so that the browser takes both for one site. */
  function origin() {
    return `http://${location.hostname}:${new URL(source?.frameOrigin ?? location.origin).port}`;
  }

  // A play function or `autoFocus` would take the keyboard from someone who is writing. Tab may enter a frame.
  /** @type {EventTarget | null} */
  let focused = null;
  addEventListener("focusin", ({ target }) => (focused = target));
  addEventListener("keydown", ({ key, target }) => (focused = key === "Tab" ? null : target));
  addEventListener("message", (event) => {
    if (messageFrom(event)?.type === "entered") focused = null;
    if (messageFrom(event)?.type !== "focusTaken" || !(focused instanceof HTMLElement)) return;
    window.focus();
    focused.focus({ preventScroll: true });
  });

  let isRecovering = false;
  addEventListener("message", (event) => {
    if (messageFrom(event)?.type !== "lost" || isRecovering) return;
    isRecovering = true;
    setTimeout(() => connect(true).finally(() => (isRecovering = false)), LOST_PAUSE_MS);
  });

  return {
    status,
    messageFrom,
    origin,
    isUp: () => source !== undefined,
    restart: () => connect(true),

    /** For the `storybook` event, which comes with each new connection and each edit to the config. @param {string} stamp */
    check(stamp) {
      connect(config !== "" && stamp !== config);
      config = stamp;
    },

    /** @param {string} id */
    frameUrl: (id) =>
      `${origin()}/iframe.html?${new URLSearchParams({ id, viewMode: "story", viewer: location.origin })}`,
  };
}

/** The project's code may not open windows, or lead the viewer elsewhere. @param {string} title @param {string} src */
export function projectFrame(title, src) {
  return h("iframe", { title, src, sandbox: "allow-scripts allow-same-origin allow-forms", loading: "lazy" });
}
