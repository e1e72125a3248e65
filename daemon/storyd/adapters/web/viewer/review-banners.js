// What a reviewer must know, wherever the page is scrolled to.
/** @import { Review } from "../review.d.ts" */
/** @import { makeDrawing } from "./review-drawing.js" */

import { call } from "./api.js";
import { h, region, show } from "./dom.js";
import { draftsWarning } from "./review-drafts.js";
import { attempt } from "./widgets.js";

const MOST_FILES = 3;

/** @typedef {ReturnType<typeof makeDrawing>} Drawing */

/** @param {string[]} paths @param {number} most */
export function fileList(paths, most) {
  const rest = paths.length - most;
  return [...paths.slice(0, most).map((path) => h("code", {}, path)), rest > 0 && `and ${rest} more`];
}

/** @param {Review} current @param {Review} pending */
function pendingNews(current, pending) {
  const accept = attempt(async () => {
    const warning = draftsWarning(current, pending);
    if (!warning || confirm(`${warning} Accept the update?`)) await call("POST", "/review/accept", { id: pending.id });
  });
  const decline = attempt(() => call("POST", "/review/decline", { id: pending.id }));
  const verdicts = pending.updates ? ". It keeps the verdicts that still hold." : ". It starts with no verdicts.";
  return [
    h("p", {}, "A newer review is ready: ", h("strong", {}, pending.title), verdicts),
    h("button", { onclick: decline }, "Decline update"),
    h("button", { class: "primary", onclick: accept }, "Accept update"),
  ];
}

/** @param {Review} review */
function staleNews({ staleFiles }) {
  const files = [staleFiles.length > 0 && "Changed since it was made:", ...fileList(staleFiles, MOST_FILES)];
  return [h("p", { class: "chips" }, h("strong", {}, "This review is stale."), ...files)];
}

/** @param {string} title @param {string} text @param {() => void} [retry] */
function troubleNews(title, text, retry) {
  const [first, ...rest] = text.trim().split("\n");
  const more = h("details", {}, h("summary", {}, "More"), h("pre", {}, rest.join("\n")));
  return [
    h("div", {}, h("p", {}, h("strong", {}, title), " ", first), rest.length > 0 && more),
    retry && h("button", { onclick: retry }, "Try again"),
  ];
}

/** @param {Drawing["status"]} status @returns {[title: string, text: string] | undefined} */
function troubleOf({ url, isSilent, storybookError, drawError }) {
  // The top bar tells of a lost connection to storyd.
  if (storybookError?.code === "offline" || drawError?.code === "offline") return undefined;
  if (storybookError) return ["Storybook is not running.", storybookError.message];
  if (isSilent && url) return ["Storybook does not answer.", "Nothing can be drawn or opened until it does."];
  return drawError && ["The stories cannot be drawn.", drawError.message];
}

/** @param {Drawing} drawing */
export function makeBanners({ status, retry }) {
  const banner = (/** @type {string} */ kind) => region(h("div", { class: `banner ${kind}` }));
  const [waiting, stale, broken, trouble] = ["accent", "warning", "error", "error"].map(banner);
  const element = h("div", { class: "banners", role: "status" });

  /** @param {Review} current @param {Review | null} pending */
  function update(current, pending) {
    const [problem, errors] = [troubleOf(status), current.indexErrors];
    const pendingKey = [current.id, pending?.id, pending?.title, pending?.stories.map(({ id }) => id)];
    show(
      element,
      pending && waiting.update(pendingKey, () => pendingNews(current, pending)),
      current.stale && stale.update(current.staleFiles, () => staleNews(current)),
      errors.length > 0 && broken.update(errors, () => troubleNews("A story file has an error.", errors.join("\n"))),
      problem && trouble.update(problem, () => troubleNews(...problem, retry)),
    );
    return element;
  }
  return update;
}
