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
    is_entry = _is_config if (package_at(snapshot, home).version or "").startswith("3.") else _is_entry_sheet
    found = (path for path in repository_files(snapshot) if path.startswith(f"{package}/") and is_entry(snapshot, path))
    entries = tuple(path for path in found if package_scopes(snapshot, os.path.dirname(path))[:1] == (package,))
    # With a prefix, a class that lacks it is not Tailwind's, and one that has it looks like a variant.
    has_prefix = any(_PREFIX.search(disk.bytes_or_empty(snapshot, path)) for path in entries)
    return _Setup(home, entries) if entries and not has_prefix else None


def _is_config(snapshot: Snapshot, path: str) -> bool:
    return _CONFIG.search(path) is not None


def _is_entry_sheet(snapshot: Snapshot, path: str) -> bool:
    code = disk.bytes_or_empty(snapshot, path) if path.endswith(".css") else b""
    return bool(_ENTRY.search(code) and _IMPORT.search(code))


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
    # Under version 3's prefix, or with its core utilities turned off, these names are free for any use.
    if "p-px" not in listed:
        return ClassVerdicts(failure=failure)
    suspects = tuple(sorted(name for name, found in themed.items() if _is_suspect(snapshot, found, listed)))
    made, failure = _made(snapshot, setup, suspects) if suspects else (frozenset(), None)
    if failure:
        return ClassVerdicts(failure=failure)
    return ClassVerdicts({name: Absence(_nearest(themed[name], listed)) for name in set(suspects) - made})


def _is_suspect(snapshot: Snapshot, written: re.Match[str], listed: frozenset[str]) -> bool:
    name = written[0]
    if name in listed or _OPEN_ENDED.fullmatch(written[2]) or _SECOND_NAMES.fullmatch(name):
        return False
    return not defined_classes(snapshot).may_have(name)


def _nearest(written: re.Match[str], listed: frozenset[str]) -> str | None:
    start = f"{written[1]}-"
    key = closest(written[2], sorted(name.removeprefix(start) for name in listed if name.startswith(start)))
    return key and start + key
