// A menu for each of the project's toolbar globals.
/** @import { GlobalChoice } from "../protocol.d.ts" */

import { h, kept, show } from "./dom.js";

/** @param {(name: string, value: unknown) => void} choose */
export function makeGlobals(choose) {
  const element = h("div", { class: "globals" });
  /** @type {Map<string, { label: HTMLElement, menu: HTMLSelectElement }>} */
  const menus = new Map();

  /** @param {GlobalChoice} choice */
  function menuFor({ name, title, items }) {
    const menu = h("select", {}, ...items.map((item) => h("option", {}, String(item.title))));
    menu.addEventListener("change", () => choose(name, items[menu.selectedIndex].value));
    return { label: h("label", {}, String(title), menu), menu };
  }

  return {
    element,

    /** @param {GlobalChoice[]} choices @param {Record<string, unknown>} values */
    update(choices, values) {
      const labels = choices.map((choice) => {
        const { label, menu } = kept(menus, JSON.stringify(choice), () => menuFor(choice));
        const value = JSON.stringify(values[choice.name] ?? choice.value);
        menu.selectedIndex = choice.items.findIndex((item) => JSON.stringify(item.value) === value);
        return label;
      });
      show(element, ...labels);
    },
  };
}
