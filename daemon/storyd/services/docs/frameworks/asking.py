"""Puts a reader's questions to the compiler, which is shown each single-file component as a script."""

import re
from typing import TYPE_CHECKING, Any

from storyd.analysis.frameworks.api import Question
from storyd.analysis.frameworks.probes import probe_text, typed_module
from storyd.analysis.frameworks.single_file import EXTENSIONS, single_file
from storyd.services.docs.exports import source_of_import
from storyd.services.docs.frameworks.scripts import script_at
from storyd.workspace import disk
from storyd.workspace.compiler.answers import ANSWERS, read_answers
from storyd.workspace.compiler.probe import SUBJECT, Target, examine_script
from storyd.workspace.snapshot import Snapshot, query

if TYPE_CHECKING:
    from storyd.services.docs.frameworks.reader import Reader

_SPECIFIER = re.compile(r"""(?:\bfrom|\bimport)\s*\(?\s*["']([^"'\n]{1,300})["']""")
_ASKS_FOR_PROPS = re.compile(r"""\bComponentProps\b|['"]\$props['"]""")


@query
def answers(
    snapshot: Snapshot, reader: "Reader", questions: tuple[Question, ...], named_props: frozenset[str]
) -> dict[str, Any]:
    """Raises a StorydError if the compiler is not to be had."""
    path, sections = questions[0].path, [question.section for question in questions]
    text = probe_text(script_at(snapshot, path), questions, SUBJECT, ANSWERS)
    components, asks_for_props = _imported_components(snapshot, None, path, text)
    if asks_for_props:
        components, _ = _imported_components(snapshot, reader, path, text)
    extension = ".jsx" if questions[0].is_jsdoc else script_extension(snapshot, path).replace("j", "t")
    kind = repr((sections, sorted(named_props)))
    return examine_script(
        snapshot, path, (extension, text), components, kind, lambda probe: read_answers(probe, sections, named_props)
    )


def script_extension(snapshot: Snapshot, path: str) -> str:
    if not path.endswith(EXTENSIONS):
        return ".ts" if path.endswith("ts") else ".tsx"
    blocks = single_file(path, disk.text_or_empty(snapshot, path))
    return ".js" if not blocks.is_typescript else ".tsx" if blocks.script_attribute("lang") == "tsx" else ".ts"


def _imported_components(
    snapshot: Snapshot, reader: "Reader | None", path: str, text: str
) -> tuple[dict[str, tuple[str, str]], bool]:
    """The extension and script of each component that `text` leads to, and whether any code asks for one's props."""
    found: dict[str, tuple[str, str]] = {}
    imported, asks_for_props = _imports_of(snapshot, path, text)
    pending, seen = list(imported), set(imported)
    while pending:
        current = pending.pop()
        script, imported, asks = _as_script(snapshot, reader if current.endswith(EXTENSIONS) else None, current)
        if script is not None:
            found[current] = script
        asks_for_props |= asks
        pending += [other for other in imported if other not in seen]
        seen.update(imported)
    return found, asks_for_props


def _imports_of(snapshot: Snapshot, path: str, text: str) -> tuple[tuple[str, ...], bool]:
    sources = (source_of_import(snapshot, path, specifier) for specifier in dict.fromkeys(_SPECIFIER.findall(text)))
    return tuple(filter(None, sources)), _ASKS_FOR_PROPS.search(text) is not None


@query
def _as_script(
    snapshot: Snapshot, reader: "Reader | None", path: str
) -> tuple[tuple[str, str] | None, tuple[str, ...], bool]:
    if not path.endswith(EXTENSIONS):
        return None, *_imports_of(snapshot, path, disk.text_or_empty(snapshot, path))
    extension = script_extension(snapshot, path)
    api = reader.declared(snapshot, Target.exported(path, "default")) if reader else None
    text = typed_module(path, script_at(snapshot, path), api, is_jsdoc=extension == ".js")
    is_shadowed = disk.is_file(snapshot, path + extension)
    return None if is_shadowed else (extension, text), *_imports_of(snapshot, path, text)
