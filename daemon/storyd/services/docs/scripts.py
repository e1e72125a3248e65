"""The project's scripts, as the evaluator follows them."""

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.evaluation.data import Data, plain_data
from storyd.analysis.evaluation.evaluate import record
from storyd.analysis.evaluation.stories import DeclaredArgs, declared_args, evaluated_story, story_annotations
from storyd.analysis.evaluation.values import UNDEFINED, File, Files, Record
from storyd.analysis.index.csf import CSF_FILE, find_meta
from storyd.analysis.index.model import Entry
from storyd.analysis.js.module import Module
from storyd.analysis.single_file import script_module
from storyd.services.docs.exports import source_of_import
from storyd.workspace import disk
from storyd.workspace.resolve import is_installed, resolve_import
from storyd.workspace.snapshot import Snapshot

_TEXT_ENDINGS = (".html", ".json", "?raw")


def script_at(snapshot: Snapshot, path: str) -> Module:
    return script_module(path, disk.text_or_empty(snapshot, path))


def project_files(snapshot: Snapshot) -> Files:
    """Starts one reading of the project's own code. It serves one query, and must not be kept."""

    def resolve(importer: str, specifier: str) -> str | None:
        if specifier.endswith(_TEXT_ENDINGS):
            path = resolve_import(snapshot, importer, specifier)
            return None if path is None or is_installed(path) else path
        return source_of_import(snapshot, importer, specifier)

    return Files(resolve, lambda path: script_at(snapshot, path), lambda path: disk.text_or_empty(snapshot, path))


def _story_records(snapshot: Snapshot, entry: Entry) -> tuple[File, Record, Record] | None:
    """Gives a story's file, its meta and its own annotations."""
    if entry.export_name is None or not CSF_FILE.search(entry.path):
        return None
    file = project_files(snapshot).open(entry.path)
    try:
        meta = find_meta(file.module)
    except SourceError:
        return None
    return file, record(file.at(meta.literal)), story_annotations(file, entry.export_name)


def story_args(snapshot: Snapshot, entry: Entry) -> DeclaredArgs:
    """The args that a story and its meta declare."""
    found = _story_records(snapshot, entry)
    return declared_args(*found[1:]) if found else DeclaredArgs()


def story_values(snapshot: Snapshot, entry: Entry) -> tuple[dict[str, Data], bool]:
    """Gives a story's args, and whether it only passes them to its component."""
    found = _story_records(snapshot, entry)
    if found is None:
        return {}, False
    story = evaluated_story(entry.name, *found)
    is_plain = story.is_complete and story.render is UNDEFINED and not (story.decorators or story.doubts)
    return {key: plain_data(value) for key, value in story.args.members.items()}, is_plain
