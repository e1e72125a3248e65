"""Each case is one way to write a Svelte component or its story, and what must come of it."""

import pytest

from support.api_cases import assert_members, block, component, example, main_config, members, section, shown
from support.framework_corpus import broken_examples
from support.framework_packages import runtime_packages
from support.packages import svelte_packages
from support.storybook import storybook_index


def script(code, markup="", attributes=' lang="ts"'):
    return f"<script{attributes}>\n{block(code)}\n</script>\n{markup}\n"


CHILDREN = "children: Snippet; // the content between the tags"

# name: (source, {heading: each member as it is printed})
CASES = {
    "runes": (
        script("""
        import type { Props } from '$lib/types';
        let { size = 'sm', value = $bindable(''), class: name, id }: Props = $props();
        """),
        {
            "Props": [
                'size?: "lg" | "sm" = \'sm\';',
                "value?: string = ''; // bind:value={...}",
                "class?: string;",
                "id: number;",
            ]
        },
    ),
    "snippets": (
        script(
            """
            import type { Snippet } from 'svelte';
            let { children, row }: { children: Snippet; row?: Snippet<[T]> } = $props();
            """,
            "{@render children()}",
            ' lang="ts" generics="T extends { id: string }"',
        ),
        {
            "Props": ["children: Snippet<[]>;", "row?: Snippet<[T]>;"],
            "Slots": [
                "children: Snippet<[]>; // the content between the tags",
                "row: Snippet<[T]>; // {#snippet row()}",
            ],
        },
    ),
    "element-attributes": (
        script("""
        import type { HTMLButtonAttributes } from 'svelte/elements';
        interface Props extends HTMLButtonAttributes { busy?: boolean }
        let { busy, type = 'button', ...rest }: Props = $props();
        """),
        {"Props": ["busy?: boolean;", 'type?: "button" | "reset" | "submit" | null = \'button\';']},
    ),
    "props-of-another": (
        script("""
        import type { ComponentProps } from 'svelte';
        import Inner, { type Tone } from '$lib/Inner.svelte';
        let props: ComponentProps<typeof Inner> & { tone: Tone } = $props();
        """),
        {"Props": ["depth: number;", 'tone: "calm" | "loud";']},
    ),
    "jsdoc": (
        script(
            """
            /**
             * @typedef {Object} Props
             * @property {'a' | 'b'} kind - Which one.
             * @property {import('$lib/types').Size} [size]
             */

            /** @type {Props} */
            let { kind, size = 'lg' } = $props();
            """,
            attributes="",
        ),
        {"Props": ['kind: "a" | "b";', 'size?: "lg" | "sm" = \'lg\';']},
    ),
    "untyped": (
        script("let { label, count = 0, children = undefined } = $props();", "{@render children?.()}", ""),
        {"Props": ["label: any;", "count?: number = 0;", "children?: any;"], "Slots": [CHILDREN]},
    ),
    "legacy": (
        "<script context='module'>export let shared = 1;</script>\n"
        + script(
            """
            import { createEventDispatcher } from 'svelte';
            const dispatch = createEventDispatcher();
            /** @type {'a' | 'b'} */
            export let kind = 'a';
            export let label, wide = false;
            let name = '';
            export { name as class };
            export function focus() {}
            """,
            """<svelte:head><script>export let nested;</script></svelte:head>
            <button on:click class="a {wide ? "b" : ""}" on:blur={() => dispatch('leave')}><slot /><slot name="icon" {wide} /></button>""",
            "",
        ),
        {
            "Props": ['kind?: "a" | "b" = \'a\';', "label: any;", "wide?: boolean = false;", "class?: string = '';"],
            "Events": ["leave: CustomEvent;", "click: Event;"],
            "Slots": ["default: {};", "icon: { wide: any };"],
            "Exposed": ["focus: () => void;"],
        },
    ),
    "legacy-typed": (
        script("""
        import { createEventDispatcher } from 'svelte';
        import type { Size } from '$lib/types';
        export let size: Size;
        const dispatch = createEventDispatcher<{ pick: number }>();
        """),
        {"Props": ['size: "lg" | "sm";'], "Events": ["pick: CustomEvent<number>;"]},
    ),
    "nothing": ("<hr />", {}),
    "unresolved": (
        script("import type { Gone } from 'gone';\nlet { a = 1 }: Gone & { own: string } = $props();"),
        {"Props": ["a?: any = 1;", "own: string;"]},
    ),
    "broken": ("<script>let { a } = $props();", {}),
}
NOTES = {"unresolved": '"gone"', "broken": "never closed"}

FACTORY = """
<script module lang="ts">
  import preview from '../.storybook/preview';
  import Tag from '$lib/Tag.svelte';
  const meta = preview.type<{}>().meta({ title: 'Made', id: 'factory', component: Tag, tags: ['autodocs'] });
  const { Story } = meta;
</script>
<Story name="First one" args={{ label: 'One' }} tags={['own']}>Inside</Story>
<section><Story name="Second" extend="First one" args={{ on: true }} tags={['more']} /></section>
{#if true}<Story name="Conditional" />{/if}
"""

FILES = {
    "svelte.config.js": "export default {};",
    "package.json": {"name": "@acme/svelte", "exports": {".": {"svelte": "./dist/index.js"}}},
    "src/lib/index.ts": "export { default as Tag } from './Tag.svelte';",
    "src/lib/types.ts": "export type Size = 'sm' | 'lg';\nexport interface Props { size?: Size; value?: string; class?: string; id: number }",
    "src/lib/Inner.svelte": "<script module lang='ts'>export type Tone = 'calm' | 'loud';</script>\n"
    + script("let { depth }: { depth: number } = $props();"),
    "src/lib/Tag.svelte": "<!--\n  @component\n  A small label.\n  @deprecated Use Chip.\n-->\n"
    + script("let { label, on = $bindable() }: {\n/** Its text. */\nlabel: string; on?: boolean } = $props();"),
    "src/Tag.stories.svelte": """
        <script module>
          import { defineMeta } from '@storybook/sveltekit';
          import { fn } from 'storybook/test';
          import Tag from '$lib/Tag.svelte';

          /** For filters. */
          const { Story } = defineMeta({ title: 'Tag', component: Tag, args: { label: 'New' } });
          const names = ['a', 'b'];
        </script>

        <script>
          import { onMount } from 'svelte';
          let loaded = $state('');
          onMount(() => { loaded = 'Ready'; });
        </script>

        {#snippet framed({ note, ...args })}
          <p class="frame">{note} <Tag {...args} on /></p>
        {/snippet}

        {#snippet item(name)}<Tag label={name} />{/snippet}

        <!-- The usual one. -->
        <Story name="Plain" args={{ on: true, onclick: fn(), items: names }} />
        <Story name="With children">Text</Story>
        <Story name="Framed" args={{ note: 'See', on: false }} template={framed} />
        <Story name="Bound" args={{ on: false }}>
          {#snippet template(args)}<Tag label={args.label} bind:on={args.on} />{/snippet}
        </Story>
        <Story name="Listed" asChild>
          {#each names as name}{@render item(name)}{/each}
          {loaded}
        </Story>
        <Story name="Themed">
          {#snippet template(args, context)}{context.globals.theme}{/snippet}
        </Story>

        <style>
          .frame { padding: 1rem; }
        </style>
    """,
    "src/Old.stories.svelte": """
        <script>
          import { Meta, Story, Template } from '@storybook/addon-svelte-csf';
          import Tag from '$lib/Tag.svelte';
          let count = 1;
          $: double = count * 2;
        </script>
        <Meta title="Old" component={Tag} args={{ label: 'Old' }} />
        <Template let:args><Tag {...args} /></Template>
        <Story name="Templated" args={{ on: true }} />
        <Story name="Own"><Tag label={double} /></Story>
    """,
    "src/Factory.stories.svelte": FACTORY,
    "src/Plain.stories.js": """
        import Tag from '$lib/Tag.svelte';
        export default { title: 'Plain', component: Tag };
        export const Args = { args: { label: 'a {b}' } };
        export const Rendered = { args: { text: 'Hi' }, render: ({ text }) => ({ Component: Tag, props: { label: text } }) };
    """,
}


@pytest.fixture(scope="module")
def project(make_shared_project):
    files = main_config("sveltekit") | FILES
    for name, (source, _) in CASES.items():
        files[f"src/{name}.svelte"] = source.encode()
        files[f"src/{name}.stories.js"] = (
            f"import C from './{name}.svelte';\nexport default {{ title: '{name}', component: C }};\nexport const A = {{}};"
        )
    return make_shared_project(files, packages=runtime_packages(), name="svelte project")


@pytest.mark.parametrize("name", CASES)
def test_a_declaration_gives_its_members(project, name):
    assert_members(shown(project, name), CASES[name][1], NOTES.get(name))


def test_the_command_prints_the_comments_of_the_meta_the_component_and_its_props(project):
    markdown = project.text("docs", "show", "tag")
    assert "> **Deprecated:** Use Chip.\n\nFor filters.\n\nA small label.\n" in markdown
    assert "export interface TagProps {\n  /** Its text. */\n  label: string;" in markdown
    assert "  /** Which one. */" in shown(project, "jsdoc")
    assert "svelte/elements.d.ts" in section(shown(project, "element-attributes"), "Props")
    assert members(shown(project, "old"), "Props") == members(markdown, "Props")


def test_a_story_with_args_alone_draws_the_component(project):
    code, data = example(project, "tag--plain")
    assert data["description"] == "The usual one."
    assert code == block("""
        <script>
          import { Tag } from '@acme/svelte';

          const names = ['a', 'b'];
        </script>

        <Tag label="New" on onclick={() => {}} items={names} />
    """)


@pytest.mark.parametrize(
    ("story", "parts"),
    [
        ("tag--with-children", ['<Tag label="New">Text</Tag>']),
        ("tag--framed", ['<p class="frame">See <Tag label="New" on /></p>', ".frame { padding: 1rem; }"]),
        ("tag--bound", ["let args = $state({ on: false });", '<Tag label="New" bind:on={args.on} />']),
        ("tag--listed", ["{#snippet item(name)}", "const names", "onMount(() => { loaded = 'Ready'; });"]),
        ("old--templated", ['<Tag label="Old" on />']),
        ("old--own", ["let count = 1;", "$: double = count * 2;", "<Tag label={double} />"]),
        ("factory--second", ['<Tag label="One" on>Inside</Tag>']),
        ("plain--args", ["<Tag label={'a {b}'} />"]),
        ("plain--rendered", ['<Tag label="Hi" />']),
    ],
)
def test_every_kind_of_story_becomes_a_component(project, story, parts):
    code, _ = example(project, story)
    assert [part for part in [*parts, "import { Tag } from '@acme/svelte';"] if part not in code] == [], code
    assert ("<style>" in code) == (story == "tag--framed")


def test_the_format_that_is_built_into_storybook_is_indexed_as_it_does(make_project):
    config = "export default { framework: '@storybook/svelte-vite', stories: ['../src/*.svelte'], addons: ['@storybook/addon-docs'] };"
    files = {name: FILES[name] for name in ("src/Tag.stories.svelte", "src/Factory.stories.svelte")}
    project = make_project(files | {".storybook/main.js": config}, packages=svelte_packages())
    assert project.entries() == storybook_index(project)
    assert "factory--second" in project.entries()
    project.replace("src/Factory.stories.svelte", 'extend="First one"', 'extend="Second"')
    assert [item["code"] for item in project.diagnostics()] == ["story-invalid"]


def test_svelte_compiles_every_example(project, tmp_path):
    assert broken_examples(project, [component(project, id) for id in ("tag", "old", "plain")], tmp_path) == {}


def test_a_story_that_reads_the_context_is_shown_as_its_source(project):
    code, data = example(project, "tag--themed")
    assert code.startswith('<Story name="Themed">')
    assert "reads Storybook's context" in data["note"]


def test_search_finds_props_and_components_with_no_story(project):
    assert project.json("docs", "search", "busy")["results"][0]["id"] == "element-attributes"
    assert project.json("docs", "search", "inner")["results"][0]["id"] == "src/lib/Inner.svelte#Inner"


def test_an_edit_to_any_file_behind_an_answer_shows_at_once(make_project):
    project = make_project(main_config("svelte-vite") | FILES)
    assert "label: string;" in shown(project, "tag")
    project.replace("src/lib/Tag.svelte", "label: string", "label: import('./types').Size")
    assert 'label: "lg" | "sm";' in shown(project, "tag")
    project.replace("src/lib/types.ts", "'lg'", "'xl'")
    project.replace("src/Tag.stories.svelte", "'New'", "'Newer'")
    assert all(part in shown(project, "tag") for part in ('label: "sm" | "xl";', 'label="Newer"'))
