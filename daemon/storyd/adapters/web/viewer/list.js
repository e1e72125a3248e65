// /mockup: every mockup.

import { follow } from "./api.js";
import { counted, h, kept, show } from "./dom.js";
import { showRefusal } from "./refusal.js";
import { notice } from "./widgets.js";

/** @param {any} mockup */
function card(mockup) {
  const pages = mockup.pages.map((/** @type {any} */ page) => String(page.title ?? page.id));
  const chips = [
    h("span", { class: "chip" }, counted(pages.length, "page")),
    mockup.openAnnotations > 0 && h("span", { class: "chip accent" }, counted(mockup.openAnnotations, "open note")),
    mockup.errors.length > 0 && h("span", { class: "chip error" }, counted(mockup.errors.length, "error")),
  ];
  const title = String(mockup.title || mockup.name);
  const problems = [
    mockup.nameError,
    mockup.annotationsError && `annotations.json cannot be read. ${mockup.annotationsError}`,
  ];
  const made = h(
    mockup.nameError ? "div" : "a",
    { class: "card", href: !mockup.nameError && `/mockup/${encodeURIComponent(mockup.name)}` },
    h("h2", { title }, title),
    h("p", { class: "muted" }, pages.join(" · ") || "No pages yet"),
    h("p", { class: "chips" }, ...chips),
    ...problems.map((text) => text && h("p", { class: "problem" }, text)),
    h("code", {}, mockup.file),
  );
  return h("li", {}, made);
}

/** @param {HTMLElement} main */
export function listPage(main) {
  document.title = "Mockups · storyd";
  const cards = new Map();
  const list = h("ul", { class: "cards" });
  const view = h("div", { class: "sheet" }, h("h1", {}, "Mockups"), list);
  const hint =
    "Ask your agent to draft a screen with storyd, or write `mockups/NAME/spec.json`. It appears here at once.";
  show(main, notice("h1", "Checking the mockups", "The first check reads the types of the components that they use."));
  follow(() => "/mockup", {
    mockups(/** @type {{ mockups: object[] }} */ { mockups }) {
      show(list, ...mockups.map((mockup) => kept(cards, JSON.stringify(mockup), () => card(mockup))));
      show(main, mockups.length > 0 ? view : notice("h1", "No mockups yet", hint));
    },
    failure: ({ error }) => showRefusal(main, error),
  });
}
