// Lists the causes of a review's changes, each with a button that approves its stories.
/** @import { Pictures, ReviewStory } from "../review.d.ts" */

import { counted, h } from "./dom.js";
import { isApprovable, isApproved, isUnchanged } from "./review-card.js";
import { attempt } from "./widgets.js";

const NO_CHANGE = "No visible change";

/**
 * @typedef {object} CauseGroup
 * @property {string[]} causes Those that all of its stories have, of which the first names it.
 * @property {string[]} storyIds
 * @property {Record<string, string | null>} ready The pixels of the stories that wait, and have no other change.
 * @property {number} waiting How many are not approved.
 */

/** @param {ReviewStory[]} stories @param {Pictures["drawings"]} drawings @returns {CauseGroup[]} */
export function causeGroups(stories, drawings) {
  const explained = stories.flatMap((story) => {
    const drawing = drawings[story.id];
    const changed = drawing?.looks.filter(({ verdict }) => verdict === "changed") ?? [];
    const causes = isUnchanged(drawing) ? [NO_CHANGE] : changed.flatMap((look) => look.causes);
    return drawing && causes.length > 0 ? [{ story, drawing, causes }] : [];
  });
  const groups = [...Map.groupBy(explained, ({ causes }) => causes[0]).values()].map((members) => {
    const shared = new Set(members[0].causes.filter((cause) => members.every(({ causes }) => causes.includes(cause))));
    const waiting = members.filter(({ story }) => !isApproved(story));
    const ready = waiting.filter(({ story, drawing, causes }) => {
      const isPlain = drawing.looks.every((look) => /changed|identical/.test(look.verdict) && !look.newErrors[0]);
      return isPlain && isApprovable(story, drawing) && causes.every((cause) => shared.has(cause));
    });
    return {
      causes: [...shared],
      storyIds: members.map(({ story }) => story.id),
      ready: Object.fromEntries(ready.map(({ story, drawing }) => [story.id, drawing.pixels ?? null])),
      waiting: waiting.length,
    };
  });
  const weight = (/** @type {CauseGroup} */ { causes, storyIds }) => (causes[0] === NO_CHANGE ? 0 : storyIds.length);
  return groups.sort((one, other) => weight(other) - weight(one));
}

export class CauseRow {
  /** @type {CauseGroup["ready"]} */
  #ready = {};
  #about = h("span", { class: "muted" });

  /** @param {string} cause @param {() => void} choose @param {(stories: CauseGroup["ready"]) => Promise<unknown>} approve */
  constructor(cause, choose, approve) {
    this.name = h("button", { class: "about", title: "Show only its stories", onclick: choose }, cause);
    this.approve = h("button", { class: "approve", onclick: attempt(() => approve(this.#ready)) });
    this.element = h("li", { class: "head" }, h("div", {}, this.name, this.#about), this.approve);
  }

  /** @param {CauseGroup} group @param {boolean} isChosen */
  update({ causes, storyIds, ready, waiting }, isChosen) {
    const count = Object.keys(ready).length;
    const facts = [
      causes.length > 1 && `With ${causes.slice(1).join("; ")}.`,
      `In ${counted(storyIds.length, "story", "stories")}.`,
      waiting > count && `${counted(waiting - count, "needs a look of its", "need a look of their")} own.`,
    ];
    this.#ready = ready;
    this.#about.textContent = facts.filter(Boolean).join(" ");
    this.name.ariaPressed = String(isChosen);
    const text = waiting === 0 ? "All approved" : `Approve ${counted(count, "story", "stories")}`;
    if (this.approve.textContent !== text) this.approve.textContent = text;
    this.approve.disabled = count === 0;
    this.approve.classList.toggle("done", waiting === 0);
  }
}
