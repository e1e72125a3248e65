"""Where mockups are, and what their files hold. No name and no link leads out of a mockup's folder."""

import os
from typing import Any

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.spec.annotations import Note, read_notes
from storyd.analysis.spec.document import Document, parse_document
from storyd.analysis.spec.envelope import NAME, NAME_RULE
from storyd.analysis.spec.issues import quote
from storyd.analysis.suggest import closest, did_you_mean
from storyd.workspace import disk
from storyd.workspace.settings import settings, shown_path
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared.errors import StorydError

SPEC_FILE, ANNOTATIONS_FILE = "spec.json", "annotations.json"

REWRITE = "Write the spec anew, or restore a version."

UNREACHABLE = f'The tools cannot reach this mockup. Rename its folder: {NAME_RULE}, and not "schema".'

_LINK_MESSAGE = "It is a symbolic link, and storyd follows none inside the mockups folder. Put the real one there."


def is_valid_name(name: str) -> bool:
    return NAME.fullmatch(name) is not None and name != "schema"


def parse_name(name: str) -> str:
    if not is_valid_name(name):
        rule = f'A name is made of {NAME_RULE}; "schema" is reserved.'
        raise StorydError("mockup-name-invalid", f"{quote(name)} cannot be a mockup's name. {rule}")
    return name


def mockups_dir(snapshot: Snapshot) -> str:
    return disk.resolved(snapshot.root, settings(snapshot).mockups_dir)


def file_path(snapshot: Snapshot, name: str, file: str = SPEC_FILE) -> str:
    return f"{mockups_dir(snapshot)}/{name}/{file}"


@query
def mockup_names(snapshot: Snapshot) -> tuple[str, ...]:
    """Every folder that holds a spec, whatever its name."""
    folder = mockups_dir(snapshot)
    names = disk.listing(snapshot, folder).folders
    return tuple(name for name in names if SPEC_FILE in disk.listing(snapshot, f"{folder}/{name}").files)


def linked_folders(snapshot: Snapshot) -> list[str]:
    folder = mockups_dir(snapshot)
    return [name for name in disk.listing(snapshot, folder).links if disk.kind(snapshot, f"{folder}/{name}") != "file"]


def read_file(snapshot: Snapshot, name: str, file: str = SPEC_FILE) -> bytes | None:
    """None if there is no such file. Raises a SourceError for one that cannot or may not be read."""
    path = file_path(snapshot, name, file)
    if name in disk.listing(snapshot, mockups_dir(snapshot)).links:
        raise SourceError("mockup-link", f"The mockup's folder cannot be used. {_LINK_MESSAGE}")
    if file in disk.listing(snapshot, os.path.dirname(path)).links:
        raise SourceError("mockup-link", _LINK_MESSAGE)
    return disk.read_bytes(snapshot, path)


def refusal(snapshot: Snapshot, name: str, file: str, error: SourceError, remedy: str = "") -> StorydError:
    """A file's problem as a tool's error."""
    path = file_path(snapshot, name, file)
    place = error.diagnostic(path).place(shown_path(snapshot, path))
    if error.code == "mockup-link":
        return StorydError(error.code, f"{shown_path(snapshot, path)}: {error.message}")
    if file == ANNOTATIONS_FILE:
        return StorydError(
            "annotations-invalid", f"{place}: {error.message} The file is left as it is: mend it by hand."
        )
    return StorydError("spec-unreadable", f"{place}: {error.message} {remedy}".rstrip())


def spec_bytes(snapshot: Snapshot, name: str) -> bytes | None:
    try:
        return read_file(snapshot, name)
    except SourceError as error:
        raise refusal(snapshot, name, SPEC_FILE, error) from None


def existing_spec(snapshot: Snapshot, name: str) -> bytes:
    content = spec_bytes(snapshot, name)
    if content is None:
        raise no_such_mockup(snapshot, name)
    return content


def no_such_mockup(snapshot: Snapshot, name: str) -> StorydError:
    names = mockup_names(snapshot)
    hint = did_you_mean(closest(name, names)) or f" There are: {', '.join(names[:30]) or 'none yet'}."
    return StorydError("mockup-unknown", f"There is no mockup {quote(name)}.{hint}")


def parse_bytes(content: bytes) -> Document:
    return parse_document(disk.decode(content, strict=True))


def present_document(snapshot: Snapshot, name: str, content: bytes | None) -> Document:
    """Reads the spec that is about to be changed. Raises a StorydError if it is missing or broken."""
    if content is None:
        raise no_such_mockup(snapshot, name)
    try:
        return parse_bytes(content)
    except SourceError as error:
        raise refusal(snapshot, name, SPEC_FILE, error, REWRITE) from None


@query
def saved_spec(snapshot: Snapshot, name: str) -> Any:
    """None unless the file holds JSON with a list of pages."""
    try:
        return usable_spec(read_file(snapshot, name) or b"")
    except SourceError:
        return None


def usable_spec(content: bytes) -> Any:
    try:
        spec = parse_bytes(content).value
    except SourceError:
        return None
    return spec if isinstance(spec, dict) and isinstance(spec.get("pages"), list) else None


def notes_text(snapshot: Snapshot, name: str) -> str | None:
    content = read_file(snapshot, name, ANNOTATIONS_FILE)
    return None if content is None else disk.decode(content, strict=True)


@query
def saved_notes(snapshot: Snapshot, name: str) -> list[Note] | SourceError:
    try:
        text = notes_text(snapshot, name)
        return [] if text is None else read_notes(text)
    except SourceError as error:
        return error


def readable_notes(snapshot: Snapshot, name: str) -> list[Note]:
    notes = saved_notes(snapshot, name)
    if isinstance(notes, SourceError):
        raise refusal(snapshot, name, ANNOTATIONS_FILE, notes)
    return notes
