// The page at one or two widths, with pins and outlines laid over each frame.
/** @import { Box, FromFrame, Job, ToFrame } from "../protocol.d.ts" */
/** @import { makeStorybook } from "./storybook.js" */

import { h, kept, show } from "./dom.js";
import { failure, progress, projectFrame } from "./frames.js";

const STORY_ID = "storyd-mockup--page";
const GAP = 24;

/** @typedef {{ key: string, path: string, x: number, y: number, label: string, title: string, kind: string }} Pin */
/** @typedef {{ name: string, width: number }} Device */
/**
 * @typedef {object} Scene
 * @property {Device[]} devices
 * @property {Job | undefined} job
 * @property {Pin[]} pins
 * @property {{ path: string, label: string, kind: string }[]} outlines
 * @property {string} mode What a click does: "interact", "annotate" or "edit".
 * @property {{ element: HTMLElement, device: string }} [field] It is laid over one of the frames.
 */

/** @param {HTMLElement} element @param {Record<string, number>} values */
export function place(element, values) {
  for (const [name, value] of Object.entries(values)) element.style.setProperty(`--${name}`, String(value));
}

/** Does what Tab would, were it not held by a dialog in the frame. @param {HTMLElement} frame @param {boolean} isBackward */
function focusBeside(frame, isBackward) {
  const controls = /** @type {HTMLElement[]} */ ([
    ...(frame.closest("dialog") ?? document).querySelectorAll("a, button, input, select, textarea, summary, iframe"),
  ]);
  const stops = controls.filter((item) => item.tabIndex >= 0 && item.checkVisibility() && !item.matches(":disabled"));
  stops.at((stops.indexOf(frame) + (isBackward ? -1 : 1)) % stops.length)?.focus();
}

class Screen {
  /** @type {Record<string, Box>} */
  boxes = {};
  /** What the frame has been told, by type. It starts again with each load. @type {Map<string, unknown> | undefined} */
  told;
  /** @type {Map<string, HTMLElement>} */
  #pins = new Map();
  isDrawing = true;
  /** The node to scroll to, once the page is drawn. @type {string | undefined} */
  wanted;
  caption = h("figcaption");
  overlay = h("div", { class: "overlay" });
  cover = h("div", { class: "cover", role: "status" }, progress("Loading components", "Storybook is building them."));

  /** @param {string} name @param {string} url @param {(key: string) => void} onPin */
  constructor(name, url, onPin) {
    this.name = name;
    this.onPin = onPin;
    this.frame = projectFrame(`${name} preview`, url);
    this.frame.name = `${location.pathname} ${name}`;
    this.element = h(
      "figure",
      { class: "device" },
      this.caption,
      h("div", { class: "screen" }, this.frame, this.overlay, this.cover),
    );
  }

  /** @param {ToFrame} message @param {unknown} [identity] It is not sent again while this stays the same. */
  tell(message, identity = JSON.stringify(message)) {
    if (!this.told || this.told.get(message.type) === identity) return;
    this.told.set(message.type, identity);
    if (message.type === "draw") this.isDrawing = true;
    this.frame.contentWindow?.postMessage({ storyd: message }, new URL(this.frame.src).origin);
  }

  /** @param {string | undefined} path */
  reveal(path) {
    this.wanted = this.isDrawing ? path : undefined;
    if (path && !this.isDrawing) this.tell({ type: "reveal", path }, Symbol());
  }

  /** @param {Scene} scene */
  drawOverlay({ pins, outlines, field }) {
    const shown = pins.map(({ key, path, x, y, label, title, kind }) => {
      const box = this.boxes[path];
      if (!box) return null;
      const pin = kept(this.#pins, key, () => h("button", { onclick: () => this.onPin(key) }));
      Object.assign(pin, { className: `pin ${kind}`, textContent: label, title, ariaLabel: `Note ${label}: ${title}` });
      place(pin, { x: box.x + x * box.width, y: box.y + y * box.height });
      return pin;
    });
    const frames = outlines.map(({ path, label, kind }) => {
      const box = this.boxes[path];
      if (!box) return null;
      const frame = h(
        "div",
        { class: `outline ${kind} ${box.y < GAP ? "inside" : ""}` },
        label && h("span", {}, label),
      );
      place(frame, { ...box });
      return frame;
    });
    show(this.overlay, ...frames, ...shown, field?.device === this.name && field.element);
  }
}

/**
 * @param {Pick<ReturnType<typeof makeStorybook>, "isUp" | "frameUrl" | "messageFrom"> & { restart: () => void }} storybook
 * @param {(message: FromFrame, device: Device) => void} onMessage
 * @param {(key: string) => void} onPin
 */
export function makeStage(storybook, onMessage, onPin) {
  const element = h("div", { class: "devices" });
  /** @type {Map<string, Screen>} */
  const screens = new Map();
  /** @type {Scene} */
  let scene = { devices: [], job: undefined, pins: [], outlines: [], mode: "interact" };

  function draw() {
    const { devices, job, pins, outlines, mode } = scene;
    const wanted = storybook.isUp() && job ? devices : [];
    for (const name of screens.keys()) if (!wanted.some((device) => device.name === name)) screens.delete(name);
    const shown = wanted.map(({ name, width }) => {
      const screen = kept(screens, name, () => new Screen(name, storybook.frameUrl(STORY_ID), onPin));
      if (job) screen.tell({ type: "draw", job }, job);
      screen.tell({ type: "picking", mode });
      screen.tell({ type: "watch", paths: [...pins, ...outlines].map(({ path }) => path) });
      screen.drawOverlay(scene);
      screen.caption.textContent = `${name} · ${width} px`;
      place(screen.element, { "device-width": width });
      return screen.element;
    });
    show(element, ...shown);
  }

  function fit() {
    const total = scene.devices.reduce((sum, { width }) => sum + width, 0);
    const room = element.clientWidth - GAP * (scene.devices.length + 1);
    if (room > 0) place(element, { scale: Math.min(1, room / total) });
  }

  addEventListener("message", (event) => {
    /** @type {FromFrame | undefined} */
    const message = storybook.messageFrom(event);
    const device = scene.devices.find(({ name }) => screens.get(name)?.frame.contentWindow === event.source);
    const screen = device && screens.get(device.name);
    if (!message || !screen) return;
    if (message.type === "ready") {
      [screen.told, screen.boxes] = [new Map(), {}];
      draw();
      onMessage(message, device);
    } else if (message.type === "boxes") {
      screen.boxes = message.boxes;
      screen.drawOverlay(scene);
    } else if (message.type === "fatal") {
      show(screen.cover, failure("Storybook could not draw this", String(message.message), storybook.restart));
    } else if (message.type === "leave") {
      focusBeside(screen.frame, message.isBackward);
    } else {
      if (message.type === "drawn") {
        show(screen.cover);
        screen.isDrawing = false;
        screen.reveal(screen.wanted);
      }
      onMessage(message, device);
    }
  });
  new ResizeObserver(fit).observe(element);

  return {
    element,

    /** @param {Scene} next */
    update(next) {
      const hasNewWidths = JSON.stringify(next.devices) !== JSON.stringify(scene.devices);
      scene = next;
      draw();
      if (hasNewWidths) fit();
    },

    reload() {
      screens.clear();
      draw();
    },

    /** @param {string} path */
    reveal(path) {
      for (const screen of screens.values()) screen.reveal(path);
    },
  };
}
