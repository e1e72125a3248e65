// node compile-examples.mjs <renderer> <examples.json>, from a folder that has the frameworks installed.
// Prints {id: {code} | {error}}: each example as a plain script, by its framework's own compiler.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';

const [renderer, listing] = process.argv.slice(2);
const require = createRequire(resolve('x.js'));

const compilers = {
  vue3(source) {
    const { parse, compileScript } = require('vue/compiler-sfc');
    const { descriptor, errors } = parse(source);
    if (errors.length) throw errors[0];
    if (!descriptor.script && !descriptor.scriptSetup) return '';
    const { content } = compileScript(descriptor, { id: 'example', inlineTemplate: true });
    // What a template cannot find in its script, it looks for on the instance.
    const stray = descriptor.scriptSetup && content.match(/_ctx\.(?!\$)(\w+)/);
    if (stray) throw new Error(`The template reads ${stray[1]}, which the script lacks.`);
    return content;
  },

  svelte: (source) => require('svelte/compiler').compile(source, { generate: 'server' }).js.code,

  'web-components': (source) => (source.trimStart().startsWith('<') ? (source.match(/<script type="module">(.*?)<\/script>/s)?.[1] ?? '') : source),

  angular(source) {
    const written = source.match(/^ {2}template: (`(?:[^`\\$]|\\.|\$(?!\{))*`)/ms);
    const { errors } = written ? require('@angular/compiler').parseTemplate(require('node:vm').runInNewContext(written[1]), 'example.html') : {};
    if (errors?.length) throw new Error(errors[0].msg);
    return source;
  },
};

const results = {};
for (const [id, source] of Object.entries(JSON.parse(readFileSync(listing, 'utf8')))) {
  try {
    results[id] = { code: `${compilers[renderer](source)}\n` };
  } catch (error) {
    results[id] = { error: error.message };
  }
}
console.log(JSON.stringify(results));
