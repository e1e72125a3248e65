// The notes beside the page: the one being written, and each thread.
/** @import { Note } from "../protocol.d.ts" */

import { h, kept, show } from "./dom.js";
import { attempt, chooser, composer, messageView, notice } from "./widgets.js";

const FILTERS = { open: "Open", resolved: "Resolved", all: "All" };
const NAMELESS = "reviewer";

/** @typedef {{ note: Note, number: number, about: string }} Thread */
/**
 * @typedef {object} NoteActions
 * @property {(message: { id: string, text: string, author?: string }) => Promise<unknown>} add
 * @property {(id: string, message: { id: string, text: string, author?: string }) => Promise<Note>} reply
 * @property {(id: string, change: { status: string, author?: string }) => Promise<Note>} setStatus
 * @property {(id: string) => (() => void) | undefined} [removal] With it, a note can be deleted or not, but never resolved.
 * @property {(id: string) => void} select
 * @property {(id: string) => void} pinAgain
 * @property {() => void} clearTarget
 * @property {() => void} change Called when a filter, the draft or what has been read changes.
 */

function author() {
  return localStorage.getItem("author")?.trim() || undefined;
}

/** What this browser's user has seen of each thread. @param {string} base */
function makeReading(base) {
  const key = `read ${base}`;
  /** @returns {Record<string, string>} */
  const read = () => JSON.parse(localStorage.getItem(key) ?? "{}");

  /** What others have done to a note. @param {Note} note */
  function news({ replies = [], resolvedBy, resolvedAt }) {
    const me = author() ?? NAMELESS;
    const count = replies.filter((reply) => reply.author !== me).length;
    return { count, resolved: resolvedBy && resolvedBy !== me ? String(resolvedAt) : "" };
  }

  return {
    /** @param {Note[]} notes */
    unread(notes) {
      const seen = read();
      const found = notes.filter((note) => {
        const [{ count, resolved }, [seenCount, seenResolved]] = [news(note), JSON.parse(seen[note.id] ?? '[0,""]')];
        return count > seenCount || (resolved !== "" && resolved !== seenResolved);
      });
      return new Set(found.map(({ id }) => id));
    },

    /** @param {Note[]} notes */
    mark(notes) {
      const marks = notes.map((note) => [note.id, JSON.stringify(Object.values(news(note)))]);
      localStorage.setItem(key, JSON.stringify({ ...read(), ...Object.fromEntries(marks) }));
    },
  };
}

class ThreadView {
  /** @type {Note | undefined} */
  note;
  #shown = "";
  #messages = h("div");

  /** @param {string} base @param {string} id @param {NoteActions} on @param {(note: Note | undefined) => void} markRead */
  constructor(base, id, on, markRead) {
    const toggle = () =>
      on.setStatus(id, { status: this.note?.status === "open" ? "resolved" : "open", author: author() });
    this.heading = h("button", { class: "about", onclick: () => on.select(id) });
    this.toggle = h("button", { class: "quiet", onclick: attempt(() => toggle().then(markRead)) });
    this.unread = h("button", { class: "small", onclick: () => markRead(this.note) }, "Mark as read");
    this.pinAgain = h("button", { class: "small", onclick: () => on.pinAgain(id) }, "Pin again");
    this.reply = composer({
      draft: `${base}/annotations/${id}`,
      label: "Reply",
      action: "Send",
      send: (text, key) => on.reply(id, { id: key, text, author: author() }).then(markRead),
    });
    const remove = on.removal?.(id);
    const ending = on.removal ? remove && h("button", { class: "quiet", onclick: remove }, "Delete") : this.toggle;
    const head = h("div", { class: "head" }, this.heading, ending);
    this.element = h("li", { class: "thread" }, head, this.#messages, this.reply.element);
  }

  /** @param {Thread} thread @param {boolean} isSelected @param {boolean} isUnread */
  update({ note, number, about }, isSelected, isUnread) {
    this.note = note;
    this.element.className = `thread ${note.status} ${isSelected ? "selected" : ""} ${isUnread ? "unread" : ""}`;
    const { text, replies = [], status, resolvedBy, orphaned } = note;
    const shown = JSON.stringify([text, note.author, replies, status, number, about, orphaned, isUnread]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    show(this.heading, h("span", { class: "number" }, String(number)), h("span", {}, about));
    this.reply.field.placeholder = status === "open" ? "Reply" : "Reply and reopen";
    this.toggle.textContent = status === "open" ? "Resolve" : "Reopen";
    const facts = [
      isUnread && h("span", { class: "chip accent" }, "New"),
      status === "resolved" && h("span", { class: "chip" }, resolvedBy ? `Resolved by ${resolvedBy}` : "Resolved"),
      isUnread && this.unread,
      orphaned && this.pinAgain,
    ];
    const messages = [note, ...replies].map((message) => messageView(message, NAMELESS));
    show(this.#messages, ...messages, facts.some(Boolean) && h("p", { class: "chips" }, ...facts));
  }
}

/** @param {string} base What drafts and marks are stored under. @param {NoteActions} on */
export function makeNotes(base, on) {
  /** @type {Map<string, ThreadView>} */
  const views = new Map();
  const reading = makeReading(base);
  /** @type {Note[]} */
  let all = [];
  let unread = new Set();
  let status = "open";

  /** @param {(Note | undefined)[]} notes */
  function markRead(...notes) {
    reading.mark(notes.filter((note) => note !== undefined));
    on.change();
  }

  const filter = chooser("radio", "Show", (value) => {
    status = value;
    on.change();
  });
  const name = h("input", {
    "aria-label": "Your name",
    placeholder: "Your name",
    maxlength: 100,
    autocomplete: "name",
  });
  name.value = author() ?? "";
  name.addEventListener("change", () => {
    // What was written under the old name does not become news.
    const seen = all.filter(({ id }) => !unread.has(id));
    localStorage.setItem("author", name.value);
    reading.mark(seen);
  });
  const draft = composer({
    draft: base,
    label: "Write a note",
    action: "Add note",
    send: (text, id) => on.add({ id, text, author: author() }),
    more: [name],
  });
  draft.field.addEventListener("input", on.change);
  const target = h("span", { role: "status" });
  const clear = h("button", { class: "quiet", onclick: on.clearTarget });
  const readAll = h("button", { class: "quiet", onclick: () => markRead(...all) }, "Mark all as read");
  const list = h("ol", { class: "threads" });
  const rest = h("div");
  const start = h("div", { class: "new-note" }, h("div", { class: "head" }, target, clear), draft.element);
  const element = h("div", { class: "notes" }, start, h("div", { class: "head" }, filter.element, readAll), list, rest);
  let aimedAt = "";

  /** @param {Note} note */
  const passes = (note) => status === "all" || note.status === status || unread.has(note.id);

  return {
    element,
    passes,
    isWriting: () => draft.field.value !== "",
    unreadCount: () => unread.size,
    focus: () => draft.field.focus(),
    clearProblem: draft.clearProblem,

    /** @param {string} id */
    scrollTo: (id) => views.get(id)?.element.scrollIntoView({ block: "nearest" }),

    /**
     * @param {object} state
     * @param {Thread[]} state.threads
     * @param {string} [state.selected]
     * @param {string[]} state.aim What the new note is about: some words, a name, and the button that ends it, if any.
     * @param {string} [state.problem]
     */
    update({ threads, selected, aim, problem }) {
      if (aimedAt !== JSON.stringify(aim)) {
        aimedAt = JSON.stringify(aim);
        show(target, aim[0], h("strong", {}, aim[1]));
        [clear.textContent, clear.hidden] = [aim[2], !aim[2]];
      }
      all = threads.map(({ note }) => note);
      unread = reading.unread(all);
      filter.update(Object.entries(FILTERS), status);
      filter.element.hidden = Boolean(on.removal);
      const focused = document.activeElement;
      const focusedAt = [...list.children].findIndex((item) => item.contains(focused));
      readAll.hidden = unread.size < 2;
      // A thread stays while a reply to it is being written.
      const listed = threads.filter(({ note }) => passes(note) || views.get(note.id)?.reply.field.value);
      const shown = listed.map((thread) => {
        const { id } = thread.note;
        const view = kept(views, id, () => new ThreadView(base, id, on, markRead));
        view.update(thread, id === selected, unread.has(id));
        return view;
      });
      show(list, ...shown.map((view) => view.element));
      const hasLostFocus = focused === readAll ? readAll.hidden : focusedAt >= 0 && document.activeElement !== focused;
      if (hasLostFocus) ((shown[focusedAt] ?? shown.at(-1))?.heading ?? draft.field).focus();
      const title = threads.length > 0 ? `No ${status} notes` : "No notes yet";
      const hint = "Choose **Annotate**, or press `A`, and click what you mean.";
      show(rest, problem ? h("p", { class: "problem" }, problem) : shown.length === 0 && notice("h2", title, hint));
    },
  };
}
