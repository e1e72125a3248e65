"""Each case is one way to write an Angular component or its story, and what must come of it."""

import pytest

from support.api_cases import assert_members, block, component, example, main_config, members, shown
from support.framework_corpus import broken_examples
from support.framework_packages import runtime_packages

CORE = "import { Component, Directive, EventEmitter, Input, Output, booleanAttribute, input, model, output } from '@angular/core';\n"

# name: (source that exports `C`, {heading: each member as it is printed})
CASES = {
    "decorators": (
        """
        import type { Size } from './types';
        @Component({ selector: 'x-a', template: '<ng-content /><ng-content select="[icon]"></ng-content>' })
        export class C {
          @Input() size: Size = 'sm';
          @Input({ required: true }) label!: string;
          @Input('aria-label') ariaLabel?: string;
          @Input({ alias: 'off', transform: booleanAttribute }) disabled = false;
          @Input()
          get count(): number { return 1; }
          set count(value: number) {}
          @Output() countChange = new EventEmitter<number>();
          @Output('done') finished: EventEmitter<Size> = new EventEmitter();
          notAnInput = 1;
        }
        """,
        {
            "Props": [
                'size?: "lg" | "sm";',
                "label: string;",
                '"aria-label"?: string;',
                "off?: boolean;",
                "count?: number; // two-way: [(count)]",
            ],
            "Events": ["countChange: number;", 'done: "lg" | "sm";'],
            "Slots": ["- default", "- [icon]"],
        },
    ),
    "signals": (
        """
        import { input as ngInput, type InputSignal } from '@angular/core';
        import { Tone } from './types';
        @Component({ selector: 'x-b', templateUrl: './slots.html' })
        export class C<T> {
          readonly rows = input.required<T[]>();
          tone = input(Tone.calm);
          name = ngInput('', { alias: 'title' });
          busy = input(false, { transform: booleanAttribute });
          width = input(0, { transform: (value: number | string) => Number(value) });
          gap: InputSignal<number | undefined> = input();
          open = model(false);
          value = model.required<string>();
          closed = output();
          picked = output<T>({ alias: 'pick' });
        }
        """,
        {
            "Props": [
                "rows: T[];",
                "tone?: Tone.calm | Tone.loud;",
                "title?: string;",
                "busy?: boolean;",
                "width?: number | string;",
                "gap?: number;",
                "open?: boolean; // two-way: [(open)]",
                "value: string; // two-way: [(value)]",
            ],
            "Events": ["openChange: boolean;", "valueChange: string;", "closed: void;", "pick: T;"],
            "Slots": ["- header: Above the rows."],
        },
    ),
    "inherited": (
        """
        import { Base, Hint } from './base';
        @Component({
          selector: 'x-c',
          template: '',
          inputs: ['color: tint'],
          hostDirectives: [{ directive: Hint, inputs: ['text: hint'] }],
        })
        export class C extends Base { override level = 2; color = 'red'; }
        """,
        {"Props": ["level?: number;", "tint?: string;", "hint?: string;"], "Events": ["moved: number;"]},
    ),
    "generic-base": (
        """
        import type { Size } from './types';
        @Directive() class Field<T> { @Input() value?: T; @Input() options: T[] = []; }
        @Directive() class Picker<U> extends Field<U> { @Output() picked = new EventEmitter<U>(); }
        @Component({ selector: 'x-g', template: '' })
        export class C extends Picker<Size> {}
        """,
        {"Props": ['value?: "lg" | "sm";', "options?: Size[];"], "Events": ['picked: "lg" | "sm";']},
    ),
    "from-a-library": (
        "import { NgPlural } from '@angular/common';\n@Directive({ selector: '[xD]' })\nexport class C extends NgPlural {}",
        {"Props": ["ngPlural?: number;"]},
    ),
    "empty": ("@Component({ selector: 'x-e', template: '' })\nexport class C {}", {}),
    "foreign": (
        "import { Gone } from 'gone';\n@Component({ selector: 'x-f', template: '' })\nexport class C extends Gone { a = input(1); }",
        {"Props": ["a?: number;"]},
    ),
}
NOTES = {"foreign": "`Gone` could not be read"}

FILES = {
    "package.json": {"name": "@acme/angular"},
    "ng-package.json": {"lib": {"entryFile": "src/public-api.ts"}},
    "src/public-api.ts": "export * from './button';",
    "src/types.ts": "export type Size = 'sm' | 'lg';\nexport enum Tone { calm, loud }",
    "src/slots.html": '<!-- Above the rows. -->\n<ng-content select="header" />',
    "src/base.ts": CORE
    + block("""
        @Directive()
        export abstract class Base { @Input() level = 1; @Output() moved = new EventEmitter<number>(); }
        @Directive({ selector: '[xHint]' })
        export class Hint { text = input(''); delay = input(0); }
    """),
    "src/button.ts": CORE
    + block("""
        /** Starts an action. */
        @Component({ selector: 'button[xButton], a[xButton]', template: '<ng-content />' })
        export class Button {
          /** Its text. */
          label = input('Go', { alias: 'text' });
          keys = input<string[]>([]);
          wide = input(false);
          pressed = output<void>();
        }
        @Component({ selector: 'x-old', template: '', standalone: false })
        export class Old {}
    """),
    "src/button.stories.ts": """
        import { FormsModule } from '@angular/forms';
        import { argsToTemplate, moduleMetadata } from '@storybook/angular-vite';
        import { fn } from 'storybook/test';
        import { Button } from './button';

        export default { title: 'Button', component: Button, args: { label: 'Save', pressed: fn() } };
        export const Plain = { args: { keys: ['s'], wide: true, unknown: 1 } };
        export const Helped = {
          args: { wide: true, note: 'a `b`' },
          render: ({ note, ...args }) => ({ props: args, template: `<a xButton ${argsToTemplate(args, { exclude: ['label'] })}>${note}</a>` }),
        };
        export const WithForm = {
          args: { name: 'Ada' },
          decorators: [moduleMetadata({ imports: [FormsModule] })],
          render: (args) => ({
            props: args,
            template: `
              <input [(ngModel)]="name" />
              <button xButton *ngIf="name" [text]="label">{{ label }}, {{ name }}</button>
            `,
          }),
        };
    """,
    "src/reel/index.ts": "export * from './reel.component';\nexport * from './reel.module';",
    "src/reel/reel.component.ts": CORE
    + "@Component({ selector: 'x-reel', template: '' })\nexport class XReelComponent { @Input() loop = false; }",
    "src/reel/reel.module.ts": "import { XReelComponent } from './reel.component';\nexport class XReelModule {}",
    "src/old.stories.ts": "import { Old } from './button';\nexport default { title: 'Old', component: Old };\nexport const A = {};",
}


# title: (a story file whose meta names no component, what it imports)
NAMESAKES = {
    "barrel": ("reel/docs/reel", "import { XReelComponent } from '..';"),
    "renamed": (
        "renamed/Reel",
        "import { Button } from '../button';\nimport { XReelComponent as Reel } from '../reel';",
    ),
    "module": ("module/reel", "import { XReelModule } from '../reel';"),
    "plural": ("plural/reels", "import { XReelComponent } from '../reel/reel.component';"),
    "unrelated": ("gallery", "import { XReelComponent } from './reel';"),
}


@pytest.fixture(scope="module")
def project(make_shared_project):
    files = main_config("angular") | FILES
    for name, (source, _) in CASES.items():
        files[f"src/{name}.ts"] = CORE + block(source)
        files[f"src/{name}.stories.ts"] = (
            f"import {{ C }} from './{name}';\nexport default {{ title: '{name}', component: C }};\nexport const A = {{}};"
        )
    for title, (path, imports) in NAMESAKES.items():
        files[f"src/{path}.stories.ts"] = f"{imports}\nexport default {{ title: '{title}' }};\nexport const A = {{}};"
    return make_shared_project(files, packages=runtime_packages(), name="angular project")


@pytest.mark.parametrize("name", CASES)
def test_a_declaration_gives_its_members(project, name):
    assert_members(shown(project, name), CASES[name][1], NOTES.get(name))


@pytest.mark.parametrize("title", NAMESAKES)
def test_a_meta_with_no_component_is_about_the_one_that_its_file_is_named_after(project, title):
    assert members(shown(project, title), "Props") == ([] if title == "unrelated" else ["loop?: boolean;"])


def test_the_command_prints_the_selector_and_the_comments(project):
    markdown = project.text("docs", "show", "button")
    assert "Starts an action.\n\nSelector: `button[xButton], a[xButton]`\n\n## Props\n" in markdown
    assert "  /**\n   * Its text.\n   *\n   * @default 'Go'\n   */\n  text?: string;" in markdown
    assert component(project, "inherited")["api"]["props"]["level"]["defaultValue"] == {"value": "2"}


def test_args_become_bindings_on_the_selector(project):
    assert example(project, "button--plain")[0] == block("""
        import { Component } from '@angular/core';
        import { Button } from '@acme/angular';

        @Component({
          selector: 'app-example',
          standalone: true,
          imports: [Button],
          template: `
            <button
              xButton
              text="Save"
              (pressed)="pressed($event)"
              [keys]="keys"
              [wide]="true"
            ></button>
          `,
        })
        export class PlainExample {
          pressed = (event?: unknown) => {};
          keys = ['s'];
        }
    """)


@pytest.mark.parametrize(
    ("story", "parts"),
    [
        ("helped", ['<a xButton (pressed)="pressed($event)" [wide]="true">a \\`b\\`</a>', "  pressed = "]),
        (
            "with-form",
            ["imports: [Button, FormsModule, CommonModule]", 'text="Save">Save, {{ name }}<', "name = 'Ada';"],
        ),
    ],
)
def test_a_template_gets_its_args_and_its_imports(project, story, parts):
    code, data = example(project, f"button--{story}")
    assert [part for part in parts if part not in code] == [], code
    assert "note" not in data


def test_a_component_that_is_not_standalone_is_not_imported_as_if_it_were(project):
    code, data = example(project, "old--a")
    assert "imports:" not in code
    assert data["note"] == "Also import the NgModule that declares Old."


def test_angular_parses_every_example(project, tmp_path):
    assert broken_examples(project, [component(project, "button")], tmp_path) == {}


def test_search_finds_inputs_and_directives_with_no_story(project):
    assert project.json("docs", "search", "keys")["results"][0]["id"] == "button"
    assert project.json("docs", "search", "delay")["results"][0]["id"] == "src/base.ts#Hint"


def test_an_edit_to_any_file_behind_an_answer_shows_at_once(make_project):
    source = "@Component({ selector: 'x-c', templateUrl: 'slots.html' })\nexport class C extends Base { size = input<Size>(); }"
    story = "import { C } from './c';\nexport default { title: 'c', component: C };\nexport const A = {};"
    imports = "import { Base } from './base';\nimport { Size } from './types';\n"
    project = make_project(
        main_config("angular-vite") | FILES | {"src/c.ts": CORE + imports + source, "src/c.stories.ts": story}
    )
    assert members(shown(project, "c"), "Props") == ["level?: number;", 'size?: "lg" | "sm";']
    project.replace("src/base.ts", "level", "depth")
    project.replace("src/types.ts", "'lg'", "'xl'")
    project.replace("src/slots.html", "header", "footer")
    markdown = shown(project, "c")
    assert members(markdown, "Props") == ["depth?: number;", 'size?: "sm" | "xl";']
    assert members(markdown, "Slots") == ["- footer: Above the rows."]
