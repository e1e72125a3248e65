// A mockup's versions.

import { call } from "./api.js";
import { counted, h, show, when } from "./dom.js";
import { attempt, toast } from "./widgets.js";

/** @type {Record<string, string>} */
const SOURCES = {
  write: "Written",
  patch: "Patched",
  restore: "Restored",
  edit: "Edited in the file",
  note: "Note pinned",
};

/** @param {string} base The mockup's path in the API. */
export function makeHistory(base) {
  const element = h("div");
  let shownFor = "";

  /** @param {number} version */
  async function restore(version) {
    const result = await call("POST", `${base}/restore`, { version, digest: shownFor });
    const orphans = result.warnings.filter((/** @type {any} */ { code }) => code === "annotation-orphaned").length;
    const lost = orphans > 0 ? ` It lacks the anchor of ${counted(orphans, "open note")}.` : "";
    toast(
      result.ok
        ? `Version ${version} is back, as the newest.${lost}`
        : `It was not restored. ${result.errors[0].message}`,
    );
  }

  /** @param {any} item @param {number} index */
  function row({ version, savedAt, source, digest }, index) {
    const action =
      index === 0 && digest === shownFor
        ? h("span", { class: "chip accent" }, "Current")
        : h(
            "button",
            { "aria-label": `Restore version ${version}`, onclick: attempt(() => restore(version)) },
            "Restore",
          );
    const details = h("p", { class: "byline" }, h("span", {}, SOURCES[source] ?? source), when(savedAt));
    return h("li", {}, h("div", {}, h("strong", {}, `Version ${version}`), details), action);
  }

  return {
    element,

    /** @param {string} digest */
    async update(digest) {
      if (digest === shownFor) return;
      shownFor = digest;
      try {
        const { versions } = await call("GET", `${base}/history`);
        const hint = h("p", { class: "hint" }, "Restoring a version keeps the ones after it.");
        if (digest === shownFor) show(element, hint, h("ol", { class: "versions" }, ...versions.map(row)));
      } catch (error) {
        shownFor = "";
        show(element, h("p", { class: "problem" }, /** @type {Error} */ (error).message));
      }
    },
  };
}
