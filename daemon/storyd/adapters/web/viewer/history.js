// A mockup's versions.
/** @import { MockupState, Version } from "../protocol.d.ts" */
/** @import { Call } from "./opened.js" */

import { counted, emphasised, h, kept, show, when } from "./dom.js";
import { attempt, toast } from "./widgets.js";

const FIRST_CHANGES = 3;
/** @type {Record<string, string>} */
const SOURCES = {
  write: "Written",
  patch: "Patched",
  restore: "Restored",
  edit: "Edited in the file",
  viewer: "Edited here",
  note: "Note pinned",
};

/** @param {Version} version */
function changesView({ changes, changeCount }) {
  const list = (/** @type {string[]} */ texts) =>
    h("ul", { class: "changes" }, ...texts.map((text) => h("li", {}, text)));
  const rest = [...changes.slice(FIRST_CHANGES), ...(changeCount > changes.length ? ["…"] : [])];
  const more = h("summary", {}, counted(changeCount - FIRST_CHANGES, "more change"));
  return [
    changeCount > 0 && list(changes.slice(0, FIRST_CHANGES)),
    rest.length > 0 && h("details", {}, more, list(rest)),
  ];
}

/** @param {Call} call */
export function makeHistory(call) {
  const hint = h("p", { class: "hint" }, "Restoring a version keeps the ones after it.");
  const list = h("ol", { class: "versions" });
  const element = h("div");
  /** A row that stays the same keeps the focus. @type {Map<string, HTMLElement>} */
  const rows = new Map();
  /** @type {MockupState | undefined} */
  let shownFor;

  /** @param {number} version */
  async function restore(version) {
    const result = await call("POST", "/restore", { version, digest: shownFor?.digest });
    if (!result.ok) throw new Error(`It was not restored. ${result.errors[0].message}`);
    const orphans = result.warnings.filter((/** @type {any} */ { code }) => code === "annotation-orphaned").length;
    const lost = orphans > 0 ? ` It lacks the anchor of ${counted(orphans, "open note")}.` : "";
    toast(`Version ${version} is back, as the newest.${lost}`);
  }

  /** @param {Version} item @param {boolean} isCurrent */
  function row(item, isCurrent) {
    const { version, savedAt, source, problem } = item;
    const onclick = attempt(() => restore(version));
    let action = h("span", { class: "chip accent" }, "Current");
    if (!isCurrent && problem) action = h("span", { class: "chip error" }, "Cannot be restored");
    else if (!isCurrent)
      action = h("button", { class: "small", "aria-label": `Restore version ${version}`, onclick }, "Restore");
    return h(
      "li",
      {},
      h("div", { class: "head" }, h("strong", {}, `Version ${version}`), action),
      h("p", { class: "byline" }, h("span", {}, SOURCES[source] ?? source), when(savedAt)),
      ...changesView(item),
      problem && !isCurrent && h("p", { class: "problem" }, ...emphasised(problem)),
    );
  }

  return {
    element,

    /** A component's edit can spoil a version, so the list is read again each time that it is shown. @param {MockupState | undefined} mockup */
    async update(mockup) {
      if (mockup === shownFor) return;
      shownFor = mockup;
      if (!mockup) return;
      try {
        /** @type {{ versions: Version[] }} */
        const { versions } = await call("GET", "/history");
        if (mockup !== shownFor) return;
        const shown = versions.map((item, index) => {
          const isCurrent = index === 0 && item.digest === mockup.digest;
          return kept(rows, JSON.stringify([item, isCurrent]), () => row(item, isCurrent));
        });
        show(list, ...shown);
        show(element, hint, list);
      } catch (error) {
        show(element, h("p", { class: "hint problem" }, /** @type {Error} */ (error).message));
      }
    },
  };
}
