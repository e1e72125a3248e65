// The controls that several pages share.
/** @import { Message } from "../protocol.d.ts" */
/** @import { Content } from "./dom.js" */

import { byId, emphasised, h, kept, show, when } from "./dom.js";

const TOAST_MS = 5000;
/** A story may be shown in several places, each with a field for the same draft. @type {Map<string, HTMLTextAreaElement[]>} */
const fieldsByDraft = new Map();
let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  show(byId("toast"), h("span", {}, text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => show(byId("toast")), TOAST_MS);
}

/** A listener that shows its failure, and does nothing while it is still at work. @param {() => Promise<unknown>} action */
export function attempt(action) {
  let isBusy = false;
  return async () => {
    if (isBusy) return;
    isBusy = true;
    await action().catch((error) => toast(error.message));
    isBusy = false;
  };
}

// The second click of a double click would repeat the action, or hit whatever the first has moved under the pointer.
addEventListener(
  "click",
  (event) => {
    const button = event.target instanceof Element && event.target.closest("button:not([data-repeats])");
    if (!button || event.detail < 2) return;
    event.stopPropagation();
    event.preventDefault();
  },
  true,
);

export function newId() {
  return crypto.getRandomValues(new Uint32Array(1))[0].toString(16).padStart(8, "0");
}

/** An empty or an error state. @param {"h1" | "h2"} level @param {string} title @param {string} text @param {Content[]} more */
export function notice(level, title, text, ...more) {
  return h("div", { class: "notice" }, h(level, {}, title), h("p", {}, ...emphasised(text)), ...more);
}

/** Moves the focus among an element's buttons. @param {KeyboardEvent} event @param {string} back @param {string} forward */
export function moveFocus(event, back, forward) {
  const items = [.../** @type {Element} */ (event.currentTarget).querySelectorAll("button")];
  const at = items.findIndex((item) => item === event.target);
  const to = { [back]: at - 1, [forward]: at + 1, Home: 0, End: items.length - 1 }[event.key];
  if (to === undefined) return undefined;
  event.preventDefault();
  const next = items.at(to % items.length);
  next?.focus();
  return next;
}

/** One choice among a few: one stop for Tab, and arrow keys within. @param {"tab" | "radio"} role @param {string} label @param {(value: string) => void} choose */
export function chooser(role, label, choose) {
  const onkeydown = (/** @type {KeyboardEvent} */ event) => moveFocus(event, "ArrowLeft", "ArrowRight")?.click();
  const element = h("div", {
    role: role === "tab" ? "tablist" : "radiogroup",
    class: `${role}s`,
    "aria-label": label,
    onkeydown,
  });
  /** @type {Map<string, HTMLButtonElement>} */
  const buttons = new Map();
  /** @type {string | undefined} */
  let lastChosen;

  function centre() {
    const button = role === "tab" && buttons.get(lastChosen ?? "");
    if (button) element.scrollLeft = button.offsetLeft - (element.clientWidth - button.offsetWidth) / 2;
  }

  if (role === "tab") new ResizeObserver(centre).observe(element);
  return {
    element,
    /** @param {Iterable<string[]>} choices Each a value, its label, and a badge if it has one. @param {string | undefined} chosen */
    update(choices, chosen) {
      const shown = [...choices].map(([value, text, badge]) => {
        const button = kept(buttons, value, () => h("button", { role, onclick: () => choose(value) }));
        if (button.textContent !== (badge ? `${text} ${badge}` : text)) {
          show(button, text, badge && " ", badge && h("span", { class: "badge" }, badge));
        }
        button.setAttribute(role === "tab" ? "aria-selected" : "aria-checked", String(value === chosen));
        button.tabIndex = value === chosen ? 0 : -1;
        return button;
      });
      show(element, ...shown);
      if (chosen === lastChosen) return;
      lastChosen = chosen;
      centre();
    },
  };
}

/** The text that this tab's fields hold and have not sent, by the name of its draft. */
export function drafts() {
  const entries = Object.entries(sessionStorage).filter(([key, text]) => key.startsWith("draft ") && text);
  return new Map(entries.map(([key, text]) => [key.slice("draft ".length), String(text)]));
}

/** @param {string} draft @param {string} text */
export function setDraft(draft, text) {
  const key = `draft ${draft}`;
  for (const field of fieldsByDraft.get(key) ?? []) if (field.value !== text) field.value = text;
  sessionStorage.setItem(key, text);
  sessionStorage.removeItem(`id of ${key}`);
}

/**
 * A field whose text outlives updates, a failure to send it, and a reload of the tab.
 * @param {object} options
 * @param {string} options.draft What the text is stored under.
 * @param {string} options.label
 * @param {string} options.action
 * @param {(text: string, id: string) => Promise<unknown>} options.send `id` is the same for each try with one text.
 * @param {Content[]} [options.more] Other controls, beside the button.
 */
export function composer({ draft, label, action, send, more = [] }) {
  const key = `draft ${draft}`;
  const idKey = `id of ${key}`;
  const field = h("textarea", { "aria-label": label, placeholder: label, rows: 1 });
  const problem = h("p", { class: "problem", role: "alert" });
  const button = h("button", { type: "submit", class: "primary" }, action);
  kept(fieldsByDraft, key, () => []).push(field);
  let isSending = false;

  /** @param {string} text */
  function setText(text) {
    setDraft(draft, text);
    show(problem);
  }

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    const text = field.value;
    if (isSending || !text.trim()) return;
    isSending = true;
    show(problem);
    const id = sessionStorage.getItem(idKey) ?? newId();
    sessionStorage.setItem(idKey, id);
    try {
      await send(text.trim(), id);
      // What was typed meanwhile stays.
      setText(field.value.startsWith(text) ? field.value.slice(text.length) : field.value);
    } catch (error) {
      const { code, message } = /** @type {Error & { code?: string }} */ (error);
      show(problem, message);
      if (code === "offline") addEventListener("storyd:connected", () => show(problem), { once: true });
    }
    isSending = false;
  }

  const element = h(
    "form",
    { class: "composer", onsubmit },
    field,
    problem,
    h("div", { class: "actions" }, ...more, button),
  );
  field.value = sessionStorage.getItem(key) ?? "";
  field.addEventListener("input", () => setText(field.value));
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    element.requestSubmit();
  });
  return { element, field, clearProblem: () => show(problem) };
}

/** Files that were edited by hand may hold anything. @param {Message} message @param {string} unnamed */
export function messageView({ author, createdAt, text }, unnamed) {
  const byline = h("p", { class: "byline" }, h("strong", {}, String(author ?? unnamed)), when(createdAt));
  return h("div", { class: "message" }, byline, h("p", { class: "text" }, String(text ?? "")));
}
