// Keeps a dialog from holding the keyboard inside the frame for good.
/** @import { FromFrame } from "../protocol.d.ts" */

/** @param {(message: FromFrame) => void} send */
export function freeTheKeyboard(send) {
  /** Where Tab has led since it last changed direction. To get there again is to have gone round. */
  const visited = new Set();
  let isBackward = false;
  /** @type {EventTarget | undefined} */
  let reached;

  addEventListener("focusin", (event) => (reached = event.composedPath()[0]), true);
  addEventListener("pointerdown", () => visited.clear(), true);
  addEventListener(
    "keydown",
    (event) => {
      if (!event.isTrusted || event.key === "Shift") return;
      if (event.key !== "Tab" || event.shiftKey !== isBackward) visited.clear();
      if (event.key !== "Tab") return;
      const from = event.composedPath()[0];
      visited.add(from);
      [isBackward, reached] = [event.shiftKey, undefined];
      setTimeout(() => {
        const now = reached ?? (event.defaultPrevented ? from : undefined);
        if (document.hasFocus() && visited.has(now)) send({ type: "leave", isBackward });
      });
    },
    true,
  );

  // A trap that hears of the focus going to the viewer would fetch it back.
  for (const name of ["blur", "focusout"]) {
    addEventListener(
      name,
      (event) => {
        if (event.target === window) visited.clear();
        else if (event.isTrusted && !document.hasFocus()) event.stopImmediatePropagation();
      },
      true,
    );
  }
}
