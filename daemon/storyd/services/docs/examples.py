"""Each story's description and code."""

from collections.abc import Iterator

from attrs import Factory, frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.evaluation.evaluate import record
from storyd.analysis.evaluation.exports import Declared, follow_export
from storyd.analysis.evaluation.stories import EvaluatedStory, description, evaluated_story, story_annotations
from storyd.analysis.evaluation.values import Record, Value
from storyd.analysis.examples.example import story_snippet
from storyd.analysis.examples.snippet import SIDE_EFFECT, Snippet, indent
from storyd.analysis.index.csf import CSF_FILE, find_meta
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc, parse_doc
from storyd.analysis.js.module import Import
from storyd.services.docs.catalog import file_meta, story_component
from storyd.services.docs.exports import resolve_source
from storyd.services.docs.framework import project_reader
from storyd.services.docs.imports import import_lines, portable_import, tagged_import
from storyd.services.docs.scripts import project_files
from storyd.workspace.resolve import is_relative
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot, saved_query


@frozen
class Example:
    doc: Doc = Factory(Doc)
    code: str | None = None
    imports: dict[str, Import] = Factory(dict)
    note: str | None = None
    is_source: bool = False
    holds_imports: bool = False


@saved_query
def example(snapshot: Snapshot, story_file: str, export_name: str) -> Example:
    if CSF_FILE.search(story_file):
        written = _csf_snippet(snapshot, story_file, export_name)
    else:
        written = project_reader(snapshot).markup_example(snapshot, story_file, export_name)
    if written is None:
        return Example(note=f"Its code is in {shown_path(snapshot, story_file)}.")
    snippet, doc = written
    imports = {local: users_import(snapshot, story_file, local, origin) for local, origin in snippet.imports.items()}
    notes = [snippet.note, *_import_notes(snapshot, story_file, snippet, imports)]
    note = " ".join(dict.fromkeys(filter(None, notes))) or None
    if not snippet.opening:
        return Example(doc, snippet.code, imports, note, snippet.is_source)
    margin = snippet.opening.rpartition("\n")[2]
    code = snippet.opening + indent(import_lines(imports), margin) + snippet.code
    return Example(doc, code, imports, note, holds_imports=True)


def story_with_args(snapshot: Snapshot, path: str, export_name: str, args: dict[str, Value]) -> EvaluatedStory | None:
    """Gives a story with `args` over its own. A re-exported one is under the meta of the file that re-exports it."""
    file = project_files(snapshot).open(path)
    try:
        meta = find_meta(file.module)
    except SourceError:
        return None
    own = story_annotations(file, export_name)
    if args:
        own = Record(own.members | {"args": record(own.get("args")).merged(Record(args))}, own.origin)
    return evaluated_story(export_name, file, record(file.at(meta.literal)), own)


def _csf_snippet(snapshot: Snapshot, path: str, export_name: str) -> tuple[Snippet, Doc] | None:
    story = story_with_args(snapshot, path, export_name, {})
    if story is None:
        return None
    file = story.file
    declared = follow_export(file, export_name)
    if not isinstance(declared, Declared) or declared.name not in declared.file.module.bindings:
        return None

    def write(story: EvaluatedStory) -> Snippet:
        return project_reader(snapshot).story_example(snapshot, story, story_component(snapshot, path))

    export = file.module.exports.get(export_name)
    comment = nodes.doc_comment(declared.file.module.bindings[declared.name].statement)
    doc = parse_doc(comment or nodes.doc_comment(export.statement if export else None))
    return story_snippet(story, declared, write), doc.over(Doc(description(story.parameters, "story")))


def users_import(snapshot: Snapshot, story_file: str, local: str, origin: Import) -> Import:
    """An import as a user would write it. The meta's `@import` tag speaks for its component."""
    if origin.name == SIDE_EFFECT:
        return origin
    meta = file_meta(snapshot, story_file)
    is_component = meta.component is not None and meta.component.name.partition(".")[0] == local
    tagged = tagged_import(meta.doc.first("import"), local) if is_component else None
    return tagged or portable_import(snapshot, story_file, local, origin)


def _import_notes(snapshot: Snapshot, story_file: str, snippet: Snippet, shown: dict[str, Import]) -> Iterator[str]:
    for local, origin in snippet.imports.items():
        if origin.type_only or origin.name == SIDE_EFFECT:
            continue
        if is_relative(origin.specifier) and resolve_source(snapshot, story_file, origin.specifier) is None:
            yield f'The import "{shown[local].specifier}" leads to no file.'
        elif origin.specifier.endswith("preview-api") and not snippet.is_source:
            yield f"`{local}` works only inside Storybook."
