"""The folder that `stories diff --report` writes, from comparisons that are made up here."""

import contextlib
import struct
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from storyd.adapters.web.servers import WebServers
from storyd.analysis.diff.model import Box, Cause, Comparison, Picture, Result, Subject, Variant, Verdict
from storyd.toolsets.declare import Client, Context
from storyd.toolsets.host import Host
from storyd.toolsets.stories.report import write_report
from storyd.toolsets.stories.summary import SUMMARY_MARK, summary_markdown
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError

COMMIT = "0123456789abcdef"
ROUNDER = Cause("button", "Button", "border-radius", "4px", "8px")
MARKUP = "</script><!-- <img src=x onerror=\"document.title='run'\"> {x} ünï 日本"


def png(width, height, grey):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = zlib.compress((b"\0" + bytes([grey]) * width) * height)
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def result(name, verdict=Verdict.CHANGED, causes=(ROUNDER,), variant=None, **more):
    return Result(Subject(f"button--{name}", "Button", name), variant or Variant(), verdict, causes=causes, **more)


@pytest.fixture
def picture(tmp_path):
    def picture(grey, content=None):
        path = tmp_path / f"{grey}.png"
        path.write_bytes(png(1024, 768, grey))
        return Picture(path.as_posix(), 1024, 768, f"grey {grey}", content or Box(16, 16, 100, 40))

    return picture


@pytest.fixture
def write(tmp_path):
    host = Host(Workspace(str(tmp_path), watch=False))
    host.web = WebServers(host)

    def write(folder, *results, **more):
        return write_report(Context(host, Client("cli")), Comparison(COMMIT, results, **more), folder.as_posix())

    with contextlib.closing(host):
        yield write


def test_the_summary_counts_each_story_once_and_groups_by_cause():
    results = (
        result("Small"),
        result("Small", variant=Variant(360, label="360 px")),
        result("Small", Verdict.IDENTICAL, variant=Variant(1366, label="1366 px")),
        result("Large", causes=(ROUNDER, Cause("p", None, "color", "red", "blue"))),
        result("Broken", Verdict.FAILED, failure="boom\n  at x"),
        result("Fresh", Verdict.ADDED),
        result("Same", Verdict.IDENTICAL),
        result("Noisy", Verdict.IDENTICAL, new_errors=("No key",)),
    )
    assert summary_markdown(Comparison(COMMIT, results, not_compared=("The lockfile changed.",))).split("\n\n") == [
        f"{SUMMARY_MARK}\n### 1 story failed, 2 changed, 1 new, 2 identical",
        "Compared with 0123456.",
        "Not compared: `The lockfile changed.`",
        "**Failed**: 1 story",
        "- `Button: Broken` fails with `boom at x`",
        "`Button: border-radius 4px to 8px`, in 2 stories",
        "- `Button: Small`\n- `Button: Small (360 px)`\n- `Button: Large` also `p: color red to blue`",
        "**New**: 1 story",
        "- `Button: Fresh`",
        "**The same pixels, but new errors**: 1 story",
        "- `Button: Noisy` has 1 new error, such as `No key`\n",
    ]


@settings(max_examples=40)
@given(st.text("`*[]()<>!-#@|\\\n\r a", min_size=1, max_size=12))
def test_users_text_in_the_summary_stays_in_code_spans(text):
    changed = result(text, causes=(Cause("p", None, "text", text, text),), new_errors=(text,))
    tokens = MarkdownIt().parse(summary_markdown(Comparison(COMMIT, (changed,))))
    assert [token.tag for token in tokens if token.nesting == 1 and not token.hidden] == ["h3", "p", "p", "ul", "li"]
    outside = [child.content for token in tokens for child in token.children or () if child.type != "code_inline"]
    assert outside[2:] == [", in 1 story", " has 1 new error, such as "]


def test_a_long_summary_fits_a_comment_and_says_what_it_left_out():
    results = tuple(result(f"S{n}", causes=(Cause("p", None, "text", "a" * 500, str(n)),)) for n in range(2000))
    text = summary_markdown(Comparison(COMMIT, results))
    assert len(text) < 65_536 and text.endswith(f"The report has {2000 - text.count(', in 1 story')} more groups.\n")


def test_a_report_replaces_only_an_earlier_report(tmp_path, write, picture):
    folder = tmp_path / "out"
    (folder / "pictures").mkdir(parents=True)
    theirs = {folder / "notes.txt": "mine", folder / "pictures/storyd-logo.png": "mine too"}
    for path, text in theirs.items():
        path.write_text(text)
    write(folder, result("Old", before=picture(1), after=picture(2)))
    write(folder, result("New", Verdict.ADDED, after=picture(3)), result("Same", Verdict.IDENTICAL, after=picture(4)))
    assert {path: path.read_text() for path in theirs} == theirs
    (kept,) = set(folder.glob("pictures/*")) - set(theirs)
    assert kept.read_bytes() == png(1024, 768, 3) and "1 story new" in (folder / "summary.md").read_text()


@pytest.mark.parametrize("name", ["index.html", "summary.md", "pictures"])
def test_a_file_that_is_in_the_way_is_named_and_nothing_is_written(tmp_path, write, picture, name):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("mine")
    with pytest.raises(StorydError, match=name):
        write(tmp_path / "out", result("New", Verdict.ADDED, after=picture(3)))
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == {name: "mine"}


def test_the_page_opens_from_disk_after_a_move_with_three_ways_to_compare(tmp_path, write, picture, open_tab):
    whole = Box(0, 0, 1024, 768)
    write(
        tmp_path / "out",
        result("Small", before=picture(10), after=picture(20), diff=picture(30).path),
        result("Modal", before=picture(40, whole), after=picture(50, whole), diff=picture(60).path),
        result(MARKUP, Verdict.FAILED, (), failure=MARKUP),
        result("Gone", Verdict.REMOVED, (), before=picture(10)),
        result("Same", Verdict.IDENTICAL, (), before=picture(10), after=picture(10)),
        not_compared=(MARKUP,),
    )
    moved = (tmp_path / "out").rename(tmp_path / "a b #é")
    tab = open_tab((moved / "index.html").as_uri())
    page = tab.page
    expect(page.locator("h2")).to_contain_text(["Failed", "Button: border-radius 4px to 8px 2 stories", "Removed"])
    expect(page.get_by_text(MARKUP)).to_have_count(3)
    expect(page.get_by_text("Same")).to_be_hidden()
    assert page.title() == "1 story failed, 2 changed, 1 removed, 1 identical · storyd"

    small = page.locator("li.story", has_text="Small")
    for mode, shown in (("Highlight", ["what changed"]), ("Side by side", ["before", "after"])):
        tab.choose(mode)
        # A picture loads only once it is shown, and has no height until then.
        expect(small.locator("img:visible")).to_have_count(len(shown))
        assert [image.get_attribute("alt").split(", ")[1] for image in small.locator("img:visible").all()] == shown
        expect(small.locator("img:visible").last).to_have_js_property("naturalWidth", 1024)
    assert small.locator(".picture:visible").first.bounding_box()["width"] == 100 + 2 * 16
    tab.choose("Slider")
    small.get_by_role("slider").press("End")
    expect(small.locator(".slider")).to_have_css("--at", "100%")
    tab.assert_accessible()
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
