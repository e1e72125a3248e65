// The only place that knows Storybook's private parts. It runs before Storybook does.

export const STORY_ID = "storyd-mockup--page";
const IMPORT_PATH = "./storyd-mockup.stories.js";
const ENTRY = { type: "story", id: STORY_ID, title: "storyd/Mockup", name: "Page", importPath: IMPORT_PATH, tags: [] };
const NEEDED = ["loadCSFFileByStoryId", "prepareStoryWithCache", "getStoryContext", "storyFromCSFFile"];

/** @type {{ preview: any, store: any, globals: Record<string, unknown>, parameters: object }} */
export const storybook = { preview: undefined, store: undefined, globals: {}, parameters: {} };

/**
 * Passes a property's value, now and after each assignment, through `change`.
 * @param {any} holder @param {string} key @param {(value: any) => any} change
 */
function intercept(holder, key, change) {
  let value = holder[key] && change(holder[key]);
  Object.defineProperty(holder, key, {
    configurable: true,
    get: () => value,
    set: (given) => {
      if (given !== value) value = given && change(given);
    },
  });
}

/**
 * @param {object} hooks
 * @param {object} [hooks.storyFile] The exports of the story that is added, if one is.
 * @param {(channel: any) => void} hooks.onChannel
 * @param {() => void} hooks.onStoriesChanged
 * @param {(message: string) => void} hooks.onFatal
 */
export function attach({ storyFile, onChannel, onStoriesChanged, onFatal }) {
  /** @param {any} store */
  function adopt(store) {
    const missing = NEEDED.filter((name) => typeof store[name] !== "function");
    if (missing.length > 0) {
      onFatal(`storyd draws with Storybook 9 to 11, and this one lacks ${missing.join(", ")}.`);
      return store;
    }
    // Through the context, since a story's own globals would win over those of the toolbar.
    const contextOf = store.getStoryContext.bind(store);
    store.getStoryContext = (/** @type {any[]} */ ...given) => {
      const context = contextOf(...given);
      const parameters = { ...context.parameters, ...(context.id === STORY_ID && storybook.parameters) };
      return { ...context, parameters, globals: { ...context.globals, ...storybook.globals } };
    };
    if (storyFile) {
      intercept(store, "importFn", (load) => {
        queueMicrotask(onStoriesChanged);
        return async (/** @type {string} */ path) => {
          // In a shared copy, one built file holds what is needed of the others.
          const [file, number] = path.split("#storyFiles/");
          const loaded = file === IMPORT_PATH ? storyFile : await load(file);
          return number ? loaded.default.parameters.storyFiles[number] : loaded;
        };
      });
      intercept(store.storyIndex, "entries", (entries) => {
        queueMicrotask(onStoriesChanged);
        return { ...entries, [STORY_ID]: ENTRY };
      });
    }
    storybook.store = store;
    return store;
  }

  intercept(window, "__STORYBOOK_PREVIEW__", (preview) => {
    storybook.preview = preview;
    intercept(preview, "storyStoreValue", adopt);
    onChannel(preview.channel);
    return preview;
  });
}

/** A new story file reaches the index a moment before it reaches Vite's list of loaders. @param {string} failure */
export function isLoaderMissing(failure) {
  return failure.includes("importers[path] is not a function");
}

/** The globals that have a menu in Storybook's toolbar. */
export function toolbarGlobals() {
  // addon-themes keeps its menu apart from the others.
  const [added] = storybook.preview.channel.last("storybook/themes/REGISTER_THEMES") ?? [];
  const values = storybook.store.userGlobals.get();
  const themes = added && {
    theme: { toolbar: { title: "Theme", items: added.themes }, defaultValue: added.defaultTheme },
  };
  return Object.entries({ ...storybook.store.projectAnnotations.globalTypes, ...themes })
    .filter(([, type]) => Array.isArray(type?.toolbar?.items))
    .map(([name, type]) => ({
      name,
      title: String(type.toolbar.title ?? type.name ?? name),
      value: values[name] === "" ? type.defaultValue : (values[name] ?? type.defaultValue),
      items: type.toolbar.items
        .map((/** @type {any} */ item) => (typeof item === "object" ? item : { value: item }))
        .filter((/** @type {any} */ item) => item?.value !== undefined)
        .map((/** @type {any} */ item) => ({ value: item.value, title: String(item.title ?? item.value) })),
    }));
}

/** What looks wrong with the globals that were asked for. */
export function doubtsAboutGlobals() {
  if (!storybook.store) return [];
  const declared = { ...storybook.store.projectAnnotations.globalTypes, ...storybook.store.userGlobals.get() };
  const menus = toolbarGlobals();
  return Object.entries(storybook.globals).flatMap(([name, value]) => {
    const items = menus.find((menu) => menu.name === name)?.items;
    const values = items?.map((/** @type {any} */ item) => JSON.stringify(item.value));
    if (values)
      return values.includes(JSON.stringify(value)) ? [] : [`The global "${name}" takes ${values.join(", ")}.`];
    return name in declared ? [] : [`The project declares no global "${name}", so it may have had no effect.`];
  });
}

/** @type {WeakMap<object, object>} */
const undecorated = new WeakMap();
/** @type {WeakMap<object, string[]>} */
const sharedNames = new WeakMap();
const OF_ONE_STORY = /^(__|(layout|docs|a11y|fileName|controls|backgrounds|viewport)$)/;

/**
 * A story with its own decorators alone, since the project's are already around the page.
 * @param {string} id
 */
export async function prepareStory(id) {
  const { store } = storybook;
  const file = await store.loadCSFFileByStoryId(id);
  // This also gives the story a place for its args.
  store.storyFromCSFFile({ storyId: id, csfFile: file });
  const project = file.projectAnnotations ?? store.projectAnnotations;
  if (!undecorated.has(project)) undecorated.set(project, { ...project, decorators: [] });
  const story = store.prepareStoryWithCache(file.stories[id], file.meta, undecorated.get(project));
  const own = Object.keys({ ...file.meta.parameters, ...file.stories[id].parameters });
  sharedNames.set(
    story,
    own.filter((name) => !OF_ONE_STORY.test(name)),
  );
  return story;
}

/**
 * The project's decorators read a story's parameters, as a router does its route, so the page takes them on.
 * @param {any[]} stories Prepared ones, in the order of the page.
 * @returns {boolean} Whether the parameters have changed.
 */
export function shareParameters(stories) {
  const entries = stories.flatMap((story) =>
    (sharedNames.get(story) ?? []).map((name) => [name, story.parameters[name]]),
  );
  const [before, now] = [Object.entries(storybook.parameters), Object.fromEntries(entries.reverse())];
  storybook.parameters = now;
  return before.length !== Object.keys(now).length || before.some(([name, value]) => now[name] !== value);
}

/** @param {any} story @param {Record<string, unknown>} args Those that replace its own. */
export function storyContext(story, args) {
  const { store } = storybook;
  const initialArgs = { ...store.args.get(story.id), ...args };
  const context = store.getStoryContext({ ...story, initialArgs }, { forceInitialArgs: true });
  const canvasElement = document.getElementById("storybook-root");
  Object.assign(context, { viewMode: "story", abortSignal: new AbortController().signal, canvasElement, loaded: {} });
  return Object.assign(context, { context, canvas: {}, userEvent: {} });
}

export function newHooks() {
  return new storybook.store.hooks[STORY_ID].constructor();
}
