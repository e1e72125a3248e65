// node ask_storybook.mjs REQUEST REPLY, run in the project root.
// Without `files` in the request it evaluates the config; with them it runs the project's indexers.
import fs from 'node:fs';
import module from 'node:module';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const [requestFile, replyFile] = process.argv.slice(2);
const request = JSON.parse(fs.readFileSync(requestFile, 'utf8'));
/** @type {Set<string>} */
const files = new Set();
/** @type {Set<string>} */
const folders = new Set();

/** Notes every path that the project's code looks at, so that storyd can tell when to ask again. */
function recordReads() {
  /** @type {(owner: any, names: string[], paths: Set<string>) => void} */
  const record = (owner, names, paths) => {
    for (const name of names.flatMap((base) => [base, `${base}Sync`]).filter((known) => owner[known])) {
      owner[name] = new Proxy(owner[name], {
        apply(original, self, args) {
          const given = args[0] instanceof URL ? fileURLToPath(args[0]) : args[0];
          if (typeof given === 'string') {
            paths.add(path.resolve(given));
            if (paths === folders && args[1]?.recursive) addSubfolders(path.resolve(given));
          }
          return Reflect.apply(original, self, args);
        },
      });
    }
  };
  const list = fs.readdirSync;
  /** @type {(folder: string) => void} */
  const addSubfolders = (folder) => {
    for (const entry of fs.existsSync(folder) ? list(folder, { withFileTypes: true }) : []) {
      if (entry.isDirectory() && entry.name !== 'node_modules') {
        folders.add(path.join(folder, entry.name));
        addSubfolders(path.join(folder, entry.name));
      }
    }
  };
  for (const owner of [fs, fs.promises]) {
    record(owner, ['readFile', 'exists', 'stat', 'lstat', 'access'], files);
    record(owner, ['readdir', 'opendir'], folders);
  }
  module.syncBuiltinESMExports();
  module.registerHooks?.({
    resolve(specifier, context, next) {
      const found = next(specifier, context);
      if (found.url.startsWith('file:')) files.add(fileURLToPath(found.url));
      return found;
    },
  });
}

/** @type {(name: string) => Promise<any>} */
async function fromStorybook(name) {
  const require = module.createRequire(request.main);
  const loaded = await import(pathToFileURL(require.resolve(`storybook/internal/${name}`)).href);
  return loaded.default ?? loaded;
}

/** Stands where Storybook's own CSF indexer would, for configs that reorder or wrap it. */
const csfIndexer = {
  test: new RegExp(request.csfPattern),
  /** @type {(fileName: string, options: object) => Promise<object[]>} */
  async createIndex(fileName, options) {
    const { readCsf } = await fromStorybook('csf-tools');
    return (await readCsf(fileName, { ...options, fileName })).parse().indexInputs;
  },
};

/** @type {() => Promise<(key: string, initial: unknown) => Promise<any>>} */
async function loadConfig() {
  const options = { configDir: path.dirname(request.main), configType: 'DEVELOPMENT' };
  const common = await fromStorybook('common').catch((error) => {
    if (error.code !== 'MODULE_NOT_FOUND') throw error;
  });
  if (common) {
    const presets = await common.loadAllPresets({ ...options, corePresets: [], overridePresets: [], isCritical: true });
    return (key, initial) => presets.apply(key, initial);
  }
  const loaded = await import(pathToFileURL(request.main).href);
  const main = loaded.default ?? loaded;
  return async (key, initial) => (typeof main[key] === 'function' ? main[key](initial, options) : (main[key] ?? initial));
}

async function answer() {
  const apply = await loadConfig();
  /** @type {(typeof csfIndexer)[]} */
  const indexers = await apply('experimental_indexers', [csfIndexer]);
  if (!request.files) {
    return {
      stories: await apply('stories', []),
      docs: await apply('docs', undefined),
      refs: await apply('refs', {}),
      indexers: indexers.map((item) => ({ source: item.test.source, flags: item.test.flags, isCsf: item === csfIndexer })),
    };
  }
  const indexed = [];
  for (const { file, autoTitle, titlePrefix } of request.files) {
    /** @type {(title?: string) => string} */
    const makeTitle = (title) => {
      if (!title || !titlePrefix) return title || autoTitle;
      return `${titlePrefix}/${title}`.split('/').filter(Boolean).join('/');
    };
    try {
      const indexer = indexers.find((item) => item.test.exec(file));
      indexed.push({ inputs: await indexer?.createIndex(file, { makeTitle }) });
    } catch (error) {
      indexed.push({ error: describe(error) });
    }
  }
  return { indexed };
}

/** @type {(error: any) => string} */
const describe = (error) => String(error?.message ?? error).trim().replace(/\s+/g, ' ').slice(0, 400);

recordReads();
const result = await answer().catch((error) => ({ error: describe(error) }));
fs.writeFileSync(replyFile, JSON.stringify({ ...result, files: [...files], folders: [...folders] }));
// The config may have left timers or servers behind.
process.exit(0);
