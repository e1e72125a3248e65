"""How two versions of one file differ."""

from collections.abc import Iterator
from typing import NamedTuple

from attrs import frozen

from storyd.analysis.graph.model import ANY_DEPTH, LAZY, NameUse, Outline, Unit, safe_depth_of_value


class ChangedName(NamedTuple):
    """`member` is set if the rest of the object is as it was. Reads up to `safe_depth` deep cannot begin to throw."""

    name: str
    member: str | None
    safe_depth: int


@frozen
class OutlineDifference:
    """`is_whole` says that loading the file may now do something else, or fail."""

    is_whole: bool = False
    names: tuple[ChangedName, ...] = ()
    # Exports that now stand for something else, and of those the ones that came or went.
    exports: tuple[str, ...] = ()
    relinked: tuple[str, ...] = ()


def compare(before: Outline, after: Outline) -> OutlineDifference:
    """Compares two outlines that have fingerprints. Their imports are left to the caller, who can resolve them."""
    old, new = _units_by_name(before), _units_by_name(after)
    edited = [name for name in {**old, **new} if _identity(old.get(name, [])) != _identity(new.get(name, []))]
    names = [found for name in edited for found in _changed(name, old.get(name, []), new.get(name, []))]
    for name, origin in after.imports.items():
        if before.imports.get(name) != origin:
            names.append(ChangedName(name, member=None, safe_depth=safe_depth_of_value(is_solid=False)))
    exports = [name for name in before.exports | after.exports if before.exports.get(name) != after.exports.get(name)]
    return OutlineDifference(
        is_whole=_effects_differ(before, after) or _may_begin_to_throw(old, new, edited),
        names=tuple(names),
        exports=tuple(exports),
        relinked=tuple(name for name in exports if (name in before.exports) != (name in after.exports)),
    )


def _effects_differ(before: Outline, after: Outline) -> bool:
    if (before.is_suspect or after.is_suspect) and before != after:
        return True
    old, new = ([unit for unit in outline.units if unit.is_effect] for outline in (before, after))
    return _identity(old) != _identity(new)


def _may_begin_to_throw(old: dict[str, list[Unit]], new: dict[str, list[Unit]], edited: list[str]) -> bool:
    old_reads, new_reads = _risky_reads(old), _risky_reads(new)
    risky = (name for name in edited if old_reads.get(name) or new_reads.get(name))
    return any(_shape(old.get(name, [])) != _shape(new.get(name, [])) for name in risky)


def safe_depth_of(unit: Unit, use: NameUse, safe_depth: int) -> int:
    """Gives how safe a unit's value is to read, once something that it uses has changed."""
    if use.depth == LAZY or (safe_depth >= ANY_DEPTH and not unit.chooses):
        return ANY_DEPTH
    return safe_depth_of_value(is_solid=unit.is_solid)


def _units_by_name(outline: Outline) -> dict[str, list[Unit]]:
    found: dict[str, list[Unit]] = {}
    for unit in outline.units:
        for name in unit.names:
            found.setdefault(name, []).append(unit)
    return found


def _used_names(unit: Unit) -> set[str]:
    return {use.name for use in unit.uses}


def _identity(units: list[Unit]) -> list[object]:
    """Gives what must be equal in equal units. Used names count, since one may have lost its declaration."""
    return [
        (unit.names, unit.fingerprint and unit.fingerprint.code, _used_names(unit), unit.requests) for unit in units
    ]


def _shape(units: list[Unit]) -> list[str]:
    prints = ((unit, unit.fingerprint) for unit in units if unit.fingerprint)
    return [found.code if unit.chooses else found.shape for unit, found in prints if found]


def _risky_reads(by_name: dict[str, list[Unit]]) -> dict[str, bool]:
    """Tells for each name whether making its value reads a property of something that may be undefined."""

    def is_risky(use: NameUse) -> bool:
        is_solid = use.name not in by_name or by_name[use.name][0].is_solid
        return use.depth > safe_depth_of_value(is_solid=is_solid)

    return {name: any(is_risky(use) for unit in units for use in unit.uses) for name, units in by_name.items()}


def _changed(name: str, old: list[Unit], new: list[Unit]) -> Iterator[ChangedName]:
    is_solid = bool(old and new) and all(unit.is_solid for unit in (*old, *new))
    safe_depth = ANY_DEPTH if old and new and _shape(old) == _shape(new) else safe_depth_of_value(is_solid=is_solid)
    members = _changed_members(old[0], new[0]) if len(old) == len(new) == 1 else []
    yield from (ChangedName(name, member, safe_depth) for member in members or [None])


def _changed_members(old: Unit, new: Unit) -> list[str | None]:
    """Lists the members of an object that changed, or none if the change cannot be pinned on members."""
    before, after = (unit.fingerprint and unit.fingerprint.members for unit in (old, new))
    if not before or not after or old.requests != new.requests:
        return []
    edited = [key for key in before | after if before.get(key) != after.get(key)]
    rebound = {(use.key, use.name) for use in old.uses} ^ {(use.key, use.name) for use in new.uses}
    return list(dict.fromkeys([*edited, *sorted((key for key, _ in rebound), key=str)]))
