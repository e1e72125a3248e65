"""Unpacks a Plug'n'Play install into the user's cache, as pnpm would lay it out: each package beside links to its own
dependencies. After another install, only the new packages are unpacked.
"""

import contextlib
import os
import shutil
import time
import zipfile
from pathlib import Path

from storyd.analysis.pnp_state import Locator, PnpState, inline_state, read_state
from storyd.workspace import disk
from storyd.workspace.cache import cache_folder
from storyd.workspace.identity import text_key
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.state import locked
from storyd.workspace.system import link_folder
from storyd_shared import filepath
from storyd_shared.errors import StorydError
from storyd_shared.real_paths import real_path

_NEVER_READ = (".map", ".node", ".wasm", ".exe", ".md")
_SECONDS_KEPT_UNUSED = 14 * 24 * 3600


def unpack(snapshot: Snapshot, top: str, install: str) -> dict[str, str]:
    """Gives the stand-in for each `node_modules`. `install` is a text that changes with each install."""
    home = Path(real_path(cache_folder()), "pnp", text_key(top))
    marker = home / "install"
    try:
        tree = _Tree(home, top, _state(top))
        with locked(str(marker), snapshot.caller):
            if not marker.is_file() or marker.read_text(encoding="utf-8") != install:
                marker.unlink(missing_ok=True)
                tree.make(snapshot)
                marker.write_text(install, encoding="utf-8")
                _prune(home.parent)
        os.utime(home)
    except (OSError, zipfile.BadZipFile) as error:
        snapshot.do_not_keep()
        raise StorydError("write-failed", f"Yarn's packages cannot be unpacked to {home}: {error}.") from None
    # The cache may be cleared at any time.
    disk.digest(snapshot, marker.as_posix())
    return {f"{folder}/node_modules": tree.modules_of_own(folder).as_posix() for folder in tree.own_dependencies()}


def _state(top: str) -> PnpState:
    """These files may be past the size of a tracked read, so the caller tracks their digests."""
    try:
        text = inline_state(Path(top, ".pnp.cjs").read_bytes()) or Path(top, ".pnp.data.json").read_bytes()
        return read_state(text)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        message = f"{top}/.pnp.cjs has no table of packages that storyd can read. Run `yarn install` with Yarn 4."
        raise StorydError("file-unreadable", message) from None


class _Tree:
    def __init__(self, home: Path, top: str, state: PnpState) -> None:
        self._home = home
        self._top = top
        # In a copy of an old commit, the table is a link to the checkout's, and so are the zip files that it names.
        self._table_folder = os.path.dirname(real_path(f"{top}/.pnp.cjs"))
        self._state = state

    def own_dependencies(self) -> dict[str, dict[str, Locator]]:
        """By folder. A workspace with peers is listed once for each of its users, and the first of those counts."""
        found: dict[str, dict[str, Locator]] = {}
        for package in self._state.packages.values():
            if package.is_own:
                folder = disk.resolved(self._top, package.location)
                found[folder] = package.dependencies | found.get(folder, {})
        return found

    def modules_of_own(self, folder: str) -> Path:
        return self._home / "own" / text_key(folder) / "node_modules"

    def make(self, snapshot: Snapshot) -> None:
        copies = self._used_copies()
        for number, locator in enumerate(copies, 1):
            snapshot.caller.check()
            if not self._folder(locator).exists():
                snapshot.caller.report(f"Unpacking Yarn's packages: {number} of {len(copies)}")
                self._copy(locator)
        wanted = {self._modules_of(locator).parent.name for locator in copies}
        for folder in (self._home / "packages").glob("*"):
            if folder.name not in (*wanted, "node_modules"):
                shutil.rmtree(folder)
        for locator in copies:
            self._link(self._modules_of(locator), self._state.packages[locator].dependencies, beside=locator.name)
        self._link(self._home / "packages/node_modules", self._state.fallbacks)
        for own, dependencies in self.own_dependencies().items():
            self._link(self.modules_of_own(own), dependencies)

    def _used_copies(self) -> list[Locator]:
        """A package with peers is also listed without them, and nothing uses that one."""
        packages = self._state.packages
        used = {
            dependency
            for locator, package in packages.items()
            for dependency in package.dependencies.values()
            if dependency != locator
        }
        return [locator for locator, package in packages.items() if locator in used and not package.is_own]

    def _modules_of(self, locator: Locator) -> Path:
        key = text_key(f"{locator.reference} {self._state.packages[locator].location}")
        return self._home / "packages" / key[:12] / "node_modules"

    def _folder(self, locator: Locator) -> Path:
        package = self._state.packages[locator]
        if package.is_own:
            return Path(disk.resolved(self._top, package.location))
        return self._modules_of(locator) / locator.name

    def _copy(self, locator: Locator) -> None:
        """A package for another platform, or one that is not fetched yet, is listed but absent."""
        source = disk.resolved(self._table_folder, self._state.packages[locator].location)
        archive, is_zipped, inside = source.partition(".zip/")
        staged = self._home / "staged"
        shutil.rmtree(staged, ignore_errors=True)
        if is_zipped and os.path.isfile(f"{archive}.zip"):
            with zipfile.ZipFile(f"{archive}.zip") as zipped:
                members = [item for item in zipped.infolist() if _is_read(item.filename, item.file_size)]
                zipped.extractall(staged, members)
            staged /= filepath.normpath(inside)
        elif "/node_modules/" in source and os.path.isdir(source):
            shutil.copytree(source, staged, symlinks=True, ignore=_unread_files)
        if staged.is_dir():
            self._folder(locator).parent.mkdir(parents=True, exist_ok=True)
            staged.rename(self._folder(locator))

    def _link(self, modules: Path, dependencies: dict[str, Locator], beside: str | None = None) -> None:
        """Leaves in `modules` only these links, and the package that is `beside` them."""
        modules.mkdir(parents=True, exist_ok=True)
        for entry in (*modules.glob("[!@]*"), *modules.glob("@*/*")):
            if entry.relative_to(modules).as_posix() != beside:
                entry.unlink()
        for name, locator in dependencies.items():
            if name != beside and locator in self._state.packages and self._folder(locator).is_dir():
                (modules / name).parent.mkdir(exist_ok=True)
                link_folder(str(self._folder(locator)), str(modules / name))


def _is_read(name: str, size: int) -> bool:
    return size <= disk.MAX_FILE_BYTES and not name.endswith(_NEVER_READ)


def _unread_files(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if not _is_read(name, os.lstat(f"{folder}/{name}").st_size)]


def _prune(trees: Path) -> None:
    with contextlib.suppress(OSError):
        for tree in trees.iterdir():
            if time.time() - tree.stat().st_mtime > _SECONDS_KEPT_UNUSED:
                shutil.rmtree(tree)
