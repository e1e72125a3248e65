// The origins that the page was not allowed to load from, for as long as it asks for them.
/** @import { FromFrame } from "../protocol.d.ts" */

/** @param {(message: FromFrame) => void} send @returns {() => void} To be called after each drawing. */
export function watchBlocked(send) {
  /** Whether each stood in the page. One from a style sheet or a script cannot be seen to go. @type {Map<string, boolean>} */
  const blocked = new Map();
  const tell = () => send({ type: "blocked", origins: [...blocked.keys()] });

  addEventListener("securitypolicyviolation", ({ blockedURI }) => {
    const origin = URL.parse(blockedURI)?.origin ?? blockedURI;
    if (blocked.has(origin)) return;
    blocked.set(origin, document.body?.innerHTML.includes(origin) ?? false);
    tell();
  });

  return () => {
    if (blocked.size === 0) return;
    const page = document.body.innerHTML;
    for (const [origin, wasInPage] of blocked) if (wasInPage && !page.includes(origin)) blocked.delete(origin);
    tell();
  };
}
