// All of a review's stories at once: the causes, and then each collection.
/** @import { Pictures, Review, ReviewStory } from "../review.d.ts" */
/** @import { StoryCard } from "./review-card.js" */

import { counted, emphasised, h, kept, show } from "./dom.js";
import { isUnchanged } from "./review-card.js";
import { CauseRow, causeGroups } from "./review-causes.js";

const MOST_CAUSES = 6;

class Section {
  #open = h("ul", { class: "stories" });
  #folded = h("ul", { class: "stories" });
  #summary = h("summary");

  /** @param {string} title @param {string} rationale */
  constructor(title, rationale) {
    this.fold = h("details", { class: "fold" }, this.#summary, this.#folded);
    const about = [h("h2", {}, title || "Stories"), h("p", { class: "prose" }, ...emphasised(rationale))];
    this.element = h("section", {}, ...about, this.#open, this.fold);
  }

  /** @param {{ card: StoryCard, canFold: boolean }[]} items */
  update(items) {
    // A card that is moved loses the focus, and with it what is being typed.
    const isFolded = (/** @type {(typeof items)[number]} */ { card, canFold }) =>
      card.isInUse ? this.fold.open && card.element.parentNode === this.#folded : canFold;
    const [folded, open] = [items.filter(isFolded), items.filter((item) => !isFolded(item))];
    show(this.#open, ...open.map(({ card }) => card.element));
    show(this.#folded, ...folded.map(({ card }) => card.element));
    this.#summary.textContent = `${counted(folded.length, "identical story", "identical stories")}`;
    this.fold.hidden = folded.length === 0;
  }
}

/**
 * @param {(place: string, story: ReviewStory) => StoryCard} cardFor
 * @param {(stories: Record<string, string | null>) => Promise<unknown>} approve
 * @param {() => void} render
 */
export function makeOverview(cardFor, approve, render) {
  /** @type {Map<string, Section>} */
  const sections = new Map();
  /** @type {Map<string, CauseRow>} */
  const rows = new Map();
  /** The cause whose stories alone are shown. */
  let chosen = "";
  const [firstRows, otherRows, summary] = [h("ul"), h("ul"), h("summary")];
  const moreCauses = h("details", {}, summary, otherRows);
  const showAll = h("button", { onclick: () => choose(chosen) }, "Show all stories");
  const causes = h("section", { class: "cause-list" }, h("h2", {}, "Causes"), firstRows, moreCauses, showAll);

  /** @param {string} cause */
  function choose(cause) {
    chosen = cause === chosen ? "" : cause;
    render();
  }

  /** @param {import("./review-causes.js").CauseGroup} group */
  function rowFor(group) {
    const [cause] = group.causes;
    const row = kept(rows, cause, () => new CauseRow(cause, () => choose(cause), approve));
    row.update(group, cause === chosen);
    return row.element;
  }

  /** @param {Review} review @param {Pictures["drawings"]} drawings */
  return ({ collections, stories }, drawings) => {
    const groups = causeGroups(stories, drawings);
    const only = groups.find((group) => group.causes[0] === chosen)?.storyIds;
    if (!only) chosen = "";
    show(firstRows, ...groups.slice(0, MOST_CAUSES).map(rowFor));
    show(otherRows, ...groups.slice(MOST_CAUSES).map(rowFor));
    summary.textContent = counted(otherRows.childElementCount, "more cause");
    moreCauses.hidden = groups.length <= MOST_CAUSES;
    showAll.hidden = !only;

    const wanted = new Map(stories.filter(({ id }) => only?.includes(id) ?? true).map((story) => [story.id, story]));
    const isAllUnchanged = [...wanted.keys()].every((id) => isUnchanged(drawings[id]));
    const shown = collections.map(({ title, rationale, storyIds }, index) => {
      const place = JSON.stringify([index, title, rationale]);
      const section = kept(sections, place, () => new Section(title, rationale));
      const items = [...new Set(storyIds)]
        .flatMap((id) => wanted.get(id) ?? [])
        .map((story) => ({
          card: cardFor(place, story),
          canFold: !isAllUnchanged && isUnchanged(drawings[story.id]) && story.comments.length === 0,
        }));
      section.update(items);
      return (items.length > 0 || !only) && section.element;
    });
    return [groups.length > 0 && causes, ...shown];
  };
}
