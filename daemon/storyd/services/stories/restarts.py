"""Tells when a running Storybook or Vitest has read something that has changed since it started."""

import contextlib
import os

from attrs import evolve, frozen

from storyd.analysis.graph.file_names import SOURCE_EXTENSIONS
from storyd.services.stories.graph import module_graph
from storyd.services.stories.inputs import BuildInputs, InputKind, patched_files
from storyd.workspace import disk
from storyd.workspace.caller import Caller
from storyd.workspace.file_lookup import config_file
from storyd.workspace.packages import installed_packages
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot, query
from storyd.workspace.workspace import Workspace


@frozen
class BuildStamp:
    """The state of everything that a server reads only as it starts."""

    digests: dict[str, str | None]
    # The config folder, which file the preview is, and what is installed.
    layout: tuple[object, ...]
    programs: frozenset[str]
    static_files: frozenset[str]
    # Each patch, with the installed files that it changes.
    patches: dict[str, list[str]]


@query
def build_stamp(snapshot: Snapshot) -> BuildStamp:
    inputs, folder = BuildInputs(snapshot), config_dir(snapshot)
    known = inputs.known_files()
    static_files = frozenset(path for path, kind in known.items() if kind is InputKind.STATIC)
    patches = {patch: patched_files(snapshot, patch) for patch in inputs.patches()}
    paths = [*(known.keys() - static_files), *inputs.possible_files()]
    paths += [path for patched in patches.values() for path in patched]
    layout = (folder, config_file(snapshot, folder, "preview"), installed_packages(snapshot))
    programs = frozenset(path for path, kind in known.items() if kind is InputKind.PROGRAM)
    return BuildStamp({path: disk.digest(snapshot, path) for path in paths}, layout, programs, static_files, patches)


@query
def inlined_files(snapshot: Snapshot) -> dict[str, str | None]:
    """Gives the digests of files that a plug-in may copy into another without telling Vite, as GraphQL includes."""
    graph = module_graph(snapshot)
    includers = (path for path in graph.origins if not path.endswith(SOURCE_EXTENSIONS))
    included = {file for path in includers for found in graph.targets[path].values() for file in found.files}
    return {path: disk.digest(snapshot, path) for path in included}


def _changed_inputs(snapshot: Snapshot, then: BuildStamp) -> frozenset[str]:
    """Lists the inputs that came, went or changed. A file that has merely ceased to be an input is none of those."""
    now = build_stamp(snapshot)
    changed = {path for path, digest in now.digests.items() if then.digests.get(path) != digest}
    for path in then.digests.keys() - now.digests.keys():
        if disk.digest(snapshot, path) != then.digests[path]:
            changed.add(path)
    if now.layout != then.layout:
        changed.add(snapshot.root)
    return frozenset(changed)


def _expire_bundled_patches(stamp: BuildStamp) -> None:
    """Has Vite bundle patched dependencies again. It goes by the time of `patches/`, which an edit does not move."""
    for patch, patched in stamp.patches.items():
        folder = os.path.dirname(patch)
        with contextlib.suppress(OSError):
            newest = max(os.stat(path).st_mtime_ns for path in (patch, *patched) if os.path.exists(path))
            if newest > os.stat(folder).st_mtime_ns:
                os.utime(folder, ns=(newest, newest))


class ServerInputs:
    """Remembers what one kind of server was started with. Its owner calls it under a lock."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._stamp: BuildStamp | None = None
        self._restart_causes: frozenset[str] = frozenset()

    def have_changed(self, caller: Caller) -> bool:
        then = self._stamp
        if then is None:
            return True
        self._restart_causes = self._workspace.read(lambda snapshot: _changed_inputs(snapshot, then), caller)
        return bool(self._restart_causes)

    def note_start(self, caller: Caller) -> None:
        """Call it just before the server starts, so that an edit during the start counts as a change."""
        self._stamp = self._workspace.read(build_stamp, caller)
        _expire_bundled_patches(self._stamp)

    def note_ready(self, caller: Caller) -> None:
        """Accepts a file that caused a restart and changed again during it: the server writes it at each start."""
        causes, self._restart_causes = self._restart_causes, frozenset()
        if self._stamp is None or not causes:
            return
        now = self._workspace.read(build_stamp, caller)
        rewritten = {path: now.digests[path] for path in causes if path in now.digests and path not in now.programs}
        self._stamp = evolve(self._stamp, digests=self._stamp.digests | rewritten)
