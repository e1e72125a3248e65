// The viewer's own small pictures, on a grid of 16.

import { h } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const PATHS = {
  add: "M8 3v10M3 8h10",
  up: "M8 13V3M4 7l4-4 4 4",
  down: "M8 3v10M4 9l4 4 4-4",
  out: "M13 8H3M7 4 3 8l4 4",
  into: "M3 8h10M9 4l4 4-4 4",
  duplicate: "M6 6h7.5v7.5H6zM10 3.5V2.5H2.5V10h1",
  remove: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.7 9h6.6l.7-9",
  undo: "M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
  redo: "m10.5 3 3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3",
  reset: "m4.5 4.5 7 7m0-7-7 7",
  pencil: "M3 13v-2.5l7.5-7.5L13 5.5 5.5 13zM9 4.5 11.5 7",
  token: "m8 2 5.2 3v6L8 14l-5.2-3V5zM8 7.5v1",
  note: "M2.5 13.5V8A5.5 5.5 0 1 1 8 13.5z",
};

/** A button that is only a picture. @param {keyof typeof PATHS} name @param {string} label @param {() => void} onclick @param {string} [keys] */
export function symbolButton(name, label, onclick, keys) {
  const [picture, path] = [document.createElementNS(SVG, "svg"), document.createElementNS(SVG, "path")];
  picture.setAttribute("viewBox", "0 0 16 16");
  picture.ariaHidden = "true";
  path.setAttribute("d", PATHS[name]);
  picture.append(path);
  return h(
    "button",
    { class: "symbol", "aria-label": label, title: keys ? `${label} (${keys})` : label, onclick },
    picture,
  );
}
