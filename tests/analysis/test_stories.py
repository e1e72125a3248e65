"""Stories as examples, in each framework's code, with no daemon."""

import posixpath

import pytest

from storyd.analysis.evaluation.evaluate import record
from storyd.analysis.evaluation.exports import follow_export
from storyd.analysis.evaluation.stories import evaluated_story, story_annotations
from storyd.analysis.evaluation.values import Files
from storyd.analysis.examples.example import story_snippet
from storyd.analysis.examples.jsx import jsx_example
from storyd.analysis.frameworks.api import Api
from storyd.analysis.frameworks.examples.angular import angular_example
from storyd.analysis.frameworks.examples.story import with_api
from storyd.analysis.frameworks.examples.vue import vue_example
from storyd.analysis.frameworks.examples.web_components import element_example
from storyd.analysis.index.csf import find_meta, read_csf
from storyd.analysis.js.module import Module

STORY_FILE = "/src/Box.stories.tsx"
IMPORT = "import { Box } from './Box';\n"
META = IMPORT + "export default { component: Box };\n"
FILES = {
    "Box.tsx": "export const Box = (props) => <div {...props} />;",
    "Base.stories.tsx": IMPORT + "export default { component: Box, args: { a: 'meta' } };"
    "export const links = ['a'], more = []; export const Long = { args: { b: 'long' } }; export const Template = (args) => <Box {...args} t />;",
    "helpers.tsx": "const inner = 'in'; export const make = (a) => ({ args: { a, b: inner } });",
    "icons.tsx": "export const Star = memo(() => null);",
    "demos/Disk.tsx": "import { Box } from '../Box';\nconst max = [8];\nexport default function Disk() { return <Box max={max} />; }",
    "WideDemo.tsx": IMPORT + "export const WideDemo = ({ width }) => <Box width={width} />;",
    "Toolbar.tsx": IMPORT + "export const Toolbar = (props) => <Box {...props} secret />;",
    "clash.tsx": "const rows = [2]; export const shared = { b: rows };",
}


def snippet_of(source, write=jsx_example, others=FILES):
    texts = {f"/src/{name}": text for name, text in others.items()} | {STORY_FILE: source}

    def resolve(importer, specifier):
        path = posixpath.normpath(posixpath.join(importer, "..", specifier.partition("?")[0]))
        return next((found for found in (path, f"{path}.tsx") if found in texts), None)

    file = Files(resolve, lambda path: Module(texts[path], jsx=True), texts.get).open(STORY_FILE)
    story = evaluated_story("S", file, record(file.at(find_meta(file.module).literal)), story_annotations(file, "S"))
    return story_snippet(story, follow_export(file, "S"), write)


def with_arg_types(arg_types, args):
    return f"{IMPORT}export default {{ component: Box, argTypes: {arg_types} }}; export const S = {{ args: {args} }};"


# Each gives the args a="..." and b="...", which React and Vue write alike.
SHARED = {
    "a local helper": (META + "const make = (a) => ({ args: { a } }); export const S = make('Yo');", 'a="Yo"'),
    "an imported helper": (META + "import { make } from './helpers'; export const S = make('Yo');", 'a="Yo" b="in"'),
    "a helper that assigns": (
        META + "function make(args) { const story = {}; story.args = args; return story; } export const S = make({ a: 'x' });",
        'a="x"',
    ),
    "a helper that is given the story": (
        META + "function setUp(story, a) { const b = 'b'; story.args = { a, b }; } export const S = {}; setUp(S, 'x');",
        'a="x" b="b"',
    ),
    "Object.assign": (META + "export const S = {}; Object.assign(S, { args: { a: 'x' } });", 'a="x"'),
    "a re-export under another meta": (
        "import base from './Base.stories'; export default { ...base, args: { ...base.args, a: 'new' } };"
        "export { Long as S } from './Base.stories';",
        'a="new" b="long"',
    ),
    "a spread of an imported story": (
        META + "import * as Base from './Base.stories'; export const S = { args: { a: 'x', ...Base.Long.args } };",
        'a="x" b="long"',
    ),
    "factories": (
        IMPORT + "import preview from '../preview'; const meta = preview.meta({ component: Box, args: { a: 'm' } });"
        "const First = meta.story({ args: { b: 'one', c: 'c' } });"
        "export const S = First.extend({ args: { b: meta.input.args.a, c: undefined } });",
        'a="m" b="m"',
    ),
    "a mapping": (with_arg_types("{ a: { mapping: { x: 'y' } }, b: { mapping: {} } }", "{ a: 'x', b: 'x' }"), 'a="y" b="x"'),
    "a mapping to nothing": (with_arg_types("{ a: { mapping: { no: undefined } } }", "{ a: 'no', b: 'x' }"), 'b="x"'),
    "if": (with_arg_types("{ a: { if: { arg: 'z' } }, b: { if: { arg: 'a' } } }", "{ a: 'x', b: 'x' }"), 'b="x"'),
    "if not truthy": (with_arg_types("{ a: { if: { arg: 'b', truthy: false } } }", "{ a: 'x', b: 'x' }"), 'b="x"'),
    "if eq, neq": (
        with_arg_types("{ a: { if: { arg: 'b', neq: 'x' } }, b: { if: { arg: 'a', eq: 'x' } } }", "{ a: 'x', b: 'x' }"),
        'b="x"',
    ),
    "if exists": (
        with_arg_types("{ a: { if: { arg: 'z', exists: true } }, b: { if: { arg: 'z', exists: false } } }", "{ a: '', b: '' }"),
        'b=""',
    ),
    "if reads the mapped value": (
        with_arg_types("{ a: { mapping: { x: '' } }, b: { if: { arg: 'a' } } }", "{ a: 'x', b: 'x' }"),
        'a=""',
    ),
    "if on a global": (with_arg_types("{ a: { if: { global: 'theme' } } }", "{ a: 'x' }"), 'a="x"'),
}  # fmt: skip


@pytest.mark.parametrize("name", SHARED)
@pytest.mark.parametrize(
    "write", [jsx_example, lambda story: vue_example(with_api(story, Api()))], ids=["react", "vue"]
)
def test_a_story_means_the_same_in_each_framework(name, write):
    source, attributes = SHARED[name]
    snippet = snippet_of(source, write)
    assert f"<Box {attributes} />" in snippet.code
    assert (list(snippet.imports), snippet.note) == (["Box"], None)


DISK = "import Disk from './demos/Disk';"
REACT = {
    "a mapped list": (
        with_arg_types("{ a: { mapping: { x: <i />, y: 2 } } }", "{ a: ['x', 'y', 'z'] }"),
        "const S = () => <Box a={[<i />, 2, 'z']} />;",
        {"Box": "./Box"},
    ),
    "a namespace as the mapping": (
        "import * as icons from './icons';" + with_arg_types("{ a: { mapping: icons } }", "{ a: 'Star' }"),
        "const S = () => <Box a={Star} />;",
        {"Box": "./Box", "Star": "/src/icons.tsx"},
    ),
    "a helper's render function": (
        META
        + "const make = (text) => ({ render: (args) => <Box {...args} title={text} /> }); export const S = make('Yo');",
        "const S = () => <Box title={'Yo'} />;",
        {"Box": "./Box"},
    ),
    "a helper that binds a template": (
        META + "const T = (args) => <Box {...args} />;"
        "const make = (a) => { const s = T.bind({}); s.args = { a }; return s; }; export const S = make(1);",
        "const S = () => <Box a={1} />;",
        {"Box": "./Box"},
    ),
    "another story file's template": (
        META + "import { Template } from './Base.stories'; export const S = Template.bind({}); S.args = { a: 1 };",
        "const S = () => <Box a={1} t />;",
        {"Box": "/src/Box"},
    ),
    "a demo file": (
        META + DISK + "export const S = { render: () => <Disk /> };",
        "const max = [8];\n\nconst S = () => { return <Box max={max} />; };",
        {"Box": "/src/Box"},
    ),
    "a demo as the story": (
        META + DISK + "export const S = Disk;",
        "const max = [8];\n\nconst S = () => { return <Box max={max} />; };",
        {"Box": "/src/Box"},
    ),
    "a demo with props, in a wrapper": (
        META + "import { WideDemo } from './WideDemo'; export const S = () => <p><WideDemo width={2} /></p>;",
        "const WideDemo = ({ width }) => <Box width={width} />;\n\nconst S = () => <p><WideDemo width={2} /></p>;",
        {"Box": "/src/Box"},
    ),
    "another component is no demo": (
        META + "import { Toolbar } from './Toolbar'; export const S = () => <Toolbar />;",
        "const S = () => <Toolbar />;",
        {"Toolbar": "./Toolbar"},
    ),
    "the author's code": (
        META
        + DISK
        + "export const S = { render: () => <Disk />, parameters: { docs: { source: { code: '<Box max={3} />' } } } };",
        "<Box max={3} />",
        {"Box": "./Box"},
    ),
    "the author's code from a file": (
        META + DISK + "import code from './demos/Disk?raw';"
        "export const S = { render: () => <Disk />, parameters: { docs: { source: { code } } } };",
        "const max = [8];\nexport default function Disk() { return <Box max={max} />; }",
        {"Box": "/src/Box"},
    ),
    "what runs wins over the author's code": (
        META + "export const S = { args: { a: 1 }, parameters: { docs: { source: { code: '<Box old />' } } } };",
        "const S = () => <Box a={1} />;",
        {"Box": "./Box"},
    ),
    "conditions on args": (
        META + "export const S = { args: { a: 'x', on: false }, render: ({ ...args }) =>"
        " <Box a={args.a ?? 'y'} b={args.b}><b>{args.on && <i />}</b>{args.a}</Box> };",
        "const S = () => <Box a={'x'}><b></b>x</Box>;",
        {"Box": "./Box"},
    ),
    "a render function that calls another": (
        META + "const draw = (props: Story['args']) => <Box {...props} />;"
        "export const S = { args: { a: 1 }, render: (args) => draw({ b: 2, ...args }) };",
        "const S = () => <Box b={2} a={1} />;",
        {"Box": "./Box"},
    ),
    "a fragment of children": (
        META + "export const S = { args: { children: <>\n  <i />\n  <b />\n</> } };",
        "const S = () => (\n  <Box>\n    <i />\n    <b />\n  </Box>\n);",
        {"Box": "./Box"},
    ),
    "data from another story file": (
        META + "import { links, more } from './Base.stories'; export const S = { args: { links, more } };",
        "const links = ['a'];\n\nconst more = [];\n\nconst S = () => <Box links={links} more={more} />;",
        {"Box": "./Box"},
    ),
    "a computed key": (
        META + "export const S = { args: { [key()]: 1, a: 2 } };",
        "const S = () => <Box {...{ [key()]: 1 }} a={2} />;",
        {"Box": "./Box"},
    ),
}


@pytest.mark.parametrize("name", REACT)
def test_react(name):
    source, code, imports = REACT[name]
    snippet = snippet_of(source)
    assert snippet.code == code
    assert {local: origin.specifier for local, origin in snippet.imports.items()} == imports


NOTES = {
    "an unread mapping": (
        "import * as all from 'a-package';" + with_arg_types("{ a: { mapping: all } }", "{ a: 'Star' }"),
        "`argTypes.a.mapping` is made by code",
    ),
    "an unread meta": (
        IMPORT + "import base from 'kit'; export default { component: Box, ...base }; export const S = {};",
        "`base` is made by code",
    ),
    "context through a rest parameter": (META + "export const S = { render: (...all) => draw(...all) };", "context"),
    "one name in two files": (
        META + "import { shared } from './clash'; const rows = [1]; export const S = { args: { a: rows, ...shared } };",
        "`rows` means two things",
    ),
}


@pytest.mark.parametrize("name", NOTES)
def test_what_may_be_wrong_is_said(name):
    source, note = NOTES[name]
    assert note in snippet_of(source).note


LIT = {
    "a local": "(args) => { const inner = html`<x-peg size=${ifDefined(args.size)} ?round=${args.round}></x-peg>`;"
    " return html`<div>${inner}</div>`; }",
    "a helper": "(args) => html`<div>${peg(args)}</div>`",
}


@pytest.mark.parametrize("name", LIT)
def test_a_lit_template_is_written_where_it_is_drawn(name):
    source = (
        "import { html } from 'lit'; export default { component: 'x-peg' };"
        "const peg = ({ round }) => html`<x-peg ?round=${round}></x-peg>`;"
        f"export const S = {{ args: {{ size: null }}, render: {LIT[name]} }};"
    )
    snippet = snippet_of(source, lambda story: element_example(with_api(story, Api()), lambda code: {}))
    assert snippet.code == "<div><x-peg></x-peg></div>"


@pytest.mark.parametrize("keyword", ["", "export "], ids=["local", "exported"])
def test_an_angular_example_holds_the_story_files_own_component(keyword):
    parts = "@Component({ selector: 'x-fold' }) export class Fold {} @Directive({ selector: 'a[xTip]' }) export class Tip {}"
    demo = "@Component({ selector: 'x-demo', standalone: false, template: '<x-fold>Body</x-fold>' })\n"
    source = (
        f"import {{ Component }} from '@angular/core'; import {{ Fold, Tip }} from './parts';\n{demo}{keyword}class Demo {{}}\n"
        "export default { component: Fold, decorators: [moduleMetadata({ declarations: [Demo], imports: [Tip] })] };"
        "export const S = { render: () => ({ template: '<x-demo />' }) };"
    )
    snippet = snippet_of(source, lambda story: angular_example(with_api(story, Api("x-fold"))), {"parts.tsx": parts})
    module = "@NgModule({\n  declarations: [Demo],\n  imports: [Fold],\n  exports: [Demo],\n})\nclass ExampleModule {}"
    assert snippet.code.startswith(f"{demo}class Demo {{}}\n\n{module}")
    assert "imports: [ExampleModule]," in snippet.code
    assert (set(snippet.imports), snippet.note) == ({"Component", "NgModule", "Fold"}, None)


def test_an_angular_example_binds_no_name_that_it_lacks():
    template = '<x-a [a]="a" [b]="unset" [c]="row" *ngFor="let row of [1]" />'
    source = f"export default {{}}; export const S = {{ args: {{ a: 1 }}, render: (props) => ({{ props, template: `{template}` }}) }};"
    snippet = snippet_of(source, lambda story: angular_example(with_api(story, Api())))
    assert '<x-a [a]="1" [c]="row" *ngFor="let row of [1]" />' in snippet.code


@pytest.mark.parametrize("line", ["export * from './Base.stories';", "export const { A, B } = make();"])
def test_a_file_whose_stories_are_not_indexed_gets_a_warning(line):
    (warning,) = read_csf("f", Module(f"export default {{}};\n{line}", jsx=True)).diagnostics
    assert (warning.code, warning.severity, warning.span.start.line) == ("stories-unindexed", "warning", 1)


@pytest.mark.parametrize("markup", ["<kbd>Ctrl</kbd>`", "a<br/>`", "see<code>`x`</code>", "f()<i>`</i>"])
@pytest.mark.parametrize("other", ["<p>Salt & pepper</p>", "styled.div<{ a: 1 }>`color: red;`"])
def test_a_backtick_after_a_tag_is_no_error(markup, other):
    assert Module(f"const a = <p>{markup}</p>;\nconst b = {other};", jsx=True).syntax_error("") is None
