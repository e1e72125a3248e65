"""Each case is one way to write a Vue component or its story, and what must come of it."""

import json

import pytest

from support.api_cases import assert_members, block, component, example, main_config, members, notes, section, shown
from support.framework_corpus import broken_examples
from support.framework_packages import runtime_packages


def setup(script, template="<div />", attributes='lang="ts"'):
    return f"<script setup {attributes}>\n{block(script)}\n</script>\n<template>{template}</template>\n"


def options(script, template="<div />"):
    return f"<template>{template}</template>\n<script>\n{block(script)}\n</script>\n"


def typed_script(script, template="<div />"):
    return options(script, template).replace("<script>", '<script lang="ts">')


SHARED = {
    "src/types.ts": """
        export type Size = 'sm' | 'lg';
        export interface Item { id: number }
        export interface Base {
          /** How big it is. */
          size?: Size;
          id: string;
          secret?: string;
        }
        export type Emits = { pick: [item: Item] };
    """,
    "src/shared.js": """
        import { createTypes } from 'vue-types';
        export const PropTypes = createTypes({});
        export const tones = Object.freeze({ info: 'info', danger: 'danger' });
        export const sizeProps = { size: { type: String, default: 'md' } };
        export const flag = (on = false) => ({ type: Boolean, default: on });
        export const labelled = { props: { label: { type: String, required: true } }, methods: { go() { this.$emit('go'); } } };
    """,
    "src/Inner.vue": """
        <script lang="ts">
        export interface InnerProps { depth?: number }
        </script>
        <script setup lang="ts">
        defineProps<InnerProps>();
        </script>
    """,
    "src/barrel.ts": "export { default as Inner, type InnerProps } from './Inner.vue';",
}

# name: (file, source, {heading: each member as it is printed})
CASES = {
    "typed": (
        "C.vue",
        setup("""
        import type { Base, Item } from './types';
        withDefaults(defineProps<Omit<Base, 'secret'> & { items?: Item[] }>(), { size: 'sm', items: () => [] });
        """),
        {"Props": ['size?: "lg" | "sm";', "id: string;", "items?: Item[];"]},
    ),
    "from-another-component": (
        "C.vue",
        setup("""
        import type { InnerProps } from './barrel';
        interface Props extends InnerProps { open: boolean }
        const { depth = 2 } = defineProps<Props>();
        """),
        {"Props": ["depth?: number;", "open: boolean;"]},
    ),
    "instance-props": (
        "C.vue",
        setup("import Inner from './Inner.vue';\ndefineProps<Pick<InstanceType<typeof Inner>['$props'], 'depth'>>();"),
        {"Props": ["depth?: number;"]},
    ),
    "generic": (
        "C.vue",
        setup(
            "interface Props { rows: T[] }\ndefineProps<Props>();\ndefineSlots<{ row(props: { row: T }): any; empty?: () => any; [name: `cell-${string}`]: (props: { at: number }) => any }>();",
            attributes='lang="ts" generic="T extends Record<string, any>"',
        ),
        {
            "Props": ["rows: T[];"],
            "Slots": ["row: { row: T; };", "empty: {};", '"[`cell-${string}`]": { at: number; };'],
        },
    ),
    "emits": (
        "C.vue",
        setup("defineEmits<{ (e: 'open' | 'close'): void; (e: 'move', x: number, y?: number): void }>();"),
        {"Events": ["close: [];", "open: [];", "move: [x: number, y?: number];"]},
    ),
    "imported-emits": (
        "C.vue",
        setup("import type { Emits } from './types';\ndefineEmits<Emits>();"),
        {"Events": ["pick: [item: Item];"]},
    ),
    "models": (
        "C.vue",
        setup("defineModel<string>({ required: true });\nconst open = defineModel('open', { type: Boolean });"),
        {
            "Props": ['modelValue: string; // v-model="..."', 'open?: boolean; // v-model:open="..."'],
            "Events": ['"update:modelValue": [value: string];', '"update:open": [value: boolean];'],
        },
    ),
    "runtime": (
        "C.vue",
        setup("""
        import type { PropType } from 'vue';
        import type { Size } from './types';
        defineProps({ size: String as PropType<Size>, width: [String, Number], at: { type: Date, required: true }, any: null });
        defineEmits(['save']);
        function focus(last?: boolean): void {}
        defineExpose({ focus });
        """),
        {
            "Props": ['size?: "lg" | "sm";', "width?: string | number;", "at: Date;", "any?: any;"],
            "Events": ["save: any[];"],
            "Exposed": ["focus: (last?: boolean) => void;"],
        },
    ),
    "names": ("C.vue", setup("defineProps(['a', 'b-c']);", attributes=""), {"Props": ["a?: any;", "bC?: any;"]}),
    "options": (
        "C.vue",
        options("""
        import { flag, labelled, sizeProps, tones } from './shared';
        export default {
          mixins: [labelled],
          props: {
            ...sizeProps,
            busy: flag(true),
            tone: { type: String, default: tones.info, validator: (value) => Object.keys(tones).includes(value) },
          },
        };
        """),
        {
            "Props": ["label: string;", "size?: string;", "busy?: boolean;", 'tone?: "info" | "danger";'],
            "Events": ["go: any[];"],
        },
    ),
    "extends": (
        "C.vue",
        options("import Inner from './Inner';\nexport default { extends: Inner, props: { own: Number } };"),
        {"Props": ["depth?: number;", "own?: number;"]},
    ),
    "template": (
        "C.vue",
        """
        <docs><slot name="in-docs" /></docs>
        <template>
          <ul @click="$emit('row-click', 1)">
            <template v-for="row in rows"><slot name="row" :row="row" :is-last="a > b" /></template>
            <!-- <slot name="removed" /> -->
            <slot />
          </ul>
        </template>
        """,
        {"Events": ['"row-click": any[];'], "Slots": ["row: { row: any; isLast: any };", "default: {};"]},
    ),
    "render-function": (
        "C.ts",
        """
        import { defineComponent, h } from 'vue';
        const withInstall = <T,>(component: T) => { (component as any).install = () => {}; return component; };
        export default withInstall(defineComponent({
          props: { level: { type: Number, required: true } },
          emits: { jump: (to: string) => true },
          setup(props, { slots }) { return () => h('h1', slots.title?.()); },
        }));
        """,
        {"Props": ["level: number;"], "Events": ["jump: [to: string];"], "Slots": ["title: any;"]},
    ),
    "functional": (
        "C.ts",
        "import type { Base } from './types';\nexport default (props: Pick<Base, 'id'>) => null;",
        {"Props": ["id: string;"]},
    ),
    "from-a-dependency": (
        "C.ts",
        "export { Teleport as default } from 'vue';",
        {
            "Props": ["to: string | RendererElement | null;", "disabled?: boolean;", "defer?: boolean;"],
            "Slots": ["default: {};"],
        },
    ),
    "built-by-code": (
        "C.vue",
        options("""
        function build(props) { for (const key in props) {} return props; }
        import { TransitionPropsValidators as unknown } from 'not-installed';
        export default { props: { own: String, ...unknown } };
        """),
        {"Props": ["own?: string;"]},
    ),
    "unresolved": (
        "C.vue",
        setup(
            "import type { Gone } from './gone';\ninterface Props extends Gone { own: string }\ndefineProps<Props>();"
        ),
        {"Props": ["own: string;"]},
    ),
    "function-defaults": (
        "C.vue",
        setup("""
        type Format = () => number;
        withDefaults(defineProps<{ format?: Format; id?: string }>(), { format: () => 1, id: () => 'a' });
        """),
        {"Props": ["format?: Format;", "id?: string;"]},
    ),
    "helper-defaults": (
        "C.vue",
        options("""
        const callback = Function;
        const list = (items) => ({ type: Array, default: () => items });
        const pair = (first) => ({ type: Array, default: () => [first, 0] });
        export default { props: { pick: { type: callback, default: () => 1 }, rows: list(['a']), at: pair(now()),
          none: { type: Array, default: () => {} } } };
        """),
        {"Props": ["pick?: Function;", "rows?: unknown[];", "at?: unknown[];", "none?: unknown[];"]},
    ),
    "vue-types": (
        "C.vue",
        options("""
        import VueTypes, { arrayOf, oneOf, oneOfType, shape, string } from 'vue-types';
        import { PropTypes, tones } from './shared';
        export default { props: {
          size: VueTypes.number.def(40),
          label: VueTypes.string.isRequired,
          tone: oneOf(Object.keys(tones)).def(tones.info),
          rows: arrayOf(shape({ id: VueTypes.integer.isRequired, text: String }).loose).def(() => []),
          width: oneOfType([Number, string()]),
          open: PropTypes.bool.def(false),
          format: VueTypes.func.def(() => 1),
        } };
        """),
        {
            "Props": [
                "size?: number;",
                "label: string;",
                'tone?: "info" | "danger";',
                "rows?: { id: number; text?: string }[];",
                "width?: number | string;",
                "open?: boolean;",
                "format?: Function;",
            ]
        },
    ),
    "property-decorator": (
        "C.vue",
        typed_script("""
        import { Component, Emit, Mixins, ModelSync, Prop, PropSync, Vue } from 'vue-property-decorator';
        import { labelled } from './shared';
        import type { Size } from './types';
        @Component class Sized extends Vue { @Prop({ default: 'sm' }) readonly size!: Size; }
        @Component({ mixins: [labelled], props: { extra: Number } })
        export default class C extends Mixins(Sized) {
          @Prop({ type: Array, default: () => [] }) rows!: string[];
          @Prop(Number) count = 3;
          @Prop({ required: true }) id!: string;
          @PropSync('open', { type: Boolean, default: false }) isOpen!: boolean;
          @ModelSync('checked', 'change') isChecked!: boolean;
          notAProp = 1;
          @Emit() rowPicked(at: number) {}
          @Emit('reset') clear(): string { this.$emit('cleared'); return ''; }
        }
        """),
        {
            "Props": [
                'size?: "lg" | "sm";',
                "label: string;",
                "extra?: number;",
                "rows?: string[];",
                "count?: number;",
                "id: string;",
                'open?: boolean; // v-model:open="..."',
                'checked?: boolean; // v-model="..."',
            ],
            "Events": [
                "go: any[];",
                '"update:open": [value: boolean];',
                "change: [value: boolean];",
                '"row-picked": [at: number];',
                "reset: [value: string];",
                "cleared: any[];",
            ],
        },
    ),
    "facing-decorator": (
        "C.vue",
        typed_script(
            """
        import { Component, Emit, Model, Prop, Vue, toNative } from 'vue-facing-decorator';
        @Component class Base extends Vue { @Prop({ default: 1 }) level!: number; @Prop hint?: string; }
        @Component({ emits: ['close'] })
        class C extends Base {
          @Prop({ default: 2 }) declare level: number;
          @Model({ default: 'a' }) text!: string;
          @Model({ name: 'open' }) isOpen!: boolean;
          @Emit rowPicked(ignored: string): number { return 1; }
        }
        export default toNative(C);
        """,
            "<slot />",
        ),
        {
            "Props": [
                "level?: number;",
                "hint?: string;",
                'modelValue?: string; // v-model="..."',
                'open?: boolean; // v-model:open="..."',
            ],
            "Events": [
                "close: any[];",
                '"update:modelValue": [value: string];',
                '"update:open": [value: boolean];',
                "rowPicked: [value: number];",
            ],
            "Slots": ["default: {};"],
        },
    ),
    "class-of-props": (
        "C.ts",
        """
        import { Options, Vue, mixins, prop, type WithDefault } from 'vue-class-component';
        import { Model } from 'vue-property-decorator';
        class Props { id!: string; hint?: string; gap = prop<number>({ default: 4 }); wide: WithDefault<boolean> = prop({ default: true }); }
        @Options({ props: { dark: Boolean } }) class Themed extends Vue {}
        export default class C extends mixins(Themed).with(Props) { @Model('title') heading!: string; }
        """,
        {
            "Props": [
                "dark?: boolean;",
                "id: string;",
                "hint?: string;",
                "gap?: number;",
                "wide?: boolean;",
                'title?: string; // v-model:title="..."',
            ],
            "Events": ['"update:title": [value: string];'],
        },
    ),
    "class-of-vue-2": (
        "C.vue",
        typed_script("""
        import Vue from 'vue';
        import Component from 'vue-class-component';
        const Named = Vue.extend({ props: { name: String } });
        @Component({ props: ['own'] })
        export default class C extends Named.extend({ props: { age: Number } }) {}
        """),
        {"Props": ["name?: string;", "age?: number;", "own?: any;"]},
    ),
    "class-with-a-foreign-base": (
        "C.ts",
        "import { Gone, Prop } from 'gone';\nexport default class C extends Gone { @Prop() own!: string; }",
        {"Props": ["own?: string;"]},
    ),
    "any-script": (
        "C.vue",
        ("\ufeff" + setup("defineProps<{\n\t/** 標籤 😀 */\n\t名前: string\n\tb?: 1\n}>()"))
        .replace("\n", "\r\n")
        .encode(),
        {"Props": ['"名前": string;', "b?: 1;"]},
    ),
}
INCOMPLETE = {
    "class-with-a-foreign-base": "`Gone` could not be read",
    "built-by-code": "`unknown`",
    "unresolved": '"./gone"',
}

FIELD = """
<script setup lang="ts">
/** A box to type in. */
import type { Size } from './types';
withDefaults(defineProps<{
  /** Shown above it. */
  label: string;
  /** @deprecated Use `size`. */
  small?: boolean;
  size?: Size;
  hints?: string[];
}>(), { size: 'sm' });
defineModel<string>();
defineEmits<{
  /** It lost the focus. */
  (e: 'blur'): void;
}>();
</script>
<template>
  <!-- @slot What follows the label. -->
  <slot name="suffix" />
  <slot />
</template>
"""
STORIES = """
import { fn } from 'storybook/test';
import { h, ref } from 'vue';
import Field from './Field.vue';
import Inner from './Inner.vue';

const words = (more = {}) => ({ label: 'Name', ...more });
export default { title: 'Field', component: Field, args: words() };
export const Plain = { args: { small: true, hints: ['a'], modelValue: 'Ada', onBlur: fn(), default: 'a < b', suffix: '*' } };
export const Spread = {
  args: { label: 'Say "hi"' },
  render: (args) => ({
    components: { Field, Inner },
    setup() {
      const text = ref('');
      return { args, text };
    },
    template: `<Field v-bind="args" v-model="text">{{ args.label }}</Field>`,
  }),
};
export const Changing = {
  args: { modelValue: 'x' },
  render: (args) => ({ components: { Field }, setup: () => ({ args }), template: '<Field :label="args.label" v-model="args.modelValue" />' }),
};
export const Overridden = { render: (args) => ({ components: { Field }, setup: () => ({ args }), template: '<Field label="Lost" v-bind="args" />' }) };
const Template = (args, { argTypes }) => ({ components: { Field }, props: Object.keys(argTypes), template: '<field :label="label" :size="size" />' });
export const Old = Template.bind({});
Old.args = words({ label: 'Old' });
export const WithData = { render: (args) => ({ components: { Field }, data: () => ({ text: args.label }), template: '<Field label="A" v-model="text" />' }) };
export const Drawn = { render: (args) => h(Field, { label: args.label }) };
export const Themed = { render: (args, { globals }) => ({ setup: () => ({ globals }), template: '<p>{{ globals.theme }}</p>' }) };
"""


@pytest.fixture(scope="module")
def project(make_shared_project):
    files = main_config("vue3-vite") | SHARED | {"src/Field.vue": FIELD, "src/Field.stories.js": STORIES}
    files |= {"package.json": {"name": "@acme/vue", "main": "dist/index.js"}}
    files |= {"src/index.ts": "export { default as Field } from './Field.vue';"}
    for name, (file, source, _) in CASES.items():
        files[f"src/{name}{file}"] = source
        files[f"src/{name}.stories.js"] = (
            f"import C from './{name}{file}';\nexport default {{ title: '{name}', component: C }};\nexport const A = {{}};"
        )
    return make_shared_project(files, packages=runtime_packages(), name="vue project")


@pytest.mark.parametrize("name", CASES)
def test_a_declaration_gives_its_members(project, name):
    assert_members(shown(project, name), CASES[name][2], INCOMPLETE.get(name))


def test_defaults_are_literals(project):
    def defaults(id):
        props = component(project, id)["api"]["props"]
        return {name: prop["defaultValue"]["value"] for name, prop in props.items() if prop["defaultValue"]}

    assert defaults("typed") == {"size": "'sm'", "items": "[]"}
    assert defaults("from-another-component") == {"depth": "2"}
    assert defaults("options") == {"size": "'md'", "busy": "true", "tone": "'info'"}
    assert defaults("function-defaults") == {"format": "() => 1", "id": "'a'"}
    assert defaults("helper-defaults") == {"pick": "() => 1", "rows": "['a']"}
    assert defaults("vue-types") == {"size": "40", "tone": "'info'", "rows": "[]", "open": "false", "format": "() => 1"}
    assert defaults("property-decorator") == {"size": "'sm'", "rows": "[]", "open": "false"}
    assert defaults("facing-decorator") == {"level": "2", "modelValue": "'a'"}
    assert defaults("class-of-props") == {"gap": "4", "wide": "true"}


def test_the_command_prints_comments_in_storybooks_layout(project):
    markdown = project.text("docs", "show", "Field")
    assert markdown.startswith("# Field\n\nID: field\n\nSource: src/Field.vue\n\nA box to type in.\n")
    assert section(markdown, "Props").strip() == block("""
        ```
        export type FieldProps = {
          /** Shown above it. */
          label: string;
          /** @deprecated Use `size`. */
          small?: boolean;
          /** @default 'sm' */
          size?: "lg" | "sm";
          hints?: string[];
          modelValue?: string; // v-model="..."
        }
        ```
    """)
    assert "  /** It lost the focus. */\n  blur: [];" in section(markdown, "Events")
    assert "  /** What follows the label. */\n  suffix: {};" in section(markdown, "Slots")
    assert "interface Item {\n  id: number;\n}" in section(shown(project, "typed"), "Props")


def test_args_become_attributes_models_listeners_and_slots(project):
    assert example(project, "field--plain")[0] == block("""
        <script setup>
        import { ref } from 'vue';
        import { Field } from '@acme/vue';

        const hints = ['a'];

        const modelValue = ref('Ada');

        const onBlur = () => {};
        </script>

        <template>
          <Field label="Name" small :hints="hints" v-model="modelValue" @blur="onBlur">
            a &lt; b
            <template #suffix>*</template>
          </Field>
        </template>
    """)


@pytest.mark.parametrize(
    ("story", "parts"),
    [
        ("spread", ["const text = ref('');", '<Field label="Say &quot;hi&quot;" v-model="text">Say "hi"</Field>']),
        (
            "changing",
            ["const args = reactive({ modelValue: 'x' });", '<Field label="Name" v-model="args.modelValue" />'],
        ),
        ("overridden", ["const args = { label: 'Name' };", '<Field label="Lost" v-bind="args" />']),
        ("old", ["import { Field } from '@acme/vue';", '<field label="Old" />']),
        ("with-data", ["export default { components: { Field }, data: () => ({ text: 'Name' }) };"]),
        ("drawn", ["export default () => h(Field, { label: 'Name' });"]),
    ],
)
def test_a_render_function_becomes_a_single_file_component(project, story, parts):
    code, data = example(project, f"field--{story}")
    assert [part for part in parts if part not in code] == [], code
    assert "Inner" not in code
    assert "isSource" not in data


def test_vue_compiles_every_example(project, tmp_path):
    field = component(project, "field")
    assert broken_examples(project, [field], tmp_path) == {}
    field["stories"][0]["snippet"] = field["stories"][0]["snippet"].replace("ref(", "gone(")
    assert list(broken_examples(project, [field], tmp_path)) == ["field--plain"]


def test_a_story_that_reads_the_context_is_shown_as_its_source(project):
    code, data = example(project, "field--themed")
    assert "const Themed = {" in code
    assert "reads Storybook's context" in data["note"]


def test_search_finds_members_and_components_with_no_story(project):
    def found(words):
        return [row["id"] for row in project.call("docs.search", query=words)["data"]["results"]]

    assert found("suffix")[0] == "field"
    assert found("Inner")[0] == "src/Inner.vue#Inner"
    assert members(shown(project, "src/Inner.vue#Inner"), "Props") == ["depth?: number;"]


def test_manifests_give_the_same_sections_to_another_project(project, make_project, tmp_path):
    project.text("manifests", "-o", tmp_path / "out")
    assert json.loads((tmp_path / "out/manifests/components.json").read_text())["meta"] == {
        "docgen": "vue-component-meta"
    }
    consumer = make_project({"storyd.json": {"refs": {"kit": {"url": str(tmp_path / "out")}}}})
    assert shown(consumer, "field") == shown(project, "field")


def test_an_edit_to_any_file_behind_an_answer_shows_at_once(make_project):
    source = setup(
        "import type { InnerProps } from './barrel';\nimport type { Base } from './later';\ndefineProps<InnerProps & Base>();"
    )
    story = "import C from './C.vue';\nexport default { title: 'c', component: C };\nexport const A = {};"
    project = make_project(main_config("vue3-vite") | SHARED | {"src/C.vue": source, "src/C.stories.js": story})
    assert '"./later"' in notes(shown(project, "c"))[0]
    project.write({"src/later.ts": "export interface Base { a: 1 }"})
    assert sorted(members(shown(project, "c"), "Props")) == ["a: 1;", "depth?: number;"]
    project.replace("src/Inner.vue", "depth?: number", "depth: string")
    project.replace("src/C.vue", "<div />", "<slot name='added' />")
    project.stop()
    project.replace("src/later.ts", "a: 1", "a: 2")
    markdown = shown(project, "c")
    assert (sorted(members(markdown, "Props")), members(markdown, "Slots")) == (
        ["a: 2;", "depth: string;"],
        ["added: {};"],
    )
    project.replace("src/C.vue", "Base>();", "Base>(;")
    assert "src/C.vue:4 has a syntax error" in shown(project, "c")
    assert "takes no props" not in shown(project, "c")
