"""A draft in TSX as the next version of a mockup, with its imports resolved in the project."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from attrs import frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.js.module import NAMESPACE, Import
from storyd.analysis.spec.annotations import anchored_ids
from storyd.analysis.spec.check import check_spec
from storyd.analysis.spec.document import MAX_BYTES, Document, too_large
from storyd.analysis.spec.issues import Issue
from storyd.analysis.spec.outline import nodes_of
from storyd.analysis.spec.patch import Unresolvable
from storyd.analysis.tsx import rewriting
from storyd.analysis.tsx.elements import Meant, Resolve
from storyd.analysis.tsx.printing import Raw
from storyd.analysis.tsx.reading import DraftReader
from storyd.analysis.tsx.source import SYNTAX, Source
from storyd.services.docs.declaration import identity_of
from storyd.services.docs.exports import find_import, resolve_source, source_of_import
from storyd.services.docs.libraries.catalog import importer_file
from storyd.services.mockup import files
from storyd.services.mockup.blocks import catalog, compiled_meanings, meanings_in_packages
from storyd.services.mockup.names import Meaning, component_names, meanings
from storyd.workspace.compiler.syntax import syntax_errors_in
from storyd.workspace.resolve import is_relative
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared.errors import StorydError


@frozen
class Compiled:
    """`document` is to be saved. `as_read` has the same paths, and holds the values that the source knows."""

    document: Document
    source: Source
    as_read: Raw
    # False if something of the old spec was kept that TSX would say in another way.
    is_all_read: bool

    def placed(self, issues: list[Issue]) -> list[Issue]:
        """Gives the issues with their places in the draft, in the order of those."""
        placed = [self.source.placed(issue, self.as_read) for issue in issues]
        return sorted(dict.fromkeys(placed), key=lambda issue: (issue.position is None, issue.position))


def _meaning_of(snapshot: Snapshot, origin: Import, local: str, members: tuple[str, ...]) -> Meaning | None:
    """Finds the component that is imported, whatever the path to it. `members` lead into a namespace."""
    names = members if origin.name == NAMESPACE else (local if origin.name == "default" else origin.name, *members)
    name, importer = ".".join(names), importer_file(snapshot)
    if not source_of_import(snapshot, importer, origin.specifier):
        ids = [f"{origin.specifier}#{name}", f"{origin.specifier}#{'.'.join((local, *members))}"]
        ids += [".".join((origin.specifier, *members))] if origin.name == "default" else []
        if found := next(filter(None, (compiled_meanings(snapshot, id) for id in ids)), None):
            return found[0]
    identity = identity_of(snapshot, find_import(snapshot, importer, origin, members))
    package = "/".join(origin.specifier.split("/")[: 1 + origin.specifier.startswith("@")])

    def candidates() -> Iterator[Meaning]:
        yield from meanings(snapshot, name)
        yield from meanings_in_packages(snapshot, name)
        if source_of_import(snapshot, importer, origin.specifier):
            yield from component_names(snapshot).values()

    same = (item for item in candidates() if identity_of(snapshot, item.target) == identity)
    # One module of a package, as in `import Button from '@mui/material/Button'`.
    module = origin.specifier.rpartition("/")[2] if origin.name == "default" else name
    return next(same, None) or next(iter(meanings_in_packages(snapshot, f"{package}#{module}")), None)


@query
def _meant(snapshot: Snapshot, origin: Import, local: str, members: tuple[str, ...]) -> Meant:
    for known in range(len(members) + 1):
        meaning = _meaning_of(snapshot, origin, local, members[:known]) if known or origin.name != NAMESPACE else None
        if meaning is not None:
            is_plain = [item.exact for item in compiled_meanings(snapshot, meaning.name)] == [meaning.exact]
            short = meaning.name if is_plain and meaning.name[0].isupper() else meaning.exact
            return Meant(*(".".join((name, *members[known:])) for name in (short, meaning.exact)))
    name = ".".join((local if origin.name in ("default", NAMESPACE) else origin.name, *members))
    importer = importer_file(snapshot)
    is_package = resolve_source(snapshot, importer, origin.specifier) and not is_relative(origin.specifier)
    if is_package and not source_of_import(snapshot, importer, origin.specifier):
        return Meant(f"{origin.specifier}#{name}", f"{origin.specifier}#{name}")
    # A draft has no folder, so a path that leads nowhere leaves it to the name.
    return Meant(name, name)


def _parsed(snapshot: Snapshot, text: str) -> Source:
    if len(text) > MAX_BYTES:
        raise too_large()
    source = Source(text)
    suspected = source.module.syntax_error("")
    if suspected is None:
        return source
    confirmed = next(iter(syntax_errors_in(snapshot, "", text, has_jsx=True) or ()), None)
    message = confirmed.message if confirmed else "This cannot be read. Write it in a plainer way."
    raise SourceError(SYNTAX, message, (confirmed or suspected).span)


def _noted_ids(snapshot: Snapshot, name: str) -> set[str]:
    notes = files.saved_notes(snapshot, name)
    return set() if isinstance(notes, SourceError) else set(anchored_ids(notes))


def _has_errors(snapshot: Snapshot, spec: object) -> bool:
    return any(issue.severity == "error" for issue in check_spec(spec, catalog(snapshot)).issues)


def _whole(source: Source, resolve: Resolve, old: Any, *, keeps_forms: bool) -> tuple[Raw, Raw]:
    as_read = spec = DraftReader(source, resolve).spec()
    if keeps_forms:
        with suppress(SourceError):
            again = rewriting.read_again(old, resolve)
            spec = as_read if again is None else rewriting.with_old_forms(as_read, old, again)
    if old is not None and "$schema" in old and spec is not old:
        spec = {"$schema": old["$schema"]} | spec
    return as_read, spec


def compile_draft(
    snapshot: Snapshot, name: str, text: str, old: Any, *, node: str | None, is_old_from_tsx: bool
) -> Compiled:
    """Raises a SourceError for broken syntax or a limit. With `node`, the draft replaces that node of `old`."""
    resolve = partial(_meant, snapshot)
    try:
        source = _parsed(snapshot, text)
        if node is None:
            # What is wrong in the old spec may not show in its draft, and could then never be mended.
            keeps_forms = old is not None and not is_old_from_tsx and not _has_errors(snapshot, old)
            as_read, spec = _whole(source, resolve, old, keeps_forms=keeps_forms)
        else:
            as_read = spec = rewriting.with_node(old, node, source, resolve)
    except RecursionError:
        raise SourceError("limit-exceeded", "The draft is nested too deeply. Make parts of what is inside.") from None
    except Unresolvable as error:
        raise StorydError("pointer-unknown", str(error)) from None
    is_same = spec == as_read
    written = [item for _, item, _ in nodes_of(spec) if source.has_written(item)]
    if any("id" not in item for item in written):
        rewriting.give_ids(spec, old, _noted_ids(snapshot, name), written)
    return Compiled(Document(spec, tuple(source.problems)), source, as_read, node is None and is_same)
