"""The command that starts a project's Storybook dev server."""

import sys

from attrs import frozen

from storyd.analysis.package_json import json_members
from storyd.workspace import disk
from storyd.workspace.packages import installed_folders, module_folders
from storyd.workspace.pnp import pnp_top
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot
from storyd_shared import filepath

_ANGULAR_BUILDER = "@storybook/angular:start-storybook"
# npm, pnpm and Yarn make the first on Windows, and Bun the second.
_SHIM_ENDINGS = (".cmd", ".exe") if sys.platform == "win32" else ("",)
_RUN_PROGRAM = filepath.normpath(f"{__file__}/../run_program.mjs")


@frozen
class Launch:
    words: tuple[str, ...]
    cwd: str
    config_dir: str

    def on_port(self, port: int) -> list[str]:
        return [*self.words, "--host", "127.0.0.1", "--port", str(port)]


def storybook_launch(snapshot: Snapshot) -> Launch | None:
    """None if Storybook is not installed."""
    folder = config_dir(snapshot)
    if angular := _angular_target(snapshot, folder):
        workspace, target = angular
        if ng := _program(snapshot, workspace, "@angular/cli", "ng"):
            return Launch((*ng, "run", target, "--ci"), workspace, folder)
    storybook = _program(snapshot, snapshot.root, "storybook", "storybook")
    if storybook is None:
        return None
    quiet = ("--ci", "--no-version-updates", "--disable-telemetry")
    return Launch((*storybook, "dev", "--config-dir", folder, "--exact-port", *quiet), snapshot.root, folder)


def _program(snapshot: Snapshot, folder: str, package: str, name: str) -> tuple[str, ...] | None:
    if pnp_top(snapshot) is not None:
        return ("node", _RUN_PROGRAM, package, name) if any(installed_folders(snapshot, folder, package)) else None
    for modules in module_folders(snapshot, folder):
        for ending in _SHIM_ENDINGS:
            if disk.is_file(snapshot, shim := f"{modules}/.bin/{name}{ending}"):
                return (shim,)
    return None


def _angular_target(snapshot: Snapshot, storybook_folder: str) -> tuple[str, str] | None:
    """The Angular workspace's folder and the target for this config. `storybook dev` refuses such a project."""
    path = disk.nearest(snapshot, snapshot.root, "angular.json")
    if path is None:
        return None
    workspace = filepath.normpath(f"{path}/..")
    for project_name, project in json_members(disk.json_object(snapshot, path).get("projects")).items():
        targets = json_members(project).get("architect") or json_members(project).get("targets")
        for name, target in json_members(targets).items():
            options = json_members(json_members(target).get("options"))
            folder = disk.resolved(workspace, str(options.get("configDir", ".storybook")))
            if json_members(target).get("builder") == _ANGULAR_BUILDER and folder == storybook_folder:
                return workspace, f"{project_name}:{name}"
    return None
