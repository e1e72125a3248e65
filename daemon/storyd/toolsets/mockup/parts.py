"""Splits a value that is too large for one answer into parts that can be read one by one."""

from attrs import frozen

from storyd.analysis.json_text import pointer
from storyd.analysis.wording import shortened
from storyd.toolsets.mockup.answers import json_size

_MOST_PARTS = 100
_LONGEST_LABEL = 60
_NAMING_KEYS = ("id", "type", "story")


@frozen
class Part:
    """`label` is what a page or node is called, or a short value itself."""

    pointer: str
    size: int
    label: str


def parts_of(value: object, path: str, largest: int) -> list[Part]:
    """Lists what `value` holds, going into each member of more than `largest` bytes, as long as the list is short."""
    members = _members(value, path)
    while True:
        large = next((at for at, member in members.items() if _must_be_split(member, largest)), None)
        inner = {} if large is None else _members(members[large], large)
        if large is None or len(members) + len(inner) > _MOST_PARTS:
            break
        members = dict(entry for at in members for entry in (inner.items() if at == large else [(at, members[at])]))
    return [Part(at, json_size(member), _label(member)) for at, member in list(members.items())[:_MOST_PARTS]]


def _must_be_split(member: object, largest: int) -> bool:
    return isinstance(member, dict | list) and json_size(member) > largest


def _members(value: object, path: str) -> dict[str, object]:
    if isinstance(value, dict):
        return {path + pointer((key,)): member for key, member in value.items()}
    if isinstance(value, list):
        return {path + pointer((index,)): member for index, member in enumerate(value)}
    return {}


def _label(member: object) -> str:
    if isinstance(member, dict):
        return shortened(" ".join(str(member[key]) for key in _NAMING_KEYS if key in member), _LONGEST_LABEL)
    if isinstance(member, list):
        return f"a list of {len(member)}"
    return shortened(str(member), _LONGEST_LABEL)
