// Shows a story before and after, in the review and in the report. The styles pick what each mode shows.
/** @import { Box } from "../protocol.d.ts" */
/** @import { Look, Side, Verdict } from "../review.d.ts" */
/** @import { Content } from "./dom.js" */

import { h } from "./dom.js";
import { chooser } from "./widgets.js";

const MODES = new Map([
  ["side", "Side by side"],
  ["slider", "Slider"],
  ["highlight", "Highlight"],
]);
const MOST_CAUSES = 3;
/** Pictures this many times wider than high are stacked rather than shrunk. */
const FLAT = 4;
/** @type {Record<Verdict, [text: string, tone: string]>} */
const MARKS = {
  changed: ["Changed", "accent"],
  added: ["New", "good"],
  removed: ["Removed", "warning"],
  unstable: ["Unstable", "warning"],
  failed: ["Failed", "error"],
  identical: ["Identical", ""],
  uncompared: ["Not compared", ""],
};

/** The controls that say how every comparison within `scope` is shown. @param {HTMLElement} scope */
export function makeModes(scope) {
  const modes = chooser("radio", "How to compare", choose);
  const actualSize = h("button", { class: "quiet toggle", "aria-pressed": false, onclick: toggleSize }, "Actual size");

  /** @param {string} mode */
  function choose(mode) {
    scope.dataset.mode = mode;
    modes.update(MODES, mode);
  }

  function toggleSize() {
    actualSize.ariaPressed = String(scope.classList.toggle("actual-size"));
  }

  choose("side");
  return {
    element: h("div", { class: "modes" }, modes.element, actualSize),
    next() {
      const names = [...MODES.keys()];
      choose(names[(names.indexOf(scope.dataset.mode ?? "") + 1) % names.length]);
    },
  };
}

/** @param {Look} look */
export function mark({ verdict, isBlank, failure }) {
  const isRepaired = verdict === "failed" && !failure;
  const [text, tone] = isRepaired ? ["Failed before", "warning"] : MARKS[verdict];
  if (isBlank && !failure) return h("span", { class: "chip error" }, "Blank");
  return h("span", { class: `chip ${tone}` }, text);
}

/** A story's name, and its title, which may break after each slash. @param {string} name @param {string} [title] */
export function nameOf(name, title = "") {
  const parts = title.split(/(?<=\/)/).flatMap((part) => [part, h("wbr")]);
  return [h("span", {}, name), " ", h("span", { class: "muted" }, ...parts)];
}

/** How wide a card must be for these pictures to have their real size. @param {Look[]} looks */
export function widthOf(looks) {
  return Math.max(0, ...looks.map((look) => (look.crop?.width ?? 0) * (isPair(look) ? 2 : 1)));
}

/** @param {Look} look */
function isPair({ before, after }) {
  return before !== undefined && after !== undefined && before.file !== after.file;
}

/** @param {string} src @param {string} alt @param {number} width That of the whole picture. @param {Box} crop */
function croppedImage(src, alt, width, crop) {
  const image = h("img", { loading: "lazy", src, alt, draggable: "false" });
  image.style.width = `${(100 * width) / crop.width}%`;
  image.style.left = `${(-100 * crop.x) / crop.width}%`;
  image.style.top = `${(-100 * crop.y) / crop.height}%`;
  return image;
}

/** @param {string} kind @param {string} caption @param {Content[]} content */
function figure(kind, caption, ...content) {
  return h("figure", { class: kind }, h("figcaption", {}, caption), h("div", { class: "picture" }, ...content));
}

/** @param {HTMLElement} before @param {HTMLElement} after @param {string} name */
function sliderFigure(before, after, name) {
  const handle = h("input", { type: "range", step: 1, "aria-label": `How much of ${name} is shown as before` });
  const made = figure("slider", "Before", after, h("div", { class: "uncovered" }, before), handle);
  made.firstElementChild?.append(h("span", {}, "After"));
  handle.addEventListener("input", () => made.style.setProperty("--at", `${handle.value}%`));
  return made;
}

/** @param {Look} look @param {Box} crop @param {string} name @param {(file: string) => string} addressOf */
function figures(look, crop, name, addressOf) {
  const { before, after, diff } = look;
  const image = (/** @type {Side} */ { file, width }, /** @type {string} */ what) =>
    croppedImage(addressOf(file), `${name}, ${what}`, width, crop);
  if (!before || !after || !isPair(look)) {
    if (after) return [figure("only", "", image(after, "as it is now"))];
    return [before && figure("only", "Before", image(before, "before"))];
  }
  const marked = { ...after, file: diff ?? after.file, width: Math.max(before.width, after.width) };
  return [
    figure("side", "Before", image(before, "before")),
    figure("side", "After", image(after, "after")),
    sliderFigure(image(before, "before"), image(after, "after"), name),
    diff
      ? figure("highlight", "What changed", image(marked, "what changed"))
      : figure("highlight", "After", image(after, "after")),
  ];
}

/** @param {Look} look @param {string} name @param {(file: string) => string} addressOf */
export function picturesOf(look, name, addressOf) {
  const { crop, label } = look;
  if (!crop) return null;
  const element = h(
    "div",
    { class: "comparison" },
    label && h("p", { class: "variant" }, label),
    ...figures(look, crop, name, addressOf),
  );
  element.classList.toggle("flat", crop.width > FLAT * crop.height);
  element.style.setProperty("--width", String(crop.width));
  element.style.setProperty("--height", String(crop.height));
  return element;
}

/** @param {string} title @param {string} text */
function fault(title, text) {
  return h("div", { class: "fault" }, h("strong", {}, title), h("pre", { tabindex: 0 }, text));
}

/** What there is to say of a look. @param {Look} look @param {string} [known] A cause that a heading has named. */
export function findingsOf({ verdict, causes, newErrors, isBlank, failure, beforeFailure }, known) {
  const items = causes.filter((cause) => cause !== known).map((cause) => h("li", {}, cause));
  const rest = items.splice(MOST_CAUSES);
  const more = h("details", {}, h("summary", {}, `${rest.length} more`), h("ul", {}, ...rest));
  return [
    failure && fault("It fails", failure),
    beforeFailure && !failure && fault("It draws now, but before it failed", beforeFailure),
    isBlank && !failure && h("p", { class: "problem" }, "It draws nothing."),
    verdict === "unstable" && h("p", { class: "muted" }, "It differs from one drawing to the next."),
    items.length > 0 && h("div", { class: "causes" }, h("ul", {}, ...items), rest.length > 0 && more),
    newErrors.length > 0 && fault("New errors", newErrors.join("\n")),
  ];
}
