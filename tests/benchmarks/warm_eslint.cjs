// ESLint with typescript-eslint's `no-deprecated`, kept warm. The argument is the node_modules folder that has them.
// Each line of input is a file or a folder to lint, and is answered with one line of the messages as JSON.
const { createRequire } = require("node:module");
const { createInterface } = require("node:readline");

const load = createRequire(`${process.argv[2]}/`);
const { parser, plugin } = load("typescript-eslint");
const eslint = new (load("eslint").ESLint)({
  overrideConfigFile: true,
  allowInlineConfig: false,
  overrideConfig: {
    files: ["**/*.{ts,tsx}"],
    languageOptions: { parser, parserOptions: { projectService: true, disallowAutomaticSingleRunInference: true } },
    plugins: { typescript: plugin },
    rules: { "typescript/no-deprecated": "warn" },
  },
});

(async () => {
  for await (const path of createInterface({ input: process.stdin })) {
    const results = await eslint.lintFiles([path]);
    console.log(JSON.stringify(results.flatMap((result) => result.messages.map(({ message }) => message))));
  }
})();
