// Which page of a mockup is on show, at which widths and with which globals, and the controls that choose them.
/** @import { GlobalChoice, Job } from "../protocol.d.ts" */
/** @import { OpenedMockup } from "./opened.js" */
/** @import { Device } from "./stage.js" */

import { h } from "./dom.js";
import { makeGlobals } from "./globals.js";
import { chooser } from "./widgets.js";

const WIDTHS = { desktop: "Desktop", phone: "Phone", both: "Both" };
const DESKTOP_WIDTH = 1024;
const PHONE = { name: "Phone", width: 375 };

/**
 * @param {string} base What the choices are stored under.
 * @param {OpenedMockup} opened
 * @param {(hasNewPage: boolean) => void} onChange
 * @param {string} [firstWidths]
 */
export function makeShowing(base, opened, onChange, firstWidths = "desktop") {
  /** @type {GlobalChoice[]} */
  let choices = [];
  /** @type {Record<string, unknown>} */
  const chosen = JSON.parse(sessionStorage.getItem(`globals ${base}`) ?? "{}");
  let chosenWidths = sessionStorage.getItem("widths") ?? firstWidths;
  /** @type {Job | undefined} */
  let job;

  function page() {
    return opened.pages.find(({ id }) => `#${id}` === location.hash) ?? opened.pages.at(0);
  }

  function redraw(hasNewPage = false) {
    const shown = page();
    if (shown && location.hash !== `#${shown.id}`) history.replaceState(null, "", `#${shown.id}`);
    job = shown && { page: shown, components: opened.state?.components, globals: { ...shown.globals, ...chosen } };
    onChange(hasNewPage);
  }

  /** @param {string | undefined} id */
  function goTo(id) {
    if (id === page()?.id || !opened.state?.pages.some((item) => item.id === id)) return;
    history.pushState(null, "", `#${id}`);
    redraw(true);
  }

  /** @returns {Device[]} */
  function devices() {
    const desktop = { name: "Desktop", width: page()?.width ?? DESKTOP_WIDTH };
    return { phone: [PHONE], both: [desktop, PHONE] }[chosenWidths] ?? [desktop];
  }

  const title = h("h1");
  const pages = chooser("tab", "Pages", goTo);
  const globals = makeGlobals((key, value) => {
    chosen[key] = value;
    sessionStorage.setItem(`globals ${base}`, JSON.stringify(chosen));
    redraw();
  });
  const widths = chooser("radio", "Width", (value) => {
    chosenWidths = value;
    sessionStorage.setItem("widths", value);
    onChange(false);
  });
  addEventListener("popstate", () => redraw(true));

  return {
    page,
    redraw,
    goTo,
    devices,
    job: () => job,

    /** @param {HTMLElement[]} more Other controls, at its end. */
    toolbar(...more) {
      const tools = h("div", { class: "tools" }, globals.element, widths.element, ...more);
      return h("div", { class: "toolbar" }, title, pages.element, tools);
    },

    /** @param {GlobalChoice[]} given The menus that the project's Storybook has. */
    offer(given) {
      choices = given;
      onChange(false);
    },

    /** What a note records of the moment. */
    context() {
      const all = [...choices.map(({ name, value }) => [name, value]), ...Object.entries(job?.globals ?? {})];
      const named = Object.fromEntries(all.filter(([, value]) => typeof value === "string"));
      return { page: page()?.id, width: devices()[0].width, globals: named };
    },

    /** @param {(page: string) => string} [badgeOf] */
    update(badgeOf = () => "") {
      title.title = title.textContent = opened.state?.title || opened.state?.name || "";
      document.title = `${title.textContent} · storyd`;
      pages.update(opened.state?.pages.map(({ id, title: text }) => [id, text, badgeOf(id)]) ?? [], page()?.id);
      pages.element.hidden = !page();
      widths.update(Object.entries(WIDTHS), chosenWidths);
      globals.update(choices, job?.globals ?? {});
    },
  };
}
