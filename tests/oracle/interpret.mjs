// Works out terms with the frame's interpreter, and the same expressions with this Node.
// Usage: node interpret.mjs IN_FRAME CASES.json [NATIVE.mjs]
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [folder, file, native] = process.argv.slice(2);
const load = (name) => import(pathToFileURL(`${folder}/${name}.js`));
const [{ evaluate, Scope }, { Guard }, { renewBudget }, { roleOfBlock, setRules }, { components }] = await Promise.all(
  ["interpreter", "guard", "limits", "rules", "values"].map(load),
);
const { rules, names, cases } = JSON.parse(readFileSync(file, "utf8"));
const functions = native ? (await import(pathToFileURL(native))).default : [];
setRules(rules);

// What a component could hand to a handler or a render prop.
const target = Object.assign(new EventTarget(), { value: "typed", ownerDocument: { secret: 1 }, id: globalThis });
const event = Object.assign(new Event("change"), { view: globalThis });
target.dispatchEvent(event);
const Widget = () => "called";
components.add(Widget);
const foreign = {
  event,
  Widget,
  element: { $$typeof: Symbol.for("react.element"), type: "p", _owner: globalThis },
  handed: { world: Object.assign(new EventTarget(), { process }), date: new Date(0), map: new Map(), close: (value) => value },
};

function shown(value) {
  if (Array.isArray(value)) return Array.from(value, shown);
  if (typeof value === "function") return "function";
  if (typeof value !== "object" || value === null) return `${typeof value} ${Object.is(value, -0) ? "-0" : value}`;
  if (Object.getPrototypeOf(value) !== Object.prototype || value.$$typeof) return "opaque";
  return { entries: Object.entries(value).map(([key, item]) => [key, shown(item)]) };
}

function outcome(work) {
  renewBudget();
  try {
    return { value: shown(work()) };
  } catch (error) {
    return { error: error.message };
  }
}

const answers = cases.map(({ term, block }, index) => {
  const scope = new Scope();
  scope.names = new Map(Object.entries({ ...names, ...foreign }));
  const refusals = [];
  const guard = new Guard("", (refusal) => refusals.push(refusal));
  const work = () => evaluate(term, scope);
  const ours = outcome(block === null ? work : () => guard.value(work(), roleOfBlock(block)));
  return { ...ours, refusals, native: native && outcome(() => functions[index](structuredClone(names))) };
});
process.stdout.write(JSON.stringify(answers));
