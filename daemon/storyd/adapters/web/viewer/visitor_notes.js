// A visitor's notes on a shared copy. They stay in this browser, and leave it as one file.
/** @import { Note } from "../protocol.d.ts" */

import { h } from "./dom.js";

const MOST_CHARACTERS = 2000;
const MOST_MESSAGES = 500;

/** A note as `storyd share --notes` takes it, or a reply to the `note` with that id. @typedef {Record<string, any> & { id: string, text: string }} Written */

export class VisitorNotes {
  #key;

  /** @param {string} base @param {{ name: string, digest: string, annotations: Note[] }} shared */
  constructor(base, shared) {
    this.#key = `notes ${base}`;
    this.shared = shared;
  }

  /** Read each time, since another tab may have written. @returns {{ written: Written[], saved: string[] }} */
  #read() {
    return JSON.parse(localStorage.getItem(this.#key) ?? '{"written": [], "saved": []}');
  }

  /** @param {{ written?: Written[], saved?: string[] }} changes */
  #write(changes) {
    localStorage.setItem(this.#key, JSON.stringify({ ...this.#read(), ...changes }));
  }

  /** @param {Written} message */
  add(message) {
    const { written } = this.#read();
    if ([...message.text].length > MOST_CHARACTERS) throw new Error(`Write at most ${MOST_CHARACTERS} characters.`);
    if (written.length >= MOST_MESSAGES) throw new Error(`A file holds at most ${MOST_MESSAGES} notes and replies.`);
    const id = `v-${message.id}`;
    this.#write({ written: [...written, { ...message, id, createdAt: new Date().toISOString() }] });
    return this.all().find((note) => note.id === (message.note ?? id));
  }

  /** @param {string} id @param {object} pin */
  move(id, pin) {
    this.#write({ written: this.#read().written.map((item) => (item.id === id ? { ...item, ...pin } : item)) });
  }

  /** @param {string} id */
  remove(id) {
    this.#write({ written: this.#read().written.filter((item) => item.id !== id && item.note !== id) });
  }

  /** Whether the note is this visitor's, and not yet part of the copy. @param {string} id */
  isOwn(id) {
    return !this.shared.annotations.some((note) => note.id === id);
  }

  /** The copy's own notes and then the visitor's, as the daemon would give them. @returns {Note[]} */
  all() {
    const { written } = this.#read();
    const own = written.filter(({ id, note }) => !note && this.isOwn(id)).map((item) => this.#placed(item));
    return [...this.shared.annotations, ...own].map((note) => {
      const replies = note.replies ?? [];
      const more = written.filter((item) => item.note === note.id && !replies.some((reply) => reply.id === item.id));
      return { ...note, replies: [...replies, ...more] };
    });
  }

  /** A path holds only in the version that it was made for. @param {Written} item @returns {Note} */
  #placed(item) {
    const { block, path, digest } = item.anchor;
    const anchor = block || path ? { block: block ?? `at ${path}` } : item.anchor;
    return {
      ...item,
      anchor,
      status: "open",
      page: item.context.page,
      path: digest === this.shared.digest ? path : undefined,
    };
  }

  counts() {
    const { written, saved } = this.#read();
    return { all: written.length, unsaved: written.filter(({ id }) => !saved.includes(id)).length };
  }

  download() {
    const { written } = this.#read();
    const messages = written.map((message) => /** @type {Written} */ ({ ...message, createdAt: undefined }));
    const [annotations, replies] = [messages.filter(({ note }) => !note), messages.filter(({ note }) => note)];
    const text = JSON.stringify({ version: 1, mockup: this.shared.name, annotations, replies }, null, 1);
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    h("a", { href, download: `${this.shared.name}-notes.json` }).click();
    this.#write({ saved: written.map(({ id }) => id) });
  }
}
