"""Puts a reader's questions to the compiler, which is shown each single-file component as a script."""

import re
from typing import Protocol

from storyd.analysis.components.model import Section
from storyd.analysis.frameworks.api import Api, Question
from storyd.analysis.frameworks.probes import probe_text, typed_module
from storyd.analysis.single_file import EXTENSIONS, single_file
from storyd.analysis.specifiers import quoted_specifiers
from storyd.services.docs.exports import source_of_import
from storyd.services.docs.scripts import script_at
from storyd.workspace import disk
from storyd.workspace.compiler.answers import ANSWERS, Answers, read_answers
from storyd.workspace.compiler.probe import SUBJECT, Script, Target, examine_script
from storyd.workspace.snapshot import Snapshot, query

_ASKS_FOR_PROPS = re.compile(r"""\bComponentProps\b|['"]\$props['"]""")


class DeclaresApi(Protocol):
    def declared(self, snapshot: Snapshot, target: Target) -> Api:
        """Reads what a component's source declares, with no compiler."""


@query
def answers(
    snapshot: Snapshot, reader: DeclaresApi, questions: tuple[Question, ...], named_props: frozenset[str]
) -> Answers:
    """Asks questions about one file. Raises a StorydError if the compiler is not to be had."""
    sections = [Section(question.section) if question.section else None for question in questions]
    probe, components = _scripts(snapshot, reader, questions)
    asked = repr((sections, sorted(named_props)))
    return examine_script(snapshot, probe, components, asked, lambda found: read_answers(found, sections, named_props))


@query
def _scripts(
    snapshot: Snapshot, reader: DeclaresApi, questions: tuple[Question, ...]
) -> tuple[Script, tuple[Script, ...]]:
    """An edit that leaves these as they were costs no compiling."""
    path = questions[0].path
    extension = ".jsx" if questions[0].is_jsdoc else script_extension(snapshot, path).replace("j", "t")
    probe = _script(path, extension, probe_text(script_at(snapshot, path), questions, SUBJECT, ANSWERS))
    reached = _reached(snapshot, None, probe)
    # Giving each component its props means reading them all, so that is done only for code that asks.
    if any(_ASKS_FOR_PROPS.search(script.text) for script in (probe, *reached)):
        reached = _reached(snapshot, reader, probe)
    components = (script for script in reached if script.extension)
    return probe, tuple(script for script in components if not disk.is_file(snapshot, script.file + script.extension))


def script_extension(snapshot: Snapshot, path: str) -> str:
    if not path.endswith(EXTENSIONS):
        return ".ts" if path.endswith("ts") else ".tsx"
    blocks = single_file(path, disk.text_or_empty(snapshot, path))
    return ".js" if not blocks.is_typescript else ".tsx" if blocks.script_attribute("lang") == "tsx" else ".ts"


def _script(path: str, extension: str, text: str) -> Script:
    return Script(path, extension, text, tuple(dict.fromkeys(quoted_specifiers(text))))


def _reached(snapshot: Snapshot, reader: DeclaresApi | None, start: Script) -> list[Script]:
    """The project's files that a script imports, directly or not."""
    found: dict[str, Script] = {}
    pending = [start]
    while pending:
        current = pending.pop()
        for path in (source_of_import(snapshot, current.file, specifier) for specifier in current.imports):
            if path is not None and path not in found:
                found[path] = _as_script(snapshot, reader if path.endswith(EXTENSIONS) else None, path)
                pending.append(found[path])
    return [found[path] for path in sorted(found)]


@query
def _as_script(snapshot: Snapshot, reader: DeclaresApi | None, path: str) -> Script:
    """A file that is a script already has no extension to add."""
    if not path.endswith(EXTENSIONS):
        return _script(path, "", disk.text_or_empty(snapshot, path))
    extension = script_extension(snapshot, path)
    api = reader.declared(snapshot, Target.exported(path, "default")) if reader else None
    return _script(path, extension, typed_module(path, script_at(snapshot, path), api, is_jsdoc=extension == ".js"))
