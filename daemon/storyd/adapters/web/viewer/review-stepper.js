// One story at a time. Which one belongs to this tab, in its address.
/** @import { Review, ReviewStory } from "../review.d.ts" */
/** @import { StoryCard } from "./review-card.js" */

import { emphasised, h, region, show } from "./dom.js";

const KEYS = [
  ["← →", "move"],
  ["A", "approve"],
  ["C", "comment"],
  ["M", "next way to compare"],
  ["Esc", "all stories"],
];

/**
 * @param {() => ReviewStory[]} stories
 * @param {(story: ReviewStory) => StoryCard} cardFor
 * @param {() => void} nextMode
 * @param {() => void} render
 */
export function makeStepper(stories, cardFor, nextMode, render) {
  const position = h("span", { class: "muted", role: "status" });
  const previous = h("button", { onclick: () => step(-1), "data-repeats": "" }, "Previous");
  const next = h("button", { onclick: () => step(1), "data-repeats": "" }, "Next");
  const back = h("button", { onclick: () => open(undefined) }, "All stories");
  const controls = h("div", { class: "head stepper" }, back, position, previous, next);
  const about = region(h("div", { class: "collection" }));
  const single = h("ul", { class: "stories single", tabindex: -1 });
  const keys = KEYS.map(([key, effect]) => h("span", {}, h("kbd", {}, key), ` ${effect}`));
  const legend = h("p", { class: "keys muted" }, ...keys);

  /** The place of the story that fills the page, or -1. */
  const index = () => stories().findIndex(({ id }) => id === new URLSearchParams(location.search).get("story"));

  /** Takes the focus from a control that would keep the keys. */
  function takeKeys() {
    if (index() >= 0) single.focus({ preventScroll: true });
  }

  /** @param {string | undefined} id */
  function open(id) {
    const left = stories()[index()];
    history.pushState(null, "", id ? `?${new URLSearchParams({ story: id })}` : location.pathname);
    render();
    if (id) {
      single.closest("main")?.scrollTo(0, 0);
      if (document.activeElement === document.body) takeKeys();
    } else if (left) {
      const card = document.querySelector(`[data-story="${CSS.escape(left.id)}"]`);
      card?.scrollIntoView({ block: "center" });
      card?.querySelector("button")?.focus({ preventScroll: true });
    }
  }

  /** @param {number} by */
  function step(by) {
    const story = stories()[index() + by];
    if (story) open(story.id);
  }

  /** @type {Record<string, ((card: StoryCard) => void) | undefined>} */
  const commands = {
    arrowleft: () => step(-1),
    arrowright: () => step(1),
    escape: () => open(undefined),
    a: (card) => card.approve.click(),
    c: (card) => card.composer.field.focus(),
    m: nextMode,
  };

  addEventListener("popstate", render);
  addEventListener("keydown", (event) => {
    const { key, target, repeat } = event;
    const [story, command] = [stories()[index()], commands[key.toLowerCase()]];
    if (!story || !command || event.defaultPrevented || event.isComposing) return;
    if (event.ctrlKey || event.metaKey || event.altKey || (repeat && !key.startsWith("Arrow"))) return;
    if (target instanceof HTMLTextAreaElement && key === "Escape") return takeKeys();
    const isTyping = target instanceof HTMLTextAreaElement && (target.value !== "" || !key.startsWith("Arrow"));
    if (isTyping || (target instanceof HTMLInputElement && key.startsWith("Arrow"))) return;
    event.preventDefault();
    command(cardFor(story));
  });
  // These use the arrow keys themselves, which someone who came with the pointer does not expect.
  addEventListener("click", ({ target, detail }) => {
    if (detail > 0 && target instanceof Element && target.closest("[role=radio], [type=range]")) takeKeys();
  });

  return {
    controls,
    open,
    takeKeys,
    /** @type {() => ReviewStory | undefined} */
    story: () => stories()[index()],

    /** @param {Review} review @param {ReviewStory} story */
    view({ title, collections }, story) {
      const collection = collections.find(({ storyIds }) => storyIds.includes(story.id));
      const text = `Story ${index() + 1} of ${stories().length}`;
      if (position.textContent !== text) position.textContent = text;
      previous.ariaDisabled = String(index() === 0);
      next.ariaDisabled = String(index() === stories().length - 1);
      show(single, cardFor(story).element);
      about.update([title, collection], () => [
        h("h1", {}, collection?.title || title || "Review"),
        h("p", { class: "prose" }, ...emphasised(collection?.rationale ?? "")),
        legend,
      ]);
      return [about.element, single];
    },
  };
}
