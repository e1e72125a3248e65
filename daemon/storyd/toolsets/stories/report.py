"""Writes a comparison into a folder: a page that opens from disk, its pictures, and a summary for a comment."""

import os
from pathlib import Path

from attrs import frozen

from storyd.analysis.diff.looks import PICTURE_NAME, Look, look_of, needs_a_look, picture_paths
from storyd.analysis.diff.model import Comparison, Result, Subject
from storyd.analysis.schema import as_json
from storyd.toolsets.declare import Context
from storyd.toolsets.stories.summary import SUMMARY_MARK, Group, groups_of, headline, summary_markdown
from storyd_shared import filepath
from storyd_shared.errors import StorydError
from storyd_shared.output import write_output

# What tells each file of a report from a user's own, within its first bytes.
_MARKS = {"index.html": '<meta name="generator" content="storyd report">', "summary.md": SUMMARY_MARK}
_MARKED_BYTES = 200


@frozen
class _Card:
    subject: Subject
    look: Look


@frozen
class _Section:
    title: str
    cards: list[_Card]


@frozen
class _Page:
    headline: str
    commit: str
    not_compared: list[str]
    sections: list[_Section]
    identical: list[Subject]
    skipped: list[Subject]


def check_report_folder(folder: str) -> None:
    """Refuses a folder in which a report would replace a file that is no report's."""
    if "\0" in folder:
        raise StorydError("input-invalid", "`report` must name a folder.")
    for path in (folder, filepath.join(folder, "pictures")):
        if os.path.lexists(path) and not os.path.isdir(path):
            raise StorydError("input-invalid", f"{path} is not a folder. Give `report` another.")
    for name, mark in _MARKS.items():
        path = filepath.join(folder, name)
        if os.path.lexists(path) and mark.encode() not in _first_bytes(path):
            message = f"{path} is not from an earlier report, so it is not replaced. Give `report` another folder."
            raise StorydError("input-invalid", message)


def write_report(ctx: Context, comparison: Comparison, folder: str) -> str:
    """Replaces the folder's earlier report, if it has one, and gives the path of the page."""
    assert ctx.host.web is not None, "every adapter gives one"
    check_report_folder(folder)
    page_path = filepath.join(folder, "index.html")
    pictures = _copy_pictures([result for result in comparison.results if needs_a_look(result)], folder)
    page = ctx.host.web.static_page("report", f"{headline(comparison)} · storyd", as_json(_page(comparison)))
    write_output(page_path, page.encode())
    write_output(filepath.join(folder, "summary.md"), summary_markdown(comparison).encode(errors="replace"))
    for path in Path(folder, "pictures").glob("*.png"):
        if PICTURE_NAME.fullmatch(path.name) and path.name not in pictures:
            path.unlink()
    return page_path


def _first_bytes(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(_MARKED_BYTES)
    except OSError:
        return b""


def _copy_pictures(results: list[Result], folder: str) -> set[str]:
    paths = {name: path for result in results for name, path in picture_paths(result).items()}
    for name, path in paths.items():
        write_output(filepath.join(folder, "pictures", name), Path(path).read_bytes())
    return set(paths)


def _page(comparison: Comparison) -> _Page:
    looked_at = {result.subject for result in comparison.results if needs_a_look(result)}
    subjects = dict.fromkeys(result.subject for result in comparison.results)
    return _Page(
        headline=headline(comparison),
        commit=comparison.commit,
        not_compared=list(comparison.not_compared),
        sections=list(map(_section, groups_of(comparison))),
        identical=[subject for subject in subjects if subject not in looked_at],
        skipped=list(comparison.skipped),
    )


def _section(group: Group) -> _Section:
    return _Section(group.title, [_Card(result.subject, look_of(result)) for result in group.results])
