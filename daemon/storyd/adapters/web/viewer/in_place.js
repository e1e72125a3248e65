// A field laid over a text on the page, in that text's own type.
/** @import { SeenText } from "../protocol.d.ts" */

import { h } from "./dom.js";
import { place } from "./stage.js";

/**
 * @param {SeenText} seen @param {string} text @param {string} device
 * @param {object} on
 * @param {(text: string, saved: () => void) => Promise<boolean>} on.save
 * @param {(editor: object, hadFocus: boolean) => void} on.close
 */
export function textEditor({ box, size, weight, family }, text, device, on) {
  const element = h("textarea", { class: "in-place", "aria-label": "Text on the page", rows: 1 });
  element.value = text;
  place(element, { ...box, size });
  Object.assign(element.style, { fontWeight: weight, fontFamily: family });
  let sent = text;
  let isClosed = false;

  function close() {
    if (isClosed) return;
    isClosed = true;
    on.close(editor, document.activeElement === element);
  }

  async function commit() {
    const { value } = element;
    if (isClosed || value === text) return queueMicrotask(close);
    if (value === sent) return undefined;
    sent = value;
    // What was refused stays, to be mended or copied.
    return (await on.save(value, close)) || (element.ariaInvalid = "true");
  }

  element.addEventListener("blur", commit);
  element.addEventListener("keydown", (event) => {
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      if (element.ariaInvalid) sent = text;
      commit();
    } else return;
    event.preventDefault();
    event.stopPropagation();
  });

  const editor = {
    element,
    device,
    focus() {
      element.focus({ preventScroll: true });
      element.select();
    },
  };
  return editor;
}
