"""The programs of the components that were examined last. Updating one takes a tenth of the time of making it."""

from collections.abc import Hashable
from weakref import WeakKeyDictionary

from attrs import frozen

from storyd.workspace import disk
from storyd.workspace.compiler.evidence import Lookups, lookups_fingerprint
from storyd.workspace.compiler.program import Program
from storyd.workspace.compiler.setup import Setup, is_global
from storyd.workspace.compiler.supervisor import SNAPSHOTS_KEPT, Compiler, Session
from storyd.workspace.packages import is_installed
from storyd.workspace.snapshot import Snapshot


@frozen
class _Kept:
    """A program, with the digest of each own file as the compiler read it, and the fingerprint of where imports led."""

    program: Program
    digests: dict[str, str | None]
    global_files: frozenset[str]
    lookups: Lookups
    fingerprint: str


_kept: WeakKeyDictionary[Compiler, dict[Hashable, _Kept]] = WeakKeyDictionary()


def keep_program(snapshot: Snapshot, key: Hashable, program: Program, lookups: Lookups) -> None:
    """Only for a program that read what the snapshot holds."""
    digests = {path: disk.digest(snapshot, path) for path in program.files if not is_installed(path)}
    programs = _kept.setdefault(snapshot.workspace.compiler, {})
    global_files = frozenset(path for path in digests if is_global(snapshot, path))
    programs[key] = _Kept(program, digests, global_files, lookups, lookups_fingerprint(snapshot, lookups))
    for old in list(programs)[:-SNAPSHOTS_KEPT]:
        programs.pop(old, None)


def updated_program(
    snapshot: Snapshot, session: Session, key: Hashable, setup: Setup, overlay: dict[str, str]
) -> Program | None:
    """Brings a kept program up to date, if files were edited and every import still leads where it did.

    An unchanged one does not answer again, since what it was asked before may decide how it names a type.
    """
    kept = _kept.get(snapshot.workspace.compiler, {}).pop(key, None)
    if kept is None or not kept.program.is_open_in(session):
        return None
    if lookups_fingerprint(snapshot, kept.lookups) != kept.fingerprint:
        return None
    edited = [path for path, digest in kept.digests.items() if disk.digest(snapshot, path) != digest]
    may_change_typings = any(path in kept.global_files or is_global(snapshot, path) for path in edited)
    edited += [path for path, text in overlay.items() if text != kept.program.overlay[path]]
    program = kept.program.updated(session, edited, setup, overlay) if edited else None
    if program is not None and not may_change_typings and overlay == kept.program.overlay:
        program.typings = kept.program.typings
    return program
