"""What the build depends on. `stories changed`, a saved baseline and a running server must agree on each edit."""

import os
import random
import shutil
import zlib

import pytest

from changes import grown
from changes.cases import BOTH, NEITHER, USER, main_with, single, story
from changes.mutations import MUTATIONS
from storyd.services.index.service import story_index
from storyd.services.stories.baseline import changes_since, forget_baselines, save_baseline
from storyd.services.stories.classes import borrowed_classes
from storyd.services.stories.restarts import ServerInputs
from storyd.toolsets.declare import Client
from storyd.toolsets.host import Host
from storyd.toolsets.test.inputs import RunInput
from storyd.toolsets.test.selection import select
from storyd.workspace.caller import Caller
from storyd.workspace.workspace import Workspace
from support.packages import FULL
from support.project import MAIN, story_file

PLAIN = single("import { x } from './x';") | {"src/x.ts": "export const x = 1;"}
FS = "import fs, { readFileSync } from 'node:fs';\nimport path from 'node:path';\n"
ALL_CLEAR = "No new, modified, or related stories detected"


def vite(body, head=FS):
    return {"vite.config.js": f"{head}export default {{ {body} }};"}


def postcss(plugins):
    return {"postcss.config.cjs": f"module.exports = {{ plugins: {plugins} }};"}


def read(project, question):
    return project.host.workspace.read(question, Caller())


def selected(project):
    """What `test run --changed` would run."""
    selection = read(project, lambda snapshot: select(snapshot, RunInput(changed=True), str(project.root)))
    return {entry.id for entry in selection.stories}


class Observers:
    """A baseline and a server, both made before an edit."""

    def __init__(self, project, folder, ids=BOTH):
        self.project, self.folder = project, str(folder)
        self.baseline = read(project, lambda snapshot: save_baseline(snapshot, self.folder, ids))
        self.server = ServerInputs(project.host.workspace)
        self.server.note_start(Caller())

    def changes(self):
        return read(self.project, lambda snapshot: changes_since(snapshot, self.folder, self.baseline))

    def must_restart(self):
        return self.server.have_changed(Caller())


# Each row has the other files, the edited file, and its text, in which 1 becomes 2.
READ_BY_THE_BUILD = {
    "read by a config": (vite("define: { T: readFileSync('tokens.yaml', 'utf8') }"), "tokens.yaml", "1"),
    "read by a joined path": (vite("t: fs.readFileSync(path.join(__dirname, 'a', 'b.md'))"), "a/b.md", "1"),
    "read by a template": (vite("t: readFileSync(`${__dirname}/VERSION`)"), "VERSION", "1"),
    "read by a URL": (vite("t: readFileSync(new URL('./a/b.txt', import.meta.url))"), "a/b.txt", "1"),
    "a script read as text": (vite("t: readFileSync('src/x.ts')"), "src/x.ts", "export const x = 0; // 1"),
    "read by what a config imports": (
        vite("p", "import { p } from './build/p.js';\n")
        | {"build/p.js": FS + "export const p = readFileSync('t.ini');"},
        "t.ini",
        "1",
    ),
    "imported by PostCSS": (postcss("[require('./tokens.json')]"), "tokens.json", '{ "a": 1 }'),
    "imported by Babel": ({"babel.config.js": "module.exports = require('./b');"}, "b.js", "exports.a = 1;"),
    "named by a .babelrc": ({".babelrc": {"plugins": ["./tools/p.js"]}}, "tools/p.js", "exports.a = 1;"),
    "a config named by PostCSS": (postcss("{ tailwindcss: { config: './c/t.js' } }"), "c/t.js", "exports.a = 1;"),
    "imported by a named config": (
        postcss("[require('tailwindcss')('./c/t')]") | {"c/t.js": "module.exports = require('./colours');"},
        "c/colours.js",
        "exports.a = 1;",
    ),
    "imported by a computed require": (
        postcss("[require(path.join(__dirname, 'theme'))]") | {"theme.js": "module.exports = require('./colours');"},
        "colours.js",
        "exports.a = 1;",
    ),
    "a sheet named by PostCSS": (postcss("{ data: { files: ['./src/m.css'] } }"), "src/m.css", "a { top: 1px }"),
    "named by a YAML config": ({".postcssrc.yml": "plugins:\n  a:\n    from: ./v.css"}, "v.css", "a { top: 1px }"),
    "an env file under envDir": (vite("envDir: 'env'"), "env/.env", "VITE_A=1"),
    "an env file of a mode": (vite("envDir: path.resolve(__dirname, 'c/env')"), "c/env/.env.storybook", "VITE_A=1"),
    "a Vitest config of any name": (
        {"vitest.storybook.config.ts": "import { a } from './a';\nexport default storybookTest(a);"},
        "a.ts",
        "export const a = 1;",
    ),
    "a tsconfig's base": ({"tsconfig.json": {"extends": "./b.json"}}, "b.json", '{"compilerOptions":{"target":"1"}}'),
    "a config in a static folder": (main_with("staticDirs: ['.']"), ".storybook/preset.js", "export const a = 1;"),
    "read into `content`": (vite("", FS + "const content = readFileSync('src/a.css');\n"), "src/a.css", "a { top: 1px }"),
    "read through `input`": (vite("t: readFileSync(input)", FS + "const input = 'a.md';\n"), "a.md", "1"),
    "run by a config": (vite("t: execSync('node tools/t.mjs --all')"), "tools/t.mjs", "console.log(1);"),
    "required by another name": (vite("t: load('./t')", "const load = createRequire(url);\n"), "t.js", "exports.a = 1;"),
    "named by a package.json": ({"package.json": {"postcss": {"plugins": {"./p.cjs": {}}}}}, "p.cjs", "exports.a = 1;"),
    "a PostCSS config elsewhere": (vite("css: { postcss: './c' }"), "c/postcss.config.js", "exports.a = 1;"),
    "a preset": ({}, ".storybook/preset.js", "export const a = 1;"),
}  # fmt: skip


@pytest.mark.parametrize(("files", "path", "text"), READ_BY_THE_BUILD.values(), ids=READ_BY_THE_BUILD)
def test_an_input_of_the_build_reaches_everything(live, tmp_path, files, path, text):
    project = live(PLAIN | files | {path: text})
    observers = Observers(project, tmp_path / "saved")
    assert (observers.changes().stories, observers.must_restart()) == (NEITHER, False)
    assert "Every story depends on it" in project.ask("stories.findByComponent", componentPaths=[path]).markdown
    for edit in (("1", "2"), None):
        project.apply({path: edit})
        assert (project.changed_ids(), project.changed()["changedConfigFiles"]) == (BOTH, [path])
        assert (observers.changes().stories, observers.changes().files) == (BOTH, (path,))
        assert observers.must_restart()


LINKED = {
    ".storybook/preview-head.html": '<link rel="stylesheet" href="/src/f.css?v=2">',
    "src/f.css": "@import './g';",
}
LIBRARY = "resolve: { alias: { ui: './src/x.ts' } }, build: { lib: { entry: 'src/index.ts' } }"
SET_UP = vite("test: { setupFiles: ['./setup.ts'] }") | {
    "setup.ts": "import './src/theme.css';",
    "src/theme.css": "a { top: 1px }",
}
FIND_ADDON = "const at = (name) => path.dirname(require.resolve(path.join(name, 'package.json')));\n"
WORKSPACE = {"package.json": {"workspaces": ["p"]}, "p/package.json": {"name": "@org/p", "main": "i.js"}, "p/i.js": "f(1);"}  # fmt: skip

# Each row has the other files, the edits, the stories that they reach, and whether a server must start again.
OTHER_EDITS = {
    "a component": ({}, {"src/x.ts": ("1", "2")}, USER, False),
    "a comment": ({}, {"src/x.ts": ("export", "// Why.\nexport")}, NEITHER, False),
    "a sibling story": ({}, {"src/user.stories.tsx": ("export const", "export const B = {};\nexport const")}, NEITHER, False),
    "a sheet linked from the head": (LINKED | {"src/g.css": "a { top: 1px }"}, {"src/g.css": ("1", "2")}, BOTH, False),
    "a sheet linked from main": (
        main_with('previewHead: (head) => `${head}<link href="/src/g.css">`') | {"src/g.css": "a { top: 1px }"},
        {"src/g.css": ("1", "2")},
        BOTH,
        False,
    ),
    "an addon in the workspace": (
        WORKSPACE | main_with("addons: ['@org/p']") | {"p/preview.js": "f(1);"}, {"p/preview.js": ("1", "2")}, BOTH, False,
    ),
    "a plug-in in the workspace": (WORKSPACE | postcss("{ '@org/p': {} }"), {"p/i.js": ("1", "2")}, BOTH, True),
    "a package that is only bundled": (WORKSPACE | vite("ssr: { noExternal: ['@org/p'] }"), {"p/i.js": ("1", "2")}, NEITHER, False),
    "a new head": ({}, {".storybook/preview-head.html": "<style></style>"}, BOTH, True),
    "a new PostCSS config": ({}, {".postcssrc.json": {"plugins": {}}}, BOTH, True),
    "a static file": ({"public/a.svg": "1"}, {"public/a.svg": "2"}, BOTH, False),
    "an upgrade": ({"src/x.ts": "export { x } from 'dep';"}, {"yarn.lock": "2"}, USER, True),
    "a patch": ({"src/x.ts": "export { x } from 'dep';"}, {"patches/dep+1.patch": "2"}, USER, True),
    "a sheet's own plug-in": (
        {"src/x.ts": "import './x.css';\nexport const x = 1;", "src/x.css": "@config '../t.js';", "t.js": "exports.a = 1;"},
        {"t.js": ("1", "2")},
        USER,
        True,
    ),
    "what a setup file imports": (SET_UP, {"src/theme.css": ("1", "2")}, BOTH, False),
    "a template under a named folder": (
        vite("plugins: [scan('src')]") | {"src/x.ts": "export { default as x } from './x.html?raw';", "src/x.html": "1"},
        {"src/x.html": "2"},
        USER,
        False,
    ),
    "what an alias names": (vite(LIBRARY), {"src/x.ts": ("1", "2")}, USER, False),
    "a library's entry": (vite(LIBRARY) | {"src/index.ts": "export * from './x';"}, {"src/index.ts": "1;"}, NEITHER, False),
    "a version number": (vite("", FS + FIND_ADDON), {"package.json": ('"type"', '"version": "2", "type"')}, NEITHER, True),
    "a file that shadows another": ({}, {"src/x.ts": None, "src/x/index.ts": "export const x = 2;"}, USER, False),
}  # fmt: skip


@pytest.mark.parametrize(("files", "edits", "expected", "restarts"), OTHER_EDITS.values(), ids=OTHER_EDITS)
def test_a_baseline_lists_what_git_would(live, tmp_path, files, edits, expected, restarts):
    project = live(PLAIN | files)
    observers = Observers(project, tmp_path / "saved")
    project.apply(edits)
    assert project.changed_ids() & BOTH == observers.changes().stories == selected(project) & BOTH == expected
    assert bool(observers.changes().files) == bool(expected)
    assert observers.must_restart() == restarts


def test_after_random_edits_a_baseline_of_a_few_stories_lists_what_git_would(live, tmp_path):
    project, chance = live(grown.FILES | vite("resolve: { alias: { '@': '/src' } }")), random.Random(1)
    files = {path: (project / path).read_text() for path in grown.FILES}
    ids = sorted(read(project, story_index).entries)
    listed = 0
    for kind in sorted(MUTATIONS) * (10 if FULL else 1):
        saved = set(chance.sample(ids, 5))
        observers = Observers(project, tmp_path / "saved", saved)
        edits = MUTATIONS[kind](chance, files)
        project.apply({path: text if text is None else text.encode() for path, text in edits.items()})
        data = project.changed()
        expected = saved & {row["storyId"] for row in (*data["stories"], *data["removedStories"])}
        assert observers.changes().stories == expected, f"{kind}\n{project.git('diff')}"
        listed += len(expected)
        project.git("reset", "-q", "--hard")
        project.git("clean", "-qfd")
    assert listed >= len(MUTATIONS) / 2


def test_a_baseline_needs_no_git_follows_a_move_and_holds_no_secret(live, tmp_path):
    project = live(PLAIN | {".env": "KEY=hunter2"})
    shutil.rmtree(project / ".git")
    observers = Observers(project, tmp_path / "saved")
    assert Observers(project, tmp_path / "saved").baseline == observers.baseline
    (saved,) = (tmp_path / "saved").iterdir()
    assert b"hunter2" not in zlib.decompress(saved.read_bytes())

    moved = project.copy_to(tmp_path / "elsewhere")
    (moved / "src/other.stories.tsx").unlink()
    workspace = Workspace(str(moved.root), watch=False)
    changes = workspace.read(lambda snapshot: changes_since(snapshot, observers.folder, observers.baseline), Caller())
    workspace.close()
    assert (changes.stories, changes.files) == ({"other--story"}, ("src/other.stories.tsx",))

    saved.write_bytes(b"damaged")
    assert observers.changes() is None
    forget_baselines(observers.folder, keep=[])
    assert not saved.exists()


UNRESOLVED = {"src/x.ts": "export { x } from '@org/behind-an-alias';"}
AUTO_IMPORTS = vite("plugins: [auto()]", "import auto from 'unplugin-vue-components/vite';\n")

# Each row has the other files, the file that is written, the stories in doubt, and whether a server must start again.
UNTRACED = {
    "a README": ({}, "README.md", NEITHER, False),
    "a workflow": ({}, ".github/workflows/ci.yml", NEITHER, False),
    "a linter's config": ({}, "eslint.config.js", NEITHER, False),
    "a unit test": (UNRESOLVED, "src/x.test.ts", NEITHER, False),
    "the app's own page": ({}, "index.html", NEITHER, False),
    "a test's data": ({}, "tests/data/a.json", NEITHER, False),
    "a page, where a config reads its version": (
        vite("v: readFileSync('package.json'), here: path.resolve('src')"), "src/Home.tsx", NEITHER, False,
    ),
    "a unit test among a library's entries": (
        vite("build: { input: globSync('src/**/*.ts') }"), "src/x.test.ts", NEITHER, False,
    ),
    "a component named like a notice": (UNRESOLVED, "../ui/Notice.tsx", USER, False),
    "a feature named like a report": (UNRESOLVED, "../ui/src/coverage/Card.tsx", USER, False),
    "an icon named like a tool": (vite("plugins: [sprite({ input: 'art' })]") | {"art/a.svg": ""}, "art/vercel.svg", BOTH, True),
    "a page in a folder that is listed": (vite("t: fs.readdirSync('posts')") | {"posts/a.md": ""}, "posts/b.md", BOTH, True),
    "a page with no story": ({}, "src/pages/Home.tsx", NEITHER, False),
    "another package's data": ({"../api/package.json": {}}, "../api/schema.yaml", NEITHER, False),
    "data that a plug-in may read": ({}, "messages/en.po", BOTH, True),
    "an unknown tool's config": ({}, "lingui.config.js", BOTH, True),
    "a folder given to a plug-in": (vite("plugins: [sprite({ dirs: ['art'] })]") | {"art/a.svg": ""}, "art/b.svg", BOTH, True),
    "a computed read": (vite("t: (n) => readFileSync(`../notes/${n}.md`)") | {"../notes/a.md": ""}, "../notes/b.md", BOTH, True),
    "behind an unresolved alias": (UNRESOLVED, "../ui/src/index.ts", USER, False),
    "an auto-imported component": (AUTO_IMPORTS, "src/components/Tag.vue", BOTH, False),
}  # fmt: skip


@pytest.mark.parametrize(("files", "path", "in_doubt", "restarts"), UNTRACED.values(), ids=UNTRACED)
def test_an_untraced_file_is_named_and_what_is_in_doubt_is_run(live, tmp_path, files, path, in_doubt, restarts):
    project = live(PLAIN | files, folder="app")
    observers = Observers(project, tmp_path / "saved")
    project.write({path: "export default 2;"})
    outcome = project.ask("stories.changed")
    assert (outcome.data["stories"], outcome.data["unreachableFiles"]) == ([], [path])
    assert f"`{path}`" in outcome.markdown
    assert set(outcome.data["storiesInDoubt"]) == selected(project) == in_doubt
    assert (ALL_CLEAR in outcome.markdown) == (not in_doubt and not outcome.data["unresolvedImports"])
    assert observers.must_restart() == restarts
    project.commit()
    (project / path).unlink()
    assert (project.changed()["unreachableFiles"], selected(project)) == ([path], in_doubt)


USED_UNSEEN = {
    "an auto-imported component": (AUTO_IMPORTS, "src/Tag.vue", BOTH),
    "an icon of a sprite": (vite("plugins: [sprite({ dirs: ['art'] })]"), "art/a.svg", BOTH),
    "a unit test": (AUTO_IMPORTS, "src/x.test.ts", NEITHER),
    "a component that nothing uses": ({}, "src/Tag.vue", NEITHER),
}


@pytest.mark.parametrize(("files", "path", "expected"), USED_UNSEEN.values(), ids=USED_UNSEEN)
def test_a_baseline_ends_with_an_edit_to_what_a_plugin_brings_in(live, tmp_path, files, path, expected):
    project = live(PLAIN | files | {path: "<template>1</template>"})
    observers = Observers(project, tmp_path / "saved")
    assert observers.changes().stories == NEITHER
    project.replace(path, "1", "2")
    assert observers.changes().stories == expected


TAILWIND = {"node_modules/tailwindcss/package.json": {"name": "tailwindcss"}, "src/safe.ts": "// bg-red-500 p-2"}
COMPUTES_A_CLASS = {"src/x.ts": "export const x = (tone) => `p-4 hover:bg-${tone}-500`;"}
ALSO_SPELT = {"src/x.ts": COMPUTES_A_CLASS["src/x.ts"] + " // bg-red-500"}

# Each row has the other files, the edit to src/safe.ts, and the stories that it reaches.
SPELT_CLASSES = {
    "taken away": (COMPUTES_A_CLASS, ("bg-red-500", ""), USER),
    "added": (COMPUTES_A_CLASS, ("p-2", "p-2 bg-blue-500"), USER),
    "deleted with its file": (COMPUTES_A_CLASS, None, USER),
    "joined by a plus": ({"src/x.ts": "export const x = (tone) => 'bg-' + tone;"}, ("red", "blue"), USER),
    "of another utility": (COMPUTES_A_CLASS, ("p-2", "p-3 bg-red-100"), NEITHER),
    "still spelt elsewhere": (ALSO_SPELT, ("bg-red-500", ""), NEITHER),
    "computed nowhere": ({}, ("red", "blue"), NEITHER),
}


@pytest.mark.parametrize(("files", "edit", "expected"), SPELT_CLASSES.values(), ids=SPELT_CLASSES)
def test_a_computed_tailwind_class_depends_on_the_file_that_spells_it(live, files, edit, expected):
    project = live(PLAIN | TAILWIND | files)
    before = read(project, borrowed_classes)
    project.apply({"src/safe.ts": edit})
    assert project.changed_ids() == expected
    assert (read(project, borrowed_classes) != before) == bool(expected)


def test_a_file_that_a_server_writes_at_each_start_restarts_it_only_once(live):
    project = live(PLAIN)
    server = ServerInputs(project.host.workspace)
    restarts = 0
    for attempt in range(5):
        if server.have_changed(Caller()):
            restarts += 1
            server.note_start(Caller())
            project.write({"stats.json": {"attempt": attempt}})
        server.note_ready(Caller())
    assert restarts == 2


def test_a_patched_file_restarts_a_server_and_has_vite_bundle_again(live, tmp_path):
    patch = "--- a/node_modules/dep/i.js\n+++ b/node_modules/dep/i.js\n"
    project = live(PLAIN | {"patches/dep+1.patch": patch, "node_modules/dep/i.js": "1"})
    os.utime(project / "patches", (1, 1))
    observers = Observers(project, tmp_path / "saved")
    assert (project / "patches").stat().st_mtime > 1
    project.write({"node_modules/dep/i.js": "2"})
    assert observers.must_restart()


@pytest.fixture
def with_local_env(live):
    project = live(PLAIN | {".gitignore": "*.local", ".env.local": "VITE_A=1"}, folder="app")
    os.utime(project / ".env.local", (1, 1))
    return project


@pytest.mark.parametrize("edit", ["VITE_A=2", None], ids=["edited", "deleted"])
def test_an_edit_to_an_ignored_input_counts_until_it_is_undone_or_a_commit_follows(with_local_env, edit):
    project = with_local_env
    assert (project.changed_ids(), project.changed()["ignoredFiles"]) == (NEITHER, [".env.local"])
    project.apply({".env.local": edit})
    assert (project.changed_ids(), project.changed()["changedConfigFiles"]) == (BOTH, [".env.local"])
    project.write({".env.local": "VITE_A=1"})
    assert project.changed_ids() == NEITHER
    project.write({".env.local": "VITE_A=3"})
    os.utime(project / ".env.local", (2, 2))
    assert project.changed_ids() == BOTH
    project.commit()
    assert project.changed_ids() == NEITHER


def test_an_ignored_input_that_comes_and_goes_is_no_change(live):
    project = live(PLAIN | {".gitignore": "*.local"}, folder="app")
    assert project.changed_ids() == NEITHER
    project.write({".env.local": "VITE_A=1"})
    assert selected(project) == BOTH
    project.apply({".env.local": None})
    assert selected(project) == NEITHER


def test_an_ignored_input_that_nobody_saw_change_is_no_all_clear(with_local_env):
    project = with_local_env
    project.write({".env.local": "VITE_A=2"})
    assert selected(project) == BOTH
    cold = Host(Workspace(str(project.root), watch=False))
    outcome = cold.call("stories.changed", {}, Client("sdk"))
    cold.close()
    assert (outcome.data["doubts"], set(outcome.data["storiesInDoubt"])) == (
        [{"file": ".env.local", "reason": "ignored"}],
        BOTH,
    )
    assert ALL_CLEAR not in outcome.markdown


def test_an_ignored_file_in_a_folder_that_a_plugin_reads_is_in_doubt(live):
    project = live(PLAIN | vite("plugins: [tokens('dist')]") | {"dist/a.yaml": "1"})
    assert selected(project) == NEITHER
    project.write({"dist/a.yaml": "2"})
    assert selected(project) == BOTH


def test_an_ignored_source_is_traced_by_name(live):
    project = live(single("import { x } from './dist/x';") | {"src/dist/x.ts": "export const x = 1, y = 1;"})
    assert project.changed_ids() == NEITHER
    project.replace("src/dist/x.ts", "y = 1", "y = 2")
    assert project.changed_ids() == NEITHER
    project.replace("src/dist/x.ts", "x = 1", "x = 2")
    assert project.changed_ids() == USER


def test_a_package_that_is_bundled_into_the_build_of_another(live):
    packages = {
        "package.json": {"workspaces": ["packages/*"]},
        "packages/plot/package.json": {"name": "@org/plot", "main": "dist/index.js"},
        "packages/plot/src/index.ts": "export const ticks = () => 4;",
        "packages/view/package.json": {"name": "@org/view", "main": "dist/i.js", "devDependencies": {"@org/plot": "*"}},
        "packages/view/dist/i.js": "export const x = () => 4;",
    }
    files = single("import { x } from '@org/view';") | {f"../../{path}": text for path, text in packages.items()}
    project = live(files, folder="apps/site")
    project.write({"../../packages/plot/README.md": "Hello"})
    assert project.changed_ids() == NEITHER
    project.replace("../../packages/plot/src/index.ts", "4", "5")
    assert project.changed_ids() == USER


def test_the_last_story_file_of_a_sibling_package_is_deleted(live):
    main = MAIN.replace("stories: [", "stories: ['../../../packages/*/*.stories.tsx', ")
    sibling = {"../../packages/a/package.json": {"name": "a"}, "../../packages/a/a.stories.tsx": story_file("a", "S")}
    project = live(PLAIN | sibling | {".storybook/main.js": main}, folder="apps/docs")
    assert project.changed()["removedStories"] == []
    (project / "../../packages/a/a.stories.tsx").unlink()
    assert [row["storyId"] for row in project.changed()["removedStories"]] == ["a--s"]


def test_imports_in_the_package_json_of_the_repository_are_config(live):
    files = single("import { x } from '#x';") | {"../package.json": {"imports": {"#x": "./a.js"}}}
    project = live(files | {"../a.js": "export const x = 1;", "../b.js": "export const x = 2;"}, folder="app")
    project.replace("../package.json", "a.js", "b.js")
    assert project.changed()["changedConfigFiles"] == ["../package.json"]


def test_a_broken_tsconfig_is_no_all_clear(live):
    project = live(PLAIN | {"tsconfig.json": {"extends": "./missing.json"}})
    project.write({"src/lone.ts": "1;"})
    markdown = project.ask("stories.changed").markdown
    assert "missing.json" in markdown
    assert ALL_CLEAR not in markdown


DEEP = 1500
DEEPLY_NESTED = {
    "joined strings": "export const x = () => import(" + "+".join(['"a"'] * DEEP) + ");",
    "a pattern": "export const " + "[" * DEEP + "x" + "]" * DEEP + " = [];",
    "lists": "export const x = " + "[" * DEEP + "]" * DEEP + ";",
    "members": "export const x = window" + ".a" * DEEP + ";",
    "joined paths": "export const x = " + "join(" * DEEP + "'a'" + ")" * DEEP + ";",
}


@pytest.mark.parametrize("source", DEEPLY_NESTED.values(), ids=DEEPLY_NESTED)
def test_a_deeply_nested_file_costs_only_itself(live, source):
    bad = {"src/bad.ts": source, "src/bad.stories.tsx": story("bad", "import { x } from './bad';", "x")}
    project = live(PLAIN | bad | postcss("[require('./build.js')]") | {"build.js": source})
    (found,) = project.ask("stories.findByComponent", componentPaths=["src/x.ts"]).data["results"]
    assert {row["storyId"] for row in found["matches"]} == USER
    project.apply({"src/bad.ts": source + "\nconsole.log(1);", "src/x.ts": ("1", "2")})
    assert project.changed_ids() == USER | {"bad--story"}
