// The panel of a layer's props.
/** @import { Panel } from "../protocol.d.ts" */
/** @import { Field, FieldHooks } from "./fields.js" */
/** @import { Layer, Layers } from "./nodes.js" */
/** @import { Row } from "./values.js" */

import { counted, emphasised, h, kept, show } from "./dom.js";
import { fieldFor, lockedField } from "./fields.js";
import { symbolButton } from "./symbols.js";
import { rowsOf } from "./values.js";

const MOST_FOUND = 30;
let fieldCount = 0;

/** @param {Row} row */
function isGiven({ value, control }) {
  return value !== undefined || Boolean(control.isRequired);
}

/** A long name may wrap between its words. @param {string} name */
function breakable(name) {
  return name.split(/(?<=\.)|(?<=[a-z])(?=[A-Z])/).flatMap((word) => [word, h("wbr")]);
}

class RowView {
  #id = `field-${++fieldCount}`;
  #holder = h("div", { class: "value" });
  #isUnlocked = false;
  /** @type {{ kind: string, field: Field } | undefined} */
  #shown;

  /** @param {Row} row @param {(row: () => Row) => FieldHooks} hooks */
  constructor(row, hooks) {
    const { description, deprecated } = row.control;
    this.row = row;
    this.hooks = hooks(() => this.row);
    this.reset = symbolButton("reset", `Unset ${row.name}`, () => {
      this.focus();
      this.hooks.save(undefined);
    });
    this.unlock = symbolButton("pencil", `Replace ${row.name} with a fixed value`, () => this.#unlock());
    const text = deprecated === undefined ? description : `Deprecated. ${deprecated}`;
    this.about = text && h("p", { class: "about", id: `${this.#id}-about` }, ...emphasised(text));
    const label = h("label", { for: this.#id }, ...breakable(row.name));
    this.element = h("div", { class: "prop" }, label, this.#holder, this.reset, this.unlock, this.about);
  }

  focus() {
    /** @type {HTMLElement | null} */ (this.#holder.querySelector("input, select, textarea, button"))?.focus();
  }

  #unlock() {
    this.#isUnlocked = true;
    this.update(this.row);
    this.focus();
  }

  /** @param {Row} row */
  update(row) {
    if (row.computed !== this.row.computed) this.#isUnlocked = false;
    this.row = row;
    const isLocked = row.computed !== undefined && !this.#isUnlocked;
    const kind = isLocked ? "locked" : JSON.stringify([row.control.takes, row.control.choices]);
    if (kind !== this.#shown?.kind) {
      const field = isLocked ? lockedField(this.#id) : fieldFor(this.#id, row.control, this.hooks);
      this.#shown = { kind, field };
      show(this.#holder, field.element);
      if (this.about) this.#holder.querySelector(`#${this.#id}`)?.setAttribute("aria-describedby", this.about.id);
    }
    if (this.#isUnlocked) this.#shown.field.update(undefined, row.computed);
    else this.#shown.field.update(row.computed ?? row.value, row.fallback);
    this.unlock.hidden = !isLocked || Boolean(row.isFixed);
    this.reset.hidden = row.value === undefined || row.computed !== undefined || Boolean(row.control.isRequired);
    this.element.classList.toggle("set", row.value !== undefined);
  }
}

/** @param {Layer} layer @param {Panel} panel @param {Layers} layers */
function introduction({ kind, raw, path }, panel, layers) {
  if (kind === "expression")
    return [
      h("code", { class: "computed" }, raw.$),
      "This is worked out as the page is drawn. Leave a note to have it changed.",
    ];
  if (kind === "root")
    return [
      layers.pages.some((page) => page.path === path)
        ? "A page."
        : "A part. An edit inside it shows wherever it is used.",
    ];
  const spread = raw.spread && ` It also gets props from \`${raw.spread.$}\`, which those set here override.`;
  return emphasised(`${panel.description}${spread ?? ""}`);
}

/** The props of one layer, for as long as it stays selected. @param {(row: () => Row) => FieldHooks} hooks */
export function makeProps(hooks) {
  /** A row that has been shown unasked stays, so that none goes from under the pointer. @type {Map<string, RowView>} */
  const views = new Map();
  const usual = new Set();
  const about = h("p", { class: "muted" });
  const list = h("div");
  const found = h("div");
  const search = h("input", { type: "search", "aria-label": "Find a prop", autocomplete: "off" });
  const none = h("p", { class: "muted", role: "status" });
  /** @type {Row[]} */
  let rows = [];
  /** @type {unknown[]} */
  let shownFor = [];

  /** @param {Row} row */
  function view(row) {
    const made = kept(views, row.name, () => new RowView(row, hooks));
    made.update(row);
    return made.element;
  }

  function render() {
    const words = search.value.trim().toLowerCase();
    const sought = [...found.children];
    for (const { name, control, value } of rows.toSorted(
      (one, other) => Number(isGiven(other)) - Number(isGiven(one)),
    )) {
      const isAmongFound = sought.includes(/** @type {Element} */ (views.get(name)?.element));
      if ((control.isMain || value !== undefined) && !isAmongFound) usual.add(name);
    }
    const rest = rows.filter(({ name }) => !usual.has(name));
    const rank = (/** @type {Row} */ { name }) => Number(name.toLowerCase() !== words);
    const named = rest.filter(({ name, control }) =>
      `${name} ${control.description ?? ""}`.toLowerCase().includes(words),
    );
    const matches = words ? named.toSorted((one, other) => rank(one) - rank(other)).slice(0, MOST_FOUND) : [];
    show(found, ...matches.map(view));
    if (sought.some((element) => !element.isConnected && element.matches(".set"))) return render();
    show(list, ...[...usual].flatMap((name) => rows.find((row) => row.name === name) ?? []).map(view));
    search.hidden = rest.length === 0;
    search.placeholder = `Find among ${counted(rest.length, "more prop")}`;
    none.textContent = words && matches.length === 0 ? "No other prop has that name." : "";
  }

  search.addEventListener("input", render);
  return {
    element: h("div", { class: "props" }, about, list, search, found, none),
    focus: () => [...views.values()][0]?.focus(),

    /** @param {Layer} layer @param {Panel} panel @param {Layers} layers */
    update(layer, panel, layers) {
      if (layer === shownFor[0] && panel === shownFor[1]) return;
      shownFor = [layer, panel];
      rows = rowsOf(layer, panel, layers);
      show(about, ...introduction(layer, panel, layers));
      render();
    },
  };
}
