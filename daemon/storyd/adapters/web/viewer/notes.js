// The notes beside the page: the one being written, and each thread.
/** @import { Note } from "../protocol.d.ts" */

import { call } from "./api.js";
import { h, kept, show } from "./dom.js";
import { attempt, chooser, composer, messageView, notice } from "./widgets.js";

const FILTERS = { open: "Open", resolved: "Resolved", all: "All" };

/** @typedef {{ note: Note, number: number, about: string }} Thread */

function author() {
  return localStorage.getItem("author")?.trim() || undefined;
}

class ThreadView {
  status = "open";
  #shown = "";
  #messages = h("div");

  /** @param {string} path @param {() => void} select */
  constructor(path, select) {
    const setStatus = () => call("PATCH", path, { status: this.status === "open" ? "resolved" : "open" });
    const send = (/** @type {string} */ text) => call("POST", `${path}/replies`, { text, author: author() });
    this.heading = h("button", { class: "about", onclick: select });
    this.toggle = h("button", { class: "quiet", onclick: attempt(setStatus) });
    this.reply = composer({ draft: path, label: "Reply", action: "Send", send });
    this.element = h(
      "li",
      { class: "thread" },
      h("div", { class: "head" }, this.heading, this.toggle),
      this.#messages,
      this.reply.element,
    );
  }

  /** @param {Thread} thread @param {boolean} isSelected */
  update({ note, number, about }, isSelected) {
    this.element.className = `thread ${note.status} ${isSelected ? "selected" : ""}`;
    const shown = JSON.stringify([note.text, note.author, note.replies, note.status, number, about]);
    if (shown === this.#shown) return;
    [this.#shown, this.status] = [shown, note.status];
    show(this.heading, h("span", { class: "number" }, String(number)), h("span", {}, about));
    this.reply.field.placeholder = note.status === "open" ? "Reply" : "Reply and reopen";
    this.toggle.textContent = note.status === "open" ? "Resolve" : "Reopen";
    show(this.#messages, ...[note, ...(note.replies ?? [])].map((message) => messageView(message, "Note")));
  }
}

/**
 * @param {string} base The mockup's path in the API.
 * @param {object} on
 * @param {(text: string, author?: string) => Promise<void>} on.add
 * @param {(id: string) => void} on.select
 * @param {() => void} on.clearTarget
 * @param {() => void} on.filter
 */
export function makeNotes(base, on) {
  /** @type {Map<string, ThreadView>} */
  const views = new Map();
  let status = "open";
  const filter = chooser("radio", "Show", (value) => {
    status = value;
    on.filter();
  });
  const name = h("input", {
    "aria-label": "Your name",
    placeholder: "Your name",
    maxlength: 100,
    autocomplete: "name",
  });
  name.value = author() ?? "";
  name.addEventListener("input", () => localStorage.setItem("author", name.value));
  const send = (/** @type {string} */ text) => on.add(text, author());
  const draft = composer({ draft: base, label: "Write a note", action: "Add note", send, more: [name] });
  const target = h("span");
  const clear = h("button", { class: "quiet", onclick: on.clearTarget }, "Unpin");
  const list = h("ol", { class: "threads" });
  const rest = h("div");
  const start = h("div", { class: "new-note" }, h("div", { class: "head" }, target, clear), draft.element);

  /** @param {Note} note */
  const passes = (note) => status === "all" || note.status === status;

  return {
    element: h("div", { class: "notes" }, start, filter.element, list, rest),
    passes,
    isWriting: () => draft.field.value !== "",

    focus() {
      draft.clearProblem();
      draft.field.focus();
    },

    /** @param {string} id */
    scrollTo: (id) => views.get(id)?.element.scrollIntoView({ block: "nearest" }),

    /** @param {{ threads: Thread[], selected?: string, about?: string, problem?: string }} state `about` is what the new note is pinned to. */
    update({ threads, selected, about, problem }) {
      show(target, "On ", h("strong", {}, about ?? "this page"));
      clear.hidden = about === undefined;
      filter.update(Object.entries(FILTERS), status);
      // A thread stays while a reply to it is being written.
      const listed = threads.filter(({ note }) => passes(note) || views.get(note.id)?.reply.field.value);
      const shown = listed.map((thread) => {
        const { id } = thread.note;
        const view = kept(
          views,
          id,
          () => new ThreadView(`${base}/annotations/${encodeURIComponent(id)}`, () => on.select(id)),
        );
        view.update(thread, id === selected);
        return view.element;
      });
      show(list, ...shown);
      const title = threads.length > 0 ? `No ${status} notes` : "No notes yet";
      const empty = notice(
        "h2",
        title,
        "Choose **Annotate**, or press `A`, and click what you mean. Your agent reads each note.",
      );
      show(rest, problem ? h("p", { class: "problem" }, problem) : shown.length === 0 && empty);
    },
  };
}
