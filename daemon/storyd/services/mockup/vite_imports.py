"""Small modules through which a page imports from a package under Vite.

Only Vite knows the address of a package's one instance, and it tells only by rewriting the imports of a file.
"""

import hashlib
import json
import os

from attrs import frozen

from storyd.analysis.schema import param
from storyd.analysis.specifiers import split_package
from storyd.workspace.atomic import replace_file, scratch_folder
from storyd.workspace.caller import Caller
from storyd.workspace.dependencies import direct_dependencies
from storyd.workspace.settings import config_dir
from storyd.workspace.workspace import Workspace
from storyd_shared import filepath
from storyd_shared.errors import StorydError

_NAME_LENGTH = 16


@frozen
class PackageImport:
    specifier: str = param("A dependency, or one of its entries.")
    name: str | None = param("An export. Without it, the whole module.", default=None)


def vite_url(config_folder: str, path: str) -> str:
    """Gives the address at which Vite serves a file. Its root is the folder around Storybook's config folder."""
    from_vite_root = filepath.relpath(path, os.path.dirname(config_folder))
    return f"/@fs/{path.removeprefix('/')}" if from_vite_root.startswith("../") else f"/{from_vite_root}"


def importing_module(workspace: Workspace, wanted: PackageImport, caller: Caller) -> str:
    """Gives the address of a module that passes an import on as its default export. It writes that module."""
    package = split_package(wanted.specifier)[0]
    if all(item.name != package for item in workspace.read(direct_dependencies, caller)):
        raise StorydError("input-invalid", f"The project does not depend on {json.dumps(package)}.")
    content = _source(wanted).encode()
    try:
        scratch = scratch_folder(workspace.root)
        path = scratch / "imports" / f"{hashlib.sha256(content).hexdigest()[:_NAME_LENGTH]}.js"
        # To write it again would make Vite reload the page.
        if not path.is_file() or path.read_bytes() != content:
            replace_file(str(path), content, scratch / f"{os.urandom(8).hex()}.tmp", durable=False)
    except OSError as error:
        message = (
            f"To import {package}, storyd writes a file to .storyd in the project, which failed: {error.strerror}."
        )
        raise StorydError("write-failed", message) from None
    return vite_url(workspace.read(config_dir, caller), str(path))


def _source(wanted: PackageImport) -> str:
    specifier = json.dumps(wanted.specifier)
    if wanted.name is None:
        return f"import * as value from {specifier};\nexport default value;\n"
    if not wanted.name.replace("$", "_").isidentifier():
        raise StorydError("input-invalid", f"{json.dumps(wanted.name)} is not the name of an export.")
    # Vite adapts a CommonJS package to a default import, but not to `default as`.
    binding = "value" if wanted.name == "default" else f"{{ {wanted.name} as value }}"
    return f"import {binding} from {specifier};\nexport default value;\n"
