"""Files that are not UTF-8, and folders that are very deep."""

import os
import subprocess

import pytest

from support.packages import FULL
from support.project import MAIN, story_file

PAGE = "import { Meta } from '@storybook/addon-docs/blocks';\n\n<Meta title=\"Café\" />\n"
FILES = {
    "src/Page.mdx": PAGE,
    "src/B.stories.js": story_file("B", "S") + "// Café",
    ".storybook/main.js": MAIN + "// Café",
    ".storybook/preview.js": "export default {}; // Café",
    "vite.config.js": "export default {}; // Café",
}
# The larger is deeper than Python's limit on recursion, and short enough for the system's on a path.
DEPTH = 1100 if FULL else 600


@pytest.fixture(scope="module")
def project(make_shared_project):
    return make_shared_project(FILES | {"src/A.stories.js": story_file("A", "S")})


@pytest.mark.parametrize("path", FILES)
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "latin-1"])
def test_check_names_a_file_that_is_not_utf_8(project, path, encoding):
    project.write(FILES | {path: FILES[path].encode(encoding)})
    named = [(item["file"], item["severity"]) for item in project.diagnostics() if "not UTF-8" in item["message"]]
    assert named == [(path, "warning" if encoding == "latin-1" else "error")]
    if path.startswith("src/"):
        entries = project.entries()
        assert "a--s" in entries
        assert len(entries) == (3 if encoding == "latin-1" else 2)


def test_a_byte_order_mark_is_no_problem(project):
    project.write({path: text.encode("utf-8-sig") for path, text in FILES.items()})
    assert (project.diagnostics(), len(project.entries())) == ([], 3)


@pytest.mark.parametrize("watcher", ["inotify", "stat"] if FULL else ["inotify"])
def test_very_deep_folders(make_project, monkeypatch, watcher):
    monkeypatch.setenv("STORYD_WATCHER", watcher)
    project = make_project({"src/A.stories.js": story_file("A", "S"), ".gitignore": "**/x/**/*.log\n"})
    project.commit()
    deepest = project / ("src" + "/d" * DEPTH)
    subprocess.run(["mkdir", "-p", deepest], check=True)
    try:
        (deepest / "size.js").write_text("export const size = 1;")
        (deepest / "B.stories.js").write_text("import './size.js';" + story_file("B", "S"))
        assert sorted(project.entries()) == ["a--s", "b--s"]
        assert [row["storyId"] for row in project.call("stories.changed")["data"]["stories"]] == ["b--s"]
        assert project.call("docs.search", query="b")["ok"]
        assert project.diagnostics() == []
        project.request("storyd/rescan")
        (deepest / "B.stories.js").write_text(story_file("B", "T"))
        assert "b--t" in project.entries()
        os.rename(project / "src/d", project / "src/e")
        assert project.entries()["b--t"]["importPath"].startswith("./src/e/")
    finally:
        subprocess.run(["rm", "-rf", project / "src"], check=True)
