"""What a person can choose from in the viewer: blocks, icons and tokens, and the node that a block starts as."""

from collections.abc import Iterator
from typing import NotRequired, TypedDict

from storyd.analysis.components.shortening import first_sentence
from storyd.analysis.evaluation.data import Computed, Data, find_computed
from storyd.analysis.lint.choosing import variable_use
from storyd.analysis.spec.check import check_spec
from storyd.analysis.spec.controls import Control, controls_of
from storyd.analysis.spec.outline import needed_version
from storyd.analysis.spec.shapes import Block, Miss, Shape
from storyd.analysis.spec.tags import ALLOWED_TAGS, VOID_TAGS
from storyd.analysis.tokens.model import Token, TokenType
from storyd.services.docs.catalog import group
from storyd.services.docs.icons.catalog import icon_id
from storyd.services.docs.icons.search import search_icons
from storyd.services.docs.scripts import story_values
from storyd.services.mockup.blocks import catalog, component_block, story_block, story_entry, style_record, tag_block
from storyd.services.mockup.installed import icon_names, installed_names
from storyd.services.mockup.names import component_names
from storyd.services.tokens.service import token_catalog
from storyd.toolsets.mockup.catalog import installed_type, ranked_types, story_only_entries
from storyd.workspace.snapshot import Snapshot, query

_MOST_BLOCKS, _MOST_ICONS, _MOST_TOKENS = 60, 30, 200
_MOST_STORIES = 6
_USUAL_TAGS = ("div", "h2", "p")

SpecNode = dict[str, object]


class Offer(TypedDict):
    """One row of a picker. `value` is a `type`, which is empty for a story alone, or what to write for a token."""

    title: str
    detail: str
    value: str
    story: NotRequired[str]
    color: NotRequired[str]


class Panel(TypedDict):
    """`args` are the values that a story gives where the node gives none."""

    description: str
    controls: list[Control]
    takesText: bool
    takesNodes: bool
    isIcon: bool
    args: dict[str, object]


def _block(snapshot: Snapshot, type: str, story: str) -> Block | Miss:
    if not type:
        return story_block(snapshot, story)
    return tag_block(snapshot, type) if type in ALLOWED_TAGS else component_block(snapshot, type)


def _story_args(snapshot: Snapshot, story: str) -> tuple[dict[str, Data], bool]:
    entry = story_entry(snapshot, story)
    return story_values(snapshot, entry) if entry else ({}, False)


def _written(args: dict[str, Data]) -> dict[str, object]:
    return {key: value for key, value in args.items() if value is not None and _is_json(value)}


def _is_json(value: Data) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_json, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str | int | float | None)


@query
def panel_of(snapshot: Snapshot, type: str, story: str) -> Panel:
    block = _block(snapshot, type, story)
    if isinstance(block, Miss):
        return Panel(description="", controls=[], takesText=False, takesNodes=False, isIcon=False, args={})
    children = block.shapes("children")
    is_icon = block.description.startswith("An icon from ")
    return Panel(
        description=first_sentence(block.description),
        controls=controls_of(block, style_record(snapshot)),
        takesText=not is_icon and any(not shape.kinds.isdisjoint({"string", "any"}) for shape in children),
        takesNodes=not is_icon and any(shape.takes_nodes or "any" in shape.kinds for shape in children),
        isIcon=is_icon,
        args=_written(_story_args(snapshot, story)[0]),
    )


def _offers(snapshot: Snapshot, type: str, *, with_each_story: bool) -> Iterator[Offer]:
    meaning, alone = component_names(snapshot).get(type), story_only_entries(snapshot).get(type)
    if meaning is None and alone is None:
        package, _, name = type.rpartition("#")
        known = installed_names(snapshot).get(name)
        kind = "HTML" if type in ALLOWED_TAGS else "Icon"
        yield Offer(title=name, detail=package or (known[0].package.name if known else kind), value=type)
        return
    name, value = (meaning.name, type) if meaning else (str(alone and alone["name"]), "")
    is_part = meaning is not None and ("." in name or ("#" in meaning.exact and type != meaning.exact))
    found = None if is_part else group(snapshot, meaning.component_id if meaning else type)
    stories = found.stories[: _MOST_STORIES if with_each_story else 1] if found else ()
    summary = first_sentence(meaning.doc.description) if meaning else ""
    if not stories:
        yield Offer(title=name, detail=summary, value=value)
    for story in stories:
        yield Offer(title=name, detail=story.name if len(stories) > 1 else summary, value=value, story=story.id)


def block_offers(snapshot: Snapshot, words: str) -> list[Offer]:
    """Puts the names that start with the words first, since a person sees the list while typing them."""
    start = words.strip().casefold()
    own = [*component_names(snapshot), *story_only_entries(snapshot)]
    types = [*sorted(own, key=str.casefold), *_USUAL_TAGS]
    if start:
        installed = [
            type
            for name, components in installed_names(snapshot).items()
            if name.casefold().startswith(start)
            for component in components
            for type in installed_type(snapshot, name, component.id)
        ]
        named = [*sorted(name for name in own if start in name.casefold()), *sorted(installed, key=_name_length)]
        tags = [start] if start in ALLOWED_TAGS else []
        types = list(dict.fromkeys([*named, *tags, *ranked_types(snapshot, words, _MOST_BLOCKS // 4)]))
    offers = (offer for type in types[:_MOST_BLOCKS] for offer in _offers(snapshot, type, with_each_story=bool(start)))
    return list(offers)[:_MOST_BLOCKS]


def _name_length(type: str) -> int:
    return len(type.rpartition("#")[2])


def icon_offers(snapshot: Snapshot, words: str) -> list[Offer]:
    start = words.strip().casefold()
    meant = (
        [hit.found.icon for hit in search_icons(snapshot, words, _MOST_ICONS, only_icons=True).best] if start else []
    )
    named = [
        icon for name, icon in icon_names(snapshot).items() if name.casefold().startswith(start) and not icon.alias_of
    ]
    return [
        Offer(title=icon.name, detail="", value=type)
        for icon in list(dict.fromkeys([*meant[:1], *named[: _MOST_ICONS // 2], *meant, *named]))[:_MOST_ICONS]
        for type in installed_type(snapshot, icon.name, icon_id(snapshot, icon))
    ]


def _token_offer(token: Token, title: str, value: str) -> Offer:
    offer = Offer(title=title, detail=token.value or "", value=value)
    return offer | {"color": token.value} if token.type is TokenType.COLOR and token.value else offer


def _class_offers(tokens: list[Token], given: list[str]) -> Iterator[Offer]:
    """Each value is the whole `className`, with the class in place of one that does the same job."""
    jobs = {name: (token.type, name.partition("-")[0]) for token in tokens for name in token.classes}
    for token in tokens:
        for name in token.classes if token.type is not TokenType.BREAKPOINT else ():
            kept = [other for other in given if jobs.get(other) != jobs[name]]
            yield _token_offer(token, name, " ".join([*kept, name]))


def token_offers(snapshot: Snapshot, type: str, words: str, present: str) -> list[Offer]:
    """Lists the tokens of a type, or with the type "class" their classes. The project's own come first."""
    current = (token for token in token_catalog(snapshot).tokens if token.deprecated is None)
    tokens = sorted(current, key=lambda token: (token.package is not None, token.is_derived, token.is_palette))
    if type == "class":
        offers = list(_class_offers(tokens, present.split()))
    else:
        written = ((token, variable_use(token) or token.value) for token in tokens if token.type == type)
        offers = [_token_offer(token, token.name.lstrip("-"), value) for token, value in written if value]
    wanted = words.casefold().split()
    found = [
        offer for offer in offers if all(word in f"{offer['title']} {offer['detail']}".casefold() for word in wanted)
    ]
    return found[:_MOST_TOKENS]


def page_of(*nodes: SpecNode) -> dict[str, object]:
    pages = {"pages": [{"id": "preview", "title": "Preview", "tree": list(nodes)}]}
    return {"version": needed_version(pages), **pages}


def _sample(name: str, shapes: list[Shape]) -> object:
    """Makes up a value for a required prop."""
    shape = shapes[0]
    if shape.literals:
        return next(iter(shape.literals))
    if shape.records and "string" not in shape.kinds:
        record = shape.records[0]
        plain = [key for key in record.required if record.fields[key].takes_json and not record.fields[key].records]
        return {key: _sample(key, [record.fields[key]]) for key in plain}
    samples = {"string": name.capitalize(), "number": 1, "true": True}
    return next((value for kind, value in samples.items() if kind in shape.kinds), [] if shape.arrays else name)


def _node(type: str, options: dict[str, object]) -> SpecNode:
    rest = {key: value for key, value in options.items() if (key, isinstance(value, str)) != ("children", True)}
    parts = {"options": rest, "children": [options["children"]] if len(rest) < len(options) else []}
    return {"type": type} | {key: part for key, part in parts.items() if part}


def _is_left_to_no_op(block: Block, name: str, value: Data) -> bool:
    return isinstance(value, Computed) and any("callback" in shape.kinds for shape in block.shapes(name))


def _with_icons_by_name(args: dict[str, Data], controls: list[Control]) -> dict[str, Data]:
    takers = {control["at"][0] for control in controls if "component" in control["takes"]}
    named = {key: value.code for key, value in args.items() if key in takers and isinstance(value, Computed)}
    return args | {key: {"$": code} for key, code in named.items() if code.isidentifier()}


def starter(snapshot: Snapshot, type: str, story: str) -> SpecNode:
    """Gives a component with a story's args, or the story itself where JSON cannot say all that it shows."""
    block = _block(snapshot, type, story)
    if not type or isinstance(block, Miss):
        return {"type": type} if type else {"story": story}
    if story:
        args, has_only_args = _story_args(snapshot, story)
        args = _with_icons_by_name(args, panel_of(snapshot, type, "")["controls"])
        lost = [key for key, value in args.items() if find_computed(value) and not _is_left_to_no_op(block, key, value)]
        node = _node(type, _written(args))
        is_sound = all(issue.severity != "error" for issue in check_spec(page_of(node), catalog(snapshot)).issues)
        return node if has_only_args and is_sound and not lost else {"story": story}
    options = {name: _sample(name, block.shapes(name)) for name in block.prop_names if block.requires(name)}
    if panel_of(snapshot, type, "")["takesText"] and type not in VOID_TAGS:
        options["children"] = "Text" if block.kind == "tag" else block.name.rpartition(".")[2]
    elif block.shapes("label") and "string" in block.shapes("label")[0].kinds:
        options["label"] = "Label"
    return _node(type, options)
