"""Usages in the templates of Vue, Svelte, Angular and Lit."""

from support.apps import app_packages


def assert_docs_agree(project):
    found, indexed = project.app_counts()
    assert found == indexed


def test_vue(open_project):
    files = {
        "package.json": {"dependencies": {"vue": "3", "element-plus": "2"}},
        "src/SaveButton.vue": "<script setup>defineProps(['kind', 'fullWidth'])</script><template><button /></template>",
        "src/SaveButton.stories.js": """
            import SaveButton from './SaveButton.vue';
            export default { component: SaveButton };
            export const Loud = { args: { kind: 'loud' } };
            export const Drawn = { render: () => ({ components: { SaveButton }, template: '<SaveButton kind="drawn" />' }) };
        """,
        "src/Setup.vue": """
            <template>
              <p>é</p><Save kind="a" full-width @click.stop="go" v-if="on" />
              <!-- <Save kind="commented" /> -->
              <template #footer><save :kind="on ? 'b' : 'c'" v-model="text" /></template>
              <Save v-bind="preset" :size="2" />
              <component :is="Save" :kind="KIND" />
              <el-table stripe />
            </template>
            <script setup lang="ts">
            import Save from './SaveButton.vue';
            const preset = { kind: 'd' }, unused = 1;
            const KIND = 'e';
            </script>
        """,
        "src/Options.vue": """
            <script>
            import Inner from './SaveButton';
            export default { components: { 'big-save': Inner } };
            </script>
            <template><big-save kind="f" /><BigSave v-bind="$attrs" /></template>
        """,
        "src/Global.vue": '<template><save-button kind="g" /><SaveButton /><Mystery /></template>',
        "src/Pug.vue": '<template lang="pug">SaveButton</template>',
    }
    project = open_project(files, framework="vue3", packages=app_packages("element-app"))
    assert project.props("SaveButton", "src/Setup.vue") == [
        {"kind": "a", "fullWidth": True, "@click": {"code": "go"}},
        {"kind": {"code": "on ? 'b' : 'c'", "oneOf": ["b", "c"]}, "modelValue": {"code": "text"}},
        {"kind": "d", "size": 2},
        {"kind": "e"},
    ]
    assert next((item["line"], item["column"]) for item in project.usages("SaveButton", "src/Setup.vue")) == (2, 12)
    assert project.props("SaveButton", "src/Options.vue") == [{"kind": "f"}, {}]
    assert project.props("SaveButton", "src/Global.vue") == [{"kind": "g"}, {}]
    assert project.props("SaveButton", "src/SaveButton.stories.js") == [{"kind": "loud"}, {"kind": "drawn"}]
    assert project.props("el-table") == project.props("element-plus#ElTable") == [{"stripe": True}]
    assert len(project.usages("SaveButton.full-width")) == 1
    answer = project.answer("SaveButton").data
    assert [tag["name"] for tag in answer["unknownTags"]] == ["Mystery"]
    assert [item["file"] for item in answer["unreadFiles"]] == ["src/Pug.vue"]
    assert_docs_agree(project)


def test_svelte(open_project):
    files = {
        ".storybook/main.js": "export default { framework: '@storybook/svelte-vite', stories: ['../src/*.stories.svelte'] }",
        "src/Chip.svelte": "<script>let { kind } = $props();</script><span>{kind}</span>",
        "src/index.js": "export { default as Chip } from './Chip.svelte';",
        "src/Chip.stories.svelte": """
            <script module>
              import { defineMeta } from '@storybook/addon-svelte-csf';
              import Chip from './Chip.svelte';
              const { Story } = defineMeta({ component: Chip, args: { size: 1 } });
            </script>
            <Story name="Loud" args={{ kind: 'loud' }} />
        """,
        "src/Page.svelte": """
            <script>
              import * as ui from './index.js';
              import Tag from './Chip.svelte';
              const kind = 'a', preset = { kind: 'c' };
              let value = $state(1);
            </script>
            <Tag {kind} bind:value on:close={go} />
            {#if a < b}<ui.Chip kind="b {value}" size={2}>x</ui.Chip>{/if}
            <Tag {...preset} />
            <svelte:component this={Tag} kind="d" />
        """,
    }
    project = open_project(files)
    assert project.props("Chip", "src/Page.svelte") == [
        {"kind": "a", "value": {"code": "value"}, "@close": {"code": "go"}},
        {"kind": {"code": "b {value}"}, "size": 2},
        {"kind": "c"},
        {"kind": "d"},
    ]
    assert project.props("Chip", "src/Chip.stories.svelte") == [{"size": 1, "kind": "loud"}]
    assert project.answer("Chip").data["unknownTags"] == []
    assert_docs_agree(project)


def test_angular(open_project):
    files = {
        ".storybook/main.js": "export default { framework: '@storybook/angular', stories: ['../src/*.stories.ts'] }",
        "package.json": {"dependencies": {"@angular/core": "20"}},
        "src/button.ts": """
            import { Component, Directive, Input } from '@angular/core';
            @Component({ selector: 'ds-button, button[dsButton]:not([plain])', template: '<ng-content />' })
            export class ButtonComponent { @Input() kind = 'a'; }
            @Directive({ selector: '[dsTip]' })
            export class TipDirective { @Input() dsTip = ''; }
        """,
        "src/page.ts": """
            import { Component, ViewChild } from '@angular/core';
            import { ButtonComponent } from './button';
            const kind = 'not the field';
            @Component({ selector: 'app-page', imports: [ButtonComponent], template: `<ds-button [kind]="kind" />` })
            export class Page { @ViewChild(ButtonComponent) button; }
        """,
        "src/other.component.html": """
            @if (a < b) { <ds-button kind="a" (pressed)="go()" *ngIf="x" [class.on]="x"></ds-button> }
            <button dsButton [kind]="'b'" [dsTip]="tip">Go</button>
            <button dsButton plain></button><a dsButton></a>
            <ds-button kind="{{ x }}"></ds-button>
        """,
    }
    project = open_project(files)
    assert project.props("ButtonComponent", "src/other.component.html") == [
        {"kind": "a", "@pressed": {"code": "go()"}},
        {"dsButton": True, "kind": "b", "dsTip": {"code": "tip"}},
        {"kind": {"code": "{{ x }}"}},
    ]
    assert project.props("ds-button", "src/page.ts") == [{"kind": {"code": "kind"}}]
    assert [usage["line"] for usage in project.usages("TipDirective")] == [2]
    assert_docs_agree(project)


def test_lit(open_project):
    files = {
        "src/chip.ts": """
            import { LitElement } from 'lit';
            import { customElement, property } from 'lit/decorators.js';
            @customElement('ds-chip')
            export class Chip extends LitElement { @property() kind = 'a'; }
        """,
        "src/chip.stories.ts": """
            import './chip';
            export default { title: 'Chip', component: 'ds-chip' };
            export const Loud = { args: { kind: 'loud' } };
        """,
        "src/page.ts": """
            import { html } from 'lit';
            const KIND = 'b';
            export const page = (items) => html`é<ds-chip kind="a" ?open=${true} @close=${() => a > b}></ds-chip>
              ${items.map((item) => html`<ds-chip .kind="${KIND}" label="x ${item}"></ds-chip>`)}`;
        """,
        "index.html": "<ds-chip kind=c></ds-chip><script>const text = '<ds-chip>';</script>",
    }
    project = open_project(files, framework="web-components")
    assert project.props("ds-chip", "src/page.ts") == [
        {"kind": "a", "open": True, "@close": {"code": "${() => a > b}"}},
        {"kind": "b", "label": {"code": "x ${item}"}},
    ]
    assert project.props("ds-chip", "index.html") == [{"kind": "c"}]
    assert project.props("Chip", "src/chip.stories.ts") == [{"kind": "loud"}]
    assert_docs_agree(project)
