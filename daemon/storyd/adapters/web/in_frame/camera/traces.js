// What a story leaves behind in a page that the next one is drawn in.

// Rules that are named after their content style nothing but what asks for them.
const HASHED = "[data-emotion], [data-styled], [data-css-hash], [data-jss], #_goober";
const STORYBOOKS = "#storybook-highlights-root style, [id^=addon-]";
const STORAGES = /** @type {const} */ (["localStorage", "sessionStorage"]);

/** Sums up what cannot be taken back: style sheets, cookies and the address. */
export function lastingState() {
  const sheets = [...document.querySelectorAll(`:is(style, link[rel=stylesheet]):not(${HASHED}, ${STORYBOOKS})`)];
  const sizes = sheets.map((node) => (node instanceof HTMLStyleElement ? node.sheet?.cssRules.length : "link"));
  return [sizes, document.adoptedStyleSheets.length, document.cookie, location.pathname, location.hash].join();
}

/** @param {Element} element */
function takesRoom(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1;
}

/** @typedef {Map<string, { undo: () => void, redo: () => void }>} Marks */

/** What can be taken back: the classes and attributes of `html` and `body`, and stored values. @returns {Marks} */
function marks() {
  /** @type {Marks} */
  const found = new Map();
  for (const element of [document.documentElement, document.body]) {
    const { classList, tagName } = element;
    for (const name of classList) {
      const mark = { undo: () => classList.remove(name), redo: () => classList.add(name) };
      if (!name.startsWith("sb-")) found.set(`${tagName}.${name}`, mark);
    }
    for (const { name, value } of element.attributes) {
      const mark = { undo: () => element.removeAttribute(name), redo: () => element.setAttribute(name, value) };
      if (name !== "class" && (value || name !== "style")) found.set(`${tagName}[${name}=${value}]`, mark);
    }
  }
  for (const kind of STORAGES) {
    for (const [key, value] of Object.entries(window[kind])) {
      const mark = { undo: () => window[kind].removeItem(key), redo: () => window[kind].setItem(key, value) };
      found.set(`${kind} ${key}=${value}`, mark);
    }
  }
  return found;
}

/** Call it before a story is drawn. */
export function watchTraces() {
  const [state, before, elements] = [lastingState(), marks(), new Set(document.body.children)];
  return {
    hasLastingOnes() {
      const added = [...document.body.children].filter((element) => !elements.has(element));
      return lastingState() !== state || added.some((top) => [top, ...top.querySelectorAll("*")].some(takesRoom));
    },

    /** Takes the marks back, and gives those that the story had added. */
    wipe() {
      const now = marks();
      const added = [...now.keys()].filter((key) => !before.has(key));
      for (const key of added) now.get(key)?.undo();
      for (const [key, mark] of before) if (!now.has(key)) mark.redo();
      if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
      getSelection()?.removeAllRanges();
      scrollTo({ left: 0, top: 0, behavior: "instant" });
      return added;
    },
  };
}

/** A mark that was wiped and not made again may be one that a page gets only once. @param {string[]} wiped */
export function lacksAny(wiped) {
  const now = marks();
  return wiped.some((key) => !now.has(key));
}
