"""Chooses what a short answer says of a component's props. Docs, mockup blocks and hovers all go by it."""

import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import filterfalse, product

from attrs import Factory, define, evolve, frozen

from storyd.analysis.components.model import Component, Prop, PropType, Section
from storyd.analysis.components.type_markdown import brief_type_text, has_css_keywords, type_text
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.summary import one_line
from storyd.analysis.wording import counted, shortened

PRIVATE_GROUP = "private"
# The room for a library's props, in characters. The project's own always get what they need.
USUAL_ROOM = 6000

# With no more than this of a library's props, shortening them would save nothing worth a second call.
_SMALL_ENOUGH = 1200
_LEAST_FOLDED = 3
_LONGEST_NAME_LIST = 480
_MOST_SAMPLES_WITH_VALUES = 16
_LONGEST_REPEATED_TYPE = 70
_LONGEST_SENTENCE = 160
_LONGEST_PARAGRAPH = 1600
_PUNCTUATION_OF_PROP = len("  ?:  = ;\n")
_PUNCTUATION_OF_COMMENT = len("  /**  */\n")
_PLAIN_TYPES = ("boolean", "ReactNode")
_PLAIN_NAME = re.compile(r"^(?:on|default)[A-Z]|(?:Props|Ref|Style|ClassName|Color)$")
_MARKUP = re.compile(r"\[([^\]]*)\]\([^)]*\)|</?(?:a|b|br|em|strong)\b[^>]*>|\*\*|^[#> ]+", re.M)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s(?=[A-Z])")


@frozen
class FoldedGroup:
    """Props that are named in one line, in place of being spelt out."""

    name: str
    props: tuple[Prop, ...]
    is_shared: bool = False

    def line(self, *, with_names: bool = True) -> str:
        heading = f"{self.name} ({counted(len(self.props), 'prop')})"
        if self.name == PRIVATE_GROUP or not with_names:
            return heading
        current = [prop for prop in self.props if prop.deprecated is None]
        deprecated = ", ".join(prop.name for prop in self.props if prop.deprecated is not None)
        lists = [_some_names(current), f"deprecated: {deprecated}" if deprecated else ""]
        return f"{heading}: {'; '.join(filter(None, lists))}"


@frozen
class ShortProps:
    """`component` has the props that are spelt out. `is_abridged` if a type or a description of one was cut."""

    component: Component
    groups: tuple[FoldedGroup, ...] = ()
    is_abridged: bool = False

    @property
    def leaves_out(self) -> bool:
        return self.is_abridged or bool(self.groups)


def first_paragraph(text: str) -> str:
    return one_line(_MARKUP.sub(lambda found: found[1] or "", text.partition("\n\n")[0][:_LONGEST_PARAGRAPH]))


def first_sentence(text: str) -> str:
    return shortened(_SENTENCE_END.split(first_paragraph(text), maxsplit=1)[0], _LONGEST_SENTENCE)


def group_name(prop: Prop) -> str | None:
    """Gives the name by which a prop can be asked for together with others."""
    if prop.is_private:
        return PRIVATE_GROUP
    return prop.group.name if prop.group else None


def is_named(prop: Prop, wanted: str) -> bool:
    """Whether `wanted` is the prop's name, a pattern such as `on*` that fits it, or the name of its group."""
    return fnmatchcase(prop.name, wanted) or wanted.casefold() == (group_name(prop) or "").casefold()


def short_props(component: Component, *, opened: Sequence[str] = (), room: int = USUAL_ROOM) -> ShortProps:
    """Puts a component's own props first, and fits those from a library into `room`. `opened` are spelt out."""
    asked, private, own, inherited = [], [], [], []
    for prop in component.props.values():
        if any(is_named(prop, name) for name in opened):
            # A group may have hundreds of props, each with hundreds of values.
            asked.append(prop if prop.name in opened or not prop.group else _with_brief_type(prop))
        elif prop.is_private:
            private.append(prop)
        elif prop.group is None:
            own.append(_without_css_keywords(prop))
        else:
            inherited.append(prop)
    shown, groups = _fitted(component, inherited, room)
    if private:
        groups.append(FoldedGroup(PRIVATE_GROUP, tuple(private)))
    props = {prop.name: prop for prop in (*asked, *own, *shown)}
    is_abridged = any(prop != component.props[name] for name, prop in props.items())
    short = evolve(component, sections=component.sections | {Section.PROPS: props})
    return ShortProps(short, tuple(groups), is_abridged)


@define
class _GroupDraft:
    """The props of one type, while they are fitted."""

    name: str
    shown: list[Prop]
    folded: list[Prop] = Factory(list)
    is_shared: bool = False

    def fold(self, is_chosen: Callable[[Prop], bool]) -> None:
        self.folded = [*filter(is_chosen, self.shown), *self.folded]
        self.shown = list(filterfalse(is_chosen, self.shown))

    def drop_descriptions(self, is_chosen: Callable[[Prop], bool]) -> None:
        self.shown = [_undescribed(prop) if is_chosen(prop) else prop for prop in self.shown]


def _folded_groups(drafts: list[_GroupDraft]) -> list[FoldedGroup]:
    return [FoldedGroup(draft.name, tuple(draft.folded), draft.is_shared) for draft in drafts if draft.folded]


def _shown_props(drafts: list[_GroupDraft]) -> list[Prop]:
    return sorted((prop for draft in drafts for prop in draft.shown), key=lambda prop: not prop.required)


def _fits(drafts: list[_GroupDraft], room: int) -> bool:
    return _is_within(_shown_props(drafts), room - sum(len(group.line()) for group in _folded_groups(drafts)))


def _fitted(component: Component, props: list[Prop], room: int) -> tuple[list[Prop], list[FoldedGroup]]:
    """Folds what is shared. While the rest is too long, the furthest groups lose their descriptions, and then fold."""
    if _is_within(props, min(room, _SMALL_ENOUGH)):
        return list(map(_without_css_keywords, props)), []
    drafts = [_GroupDraft(name, members) for name, members in _by_group(component, props).items()]
    for draft in drafts:
        draft.is_shared = len(list(filter(_is_common, draft.shown))) >= _LEAST_FOLDED
        if draft.is_shared:
            draft.fold(_is_common)
        draft.shown = _with_each_type_once(map(_abridged, draft.shown))
    for is_chosen, draft in product((_explains_itself, _may_fold), reversed(drafts)):
        if not _fits(drafts, room):
            draft.drop_descriptions(is_chosen)
    for draft in reversed(drafts):
        if not _fits(drafts, room):
            draft.fold(_may_fold)
    return _shown_props(drafts), _folded_groups(drafts)


def _by_group(component: Component, props: list[Prop]) -> dict[str, list[Prop]]:
    """Groups props, nearest first: the types that are named after the component, others, and then the shared ones."""
    own_name = component.export_name.partition(".")[0]

    def distance(prop: Prop) -> tuple[bool, bool]:
        return bool(prop.group and prop.group.is_shared), own_name not in (group_name(prop) or "")

    groups: dict[str, list[Prop]] = {}
    for prop in sorted(props, key=distance):
        groups.setdefault(group_name(prop) or "", []).append(prop)
    return groups


def _may_fold(prop: Prop) -> bool:
    return not prop.required and prop.name != "children"


def _explains_itself(prop: Prop) -> bool:
    return _may_fold(prop) and (prop.type.text in _PLAIN_TYPES or _PLAIN_NAME.search(prop.name) is not None)


def _is_common(prop: Prop) -> bool:
    """Whether a prop is the same on many components. A generic type may give each its own values, as for `variant`."""
    if prop.group is None or not prop.group.is_shared or not _may_fold(prop):
        return False
    return not (prop.group.is_generic and _has_own_values(prop))


def _has_own_values(prop: Prop) -> bool:
    return bool(prop.type.choices) and not has_css_keywords(prop.type)


def _is_within(props: Iterable[Prop], room: int) -> bool:
    for prop in props:
        room -= len(prop.name) + len(type_text(prop.type)) + len(prop.default or "") + _PUNCTUATION_OF_PROP
        if prop.doc.description:
            room -= len(prop.doc.description) + _PUNCTUATION_OF_COMMENT
        if prop.deprecated is not None:
            room -= len(f"@deprecated {prop.deprecated}") + _PUNCTUATION_OF_COMMENT
        if room < 0:
            return False
    return room >= 0


def _with_brief_type(prop: Prop) -> Prop:
    brief = brief_type_text(prop.type)
    if not prop.type.text or brief == type_text(prop.type):
        return prop
    return evolve(prop, type=PropType(brief, is_unresolved=prop.type.is_unresolved))


def _without_css_keywords(prop: Prop) -> Prop:
    return _with_brief_type(prop) if has_css_keywords(prop.type) else prop


def _abridged(prop: Prop) -> Prop:
    return evolve(_with_brief_type(prop), doc=Doc(first_sentence(prop.doc.description), prop.doc.tags))


def _with_each_type_once(props: Iterable[Prop]) -> list[Prop]:
    """A long type that an earlier prop has too is written as `this["earlier"]`."""
    first_with: dict[str, Prop] = {}
    written = []
    for prop in props:
        text = type_text(prop.type)
        first = first_with.setdefault(text, prop)
        is_repeat = first is not prop and len(text) > _LONGEST_REPEATED_TYPE and _may_fold(prop)
        written.append(evolve(prop, type=PropType(f'this["{first.name}"]')) if is_repeat else prop)
    return written


def _undescribed(prop: Prop) -> Prop:
    return evolve(prop, doc=Doc("", prop.doc.tags))


def _some_names(props: list[Prop]) -> str:
    """Of too many names, picks those with values of the library's own, which cannot be guessed, and the shortest."""
    every = ", ".join(prop.name for prop in props)
    if len(every) <= _LONGEST_NAME_LIST:
        return every
    with_values = sorted((prop.name for prop in props if _has_own_values(prop)), key=len)
    names = dict.fromkeys([*with_values[:_MOST_SAMPLES_WITH_VALUES], *sorted((prop.name for prop in props), key=len)])
    return ", ".join(names)[:_LONGEST_NAME_LIST].rpartition(", ")[0] + ", …"
