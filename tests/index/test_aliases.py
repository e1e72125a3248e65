"""Aliases that only a framework's own config declares."""

import contextlib

import pytest

from storyd.workspace.resolve import resolve_import
from storyd.workspace.snapshot import Caller
from storyd.workspace.workspace import Workspace
from support.project import Project


@pytest.mark.parametrize("specifier, path", [("$lib/a", "src/lib/a.ts"), ("$parts/b", "src/parts/b.ts")])
def test_sveltekit_aliases_resolve_with_no_generated_tsconfig(tmp_path, specifier, path):
    config = "export default { kit: { alias: { $parts: 'src/parts' } } };"
    Project(tmp_path).write({"svelte.config.js": config, ".storybook/main.js": "", path: ""})
    with contextlib.closing(Workspace(str(tmp_path))) as workspace:
        found = workspace.read(lambda snapshot: resolve_import(snapshot, f"{tmp_path}/x.ts", specifier), Caller())
    assert found == f"{tmp_path}/{path}"
