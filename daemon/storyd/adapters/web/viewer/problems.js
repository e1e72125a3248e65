// What is wrong with the spec, laid over the page.
/** @import { Issue } from "../protocol.d.ts" */
/** @import { Layer, Layers } from "./nodes.js" */

import { counted, emphasised, h, show } from "./dom.js";
import { described, gist, rootOf } from "./nodes.js";

const MOST_SHOWN = 100;

/** An issue, with the page that it is on unless it is about all of them. @typedef {Issue & { page?: string, place: string }} Placed */

/** The page and the node that a pointer leads into, by name. @param {Layer} layer */
export function placeName(layer) {
  return layer.parent ? `${rootOf(layer).name} › ${described(layer.name, gist(layer))}` : layer.name;
}

/** @param {Issue[]} issues @param {Layers} layers @param {string | undefined} shownPage @returns {Placed[]} */
export function placeIssues(issues, layers, shownPage) {
  return issues.map((issue) => {
    const layer = layers.around(issue.path);
    return { ...issue, page: layer && layers.pageShowing(layer, shownPage), place: layer ? placeName(layer) : "" };
  });
}

/** @param {Placed[]} issues */
function counts(issues) {
  const errors = issues.filter(({ severity }) => severity === "error").length;
  const warnings = issues.length - errors;
  return [errors && counted(errors, "error"), warnings && counted(warnings, "warning")].filter(Boolean).join(", ");
}

/** @param {(issue: Placed) => void} goTo */
export function makeProblems(goTo) {
  const summary = h("summary");
  const list = h("ul", { tabindex: 0, "aria-label": "Problems" });
  const element = h("details", { class: "problems", hidden: true }, summary, list);
  let shown = "";
  let hadErrors = false;

  /** @param {Placed} issue */
  function row(issue) {
    const place = issue.place && h("button", { class: "link", onclick: () => goTo(issue) }, issue.place);
    return h("li", {}, place, h("p", {}, ...emphasised(issue.message)));
  }

  return {
    element,

    /** @param {Placed[]} issues @param {string | undefined} page @param {boolean} isBehind Whether an earlier version is drawn. */
    update(issues, page, isBehind) {
      const isHere = (/** @type {Placed} */ issue) => !page || (issue.page ?? page) === page;
      const rank = (/** @type {Placed} */ issue) => Number(issue.severity !== "error") + Number(!isHere(issue)) * 2;
      const listed = issues.toSorted((one, other) => rank(one) - rank(other)).slice(0, MOST_SHOWN);
      const now = JSON.stringify([listed, issues.length, isBehind, listed.map(isHere)]);
      if (now === shown) return;
      shown = now;
      const [here, elsewhere] = [issues.filter(isHere), issues.filter((issue) => !isHere(issue))];
      const parts = [counts(here), elsewhere.length > 0 && `${counts(elsewhere)} on other pages`];
      show(
        summary,
        h("strong", {}, parts.filter(Boolean).join(" · ")),
        isBehind && " · Showing the last version that could be drawn",
      );
      const hadFocus = list.contains(document.activeElement);
      show(list, ...listed.map(row));
      if (hadFocus) summary.focus();
      element.hidden = issues.length === 0;
      element.classList.toggle(
        "error",
        issues.some(({ severity }) => severity === "error"),
      );
      const hasErrors = isBehind || here.some(({ severity }) => severity === "error");
      if (hasErrors !== hadErrors) element.open = hadErrors = hasErrors;
    },
  };
}
