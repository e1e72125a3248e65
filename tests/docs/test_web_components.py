"""Each case is one way to write a custom element or its story, and what must come of it."""

import json

import pytest

from support.api_cases import assert_members, block, component, example, main_config, members, notes, shown
from support.framework_corpus import broken_examples
from support.framework_packages import runtime_packages

LIT = "import { LitElement, html } from 'lit';\nimport { customElement, property, query, state } from 'lit/decorators.js';\n"

# name, which is also the tag after "x-": (extension, source, {heading: each member as it is printed})
CASES = {
    "decorators": (
        "ts",
        """
        import { Tone, type Size } from './types.js';
        @customElement('x-decorators')
        export class C extends LitElement {
          @property() size: Size = 'sm';
          @property({ type: Boolean, attribute: 'is-open' }) accessor open = false;
          @property() tone = Tone.calm;
          @property({ attribute: false }) rows: string[] = [];
          @property({ type: Number })
          set count(value: number) {}
          get count() { return 1; }
          @state() busy = false;
          /** @internal */
          @property() secret = '';
          private own = 1;
          get valid(): boolean { return true; }
          toggle(force?: boolean) { this.dispatchEvent(new CustomEvent<Size>('x-toggle')); }
          render() { return html`<p part="base label"><slot></slot><slot name="icon" @slotchange=${() => 1}></slot></p>`; }
        }
        """,
        {
            "Attributes": [
                'size?: "lg" | "sm" = \'sm\';',
                '"is-open"?: boolean = false; // property: open',
                "tone?: Tone.calm | Tone.loud = Tone.calm;",
                "count?: number;",
            ],
            "Properties": ["rows?: string[] = [];", "readonly valid: boolean;"],
            "Events": ['"x-toggle": CustomEvent<Size>;'],
            "Methods": ["toggle(force?: boolean): void;"],
            "Slots": ["- default", "- icon"],
            "CSS Parts": ["- base", "- label"],
        },
    ),
    "static": (
        "js",
        """
        const Focusable = (Base) => class extends Base { static properties = { autofocus: { type: Boolean } }; };
        class C extends Focusable(LitElement) {
          static get properties() {
            return {
              /** @type {'a' | 'b'} */
              kind: { type: String },
              items: { type: Array, attribute: false },
              busy: { state: true },
            };
          }
          constructor() { super(); this.kind = 'a'; this.busy = false; }
        }
        const TAG = 'x-static';
        if (!customElements.get(TAG)) window.customElements.define(TAG, C);
        """,
        {"Attributes": ["autofocus?: boolean;", 'kind?: "a" | "b" = \'a\';'], "Properties": ["items?: unknown[];"]},
    ),
    "inherited": (
        "ts",
        """
        import { Base } from './base.js';
        /**
         * @fires {CustomEvent<number>} x-pick - One was picked.
         * @slot - The label.
         * @csspart box - The box.
         * @cssprop {<color>} [--x-ink=black] - The ink.
         */
        @customElement('x-inherited')
        export class C extends Base { override label = 'Own'; }
        """,
        {
            "Attributes": ["label?: string = 'Own';"],
            "Events": ['"x-pick": CustomEvent<number>;'],
            "Slots": ["- default: The label."],
            "CSS Parts": ["- box: The box."],
            "CSS Custom Properties": ["- --x-ink `<color>`: The ink. Default: black."],
        },
    ),
    "jsdoc": (
        "js",
        """
        const SIZES = { small: 'small', large: 'large' };
        /** @prop {'on' | 'off'} dark */
        class Base extends LitElement { static properties = { dark: { type: String } }; }
        class Other { static get properties() { return { lent: { type: Number } }; } }
        /** @prop {keyof typeof SIZES} size - How big. */
        class C extends Base {
          static properties = {
            ...Base.properties, ...Other.properties, size: { type: String }, round: Boolean, rows: { type: Array },
          };
          static get observedAttributes() { return [...super.observedAttributes, 'lang']; }
          constructor() {
            super();
            this.size = SIZES.small;
            /** @type {Boolean} - Only for icons. */
            this.round = false;
            /** @type {array} */
            this.rows = [];
          }
          /** @returns {HTMLElement | null} */
          get knob() { return this.renderRoot.querySelector('input'); }
          /**
           * @param {number} by
           * @returns {boolean}
           */
          turn(by) { return true; }
          _relay(e) { this.dispatchEvent(new CustomEvent(e.type, e)); }
          render() { return html`<input @change=${this._relay} />`; }
        }
        customElements.define('x-jsdoc', C);
        """,
        {
            "Attributes": [
                'dark?: "on" | "off";',
                "lent?: number;",
                'size?: "large" | "small" = \'small\';',
                "round?: boolean = false;",
                "rows?: unknown[] = [];",
                "lang?: string;",
            ],
            "Properties": ["readonly knob: HTMLElement | null;"],
            "Methods": ["turn(by: number): boolean;"],
            "Events": ["change: CustomEvent;"],
        },
    ),
    "events": (
        "ts",
        """
        class PickEvent extends Event { static PICKED = 'picked'; }
        class MoveEvent extends Event { constructor(to: string) { super('moved'); } }
        class Base extends LitElement {
          protected emit(name: string) { this.dispatchEvent(new CustomEvent(`x-${name}`)); }
          protected unused(name: string) { this.dispatchEvent(new Event(name)); }
        }
        /**
         * @fires PickEvent#picked - One was picked.
         * @fires C#event:x-open
         */
        @customElement('x-events')
        export class C extends Base {
          private go() { this.emit('open'); this.dispatchEvent(new PickEvent(PickEvent.PICKED)); new MoveEvent('up'); }
        }
        """,
        {"Events": ['"x-open": CustomEvent;', "picked: PickEvent;", "moved: MoveEvent;"]},
    ),
    "generic-mixin": (
        "ts",
        """
        const Valued = <V, T extends typeof LitElement>(Base: T, first: V) => {
          class Mixed extends Base { @property() value: V = first; }
          return Mixed;
        };
        class C extends Valued(LitElement, '') {
          /** @type {string} */
          @property() mode?: 'a' | 'b';
        }
        defineElement('x-generic-mixin', C);
        """,
        {"Attributes": ["value?: V = '';", 'mode?: "a" | "b";']},
    ),
    "computed-event": (
        "ts",
        """
        @customElement('x-computed-event')
        export class C extends LitElement { @property() kind = ''; private go() { new CustomEvent(this.kind); } }
        """,
        {"Attributes": ["kind?: string = '';"]},
    ),
    "plain": (
        "js",
        "customElements.define('x-plain', class extends HTMLElement { static observedAttributes = ['href']; });",
        {"Attributes": ["href?: string;"]},
    ),
    "stencil": (
        "tsx",
        """
        import { Component, Event, Prop, State, type EventEmitter } from '@stencil/core';
        @Component({ tag: 'x-stencil' })
        export class C { @Prop() firstName: string; @State() on = 1; @Event() picked: EventEmitter<number>; }
        """,
        {"Attributes": ['"first-name"?: string; // property: firstName'], "Events": ["picked: CustomEvent<number>;"]},
    ),
    "empty": ("ts", "@customElement('x-empty')\nexport class C extends LitElement {}", {}),
    "foreign": (
        "ts",
        "import { Gone } from 'gone';\n@customElement('x-foreign')\nexport class C extends Gone { @property() a = 1; }",
        {"Attributes": ["a?: number = 1;"]},
    ),
    "undefined": ("ts", "", {}),
}
NOTES = {
    "computed-event": "names are computed: `this.kind`",
    "foreign": "`Gone` could not be read",
    "undefined": "no class in the project defines `x-undefined`",
}

FILES = {
    "package.json": {"name": "@acme/elements", "exports": {"./*.js": "./dist/*.js"}},
    "src/types.ts": "export type Size = 'sm' | 'lg';\nexport enum Tone { calm = 'calm', loud = 'loud' }",
    "src/base.ts": LIT + "export class Base extends LitElement { @property() label = 'Base'; }",
    "src/icon.ts": LIT + "@customElement('x-icon')\nexport class Icon extends LitElement { @property() glyph = ''; }",
    "src/chip.ts": LIT
    + block("""
        import type { Size } from './types.js';
        /**
         * A small label.
         * @slot - Its text.
         */
        @customElement('x-chip')
        export class Chip extends LitElement {
          /** How big it is. */
          @property() size: Size = 'sm';
          @property({ type: Boolean }) selected = false;
          @property({ attribute: false }) tags: string[] = [];
        }
    """),
    "src/chip.stories.ts": """
        import { html, nothing } from 'lit';
        import { ifDefined } from 'lit/directives/if-defined.js';
        import './chip.js';
        import './icon.js';
        import { Tone } from './types.js';

        export default { title: 'Chip', component: 'x-chip' };
        export const Attributes = { args: { size: 'lg', selected: true, default: 'New' } };
        export const Properties = { args: { tags: ['a'], selected: false } };
        const render = ({ size, label, ...args }) => html`
          <x-chip size=${ifDefined(size)} ?selected=${args.selected} class="a ${args.kind ?? 'b'}">
            ${args.icon ? html`<x-icon glyph="${args.icon}"></x-icon>` : nothing}
            ${label}
          </x-chip>
        `;
        export const Templated = { render, args: { label: 'a < b', icon: 'tick' } };
        export const Bound = { args: { tone: Tone.loud }, render: (args) => html`<x-chip .tone=${args.tone}></x-chip>` };
        export const Built = (args) => {
          const chip = document.createElement('x-chip');
          chip.size = args.size;
          return chip;
        };
        Built.args = { size: 'lg' };
    """,
}
MANIFEST = {
    "schemaVersion": "1.0.0",
    "modules": [
        {
            "path": "src/chip.ts",
            "declarations": [
                {
                    "kind": "class",
                    "name": "Base",
                    "members": [{"kind": "field", "name": "form", "type": {"text": "string"}}],
                },
                {
                    "kind": "class",
                    "name": "Chip",
                    "tagName": "x-chip",
                    "description": "As the manifest has it.",
                    "superclass": {"name": "Base", "module": "/src/chip.js"},
                    "members": [
                        {
                            "kind": "field",
                            "name": "size",
                            "type": {"text": "Size"},
                            "description": "From the manifest.",
                        },
                        {"kind": "field", "name": "tags", "type": {"text": "string[]"}},
                        {"kind": "field", "name": "own", "privacy": "private"},
                        "not a member",
                    ],
                    "attributes": [{"name": "size", "fieldName": "size"}],
                    "events": [{"name": "x-remove", "type": {"text": "CustomEvent"}}],
                    "cssProperties": [{"name": "--x-gap", "default": "4px"}],
                },
                {"kind": "class", "name": "Far", "attributes": [{"name": "far", "type": {"text": "number"}}]},
            ],
            "exports": [{"kind": "custom-element-definition", "name": "x-far", "declaration": {"name": "Far"}}],
        }
    ],
}


def story(tag, imported=""):
    return f"{imported}\nexport default {{ title: '{tag.removeprefix('x-')}', component: '{tag}' }};\nexport const A = {{}};"


@pytest.fixture(scope="module")
def project(make_shared_project):
    files = main_config("web-components-vite") | FILES
    files["src/all/index.ts"] = "import '../icon.js';\nexport * from '../plain.js';"
    files["src/all/plain.stories.js"] = "import '.';\nexport default { title: 'namesake' };\nexport const A = {};"
    for name, (extension, source, _) in CASES.items():
        files[f"src/{name}.{extension}"] = LIT + block(source)
        # With no import, the class has to be found in the project at large.
        files[f"src/{name}.stories.js"] = story(f"x-{name}", "" if name == "plain" else f"import './{name}.js';")
    return make_shared_project(files, packages=runtime_packages(), name="lit project")


@pytest.mark.parametrize("name", CASES)
def test_a_declaration_gives_its_members(project, name):
    assert_members(shown(project, name), CASES[name][2], NOTES.get(name))


def test_the_command_prints_the_tag_and_the_comments(project):
    markdown = project.text("docs", "show", "chip")
    assert markdown.startswith("# x-chip\n\nID: chip\n\nSource: src/chip.ts\n\nA small label.\n\nTag: `<x-chip>`\n")
    assert "export type XChipAttributes = {\n  /** How big it is. */\n" in markdown


def test_a_meta_with_no_component_finds_its_element_through_a_barrel(project):
    assert "Tag: `<x-plain>`" in shown(project, "namesake")


def test_the_words_after_a_type_describe_a_property(project):
    assert "/** Only for icons. */\n  round?" in shown(project, "jsdoc")


def test_the_manifest_comes_first_and_the_source_completes_it(make_project):
    files = FILES | {"custom-elements.json": MANIFEST, "src/far.stories.js": story("x-far")}
    project = make_project(main_config("web-components-vite") | files)
    markdown = shown(project, "chip")
    expected = {
        "Attributes": ['size?: "lg" | "sm" = \'sm\';', "selected?: boolean = false;"],
        "Properties": ["form?: string;", "tags?: string[] = [];"],
        "Events": ['"x-remove": CustomEvent;'],
        "Slots": ["- default: Its text."],
        "CSS Custom Properties": ["- --x-gap Default: 4px."],
    }
    assert_members(markdown, expected, "custom-elements.json may be out of date: it lacks `selected`.")
    assert all(part in markdown for part in ("As the manifest has it.", "/** From the manifest. */"))
    assert_members(shown(project, "far"), {"Attributes": ["far?: number;"]})

    project.replace("custom-elements.json", '"far"', '"farther"')
    project.replace("src/types.ts", "'lg'", "'xl'")
    assert members(shown(project, "far"), "Attributes") == ["farther?: number;"]
    assert '"sm" | "xl"' in shown(project, "chip")
    project.write({"custom-elements.json": "{"})
    assert notes(shown(project, "chip")) == ["custom-elements.json cannot be read as JSON, and was left out."]


@pytest.mark.parametrize(
    "files",
    [
        {"package.json": {"customElements": "meta/all.json"}},
        {".storybook/preview.js": "import all from '../meta/all.json';\nsetCustomElementsManifest(all);"},
        {
            ".storybook/main.js": "export default { stories: ['../src/*.stories.js'], framework:"
            "{ name: '@storybook/web-components-vite', options: { customElementsManifest: '../meta/all.json' } } };"
        },
        {
            "node_modules/kit/package.json": {"customElements": "cem.json"},
            "node_modules/kit/cem.json": MANIFEST,
            "src/far.stories.js": story("x-far", "import 'kit/far.js';"),
        },
    ],
    ids=["package", "preview", "option", "dependency"],
)
def test_the_manifest_is_found_where_the_project_names_it(make_project, files):
    given = {"meta/all.json": b"\xef\xbb\xbf" + json.dumps(MANIFEST).encode(), "src/far.stories.js": story("x-far")}
    project = make_project(main_config("web-components-vite") | given | files)
    assert members(shown(project, "far"), "Attributes") == ["far?: number;"]


def test_a_story_is_plain_html_where_that_is_enough(project):
    assert example(project, "chip--attributes")[0] == block("""
        <script type="module">
          import '@acme/elements/chip.js';
        </script>

        <x-chip size="lg" selected>New</x-chip>
    """)
    assert example(project, "chip--templated")[0] == block("""
        <script type="module">
          import '@acme/elements/chip.js';
          import '@acme/elements/icon.js';
        </script>

        <x-chip class="a b">
          <x-icon glyph="tick"></x-icon>
          a &lt; b
        </x-chip>
    """)


@pytest.mark.parametrize(
    ("story", "parts"),
    [
        ("properties", ["import { html } from 'lit';", "const Properties = html`<x-chip .tags=${['a']}></x-chip>`;"]),
        ("bound", ["import { Tone } from '@acme/elements/types.js';", "<x-chip .tone=${Tone.loud}>"]),
        ("built", ["chip.size = 'lg';", "document.body.append(chip);"]),
    ],
)
def test_any_other_story_is_a_script(project, story, parts):
    code, _ = example(project, f"chip--{story}")
    assert [part for part in [*parts, "import '@acme/elements/chip.js';"] if part not in code] == [], code
    assert "icon" not in code


def test_every_example_stands_alone(project, tmp_path):
    assert broken_examples(project, [component(project, "chip")], tmp_path) == {}


def test_search_finds_attributes_and_elements_with_no_story(project):
    assert project.json("docs", "search", "selected")["results"][0]["id"] == "chip"
    assert project.json("docs", "search", "glyph")["results"][0]["id"] == "src/icon.ts#x-icon"
    assert "import '@acme/elements/icon.js';" in project.text("docs", "show", "x-icon")
