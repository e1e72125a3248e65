// Prints the JSX tags that TypeScript resolves to each of some exports, by `file#name`.
const [typescript, root, ...wanted] = process.argv.slice(2);
const ts = require(typescript);
const path = require("node:path");

const config = ts.getParsedCommandLineOfConfigFile(`${root}/tsconfig.json`, { allowJs: true }, ts.sys);
const files = ts.sys.readDirectory(root, [".tsx", ".jsx", ".ts", ".js"], ["**/node_modules"]);
const program = ts.createProgram(files, config.options);
const checker = program.getTypeChecker();
const original = (symbol) => (symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);

const places = new Map();
for (const file of files.map((name) => program.getSourceFile(name))) {
  const visit = (node) => {
    if (ts.isJsxOpeningLikeElement(node)) {
      const symbol = original(checker.getSymbolAtLocation(node.tagName));
      const { line } = file.getLineAndCharacterOfPosition(node.tagName.getStart());
      if (!places.has(symbol)) places.set(symbol, []);
      places.get(symbol).push(`${path.relative(root, file.fileName)}:${line + 1}`);
    }
    ts.forEachChild(node, visit);
  };
  visit(file);
}

const found = wanted.map((id) => {
  const [file, name] = id.split("#");
  const exported = checker.tryGetMemberInModuleExports(name, checker.getSymbolAtLocation(program.getSourceFile(file)));
  return [id, (exported && places.get(original(exported))) ?? []];
});
console.log(JSON.stringify(Object.fromEntries(found)));
