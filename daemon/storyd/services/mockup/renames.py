"""Finds a mockup's history folder, also after the mockup was renamed or `mockupsDir` was moved.

A history folder is named after its mockup's path, and has a label that recognises the mockup's folder. Where a label
and a mockup disagree, all the project's histories are sorted out at once, since two mockups may have swapped names.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import orjson
from attrs import asdict, frozen

from storyd.analysis.spec.document import MAX_BYTES, digest_of
from storyd.services.mockup.files import SPEC_FILE
from storyd.services.mockup.versions import versions_in
from storyd.workspace.atomic import replace_file
from storyd.workspace.identity import folder_identity
from storyd.workspace.owners import sole_use_of
from storyd.workspace.state import ProjectState

_HISTORIES = "mockup-history-v1"
_LABEL_FILE = "mockup.json"


@frozen
class _Label:
    """A mockup's name, and the identities of its folder and of the mockups folder around it."""

    name: str
    identity: str | None
    parent_identity: str | None


def history_folder(state: ProjectState, mockup_folder: str) -> Path:
    """Gives the folder with a mockup's versions, which is made when the mockup first exists. Raises an OSError."""
    histories = state.folder(_HISTORIES)
    folder = histories / state.key(mockup_folder)
    label = _label_now(mockup_folder)
    if label is None or label != _stored_label(folder):
        with sole_use_of(histories):
            _sort_out(state, histories, os.path.dirname(mockup_folder))
    return folder


def _sort_out(state: ProjectState, histories: Path, mockups_dir: str) -> None:
    try:
        names = os.listdir(mockups_dir)
    except (FileNotFoundError, NotADirectoryError):
        return

    def place_of(name: str) -> Path:
        return histories / state.key(f"{mockups_dir}/{name}")

    present = {place_of(name): label for name in names if (label := _label_now(f"{mockups_dir}/{name}"))}
    names_by_identity = {label.identity: label.name for label in present.values() if label.identity}
    owners = _owners_of(histories, names_by_identity, folder_identity(mockups_dir))
    _move_all({folder: place_of(name) for folder, name in owners.items() if folder != place_of(name)})
    _label_all(histories, present, mockups_dir)


def _owners_of(histories: Path, names_by_identity: dict[str, str], parent_identity: str | None) -> dict[Path, str]:
    """Gives the present name of each history's mockup, for those of one mockups folder."""
    owners = {}
    for folder in histories.iterdir():
        label = _stored_label(folder)
        if label is None or label.identity is None:
            continue
        if label.identity in names_by_identity:
            owners[folder] = names_by_identity[label.identity]
        elif label.parent_identity == parent_identity:
            # The history of a deleted mockup goes along with the mockups folder.
            owners[folder] = label.name
    return owners


def _label_all(histories: Path, present: dict[Path, _Label], mockups_dir: str) -> None:
    """Gives each present mockup a history folder with its label."""
    unlabelled = {place: label for place, label in present.items() if label != _stored_label(place)}
    ownerless = _ownerless_by_last_digest(histories, set(present)) if unlabelled else {}
    for place, label in unlabelled.items():
        place.mkdir(mode=0o700, exist_ok=True)
        if ownerless and not versions_in(place):
            _copy_by_content(f"{mockups_dir}/{label.name}/{SPEC_FILE}", ownerless, place)
        # On a full disk the history can still be read, and the next call tries again.
        with suppress(OSError):
            staged = place / "label.staged"
            replace_file(str(place / _LABEL_FILE), orjson.dumps(asdict(label)), staged, durable=False)


def _move_all(moves: dict[Path, Path]) -> None:
    """Frees every old name first. A folder that a crash leaves in between is found again by its label."""
    in_between = {
        source.rename(source.with_name(f"moving-{os.urandom(8).hex()}")): target for source, target in moves.items()
    }
    for source, target in in_between.items():
        if target.exists():
            _append_versions(source, target)
            shutil.rmtree(source)
        else:
            source.rename(target)


def _append_versions(source: Path, target: Path) -> None:
    """Keeps both histories of a mockup that took the name of a deleted one. Its own versions are the newer."""
    last_number = max((version.number for version in versions_in(target)), default=0)
    for number, version in enumerate(reversed(versions_in(source)), start=last_number + 1):
        (source / version.file_name).rename(target / version._replace(number=number).file_name)


def _ownerless_by_last_digest(histories: Path, owned: set[Path]) -> dict[str, Path]:
    last_versions = [
        (versions[0], folder)
        for folder in histories.iterdir()
        if folder not in owned and (versions := versions_in(folder))
    ]
    # Of two that end alike, the longer has already been copied from the shorter.
    return {version.digest: folder for version, folder in sorted(last_versions)}


def _copy_by_content(spec_path: str, ownerless: dict[str, Path], place: Path) -> None:
    """Follows a rename that made new files, as git's do. Equal content is no proof, so the original stays."""
    try:
        with open(spec_path, "rb") as file:
            source = ownerless.get(digest_of(file.read(MAX_BYTES)))
    except OSError:
        return
    if source is not None:
        for version in versions_in(source):
            shutil.copyfile(source / version.file_name, place / version.file_name)


def _label_now(mockup_folder: str) -> _Label | None:
    """Gives None unless the folder holds a spec."""
    parent, name = os.path.split(mockup_folder)
    if os.path.islink(mockup_folder) or not os.path.isfile(f"{mockup_folder}/{SPEC_FILE}"):
        return None
    try:
        # A name that is not UTF-8 is no valid name, so no tool will ask for it.
        return _Label(name.encode(errors="replace").decode(), folder_identity(mockup_folder), folder_identity(parent))
    except FileNotFoundError:
        return None


def _stored_label(folder: Path) -> _Label | None:
    try:
        return _Label(**orjson.loads((folder / _LABEL_FILE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
