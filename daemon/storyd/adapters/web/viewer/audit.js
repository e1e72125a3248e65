// /audit: how much each component is used.

import { call, follow } from "./api.js";
import { counted, h, kept, show } from "./dom.js";
import { showRefusal } from "./refusal.js";
import { notice } from "./widgets.js";

const MOST_PLACES = 200;
const MOST_VALUES = 8;

/** @typedef {{ id: string, name: string, count: number, fileCount: number, isOwn: boolean, propsNeverSet?: string[] }} Component */

/** @param {string} name @param {any} prop */
function propLine(name, prop) {
  const values = prop.values.slice(0, MOST_VALUES).map((/** @type {any} */ { value, count }) => {
    return h("span", { class: "chip" }, `${JSON.stringify(value)} × ${count}`);
  });
  const computed = prop.computed > 0 && h("span", { class: "chip" }, `computed × ${prop.computed}`);
  return h("li", { class: "chips" }, h("code", {}, `${name} × ${prop.count}`), ...values, computed);
}

/** @param {any} usage */
function placeLine({ file, line, column, kind }) {
  const place = h("code", {}, `${file}:${line}:${column}`);
  return h("li", {}, place, kind !== "app" && h("span", { class: "muted" }, ` ${kind}`));
}

/** Fills an opened row with the values and the places. @param {Component} component @param {HTMLElement} body */
async function fill({ id, propsNeverSet = [] }, body) {
  try {
    const { usages, props = {} } = await call("GET", `/audit/usages?of=${encodeURIComponent(id)}`);
    usages.sort((/** @type {any} */ a, /** @type {any} */ b) => Number(b.kind === "app") - Number(a.kind === "app"));
    const more = usages.length - MOST_PLACES;
    show(
      body,
      h("p", { class: "muted" }, h("code", {}, id)),
      propsNeverSet.length > 0 && h("p", {}, `Never set in the app: ${propsNeverSet.join(", ")}`),
      h("ul", {}, ...Object.entries(props).map(([name, prop]) => propLine(name, prop))),
      h("ul", {}, ...usages.slice(0, MOST_PLACES).map(placeLine), more > 0 && h("li", {}, `and ${more} more`)),
    );
  } catch (error) {
    show(body, h("p", { class: "problem" }, /** @type {Error} */ (error).message));
  }
}

/** @param {Component} component @param {number} most @param {Set<string>} opened */
function row(component, most, opened) {
  const { id, name, count, fileCount, isOwn, propsNeverSet = [] } = component;
  const body = h("div", { class: "uses" });
  const summary = h(
    "summary",
    {},
    h("strong", {}, name, !isOwn && h("span", { class: "muted" }, ` ${id.split("#")[0]}`)),
    h("meter", { value: count, max: most, "aria-hidden": true }),
    h("span", {}, count > 0 ? `${counted(count, "use")} in ${counted(fileCount, "file")}` : "No use in the app"),
    h("span", { class: "muted" }, propsNeverSet.length > 0 && `${counted(propsNeverSet.length, "prop")} never set`),
  );
  const details = h("details", { open: opened.has(id) }, summary, body);
  details.addEventListener("toggle", () => {
    if (!details.open) return void opened.delete(id);
    opened.add(id);
    fill(component, body);
  });
  return h("li", {}, details);
}

/** @param {any} audit */
function findingsSection({ findings }) {
  const rules = Object.entries(findings ?? {});
  const chips = rules.map(([code, count]) => h("span", { class: "chip" }, `${code} × ${count}`));
  return rules.length > 0 && h("section", {}, h("h2", {}, "Findings"), h("p", { class: "chips" }, ...chips));
}

/** @param {any} audit */
function unreadSection({ unreadFiles }) {
  const lines = unreadFiles.map((/** @type {any} */ it) => h("li", {}, h("code", {}, it.file), ` ${it.reason}`));
  return lines.length > 0 && h("section", {}, h("h2", {}, "Not seen"), h("ul", {}, ...lines));
}

/** @param {HTMLElement} main */
export function auditPage(main) {
  document.title = "Audit · storyd";
  /** @type {any} */
  let audit;
  /** @type {Set<string>} */
  const opened = new Set();
  const rows = new Map();
  const filter = h("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter components",
    oninput: draw,
  });
  const summary = h("p", { class: "muted" });
  const sections = h("div", { class: "audit" });
  const view = h(
    "div",
    { class: "sheet" },
    h("div", { class: "head" }, h("h1", {}, "Audit"), filter),
    summary,
    sections,
  );

  function draw() {
    /** @type {Component[]} */
    const components = audit.components;
    const unused = new Set(audit.unused.map((/** @type {Component} */ it) => it.id));
    const shown = components.filter((it) => `${it.name} ${it.id}`.toLowerCase().includes(filter.value.toLowerCase()));
    const most = components[0]?.count || 1;
    /** @param {string} title @param {(component: Component) => boolean} belongs */
    function section(title, belongs) {
      const items = shown.filter(belongs).map((it) => kept(rows, it.id, () => row(it, most, opened)));
      return items.length > 0 && h("section", {}, h("h2", {}, `${title} (${items.length})`), h("ul", {}, ...items));
    }
    show(summary, `${counted(audit.fileCount, "file")} read. Stories, tests and mockups are not counted as uses.`);
    show(
      sections,
      findingsSection(audit),
      section("The project's own", (it) => it.isOwn && it.count > 0 && !unused.has(it.id)),
      section("Unused", (it) => unused.has(it.id)),
      section("Installed", (it) => !it.isOwn && it.count > 0),
      shown.length === 0 && h("p", {}, "No component matches."),
      unreadSection(audit),
    );
  }

  show(main, notice("h1", "Reading the code", "The first audit of a large project takes a while."));
  follow(() => "/audit", {
    audit(data) {
      audit = data;
      rows.clear();
      draw();
      show(main, data.components.length > 0 ? view : notice("h1", "No components", "The code uses none so far."));
    },
    failure: ({ error }) => showRefusal(main, error),
  });
}
