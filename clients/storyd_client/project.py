"""Which project a command is about."""

import json
import os

from storyd_shared import filepath
from storyd_shared.errors import StorydError
from storyd_shared.project import DEFAULT_CONFIG_DIR, SETTINGS_FILE, Project
from storyd_shared.real_paths import real_path

_MOST_NAMED = 10


def find_project(cwd: str, config_dir: str | None = None) -> Project:
    start = real_path(cwd)
    if not os.path.isdir(start):
        raise StorydError("project-missing", f"There is no folder {cwd}.")
    if start.encode(errors="replace").decode() != start:
        raise StorydError("file-unreadable", "The path of this folder is not UTF-8, so Node cannot open it. Rename it.")
    folders = [start]
    while folders[-1] != os.path.dirname(folders[-1]):
        folders.append(os.path.dirname(folders[-1]))
    if config_dir is not None:
        return _with_config_dir(folders, config_dir)
    for folder in folders:
        if os.path.isfile(filepath.join(folder, SETTINGS_FILE)) or _has_main(filepath.join(folder, DEFAULT_CONFIG_DIR)):
            return Project(folder)
    if below := _projects_below(start):
        raise StorydError(
            "project-missing",
            f"There is no .storybook/main.* or storyd.json in or above {start}. "
            f"Name one of the projects below it with --cwd: {', '.join(below)}.",
        )
    packages = (folder for folder in folders if "node_modules" not in folder.split("/"))
    if package := next((folder for folder in packages if os.path.isfile(f"{folder}/package.json")), None):
        return Project(package)
    raise StorydError(
        "project-missing",
        f"There is no .storybook/main.*, storyd.json or package.json in or above {start}. "
        "Run storyd inside a project, or name one with --cwd, or its config folder with -c.",
    )


def _projects_below(folder: str) -> list[str]:
    """Where a workspace usually keeps them."""
    import glob

    found = (glob.glob(f"{above}/{DEFAULT_CONFIG_DIR}/main.*", root_dir=folder) for above in ("*", "*/*"))
    projects = {filepath.normpath(f"{main}/../..") for mains in found for main in mains}
    return sorted(project for project in projects if not project.startswith("node_modules"))[:_MOST_NAMED]


def _has_main(folder: str) -> bool:
    # Storybook keeps its own state in ~/.storybook, which is no project.
    try:
        return any(name.startswith("main.") for name in os.listdir(folder))
    except PermissionError as error:
        raise StorydError("file-unreadable", f"{folder} cannot be read: {error.strerror}.") from None
    except OSError:
        return False


def _with_config_dir(folders: list[str], given: str) -> Project:
    for base in folders:
        config_dir = real_path(filepath.join(base, given))
        if os.path.isdir(config_dir):
            # As in Storybook, paths in the index start from where the command runs, or from the package around that.
            packages = (item for item in folders[folders.index(base) :] if os.path.isfile(f"{item}/package.json"))
            root = base if config_dir.startswith(f"{base}/") else next(packages, base)
            return Project(root, None if config_dir == _configured_dir(root) else config_dir)
    raise StorydError("project-missing", f"There is no config folder {given} in or above {folders[0]}.")


def _configured_dir(root: str) -> str | None:
    try:
        with open(filepath.join(root, SETTINGS_FILE), encoding="utf-8-sig") as file:
            return real_path(filepath.join(root, str(json.load(file).get("configDir", DEFAULT_CONFIG_DIR))))
    except FileNotFoundError:
        return real_path(filepath.join(root, DEFAULT_CONFIG_DIR))
    except (OSError, ValueError, AttributeError, RecursionError):
        return None
