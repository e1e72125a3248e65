// Keeps the project's Vitest, and its browser, running between test runs.
// Usage: node vitest_runner.mjs MARK VITEST_ROOT CONFIG_DIR [CONFIG]. Each line of stdin is a run, as JSON. Each reply starts with MARK.
import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isAbsolute } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';

/** @typedef {{ files: string[], name_pattern: string, a11y: boolean, resolve_again: boolean }} Run */

const [mark, root, configDir, config] = process.argv.slice(2);
// Some file systems keep times in whole seconds.
const CLOCK_SLACK_MS = 2000;
const MOST_CAUSE_LEVELS = 5;

const writeReply = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);

// Exiting makes Playwright kill its browser, which has a process group of its own and may be too stuck to notice.
process.on('SIGTERM', () => process.exit());
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => process.exit());

/** @param {object} message */
const send = (message) => writeReply(`${mark}${JSON.stringify(message)}\n`);

/**
 * The messages behind an error. An AggregateError has several, and its own message may only point to them.
 * @param {any} error @param {number} levels @returns {string[]}
 */
function causesOf(error, levels) {
  if (levels === 0) return [];
  const causes = [...(Array.isArray(error?.errors) ? error.errors : []), error?.cause].filter(Boolean);
  const messages = causes.flatMap((cause) => [cause.message ?? cause.text ?? cause, ...causesOf(cause, levels - 1)]);
  return [...new Set(messages)].filter((message) => typeof message === 'string' && message);
}

/** @param {any} error @param {any} [browser] Reads the stack, where Vitest has not. */
function described(error, browser) {
  const frames = (error?.stacks ?? browser?.parseErrorStacktrace(error) ?? []).map(
    (/** @type {any} */ { method, file, line, column }) => ({
      method: method ?? '',
      file: file ?? '',
      line: line ?? 0,
      column: column ?? 0,
    }),
  );
  const message = [error?.message ?? error, ...causesOf(error, MOST_CAUSE_LEVELS)].join('\nCaused by: ');
  return { name: error?.name ?? 'Error', message, frames };
}

/** @param {any} report */
function accessibility({ status, result }) {
  const violations = (result?.violations ?? []).map((/** @type {any} */ { tags: _tags, nodes, ...violation }) => ({
    ...violation,
    nodes: nodes.map((/** @type {any} */ { html, target, failureSummary }) => ({ html, target, failureSummary })),
  }));
  return { status, violations, ...(result?.error && { error: described(result.error).message }) };
}

const reporter = {
  /** @param {any} test */
  onTestCaseResult(test) {
    const { storyId, reports = [] } = test.meta();
    const { state, errors = [] } = test.result();
    const a11y = reports.filter((/** @type {any} */ report) => report.type === 'a11y').map(accessibility);
    const found = errors.map((/** @type {unknown} */ error) => described(error, test.project.browser));
    const seconds = (test.diagnostic()?.duration ?? 0) / 1000;
    send({ type: 'test', story_id: storyId, file: test.module.moduleId, state, seconds, errors: found, a11y });
  },
  /** @param {any} testModule */
  onTestModuleEnd(testModule) {
    const suites = [testModule, ...testModule.children.allSuites()];
    const errors = suites.flatMap((suite) => suite.errors()).map((error) => described(error));
    send({ type: 'file', file: testModule.moduleId, errors });
  },
  /** @param {unknown} _ @param {unknown[]} errors */
  onTestRunEnd(_, errors) {
    for (const error of errors) send({ type: 'unhandled', errors: [described(error)] });
  },
};

/** @param {any} vitest @returns {any[]} */
function serversOf(vitest) {
  const own = vitest.projects.flatMap((/** @type {any} */ project) => [project.vite, project.browser?.vite]);
  return [...new Set([vitest.vite, ...own])].filter(Boolean);
}

/**
 * Of a file that Vite cannot build, the browser learns only that a fetch failed.
 * @param {any} logger
 */
function forwardBuildErrors(logger) {
  const log = logger.error.bind(logger);
  logger.error = (/** @type {string} */ text, /** @type {any} */ options) => {
    const { message, id } = options?.error ?? {};
    if (message) send({ type: 'build', errors: [described(id ? `${id}: ${message}` : message)] });
    log(text, options);
  };
}

async function start() {
  const entry = createRequire(`${process.cwd()}/`).resolve('vitest/node');
  const { createVitest } = await import(pathToFileURL(entry).href);
  // The addon gives its project this name when VITEST_STORYBOOK is set.
  const project = [`storybook:${configDir}`];
  // Outside watch mode the browser caches every module, and an edit costs a new browser context.
  const options = { root, config, project, watch: true, reporters: [reporter], coverage: { enabled: false } };
  const vitest = await createVitest('test', options);
  await (vitest.standalone ?? vitest.init).call(vitest);
  // Tests run only when asked, and each run finds the changes for itself.
  for (const server of serversOf(vitest)) {
    for (const event of ['add', 'change', 'unlink']) server.watcher.removeAllListeners(event);
    forwardBuildErrors(server.config.logger);
  }
  return vitest;
}

/** The project's own files that Vite has read. @param {any} vitest @returns {string[]} */
function loadedFiles(vitest) {
  /** @type {Set<string>} */
  const files = new Set();
  for (const server of serversOf(vitest)) {
    for (const { moduleGraph } of Object.values(server.environments ?? { only: server })) {
      for (const file of moduleGraph.fileToModulesMap.keys()) files.add(file);
    }
  }
  return [...files].filter((file) => isAbsolute(file) && !file.includes('/node_modules/'));
}

/** @param {string} file */
function statOf(file) {
  try {
    return statSync(file);
  } catch {
    return undefined;
  }
}

/** The inode that each loaded file had. One that arrives inside a moved folder keeps its old times. */
const inodes = new Map();

/**
 * Vite's own watcher may lag behind a write, so each file that it has read is checked before a run.
 * @param {any} vitest @param {number} lastRunAt @param {boolean} everything
 */
function forgetChangedFiles(vitest, lastRunAt, everything) {
  for (const file of loadedFiles(vitest)) {
    const status = statOf(file);
    const isWritten = (status?.ctimeMs ?? 0) > lastRunAt - CLOCK_SLACK_MS;
    if (everything || isWritten || status?.ino !== inodes.get(file)) vitest.invalidateFile(file);
    inodes.set(file, status?.ino);
  }
}

/** @param {any} vitest */
function noteNewFiles(vitest) {
  for (const file of loadedFiles(vitest)) if (!inodes.has(file)) inodes.set(file, statOf(file)?.ino);
}

/** @param {any} vitest @param {Run} run */
async function runTests(vitest, { files, name_pattern: namePattern, a11y }) {
  const specifications = [];
  for (const project of vitest.projects) {
    const [include, exclude, skip] = ['INCLUDE', 'EXCLUDE', 'SKIP'].map(
      (name) => project.config.env[`__VITEST_${name}_TAGS__`],
    );
    const matching = files.filter((file) => project.matchesTestGlob(file));
    send({ type: 'plan', files: matching, include: include ?? 'test', exclude: `${exclude ?? ''},${skip ?? ''}` });
    specifications.push(...matching.map((file) => project.createSpecification(file)));
  }
  // Older addons read these settings from the environment.
  process.env.VITEST_STORYBOOK_CONFIG = JSON.stringify({ a11y, coverage: false });
  vitest.provide('storybook/test-provided', { a11y, coverage: false });
  vitest.setGlobalTestNamePattern(namePattern);
  vitest.state.clearErrors();
  if (specifications.length > 0) await vitest.runTestSpecifications(specifications, true);
}

let vitest;
let lastRunAt = 0;
for await (const line of createInterface({ input: process.stdin })) {
  try {
    /** @type {Run} */
    const run = JSON.parse(line);
    const startedAt = Date.now();
    vitest ??= await start();
    forgetChangedFiles(vitest, lastRunAt, run.resolve_again);
    lastRunAt = startedAt;
    await runTests(vitest, run);
    noteNewFiles(vitest);
    send({ type: 'done' });
  } catch (error) {
    send({ type: 'fatal', errors: [described(error)] });
  }
}
