// Asks a project's own Tailwind which classes it makes. Arguments: a file with the request, and one for the reply.
// With no `candidates` the reply has every class that Tailwind lists. Otherwise it has those candidates that work.
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [requestFile, replyFile] = process.argv.slice(2);
/** @type {{ home: string, entry: string, candidates?: string[] }} */
const { home, entry, candidates } = JSON.parse(readFileSync(requestFile, "utf8"));
const fromTailwind = createRequire(join(home, "package.json"));
const files = new Set([entry]);

/** @param {string} path */
const isFile = (path) => existsSync(path) && statSync(path).isFile();

/** @param {any} value @returns {string | undefined} */
function styleExport(value) {
  if (typeof value !== "object" || value === null) return value;
  return styleExport(value.style ?? value.default ?? value.import);
}

/** @param {string} specifier @param {string} base */
function sheetsOfPackage(specifier, base) {
  const [, name, rest] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
  const folders = createRequire(join(base, "index.js")).resolve.paths(specifier) ?? [];
  const folder = folders.map((modules) => join(modules, name)).find(existsSync);
  if (!folder) return [];
  const { exports, style } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const exported = styleExport(exports?.[`.${rest}`] ?? (rest ? undefined : exports));
  return [exported, rest ? `.${rest}` : style].filter(Boolean).map((path) => join(folder, path));
}

/** @param {string} specifier @param {string} base */
async function loadStylesheet(specifier, base) {
  const isPath = specifier.startsWith(".") || isAbsolute(specifier);
  const places = [resolve(base, specifier), ...(isPath ? [] : sheetsOfPackage(specifier, base))];
  const path = places.map((place) => (place.endsWith("css") ? place : `${place}.css`)).find(isFile);
  if (!path) {
    files.add(places[0]);
    throw new Error(`"${specifier}" was not found.`);
  }
  files.add(path);
  return { path, base: dirname(path), content: readFileSync(path, "utf8").replace(/^\uFEFF/, "") };
}

/** @param {string} specifier @param {string} base */
async function loadModule(specifier, base) {
  const path = createRequire(join(base, "index.js")).resolve(specifier);
  files.add(path);
  const loaded = await import(pathToFileURL(path).href);
  return { path, base: dirname(path), module: loaded.default ?? loaded };
}

async function version4() {
  const { base, content } = await loadStylesheet(entry, dirname(entry));
  const options = { base, loadStylesheet, loadModule };
  const system = await fromTailwind("tailwindcss").__unstable__loadDesignSystem(content, options);
  if (!candidates) return system.getClassList().map((/** @type {string[]} */ [name]) => name);
  const styles = system.candidatesToCss(candidates);
  return candidates.filter((_, index) => styles[index] !== null);
}

function version3() {
  for (const path of fromTailwind("./lib/lib/getModuleDependencies").default(entry)) files.add(path);
  const config = fromTailwind("./resolveConfig")(fromTailwind("./loadConfig")(entry));
  const context = fromTailwind("./lib/lib/setupContextUtils").createContext(config);
  if (!candidates) return context.getClassList();
  const { generateRules } = fromTailwind("./lib/lib/generateRules");
  return candidates.filter((name) => generateRules(new Set([name]), context).length > 0);
}

let reply;
try {
  reply = { classes: entry.endsWith("css") ? await version4() : version3() };
} catch (error) {
  reply = { error: String(error instanceof Error ? error.message : error).split("\n")[0] };
}
writeFileSync(replyFile, JSON.stringify({ ...reply, files: [...files], folders: [] }));
process.exit(0);
