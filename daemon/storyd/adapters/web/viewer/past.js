// The reviews that have ended, with what was said of their stories.
/** @import { PastReview } from "../review.d.ts" */

import { counted, emphasised, h, kept, show, when } from "./dom.js";
import { messageView } from "./widgets.js";

const ENDINGS = { updated: "Updated", replaced: "Replaced", dismissed: "Dismissed", declined: "Declined" };

/** @param {PastReview["stories"][number]} story */
function verdictView({ id, approved, comments }) {
  const head = h("p", { class: "chips" }, h("code", {}, id), approved && h("span", { class: "chip" }, "Was approved"));
  return h("li", {}, head, ...comments.map((comment) => messageView(comment, "Comment")));
}

/** @param {PastReview} review */
function pastView({ title, description, branch, ending, endedAt, stories }) {
  const comments = counted(stories.flatMap((story) => story.comments).length, "comment");
  const facts = h(
    "span",
    { class: "chips muted" },
    h("span", { class: "chip" }, ENDINGS[ending]),
    when(endedAt),
    branch && h("code", {}, branch),
    h("span", {}, comments),
  );
  return h(
    "details",
    {},
    h("summary", {}, h("strong", {}, title || "Review"), facts),
    h("p", { class: "prose" }, ...emphasised(description)),
    stories.length > 0 && h("ul", {}, ...stories.map(verdictView)),
  );
}

export function makePastReviews() {
  /** A past review never changes, so one that is unfolded stays so. @type {Map<string, HTMLElement>} */
  const views = new Map();
  const heading = h("h2", {}, "Earlier reviews");
  const element = h("section", { class: "past" });

  /** Gives the section, or null if there is nothing to list. @param {PastReview[]} reviews */
  return (reviews) => {
    show(element, heading, ...reviews.map((review) => kept(views, review.id, () => pastView(review))));
    return reviews.length > 0 ? element : null;
  };
}
