"""Each story's description and code."""

from typing import Any

from attrs import Factory, frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.index.csf import CSF_FILE, Meta, find_meta
from storyd.analysis.index.model import Entry
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.js.module import Import
from storyd.analysis.react.code import indent
from storyd.analysis.react.snippets import SIDE_EFFECT, Snippet, jsx_snippet, story_snippet
from storyd.analysis.react.story_values import documented
from storyd.services.docs.catalog import file_meta, is_react
from storyd.services.docs.exports import resolve_source, source_of_import
from storyd.services.docs.imports import import_lines, portable_import, tagged_import
from storyd.services.docs.renderer import framework_reader
from storyd.workspace import disk
from storyd.workspace.resolve import is_relative
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, saved_query

_MOST_REEXPORTS = 8


@frozen
class Example:
    doc: Doc = Factory(Doc)
    code: str | None = None
    imports: dict[str, Import] = Factory(dict)
    note: str | None = None
    is_source: bool = False
    holds_imports: bool = False

    def as_json(self, entry: Entry) -> dict[str, Any]:
        optional = {
            "snippet": self.code,
            "description": self.doc.description,
            "summary": self.doc.first("summary"),
            "note": self.note,
            "isSource": self.is_source,
        }
        own_import = {"import": "" if self.holds_imports else import_lines(self.imports)} if self.code else {}
        return (
            {"id": entry.id, "name": entry.name} | {key: value for key, value in optional.items() if value} | own_import
        )


def _declaring_file(snapshot: Snapshot, path: str, export_name: str) -> tuple[str, str]:
    """A story may be re-exported from another story file."""
    for _ in range(_MOST_REEXPORTS):
        module = disk.module_at(snapshot, path)
        export = module.exports.get(export_name)
        origin = (export.origin or module.imports.get(export.local or "")) if export else None
        source = source_of_import(snapshot, path, origin.specifier) if origin else None
        if origin is None or source is None:
            break
        path, export_name = source, origin.name
    return path, export_name


def _csf_snippet(snapshot: Snapshot, story_file: str, path: str, name: str) -> tuple[Snippet, Doc] | None:
    module, reader = disk.module_at(snapshot, path), framework_reader(snapshot)
    # A re-exported story runs under the meta of the file that re-exports it, so its own file's may mislead.
    try:
        meta = find_meta(module) if path == story_file else None
    except SourceError:
        return None

    def reduce(meta: Meta, local: str) -> Snippet:
        return reader.csf_example(snapshot, path, meta, local) if reader else jsx_snippet(module, meta, local, name)

    snippet = story_snippet(module, meta, name, reduce if reader or is_react(snapshot) else None)
    if snippet is None:
        return None
    export = module.exports[name]
    binding = module.bindings[export.local or ""]
    doc = parse_doc(nodes.doc_comment(binding.statement) or nodes.doc_comment(export.statement))
    return snippet, doc.over(Doc(documented(module, binding.value, "story")))


@saved_query
def example(snapshot: Snapshot, story_file: str, export_name: str) -> Example:
    if CSF_FILE.search(story_file):
        path, name = _declaring_file(snapshot, story_file, export_name)
        written = _csf_snippet(snapshot, story_file, path, name)
    else:
        path, reader = story_file, framework_reader(snapshot)
        written = reader.markup_example(snapshot, path, export_name) if reader else None
    if written is None:
        return Example(note=f"Its code is in {shown_path(snapshot, story_file)}.")
    snippet, doc = written
    file = file_meta(snapshot, story_file)
    imports = {}
    for local, origin in snippet.imports.items():
        is_component = file.component is not None and file.component.name.partition(".")[0] == local
        tagged = tagged_import(file.doc.first("import"), local) if is_component else None
        imports[local] = (
            origin if origin.name == SIDE_EFFECT else tagged or portable_import(snapshot, path, local, origin)
        )
    notes = [snippet.note]
    for local, origin in snippet.imports.items():
        if origin.type_only or origin.name == SIDE_EFFECT:
            continue
        if is_relative(origin.specifier) and resolve_source(snapshot, path, origin.specifier) is None:
            notes.append(f'The import "{imports[local].specifier}" leads to no file.')
        elif origin.specifier.endswith("preview-api") and not snippet.is_source:
            notes.append(f"`{local}` works only inside Storybook.")
    note = " ".join(dict.fromkeys(filter(None, notes)))
    if not snippet.opening:
        return Example(doc, snippet.code, imports, note or None, snippet.is_source)
    margin = snippet.opening.rpartition("\n")[2]
    code = snippet.opening + indent(import_lines(imports), margin) + snippet.code
    return Example(doc, code, imports, note or None, holds_imports=True)
