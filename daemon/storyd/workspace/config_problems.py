"""Mistakes in the files that say what an import means: tsconfigs, package.json and pnpm-workspace.yaml."""

import os
from collections.abc import Iterable

from attrs import evolve

from storyd.analysis.diagnostics import Diagnostic
from storyd.workspace import disk
from storyd.workspace.packages import is_installed, package_at, package_scopes, pnpm_workspaces
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.tsconfig import TSCONFIG_NAMES, nearest_home, tsconfigs_above, tsconfigs_at
from storyd.workspace.walk import source_files

_CONFIG_NAMES = (*TSCONFIG_NAMES, "package.json")


def problems_for(snapshot: Snapshot, paths: Iterable[str]) -> tuple[Diagnostic, ...]:
    """The problems of the configs that govern some files. An answer that follows their imports may be incomplete."""
    folders = {os.path.dirname(path) for path in paths if not is_installed(path)}
    homes = {nearest_home(snapshot, folder) for folder in folders}
    return tuple(sorted({problem for home in homes for problem in _problems_above(snapshot, home)}))


@query
def _problems_above(snapshot: Snapshot, folder: str) -> tuple[Diagnostic, ...]:
    problems = [package_at(snapshot, scope).problem for scope in package_scopes(snapshot, folder)]
    configs = tsconfigs_above(snapshot, folder)
    if configs and configs[0].path:
        # Tools take the nearest config, or one that it references.
        governing = tsconfigs_at(snapshot, os.path.dirname(configs[0].path))
        problems += [problem for config in governing for problem in config.problems]
    return tuple(filter(None, problems))


def project_problems(snapshot: Snapshot, shown_files: Iterable[str]) -> list[Diagnostic]:
    """The problems of every config in and above the project.

    One that governs none of `shown_files` gives only warnings, since it may be a template or a test's input.
    """
    governing = problems_for(snapshot, [f"{snapshot.root}/package.json", *shown_files])
    found = source_files(snapshot, snapshot.root, False, _CONFIG_NAMES)
    nested = [path for path in found if os.path.basename(path) in _CONFIG_NAMES]
    others = problems_for(snapshot, nested)
    workspaces = (pnpm_workspaces(snapshot, folder).problem for folder in disk.ancestors(snapshot.root))
    warnings = (evolve(problem, severity="warning") for problem in others if problem not in governing)
    return [*governing, *filter(None, workspaces), *warnings]
