"""An element's members as a `custom-elements.json` lists them, and what its source adds to those."""

from collections.abc import Iterator

from attrs import evolve

from storyd.analysis.components.model import Section
from storyd.analysis.frameworks.api import Api, Member
from storyd.analysis.frameworks.elements_manifest import ElementsManifest, ListedClass, ListedMember
from storyd.analysis.frameworks.lit import LIFECYCLE, PROPERTY_SECTIONS, add_property, find_property

_MOST_BASES = 40
_MOST_NAMED = 8


def read_declaration(manifest: ElementsManifest, declaration: ListedClass) -> Api:
    api = Api()
    for current in reversed(list(_lineage(manifest, declaration))):
        _read_properties(api, current)
        lists: dict[Section, tuple[ListedMember, ...]] = {
            Section.EVENTS: current.events,
            Section.CSS_PROPERTIES: current.css_properties,
            Section.CSS_PARTS: current.css_parts,
            Section.CSS_STATES: current.css_states,
        }
        for section, listed in lists.items():
            for item in listed:
                if item.name:
                    api.add(section, _member(item))
        for slot in current.slots:
            api.add(Section.SLOTS, evolve(_member(slot), name=slot.name or "default"))
    return api


def _lineage(manifest: ElementsManifest, declaration: ListedClass) -> Iterator[ListedClass]:
    """The declaration, then its mixins and bases. Not every generator copies what is inherited."""
    pending = [declaration]
    for _ in range(_MOST_BASES):
        if not pending:
            return
        yield (current := pending.pop(0))
        bases = map(manifest.find, (*current.mixins, current.superclass))
        pending += [base.read() for base in bases if base]


def _read_properties(api: Api, declaration: ListedClass) -> None:
    """Adds the fields, methods and attributes. A field and its attribute are one member."""
    attributes = {item.field_name or item.name: item for item in declaration.attributes}
    for item in (*declaration.members, *declaration.properties):
        attribute = attributes.pop(item.name, None) or attributes.pop(item.attribute, ListedMember())
        if not _is_public(item):
            continue
        if item.kind != "method":
            add_property(api, _joined(_member(item), _member(attribute)), attribute.name or item.attribute or None)
        elif not LIFECYCLE.fullmatch(item.name):
            api.add(Section.METHODS, Member(item.name, _signature(item), doc=item.doc))
    for item in attributes.values():
        if item.field_name:
            add_property(api, evolve(_member(item), name=item.field_name), item.name)
        elif item.name:
            api.add(Section.ATTRIBUTES, _member(item))


def _is_public(item: ListedMember) -> bool:
    is_hidden = item.privacy in ("private", "protected") or item.name.startswith(("_", "#"))
    return bool(item.name) and not item.static and not is_hidden


def _member(item: ListedMember) -> Member:
    default = " ".join(item.default.split())
    return Member(
        item.name,
        " ".join((item.type.text or item.syntax).split()).removeprefix("| "),
        default=default if default not in ("", "undefined") else None,
        doc=item.doc,
        is_readonly=item.readonly,
    )


def _joined(field: Member, attribute: Member) -> Member:
    return evolve(
        field,
        type=field.type or attribute.type,
        doc=field.doc.over(attribute.doc),
        default=field.default or attribute.default,
    )


def _signature(method: ListedMember) -> str:
    parameters = []
    for parameter in method.parameters:
        label = f"{parameter.name}?" if parameter.optional else parameter.name
        parameters.append(f"{label}: {parameter.type.text or 'unknown'}")
    return " ".join(f"({', '.join(parameters)}): {method.result.type.text or 'void'}".split())


def completed(listed: Api, source: Api, manifest_path: str) -> Api:
    """Adds to what a manifest lists what it lacks of the source. Where both speak, the manifest's word stands."""
    lacking = []
    for section, members in source.sections.items():
        for member in members.values():
            if not _complete_member(listed, section, member):
                listed.add(section, member)
                if section == Section.ATTRIBUTES:
                    lacking.append(member.name)
    _note_difference(listed, f"{manifest_path} may be out of date: it lacks", lacking)
    if not any(gap.loses_props for gap in source.source_gaps):
        fields = filter(None, (member.property for member in listed.members(Section.ATTRIBUTES).values()))
        gone = [name for name in fields if find_property(source, name) is None]
        _note_difference(listed, f"{manifest_path} may be out of date: it has what the source does not declare:", gone)
    return listed


def _complete_member(listed: Api, section: Section, member: Member) -> bool:
    """Fills in the listed member that is the same as one of the source. False if there is none."""
    found = find_property(listed, member.property or member.name) if section in PROPERTY_SECTIONS else None
    place, known = found or (section, listed.members(section).get(member.name))
    if known is None:
        return False
    listed.mention(place, evolve(member, name=known.name, usage=""))
    if known.type.removesuffix(" | undefined") == member.type.removesuffix(" | undefined"):
        # With the source's question, the compiler spells out a type that the manifest only names.
        listed.add(place, evolve(listed.members(place)[known.name], question=member.question))
    return True


def _note_difference(api: Api, opening: str, names: list[str]) -> None:
    if names:
        shown = ", ".join(f"`{name}`" for name in names[:_MOST_NAMED])
        api.remark(f"{opening} {shown} and more." if len(names) > _MOST_NAMED else f"{opening} {shown}.")
