"""An answer reflects every write that finished before it was asked for."""

import contextlib
import mmap
import os
import random
import shutil
import signal
from pathlib import Path

import pytest

from storyd.adapters.methods import run_method
from storyd.toolsets.declare import Client
from storyd.toolsets.host import Host
from storyd.workspace.workspace import Workspace
from support.environment import fresh_cache
from support.packages import FULL
from support.project import MAIN, story_file

SHOWN = ("actions-button", "layout-card", "components-badge", "feedback-alert", "overlays-dialog")


@pytest.fixture(params=["inotify", "stat", "cookie"])
def watcher(request, monkeypatch):
    monkeypatch.setenv("STORYD_WATCHER", request.param)
    return request.param


def save_atomically(path, text):
    Path(f"{path}.tmp").write_text(text)
    os.replace(f"{path}.tmp", path)


def test_a_thousand_writes_are_each_seen_at_once(make_project, watcher):
    project = make_project({"src/A.stories.js": story_file("A", "S0000")})
    for number in range(1000):
        # Names of one length keep the size the same, which is the hardest case for a check by stat.
        save = save_atomically if number % 3 == 0 else Path.write_text
        save(project / "src/A.stories.js", story_file("A", f"S{number:04}"))
        assert list(project.entries()) == [f"a--s-{number:04}"]
    assert project.status()["watcher"]["mode"] == watcher


def test_folders_that_move_vanish_and_return(make_project, watcher):
    project = make_project({"src/a/deep/X.stories.js": "export default {}; export const S = {};"})
    assert list(project.entries()) == ["a-deep-x--s"]
    os.rename(project / "src/a", project / "src/b")
    assert list(project.entries()) == ["b-deep-x--s"]
    project.write({"src/b/deep/X.stories.js": story_file("Moved", "S")})
    assert list(project.entries()) == ["moved--s"]
    os.rename(project / "src", project / "../away")
    assert project.entries() == {}
    os.rename(project / "../away", project / "src")
    assert list(project.entries()) == ["moved--s"]
    for number in range(30):
        # An open folder delays the kernel's word that it was deleted, as when a shell sits in it.
        held = os.open(project / "src/b", os.O_RDONLY)
        shutil.rmtree(project / "src")
        project.write({"src/b/deep/X.stories.js": story_file(f"T{number}", "S")})
        assert list(project.entries()) == [f"t{number}--s"]
        os.close(held)


def test_the_project_folder_itself_is_replaced(make_project, watcher):
    project = make_project({"src/A.stories.js": story_file("Old", "S")})
    pid = project.status()["pid"]
    os.rename(project.root, project / "../old")
    project.write({".storybook/main.js": MAIN, "src/A.stories.js": story_file("New", "S")})
    assert list(project.entries()) == ["new--s"]
    project.write({"src/A.stories.js": story_file("Newer", "S")})
    assert (list(project.entries()), project.status()["pid"]) == (["newer--s"], pid)


def test_branch_switches(make_project):
    project = make_project({f"src/{n % 20}/S{n}.stories.js": story_file(f"Main/{n}", "S") for n in range(300)})
    project.commit()
    on_main = project.entries()
    project.git("checkout", "-qb", "other")
    shutil.rmtree(project / "src")
    project.write({f"src/{n % 30}/S{n}.stories.js": story_file(f"Other/{n}", "S") for n in range(100, 350)})
    project.commit()
    on_other = project.entries()
    assert (len(on_main), len(on_other)) == (300, 250)
    for branch, expected in [("main", on_main), ("other", on_other)] * 3:
        project.git("checkout", "-q", branch)
        assert project.entries() == expected


def test_events_that_the_kernel_dropped(make_project):
    project = make_project({"src/A.stories.js": story_file("A", "Before")})
    status = project.status()
    os.kill(status["pid"], signal.SIGSTOP)
    try:
        for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 1):
            (project / f"src/noise{number % 2}").touch()
        project.write({"src/A.stories.js": story_file("A", "After"), "src/new/B.stories.js": story_file("B", "S")})
    finally:
        os.kill(status["pid"], signal.SIGCONT)
    assert list(project.entries()) == ["a--after", "b--s"]
    assert "dropped file events" in Path(status["log"]).read_text()
    project.write({"src/new/B.stories.js": story_file("B", "T")})
    assert "b--t" in project.entries()


def test_ignored_folders_and_dependencies_are_not_watched_yet_never_stale(make_project):
    files = {".gitignore": "generated/\n", "src/A.stories.js": story_file("A", "S")}
    for number in range(50):
        files |= {f"src/x/node_modules/p{number}/i.js": "", f"src/generated/{number}/i.js": ""}
    project = make_project(files)
    assert list(project.entries()) == ["a--s"]
    pid = project.status()["pid"]
    watches = sum(
        path.read_text().count("inotify wd:") for path in Path(f"/proc/{pid}/fdinfo").iterdir() if path.exists()
    )
    assert watches == 7, "the root, .storybook, src and src/x, and the three files that were read"
    for name in ("One", "Two"):
        project.write({"src/generated/7/G.stories.js": story_file("G", name)})
        assert list(project.entries()) == ["a--s", f"g--{name.lower()}"]


def test_writes_that_raise_no_ordinary_event(make_project, watcher):
    project = make_project({"src/A.stories.js": story_file("A", "One"), "src/B.stories.js": story_file("B", "One")})
    assert list(project.entries()) == ["a--one", "b--one"]
    late_link = project / "../late-link"
    # The cookie watcher cannot learn of a link that is made from outside the project.
    for name in ("Two", "Six") if watcher != "cookie" else ():
        os.link(project / "src/A.stories.js", late_link)
        late_link.write_text(story_file("A", name))
        assert f"a--{name.lower()}" in project.entries()
        late_link.write_text(story_file("A", "Ten"))
        late_link.unlink()
        assert "a--ten" in project.entries()
    for name in ("Two", "Six"):
        with open(project / "src/B.stories.js", "r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
            memory[:] = story_file("B", name).encode()
        assert f"b--{name.lower()}" in project.entries()


def test_a_file_written_through_another_name(make_project):
    project = make_project({"../elsewhere/a.js": story_file("Hard", "S"), "../elsewhere/b.js": story_file("Soft", "S")})
    (project / "src").mkdir()
    os.link(project / "../elsewhere/a.js", project / "src/A.stories.js")
    os.symlink(project / "../elsewhere/b.js", project / "src/B.stories.js")
    assert list(project.entries()) == ["hard--s", "soft--s"]
    project.write({"../elsewhere/a.js": story_file("Hard", "T"), "../elsewhere/b.js": story_file("Soft", "T")})
    assert list(project.entries()) == ["hard--t", "soft--t"]


def test_config_and_settings_edits(make_project):
    project = make_project({"src/A.stories.js": story_file("A", "S"), "../above/B.stories.js": story_file("B", "S")})
    project.write({".storybook/main.js": "export default { stories: ['../../above/*.js'] };"})
    assert project.entries()["b--s"]["importPath"] == "../above/B.stories.js"
    project.write(
        {"../above/C.stories.js": story_file("C", "S"), ".storybook/preview.js": "export const tags = ['x'];"}
    )
    assert "x" in project.entries()["c--s"]["tags"]
    project.write({"config/main.ts": MAIN, "storyd.json": {"configDir": "config"}})
    assert list(project.entries()) == ["a--s"]


def props_of(project, id="thing"):
    component = project.call("docs.show", id=id)["data"]["entry"]["component"]
    return sorted(component["reactComponentMeta"]["props"]), component.get("problems", [])


def thing(specifier):
    return {
        "src/Thing.tsx": f"import type {{ Base }} from '{specifier}'; interface P extends Base {{ own: 1 }} export const Thing = (p: P) => null;",
        "src/Thing.stories.tsx": "import { Thing } from './Thing'; export default { component: Thing }; export const A = {};",
        ".gitignore": "generated\ndist\n",
    }


@pytest.mark.parametrize(
    ("specifier", "setup", "types"),
    [
        ("./types", {}, "src/types.ts"),
        ("./generated/deep/types", {}, "src/generated/deep/types.d.ts"),
        ("kit", {}, "node_modules/kit/index.d.ts"),
        ("kit", {"node_modules/kit/index.js": ""}, "node_modules/@types/kit/index.d.ts"),
        ("~/types", {"tsconfig.json": {"compilerOptions": {"paths": {"~/*": ["./lib/*"]}}}}, "lib/types/index.ts"),
        (
            "@ws/kit",
            {"../kit/package.json": {"exports": {".": {"types": "./dist/index.d.ts"}}}},
            "../kit/dist/index.d.ts",
        ),
    ],
)
def test_types_that_appear_change_and_go(make_project, watcher, specifier, setup, types):
    project = make_project(thing(specifier) | setup)
    if specifier == "@ws/kit":
        (project / "node_modules/@ws").mkdir(parents=True)
        (project / "node_modules/@ws/kit").symlink_to(project / "../kit")
    names, (problem,) = props_of(project)
    assert names == ["own"]
    assert f'`Base` from "{specifier}"' in problem
    for name in ("aaa", "bbb"):
        project.write({types: f"export interface Base {{ {name}: 1 }}"})
        assert props_of(project) == ([name, "own"], [])
    os.remove(project / types)
    assert props_of(project) == (["own"], [problem])


def test_a_new_file_that_shadows_an_import(make_project):
    project = make_project(thing("./types") | {"src/types/index.ts": "export interface Base { far: 1 }"})
    assert props_of(project)[0] == ["far", "own"]
    project.write({"src/types.ts": "export interface Base { near: 1 }"})
    assert props_of(project)[0] == ["near", "own"]
    project.write({"src/theme.ts": "import './types';\ndeclare module './types' { interface Base { added: 1 } }"})
    assert props_of(project)[0] == ["added", "near", "own"]


def random_edit(project, chance, step):
    stories = sorted(project.root.glob("src/**/*.stories.tsx"))
    sources = sorted(path for path in project.root.glob("src/**/*.ts*") if path not in stories)
    path = chance.choice(stories + sources)
    text = path.read_text()
    match chance.choice(["story", "prop", "token", "cut", "delete", "move", "page", "restore", "restore"]):
        case "story":
            with chance.choice(stories).open("a") as file:
                file.write(f"\nexport const Added{step} = {{ args: {{ n: {step} }} }};\n")
        case "prop":
            for source in sources:
                source.write_text(
                    source.read_text().replace("  /** Shows a", f"  extra{step}?: number;\n  /** Shows a")
                )
        case "token":
            theme = project / "src/theme/theme.ts"
            if theme.exists():
                save_atomically(theme, theme.read_text().replace("= { ", f"= {{ t{step}: 1, "))
        case "cut":
            path.write_text(text[: chance.randrange(len(text) + 1)])
        case "delete":
            path.unlink()
        case "move":
            folder = chance.choice(sorted(item for item in (project / "src/components").iterdir() if item.is_dir()))
            folder.rename(folder.with_name(f"Moved{step}"))
        case "page":
            project.write({f"src/docs/Page{step % 3}.mdx": f'<Meta title="Pages/{step}" />\n'})
        case "restore":
            project.git("checkout", "-q", "--", ".")


def everything(ask):
    commands = [("index",), ("check",), ("docs", "list", "--with-story-ids"), ("docs", "search", "button")]
    return [ask([*words]) for words in (*commands, *(("docs", "show", id) for id in SHOWN))]


def from_a_cold_start(project):
    with contextlib.closing(Host(Workspace(str(project.root), watch=False))) as host:
        return everything(lambda words: run_method(host, "storyd/cli", {"args": words, "json": True}, Client("cli")))


@pytest.mark.parametrize("seed", range(20 if FULL else 2))
def test_after_random_edits_the_daemon_equals_a_cold_start(acme, seed, watcher, tmp_path, monkeypatch):
    chance = random.Random(seed)
    acme.commit()
    for step in range(24):
        random_edit(acme, chance, step)
        live = everything(lambda words: acme.request("storyd/cli", {"args": words, "json": True}))
        if step % 6 == 5:
            monkeypatch.setenv("STORYD_CACHE_DIR", fresh_cache(tmp_path / str(step)))
            assert live == from_a_cold_start(acme)
