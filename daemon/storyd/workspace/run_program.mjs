// Runs a package's program where there is no node_modules/.bin, as with Yarn's Plug'n'Play.
// Usage: node run_program.mjs PACKAGE PROGRAM [ARGUMENT...]
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';

const [name, program] = process.argv.splice(2, 2);
const require = createRequire(`${process.cwd()}/`);
const manifest = require.resolve(`${name}/package.json`);
const { bin } = require(manifest);
process.argv[1] = join(dirname(manifest), typeof bin === 'string' ? bin : bin[program]);
await import(pathToFileURL(process.argv[1]).href);
