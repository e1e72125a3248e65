// /review. The daemon owns the review; which story is being looked at belongs to this tab, in its address.
/** @import { Review, Reviews, ReviewStory } from "../protocol.d.ts" */

import { call, follow } from "./api.js";
import { counted, emphasised, h, isTyping, kept, show, when } from "./dom.js";
import { makePastReviews } from "./past.js";
import { showRefusal } from "./refusal.js";
import { projectFrame } from "./frames.js";
import { makeStorybook } from "./storybook.js";
import { attempt, composer, messageView, notice } from "./widgets.js";

const MOST_FILES = 8;

/** @typedef {ReturnType<typeof makeStorybook>} Storybook */

/** @param {string[]} paths */
function fileList(paths) {
  const rest = paths.length - MOST_FILES;
  return [...paths.slice(0, MOST_FILES).map((path) => h("code", {}, path)), rest > 0 && `and ${rest} more`];
}

/** @param {Review | null} pending */
function carriedOver(pending) {
  return pending?.updates ? ". It keeps the verdicts that still hold." : ". It starts with no verdicts.";
}

/** @param {Review} review */
function branchLabel({ branch, checkedOut }) {
  return checkedOut ? `Made on ${branch}, but ${checkedOut} is checked out` : `On ${branch}`;
}

class StoryCard {
  isApproved = false;
  /** @type {HTMLElement | undefined} */
  frame;
  #screen = h("div", { class: "story-screen" });
  #comments = h("div");
  #name = h("h3");

  /** @param {string} id @param {Storybook} storybook @param {(feedback: object) => Promise<unknown>} give @param {() => void} enlarge */
  constructor(id, storybook, give, enlarge) {
    this.storybook = storybook;
    this.open = h("button", { class: "about", onclick: enlarge });
    this.approve = h("button", { class: "approve", onclick: attempt(() => give({ approved: !this.isApproved })) });
    const { element } = composer({
      draft: `review ${id}`,
      label: "Comment",
      action: "Send",
      send: (comment) => give({ comment }),
    });
    this.#name.append(this.open);
    const head = h("div", { class: "head" }, this.#name, this.approve);
    this.element = h(
      "li",
      { class: "story" },
      this.#screen,
      h("div", { class: "verdict" }, head, this.#comments, element),
    );
  }

  /** @param {ReviewStory} story */
  update({ id, title, name, missing, approved, changedSinceApproval, comments }) {
    this.isApproved = approved && !changedSinceApproval;
    show(this.open, h("span", {}, name ?? id), h("span", { class: "muted" }, title));
    this.approve.textContent = changedSinceApproval ? "Approve again" : approved ? "Approved" : "Approve";
    this.approve.disabled = Boolean(missing);
    this.approve.ariaPressed = String(this.isApproved);
    show(this.#comments, ...comments.map((comment) => messageView(comment, "Comment")));
    if (this.storybook.isUp()) this.frame ??= projectFrame(`${title}: ${name}`, this.storybook.frameUrl(id));
    show(this.#screen, missing ? h("p", { class: "hint" }, "This story no longer exists.") : this.frame);
  }
}

/** @param {HTMLElement} main */
export function reviewPage(main) {
  /** @type {Reviews | undefined} */
  let state;
  /** @type {Map<string, StoryCard>} */
  const cards = new Map();
  /** @type {Map<string, { element: HTMLElement, list: HTMLElement }>} */
  const sections = new Map();
  const storybook = makeStorybook(() => {
    for (const card of cards.values()) card.frame = undefined;
    render();
  });
  let config = "";

  /** The index of the story that fills the page in review mode, or -1. */
  const focusedIndex = () =>
    state?.current?.stories.findIndex(({ id }) => id === new URLSearchParams(location.search).get("story")) ?? -1;

  /** @param {string | undefined} id */
  function focusOn(id) {
    history.pushState(null, "", id ? `?${new URLSearchParams({ story: id })}` : location.pathname);
    render();
  }

  /** @param {number} by */
  function step(by) {
    const next = state?.current?.stories[focusedIndex() + by];
    if (next) focusOn(next.id);
  }

  /** @param {string} place @param {ReviewStory} story */
  function cardFor(place, story) {
    const give = (/** @type {object} */ feedback) =>
      call("POST", "/review/feedback", { id: state?.current?.id, storyId: story.id, ...feedback });
    const card = kept(
      cards,
      `${place} ${story.id}`,
      () => new StoryCard(story.id, storybook, give, () => focusOn(story.id)),
    );
    card.update(story);
    return card.element;
  }

  /** @param {Review} review */
  function overview({ collections, stories }) {
    const byId = new Map(stories.map((story) => [story.id, story]));
    return collections.map(({ title, rationale, storyIds }, index) => {
      const key = JSON.stringify([index, title, rationale]);
      const { element, list } = kept(sections, key, () => {
        const made = h("ul", { class: "stories" });
        return {
          element: h(
            "section",
            {},
            h("h2", {}, title || "Stories"),
            h("p", { class: "prose" }, ...emphasised(rationale)),
            made,
          ),
          list: made,
        };
      });
      show(list, ...[...new Set(storyIds)].map((id) => cardFor(key, /** @type {ReviewStory} */ (byId.get(id)))));
      return element;
    });
  }

  const dismiss = attempt(async () => {
    const hasVerdicts = state?.current?.stories.some(({ approved, comments }) => approved || comments.length > 0);
    if (!hasVerdicts || confirm("Dismiss the review? Its approvals and comments stay under Earlier reviews."))
      await call("POST", "/review/dismiss");
  });
  const acceptUpdate = attempt(() => call("POST", "/review/accept", { id: state?.pending?.id }));
  const accept = h("button", { class: "primary", onclick: acceptUpdate }, "Accept update");
  const pendingText = h("p");
  const pendingBanner = h("div", { class: "banner accent", role: "status" }, pendingText, accept);
  const staleBanner = h("div", { class: "banner warning", role: "status" });
  const title = h("h1");
  const start = h("button", { class: "primary", onclick: () => step(1) }, "Step through");
  const head = h("div", { class: "head" }, title, h("button", { onclick: dismiss }, "Dismiss"), start);
  const position = h("span", { class: "muted", role: "status" });
  const stepper = h(
    "div",
    { class: "head" },
    h("button", { onclick: () => focusOn(undefined) }, "All stories"),
    position,
    h("button", { onclick: () => step(-1) }, "Previous"),
    h("button", { onclick: () => step(1) }, "Next"),
  );
  const single = h("ul", { class: "stories single" });
  const view = h("div", { class: "sheet review" });
  const pastReviews = makePastReviews();

  function render() {
    if (!state) return;
    const { current, pending } = state;
    const past = pastReviews(state.past ?? []);
    document.title = `${current?.title || "Review"} · storyd`;
    if (!current) {
      const hint = "When your agent calls `review create`, its stories appear here for you to approve.";
      show(view, notice("h1", "No review", hint), past);
      show(main, view);
      return;
    }
    const { stories } = current;
    title.textContent = current.title || "Review";
    start.disabled = stories.length === 0;
    show(pendingText, "A newer review is ready: ", h("strong", {}, pending?.title), carriedOver(pending));
    show(
      staleBanner,
      h(
        "p",
        { class: "chips" },
        h("strong", {}, "This review is stale."),
        current.staleFiles.length > 0 && "Changed since it was made:",
        ...fileList(current.staleFiles),
      ),
    );
    const index = focusedIndex();
    const approved = `${current.approvedCount} of ${counted(current.storyCount, "story", "stories")} approved`;
    let body;
    if (index < 0) {
      const facts = h(
        "p",
        { class: "chips muted" },
        h("span", { class: "chip" }, approved),
        when(current.createdAt),
        current.branch && h("span", { class: "chip" }, branchLabel(current)),
        ...fileList(current.changedFiles),
      );
      body = [
        head,
        h("p", { class: "prose" }, ...emphasised(current.description)),
        facts,
        storybook.status,
        ...overview(current),
        past,
      ];
    } else {
      const collection = current.collections.find(({ storyIds }) => storyIds.includes(stories[index].id));
      position.textContent = `Story ${index + 1} of ${stories.length}`;
      show(single, cardFor("single", stories[index]));
      const about = [
        h("h1", {}, collection?.title || title.textContent),
        h("p", { class: "prose" }, ...emphasised(collection?.rationale ?? "")),
      ];
      body = [stepper, ...about, storybook.status, single];
    }
    show(view, pending && pendingBanner, current.stale && staleBanner, ...body);
    show(main, view);
  }

  // With no review there is nothing to start Storybook for.
  const wakeStorybook = () => state?.current && config && storybook.check(config);

  addEventListener("popstate", render);
  addEventListener("keydown", (event) => {
    if (isTyping(event) || focusedIndex() < 0) return;
    if (event.key === "Escape") focusOn(undefined);
    else if (event.key === "ArrowRight" || event.key === "ArrowLeft") step(event.key === "ArrowRight" ? 1 : -1);
  });
  follow(() => "/review/events", {
    state(given) {
      const hadReview = Boolean(state?.current);
      state = given;
      if (!hadReview) wakeStorybook();
      render();
    },
    storybook(given) {
      config = given.config;
      wakeStorybook();
    },
    failure({ error }) {
      state = undefined;
      showRefusal(main, error);
    },
  });
}
