"""Quick fixes and rename. They only describe edits: the editor makes them."""

from collections.abc import Iterator

from attrs import frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.editing.draft import Draft, Edit, role_of
from storyd.analysis.editing.finder import ShapeFinder
from storyd.analysis.editing.layout import quoted, remove_member
from storyd.analysis.editing.names import Name, has_namesake, rename_edits
from storyd.analysis.editing.required import complete, complete_node
from storyd.analysis.editing.scanner import Value
from storyd.analysis.spec.annotations import anchor_offsets, read_notes
from storyd.analysis.spec.issues import Issue
from storyd.services.editing.files import EditorFiles, mockup_name
from storyd.services.editing.notes import annotations_path
from storyd.services.mockup.files import ANNOTATIONS_FILE, notes_text, refusal
from storyd_shared.errors import StorydError


@frozen
class Fix:
    title: str
    edits: list[Edit]
    is_preferred: bool = False


def fixes(files: EditorFiles, path: str, issue: Issue) -> Iterator[Fix]:
    draft = files.draft(path)
    value = draft.root.nearest(issue.path)
    key = value.key if issue.on_key else None
    if issue.suggestion is not None and not (key and value.parent and value.parent.get(issue.suggestion)):
        replacement = quoted(issue.suggestion)
        yield Fix(f"Change to {replacement}", [Edit(*(key or value.extent), replacement)], is_preferred=True)
    if issue.code in ("option-missing", "spec-invalid"):
        names, edits = _additions(draft, files.finder(), value)
        noun = "prop" if issue.code == "option-missing" else "key"
        if len(names) > 1:
            noun += "s"
        if edits:
            yield Fix(f"Add the missing {noun}: {', '.join(names)}", edits, is_preferred=True)
    elif issue.code != "limit-exceeded" and (key or (value.key and issue.code == "slot-unknown")):
        yield Fix(f"Remove {quoted(value.step)}", [remove_member(draft, value)])


def _additions(draft: Draft, finder: ShapeFinder, value: Value) -> tuple[list[str], list[Edit]]:
    if value.parent and value.step == "options" and role_of(value.parent) == "node":
        value = value.parent
    return complete_node(draft, finder, value) if role_of(value) == "node" else complete(draft, finder, value)


def rename(files: EditorFiles, path: str, name: Name, new: str) -> dict[str, list[Edit]]:
    """Gives the edits of a rename, by file."""
    draft = files.draft(path)
    try:
        edits = {path: rename_edits(draft, name, new)}
    except SourceError as error:
        raise StorydError(error.code, error.message) from None
    if name.kind != "fixture" and not has_namesake(draft, name) and (text := _annotations_text(files, path)):
        anchors = anchor_offsets(text, "block" if name.kind == "node" else "page", name.text)
        edits[annotations_path(path)] = [Edit(start, end, quoted(new)) for start, end in anchors]
    return {file: listed for file, listed in edits.items() if listed}


def _annotations_text(files: EditorFiles, spec_path: str) -> str | None:
    """Reads annotations.json. Raises if that fails, since a rename would then orphan its notes."""
    mockup, unsaved = mockup_name(spec_path), files.unsaved(annotations_path(spec_path))
    try:
        text = unsaved.text if unsaved else notes_text(files.snapshot, mockup)
        if text is not None:
            read_notes(text)
    except SourceError as error:
        raise refusal(files.snapshot, mockup, ANNOTATIONS_FILE, error) from None
    return text
