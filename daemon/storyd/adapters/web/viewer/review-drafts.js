// Comments that were typed and not sent. Each belongs to one story of one review and its updates.
/** @import { Review } from "../review.d.ts" */

import { counted, h } from "./dom.js";
import { drafts, setDraft } from "./widgets.js";

const PREFIX = "comment ";

/** @param {string} series @param {string} storyId @param {number} [position] That of a comment which is reworded. */
export function draftName(series, storyId, position) {
  return PREFIX + JSON.stringify({ series, storyId, position });
}

/** Those that this review has no field for. @param {Review | null} review */
export function draftsOutside(review) {
  const own = [...drafts()].filter(([name]) => name.startsWith(PREFIX));
  return own
    .map(([name, text]) => ({ name, text, ...JSON.parse(name.slice(PREFIX.length)) }))
    .filter(({ series, storyId }) => series !== review?.series || !review?.stories.some(({ id }) => id === storyId));
}

/** What to tell someone who is about to go from one review to the next, or to none. @param {Review} from @param {Review | null} to */
export function draftsWarning(from, to) {
  const alreadyOutside = new Set(draftsOutside(from).map(({ name }) => name));
  const left = draftsOutside(to).filter(({ name }) => !alreadyOutside.has(name));
  if (left.length === 0) return "";
  const stories = left.map(({ storyId }) => storyId).join(", ");
  return `You have ${counted(left.length, "unsent comment")}, on ${stories}, which your agent will not get.`;
}

/** @param {ReturnType<typeof draftsOutside>} left @param {() => void} onChange */
export function leftDraftsView(left, onChange) {
  const items = left.map(({ name, text, storyId }) => {
    function discard() {
      setDraft(name, "");
      onChange();
    }
    const head = h("div", { class: "head" }, h("code", {}, storyId), h("button", { onclick: discard }, "Discard"));
    return h("li", {}, head, h("p", { class: "text" }, text));
  });
  return items.length > 0 ? [h("h2", {}, "Not sent, from an earlier review"), h("ul", {}, ...items)] : [];
}
