// What is wrong with the spec, laid over the page.
/** @import { Issue } from "../protocol.d.ts" */

import { counted, emphasised, h, show } from "./dom.js";

const MOST_SHOWN = 100;

export function makeProblems() {
  const summary = h("summary");
  const list = h("ul", { tabindex: 0, "aria-label": "Problems" });
  const element = h("details", { class: "problems", hidden: true }, summary, list);
  let shown = "";
  let hadErrors = false;

  return {
    element,

    /** @param {Issue[]} issues @param {boolean} isBehind Whether an earlier version is drawn. */
    update(issues, isBehind) {
      const errors = issues.filter(({ severity }) => severity === "error");
      const warnings = issues.filter(({ severity }) => severity !== "error");
      const listed = [...errors, ...warnings].slice(0, MOST_SHOWN);
      const now = JSON.stringify([listed, issues.length, isBehind]);
      if (now === shown) return;
      shown = now;
      const counts = [
        errors.length && counted(errors.length, "error"),
        warnings.length && counted(warnings.length, "warning"),
      ];
      show(
        summary,
        h("strong", {}, counts.filter(Boolean).join(", ")),
        isBehind && " · Showing the last version that could be drawn",
      );
      const rows = listed.map(({ path, message }) =>
        h("li", {}, h("p", {}, ...emphasised(message)), path && h("code", {}, path)),
      );
      show(list, ...rows);
      element.hidden = issues.length === 0;
      element.classList.toggle("error", errors.length > 0);
      if (errors.length > 0 !== hadErrors) element.open = hadErrors = errors.length > 0;
    },
  };
}
