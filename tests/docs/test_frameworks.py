"""What holds for the reader of every framework."""

import contextlib
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docs import test_angular, test_svelte, test_vue, test_web_components
from storyd.services.docs.catalog import storied_components
from storyd.services.docs.documents import stories_docs
from storyd.services.docs.search import local_searchable
from storyd.workspace.caller import Caller
from storyd.workspace.workspace import Workspace
from support.api_cases import example, main_config, members, notes, shown

VUE = test_vue.SHARED | {"src/Field.vue": test_vue.FIELD, "src/Field.stories.js": test_vue.STORIES}
VUE |= {f"src/{name}{file}": source for name, (file, source, _) in test_vue.CASES.items()}
SVELTE = test_svelte.FILES | {f"src/{name}.svelte": source for name, (source, _) in test_svelte.CASES.items()}
LIT = test_web_components.FILES | {"custom-elements.json": test_web_components.MANIFEST}
LIT |= {
    f"src/{name}.{end}": test_web_components.LIT + source
    for name, (end, source, _) in test_web_components.CASES.items()
}
ANGULAR = test_angular.FILES | {
    f"src/{name}.ts": test_angular.CORE + source for name, (source, _) in test_angular.CASES.items()
}
# framework: (files, a component, its section of inputs, an input that the source spells out)
PROJECTS = {
    "vue3-vite": (VUE, "field", "Props", "label"),
    "svelte-vite": (SVELTE, "tag", "Props", "label"),
    "web-components-vite": (LIT, "chip", "Attributes", "size"),
    "angular-vite": (ANGULAR, "button", "Props", "text"),
}


def read_everything(snapshot):
    """All but the compiler's part. Search reads the members of every component."""
    return local_searchable(snapshot), [stories_docs(snapshot, item.id) for item in storied_components(snapshot)]


@pytest.mark.parametrize("framework", PROJECTS)
def test_half_typed_text_never_raises(make_project, framework):
    files = PROJECTS[framework][0]
    project = make_project(main_config(framework) | files)
    originals = {name: (project / name).read_text() for name in files}

    @given(st.sampled_from(sorted(originals)), st.data())
    def check(name, data):
        text = originals[name]
        start = data.draw(st.integers(0, len(text)))
        end = data.draw(st.integers(start, min(start + 40, len(text))) | st.just(len(text)))
        (project / name).write_text(
            text[:start] + data.draw(st.text("{}<>`'\"/\\(),.:=$@\n é😀", max_size=3)) + text[end:]
        )
        try:
            assert workspace.read(read_everything, Caller())[0].rows
        finally:
            (project / name).write_text(text)

    with contextlib.closing(Workspace(str(project.root), watch=False)) as workspace:
        check()


@pytest.mark.parametrize("framework", PROJECTS)
def test_only_show_needs_the_compiler_and_without_one_it_says_so(make_project, monkeypatch, tmp_path, framework):
    files, id, heading, name = PROJECTS[framework]
    project = make_project(main_config(framework) | files)
    if framework == "angular-vite":
        project.replace("src/button.ts", "input<string[]>", "input<import('./types').Size[]>")
    monkeypatch.setenv("STORYD_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert project.call("docs.list", withStoryIds=True)["ok"]
    assert project.call("docs.search", query=name)["data"]["results"]
    assert project.status()["compiler"]["runs"] == 0
    markdown = shown(project, id)
    assert any(line.startswith(name) for line in members(markdown, heading))
    assert any("TypeScript 7.1.2 could not be fetched" in note for note in notes(markdown))


def test_code_that_never_ends_costs_only_its_own_story(make_project):
    stories = """
        import C from './C.vue';
        import { loop } from './loop';
        const grow = (text) => grow(`${text}${text}`) + grow(text);
        export default { title: 'c', component: C };
        export const Growing = { render: () => ({ template: grow('<p />') }) };
        export const Circular = { args: loop };
        export const Fine = () => '<p>Fine</p>';
    """
    files = {
        "src/C.vue": "<script>\nimport { loop } from './loop';\nexport default { mixins: [loop], props: { a: String, ...loop } };\n</script>",
        "src/loop.js": "import * as self from './loop';\nexport * from './loop';\nexport const loop = { ...self.loop };\nloop.b = loop;",
        "src/C.stories.js": stories,
    }
    project = make_project(main_config("vue3-vite") | files)
    markdown = shown(project, "c")
    assert members(markdown, "Props")[0] == "a?: string;"
    assert "may be incomplete" in markdown
    assert example(project, "c--fine")[0] == "<template>\n  <p>Fine</p>\n</template>"


def test_a_renderer_with_no_reader_says_so(make_project):
    story = "export default { title: 'a' };\nexport const A = () => '<p></p>';"
    project = make_project(main_config("html-vite") | {"src/a.stories.js": story})
    assert notes(shown(project, "a")) == [
        "Props are missing: storyd does not read the components of the html renderer."
    ]


def test_a_react_project_loads_no_reader(shared_acme):
    script = (
        "import sys\nfrom storyd_client.cli import main\n"
        "sys.argv[1:] = ['docs', 'show', 'button', '--no-attach']\n"
        "try: main()\nfinally: print([name for name in sys.modules if '.frameworks' in name])"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script], cwd=shared_acme.root, capture_output=True, text=True
    ).stdout
    assert "## Props" in printed
    assert printed.endswith("[]\n")
