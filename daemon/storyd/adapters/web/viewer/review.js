// /review. The daemon owns the review and its pictures, and every tab follows them.
/** @import { Pictures, Review, Reviews, ReviewStory } from "../review.d.ts" */

import { call, follow } from "./api.js";
import { makeModes } from "./comparison.js";
import { counted, emphasised, h, kept, region, show, when } from "./dom.js";
import { makePastReviews } from "./past.js";
import { showRefusal } from "./refusal.js";
import { fileList, makeBanners } from "./review-banners.js";
import { StoryCard } from "./review-card.js";
import { draftsOutside, draftsWarning, leftDraftsView } from "./review-drafts.js";
import { makeDrawing } from "./review-drawing.js";
import { makeOverview } from "./review-overview.js";
import { makeStepper } from "./review-stepper.js";
import { attempt, notice } from "./widgets.js";

const MOST_FILES = 8;

/** @param {Review} review */
function aboutView({ description, createdAt, branch, checkedOut, commit, changedFiles }) {
  const facts = [
    when(createdAt),
    branch && h("span", {}, checkedOut ? `Made on ${branch}, but ${checkedOut} is checked out` : `On ${branch}`),
    commit && h("span", { title: commit }, `Compared with ${commit.slice(0, 7)}`),
  ];
  return [
    h("p", { class: "prose" }, ...emphasised(description)),
    h("p", { class: "chips muted facts" }, ...facts, ...fileList(changedFiles, MOST_FILES)),
  ];
}

/** What Dismiss would do that its name does not say. @param {Review} current @param {Review | null} pending */
function dismissalQuestion(current, pending) {
  const hasVerdicts = current.stories.some(({ approved, comments }) => approved || comments.length > 0);
  const facts = [
    pending && `This also ends the newer review that waits, "${pending.title}". Decline update ends only that one.`,
    hasVerdicts && "Approvals and comments stay under Earlier reviews.",
    draftsWarning(current, null),
  ].filter(Boolean);
  return facts.length > 0 && [pending ? "Dismiss both reviews?" : "Dismiss the review?", ...facts].join("\n\n");
}

/** @param {HTMLElement} main */
export function reviewPage(main) {
  /** @type {Reviews | undefined} */
  let state;
  /** @type {Pictures} */
  let pictures = { drawings: {}, undrawn: [] };
  /** @type {Map<string, StoryCard>} */
  const cards = new Map();
  const view = h("div", { class: "sheet compared review" });
  const stories = () => state?.current?.stories ?? [];
  const modes = makeModes(view);
  const drawing = makeDrawing(() => [stepper.story()?.id ?? []].flat(), render);
  const stepper = makeStepper(stories, (story) => cardFor("single", story), modes.next, render);
  const overview = makeOverview(cardFor, approve, render);
  const banners = makeBanners(drawing);
  const pastReviews = makePastReviews();

  /** @param {Record<string, string | null>} seen The pixels of each story. */
  function approve(seen) {
    return call("POST", "/review/approve", { id: state?.current?.id, stories: seen });
  }

  /** @param {string} place @param {ReviewStory} story */
  function cardFor(place, story) {
    const { id } = story;
    const { series = "", indexErrors = [] } = state?.current ?? {};
    const { url, drawError, storybookError } = drawing.status;
    const make = () =>
      new StoryCard(series, id, {
        give: (feedback) => call("POST", "/review/feedback", { id: state?.current?.id, storyId: id, ...feedback }),
        approve: (pixels) => approve({ [id]: pixels }),
        enlarge: () => stepper.open(id),
        redraw: () => drawing.redraw([id]),
        onSent: stepper.takeKeys,
      });
    const card = kept(cards, `${series} ${place} ${id}`, make);
    const drawErrorCode = (storybookError ?? drawError)?.code;
    card.update(story, pictures.drawings[id], {
      storybookUrl: url,
      hasIndexErrors: indexErrors.length > 0,
      drawErrorCode,
    });
    return card;
  }

  const dismiss = attempt(async () => {
    if (!state?.current) return;
    const { current, pending } = state;
    const question = dismissalQuestion(current, pending);
    if (!question || confirm(question)) await call("POST", "/review/dismiss", { id: (pending ?? current).id });
  });
  const title = region(h("h1"));
  const start = h("button", { class: "primary", onclick: () => stepper.open(stories()[0].id) }, "Step through");
  const head = h("div", { class: "head" }, title.element, h("button", { onclick: dismiss }, "Dismiss"), start);
  const about = region(h("div", { class: "about-review" }));
  const progress = region(h("p", { class: "chips muted progress" }));
  const bar = h("div", { class: "bar" });
  const pinned = h("div", { class: "pinned" });
  const gaps = region(h("div", { class: "banner gaps" }));
  const leftDrafts = region(h("section", { class: "left-drafts" }));

  /** @param {Review} review */
  function progressView({ approvedCount, storyCount }) {
    const { url, drawError, storybookError } = drawing.status;
    const isAtWork = pictures.undrawn.length > 0 && !drawError && !storybookError;
    const work = isAtWork && (url ? `Drawing ${pictures.undrawn.length} more` : "Starting Storybook");
    const approved = `${approvedCount} of ${counted(storyCount, "story", "stories")} approved`;
    return progress.update([work, approved], () => [
      work && h("span", { class: "spinner" }),
      work,
      h("strong", {}, approved),
    ]);
  }

  /** What the pictures miss. */
  function gapsView() {
    const having = stories().filter(({ id }) => pictures.drawings[id]?.notCompared.length);
    const sentences = [...new Set(having.flatMap(({ id }) => pictures.drawings[id]?.notCompared ?? []))];
    const ids = having.map(({ id }) => id);
    const redraw = h("button", { onclick: () => drawing.redraw(ids) }, "Draw again");
    return ids.length > 0 && gaps.update([sentences, ids], () => [h("p", {}, sentences.join(" ")), redraw]);
  }

  /** @param {Review} current @param {Review | null} pending */
  function reviewView(current, pending) {
    const story = stepper.story();
    show(bar, story && stepper.controls, modes.element, progressView(current));
    show(pinned, banners(current, pending), bar);
    view.classList.toggle("stepping", story !== undefined);
    if (story) return [pinned, ...stepper.view(current, story)];
    const { description, createdAt, branch, checkedOut, commit, changedFiles } = current;
    title.update(current.title, () => [current.title || "Review"]);
    about.update([description, createdAt, branch, checkedOut, commit, changedFiles], () => aboutView(current));
    start.disabled = current.stories.length === 0;
    return [head, about.element, pinned, gapsView(), ...overview(current, pictures.drawings)];
  }

  function render() {
    if (!state) return;
    const { current, pending, past = [] } = state;
    const hint = "When your agent calls `review create`, its stories appear here for you to approve.";
    const left = draftsOutside(current);
    document.title = `${current?.title || "Review"} · storyd`;
    show(
      view,
      left.length > 0 && leftDrafts.update(left, () => leftDraftsView(left, render)),
      ...(current ? reviewView(current, pending) : [notice("h1", "No review", hint)]),
      !stepper.story() && pastReviews(past),
    );
    show(main, view);
  }

  follow(() => "/review/events", {
    pictures(given) {
      pictures = given;
      drawing.want(Boolean(state?.current), pictures.undrawn.length > 0);
      render();
    },
    state(given) {
      const wasBroken = Boolean(state?.current?.indexErrors.length);
      state = given;
      drawing.want(Boolean(state?.current), pictures.undrawn.length > 0);
      if (wasBroken && !state?.current?.indexErrors.length) drawing.retry();
      render();
    },
    // It comes with each new connection, and each edit to Storybook's config.
    storybook: drawing.retry,
    failure({ error }) {
      state = undefined;
      drawing.want(false, false);
      showRefusal(main, error);
    },
  });
}
