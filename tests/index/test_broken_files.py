"""One bad file costs that file, and `storyd check` says where it is."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.forms import CSF, MDX
from storyd.analysis.index.csf import read_csf
from storyd.analysis.index.mdx import read_mdx
from storyd.analysis.index.svelte_csf import read_svelte_csf
from storyd.analysis.js.module import Module
from support.project import MAIN, story_file

GOOD = {"src/Good.stories.js": story_file("Good", "A")}


@pytest.fixture(scope="module")
def project(make_shared_project):
    return make_shared_project(GOOD)


@pytest.mark.parametrize(
    ("name", "text", "code", "line"),
    [
        (
            "Bad.stories.tsx",
            "export default { title: 'Bad' };\n\nexport const A = { args: { a: ( } };\n",
            "syntax-error",
            3,
        ),
        ("Bad.stories.js", "export default {\n  title: 'Bad' +,\n", "syntax-error", 2),
        ("Bad.stories.js", "export const A = {};\n", "meta-missing", 1),
        ("Bad.stories.js", "\nexport default make();\n", "meta-missing", 2),
        ("Bad.stories.js", "export default {\n  title: `${x}`,\n};\nexport const A = {};", "story-invalid", 2),
        ("Bad.stories.js", "export default {};\nexport const A = {\n  tags: [x],\n};", "story-invalid", 3),
        ("Bad.stories.js", "export default { title: '!!' };\nexport const A = {};", "story-invalid", 2),
        ("Bad.stories.js", "\nstoriesOf('Old', module).add('a', () => 1);", "meta-invalid", 2),
        ("Twin.stories.js", story_file("Good", "A"), "duplicate-id", 2),
        ("Bad.mdx", "import * as S from './None.stories';\n\n<Meta of={S} />\n", "mdx-unattached", 3),
        ("Bad.mdx", "\n<Meta of={Unknown} />\n", "mdx-invalid", 2),
        ("Bad.mdx", '<Meta title="A" />\n\n<Meta title="B" />\n', "mdx-invalid", 3),
        ("Bad.mdx", '# A\n\n<Meta title="A"\n\ntext', "mdx-invalid", 3),
        ("Bad.mdx", "import x from 'y';\n# No blank line\n", "mdx-invalid", 1),
        ("Big.stories.js", "//" + "x" * 8 * 1024 * 1024, "limit-exceeded", 1),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_a_bad_file_is_named_and_the_rest_answers(project, name, text, code, line):
    (project / "src" / name).write_text(text)
    try:
        assert [(item["file"], item["code"], item["line"]) for item in project.diagnostics()] == [
            (f"src/{name}", code, line)
        ]
        assert project.entries()["good--a"]["importPath"] == "./src/Good.stories.js"
        assert f"src/{name}:" in project.call("docs.list")["markdown"], "a list with a gap must say so"
    finally:
        os.remove(project / "src" / name)
    assert project.diagnostics() == []


def test_with_a_syntax_error_every_other_component_answers(acme):
    ids = set(acme.json("docs", "list")["manifests"]["componentManifest"]["components"])
    acme.replace("src/components/Card/Card.stories.tsx", "{ children: 'Hello' } };", "{ children: 'Hello' ;")
    for id in ids - {"layout-card"}:
        assert acme.call("docs.show", id=id)["data"]["entry"]["component"]["reactComponentMeta"]["props"]
    assert acme.text("check", exit_code=1).startswith("src/components/Card/Card.stories.tsx:6:")
    assert {"layout-card--basic", "layout-card--with-header"} <= acme.entries().keys()
    assert "Card.stories.tsx:" in acme.text("docs", "show", "card")


def test_a_config_that_fails_keeps_its_static_part_and_says_why(make_project):
    main = "export default { stories: ['../src/*.js',\n...more()] };\nfunction more() { throw new Error('boom'); }"
    project = make_project(GOOD | {".storybook/main.js": main})
    assert list(project.entries()) == ["good--a"]
    (problem,) = project.diagnostics()
    assert (problem["code"], problem["line"]) == ("config-computed", 2)
    assert "boom" in problem["message"]


def test_no_match_names_the_globs(make_project):
    (problem,) = make_project().diagnostics()
    assert problem["code"] == "no-stories"
    assert "src/**/*.mdx" in problem["message"]


def test_linked_folders_are_followed_but_loops_are_not(make_project):
    project = make_project(GOOD | {"../shared/Far.stories.js": story_file("Far", "A")})
    (project / "src/linked").symlink_to("../../shared")
    (project / "src/loop").symlink_to(".")
    (project / "../shared/back").symlink_to(project / "src")
    assert list(project.entries()) == ["good--a", "far--a"]
    project.write({"../shared/Far.stories.js": story_file("Far", "B")})
    assert list(project.entries()) == ["good--a", "far--b"]


@pytest.mark.parametrize(
    "resave", [lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n")], ids=["bom", "crlf"]
)
def test_files_read_the_same_however_they_are_saved(make_project, resave):
    files = CSF | MDX | {".storybook/main.js": MAIN}
    clean, resaved = make_project(files), make_project(files, name="ä project (2) [x]")
    for name in files:
        (resaved / name).write_bytes(resave((resaved / name).read_text()).encode())
    assert resaved.entries() == clean.entries()
    assert resaved.diagnostics() == clean.diagnostics() == []
    for id in ("own-id--docs", "csf-3-casts"):
        assert resaved.call("docs.show", id=id)["markdown"] == clean.call("docs.show", id=id)["markdown"]


@given(st.sampled_from([*CSF.values(), *MDX.values()]), st.data())
def test_half_typed_text_never_raises(text, data):
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, len(text)))
    edited = text[:start] + data.draw(st.text("{}<>`'\"/\\(&\n é😀", max_size=3)) + text[end:]
    lines = edited.count("\n")
    for result in (read_csf("f", Module(edited, jsx=True)), read_mdx("f", edited), read_svelte_csf("f", edited)):
        assert all(0 <= item.span.start.line <= lines for item in result.diagnostics)
