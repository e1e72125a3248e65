"""Compiles just what one component needs, and keeps the results on disk until any of that changes."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from attrs import frozen

from storyd.workspace import cache, disk
from storyd.workspace.compiler.evidence import fingerprint
from storyd.workspace.compiler.program import Program, Symbol
from storyd.workspace.compiler.setup import setup_for
from storyd.workspace.compiler.supervisor import Session
from storyd.workspace.compiler.supply import VERSION
from storyd.workspace.resolve import is_relative
from storyd.workspace.snapshot import Snapshot

T = TypeVar("T")

_COMPONENT, _CALL = "storyd$component", "storyd$call"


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
    def is_own_file(self) -> bool:
        return self == Target.exported(self.file, *self.names)


class Probe:
    """A program around one component."""

    def __init__(self, snapshot: Snapshot, program: Program, target: Target, path: str) -> None:
        self.snapshot = snapshot
        self.program = program
        self.target = target
        self.path = path
        self.symbol = self._name(_COMPONENT)
        self.type = program.types_of([self.symbol])[0]

    def text_of(self, file: str) -> str:
        """A file as the compiler has it."""
        if file == self.path:
            return _probe_text(self.snapshot, self.target)
        # Not tracked here: every file of the program is part of the evidence.
        try:
            return Path(file).read_bytes().decode("utf-8-sig", "replace")
        except OSError:
            return ""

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
    return f"const {_COMPONENT} = {expression};\nconst {_CALL} = {_COMPONENT}({{}});\nexport {{}};\n"


def examine(snapshot: Snapshot, target: Target, kind: str, read: Callable[[Probe], T]) -> T:
    """Runs `read` on the component, or takes its last result from the disk cache. The result must be plain JSON.

    The calling query comes to depend on all that the program was compiled from.
    """
    folder = os.path.dirname(target.file)
    is_javascript = target.specifier is None and target.file.endswith(("js", "jsx"))
    extension = ".jsx" if is_javascript else ".ts" if target.file.endswith("ts") else ".tsx"
    path = f"{folder}/__storyd_probe{extension}"
    setup, text = setup_for(snapshot, target.file), _probe_text(snapshot, target)
    key = repr((VERSION, snapshot.root, target, setup, text))

    def evidence(files: list[str]) -> str:
        own = [target.file] if target.specifier is None else []
        looked_up = [(folder, target.specifier)] if target.specifier else []
        looked_up += [(folder, name) for name in setup.options.get("types", ()) if not is_relative(name)]
        return fingerprint(snapshot, [*own, *files], looked_up, setup.layout)

    def compile_and_read(session: Session) -> tuple[list[str], T]:
        program = Program(session, [path, *setup.global_files], setup.options, {path: text})
        return program.files, read(Probe(snapshot, program, target, path))

    stored = cache.load(kind, key)
    if stored is not None and evidence(stored["files"]) == stored["evidence"]:
        result: T = stored["result"]
        return result
    snapshot.caller.report(f"Reading the types of {os.path.basename(target.file)}")
    with snapshot.foreign_read() as reading:
        files, result = snapshot.workspace.compiler.run(compile_and_read, snapshot.caller)
        found = evidence(files)
    if reading.was_undisturbed:
        cache.save(kind, key, {"files": files, "evidence": found, "result": result})
    return result
