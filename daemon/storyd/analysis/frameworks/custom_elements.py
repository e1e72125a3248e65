"""Elements as a `custom-elements.json` describes them. Any part of that file may be missing or malformed."""

from collections.abc import Iterator
from typing import Any

from attrs import evolve, frozen

from storyd.analysis.frameworks.api import Api, Member, Section
from storyd.analysis.frameworks.lit import LIFECYCLE, add_property, find_property
from storyd.analysis.js.jsdoc import Doc

_LISTS: tuple[Section, ...] = ("events", "slots", "cssProperties", "cssParts", "cssStates")
_MOST_BASES = 40
_MOST_NAMED = 8

Json = dict[str, Any]


@frozen(eq=False)
class Elements:
    """`classes` has each declaration with its module's path, by name, and `tags` the same by tag."""

    classes: dict[str, list[tuple[str, Json]]]
    tags: dict[str, tuple[str, Json]]


def _objects(owner: Any, key: str) -> list[Json]:
    listed = owner.get(key) if isinstance(owner, dict) else None
    return [item for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []


def _text(owner: Any, *keys: str) -> str:
    for key in keys:
        owner = owner.get(key) if isinstance(owner, dict) else None
    return owner.strip() if isinstance(owner, str) else ""


def index_elements(manifest: Any) -> Elements:
    found = Elements({}, {})
    modules = _objects(manifest, "modules")
    for module in modules:
        for declaration in _objects(module, "declarations"):
            entry = (_text(module, "path"), declaration)
            found.classes.setdefault(_text(declaration, "name"), []).append(entry)
            found.tags[_text(declaration, "tagName")] = entry
    for export in (export for module in modules for export in _objects(module, "exports")):
        if export.get("kind") == "custom-element-definition" and (
            named := _referenced(found, export.get("declaration"))
        ):
            found.tags.setdefault(_text(export, "name"), named)
    # The format before version 1, which web-component-analyzer writes.
    found.tags.update({_text(tag, "name"): (_text(tag, "path"), tag) for tag in _objects(manifest, "tags")})
    found.tags.pop("", None)
    return found


def _referenced(elements: Elements, reference: Any) -> tuple[str, Json] | None:
    candidates = [] if _text(reference, "package") else elements.classes.get(_text(reference, "name"), [])
    stem = _text(reference, "module").lstrip("./").rpartition(".")[0]
    return next((item for item in candidates if item[0].startswith(f"{stem}.")), next(iter(candidates), None))


def described(item: Json) -> Doc:
    deprecated = item.get("deprecated")
    tags = {"deprecated": [_text(item, "deprecated")]} if deprecated and deprecated != "false" else {}
    return Doc(_text(item, "description") or _text(item, "summary"), tags)


def _lineage(elements: Elements, declaration: Json) -> Iterator[Json]:
    """The declaration, then its mixins and bases. Not every generator copies what is inherited."""
    pending = [declaration]
    for _ in range(_MOST_BASES):
        if not pending:
            return
        yield (current := pending.pop(0))
        references = (*_objects(current, "mixins"), current.get("superclass"))
        pending += [found[1] for reference in references if (found := _referenced(elements, reference))]


def _member(item: Json, name: str | None = None) -> Member:
    written = _text(item, "type", "text") or _text(item, "type") or _text(item, "syntax")
    default = " ".join(_text(item, "default").split())
    return Member(
        name or _text(item, "name"),
        " ".join(written.split()).removeprefix("| "),
        default=default if default not in ("", "undefined") else None,
        doc=described(item),
        is_readonly=item.get("readonly") is True,
    )


def _signature(method: Json) -> str:
    parameters = (
        f"{_text(item, 'name')}{'?' * bool(item.get('optional'))}: {_text(item, 'type', 'text') or 'unknown'}"
        for item in _objects(method, "parameters")
    )
    return " ".join(f"({', '.join(parameters)}): {_text(method, 'return', 'type', 'text') or 'void'}".split())


def read_declaration(elements: Elements, declaration: Json) -> Api:
    api = Api()
    for current in reversed(list(_lineage(elements, declaration))):
        attributes = {_text(item, "fieldName") or _text(item, "name"): item for item in _objects(current, "attributes")}
        for item in (*_objects(current, "members"), *_objects(current, "properties")):
            name = _text(item, "name")
            attribute = attributes.pop(name, None) or attributes.pop(_text(item, "attribute"), {})
            if item.get("static") or item.get("privacy") in ("private", "protected") or name[:1] in ("_", "#", ""):
                continue
            if item.get("kind") != "method":
                own, other = _member(item), _member(attribute)
                own = evolve(
                    own, type=own.type or other.type, doc=own.doc.over(other.doc), default=own.default or other.default
                )
                add_property(api, own, other.name or _text(item, "attribute") or None)
            elif not LIFECYCLE.fullmatch(name):
                api.add("methods", Member(name, _signature(item), doc=described(item)))
        for item in attributes.values():
            if _text(item, "fieldName"):
                add_property(api, _member(item, _text(item, "fieldName")), _text(item, "name"))
            elif _text(item, "name"):
                api.add("attributes", _member(item))
        for section in _LISTS:
            for item in _objects(current, section):
                if name := _text(item, "name") or "default" * (section == "slots"):
                    api.add(section, _member(item, name))
    return api


def completed(api: Api, source: Api, manifest: str) -> Api:
    """The manifest's word stands. The source adds what it lacks, and lets the compiler spell out named types."""
    added = []
    for section, members in source.sections.items():
        for member in members.values():
            is_property = section in ("attributes", "properties")
            found = find_property(api, member.property or member.name) if is_property else None
            place, known = found or (section, api.members(section).get(member.name))
            if known is None:
                api.add(section, member)
                added += [member.name] * (section == "attributes")
                continue
            api.mention(place, evolve(member, name=known.name, usage=""))
            if known.type.removesuffix(" | undefined") == member.type.removesuffix(" | undefined"):
                api.add(place, evolve(api.members(place)[known.name], question=member.question))
    attributes = (member.property for member in api.members("attributes").values())
    gone = [name for name in attributes if name and not source.gaps and find_property(source, name) is None]
    for names, difference in ((added, "lacks"), (gone, "has what the source does not declare:")):
        if names:
            listed = ", ".join(f"`{name}`" for name in names[:_MOST_NAMED]) + " and more" * (len(names) > _MOST_NAMED)
            api.notes.append(f"{manifest} may be out of date: it {difference} {listed}.")
    return api
