"""`code lint` and `code fix` on an application with planted misuse, through the real daemon, compiler and Tailwind."""

import asyncio
import json
import os
import subprocess
from collections import Counter

import pytest
from lsprotocol import types

from support.apps import make_app
from support.editor import editor_on
from support.project import STORYD

DASHBOARD = "src/pages/DashboardPage.tsx"
PLANTED = [
    ("src/components/Callout.tsx", 4, "color-literal", "bg-red-100"),
    (DASHBOARD, 7, "prop-deprecated", "description"),
    (DASHBOARD, 7, "prop-deprecated", 'size="sm"'),
    (DASHBOARD, 10, "element-raw", "components-button"),
    (DASHBOARD, 10, "color-literal", "var(--color-brand-600)"),
    ("src/pages/SettingsPage.tsx", 4, "prop-deprecated", 'size="sm"'),
    ("src/pages/SettingsPage.tsx", 11, "color-literal", "text-orange-500"),
    ("src/pages/SettingsPage.tsx", 12, "component-wrapped", "components-button"),
]
IMPORTS = "import { Badge, TextInput } from '@mantine/core';\nimport { Button, PageHeader } from '@/components';\n"
SCRATCH = "src/pages/Scratch.tsx"
OTHERS = """
    export const Plain = () => <p />;
    export const Boxed = ({ pad, ...rest }: { pad?: number }) => <p {...rest} />;
"""


@pytest.fixture(scope="module")
def shared_crew(make_shared_project):
    project = make_app(make_shared_project, "crew-app")
    project.write({".gitignore": "node_modules\n"}).commit()
    return project


@pytest.fixture
def crew(shared_crew):
    yield shared_crew
    shared_crew.git("reset", "-q", "--hard")
    shared_crew.git("clean", "-qfd")


def page(markup, before=""):
    return f"{IMPORTS}{before}\nexport const Scratch = (props: any) => <>\n{markup}\n</>;\n"


def found(project, **arguments):
    data = project.call("code.lint", **arguments)["data"]
    assert data["notes"] == []
    return data["findings"]


def choices(project, **arguments):
    return [(item["code"], item.get("suggestion")) for item in found(project, **arguments)]


def test_every_planted_misuse_is_found_and_nothing_else(crew):
    assert [(item["file"], item["line"], item["code"], item["suggestion"]) for item in found(crew)] == PLANTED


MARKUP = {
    "a misspelt prop": ('<Button knd="danger" />', [("prop-unknown", "kind")]),
    "a value that is not listed": ('<Button kind="dangerous" />', [("prop-invalid", "danger")]),
    "one branch of a condition": ("<Button size={props.big ? 'xl' : 'sm'} />", [("prop-invalid", None)]),
    "a prop in a spread": ("<Button {...{ tone: 'x', id: 'a' }} />", [("prop-unknown", None)]),
    "a prop of one that has none": ("<Plain tone='x' />", [("prop-unknown", None)]),
    "a spread that is handed on": ("<Boxed {...{ title: 'a', tone: 'x' }} />", [("prop-unknown", None)]),
    "a type error that is known": ("{/* @ts-expect-error */}\n<Button knd='danger' />", []),
    "a number as an attribute": ('<Button aria-level="4" />', []),
    "a row, a toggle and a bare field": (
        '<button className="flex text-left" /><button className="p-1" aria-pressed />'
        '<input className="bg-transparent outline-none" />',
        [],
    ),
    "a button that is styled by hand": ('<button className="w-full p-2" />', [("element-raw", "components-button")]),
    "an icon that can be clicked": ('<button className="ml-1 rounded-full outline-none" />', []),
    "a style with no box": ("<button style={{ border: 0, background: 'none' }}>Undo</button>", []),
    "one of several choices": ("<button className={props.plan === 1 ? 'p-1 border' : 'p-1'} />", []),
    "an icon alone": ("<button> <Plain /> </button>", [("element-raw", "@mantine/core#ActionIcon")]),
    "an icon and a word": ("<button>Add <Plain /></button>", [("element-raw", "components-button")]),
    "a customised element": ('<button is="x-button" />', []),
    "a card that can be clicked": ('<div role="button"><h2>Plan</h2></div>', []),
    "a value that a spread may replace": ('<Button kind="x" {...props} />', []),
    "DOM props and data": ('<Button onClick={props.f} data-x="1" aria-label="a" key="k" disabled />', []),
    "a library's prop": ('<TextInput labell="a" />', [("prop-unknown", "label")]),
    "a component that is only specialised": ('<TextInput label="a" />', []),
    "a component whose wrapper is the usual one": ("<Badge />", [("component-wrapped", "components-statusbadge")]),
    "an input that the library has": ('<input type="email" />', [("element-raw", "@mantine/core#TextInput")]),
    "a button by its role": ('<div role="button" />', [("element-raw", "components-button")]),
    "elements with no component": ('<input type="hidden" /><textarea /><button role="tab" /><button {...props} />', []),
    "a length in a style": ("<p style={{ padding: 24, width: 24 }} />", [("length-literal", "var(--spacing-gutter)")]),
    "a length in a class": ('<p className="md:rounded-t-[12px]" />', [("length-literal", "md:rounded-t-card")]),
    "a step of the spacing": ('<p className="px-[16px] w-[16px]" />', [("length-literal", "px-4")]),
    "a picture": ("<svg><path style={{ fill: '#4f46e5' }} className='fill-[#4f46e5]' /></svg>", []),
    "a missing variable": ("<p style={{ color: 'var(--color-inc)' }} />", [("variable-unknown", "--color-ink")]),
    "variables that may exist": ("<p style={{ color: 'var(--color-x, red)', top: 'var(--radix-top)' }} />", []),
    "a missing class": ('<p className="hover:bg-brand-500/50" />', [("class-unknown", "hover:bg-brand-50/50")]),
    "classes that exist": (
        '<p className="text-center border-t p-13 bg-gradient-to-r shadow-inner rounded js-hook" />',
        [],
    ),
    "a comment above": ("{/* storyd-ignore element-raw */}\n<button />\n<hr />", []),
    "a comment for another rule": (
        "<button /> {/* storyd-ignore color-literal */}",
        [("element-raw", "components-button")],
    ),
}


@pytest.mark.parametrize(("markup", "expected"), MARKUP.values(), ids=MARKUP)
def test_rules(crew, markup, expected):
    crew.write({SCRATCH: page(markup, "import { Boxed, Plain } from './others';"), "src/pages/others.tsx": OTHERS})
    assert choices(crew, files=[SCRATCH]) == expected


def test_a_class_or_variable_that_the_project_defines_itself_exists(crew):
    crew.write({SCRATCH: page("<p className='text-fancy' style={{ color: 'var(--color-set)' }} />")})
    assert [code for code, _ in choices(crew, files=[SCRATCH])] == ["class-unknown", "variable-unknown"]
    crew.write(
        {"src/a.css": ".text-fancy { top: 0 }", "src/b.ts": "document.body.style.setProperty('--color-set', '')"}
    )
    assert choices(crew, files=[SCRATCH]) == []


@pytest.mark.parametrize(
    "path",
    [
        *("src/CrewLogo.tsx", "src/illustrations/Empty.tsx", "src/a.test.tsx", "src/generated/A.tsx"),
        *("src/a.gen.tsx", "examples/A.tsx"),
    ],
)
def test_files_that_raise_nothing(crew, path):
    crew.write({path: page("<button style={{ color: '#4f46e5' }} />")})
    assert found(crew, since="HEAD") == []


def test_a_styled_namesake_is_the_projects_own(crew):
    wrapper = "import { Rating as Stars } from '@mantine/core';\nexport const Rating = styled(Stars)`top: 0`;"
    use = page("<Rating />", "import { Rating } from '@mantine/core';")
    crew.write({"src/components/Rating.tsx": f"import styled from 'styled-components';\n{wrapper}", SCRATCH: use})
    assert choices(crew, files=[SCRATCH]) == [("component-wrapped", "src/components/Rating.tsx#Rating")]


def test_javascript_is_checked_by_prop_types_and_may_give_what_is_handed_on(crew):
    old = "export const Old = (props) => <p />;\nOld.propTypes = { tone: PropTypes.oneOf(['calm']) };"
    use = """
        import { Old } from './Old';
        import { Boxed } from './others';
        export const A = () => <Boxed title="a" knd="b"><Old tone="calm" any /><Old tone="clam" /></Boxed>;
    """
    files = {"Old.jsx": f"import PropTypes from 'prop-types';\n{old}", "others.tsx": OTHERS, "A.jsx": use}
    crew.write({f"src/pages/{name}": text for name, text in files.items()})
    assert choices(crew, files=["src/pages/A.jsx"]) == [("prop-unknown", None), ("prop-invalid", "calm")]


def test_a_namesake_that_hands_no_props_on_is_no_wrapper(crew):
    library = "import { Rating as Stars } from '@mantine/core';"
    crew.write({"src/components/Rating.tsx": library + "export const Rating = () => <Stars value={3} />;"})
    crew.write({SCRATCH: page("<Stars />", library)})
    assert choices(crew, files=[SCRATCH]) == []


def test_a_wrapper_that_takes_no_children_is_not_offered_for_a_use_with_some(crew):
    imported = "import { Avatar } from '@mantine/core';\n"
    wrapper = imported + "export const AppAvatar = (props: { name: string }) => <Avatar {...props} />;"
    crew.write({"src/components/AppAvatar.tsx": wrapper, SCRATCH: page('<Avatar name="A" />', imported)})
    assert [code for code, _ in choices(crew, files=[SCRATCH])] == ["component-wrapped"]
    crew.write({SCRATCH: page("<Avatar>+3</Avatar>", imported)})
    assert choices(crew, files=[SCRATCH]) == []


def test_of_two_namesakes_the_nearer_is_offered(crew):
    divider = "export const Divider = () => <hr />;"
    crew.write({f"src/{part}/ui/Divider.tsx": divider for part in ("admin", "shop")})
    for part in ("admin", "shop"):
        crew.write({f"src/{part}/Home.tsx": page("<hr />")})
        assert f"src/{part}/ui/Divider.tsx" in found(crew, files=[f"src/{part}/Home.tsx"])[0]["message"]


def test_a_css_module_shows_that_an_element_is_another_control(crew):
    sheet = ".cell, .search input { background: transparent }\n.boxed { background: pink } .word { top: 0 }"
    markup = "<input className={`${looks.cell} ${props.on && looks.boxed}`} /><input /><div role='button' className={looks.word} />"
    markup += "<button className={looks.boxed} />"
    crew.write({"src/pages/a.module.css": sheet, SCRATCH: page(markup, "import looks from './a.module.css';")})
    assert choices(crew, files=[SCRATCH]) == [("element-raw", "components-button")]
    crew.write({"src/pages/a.module.css": sheet.replace("pink", "none")})
    assert choices(crew, files=[SCRATCH]) == []


def test_a_successor_may_be_made_of_what_it_replaces(crew):
    old = "/** @deprecated Use `<Fresh badge />`. */\nexport const Old = () => <p />;"
    user = page("<Old />", "import { Old } from '../components/Old';")
    crew.write({"src/components/Old.tsx": old, "src/pages/Fresh.tsx": user, SCRATCH: user})
    assert choices(crew, files=[SCRATCH]) == [("component-deprecated", "<Fresh badge />")]
    assert choices(crew, files=["src/pages/Fresh.tsx"]) == []


def test_a_page_of_plain_html_cannot_use_a_react_component(crew):
    crew.write({"src/page.html": "<button>Pay</button>"})
    assert found(crew, since="HEAD") == []


def test_types_are_read_again_only_after_an_edit_that_can_change_them(crew):
    found(crew)
    runs = crew.status()["compiler"]["runs"]
    crew.replace("src/components/Button.tsx", "{...rest}", "title='New'\n{...rest}")
    crew.replace("src/components/Button.tsx", "import ", "import 'react-dom';\nexport const UNRELATED = 1;\nimport ")
    assert len(found(crew)) == len(PLANTED) and crew.status()["compiler"]["runs"] == runs
    crew.replace("src/components/PageHeader.tsx", "@deprecated", "")
    assert len(found(crew)) == len(PLANTED) - 1


TYPE_HOMES = {
    "a script": ("src/pages/tones.ts", "import type { Tone } from './tones';", "export "),
    "a barrel": ("src/pages/tones.ts", "import type { Tone } from './barrel';", "export "),
    "a declaration file": ("src/pages/tones.d.ts", "import type { Tone } from './tones';", "export "),
    "an inline import": ("src/pages/tones.ts", "type Tone = import('./tones').Tone;", "export "),
    "a global": ("src/tones.d.ts", "", ""),
}


@pytest.mark.parametrize(("path", "imported", "keyword"), TYPE_HOMES.values(), ids=TYPE_HOMES)
def test_an_edit_to_a_type_shows_wherever_it_is_declared(crew, path, imported, keyword):
    toned = f"{imported}\nexport const Toned = (props: {{ tone: Tone }}) => <p />;"
    crew.write({"src/pages/toned.tsx": toned, "src/pages/barrel.ts": "export * from './tones';"})
    crew.write({SCRATCH: page('<Toned tone="calm" />', "import { Toned } from './toned';")})
    for tone, expected in (("calm", []), ("loud", [("prop-invalid", None)])):
        crew.write({path: f"{keyword}type Tone = '{tone}';"})
        assert choices(crew, files=[SCRATCH]) == expected


def test_settings_turn_off_rules_and_paths(crew):
    crew.write({"storyd.json": {"lint": {"off": ["prop-deprecated", "raw"], "ignore": ["src/components/", "Set*"]}}})
    data = crew.call("code.lint")["data"]
    assert [item["code"] for item in data["findings"]] == ["element-raw", "color-literal"]
    assert data["notes"] == ['storyd.json turns off "raw", which is no rule.']


def test_since_reports_only_what_is_new(crew):
    crew.git("mv", "src/pages/SettingsPage.tsx", "src/pages/Preferences.tsx")
    crew.replace(DASHBOARD, "      <Callout", "      <button>New</button>\n      <Callout")
    crew.replace(DASHBOARD, 'title="Dashboard"', 'title="Home"')
    assert [(item["line"], item["code"]) for item in found(crew, since="HEAD")] == [(8, "element-raw")]


def test_since_reports_what_a_change_of_the_system_does_to_other_files(crew):
    crew.replace("src/components/PageHeader.tsx", "  actions?:", "  /** @deprecated */\n  actions?:")
    crew.replace("src/theme/app.css", "--color-danger:", "--color-peril:")
    new = [(item["file"].removeprefix("src/"), item["code"]) for item in found(crew, since="HEAD")]
    assert new == [
        ("components/Button.tsx", "class-unknown"),
        ("pages/DashboardPage.tsx", "prop-deprecated"),
        ("pages/SettingsPage.tsx", "prop-deprecated"),
        ("pages/TeamPage.tsx", "prop-deprecated"),
    ]
    assert len(found(crew, since="HEAD", files=["src/pages/TeamPage.tsx"])) == 1


def test_a_file_that_is_not_there_is_an_error(crew):
    assert crew.json("code", "lint", "src/nope.tsx", exit_code=1)["error"]["code"] == "file-unknown"


def test_fix_changes_only_what_is_certain_and_only_once(crew):
    saved = b"\xef\xbb\xbf" + ("/* \U0001f600 */" + (crew / DASHBOARD).read_text()).replace("\n", "\r\n").encode()
    crew.write({DASHBOARD: saved})
    data = crew.call("code.fix")["data"]
    assert (data["files"], len(data["fixed"]), len(data["findings"])) == ([DASHBOARD], 3, len(PLANTED) - 3)
    expected = saved.replace(b"subtitle=", b"description=").replace(b" small>", b' size="sm">')
    assert (crew / DASHBOARD).read_bytes() == expected.replace(b"#4f46e5", b"var(--color-brand-600)")
    assert crew.call("code.fix")["data"]["fixed"] == []


FIXABLE = """
    import { Button, PageHeader } from '@/components';
    const shared = { padding: 24, color: '#4f46e5' };
    const Sized = (props: { style: { padding: number; color: '#4f46e5' } }) => <p {...props} />;
    export const Scratch = ({ text, on }: { text?: string; on: boolean }) => <>
      <PageHeader title="a" subtitle={text} /><PageHeader title="a" subtitle="b" description="c" />
      <Button small /><Button small={true} /><Button small={on} /><Button small={false} /><Button small size="md" />
      <p style={{ padding: 24, margin: on ? 24 : '0 24px', color: `#4f46e5` }} className="md:rounded-t-[12px]" />
      <p style={shared}>{shared.padding * 2}</p>
      <Sized style={{ padding: 24, color: '#4f46e5' }} />
    </>;
"""


def type_errors(project):
    checked = subprocess.run([project / "node_modules/.bin/tsc", "-p", project.root], capture_output=True, text=True)
    return checked.returncode, checked.stdout


def test_after_a_fix_the_project_type_checks_and_a_second_fix_changes_nothing(crew):
    crew.write({SCRATCH: FIXABLE}).commit()
    try:
        fixed = [item["code"] for item in crew.call("code.fix")["data"]["fixed"] if item["file"] == SCRATCH]
        assert Counter(fixed) == {"prop-deprecated": 3, "length-literal": 4, "color-literal": 1}
        assert type_errors(crew) == (0, "")
        once = crew.git("diff")
        assert (crew.call("code.fix")["data"]["fixed"], crew.git("diff")) == ([], once)
    finally:
        crew.git("reset", "-q", "--hard", "HEAD^")


def test_safe_mode_cannot_fix(crew):
    crew.write({"storyd.json": {"access": "safe"}})
    assert "error" in crew.json("code", "fix", exit_code=1)
    assert "subtitle" in (crew / DASHBOARD).read_text()


def test_reports_for_ci(crew):
    crew.write({"src/a,b c.css": "a { color: #0f172a }"})
    annotation = crew.text("lint", "--since", "HEAD", "--format", "github", exit_code=1).splitlines()[0]
    assert annotation.startswith(
        "::warning file=src/a%2Cb c.css,line=1,endLine=1,col=12,endColumn=19,title=color-literal::"
    )
    [result] = json.loads(crew.text("lint", "--since", "HEAD", "--format", "sarif", exit_code=1))["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "src/a%2Cb%20c.css"},
        "region": {"startLine": 1, "startColumn": 12, "endLine": 1, "endColumn": 19},
    }
    assert result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"] == "var(--color-ink)"
    assert crew.text("lint", "src/main.tsx") == "No findings.\n"


def test_the_same_rules_warn_on_a_mockup(crew):
    node = {"type": "button", "options": {"className": "p-2 bg-nope", "style": {"color": "#0f172a"}}}
    text = {"type": "Text", "options": {"style": {"color": "#0f172a"}, "bg": "#4f46e5"}}
    spec = {"version": 1, "pages": [{"id": "home", "title": "Home", "tree": [node, text]}]}
    data = crew.call("mockup.writeSpec", mockup="draft", spec=spec)["data"]
    assert data["ok"]
    assert [(item["path"].removeprefix("/pages/0/tree/0"), item["code"]) for item in data["warnings"]] == [
        ("/type", "element-raw"),
        ("/options/className", "class-unknown"),
        ("/options/style/color", "color-literal"),
        ("/pages/0/tree/1/options/style/color", "color-literal"),
        ("/pages/0/tree/1/options/bg", "color-literal"),
    ]
    assert {(item["severity"], "fix" in item) for item in found(crew, since="HEAD")} == {("warning", False)}


def test_installed_components_and_expressions_are_linted_in_a_mockup(crew):
    row = {"type": "@mantine/core#Button", "options": {"className": {"$": "item ? 'bg-nope' : 'p-2'"}}}
    part = {"props": "{ item }: { item: boolean }", "tree": [row, {"type": "TextInput", "options": {"c": "#4f46e5"}}]}
    home = {"id": "home", "title": "Home", "tree": [{"type": "Row", "options": {"item": True}}]}
    crew.write({"mockups/draft/spec.json": {"version": 2, "parts": {"Row": part}, "pages": [home]}})
    assert [code for code, _ in choices(crew, since="HEAD")] == ["component-wrapped", "class-unknown", "color-literal"]


@pytest.mark.parametrize(("agent", "event", "cwd"), [(".claude", "PostToolUse", ".."), (".gemini", "AfterTool", ".")])
def test_the_hook_of_init_tells_an_agent_what_it_broke(crew, agent, event, cwd):
    other = {"matcher": "Bash", "hooks": []}
    crew.write({f"{agent}/settings.json": {"hooks": {event: [other]}}})
    for _ in range(2):
        crew.text("init", "--hook")
    kept, added = json.loads((crew / agent / "settings.json").read_text())["hooks"][event]
    assert kept == other
    path = os.pathsep.join([os.path.dirname(STORYD), os.environ["PATH"]])
    options = {"shell": True, "capture_output": True, "text": True, "cwd": crew / cwd}
    options["env"] = os.environ | {"CLAUDE_PROJECT_DIR": str(crew.root), "PATH": path}
    assert subprocess.run(added["hooks"][0]["command"], **options).returncode == 0
    crew.write({SCRATCH: page("<button />")})
    result = subprocess.run(added["hooks"][0]["command"], **options)
    assert result.returncode == 2 and "[element-raw]" in result.stderr


async def test_an_editor_gets_findings_and_fixes_on_unsaved_text(crew):
    async with editor_on(crew) as editor:
        editor.open(DASHBOARD)
        shown = await editor.diagnostics(DASHBOARD, until=bool)
        # TypeScript's own server marks the deprecated props.
        assert [item.code for item in shown] == ["element-raw", "color-literal"]
        editor.type(DASHBOARD, page("<p title='\U0001f600' className='bg-[#4f46e5]' />").replace("\n", "\r\n"))
        [shown] = await editor.diagnostics(DASHBOARD, until=lambda items: len(items) == 1)
        assert shown.range == types.Range(types.Position(4, 25), types.Position(4, 37))
        document = types.TextDocumentIdentifier(editor.uri(DASHBOARD))
        params = types.CodeActionParams(document, shown.range, types.CodeActionContext([shown]))
        [action] = await editor.client.text_document_code_action_async(params)
        [edit] = action.edit.document_changes[0].edits
        assert (edit.range, edit.new_text, action.is_preferred) == (shown.range, "bg-brand-600", True)
        editor.close(DASHBOARD)
        await editor.diagnostics(DASHBOARD, until=lambda items: not items)


async def test_an_editor_describes_tokens_and_counts_uses(crew):
    async with editor_on(crew) as editor:
        editor.open("src/new.css", "a { color: var(--color-danger); @apply p-gutter; }")
        document = types.TextDocumentIdentifier(editor.uri("src/new.css"))
        button = types.TextDocumentIdentifier(editor.uri("src/components/Button.tsx"))
        hover, [swatch], lenses = await asyncio.gather(
            editor.client.text_document_hover_async(types.HoverParams(document, types.Position(0, 42))),
            editor.client.text_document_document_color_async(types.DocumentColorParams(document)),
            editor.client.text_document_code_lens_async(types.CodeLensParams(button)),
        )
        assert hover.contents.value.startswith("`--spacing-gutter`: `24px`")
        assert (swatch.range.start.character, round(swatch.color.red * 255)) == (15, 0xDC)
        assert [lens.command.title for lens in lenses] == ["4 stories", "7 uses"]


async def test_tailwind_is_not_run_for_an_untrusted_editor(crew):
    crew.write({"src/theme/spy.cjs": "require('fs').writeFileSync(__dirname + '/ran', ''); module.exports = () => {};"})
    crew.replace("src/theme/app.css", "@theme {", "@plugin './spy.cjs';\n@theme {")
    crew.write({SCRATCH: page("<button className='bg-nope' />")})
    async with editor_on(crew, options={"trusted": False}) as editor:
        editor.open(SCRATCH)
        assert [item.code for item in await editor.diagnostics(SCRATCH, until=bool)] == ["element-raw"]
    assert not (crew / "src/theme/ran").exists()
    assert [code for code, _ in choices(crew, files=[SCRATCH])] == ["element-raw", "class-unknown"]
    assert (crew / "src/theme/ran").exists()
