// The daemon's API. The secret is kept where only this origin can read it, which the frame's is not.

import { byId } from "./dom.js";

const RETRY_MS = 500;

const address = new URL(location.href);
const given = address.searchParams.get("token");
address.searchParams.delete("token");
if (given) history.replaceState(null, "", address);
// An old link must not lock out a browser that has a good secret.
if (given && (!localStorage.getItem("token") || (await isAccepted(given)))) localStorage.setItem("token", given);

/** @param {string} token */
async function isAccepted(token) {
  return (await fetch("/api/", { headers: { authorization: `Bearer ${token}` } })).status !== 401;
}

export class ApiError extends Error {
  /** @param {{ code: string, message: string }} error */
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/** @param {string} path @param {RequestInit} options */
async function request(path, options) {
  const headers = { ...options.headers, authorization: `Bearer ${localStorage.getItem("token")}` };
  const response = await fetch(`/api${path}`, { ...options, headers }).catch(() => {
    throw new ApiError({ code: "offline", message: "storyd cannot be reached. Run `storyd open`, and try again." });
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new ApiError(body.error ?? { code: "internal", message: `storyd answered ${response.status}.` });
}

/** @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>} */
export async function call(method, path, body) {
  return (await request(path, { method, body: body && JSON.stringify(body) })).json();
}

/** An image can send no header. @param {string} file */
export function pictureAddress(file) {
  return `/api/review/pictures/${file}?token=${localStorage.getItem("token")}`;
}

/** EventSource can send no header, and hides why a request failed. @param {Response} response */
async function* eventsOf(response) {
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const blocks = (pending + chunk.value).split("\n\n");
    pending = blocks.pop() ?? "";
    for (const block of blocks) {
      const found = /^event: (\w+)\ndata: (.*)$/s.exec(block);
      if (found) yield { name: found[1], data: JSON.parse(found[2]) };
    }
  }
}

/** @param {string} state @param {string} text */
function showConnection(state, text) {
  const element = byId("connection");
  if (element.dataset.state !== state) element.textContent = text;
  element.dataset.state = state;
}

/**
 * Follows a stream for as long as the page lives. A hidden tab lets go of it, since a browser allows only six.
 * @param {() => string} path
 * @param {Record<string, (data: any) => void>} on `open` is called for each new connection, and `failure` with `{ error }`.
 */
export async function follow(path, on) {
  let stop = new AbortController();
  document.addEventListener("visibilitychange", () => document.hidden && stop.abort());
  for (;;) {
    stop = new AbortController();
    try {
      const response = await request(path(), { signal: stop.signal, headers: { accept: "text/event-stream" } });
      showConnection("live", "Live");
      dispatchEvent(new Event("storyd:connected"));
      on.open?.(undefined);
      for await (const { name, data } of eventsOf(response)) on[name]?.(data);
    } catch (error) {
      const isRefusal = error instanceof ApiError && error.code !== "offline";
      if (isRefusal) on.failure({ error });
      showConnection(isRefusal ? "refused" : "lost", isRefusal ? "" : "Reconnecting to storyd");
    }
    await new Promise((resolve) => {
      if (document.hidden) document.addEventListener("visibilitychange", resolve, { once: true });
      else setTimeout(resolve, RETRY_MS);
    });
  }
}
