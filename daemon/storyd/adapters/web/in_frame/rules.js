// The checker's rules for URLs, tags and options (analysis/spec/options.py), for values that exist only once drawn.
// The daemon sends the lists of words. Where a browser has no parser to match the checker's, more is refused.
/** @import { Rules } from "../protocol.d.ts" */

import { textOf } from "./values.js";

/** How a component is likely to use the strings under a key. */
export const ROLE = {
  prose: 1,
  loads: 2,
  style: 4,
  element: 8,
  html: 16,
  sourceSet: 32,
  mediaBlock: 64,
  handler: 128,
  tag: 256,
};

const SCRIPT = /^(javascript:|vbscript:|data:\s*(text|application)\/[\w+.-]*(html|xml|script))/i;
const REMOTE = /^(?:(https?|wss?|ftp|file):\/*|([a-z][a-z0-9+.-]*):\/{2,}|\/{2,})(.*)/is;
const CASE_BOUNDARY = /(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g;
const CSS_CALL = /(?:url|src|image|image-set)\(|@import/i;
const MOST_KNOWN_ROLES = 4096;
const LONGEST_QUOTE = 80;

/** @type {Rules} */
let rules;
/** @type {Map<string, number>} */
const knownRoles = new Map();

/** @param {Rules} given */
export function setRules(given) {
  rules = given;
}

/** @param {string} text */
export function quote(text) {
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

/** @param {string} name */
function singularWords(name) {
  const words = name
    .replace(CASE_BOUNDARY, " ")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [""];
  return words.map((word) => word.replace(/(?<=..[^s])s$/, ""));
}

/** @param {string} name */
export function roleOfBlock(name) {
  return singularWords(name).some((word) => rules.mediaWords.includes(word)) ? ROLE.mediaBlock : 0;
}

/** @param {string} key @param {number} outer The role of the key around it. */
export function roleOf(key, outer) {
  const identity = `${outer} ${key}`;
  if (knownRoles.size > MOST_KNOWN_ROLES) knownRoles.clear();
  const role = knownRoles.get(identity) ?? newRole(key, outer);
  knownRoles.set(identity, role);
  return role;
}

/** @param {string} key @param {number} outer */
function newRole(key, outer) {
  const words = singularWords(key);
  const last = words[words.length - 1];
  const style = outer & ROLE.style || rules.styleWords.includes(last);
  const prose = !style && !words.includes("class") && (words[0] === "aria" || rules.proseWords.includes(last));
  const isLink = rules.linkWords.includes(last) && words[0] !== "xlink";
  const isOfMediaBlock = outer & ROLE.mediaBlock && rules.mediaBlockKeys.includes(key);
  const isMedia = outer & ROLE.loads || isOfMediaBlock || words.some((word) => rules.mediaWords.includes(word));
  const isElement = outer & ROLE.element || (rules.elementWords.includes(last) && !rules.notElementKeys.includes(key));
  const found = {
    prose,
    loads: isMedia && !isLink && !prose,
    style,
    element: rules.elementKeys.includes(key) || (isElement && !prose),
    tag: rules.elementKeys.includes(key) || key === "component",
    html: last === "html",
    sourceSet: key.toLowerCase().includes("srcset"),
    handler: /^on[A-Z]/.test(key),
  };
  return Object.entries(ROLE).reduce((role, [name, bit]) => (Reflect.get(found, name) ? role | bit : role), 0);
}

/** @param {string} url */
function cleaned(url) {
  // oxlint-disable-next-line no-control-regex
  return url.replace(/[\t\n\r]|^[\x00-\x20]+/g, "").replaceAll("\\", "/");
}

/** @param {string} url */
function loadingRefusal(url) {
  if (SCRIPT.test(cleaned(url))) return `${quote(url)} would run as code.`;
  const [isRemote, web, other, rest] = REMOTE.exec(cleaned(url)) ?? [];
  if (!isRemote || rules.remoteOrigins.includes(URL.parse(`${web ?? other ?? "http"}://${rest}`)?.origin ?? ""))
    return "";
  return `${quote(url)} would be loaded from another server. Have its origin added to \`remoteOrigins\` in storyd.json.`;
}

/** @template T @param {Iterable<T>} items @param {(item: T) => string} refusal */
function firstRefusal(items, refusal) {
  for (const item of items) {
    const found = refusal(item);
    if (found) return found;
  }
  return "";
}

/** @param {string} written */
function cssRefusal(written) {
  const text = written.replace(/\\(?:([0-9a-f]{1,6})(?:\r\n|\s)?|\r\n|[\n\r\f]|(.))/gis, (_, code, character = "") =>
    code ? String.fromCharCode(Math.min(parseInt(code, 16), 0xfffd)) : character,
  );
  if (/@import|expression\(/i.test(text)) return "@import and expression() are not allowed in CSS.";
  if (!CSS_CALL.test(text)) return "";
  const takesStrings = /(src|image|image-set)\(/i.test(text);
  if (takesStrings && /(var|attr|env|if|inherit)\(|\(\s*--/i.test(text))
    return "A computed style must name its URLs directly.";
  // An inline image may name its XML namespace.
  const rest = takesStrings || text !== written ? text : text.replace(/url\("data:image\/[^"()]*"\)/gi, "");
  // Whatever follows a quote or a bracket is taken for a URL, and a host that one of those cuts short for another host.
  return firstRefusal(
    rest.split(/["'()]/),
    (piece) => loadingRefusal(`${piece}.x`) && (loadingRefusal(piece) || `${quote(piece)} names no file.`),
  );
}

/** @param {Attr} attribute */
function attributeRefusal({ name, value }) {
  if (/^(aria|data)-/.test(name)) return "";
  if (!rules.htmlAttributes.includes(name.toLowerCase())) return `The attribute ${quote(name)} is not allowed.`;
  if (name === "href") return value.trim().startsWith("#") ? "" : "A link in HTML can only be an #anchor.";
  return textRefusal(value, roleOf(name, 0));
}

/** @param {string} html */
function htmlRefusal(html) {
  // A parser drops some tags and hides others in comments, by where they stand, so all of them are looked for as text.
  const tags = [...html.matchAll(/<([a-z!?][^\s/>]*)/gi)].map(([, name]) => name.toLowerCase());
  const refused = tags.find((name) => name === "title" || !rules.htmlTags.includes(name));
  if (refused || tags.length === 0) return refused ? refusedTag(refused) : "";
  // Each tag is read as that of a <p>, in a document that loads and runs nothing.
  const flat = html.replace(/<\/?[a-z][^\s/>]*/gi, "<p");
  const elements = new DOMParser().parseFromString(flat, "text/html").querySelectorAll("p");
  return firstRefusal(elements, (element) => firstRefusal(element.attributes, attributeRefusal));
}

/** @param {string} name */
function refusedTag(name) {
  return `The element ${quote(name)} is not among those that a mockup may use.`;
}

/** Why a node may not be of this type, or "". @param {string} name */
export function tagRefusal(name) {
  return rules.allowedTags.includes(name) ? "" : refusedTag(name);
}

/** @param {string} text @param {number} role @returns {string} */
export function textRefusal(text, role) {
  const isTitle = role & ROLE.prose && /^[^:]*: /.test(text);
  if (!isTitle && text.includes(":") && SCRIPT.test(cleaned(text))) return `${quote(text)} would run as code.`;
  const urls = role & ROLE.sourceSet ? text.split(/[\s,]+/) : [text];
  const loading = role & ROLE.loads ? firstRefusal(urls, loadingRefusal) : "";
  if (loading) return loading;
  if (role & ROLE.element && rules.refusedTags.includes(text.trim().toLowerCase())) return refusedTag(text);
  if (role & ROLE.tag && /^[a-z].*-/is.test(text.trim())) return refusedTag(text);
  if (role & ROLE.html) return htmlRefusal(text);
  return role & ROLE.prose || !/[(@]/.test(text) ? "" : cssRefusal(text);
}

/** Whether these props may be those of a custom element. @param {Record<string, unknown>} props */
export function isCustom(props) {
  const namesOne = (/** @type {string} */ key) =>
    typeof props[key] === "string" && props[key].includes("-") && roleOf(key, 0) & ROLE.element;
  return "is" in props || Object.keys(props).some(namesOne);
}

/** @param {string} key @param {Record<string, unknown>} holder @param {number} role The holder's. */
export function keyRefusal(key, holder, role) {
  // React copies every attribute to a custom element, so there a handler can be given as text.
  const value = /^on[a-z]+$/i.test(key) ? holder[key] : undefined;
  const isHandler =
    (typeof value === "string" || Array.isArray(value)) && ("is" in holder || /[(=`]/.test(textOf(value)));
  if (isHandler || rules.refusedKeys.includes(key.toLowerCase())) {
    return `${quote(key)} is not allowed, since it can turn text into code.`;
  }
  return role & ROLE.style ? cssRefusal(key) : "";
}
