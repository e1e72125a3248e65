"""Gives each project its own state, also after it was moved or copied, or another project took its place.

A project's state is a folder that is named after the project's path. A record in that folder says which project it
belongs to. Where the record and the project disagree, the state folders are put right first. None is ever deleted.
"""

import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import orjson
from attrs import evolve, frozen

from storyd.workspace.atomic import SCRATCH, replace_file, scratch_folder
from storyd.workspace.identity import folder_identity, text_key
from storyd.workspace.system import try_to_lock_folder
from storyd_shared.real_paths import real_path

OWNER_FILE = "owner-v1.json"
_TOKEN_FILE = "project-token"
_POLL_SECONDS = 0.002
_REMOTE_URL = re.compile(r"^\s*url\s*=\s*(.+)$", re.MULTILINE)


@frozen
class Owner:
    """The project that a state folder belongs to.

    `identity` recognises its folder after a rename. `token` is also kept in the project, and so recognises it on
    another disk. `remote` recognises a fresh clone. Names inside the state are made from paths below `first_root`.
    """

    root: str
    first_root: str
    identity: str | None
    token: str | None
    remote: str | None


def claim_state(projects: Path, root: str) -> Owner:
    """Makes the folder of `projects` that is named after `root` hold that project's state. Raises an OSError."""
    folder, identity = projects / text_key(root), folder_identity(root)
    owner = _read_owner(folder)
    if owner is not None and (owner.root, owner.identity) == (root, identity) and not _has_other_token(owner):
        return owner
    with sole_use_of(projects):
        newcomer = Owner(root, root, identity, _read_token(root), _remote_key(root))
        owner = evolve(_bring_state(projects, folder, newcomer), root=root, identity=identity, remote=newcomer.remote)
        # On a full disk the state can still be read, and the next call tries again.
        with suppress(OSError):
            _write_owner(folder, owner)
    return owner


def leave_token(projects: Path, root: str) -> None:
    """Leaves a token in the project's scratch folder, by which its state is found after a move to another disk."""
    # A project that cannot be written is still recognised after a rename.
    with suppress(OSError):
        owner = claim_state(projects, root)
        if owner.token is not None and owner.token == _read_token(root):
            return
        with sole_use_of(projects):
            token, scratch = os.urandom(16).hex(), scratch_folder(root)
            replace_file(str(scratch / _TOKEN_FILE), token.encode(), scratch / f"{_TOKEN_FILE}.staged", durable=False)
            _write_owner(projects / text_key(root), evolve(owner, token=token, remote=_remote_key(root)))


@contextmanager
def sole_use_of(folder: Path) -> Iterator[None]:
    """Holds a folder of the state for a moment, against all threads and processes."""
    while True:
        with try_to_lock_folder(str(folder)) as is_ours:
            if is_ours:
                yield
                return
        time.sleep(_POLL_SECONDS)


def _bring_state(projects: Path, folder: Path, newcomer: Owner) -> Owner:
    """Puts the newcomer's state at `folder`, and gives the record that came with it."""
    present = _read_owner(folder)
    if present is not None and _is_same_project(present, newcomer):
        return present
    if (owner := _bring_from_elsewhere(projects, folder, newcomer)) is not None:
        return owner
    if present is None:
        # State that has no record goes by its path alone.
        folder.mkdir(mode=0o700, exist_ok=True)
    elif present.remote is not None and present.remote == newcomer.remote:
        return _copy_state(_set_aside(folder), present, folder)
    else:
        _set_aside(folder)
        folder.mkdir(mode=0o700)
    return evolve(newcomer, token=None)


def _bring_from_elsewhere(projects: Path, folder: Path, newcomer: Owner) -> Owner | None:
    """Fetches the state that the newcomer had at an earlier path. Gives None if it had none."""
    others = {other: owner for other in projects.iterdir() if other != folder and (owner := _read_owner(other))}
    for other, owner in others.items():
        if newcomer.identity is not None and owner.identity == newcomer.identity:
            return _take_renamed(other, owner, folder)
    for other, owner in others.items():
        if newcomer.token is not None and owner.token == newcomer.token and _read_token(owner.root) != owner.token:
            # This may be a copy whose original has moved too, so the original's state stays for it to find.
            _set_aside(folder)
            return _copy_state(other, owner, folder)
    return None


def _is_same_project(owner: Owner, newcomer: Owner) -> bool:
    """Compares a project with the one that was last seen at its path."""
    if owner.token is not None and owner.token == newcomer.token:
        return True
    return owner.identity == newcomer.identity and not _has_other_token(owner)


def _has_other_token(owner: Owner) -> bool:
    """Tells two projects apart on a file system that gives their folders no identity."""
    if owner.identity is not None or owner.token is None:
        return False
    return _read_token(owner.root) not in (None, owner.token)


def _take_renamed(source: Path, owner: Owner, folder: Path) -> Owner:
    _set_aside(folder)
    if _is_still_at_its_path(owner):
        # One folder that is mounted at two paths has a state for each, or they would take turns at losing it.
        return _copy_state(source, owner, folder)
    source.rename(folder)
    return owner


def _is_still_at_its_path(owner: Owner) -> bool:
    try:
        return real_path(owner.root) == owner.root and folder_identity(owner.root) == owner.identity
    except OSError:
        return False


def _set_aside(folder: Path) -> Path:
    """Frees a state folder's name. Its project still finds it, by its record."""
    aside = folder.with_name(f"{folder.name}-{os.urandom(4).hex()}")
    with suppress(FileNotFoundError):
        folder.rename(aside)
    return aside


def _copy_state(source: Path, owner: Owner, folder: Path) -> Owner:
    staged = folder.with_suffix(".staged")
    shutil.rmtree(staged, ignore_errors=True)
    # The viewer's secret opens one project only.
    shutil.copytree(source, staged, ignore=shutil.ignore_patterns(OWNER_FILE, "web-*"))
    staged.rename(folder)
    return evolve(owner, token=None)


def _read_owner(folder: Path) -> Owner | None:
    try:
        fields = orjson.loads((folder / OWNER_FILE).read_bytes())
        root, first_root = (os.fsdecode(bytes.fromhex(fields[name])) for name in ("root", "firstRoot"))
        return Owner(root, first_root, fields["identity"], fields["token"], fields["remote"])
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _write_owner(folder: Path, owner: Owner) -> None:
    fields = {
        # In hexadecimal, since a path need not be UTF-8.
        "root": os.fsencode(owner.root).hex(),
        "firstRoot": os.fsencode(owner.first_root).hex(),
        "identity": owner.identity,
        "token": owner.token,
        "remote": owner.remote,
    }
    replace_file(str(folder / OWNER_FILE), orjson.dumps(fields), folder / "owner.staged")


def _read_token(root: str) -> str | None:
    path = Path(root, SCRATCH, _TOKEN_FILE)
    with suppress(OSError, ValueError):
        if path.is_file():
            return path.read_text()
    return None


def _remote_key(root: str) -> str | None:
    """Gives a hash of the address that the project was cloned from, which may hold a password."""
    for folder in (Path(root), *Path(root).parents):
        config = folder / ".git" / "config"
        with suppress(OSError):
            if config.is_file():
                url = _REMOTE_URL.search(config.read_text(errors="replace"))
                return text_key(url[1].strip().removesuffix(".git")) if url else None
    return None
