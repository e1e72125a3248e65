// The widget for one prop. What is being typed into it outlives every update.
/** @import { Control } from "../protocol.d.ts" */

import { h, show } from "./dom.js";
import { symbolButton } from "./symbols.js";

const NUMBER = /^-?(\d+\.?\d*|\.\d+)$/;

/**
 * Each starts an edit, and gives the function that saves it. `undefined` unsets the prop.
 * @typedef {(value: unknown) => Promise<boolean>} Save
 * @typedef {object} FieldHooks
 * @property {Save} save Saves at once.
 * @property {() => Save} begin For typing: it refuses to save over what someone else has written since.
 * @property {(present: string) => Promise<string | undefined>} pickToken
 * @property {() => void} pickIcon
 * @property {() => { id: string, title: string }[]} pages
 */
/** @typedef {{ element: HTMLElement, update: (value: unknown, fallback: unknown) => void }} Field */

/** @param {unknown} value */
function written(value) {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

/** @param {string} id @param {FieldHooks} on @returns {Field} */
function switchField(id, on) {
  const element = h("input", { id, type: "checkbox", role: "switch" });
  let saved = false;
  element.addEventListener("change", async () => {
    if (!(await on.save(element.checked))) element.checked = saved;
  });
  return {
    element,
    update(value, fallback) {
      const now = (value ?? fallback) === true;
      if (now !== saved) element.checked = saved = now;
    },
  };
}

/**
 * @param {string} id @param {() => [unknown, string][]} listed Each value with its label. @param {FieldHooks} on
 * @param {() => void} [other] For a last item, where any other value will do too.
 * @returns {Field}
 */
function menuField(id, listed, on, other) {
  const element = h("select", { id });
  /** @type {[unknown, string][]} */
  let items = [];
  let saved = -1;
  element.addEventListener("change", async () => {
    const item = items[element.selectedIndex];
    if (!item) other?.();
    if (!item || !(await on.save(item[0]))) element.selectedIndex = saved;
  });
  return {
    element,
    update(value, fallback) {
      /** @type {[unknown, string][]} */
      const now = [[undefined, fallback === undefined ? "Not set" : `Default (${written(fallback)})`], ...listed()];
      if (!now.some(([item]) => item === value)) now.push([value, written(value)]);
      const index = now.findIndex(([item]) => item === value);
      if (JSON.stringify(now) === JSON.stringify(items) && index === saved) return;
      if (JSON.stringify(now) !== JSON.stringify(items)) {
        show(element, ...now.map(([, label]) => h("option", {}, label)), other && h("option", {}, "Other…"));
      }
      [items, saved, element.selectedIndex] = [now, index, index];
      element.classList.toggle("unset", value === undefined);
    },
  };
}

/** What a typed text means for a prop. It throws for JSON that is broken. @param {string} text @param {Control} control */
function parsed(text, { takes, choices, isRequired }) {
  const bare = text.trim();
  if (bare === "") return isRequired && takes.includes("string") ? text : undefined;
  const choice = choices.find((item) => String(item) === bare);
  if (choice !== undefined) return choice;
  if (takes.includes("number") && NUMBER.test(bare)) return Number(bare);
  if (takes.includes("boolean") && (bare === "true" || bare === "false")) return bare === "true";
  return takes.includes("json") && /^[[{]/.test(bare) ? JSON.parse(bare) : text;
}

/** @param {string} id @param {Control} control @param {FieldHooks} on @returns {Field & { isSettled: () => boolean }} */
function typedField(id, control, on) {
  const { takes, choices } = control;
  const isNumber = takes.join() === "number" && choices.length === 0;
  const isJson = takes.includes("json") && !takes.includes("string");
  const input = isNumber ? h("input", { id, type: "number", step: "any" }) : h("textarea", { id, rows: 1 });
  Object.assign(input, { autocomplete: "off", spellcheck: takes.includes("nodes"), className: isJson ? "code" : "" });
  const problem = h("p", { class: "problem", role: "alert" });
  let saved = "";
  /** Set while the field holds something that is not saved. @type {Save | undefined} */
  let save;
  let sent = "";
  let savesUnderWay = 0;

  function settle() {
    [save, input.value, input.ariaInvalid] = [undefined, saved, null];
    show(problem);
  }

  async function commit() {
    const text = input.value;
    if (!save || text === sent) return;
    if (text === saved && !input.validity.badInput) return settle();
    sent = text;
    savesUnderWay += 1;
    try {
      if (input.validity.badInput) throw new Error("This is not a number.");
      const isSaved = await save(parsed(text, control));
      if (input.value !== text) save = isSaved ? on.begin() : save;
      else if (isSaved) settle();
      else input.ariaInvalid = "true";
    } catch (error) {
      input.ariaInvalid = "true";
      show(problem, `Not saved. ${/** @type {Error} */ (error).message}`);
    }
    savesUnderWay -= 1;
  }

  input.addEventListener("input", () => {
    [save, sent] = [save ?? on.begin(), "\0"];
    show(problem);
  });
  for (const name of ["change", "blur"]) input.addEventListener(name, commit);
  input.addEventListener("keydown", (given) => {
    const event = /** @type {KeyboardEvent} */ (given);
    // Escape cannot take back what is on its way, so it leaves the field.
    const isOnItsWay = savesUnderWay > 0 && input.value === sent;
    if (event.key === "Escape" && save && !isOnItsWay) settle();
    else if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    if (input.ariaInvalid) sent = "\0";
    event.preventDefault();
    event.stopPropagation();
    commit();
  });

  return {
    element: h("div", {}, input, problem),
    isSettled: () => !save,
    update(value, fallback) {
      saved = isJson && value !== undefined ? JSON.stringify(value, null, 1) : written(value);
      input.placeholder = written(fallback);
      if (input.value === saved) [save, input.ariaInvalid] = [undefined, null];
      else if (!save) input.value = saved;
    },
  };
}

/** A menu of the usual values, which gives way to a text field for any other. @param {string} id @param {Control} control @param {FieldHooks} on @returns {Field} */
function openMenuField(id, control, on) {
  const element = h("div");
  const typed = typedField(id, control, on);
  const menu = menuField(
    id,
    () => control.choices.map((value) => [value, String(value)]),
    on,
    () => {
      show(element, typed.element);
      typed.element.querySelector("textarea")?.select();
      typed.element.querySelector("textarea")?.focus();
    },
  );
  let isUsual = true;
  const choose = () => element.contains(document.activeElement) || show(element, (isUsual ? menu : typed).element);
  // What has not been saved stays in view.
  element.addEventListener("focusout", () => setTimeout(() => typed.isSettled() && choose()));
  return {
    element,
    update(value, fallback) {
      isUsual = value === undefined || control.choices.some((choice) => choice === value);
      for (const field of [menu, typed]) field.update(value, fallback);
      if (typed.isSettled()) choose();
    },
  };
}

/** @param {Field} field @param {Control} control @param {FieldHooks} on @returns {Field} */
function withTokens(field, control, on) {
  let present = "";
  const button = symbolButton("token", `Choose a token for ${control.at.join(".")}`, async () => {
    const value = await on.pickToken(present);
    if (value !== undefined) on.save(parsed(value, control));
  });
  return {
    element: h("div", { class: "with-button" }, field.element, button),
    update(value, fallback) {
      present = written(value);
      field.update(value, fallback);
    },
  };
}

/** @param {string} id @param {FieldHooks} on @returns {Field} */
function iconField(id, on) {
  const element = h("button", { id, class: "choose", "aria-haspopup": "dialog", onclick: on.pickIcon });
  return {
    element,
    update(value) {
      element.textContent = value === undefined ? "Choose an icon" : String(value);
      element.classList.toggle("unset", value === undefined);
    },
  };
}

/** A value that is worked out. @param {string} id @returns {Field} */
export function lockedField(id) {
  const element = h("output", { id, class: "computed" });
  return { element, update: (value) => (element.textContent = String(value)) };
}

/** @param {string} id @param {Control} control @param {FieldHooks} on @returns {Field} */
export function fieldFor(id, control, on) {
  const { takes, choices } = control;
  if (takes.includes("icon") || takes.includes("component")) return iconField(id, on);
  if (takes.join() === "link")
    return menuField(id, () => on.pages().map((page) => [`page:${page.id}`, `Go to ${page.title}`]), on);
  if (takes.join() === "boolean" && choices.length === 0) return switchField(id, on);
  if (takes.every((kind) => kind === "boolean")) {
    const values = [...choices, ...(takes.length > 0 ? [true, false] : [])];
    return menuField(id, () => values.map((value) => [value, String(value)]), on);
  }
  const links = takes.includes("link") ? on.pages().map((page) => `page:${page.id}`) : [];
  const open = { ...control, choices: [...choices, ...links] };
  const field = open.choices.length > 0 ? openMenuField(id, open, on) : typedField(id, open, on);
  return control.tokens ? withTokens(field, open, on) : field;
}
