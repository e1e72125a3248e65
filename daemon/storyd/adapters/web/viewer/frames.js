// What goes with any frame that runs the project's code.

import { h } from "./dom.js";
import { notice } from "./widgets.js";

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

/** The project's code may not open windows, or lead the viewer elsewhere. @param {string} title @param {string} src */
export function projectFrame(title, src) {
  return h("iframe", { title, src, sandbox: "allow-scripts allow-same-origin allow-forms", loading: "lazy" });
}

/** @param {(event: MessageEvent) => any} messageFrom */
export function keepFocus(messageFrom) {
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
}
