// node frameworks-truth.mjs <tool> <projectDir> <subjects.json>, from a folder that has the tools installed.
// Subjects are {id: {file, name}}. Prints {id: {prop: required}} according to that tool; one that it cannot read is left out.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync, existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const [tool, root, listing] = process.argv.slice(2);
const require = createRequire(resolve('x.js'));
const bin = (name) => resolve('node_modules/.bin', name);
const json = (path) => JSON.parse(readFileSync(path, 'utf8'));
const subjects = Object.entries(json(listing)).map(([id, { file, name }]) => ({ id, file: join(root, file), name }));
const scratch = mkdtempSync(join(tmpdir(), 'truth-'));
const camel = (name) => name.replace(/-(\w)/g, (_, letter) => letter.toUpperCase());

// Each gives a function from a subject to its [name, required] pairs.
const tools = {
  'vue-docgen-api': () => async ({ file }) => {
    const { props = [] } = await require('vue-docgen-api').parse(file);
    // It lists Vue 2's model prop under the name of the directive.
    return props.filter(({ name }) => name !== 'v-model').map(({ name, required }) => [camel(name), Boolean(required)]);
  },

  'vue-component-meta': () => {
    const checker = require('vue-component-meta').createChecker(join(root, 'tsconfig.json'));
    return ({ file }) =>
      checker
        .getComponentMeta(file)
        .props.filter((prop) => !prop.global)
        .map(({ name, required }) => [name, required]);
  },

  svelte2tsx: () => {
    const ts = require('typescript');
    const options = { strict: true, allowJs: true, skipLibCheck: true, target: 99, module: 99, moduleResolution: 100 };
    options.paths = { $lib: [join(root, 'src/lib')], '$lib/*': [join(root, 'src/lib/*')] };
    // Only for TypeScript does it write down which `export let` props are optional.
    const isTyped = (file) => /<script[^>]*lang=["']ts|export let /.test(readFileSync(file, 'utf8'));
    const scriptOf = (file) => file + (isTyped(file) ? '.ts' : '.js');
    const isScript = (path) => /\.svelte\.[jt]s$/.test(path) && existsSync(path.slice(0, -3)) && scriptOf(path.slice(0, -3)) === path;
    const host = ts.createCompilerHost(options);
    const { readFile, fileExists } = host;
    host.fileExists = (path) => isScript(path) || fileExists(path);
    host.readFile = (path) => {
      if (!isScript(path)) return readFile(path);
      const filename = path.slice(0, -3);
      const given = { filename, isTsFile: isTyped(filename), mode: 'ts', version: '5', emitJsDoc: true };
      return require('svelte2tsx').svelte2tsx(readFileSync(filename, 'utf8'), given).code;
    };
    const shims = resolve('node_modules/svelte2tsx/svelte-shims-v4.d.ts');
    const program = ts.createProgram([shims, ...subjects.map(({ file }) => scriptOf(file))], options, host);
    const checker = program.getTypeChecker();
    return ({ file }) => {
      const render = program.getSourceFile(scriptOf(file)).statements.find((node) => node.name?.text === '$$render');
      const returned = checker.getAwaitedType(checker.getSignatureFromDeclaration(render).getReturnType());
      const part = (name) => checker.getTypeOfSymbol(returned.getProperty(name));
      const isOwn = (symbol) => !symbol.declarations?.every((node) => /svelte\/elements/.test(node.getSourceFile().fileName));
      // It lists `export const` and `export function` among the props, although nobody can set them.
      const isConstant = ({ name }) => new RegExp(`export (const|(async )?function) ${name}\\b`).test(readFileSync(file, 'utf8'));
      const symbols = part('props').getProperties().filter((symbol) => isOwn(symbol) && !isConstant(symbol));
      return symbols.map((symbol) => [symbol.name, !(symbol.flags & ts.SymbolFlags.Optional)]);
    };
  },

  'custom-elements-analyzer': () => {
    const flags = ['--litelement', '--globs', 'src/**/*.{ts,js}', '--exclude', '**/*.{stories,test}.*', '--exclude', 'src/icons/*'];
    // The analyzer points package.json at its output.
    const manifest = readFileSync(join(root, 'package.json'));
    execFileSync(bin('cem'), ['analyze', ...flags, '--outdir', 'analyzed', '--quiet'], { cwd: root, stdio: 'ignore' });
    writeFileSync(join(root, 'package.json'), manifest);
    const { modules } = json(join(root, 'analyzed/custom-elements.json'));
    rmSync(join(root, 'analyzed'), { recursive: true });
    return ({ file }) => {
      const classes = modules.find(({ path }) => join(root, path) === file).declarations.filter(({ kind }) => kind === 'class');
      const { attributes = [], members = [] } = classes.findLast(({ tagName }) => tagName) ?? classes.at(-1);
      const isPublic = (member) => !member.static && (member.privacy ?? 'public') === 'public' && !/^[_#]/.test(member.name);
      const fields = members.filter((member) => member.kind === 'field' && isPublic(member));
      const names = [...attributes.filter(({ fieldName }) => !fieldName), ...fields].map(({ name }) => name);
      return names.map((name) => [name, false]);
    };
  },

  compodoc: () => {
    const config = join(root, 'tsconfig.compodoc.json');
    writeFileSync(config, JSON.stringify({ include: ['src/**/*.ts'], exclude: ['**/*.stories.ts'] }));
    execFileSync(bin('compodoc'), ['-p', config, '-e', 'json', '-d', scratch, '--silent', '--disableRoutesGraph'], { cwd: root, stdio: 'ignore' });
    rmSync(config);
    const { components, directives } = json(join(scratch, 'documentation.json'));
    return ({ file, name }) => {
      const found = [...components, ...directives].find((item) => item.name === name && join(root, item.file) === file);
      return found.inputsClass.map((input) => [input.name, input.required === true]);
    };
  },
};

const read = tools[tool]();
const truth = {};
for (const subject of subjects) {
  try {
    truth[subject.id] = Object.fromEntries(await read(subject));
  } catch (error) {
    console.error(`${subject.id}: ${error.message}`);
  }
}
rmSync(scratch, { recursive: true });
console.log(JSON.stringify(truth));
