// Loads the components and stories that a page uses.
/** @import { Export, Load, Way } from "../protocol.d.ts" */

import { isLoaderMissing, prepareStory, storybook, storyContext } from "./storybook.js";
import { components, isReference, messageOf } from "./values.js";

/** @typedef {{ type?: any, story?: any, loaded?: object, problem?: string, isBehind?: boolean }} Block */

/** @type {Map<string, Promise<Block>>} */
let known = new Map();

export function forgetBlocks() {
  known = new Map();
}

/** @param {Load} node */
export function blockKey({ kind, name, options }) {
  if (kind === "story") return JSON.stringify([name, options]);
  return kind === "component" ? name : "";
}

/** @param {Load[]} loads @param {Record<string, Way>} ways */
export async function loadBlocks(loads, ways) {
  /** @type {Map<string, Block>} */
  const blocks = new Map();
  // Modules come last, so that one which a story has loaded is not loaded a second time under another address.
  for (const isModule of [false, true]) {
    const batch = loads.filter((node) => (node.kind === "component" && !ways[node.name].story) === isModule);
    const loaded = await Promise.all(batch.map((node) => load(node, ways[node.name])));
    for (const [index, node] of batch.entries()) blocks.set(blockKey(node), loaded[index]);
  }
  for (const { type } of blocks.values()) if (isReference(type)) components.add(type);
  return blocks;
}

/** @param {Load} node @param {Way} way */
function load(node, way) {
  // Loaders see a story's args and the globals, so each set of them has its own run.
  const identity = JSON.stringify(node.kind === "story" ? [node.name, node.options, storybook.globals] : way);
  const id = node.kind === "story" ? node.name : way.story;
  if (id && !storybook.store.storyIndex.entries[id]) {
    return { problem: `Storybook does not have the story ${id} yet.`, isBehind: true };
  }
  const block =
    known.get(identity) ??
    (node.kind === "story" ? loadStory(node) : loadComponent(way)).catch((error) => ({
      problem: messageOf(error),
      isBehind: /dynamically imported module|Loading chunk/.test(messageOf(error)) || isLoaderMissing(messageOf(error)),
    }));
  known.set(identity, block);
  return block;
}

/** @param {Load} node @returns {Promise<Block>} */
async function loadStory(node) {
  const story = await prepareStory(node.name);
  const context = storyContext(story, node.options);
  context.loaded = await story.applyLoaders(context);
  await story.applyBeforeEach(context);
  return { story, loaded: context.loaded };
}

/** @param {any} holder @param {string[]} [names] */
function memberOf(holder, names = []) {
  return names.reduce((value, name) => value?.[name], holder);
}

/** @param {Way} way @returns {Promise<Block>} */
async function loadComponent(way) {
  if (way.installed) return loadInstalled(way.installed, way.bundled);
  let type;
  try {
    type = way.story && memberOf((await storybook.store.loadCSFFileByStoryId(way.story)).meta, way.members);
  } catch (error) {
    // A broken story file need not cost its component.
    if (!way.url) throw error;
  }
  type ||= memberOf(await loadModule(way), way.exported);
  if (!type) throw new Error("It cannot be reached in the browser. Name it as the `component` of a story file.");
  return { type };
}

/** @param {Export} installed @param {Export[]} [bundled] @returns {Promise<Block>} */
async function loadInstalled({ module, exported }, bundled = []) {
  if (!isVite()) {
    for (const file of bundled) {
      const type = memberOf(await builtByWebpack(file.module), file.exported);
      if (type) return { type };
    }
    throw new Error(`This Storybook has built only what its stories import. Import it from ${module} in one of them.`);
  }
  const body = JSON.stringify({ specifier: module, name: exported[0] });
  const { url, error } = await (await fetch("/__storyd/imports", { method: "POST", body })).json();
  if (error) throw new Error(error.message);
  const type = memberOf((await importFromVite(url)).default, exported.slice(1));
  if (!type) throw new Error(`The types of ${module} declare it, but its code does not export it.`);
  return { type };
}

/** @param {Way} way */
async function loadModule({ url, module }) {
  if (!url || !module) return undefined;
  return isVite() ? importFromVite(url) : builtByWebpack(module);
}

/** @param {string} url */
function importFromVite(url) {
  const path = new URL(encodeURI(url).replace(/[?#]/g, encodeURIComponent), location.origin).pathname;
  // After a hot update, Vite adds a time to the address that other modules import.
  const loaded = performance.getEntriesByType("resource").findLast(({ name }) => new URL(name).pathname === path);
  return import(loaded?.name ?? path);
}

/** @param {string} module */
async function builtByWebpack(module) {
  const require = webpackRequire();
  // webpack has built only what some story imports.
  if (require && !require.m[module]) await storybook.store.loadAllCSFFiles().catch(() => undefined);
  return require?.m[module] && require(module);
}

export function isVite() {
  return document.querySelector('script[src$="/@vite/client"]') !== null;
}

/** @returns {any} */
function webpackRequire() {
  const chunks = Object.keys(window).find((name) => name.startsWith("webpackChunk"));
  let found;
  if (chunks) /** @type {any} */ (window)[chunks].push([[Symbol()], {}, (/** @type {any} */ given) => (found = given)]);
  return found;
}
