"""Finding files below a folder."""

import os
import re
from collections.abc import Callable, Iterator

from storyd.analysis.ignore import IgnoreRules
from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.workspace import disk
from storyd.workspace.disk import Listing
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared import filepath

_BUILD_OUTPUT = re.compile(r"(dist|build|out|lib|es|esm|cjs|umd|coverage|storybook|public|target|te?mp|vendor|v?env)\b")
_UNDECODED = re.compile(r"[\ud800-\udfff]")


def _nameable(found: Listing) -> Listing:
    """Leaves out the names that are not UTF-8. Node cannot open those, and JSON cannot hold them."""
    if not _UNDECODED.search("".join(found.files + found.folders)):
        return found
    files, folders, links = (
        tuple(name for name in names if not _UNDECODED.search(name))
        for names in (found.files, found.folders, found.links)
    )
    skipped = (_UNDECODED.sub("\ufffd", name) for name in found.files + found.folders if _UNDECODED.search(name))
    return Listing(files, folders, links, f"Names that are not UTF-8 were skipped: {', '.join(skipped)}. Rename them.")


def walk(snapshot: Snapshot, top: str, may_enter: Callable[[str], bool]) -> Iterator[tuple[str, Listing]]:
    """Each folder with its listing, parents first. Links are followed, except back into a folder on the way there.

    A link that many paths lead to is followed once, since folders that link to each other have factorially many paths.
    """
    followed: set[str] = set()
    pending: list[tuple[str, tuple[str, ...]]] = [(top, ())]
    while pending:
        folder, link_sources = pending.pop()
        found = _nameable(disk.listing(snapshot, folder))
        yield folder, found
        for name in reversed(found.folders):
            if may_enter(path := filepath.join(folder, name)):
                pending.append((path, link_sources))
        for name in found.links:
            if may_enter(path := filepath.join(folder, name)) and disk.kind(snapshot, path) == "folder":
                sources = (*link_sources, disk.real_path(snapshot, folder) + "/")
                target = disk.real_path(snapshot, path).rstrip("/") + "/"
                link = sources[-1] + name
                if link not in followed and not any(source.startswith(target) for source in sources):
                    followed.add(link)
                    pending.append((path, sources))


def walk_with_ignores(
    snapshot: Snapshot, top: str, may_enter: Callable[[str, IgnoreRules], bool], above: IgnoreRules
) -> Iterator[tuple[str, Listing, IgnoreRules]]:
    """As `walk`, with the .gitignore rules that govern each folder's entries. `above` are those from outside `top`."""
    rules = {os.path.dirname(top): above}
    for folder, found in walk(snapshot, top, lambda path: may_enter(path, rules[os.path.dirname(path)])):
        gitignore = disk.text_or_empty(snapshot, f"{folder}/.gitignore") if ".gitignore" in found.files else None
        rules[folder] = rules[os.path.dirname(folder)].within(folder, gitignore)
        yield folder, found, rules[folder]


@query
def source_files(
    snapshot: Snapshot, top: str, with_generated: bool = False, extensions: tuple[str, ...] = SCRIPT_EXTENSIONS
) -> tuple[str, ...]:
    """The scripts outside hidden folders and dependencies. Ignored ones count as generated, unless they are builds."""

    def may_enter(folder: str, rules: IgnoreRules) -> bool:
        name = os.path.basename(folder)
        if name == "node_modules" or name[0] == ".":
            return False
        return (with_generated and not _BUILD_OUTPUT.match(name)) or not rules.ignores(folder, is_folder=True)

    files = []
    for folder, found, _ in walk_with_ignores(snapshot, top, may_enter, IgnoreRules()):
        files += [f"{folder}/{name}" for name in found.files if name.endswith(extensions)]
    return tuple(files)
