// What a page shows in place of its content.

import { show } from "./dom.js";
import { notice } from "./widgets.js";

/** @type {Record<string, string>} */
const TITLES = {
  unauthorized: "This link is not complete",
  "mockup-unknown": "No such mockup",
  "mockup-name-invalid": "No such mockup",
  "mockup-react-only": "Mockups need React",
  "tool-unknown": "This is turned off",
  "settings-invalid": "storyd.json is broken",
};

/** @param {HTMLElement} main @param {{ code: string, message: string }} error */
export function showRefusal(main, { code, message }) {
  const view = notice("h1", TITLES[code] ?? "Something went wrong", message);
  if (main.textContent !== view.textContent) show(main, view);
}
