// Keeps the scroll position through an edit to a component, which reloads the frame or draws it from nothing.

// Storybook may draw several times before it is done.
const HOLD_MS = 3000;

/** @typedef {{ selector: string, left: number, top: number }} Scrolled */

/** @param {Element} element @returns {string} */
function selectorOf(element) {
  const { id, parentElement: parent } = element;
  if (!parent) return ":root";
  if (id === "storybook-root") return `#${id}`;
  return `${selectorOf(parent)} > :nth-child(${[...parent.children].indexOf(element) + 1})`;
}

/** @param {() => string | undefined} pageId */
export function makeScrollKeeper(pageId) {
  // The viewer names each frame after its mockup and its width.
  const key = () => `storyd scroll ${window.name} ${pageId()}`;
  let timer = 0;

  function release() {
    sessionStorage.removeItem(key());
  }

  function hold() {
    clearTimeout(timer);
    if (sessionStorage.getItem(key())) return;
    const scrolled = [...document.querySelectorAll("*")]
      .filter((element) => element.scrollTop || element.scrollLeft)
      .map((element) => ({ selector: selectorOf(element), left: element.scrollLeft, top: element.scrollTop }));
    if (scrolled.length > 0) sessionStorage.setItem(key(), JSON.stringify(scrolled));
  }

  addEventListener("pagehide", hold);
  for (const name of ["wheel", "pointerdown", "keydown"])
    addEventListener(name, release, { capture: true, passive: true });

  return {
    hold,
    release,

    restore() {
      const held = key();
      /** @type {Scrolled[]} */
      const scrolled = JSON.parse(sessionStorage.getItem(held) ?? "[]");
      for (const { selector, left, top } of scrolled) {
        document.querySelector(selector)?.scrollTo({ left, top, behavior: "instant" });
      }
      clearTimeout(timer);
      timer = setTimeout(() => sessionStorage.removeItem(held), HOLD_MS);
    },
  };
}
