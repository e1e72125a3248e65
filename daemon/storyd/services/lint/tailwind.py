"""Which classes the project's own Tailwind does not make. Only it can tell, so its config is run."""

import os
import re
from collections.abc import Iterable

from attrs import Factory, frozen

from storyd.analysis.lint.tokens import Absence
from storyd.analysis.suggest import closest
from storyd.services.code.files import repository_files
from storyd.services.lint.names import defined_classes
from storyd.workspace import disk
from storyd.workspace.packages import package_at, package_folder, package_scopes
from storyd.workspace.project_code import ask_tailwind
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared.errors import StorydError

_CONFIG = re.compile(r"/tailwind\.config\.[cm]?[jt]s$")
_ENTRY = re.compile(rb"""@import\s*(?:url\()?["']tailwindcss|@(?:theme|utility|plugin|config)\b""")
_IMPORT = re.compile(rb"@import\b")
_PREFIX = re.compile(rb"\bprefix\(")
# A class that starts otherwise may be a hook for a script, a test or another library.
_THEMED = re.compile(
    r"(bg|text|border(?:-[xytrblse])?|ring|outline|divide|fill|stroke|from|via|to|accent|caret|decoration|shadow"
    r"|rounded(?:-[trblse]{1,2})?|font|leading|tracking|[pm][xytrblse]?|gap(?:-[xy])?|space-[xy]|animate)"
    r"-([a-z\d]+(?:-[a-z\d]+)*)"
)
_SECOND_NAMES = re.compile(r"bg-gradient-to-\w+")
_OPEN_ENDED = re.compile(r"\d+")


@frozen
class ClassVerdicts:
    """`failure` says why Tailwind could not be asked."""

    absent: dict[str, Absence] = Factory(dict)
    failure: str | None = None


@frozen
class _Setup:
    """`entries` are the sheets or the config from which the Tailwind in `home` makes a package's classes."""

    home: str
    entries: tuple[str, ...]


@query
def _setup(snapshot: Snapshot, package: str) -> _Setup | None:
    home = package_folder(snapshot, package, "tailwindcss")
    if home is None:
        return None
    is_version_3 = (package_at(snapshot, home).version or "").startswith("3.")
    files = (path for path in repository_files(snapshot) if path.startswith(f"{package}/"))
    if is_version_3:
        entries = [path for path in files if _CONFIG.search(path)]
    else:
        sheets = {path: disk.bytes_or_empty(snapshot, path) for path in files if path.endswith(".css")}
        entries = [path for path, code in sheets.items() if _ENTRY.search(code) and _IMPORT.search(code)]
        # With a prefix, a class that lacks it is not Tailwind's, and one that has it looks like a variant.
        if any(_PREFIX.search(sheets[path]) for path in entries):
            return None
    own = tuple(path for path in entries if package_scopes(snapshot, os.path.dirname(path))[:1] == (package,))
    return _Setup(home, own) if own else None


@query
def _made(snapshot: Snapshot, setup: _Setup, candidates: tuple[str, ...] | None) -> tuple[frozenset[str], str | None]:
    """Gives the classes that any entry makes, or the reason why one of them could not be run."""
    try:
        lists = [ask_tailwind(snapshot, setup.home, entry, candidates) for entry in setup.entries]
    except StorydError as error:
        if error.code not in ("config-failed", "program-missing", "timeout", "write-failed"):
            raise
        return frozenset(), f"Classes were not checked against the project's Tailwind. {error.message}"
    return frozenset(name for names in lists for name in names), None


def class_verdicts(snapshot: Snapshot, path: str, names: Iterable[str]) -> ClassVerdicts:
    """Judges utilities that have no variants. The list of classes settles most, and the rest are asked about."""
    themed = {name: found for name in names if (found := _THEMED.fullmatch(name))}
    scopes = package_scopes(snapshot, os.path.dirname(path)) if themed else ()
    setup = _setup(snapshot, scopes[0]) if scopes else None
    if setup is None:
        return ClassVerdicts()
    if not snapshot.caller.trusted:
        snapshot.do_not_keep()
        return ClassVerdicts()
    listed, failure = _made(snapshot, setup, None)
    unlisted = [name for name, found in themed.items() if name not in listed and not _OPEN_ENDED.fullmatch(found[2])]
    # Under version 3's prefix, or with its core utilities turned off, these names are free for any use.
    if failure or "p-px" not in listed:
        return ClassVerdicts(failure=failure)
    suspects = [name for name in unlisted if not _SECOND_NAMES.fullmatch(name)]
    suspects = sorted(name for name in suspects if not defined_classes(snapshot).may_have(name))
    made, failure = _made(snapshot, setup, tuple(suspects)) if suspects else (frozenset(), None)
    absent = {name: Absence(_nearest(themed[name], listed)) for name in suspects if name not in made and not failure}
    return ClassVerdicts(absent, failure)


def _nearest(written: re.Match[str], listed: frozenset[str]) -> str | None:
    start = f"{written[1]}-"
    key = closest(written[2], sorted(name.removeprefix(start) for name in listed if name.startswith(start)))
    return key and start + key
