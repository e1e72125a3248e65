"""Compiles just what one component needs, and keeps the results on disk until any of that changes."""

import json
import os
import pickle
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from attrs import define, frozen

from storyd.workspace import cache, disk
from storyd.workspace.compiler.evidence import Lookups, digest_of_types, fingerprint
from storyd.workspace.compiler.kept import keep_program, updated_program
from storyd.workspace.compiler.program import Program, Symbol
from storyd.workspace.compiler.setup import Setup, setup_for
from storyd.workspace.compiler.supervisor import Session
from storyd.workspace.compiler.supply import VERSION
from storyd.workspace.packages import is_installed
from storyd.workspace.resolve import is_relative
from storyd.workspace.snapshot import Snapshot

T = TypeVar("T")

SUBJECT, _CALL = "storyd$component", "storyd$call"
_DECLARATION_FILES = (".d.ts", ".d.mts", ".d.cts")


@frozen(cache_hash=True)
class Target:
    """A component: an export of `specifier` as imported from `file`, or else an expression in `file`."""

    file: str
    specifier: str | None
    names: tuple[str, ...]

    @classmethod
    def exported(cls, file: str, *names: str) -> "Target":
        return cls(file, f"./{os.path.basename(file)}".replace(".d.ts", ".js"), names)

    @property
    def is_library_element(self) -> bool:
        """Whether it is a custom element, written `<tag>`, that loading `specifier` registers."""
        return self.specifier is not None and self.names[:1] != () and self.names[0].startswith("<")

    @property
    def is_own_file(self) -> bool:
        return self == Target.exported(self.file, *self.names)


class _Basis(NamedTuple):
    """What a result is filed under, and what it rests on besides the program's files: more files, and imports."""

    kind: str
    question: str
    files: tuple[str, ...]
    imports: tuple[tuple[str, str], ...]
    digest: Callable[[Snapshot, str], str | None] = disk.digest
    # The question has a digest of all that matters in the project's scripts.
    covers_scripts: bool = False


class _StoredResult(NamedTuple, Generic[T]):
    """A result in the disk cache, with the program's files and the fingerprint of what it rests on."""

    files: list[str]
    evidence: str
    result: T


@define
class _SharedProgram:
    """One program for several exports of a package, with a probe for each. It is made when the first is examined."""

    paths: dict[Target, str]
    overlay: dict[str, str]
    program: Program | None = None


_shared_programs: WeakKeyDictionary[Snapshot, dict[Target, _SharedProgram]] = WeakKeyDictionary()


class Probe:
    """A program around one component."""

    def __init__(self, snapshot: Snapshot, program: Program, target: Target, overlay: dict[str, str]) -> None:
        """The first file of `overlay` is the probe itself."""
        self.snapshot = snapshot
        self.program = program
        self.target = target
        self.path = next(iter(overlay))
        self._texts = dict(overlay)
        self.symbol = self._name(SUBJECT)
        self.type = program.types_of([self.symbol])[0]

    def text_of(self, file: str) -> str:
        """A file as the compiler has it."""
        if file not in self._texts:
            # Not tracked here: every file of the program is part of the evidence.
            try:
                self._texts[file] = Path(file).read_bytes().decode("utf-8-sig", "replace")
            except OSError:
                return ""
        return self._texts[file]

    def default_signature(self) -> Any:
        """The component's call signature with each type parameter at its default."""
        node, _, file, _ = self._name(_CALL)["declarations"][0].split(".", 3)
        # Nodes are numbered in source order: the declaration, its name, then the call.
        return self.program.ask("getResolvedSignature", location=f"{int(node) + 2}.{file}")

    def _name(self, name: str) -> Symbol:
        symbol = self.program.name_in(self.path, name)
        assert symbol is not None, "the probe declares this name"
        return symbol


def _probe_text(snapshot: Snapshot, target: Target) -> str:
    if target.specifier is None:
        return f"{disk.text_or_empty(snapshot, target.file)}\n;{_declarations('.'.join(target.names))}"
    access = "".join(f"[{json.dumps(name)}]" for name in target.names[1:])
    binding = f"{{ {json.dumps(target.names[0])} as imported }}" if target.names else "* as imported"
    return f"import {binding} from {json.dumps(target.specifier)};\n{_declarations(f'imported{access}')}"


def _declarations(expression: str) -> str:
    return f"const {SUBJECT} = {expression};\nconst {_CALL} = {SUBJECT}({{}});\nexport {{}};\n"


def expect_targets(snapshot: Snapshot, targets: Iterable[Target]) -> None:
    """Lets the exports of one package share a program in this snapshot. Theirs would all have the same files."""
    by_import: dict[tuple[str, str | None], _SharedProgram] = {}
    expected = _shared_programs[snapshot] = {}
    for number, target in enumerate(dict.fromkeys(targets)):
        shared = expected[target] = by_import.setdefault((target.file, target.specifier), _SharedProgram({}, {}))
        path = shared.paths[target] = _probe_path(target.file, f"{number}.ts")
        shared.overlay[path] = _probe_text(snapshot, target)


def examine(snapshot: Snapshot, target: Target, kind: str, read: Callable[[Probe], T]) -> T:
    """Runs `read` on the component, or takes its last result from the disk cache. The result can be pickled.

    The calling query comes to depend on all that the program was compiled from.
    """
    overlay = {_probe_path(target.file, _extension(target)): _probe_text(snapshot, target)}
    if target.specifier is None:
        return _examine(snapshot, target, overlay, _Basis(kind, "", (target.file,), ()), read)
    imported = (os.path.dirname(target.file), target.specifier)
    return _examine(snapshot, target, overlay, _Basis(kind, "", (), (imported,)), read)


def examine_together(
    snapshot: Snapshot, targets: Sequence[Target], signature: str | None, kind: str, read: Callable[[list[Probe]], T]
) -> T:
    """As `examine`, for components that have one setup. The result must not depend on what their bodies hold.

    `signature` is a digest of the code that their types are made from. With one, no other edit to a script counts.
    """
    texts = {
        _probe_path(target.file, f"{number}{_extension(target)}"): _probe_text(snapshot, target)
        for number, target in enumerate(targets)
    }
    setup = setup_for(snapshot, targets[0].file)

    def compile_and_read(session: Session) -> tuple[Program, T]:
        program = Program.compiled(session, [*texts, *setup.global_files], setup, texts)
        pairs = zip(targets, texts, strict=True)
        return program, read([Probe(snapshot, program, target, {path: texts[path]}) for target, path in pairs])

    files = tuple(target.file for target in targets if target.specifier is None)
    imports = tuple((os.path.dirname(target.file), target.specifier) for target in targets if target.specifier)
    basis = _Basis(kind, repr((targets, texts, signature)), files, imports, digest_of_types, signature is not None)
    return _stored_or_compiled(snapshot, targets[0], setup, basis, compile_and_read)


def _extension(target: Target) -> str:
    is_javascript = target.specifier is None and target.file.endswith(("js", "jsx"))
    return ".jsx" if is_javascript else ".ts" if target.file.endswith("ts") else ".tsx"


class Script(NamedTuple):
    """Text that stands in for a file, as a script with `extension`. `imports` are the specifiers in it."""

    file: str
    extension: str
    text: str
    imports: tuple[str, ...]


def examine_script(
    snapshot: Snapshot, probe: Script, components: Sequence[Script], question: str, read: Callable[[Probe], T]
) -> T:
    """As `examine`, for a script that declares SUBJECT. It may import `components`. `question` tells results apart.

    The result rests on the text of the scripts, and not on the files that they stand in for.
    """
    overlay = {_probe_path(probe.file, probe.extension): probe.text}
    overlay |= {script.file + script.extension: script.text for script in components}
    imports = [(os.path.dirname(item.file), specifier) for item in (probe, *components) for specifier in item.imports]
    return _examine(
        snapshot, Target(probe.file, None, ()), overlay, _Basis("types", question, (), tuple(imports)), read
    )


def _probe_path(file: str, extension: str) -> str:
    return f"{os.path.dirname(file)}/__storyd_probe{extension}"


def _examine(
    snapshot: Snapshot,
    target: Target,
    overlay: dict[str, str],
    basis: _Basis,
    read: Callable[[Probe], T],
) -> T:
    setup = setup_for(snapshot, target.file)
    basis = basis._replace(question=repr((overlay, basis.question)))
    shared = _shared_programs.get(snapshot, {}).get(target)
    if shared is not None:
        return _examine_shared(snapshot, target, setup, shared, basis, read)
    key = repr((basis.kind, target, setup, list(overlay), basis.imports))

    def compile_and_read(session: Session) -> tuple[Program, T]:
        roots = [next(iter(overlay)), *setup.global_files]
        program = updated_program(snapshot, session, key, setup, overlay)
        program = program or Program.compiled(session, roots, setup, overlay)
        return program, read(Probe(snapshot, program, target, overlay))

    def keep(program: Program | None) -> None:
        if program is not None:
            keep_program(snapshot, key, program, _lookups(target, setup, basis, program.files))

    return _stored_or_compiled(snapshot, target, setup, basis, compile_and_read, keep)


def _examine_shared(
    snapshot: Snapshot, target: Target, setup: Setup, shared: _SharedProgram, basis: _Basis, read: Callable[[Probe], T]
) -> T:
    path = shared.paths[target]

    def compile_and_read(session: Session) -> tuple[Program, T]:
        program = shared.program
        if program is None or not program.is_open_in(session):
            program = Program.compiled(session, [*shared.overlay, *setup.global_files], setup, shared.overlay)
        return program, read(Probe(snapshot, program, target, {path: shared.overlay[path]}))

    def share(program: Program | None) -> None:
        shared.program = program

    return _stored_or_compiled(snapshot, target, setup, basis, compile_and_read, share)


def _lookups(target: Target, setup: Setup, basis: _Basis, files: list[str]) -> Lookups:
    folder = os.path.dirname(target.file)
    types = ((folder, name) for name in setup.options.get("types", ()) if not is_relative(name))
    if basis.covers_scripts:
        files = [path for path in files if is_installed(path) or path.endswith(_DECLARATION_FILES)]
    return Lookups((*basis.files, *map(sys.intern, files)), (*basis.imports, *types), setup.layout)


def _stored_or_compiled(
    snapshot: Snapshot,
    target: Target,
    setup: Setup,
    basis: _Basis,
    compile_and_read: Callable[[Session], tuple[Program, T]],
    share: Callable[[Program | None], None] = lambda program: None,
) -> T:
    key = repr((VERSION, snapshot.root, target, setup, basis.question))

    def evidence(files: list[str]) -> str:
        lookups = _lookups(target, setup, basis, files)
        return fingerprint(snapshot, lookups.files, lookups.importers, lookups.layout, basis.digest)

    if (body := cache.load_bytes(basis.kind, key)) is not None:
        stored: _StoredResult[T] = pickle.loads(body)
        if evidence(stored.files) == stored.evidence:
            return stored.result
    snapshot.caller.report(f"Reading the types of {os.path.basename(target.file)}")
    with snapshot.foreign_read(may_be_saved=True) as reading:
        program, result = snapshot.workspace.compiler.run(compile_and_read, snapshot.caller)
        found = evidence(program.files)
    # Only a program that read what this snapshot holds may answer again.
    share(program if reading.was_undisturbed else None)
    if reading.was_undisturbed:
        kept = _StoredResult(program.files, found, result)
        cache.save_bytes(basis.kind, key, pickle.dumps(kept, pickle.HIGHEST_PROTOCOL))
    return result
