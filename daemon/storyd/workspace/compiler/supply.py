"""Finds or fetches the one build of the compiler whose protocol storyd speaks."""

import contextlib
import hashlib
import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from storyd.workspace.cache import cache_folder
from storyd.workspace.caller import Caller
from storyd_shared.errors import StorydError
from storyd_shared.real_paths import real_path

VERSION = "7.1.2"

# SHA-256 over the name and content of the binary and of each library file, in order of name.
_CHECKSUMS = {
    "darwin-arm64": "79b1014018f30f5343cb1f1af8cf33122e8e938dd3877f08815e97b4fcc26ce6",
    "darwin-x64": "1d8e11510b26de5897c5003a2e78c48923607afd42931073abef299e80f7e2f6",
    "linux-arm64": "8384d3edee4f3aeda1c1f383637e5709fe6dda1dafa4b7d1c73b4a8ffc7339bd",
    "linux-x64": "bcbc2a8c46a3475b2d4684498d1d32b9864aca00b8741d2ab7868813efe1b79a",
    "win32-arm64": "44af34b0c0525513a58d46453ed94790f67397e71cdf4e70bbd23b9107781c60",
    "win32-x64": "9189071486cf4f126ad1b192c3fcb4b844c6953a32c43c10cff35ae6c588f61c",
}
_PROCESSORS = {"x86_64": "x64", "AMD64": "x64", "aarch64": "arm64", "ARM64": "arm64"}
_BINARY = "tsc.exe" if sys.platform == "win32" else "tsc"
_VERIFIED = "verified"


def _system() -> str:
    return f"{sys.platform}-{_PROCESSORS.get(platform.machine(), platform.machine())}"


def _cached_folder() -> Path:
    return cache_folder() / f"typescript-{VERSION}-{_system()}"


def was_fetched() -> bool:
    return _cached_folder().is_dir()


def find_compiler(root: str, caller: Caller) -> Path:
    """The verified binary: from the user's cache, from the project, or else fetched into that cache."""
    system, cached = _system(), _cached_folder()
    if system not in _CHECKSUMS:
        raise StorydError("compiler-unavailable", f"storyd has no TypeScript compiler for {system}.")
    package = f"@typescript/typescript-{system}"
    if _is_intact(cached, _CHECKSUMS[system]):
        return cached / _BINARY
    for folder in _project_copies(Path(root), package):
        if _checksum(folder) == _CHECKSUMS[system]:
            return folder / _BINARY
    caller.report(f"Fetching TypeScript {VERSION}, once")
    try:
        _fetch(package, _CHECKSUMS[system], cached, root, caller)
    except (StorydError, OSError) as error:
        remedy = (
            f"To supply it offline, add {package}@{VERSION} to the project, "
            f"or copy the files of that package's `lib` folder into {cached}."
        )
        message = f"TypeScript {VERSION} could not be fetched. {str(error).rstrip('.')}. {remedy}"
        raise StorydError("compiler-unavailable", message) from None
    return cached / _BINARY


def _project_copies(root: Path, package: str) -> Iterator[Path]:
    for parent in (root, *root.parents):
        # pnpm keeps the binary beside the real folder of the `typescript` package.
        beside = Path(real_path(parent / "node_modules/typescript")).parent
        for modules in dict.fromkeys([parent / "node_modules", beside]):
            if os.path.isfile(modules / package / "lib" / _BINARY):
                yield (modules / package / "lib").resolve()


def _is_needed(name: str) -> bool:
    return name == _BINARY or name.endswith(".d.ts")


def _checksum(folder: Path) -> str | None:
    checksum = hashlib.sha256()
    try:
        for name in sorted(filter(_is_needed, os.listdir(folder))):
            checksum.update(name.encode())
            with open(folder / name, "rb") as file:
                hashlib.file_digest(file, lambda: checksum)
    except OSError:
        return None
    return checksum.hexdigest()


def _is_intact(cached: Path, checksum: str) -> bool:
    """Reads every file only if their sizes or times differ from when that was last done."""
    try:
        files = {entry.name: entry.stat() for entry in os.scandir(cached) if _is_needed(entry.name)}
    except OSError:
        return False
    stamp = repr(sorted((name, file.st_size, file.st_mtime_ns) for name, file in files.items())).encode()
    if not os.access(cached / _BINARY, os.X_OK):
        return False
    with contextlib.suppress(OSError):
        if (cached / _VERIFIED).read_bytes() == stamp:
            return True
    if _checksum(cached) != checksum:
        return False
    with contextlib.suppress(OSError):
        (cached / _VERIFIED).write_bytes(stamp)
    return True


def _fetch(package: str, checksum: str, destination: Path, root: str, caller: Caller) -> None:
    from storyd.workspace.package_managers import fetch_package

    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
        installed = fetch_package(package, VERSION, Path(scratch), root, caller)
        unpacked = Path(scratch, "lib")
        unpacked.mkdir()
        for name in filter(_is_needed, os.listdir(installed / "lib")):
            shutil.copyfile(installed / "lib" / name, unpacked / name)
        if _checksum(unpacked) != checksum:
            raise StorydError("compiler-unavailable", "The download does not have the expected checksum.")
        (unpacked / _BINARY).chmod(0o755)
        # Another daemon may have finished first, or may finish at any moment.
        if os.path.lexists(destination) and not _is_intact(destination, checksum):
            with contextlib.suppress(FileNotFoundError):
                destination.rename(Path(scratch, "damaged"))
        try:
            unpacked.rename(destination)
        except OSError:
            if not _is_intact(destination, checksum):
                raise
