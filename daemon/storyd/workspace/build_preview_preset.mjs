// Has the last word on the project's Storybook config, for build_preview.mjs.
import fs from 'node:fs';
import path from 'node:path';

const { configDir, storyFile, staticList, variables } = JSON.parse(process.env.STORYD_BUILD ?? '');
const TOOLS = ['a11y', 'docs', 'essentials/docs', 'vitest', 'coverage', 'onboarding', 'interactions', 'mcp'];

/** Static files are not copied here, since most are of no use to the page. @type {(from: string, to: string) => void} */
function noteStatic(from, to) {
  fs.appendFileSync(staticList, `${JSON.stringify([path.resolve(configDir, from), to])}\n`);
}

export const stories = () => [{ directory: path.dirname(storyFile), files: path.basename(storyFile) }];
export const refs = () => ({});
/** @type {(given: object) => object} */
export const core = (given) => ({ ...given, disableTelemetry: true, disableProjectJson: true });
/** @type {(given: object) => object} */
export const typescript = (given) => ({ ...given, reactDocgen: false, check: false });

/** @type {(given: object) => object} */
export const features = (given) => ({
  ...given,
  componentsManifest: false,
  experimentalComponentsManifest: false,
  docgenServer: false,
  developmentModeForBuild: false,
});

/** @type {(given: any) => object} */
export const build = (given) => ({
  ...given,
  test: {
    ...given?.test,
    disabledAddons: [...TOOLS.map((name) => `@storybook/addon-${name}`), '@chromatic-com/storybook'],
    disableDocgen: true,
    disableSourcemaps: true,
  },
});

/** @type {(given: object) => object} */
export const env = (given) => {
  const kept = Object.entries({ ...process.env, ...given }).filter(([name]) => variables.includes(name));
  return { NODE_ENV: 'production', STORYBOOK: 'true', ...Object.fromEntries(kept) };
};

/** @type {(given?: (string | { from: string, to: string })[]) => never[]} */
export const staticDirs = (given = []) => {
  for (const item of given) {
    // A colon also follows the letter of a drive.
    const [from, to = '/'] = typeof item === 'string' ? item.split(/(?<=..):(?!\\)/) : [item.from, item.to];
    noteStatic(from, to);
  }
  return [];
};

/** @type {(given: any) => object} */
export const viteFinal = (given) => ({
  ...given,
  base: './',
  plugins: [
    ...(given.plugins ?? []),
    {
      name: 'storyd:share',
      enforce: 'post',
      /** @param {any} config */
      config(config) {
        // What is returned would be merged with the project's lists, and not replace them.
        config.envPrefix = ['STORYD_NO_VARIABLE_', ...variables];
        config.build = { ...config.build, sourcemap: false, copyPublicDir: false, reportCompressedSize: false };
      },
      /** @param {any} config */
      configResolved: ({ publicDir }) => void (publicDir && noteStatic(publicDir, '/')),
    },
  ],
});

/** @type {(given: any) => object} */
export const webpackFinal = (given) => ({ ...given, devtool: false, output: { ...given.output, publicPath: '' } });
