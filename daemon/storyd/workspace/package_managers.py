"""Which package manager a project uses, and how to have it fetch one package through the team's registry."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.json_text import parse_jsonc
from storyd.analysis.package_json import json_members
from storyd.workspace import disk
from storyd.workspace.caller import Caller
from storyd.workspace.child import run_child
from storyd.workspace.environment import users_environment
from storyd_shared.errors import StorydError

_FETCH_SECONDS = 180
_MOST_LINES_QUOTED = 3
_COMPLAINT = re.compile(r"error|ERR|YN0(?!000)", re.IGNORECASE)
_NPMRC_FILE_SETTING = re.compile(r"^(\S*(?:cafile|certfile|keyfile)\s*=\s*)(?=[.\w])(?!\w:)", re.MULTILINE)
_YARN_NETWORK_SETTING = re.compile(r"npm[A-Z].*|https?[A-Z].*|enableStrictSsl|unsafeHttpWhitelist|networkSettings")
_PNPM_NETWORK_SETTING = re.compile(r"registry|registries|(https?|no)?[pP]roxy|strictSsl")
# These take the place of flags, on which Yarn 1 and later Yarns do not agree.
_PLAIN_INSTALL = {
    "npm_config_ignore_scripts": "true",
    "npm_config_audit": "false",
    "npm_config_update_notifier": "false",
    "YARN_ENABLE_SCRIPTS": "false",
    "YARN_ENABLE_IMMUTABLE_INSTALLS": "false",
    "YARN_ENABLE_TELEMETRY": "false",
    "YARN_NODE_LINKER": "node-modules",
    "COREPACK_ENABLE_DOWNLOAD_PROMPT": "0",
}


class Manager(StrEnum):
    NPM = "npm"
    PNPM = "pnpm"
    YARN = "yarn"
    BUN = "bun"


_LOCK_FILES = {
    "pnpm-lock.yaml": Manager.PNPM,
    "yarn.lock": Manager.YARN,
    "bun.lock": Manager.BUN,
    "bun.lockb": Manager.BUN,
    "package-lock.json": Manager.NPM,
    "pnpm-workspace.yaml": Manager.PNPM,
    ".yarnrc.yml": Manager.YARN,
}


def manager_of(project: str) -> Manager | None:
    """The one that the nearest package.json names, or that wrote the nearest lock file."""
    for folder in _folders_of(project):
        manifest = _manifest(folder)
        engine = json_members(manifest.get("devEngines")).get("packageManager")
        first_engine = engine[0] if isinstance(engine, list) and engine else engine
        named = str(manifest.get("packageManager") or json_members(first_engine).get("name")).partition("@")[0]
        if named in list(Manager):
            return Manager(named)
        for name, manager in _LOCK_FILES.items():
            if (folder / name).exists():
                return manager
    return None


def fetch_package(name: str, version: str, scratch: Path, project: str, caller: Caller) -> Path:
    """Installs a package in an empty folder, and runs none of its scripts. Gives the package's folder.

    Outside the project, its engines, hooks and workspaces have no say. A trusted one lends its registry settings.
    """
    environment = users_environment() | _PLAIN_INSTALL
    choices = filter(None, (manager_of(project), *Manager))
    manager = next((item for item in choices if shutil.which(item, path=environment["PATH"])), None)
    if manager is None:
        raise StorydError("program-missing", "None of npm, pnpm, Yarn and Bun is on the PATH.")
    manifest: dict[str, object] = {"private": True, "dependencies": {name: version}}
    folders = list(_folders_of(project)) if caller.trusted else []
    # Corepack goes by this, and would otherwise start Yarn 1.
    pins = (str(_manifest(folder).get("packageManager")) for folder in folders)
    if pin := next((pin for pin in pins if pin.startswith(f"{manager}@")), None):
        manifest["packageManager"] = pin
    # The lock file tells Yarn that this folder is a project by itself.
    files = {"package.json": json.dumps(manifest), "yarn.lock": ""} | _registry_files(folders[::-1])
    if manager != Manager.YARN:
        del files["yarn.lock"]
    for file, text in files.items():
        (scratch / file).write_text(text, encoding="utf-8")
    result = run_child([manager, "install"], caller, cwd=str(scratch), seconds=_FETCH_SECONDS, env=environment)
    installed = scratch / "node_modules" / name
    if not installed.is_dir():
        raise StorydError("program-missing", f"{manager} said: {_complaints(result.stderr + result.stdout)}")
    return installed


def _complaints(output: bytes) -> str:
    lines = [line.strip() for line in output.decode(errors="replace").splitlines() if line.strip()]
    complaints = [line for line in lines if _COMPLAINT.search(line)] or lines
    return " ".join(complaints[:_MOST_LINES_QUOTED])[:400] or "nothing."


def _folders_of(project: str) -> Iterator[Path]:
    """The project's folder and those above it, to the top of its repository."""
    for folder in map(Path, disk.ancestors(project)):
        yield folder
        if os.path.lexists(folder / ".git"):
            return


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""


def _manifest(folder: Path) -> dict[str, object]:
    try:
        return json_members(parse_jsonc(_text(folder / "package.json") or "{}"))
    except SourceError:
        return {}


def _yaml_members(path: Path) -> dict[str, object]:
    import yaml

    try:
        return json_members(yaml.safe_load(_text(path)))
    except yaml.YAMLError:
        raise StorydError("yaml-syntax", f"{path} is not valid YAML.") from None


def _registry_files(folders: list[Path]) -> dict[str, str]:
    """Joins each manager's settings, with later folders winning. Paths in them are made to work from anywhere."""
    npmrc, yarnrc, bunfig = "", "", ""
    yarn: dict[str, object] = {}
    pnpm: dict[str, object] = {}
    for folder in folders:
        parts = _NPMRC_FILE_SETTING.split(_text(folder / ".npmrc"))
        parts[1::2] = [f"{setting}{folder.as_posix()}/" for setting in parts[1::2]]
        npmrc += "".join(parts) + "\n"
        yarnrc += _text(folder / ".yarnrc") + "\n"
        bunfig = _text(folder / "bunfig.toml") or bunfig
        for key, value in _yaml_members(folder / ".yarnrc.yml").items():
            if key == "yarnPath" or _YARN_NETWORK_SETTING.fullmatch(key):
                is_relative_path = key.endswith("Path") and not str(value).startswith("$")
                yarn[key] = str(folder / str(value)) if is_relative_path else value
        for key, value in _yaml_members(folder / "pnpm-workspace.yaml").items():
            if _PNPM_NETWORK_SETTING.fullmatch(key):
                pnpm[key] = value
    # JSON is YAML too, but Yarn 1 finds `yarnPath` only on a line of its own.
    as_yaml = "".join(f"{key}: {json.dumps(value)}\n" for key, value in yarn.items())
    files = {".npmrc": npmrc, ".yarnrc": yarnrc, "bunfig.toml": bunfig, ".yarnrc.yml": as_yaml}
    return {name: text for name, text in files.items() if text.strip()} | {"pnpm-workspace.yaml": json.dumps(pnpm)}
