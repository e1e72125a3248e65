"""The live block registry. A component is compiled when a spec first uses it."""

import json
import re
from collections.abc import Callable
from functools import partial

from attrs import evolve

from storyd.analysis.components.model import Prop
from storyd.analysis.diagnostics import Position, Span
from storyd.analysis.index.model import Entry
from storyd.analysis.react.prop_types import Validator
from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.options import refused_tag
from storyd.analysis.spec.shapes import ANYTHING, Block, Catalog, Location, Miss, PropDoc, Record, Shape, load_variants
from storyd.analysis.spec.tags import ALLOWED_TAGS, REFUSED_TAGS
from storyd.analysis.suggest import closest, did_you_mean
from storyd.services.docs.catalog import file_meta, group, storied_components
from storyd.services.docs.declaration import component_of, declaration
from storyd.services.docs.framework import project_reader
from storyd.services.docs.react.props import JAVASCRIPT
from storyd.services.docs.react.source import written_props
from storyd.services.docs.scripts import story_args
from storyd.services.index.service import story_index
from storyd.services.mockup.names import Meaning, component_names, meanings
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target, expect_targets
from storyd.workspace.compiler.shapes import compiled_shapes, style_target, tag_target
from storyd.workspace.settings import settings
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared.errors import StorydError

_UNKNOWN_PROPS = (Record(is_open=True),)
_NOT_REACT = "Mockups are built from React components only."
_MOST_SUGGESTIONS = 100
_DEEPEST_MEMBER = 8
_LITERAL = re.compile(r'".*"|-?\d+(\.\d+)?')
_PROP_TYPE_KINDS = {
    **{kind: {kind} for kind in ("string", "number", "null", "true", "false")},
    "boolean": {"true", "false"},
    "Function": {"function", "callback"},
    "ReactElement": {"element"},
}


def catalog(snapshot: Snapshot) -> Catalog:
    return Catalog(
        _suggesting_at_first(partial(component_block, snapshot)),
        _suggesting_at_first(partial(story_block, snapshot)),
        partial(tag_block, snapshot),
        partial(style_record, snapshot),
        tuple(settings(snapshot).remote_origins),
        partial(_expect, snapshot),
    )


def _suggesting_at_first(find: Callable[..., Block | Miss]) -> Callable[[str], Block | Miss]:
    """Each suggestion takes a search of all names, so only the first misses of one check get one."""
    missed: set[str] = set()

    def found(name: str) -> Block | Miss:
        block = find(name) if len(missed) < _MOST_SUGGESTIONS else find(name, False)
        if isinstance(block, Miss):
            missed.add(name)
        return block

    return found


def _expect(snapshot: Snapshot, names: set[str]) -> None:
    """Tells the compiler which installed components are about to be asked for, and the owners of those."""
    targets = []
    for name in sorted(names - ALLOWED_TAGS - {"sketch"}):
        is_own = meanings(snapshot, name) or meanings(snapshot, name.rpartition(".")[0])
        for meaning in () if is_own else meanings_in_packages(snapshot, name):
            if meaning.installed is not None:
                target = meaning.installed.typed_like or meaning.installed.entry
                targets += [evolve(target, names=target.names[: end + 1]) for end in range(len(target.names))]
    expect_targets(snapshot, targets)


@query
def _typed(snapshot: Snapshot, target: Target) -> Block:
    """A nameless block with just what the compiler says."""
    if not project_reader(snapshot).has_mockups:
        return Block("", "component", _UNKNOWN_PROPS, gap=_NOT_REACT)
    try:
        tables = compiled_shapes(snapshot, target)
    except StorydError as error:
        snapshot.do_not_keep()
        return Block("", "component", _UNKNOWN_PROPS, gap=error.message, lacks_compiler=True)
    if tables["problem"]:
        return Block("", "component", _UNKNOWN_PROPS, gap="React's types are not installed (@types/react).")
    return Block("", "component", load_variants(tables) or (Record(),), has_defaults=tables["hasDefaults"])


@query
def tag_block(snapshot: Snapshot, name: str) -> Block:
    return evolve(_typed(snapshot, tag_target(snapshot, name)), name=name, kind="tag")


def style_record(snapshot: Snapshot) -> Record:
    """The keys and values of a `style`."""
    return _typed(snapshot, style_target(snapshot)).variants[0]


def member_names(snapshot: Snapshot, meaning: Meaning) -> tuple[str, ...]:
    return component_of(snapshot, meaning.target).parts if project_reader(snapshot).has_mockups else ()


def meanings_in_packages(snapshot: Snapshot, name: str) -> tuple[Meaning, ...]:
    # Imported at each place of use, so that a spec of the project's own components never loads the readers of packages.
    from storyd.services.mockup.installed import installed_meanings

    return installed_meanings(snapshot, name)


def compiled_meanings(snapshot: Snapshot, name: str) -> tuple[Meaning, ...]:
    """Gives what a `type` means in the project, or else among the installed components and the icons."""
    return _with_members(snapshot, name, meanings) or _with_members(snapshot, name, meanings_in_packages)


def _with_members(
    snapshot: Snapshot, name: str, named: Callable[[Snapshot, str], tuple[Meaning, ...]]
) -> tuple[Meaning, ...]:
    """Also finds a member such as `Tabs.Panel` that only the compiler knows of."""
    owner, _, key = name.rpartition(".")
    found = named(snapshot, name)
    if found or not owner or name.count(".") > _DEEPEST_MEMBER:
        return found
    owners = _with_members(snapshot, owner, named)
    return tuple(item.member(snapshot, key) for item in owners if key in member_names(snapshot, item))


@query
def component_block(snapshot: Snapshot, name: str, suggests: bool = True) -> Block | Miss:
    found = compiled_meanings(snapshot, name)
    if len(found) == 1:
        return _labelled(snapshot, found[0])
    if found:
        listed = ", ".join(quote(item.exact) for item in found)
        return Miss("type-ambiguous", f"{quote(name)} may mean several components. Use one of: {listed}.")
    return _unknown_type(snapshot, name, suggests=suggests)


def _labelled(snapshot: Snapshot, meaning: Meaning) -> Block:
    doc, installed = meaning.doc, meaning.installed
    if installed is not None and installed.typed_like is not None:
        block = evolve(target_block(snapshot, installed.typed_like), location=None)
    else:
        block = target_block(snapshot, meaning.target)
        if project_reader(snapshot).has_mockups:
            doc = doc.over(component_of(snapshot, meaning.target).doc)
    if installed is not None and block.location is None:
        from storyd.services.mockup.installed import declared_at

        block = evolve(block, location=declared_at(snapshot, installed))
    return evolve(block, name=meaning.name, description=doc.description, deprecated=doc.first("deprecated"))


def _unknown_type(snapshot: Snapshot, name: str, *, suggests: bool) -> Miss:
    from storyd.services.mockup.installed import unusable

    if name in REFUSED_TAGS:
        near = next((item for item in component_names(snapshot) if item.lower() == name), None)
        code, message = refused_tag(name)
        return Miss(code, message + did_you_mean(near), near)
    if name in story_index(snapshot).entries:
        return Miss("type-unknown", f'{quote(name)} is a story. Write "story" in place of "type".')
    for component in storied_components(snapshot):
        stories = group(snapshot, component.id) if name in (component.name, component.id) else None
        if stories and stories.stories:
            remedy = f'Use one of them, as in {{"story": "{stories.stories[0].id}"}}.'
            return Miss("type-unknown", f"The stories of {quote(name)} name no component. {remedy}")
    if miss := unusable(snapshot, name):
        return miss
    near = _nearest_type(snapshot, name, [*component_names(snapshot), "sketch"]) if suggests else None
    return Miss("type-unknown", f"There is no component or allowed tag {quote(name)}.{did_you_mean(near)}", near)


def _nearest_type(snapshot: Snapshot, name: str, own_names: list[str]) -> str | None:
    """Finds what a misspelt name may have been. Of those that are equally near, the project's own comes first."""
    from storyd.services.mockup.installed import icon_names, installed_names, nearest_id

    owner = name.rpartition(".")[0]
    parts = [f"{owner}.{key}" for item in meanings(snapshot, owner) for key in member_names(snapshot, item)]
    if "#" in name:
        return nearest_id(snapshot, name) or closest(name, [*own_names, *parts])
    known, tags = [*own_names, *parts, *installed_names(snapshot)], sorted(ALLOWED_TAGS)
    known = [*tags, *known] if name.islower() else [*known, *tags]
    return closest(name, [*known, *icon_names(snapshot)])


@query
def target_block(snapshot: Snapshot, target: Target) -> Block:
    block, source = _typed(snapshot, target), declaration(snapshot, target)
    block = evolve(block, location=Location(source.path, source.span) if source.path else None)
    if block.lacks_compiler or not project_reader(snapshot).has_mockups:
        return block
    component, prop_types = component_of(snapshot, target), written_props(snapshot, target).prop_types.validators
    docs = {name: _prop_doc(snapshot, prop) for name, prop in component.props.items()}
    variants, gap = block.variants, next((gap.message for gap in component.gaps if gap.loses_props), None)
    if (source.path or "").endswith(JAVASCRIPT) or (block.gap and prop_types):
        variants = (_untyped_variant(component.props, prop_types, variants[0]),)
    if gap:
        variants = tuple(evolve(variant, is_open=True) for variant in variants)
    return evolve(block, variants=variants, docs=docs, gap=gap, api=component)


def _prop_doc(snapshot: Snapshot, prop: Prop) -> PropDoc:
    location = None
    if prop.source and (start := prop.source.position):
        end = Position(start.line, start.column + len(prop.name))
        location = Location(disk.resolved(snapshot.root, prop.source.file), Span(start, end))
    return PropDoc(prop.doc.description, prop.default, prop.deprecated, location)


def _untyped_variant(props: dict[str, Prop], prop_types: dict[str, Validator], inferred: Record) -> Record:
    """For JavaScript, where the compiler has only JSDoc and default values to go by, and any prop may be read."""
    fields = {
        name: evolve(shape, unresolved=shape.unresolved or "its type is only inferred from JavaScript")
        for name, shape in inferred.fields.items()
    }
    validated = {name: validator for name, validator in prop_types.items() if name in props}
    fields |= {name: prop_type_shape(validator) for name, validator in validated.items()}
    required = [name for name, validator in validated.items() if validator.required and not props[name].default]
    return Record(fields, tuple(required), inferred.signatures, is_open=True)


def prop_type_shape(declared: Validator) -> Shape:
    shape = Shape(" | ".join(declared.members) or "unknown", frozenset() if declared.required else frozenset({"null"}))
    for member in declared.members or ("unknown",):
        if _LITERAL.fullmatch(member):
            shape.literals[json.loads(member)] = None
        elif member in _PROP_TYPE_KINDS:
            shape.kinds |= _PROP_TYPE_KINDS[member]
        elif member in ("unknown", "ReactNode"):
            shape.kinds |= {"any", "element"}
        else:
            shape.unresolved = "it is known only from PropTypes"
    return shape


def story_entry(snapshot: Snapshot, id: str) -> Entry | None:
    entry = story_index(snapshot).entries.get(id)
    return entry if entry is not None and entry.is_story else None


def story_ids(snapshot: Snapshot) -> list[str]:
    return [entry.id for entry in story_index(snapshot).entries.values() if entry.is_story]


def story_block(snapshot: Snapshot, id: str, suggests: bool = True) -> Block | Miss:
    entry = story_entry(snapshot, id)
    if entry is None:
        stories = group(snapshot, id)
        near = stories.stories[0].id if stories and stories.stories else None
        if near is None and suggests:
            near = closest(id, story_ids(snapshot))
        return Miss("story-unknown", f"There is no story {quote(id)}.{did_you_mean(near)}", near)
    return _story(snapshot, entry)


@query
def _story(snapshot: Snapshot, entry: Entry) -> Block:
    """It requires nothing, since the story has its own args, and it also takes those args that are no props."""
    meta = file_meta(snapshot, entry.path)
    block = Block("", "story", _UNKNOWN_PROPS)
    if meta.component is not None:
        meaning = Meaning(meta.component.name, entry.id, entry.id, meta.component.target, meta.doc)
        block = _labelled(snapshot, meaning)
    args = story_args(snapshot, entry)
    variants = tuple(
        Record(
            dict.fromkeys(args.names, ANYTHING) | variant.fields | dict.fromkeys(args.mapped, ANYTHING),
            signatures=variant.signatures,
            is_open=variant.is_open or not args.is_complete,
        )
        for variant in block.variants
    )
    return evolve(block, name=entry.id, kind="story", variants=variants, location=Location(entry.path, entry.span))
