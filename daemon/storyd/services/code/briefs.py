"""What a React component takes, as far as a first look tells. Components are compiled in groups for this."""

import os
import zlib
from collections.abc import Iterable

from attrs import evolve, frozen

from storyd.analysis.spec.shapes import Block, PropDoc, Record, load_records
from storyd.services.code.index import usage_index
from storyd.services.code.signatures import signature
from storyd.services.code.subjects import own_subjects
from storyd.services.docs.catalog import file_meta, storied_components
from storyd.services.docs.declaration import declaration
from storyd.services.docs.framework import project_reader
from storyd.services.docs.libraries.catalog import library_entry
from storyd.services.docs.react.props import JAVASCRIPT
from storyd.services.docs.react.source import WrittenProps, written_props
from storyd.services.index.service import story_index
from storyd.services.mockup.blocks import prop_type_shape
from storyd.workspace.compiler.brief_props import brief_props
from storyd.workspace.compiler.probe import Target
from storyd.workspace.compiler.setup import setup_for
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared.errors import StorydError

# A program costs as much as reading a dozen components, and a change to a type has its whole group read again.
_USUAL_GROUP_SIZE = 64

Groups = dict[Target, tuple[Target, ...]]


@frozen
class Brief:
    """`block` takes no object, and may lack props that the component has. `declared` are the project's own props."""

    block: Block
    declared: tuple[str, ...]
    is_typed: bool


@query
def brief_of(snapshot: Snapshot, target: Target) -> Brief | None:
    """None where only the component's full description will do."""
    if not project_reader(snapshot).has_mockups:
        return None
    if _is_javascript(snapshot, target) and (written := written_props(snapshot, target)).prop_types.validators:
        return _of_prop_types(written)
    return _briefs(snapshot, _group_of(snapshot, target)).get(target)


def _group_of(snapshot: Snapshot, target: Target) -> tuple[Target, ...]:
    if target.specifier is None:
        return (target,)
    return _storied_groups(snapshot).get(target) or _used_groups(snapshot).get(target) or (target,)


def _of_prop_types(written: WrittenProps) -> Brief:
    """They say all that can be checked in JavaScript, so no compiler is needed."""
    validators = written.prop_types.validators
    variant = Record({name: prop_type_shape(validator) for name, validator in validators.items()}, is_open=True)
    docs = {name: PropDoc(deprecated=validator.doc.first("deprecated")) for name, validator in validators.items()}
    declared = tuple(
        name for name in dict.fromkeys((*written.read, *validators)) if name not in (written.provided or ())
    )
    return Brief(Block("", "component", (variant,), docs), declared, is_typed=True)


def _is_javascript(snapshot: Snapshot, target: Target) -> bool:
    return (declaration(snapshot, target).path or "").endswith(JAVASCRIPT)


@query
def _briefs(snapshot: Snapshot, group: tuple[Target, ...]) -> dict[Target, Brief]:
    code = signature(snapshot, *group)
    try:
        briefs = brief_props(snapshot, group, code.digest if code.is_whole else None)
    except StorydError:
        snapshot.do_not_keep()
        return {}
    records = load_records(briefs.tables)
    found = {}
    for target, props in briefs.components.items():
        is_typed = props.is_typed and not _is_javascript(snapshot, target)
        variants = tuple(records[number] for number in props.variants) or (Record(),)
        if not is_typed:
            variants = tuple(evolve(variant, is_open=True) for variant in variants)
        docs = {name: PropDoc(deprecated=reason) for name, reason in props.deprecated.items()}
        block = Block("", "component", variants, docs, has_defaults=props.has_defaults)
        found[target] = Brief(block, props.declared, is_typed)
    return found


@query
def _storied_groups(snapshot: Snapshot) -> Groups:
    """These need no usage index, so that checking the stories does not read the app."""
    paths = {entry.path for entry in story_index(snapshot).entries.values() if entry.is_story}
    of_files = (named.target for path in sorted(paths) if (named := file_meta(snapshot, path).component))
    return _grouped(snapshot, (*of_files, *(entry.target for entry in storied_components(snapshot))))


@query
def _used_groups(snapshot: Snapshot) -> Groups:
    return _grouped(snapshot, _used_targets(snapshot))


@query
def _used_targets(snapshot: Snapshot) -> tuple[Target | None, ...]:
    own, storied = own_subjects(snapshot), _storied_groups(snapshot)
    entries = (own[id].entry if id in own else library_entry(snapshot, id) for id in _used_ids(snapshot))
    return tuple(entry.target for entry in entries if entry and entry.target not in storied)


@query
def _used_ids(snapshot: Snapshot) -> tuple[str, ...]:
    return tuple(sorted(usage_index(snapshot).by_component))


def _grouped(snapshot: Snapshot, targets: Iterable[Target | None]) -> Groups:
    """Neighbours go together. A name's checksum says where a group ends, so a new component changes only its own."""
    by_setup: dict[tuple[object, ...], list[list[Target]]] = {}
    imported = {target for target in targets if target and target.specifier is not None}
    for target in sorted(imported, key=repr):
        setup = setup_for(snapshot, target.file)
        groups = by_setup.setdefault((target.is_own_file, setup.global_files, repr(setup.options)), [[]])
        groups[-1].append(target)
        if zlib.crc32(repr((os.path.basename(target.file), target.names)).encode()) % _USUAL_GROUP_SIZE == 0:
            groups.append([])
    together = (tuple(group) for groups in by_setup.values() for group in groups)
    return {target: group for group in together for target in group}
