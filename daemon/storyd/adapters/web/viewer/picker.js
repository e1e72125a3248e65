// The dialog in which a block, an icon or a token is searched for and chosen.
/** @import { Offer, Preview } from "../protocol.d.ts" */
/** @import { makeStorybook } from "./storybook.js" */

import { emphasised, h, show } from "./dom.js";
import { makeStage } from "./stage.js";

const DEVICE = { name: "Palette", width: 400 };

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {(words: string) => Promise<{ offers: Offer[], preview?: Preview }>} search Its preview has a cell for each offer.
 * @property {(offer: Offer) => Promise<Preview>} [preview]
 * @property {boolean} [hasPreview]
 * @property {HTMLElement} [extra]
 */

/** @param {Offer} offer @param {number} index */
function offerView({ title, detail, color }, index) {
  const swatch = color && h("span", { class: "swatch" });
  if (swatch) swatch.style.backgroundColor = color;
  const parts = [swatch, h("strong", {}, title), h("span", { class: "muted" }, detail)];
  return h("li", { role: "option", id: `offer-${index}`, "aria-selected": false }, ...parts);
}

/** @param {ReturnType<typeof makeStorybook>} storybook @param {() => Record<string, unknown>} globals */
export function makePicker(storybook, globals) {
  /** @type {Question | undefined} */
  let question;
  /** @type {Offer[]} */
  let offers = [];
  /** @type {{ job: import("../protocol.d.ts").Job, isGrid: boolean } | undefined} */
  let drawn;
  let active = 0;
  /** @type {Promise<void>} */
  let searching = Promise.resolve();
  /** @type {(offer: Offer | undefined) => void} */
  let answer = () => {};

  const title = h("h2", { id: "picker-title" });
  const input = h("input", {
    role: "combobox",
    "aria-label": "Search",
    "aria-controls": "offers",
    "aria-expanded": true,
    placeholder: "Search",
    autocomplete: "off",
  });
  const list = h("ul", { role: "listbox", id: "offers", "aria-labelledby": title.id, tabindex: -1 });
  const status = h("p", { class: "hint", role: "status" });
  const extra = h("div");
  const stage = makeStage(storybook, hear, () => {});
  const preview = h("div", { class: "preview" }, stage.element);
  const close = h("button", { class: "quiet", onclick: () => end(undefined) }, "Cancel");
  const head = h("div", { class: "head" }, title, extra, close);
  const element = h(
    "dialog",
    { class: "picker", "aria-labelledby": title.id },
    head,
    input,
    h("div", { class: "results" }, list, preview),
    status,
  );

  /** @param {Offer | undefined} offer */
  function end(offer) {
    question = undefined;
    element.close();
    answer(offer);
  }

  /** @param {import("../protocol.d.ts").FromFrame} message */
  function hear(message) {
    const cell =
      drawn?.isGrid && "path" in message ? /^\/pages\/0\/tree\/0\/children\/(\d+)/.exec(message.path ?? "") : null;
    if (cell && message.type === "hover") activate(Number(cell[1]));
    else if (message.type === "pick" && (cell || !drawn?.isGrid)) end(offers[cell ? Number(cell[1]) : active]);
    else if (message.type === "key" && message.key === "Escape") end(undefined);
  }

  /** @param {Preview | undefined} given @param {boolean} isGrid */
  function draw(given, isGrid) {
    if (given?.page) drawn = { job: { page: given.page, components: given.components, globals: globals() }, isGrid };
    const outlines = drawn?.isGrid ? [{ path: `/pages/0/tree/0/children/${active}`, label: "", kind: "" }] : [];
    stage.update({ devices: [DEVICE], job: drawn?.job, pins: [], outlines, mode: "edit" });
  }

  /** @param {number} index */
  async function activate(index) {
    const [asked, offer] = [question, offers[index]];
    active = index;
    for (const [number, item] of [...list.children].entries()) item.ariaSelected = String(number === index);
    list.children[index]?.scrollIntoView({ block: "nearest" });
    if (offer) input.setAttribute("aria-activedescendant", `offer-${index}`);
    else input.removeAttribute("aria-activedescendant");
    if (drawn?.isGrid) draw(undefined, true);
    const found = offer && (await asked?.preview?.(offer).catch(() => undefined));
    if (!found || asked !== question || offer !== offers[active]) return;
    draw(found, false);
    show(status, ...emphasised(found.problem ?? ""));
  }

  /** One search at a time, and then only for what the field holds by then. */
  function search() {
    const [asked, words] = [question, input.value];
    const isWanted = () => asked === question && words === input.value;
    searching = searching.then(async () => {
      if (!asked || !isWanted()) return;
      const found = await asked
        .search(words)
        .catch((error) => ({ offers: [], preview: undefined, problem: error.message }));
      if (!isWanted()) return;
      offers = found.offers;
      show(list, ...offers.map(offerView));
      list.hidden = offers.length === 0;
      status.textContent = "problem" in found ? found.problem : offers.length === 0 ? "Nothing matches." : "";
      if (found.preview) draw(found.preview, true);
      activate(0);
    });
  }

  input.addEventListener("input", search);
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && offers.length > 0) activate((active + step + offers.length) % offers.length);
    else if (event.key === "Enter" && !event.isComposing)
      searching.then(() => offers[active] && question && end(offers[active]));
    else return;
    event.preventDefault();
  });
  const indexAt = (/** @type {Event} */ { target }) =>
    [...list.children].findIndex((item) => item.contains(/** @type {Node} */ (target)));
  list.addEventListener("pointermove", (event) => ![-1, active].includes(indexAt(event)) && activate(indexAt(event)));
  list.addEventListener("click", (event) => indexAt(event) >= 0 && end(offers[indexAt(event)]));
  element.addEventListener("cancel", () => end(undefined));
  // The page's own shortcuts are not for here.
  element.addEventListener("keydown", (event) => event.stopPropagation());

  return {
    element,
    reload: stage.reload,

    /** @param {Question} given @returns {Promise<Offer | undefined>} */
    ask(given) {
      [question, offers, title.textContent, input.value] = [given, [], given.title, ""];
      [preview.hidden, list.hidden, status.textContent] = [!given.hasPreview, true, "Searching"];
      show(extra, given.extra);
      element.showModal();
      input.focus();
      search();
      return new Promise((resolve) => (answer = resolve));
    },
  };
}
