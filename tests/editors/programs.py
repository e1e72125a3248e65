"""Where the real editors are, and the extension as a user would install it."""

import shutil
from pathlib import Path

from support.packages import built_once, run_tool
from support.programs import editors

SOURCES = Path(__file__).parents[2] / "editors"


def installed(relative):
    return editors() / relative


def packaged_extension():
    source, generated = SOURCES / "vscode", ("node_modules", "dist")
    tops = [top for top in sorted(source.iterdir()) if top.name not in generated]
    files = [file for top in tops for file in (top, *sorted(top.rglob("*"))) if file.is_file()]

    def package(folder):
        shutil.copytree(source, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(*generated))
        run_tool("npm", "run", "package", cwd=folder)
        shutil.rmtree(folder / "node_modules")

    return built_once("vsix", "".join(file.read_text() for file in files), package) / "dist/storyd.vsix"
