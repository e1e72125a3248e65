"""Questions about imports, asked of the project as it is or as it was."""

import os
import re
from collections.abc import Iterator

from storyd.analysis.graph.loading import KNOWN_PACKAGE
from storyd.analysis.graph.model import EVERY_EXPORT, Load, Outline, Request
from storyd.analysis.graph.requests import module_request
from storyd.analysis.graph.styles import STYLE_EXTENSIONS
from storyd.analysis.js.module import NAMESPACE, Import
from storyd.analysis.specifiers import split_package
from storyd.services.stories.edits import Edit
from storyd.services.stories.graph import ModuleGraph
from storyd.services.stories.imports import origin_of, outline_at
from storyd.workspace import disk, resolve
from storyd.workspace.packages import module_folders, package_at, package_folder
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.targets import Targets, find_targets, may_have_named, spellings_of


class ProjectVersion:
    """The project as it was before `edits`. With none, it is the project as it is."""

    def __init__(self, snapshot: Snapshot, graph: ModuleGraph, edits: dict[str, Edit]) -> None:
        self._snapshot = snapshot
        self._graph = graph
        self._edits = edits
        self._deleted: dict[str, list[str]] = {}
        for edit in self._edits.values():
            for spelling in spellings_of(self._snapshot, edit.path) if edit.before and not edit.after else ():
                self._deleted.setdefault(spelling, []).append(edit.path)
        self._inert: set[str] = set()

    def outline(self, path: str) -> Outline:
        edit = self._edits.get(path)
        return edit.before if edit and edit.before else outline_at(self._snapshot, path)

    def targets(self, path: str, request: Request) -> Targets:
        found = self._graph.targets.get(path, {}).get(request)
        found = found or find_targets(self._snapshot, os.path.dirname(path), origin_of(self._snapshot, path), request)
        if not self._edits:
            return found
        kept = (file for file in found.files if file not in self._edits or self._edits[file].before)
        deleted = (file for base in found.bases for file in self._deleted.get(base, ()))
        files = (*kept, *(file for file in deleted if may_have_named(self._snapshot, request, found, file)))
        is_resolved = bool(files or found.globs or (found.is_resolved and not found.files))
        return Targets(files, found.bases, found.globs, found.is_dependency, is_resolved)

    def effective_loads(self, path: str, among: set[Request]) -> list[Request]:
        """Lists, in order, those of the file's loads that do more than define names."""
        loads = (load for load in self.outline(path).loads if load.request in among)
        return list(dict.fromkeys(load.request for load in loads if self.has_effects(path, load)))

    def has_effects(self, importer: str, load: Load) -> bool:
        """Tells whether a load does more than define names. A cycle counts, since it changes the order of loading."""
        pending, seen = [(importer, load)], set()
        while pending:
            path, load = pending.pop()
            found = self.targets(path, load.request)
            if not found.is_resolved or importer in found.files:
                return True
            if found.is_dependency and not self._is_inert_package(os.path.dirname(path), load):
                return True
            for target in () if load.request.is_verbatim else found.files:
                if target not in seen and target not in self._inert:
                    seen.add(target)
                    outline = self.outline(target)
                    if outline.is_suspect or any(unit.is_effect for unit in outline.units):
                        return True
                    pending += [(target, inner) for inner in outline.loads]
        self._inert |= seen
        return False

    def _is_inert_package(self, folder: str, load: Load) -> bool:
        specifier = load.request.specifier
        if load.is_bare or specifier.partition("?")[0].endswith(STYLE_EXTENSIONS):
            return False
        if KNOWN_PACKAGE.fullmatch(specifier):
            return True
        home = package_folder(self._snapshot, folder, split_package(specifier)[0])
        return home is not None and not package_at(self._snapshot, home).has_side_effects

    def is_in_cycle(self, path: str, specifier: str) -> bool:
        """Tells whether what the import loads may in turn load `path`, and so not be ready for it."""
        pending = list(self.targets(path, module_request(specifier)).files)
        seen = set(pending)
        while pending and path not in seen:
            file = pending.pop()
            loaded = {found for load in self.outline(file).loads for found in self.targets(file, load.request).files}
            pending += loaded - seen
            seen |= loaded
        return path in seen

    def exported_names(self, path: str, specifier: str) -> Iterator[str]:
        """Lists what an import of `specifier` offers. EVERY_EXPORT stands for the names that cannot be listed."""
        pending = [(path, specifier)]
        seen: set[str] = set()
        while pending:
            importer, specifier = pending.pop()
            request = module_request(specifier)
            found = self.targets(importer, request)
            if not found.files or found.is_dependency or "?" in specifier:
                yield EVERY_EXPORT
            for target in set(found.files) - seen:
                seen.add(target)
                outline = self.outline(target)
                yield from (name for name in outline.exports if name != "default" or importer == path)
                if outline.is_opaque or outline.is_suspect:
                    yield EVERY_EXPORT
                pending += [(target, star) for star in outline.stars]

    def links(self, path: str, origin: Import) -> bool:
        """Tells whether an import finds its name. One that does not stops the file from loading."""
        found = self.targets(path, module_request(origin.specifier))
        if found.is_dependency and not found.files:
            return self._package_offers(os.path.dirname(path), origin)
        offered = self.exported_names(path, origin.specifier)
        return origin.name == NAMESPACE or any(name in (origin.name, EVERY_EXPORT) for name in offered)

    def _package_offers(self, folder: str, origin: Import) -> bool:
        snapshot = self._snapshot
        if not module_folders(snapshot, folder):
            return True
        entry = resolve.resolve_package(snapshot, folder, origin.specifier.partition("?")[0])
        if entry is None:
            return False
        source = disk.bytes_or_empty(snapshot, entry)
        # CommonJS gives `undefined` for a name that it lacks, and a star may bring in any.
        is_listed = re.search(rb"\bexport\s*\{", source) and not re.search(rb"\bexport\s*\*\s*from", source)
        return origin.name == NAMESPACE or not is_listed or origin.name.encode() in source
