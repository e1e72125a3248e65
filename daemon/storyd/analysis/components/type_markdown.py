"""Types as Markdown, for the props of every framework."""

import json
import re
from collections.abc import Sequence
from itertools import filterfalse

from storyd.analysis.components.model import AliasType, Combination, EnumType, FoldedProps, NamedType, PropType
from storyd.analysis.markdown import inline_code
from storyd.analysis.wording import counted, shortened

_MOST_VALUES = 150
_LONGEST_TYPE, _LONGEST_CHOICE = 4000, 1000
_MOST_OTHER_FORMS = 5
_LITERAL = re.compile(r'["\d-]|\w+\.\w+$')
_LONGEST_BRIEF_TYPE, _LONGEST_BRIEF_FORM = 140, 70
_MOST_BRIEF_VALUES, _MOST_BRIEF_CSS_VALUES = 30, 12
# Every CSS property takes these, and no other prop does.
_SIGNS_OF_CSS = frozenset({'"-moz-initial"', '"revert-layer"'})
# Keywords of one browser, system colours, and the keywords that every property takes.
CSS_NOISE = re.compile(r'"(?:-[a-z]+-|[A-Z]|(?:inherit|initial|revert|revert-layer|unset)")')
_MOST_OMITTED = 15
_MOST_COMBINATIONS = 10
_LONGEST_COMBINED_TYPE = 160
_SAMPLE_OF_ALL_TAGS = frozenset({'"abbr"', '"div"', '"feBlend"', '"wbr"'})


def _union_text(members: list[str]) -> str:
    if "true" in members and "false" in members:
        members = ["boolean", *(member for member in members if member not in ("true", "false"))]
    return " | ".join(members)


def _choice_texts(type_: PropType) -> list[str]:
    return [choice.member or choice.value for choice in type_.choices]


def spelt_out(type_: PropType) -> str:
    """Writes a type with every one of its choices, as Storybook does."""
    return _union_text(_choice_texts(type_)) or type_.text or "any"


def _cut(text: str, longest: int) -> str:
    """Keeps a type that the compiler has multiplied out from crowding out the rest of an answer."""
    return text if len(text) <= longest else f"{text[:longest]}… /* the rest is in the JSON */"


def type_text(type_: PropType) -> str:
    """Writes a type with its choices, unless they are too many to read."""
    members = _choice_texts(type_)
    if set(members) >= _SAMPLE_OF_ALL_TAGS:
        return _union_text(["keyof JSX.IntrinsicElements", *(member for member in members if member[0] != '"')])
    if type_.abbreviation:
        return type_.abbreviation
    if not members:
        return _cut(type_.text or "any", _LONGEST_TYPE)
    members = [_cut(member, _LONGEST_CHOICE) for member in members]
    if len(members) <= _MOST_VALUES:
        return _union_text(members)
    # What is no literal, such as an object form, tells more than any one value does.
    others = [member for member in members[_MOST_VALUES:] if not _LITERAL.match(member)][:_MOST_OTHER_FORMS]
    shown = [*members[:_MOST_VALUES], *others]
    return f"{_union_text(shown)} /* and {len(members) - len(shown)} more, in the JSON */"


def is_sign_of_css(literal: str) -> bool:
    return literal in _SIGNS_OF_CSS


def has_css_keywords(type_: PropType) -> bool:
    return any(is_sign_of_css(choice.value) for choice in type_.choices)


def brief_type_text(type_: PropType) -> str:
    """Writes a type in a line or so, with an ellipsis for what is left out."""
    members, is_css = _choice_texts(type_), has_css_keywords(type_)
    if set(members) >= _SAMPLE_OF_ALL_TAGS:
        return "ElementType"
    if not members or (type_.abbreviation and not is_css):
        return shortened(type_text(type_), _LONGEST_BRIEF_TYPE)
    telling = list(filterfalse(CSS_NOISE.search, members)) if is_css else members
    literals = list(filter(_LITERAL.match, telling))
    forms = list(filterfalse(_LITERAL.match, telling))
    is_written_briefly = not is_css and len(type_.text) <= min(_LONGEST_BRIEF_TYPE, len(_union_text(members)) // 2)
    if is_written_briefly and all(literal in type_.text for literal in literals):
        return type_.text
    kept = set(literals[: _MOST_BRIEF_CSS_VALUES if is_css else _MOST_BRIEF_VALUES] + forms[:_MOST_OTHER_FORMS])
    shown = [_brief_form(member) for member in members if member in kept]
    return _union_text(shown if len(shown) == len(members) else [*shown, "…"])


def _brief_form(text: str) -> str:
    if len(text) > _LONGEST_BRIEF_FORM and text.endswith("[]"):
        return "(…)[]"
    return shortened(text, _LONGEST_BRIEF_FORM)


def comment_lines(text: str) -> list[str]:
    return ["  /**", f"    {text}", "  */"] if "\n" in text else [f"  /** {text} */"]


def named_type_lines(name: str, shape: NamedType) -> list[str]:
    name = _cut(name, _LONGEST_CHOICE)
    if isinstance(shape, EnumType):
        values = ", ".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in shape.enum.items())
        return ["", f"enum {name} {{ {values} }}"]
    if isinstance(shape, AliasType):
        return ["", f"type {name} = {_cut(shape.type, _LONGEST_TYPE)};"]
    lines = ["", f"interface {name} {{"]
    for member in shape.members:
        if member.description:
            lines += comment_lines(member.description)
        lines.append(f"  {member.name}{'' if member.required else '?'}: {_cut(member.type, _LONGEST_TYPE)};")
    if shape.inherited_count:
        lines.append(f"  // and {shape.inherited_count} DOM props")
    return [*lines, "}"]


def _combination_text(combination: Combination) -> str:
    given = [
        f"{name}{'' if form.required else '?'}: {shortened(form.type, _LONGEST_COMBINED_TYPE)}"
        for name, form in combination.items()
        if form
    ]
    absent = [inline_code(name) for name, form in combination.items() if not form]
    parts = []
    if given:
        parts.append(inline_code(f"{{ {'; '.join(given)} }}"))
    if absent:
        parts.append(f"without {', '.join(absent)}")
    return ", ".join(parts)


def combination_lines(combinations: Sequence[Combination]) -> list[str]:
    lines = ["These props go together in one of these ways:", ""]
    lines += [f"- {_combination_text(combination)}" for combination in combinations[:_MOST_COMBINATIONS]]
    if len(combinations) > _MOST_COMBINATIONS:
        lines.append(f"- and {len(combinations) - _MOST_COMBINATIONS} more, in the JSON")
    return lines


def extends_lines(folded: Sequence[FoldedProps]) -> list[str]:
    lines = []
    for position, group in enumerate(folded, 1):
        count = counted(group.count, "prop")
        if group.omitted:
            count += f", without {', '.join(group.omitted[:_MOST_OMITTED])}"
        if len(group.omitted) > _MOST_OMITTED:
            count += " and more"
        comma = "," if position < len(folded) else ""
        lines.append(f"  {', '.join(group.types)}{comma} // {group.file_name} ({count})")
    return lines
