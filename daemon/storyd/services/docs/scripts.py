"""The project's scripts, as the evaluator follows them."""

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.evaluation.evaluate import record
from storyd.analysis.evaluation.stories import DeclaredArgs, declared_args, story_annotations
from storyd.analysis.evaluation.values import Files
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


def story_args(snapshot: Snapshot, entry: Entry) -> DeclaredArgs:
    """The args that a story and its meta declare."""
    if entry.export_name is None or not CSF_FILE.search(entry.path):
        return DeclaredArgs()
    file = project_files(snapshot).open(entry.path)
    try:
        meta = find_meta(file.module)
    except SourceError:
        return DeclaredArgs()
    return declared_args(record(file.at(meta.literal)), story_annotations(file, entry.export_name))
