// node build_preview.mjs REQUEST, run in the project root. Builds Storybook's preview page with one story file.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';

// The preset reads it from there.
process.env.STORYD_BUILD = fs.readFileSync(process.argv[2], 'utf8');
const { configDir, outputDir } = JSON.parse(process.env.STORYD_BUILD);
const require = createRequire(`${configDir}/main.js`);
const server = await import(pathToFileURL(require.resolve('storybook/internal/core-server')).href);
const { buildStaticStandalone } = server.default ?? server;

try {
  await buildStaticStandalone({
    configDir,
    outputDir,
    configType: 'PRODUCTION',
    packageJson: require('storybook/package.json'),
    previewOnly: true,
    quiet: true,
    disableTelemetry: true,
    overridePresets: [
      require.resolve('storybook/internal/core-server/presets/common-override-preset'),
      fileURLToPath(new URL('build_preview_preset.mjs', import.meta.url)),
    ],
  });
} catch (error) {
  console.error(String(/** @type {any} */ (error)?.message ?? error));
  process.exit(1);
}
// A plug-in may have left a watcher or a server running.
process.exit(0);
