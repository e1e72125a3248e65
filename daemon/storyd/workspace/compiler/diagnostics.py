"""The compiler's errors in a text that is on no disk. Its program is kept, which is most of the cost."""

import os
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

from attrs import evolve, frozen

from storyd.analysis.diagnostics import TypeComplaint
from storyd.analysis.specifiers import is_relative, quoted_specifiers
from storyd.workspace.compiler.evidence import Layout, fingerprint
from storyd.workspace.compiler.process import CompilerProcess
from storyd.workspace.compiler.program import layer, notice_of
from storyd.workspace.compiler.setup import Setup
from storyd.workspace.compiler.supervisor import Session
from storyd.workspace.snapshot import Snapshot, query


@frozen(cache_hash=True)
class _Reading:
    """All that the compiler has read for a kept program, also for texts that it held earlier."""

    files: tuple[str, ...]
    imports: tuple[tuple[str, str], ...]
    layout: Layout


@frozen
class _Kept:
    """A program, whose `specifiers` are those of its `text`. `evidence` is empty if it must not answer again."""

    path: str
    setup: Setup
    scope: dict[str, int]
    text: str
    specifiers: tuple[str, ...]
    reading: _Reading
    evidence: str = ""
    complaints: tuple[TypeComplaint, ...] | None = None


_kept: WeakKeyDictionary[CompilerProcess, _Kept] = WeakKeyDictionary()


@query
def _evidence(snapshot: Snapshot, reading: _Reading) -> str:
    return fingerprint(snapshot, reading.files, reading.imports, reading.layout)


def complaints_about(snapshot: Snapshot, path: str, text: str, setup: Setup) -> tuple[TypeComplaint, ...]:
    """Checks `text` as the file `path`. The calling query comes to depend on all that it imports."""

    def check(session: Session) -> tuple[TypeComplaint, ...]:
        kept = _with_text(snapshot, session, path, setup, text)
        complaints = _complaints(session, kept) if kept.complaints is None else kept.complaints
        _kept[session.process] = evolve(kept, complaints=complaints)
        return complaints

    return snapshot.workspace.compiler.run(check, snapshot.caller)


def _with_text(snapshot: Snapshot, session: Session, path: str, setup: Setup, text: str) -> _Kept:
    """Gives a program that holds `text`: the kept one if nothing that it has read has changed, and else a new one."""
    kept = _kept.get(session.process)
    is_usable = kept and (kept.path, kept.setup) == (path, setup) and kept.evidence == _evidence(snapshot, kept.reading)
    if kept and is_usable and kept.text == text:
        return kept
    specifiers = quoted_specifiers(text)
    if kept and is_usable and kept.specifiers == specifiers:
        return _replace(session, kept, _updated(session, kept, text))
    with snapshot.foreign_read() as read:
        new = _updated(session, kept, text) if kept and is_usable else _created(session, path, setup, text)
        _replace(session, kept, evolve(new, evidence=""))
        listed = session.call("getSourceFileNames", **new.scope)
        files = {*new.reading.files, *(file for file in listed if not file.startswith(session.library))} - {path}
        named = [*specifiers, *(name for name in setup.options.get("types", ()) if not is_relative(name))]
        imports = {*new.reading.imports, *((os.path.dirname(path), name) for name in named)}
        reading = _Reading(tuple(sorted(files)), tuple(sorted(imports)), setup.layout)
        evidence = _evidence(snapshot, reading)
    return evolve(new, specifiers=specifiers, reading=reading, evidence=evidence if read.was_undisturbed else "")


def _replace(session: Session, old: _Kept | None, new: _Kept) -> _Kept:
    """The old snapshot goes last, since the compiler shares a parsed file only while a snapshot holds it."""
    _kept[session.process] = new
    if old is not None:
        session.call("release", snapshot=old.scope["snapshot"])
    return new


def _created(session: Session, path: str, setup: Setup, text: str) -> _Kept:
    made = session.call(
        "createSnapshot",
        fileSystem=layer(setup, {path: text}),
        createPrograms=[{"rootFiles": [path, *setup.global_files], "compilerOptions": setup.options}],
    )
    return _Kept(path, setup, _scope(made), text, (), _Reading((), (), setup.layout))


def _updated(session: Session, kept: _Kept, text: str) -> _Kept:
    changes = {
        "fileSystem": layer(kept.setup, {kept.path: text}),
        "fileNotifications": notice_of([kept.path]),
        "ensurePrograms": True,
    }
    made = session.call("updateSnapshot", snapshot=kept.scope["snapshot"], changes=changes)
    return evolve(kept, scope=_scope(made), text=text, complaints=None)


def _scope(made: dict[str, Any]) -> dict[str, int]:
    return {"snapshot": made["snapshot"], "project": made["projects"][0]["handle"]}


def _complaints(session: Session, kept: _Kept) -> tuple[TypeComplaint, ...]:
    """Gives the errors of syntax, or if there are none, those of types."""
    syntax = session.call("getSyntacticDiagnostics", **kept.scope, files=[kept.path])
    found = syntax or session.call("getSemanticDiagnostics", **kept.scope, files=[kept.path]) or []
    units = kept.text.encode("utf-16-le") if found else b""
    is_narrow = len(units) == 2 * len(kept.text)

    def offset(position: int) -> int:
        return position if is_narrow else len(units[: 2 * position].decode("utf-16-le", "ignore"))

    return tuple(TypeComplaint(offset(item["pos"]), item["code"], tuple(_lines(item)), bool(syntax)) for item in found)


def _lines(diagnostic: dict[str, Any]) -> Iterator[str]:
    yield diagnostic["text"]
    for reason in diagnostic.get("messageChain") or ():
        yield from _lines(reason)
