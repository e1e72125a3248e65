// One story of a review: its pictures, its verdict and its comments.
/** @import { Comment, Drawing, ReviewStory } from "../review.d.ts" */

import { pictureAddress } from "./api.js";
import { findingsOf, mark, nameOf, picturesOf, widthOf } from "./comparison.js";
import { h, kept, region, show } from "./dom.js";
import { draftName } from "./review-drafts.js";
import { attempt, composer, drafts, messageView, setDraft } from "./widgets.js";

/**
 * @typedef {object} Actions
 * @property {(feedback: object) => Promise<unknown>} give
 * @property {(pixels: string | null) => Promise<unknown>} approve
 * @property {() => void} enlarge
 * @property {() => void} redraw
 * @property {() => void} onSent
 *
 * @typedef {object} Surroundings
 * @property {string} storybookUrl
 * @property {boolean} hasIndexErrors
 * @property {string | undefined} drawErrorCode Why nothing is being drawn.
 */

/** @param {ReviewStory} story */
export function isApproved({ approved, changedSinceApproval }) {
  return approved && !changedSinceApproval;
}

/** Whether there are pictures of the story as it is now, and they may be approved. @param {ReviewStory} story @param {Drawing} [drawing] */
export function isApprovable({ missing, fault }, drawing) {
  return !missing && !fault && drawing !== undefined && !drawing.isOutdated && drawing.looks.length > 0;
}

/** @param {Drawing} [drawing] */
export function isUnchanged(drawing) {
  const looks = drawing?.looks ?? [];
  return looks.length > 0 && looks.every((look) => look.verdict === "identical" && !look.isBlank && !look.newErrors[0]);
}

/** What stands in for the pictures, if anything. @param {ReviewStory} story @param {Drawing | undefined} drawing @param {Surroundings} around */
function placeholder({ missing }, drawing, { hasIndexErrors, drawErrorCode }) {
  if (missing && hasIndexErrors) return "This story is not found, perhaps because of the error above.";
  if (missing) return "This story no longer exists.";
  if (drawing?.looks.length === 0) return "This story turns snapshots off. Open it in Storybook to judge it.";
  if (drawing) return undefined;
  if (drawErrorCode === "browser-missing") return "There is no picture. Open it in Storybook to judge it.";
  return drawErrorCode ? "Not drawn yet." : "Drawing…";
}

export class StoryCard {
  #isApproved = false;
  /** @type {string | null} */
  #pixels = null;
  #wasOpenedLive = false;
  #refresh = () => {};
  /** @type {Map<string, ReturnType<typeof composer>>} */
  #editors = new Map();
  /** @type {Map<string, HTMLElement>} */
  #messages = new Map();
  #title = region(h("button", { class: "about" }));
  #marks = region(h("span", { class: "chips" }));
  #screen = region(h("div", { class: "story-screen" }));
  #findings = region(h("div", { class: "findings" }));
  #comments = h("div");
  #live = h("a", { class: "live", target: "_blank", rel: "noreferrer" }, "Open in Storybook");

  /** @param {string} series @param {string} id @param {Actions} actions */
  constructor(series, id, actions) {
    this.series = series;
    this.id = id;
    this.actions = actions;
    const toggle = () => (this.#isApproved ? actions.give({ approved: false }) : actions.approve(this.#pixels));
    this.approve = h("button", { class: "approve", onclick: attempt(toggle) });
    this.composer = composer({
      draft: draftName(series, id),
      label: "Comment",
      action: "Send",
      send: (comment, key) => actions.give({ comment, key }).then(actions.onSent),
    });
    this.#title.element.addEventListener("click", actions.enlarge);
    for (const type of ["click", "auxclick"]) {
      this.#live.addEventListener(type, () => {
        this.#wasOpenedLive = true;
        this.#refresh();
      });
    }
    this.element = h(
      "li",
      { class: "story", "data-story": id },
      h("div", { class: "head" }, h("h3", {}, this.#title.element), this.#marks.element, this.approve),
      this.#screen.element,
      this.#findings.element,
      h("div", { class: "verdict" }, this.#comments, h("div", { class: "reply" }, this.composer.element, this.#live)),
    );
  }

  /** Whether moving or hiding it would interrupt someone. */
  get isInUse() {
    return this.element.contains(document.activeElement) || this.composer.field.value !== "";
  }

  /** @param {ReviewStory} story @param {Drawing | undefined} drawing @param {Surroundings} around */
  update(story, drawing, around) {
    this.#refresh = () => this.update(story, drawing, around);
    const { id, title, name, missing } = story;
    this.#title.update([name, title], () => nameOf(name ?? id, title));
    this.#live.hidden = Boolean(missing) || !around.storybookUrl;
    this.#live.href = `${around.storybookUrl}/?path=/story/${encodeURIComponent(id)}`;
    this.#showDrawing(`${title}: ${name}`, drawing, placeholder(story, drawing, around));
    this.#showApproval(story, drawing, around);
    show(this.#comments, ...story.comments.map((comment, position) => this.#commentView(comment, position)));
  }

  /** @param {string} name @param {Drawing | undefined} drawing @param {string | undefined} instead */
  #showDrawing(name, drawing, instead) {
    const looks = drawing?.looks ?? [];
    const isOutdated = Boolean(drawing?.isOutdated);
    this.element.classList.toggle("outdated", isOutdated);
    this.element.style.setProperty("--wanted", `${widthOf(looks)}px`);
    this.#marks.update([looks, isOutdated], () => {
      const marks = new Map(looks.map(mark).map((chip) => [chip.textContent, chip]));
      return isOutdated ? [h("span", { class: "chip" }, "Outdated")] : [...marks.values()];
    });
    this.#screen.update([looks, instead], () =>
      instead ? [h("p", { class: "hint" }, instead)] : looks.map((look) => picturesOf(look, name, pictureAddress)),
    );
    this.#findings.update(looks, () => {
      const all = looks.flatMap((look) => findingsOf(look)).filter((finding) => finding instanceof Element);
      const mayPass = looks.some(({ failure, isBlank, verdict }) => failure || isBlank || verdict === "unstable");
      const redraw = mayPass && h("button", { onclick: this.actions.redraw }, "Draw again");
      return [...new Map(all.map((finding) => [finding.textContent, finding])).values(), redraw];
    });
  }

  /** @param {ReviewStory} story @param {Drawing | undefined} drawing @param {Surroundings} around */
  #showApproval(story, drawing, { drawErrorCode }) {
    const isFresh = drawing !== undefined && !drawing.isOutdated;
    const cannotBePictured = isFresh ? drawing.looks.length === 0 : drawErrorCode === "browser-missing";
    const wasSeenLive = cannotBePictured && this.#wasOpenedLive && !story.missing;
    this.#isApproved = isApproved(story);
    this.#pixels = (isFresh && drawing.pixels) || null;
    const text = this.#isApproved ? "Approved" : story.approved ? "Approve again" : "Approve";
    if (this.approve.textContent !== text) this.approve.textContent = text;
    this.approve.disabled = !this.#isApproved && !wasSeenLive && !isApprovable(story, drawing);
    this.approve.ariaPressed = String(this.#isApproved);
  }

  /** @param {Comment} comment @param {number} position */
  #commentView(comment, position) {
    const draft = draftName(this.series, this.id, position);
    const editor = this.#editors.get(draft);
    if (drafts().has(draft) || editor?.element.contains(document.activeElement)) return this.#editor(position).element;
    return kept(this.#messages, JSON.stringify([position, comment]), () => {
      const edit = () => {
        const { field } = this.#editor(position);
        setDraft(draft, comment.text);
        this.#refresh();
        field.focus();
      };
      const view = messageView(comment, "Comment");
      const button = h("button", { class: "quiet", onclick: edit }, "Edit");
      view.querySelector(".byline")?.append(comment.editedAt ? "edited" : "", button);
      return view;
    });
  }

  /** @param {number} position */
  #editor(position) {
    const draft = draftName(this.series, this.id, position);
    const close = () => {
      setDraft(draft, "");
      this.composer.field.focus();
      this.#refresh();
      this.actions.onSent();
    };
    const send = (/** @type {string} */ comment) => this.actions.give({ comment, replaces: position }).then(close);
    return kept(this.#editors, draft, () => {
      const more = [h("button", { onclick: close }, "Cancel")];
      const made = composer({ draft, label: "Reword the comment", action: "Save", send, more });
      made.field.addEventListener("keydown", (event) => {
        if (event.key !== "Escape" || event.isComposing) return;
        event.preventDefault();
        close();
      });
      return made;
    });
  }
}
