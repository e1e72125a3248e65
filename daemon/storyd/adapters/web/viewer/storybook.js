// Has the daemon find or start the project's Storybook, and says how that is going.

import { call } from "./api.js";
import { h, show } from "./dom.js";
import { failure, keepFocus, progress } from "./frames.js";

const LOST_PAUSE_MS = 1000;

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

  keepFocus(messageFrom);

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
