// The page that `stories diff --report` writes. Its data is in the page, and its pictures are beside it.
/** @import { Report, Subject } from "../review.d.ts" */

import { findingsOf, makeModes, mark, nameOf, picturesOf, widthOf } from "./comparison.js";
import { byId, counted, h, show } from "./dom.js";

/** @type {Report} */
const report = JSON.parse(byId("data").textContent);

/** @param {Report["sections"][number]["cards"][number]} card @param {string} cause */
function cardView({ subject: { title, name }, look }, cause) {
  const heading = h("h3", {}, ...nameOf(name, title));
  const card = h(
    "li",
    { class: "story" },
    h("div", { class: "head" }, heading, mark(look)),
    picturesOf(look, `${title}: ${name}`, (file) => `pictures/${file}`),
    h("div", { class: "findings" }, ...findingsOf(look, cause)),
  );
  card.style.setProperty("--wanted", `${widthOf([look])}px`);
  return card;
}

/** @param {Report["sections"][number]} section @param {number} index */
function sectionView({ title, cards }, index) {
  return h(
    "section",
    { id: `group-${index}` },
    h("h2", {}, title, " ", storyCount(cards)),
    h("ul", { class: "stories" }, ...cards.map((card) => cardView(card, title))),
  );
}

/** @param {{ subject: Subject }[]} cards */
function storyCount(cards) {
  const count = new Set(cards.map(({ subject }) => subject.id)).size;
  return h("span", { class: "chip" }, counted(count, "story", "stories"));
}

/** @param {Subject[]} subjects @param {string} what */
function folded(subjects, what) {
  if (subjects.length === 0) return null;
  const items = subjects.map(({ title, name }) => h("li", {}, ...nameOf(name, title)));
  const summary = h("summary", {}, `${counted(subjects.length, "story", "stories")} ${what}`);
  return h("details", { class: "fold" }, summary, h("ul", { class: "names" }, ...items));
}

const { headline, commit, notCompared, sections, identical, skipped } = report;
const sheet = h("div", { class: "sheet compared" });
const contents = sections.map(({ title, cards }, index) =>
  h("li", {}, h("a", { href: `#group-${index}` }, title), " ", storyCount(cards)),
);
show(
  sheet,
  h("h1", {}, headline),
  h("p", { class: "muted" }, "Compared with ", h("code", { title: commit }, commit.slice(0, 7))),
  ...notCompared.map((sentence) => h("p", { class: "banner warning" }, sentence)),
  sections.length > 1 && h("nav", { "aria-label": "Groups" }, h("ul", { class: "contents" }, ...contents)),
  sections.length > 0 && h("div", { class: "pinned" }, makeModes(sheet).element),
  ...sections.map(sectionView),
  folded(identical, "with identical pixels"),
  folded(skipped, "with snapshots turned off"),
);
show(byId("main"), sheet);
