"""Folds the names of icons that show the same thing, as `Delete`, `DeleteOutlined` and `DeleteIcon` do."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from storyd.analysis.icons.model import Icon, IconFamily
from storyd.analysis.icons.shapes import is_most

_WORD = re.compile(r"TwoTone|Twotone|two[-_]tone|[0-9]+|[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_ICON_WORDS = frozenset({"icon", "svg"})
_STYLES = frozenset({"outlined", "outline", "filled", "fill", "solid", "twotone", "duotone", "regular"})
# These mean a style or a size only in a set that has many of them. Elsewhere there is `ChartLine`, and `FormatBold`.
_LIKELY_STYLE = re.compile(
    r"rounded|round|sharp|line|bold|light|thin|stroke|linear|broken|bulk|color|mini|micro|reg|ios|md|small|large"
    r"|major|minor|google|o"
)
_SIZES = frozenset({"10", "12", "16", "20", "24", "28", "32", "48"})
_LEAST_STYLE_SHARE = 0.02
_FEWEST_IN_STYLE = 12
_LONGEST_PREFIX = 4
_FEWEST_WITH_SHORT_PREFIX = 3
_FEWEST_WITH_LONG_PREFIX = 20
_LEAST_ALIAS_PREFIX_SHARE = 0.25
# Where a set has no plain form of an icon, the one in such a style stands for the rest.
_PLAIN_STYLE = re.compile(r"outline|regular|line$", re.I)
_USUAL_SIZE = "24"


def name_words(name: str) -> list[str]:
    """Splits at changes of case, digits and punctuation, and drops the case."""
    return [word.lower().replace("-", "").replace("_", "") for word in _WORD.findall(name)]


def fold(groups: Iterable[Sequence[Icon]], tags: Mapping[str, str]) -> tuple[IconFamily, ...]:
    """Each group holds names that follow one convention, such as those of one entry of a package.

    `tags` are by an icon's name, in any spelling.
    """
    members: dict[str, list[tuple[tuple[int, ...], Icon]]] = defaultdict(list)
    subjects: dict[str, dict[str, None]] = defaultdict(dict)
    for icons in groups:
        by_name = _subjects(icons)
        for icon in icons:
            subject, dropped = by_name[icon.name]
            usual = by_name[icon.alias_of][0] if icon.alias_of else subject
            key = usual.replace(" ", "")
            subjects[key].setdefault(usual)
            subjects[key].setdefault(subject)
            members[key].append((_plainness(icon, dropped), icon))
    tags_by_key = {_tag_key(name): text for name, text in tags.items()}
    families = []
    for key, found in members.items():
        ordered = tuple(icon for _, icon in sorted(found, key=lambda pair: pair[0]))
        own_tags = tags_by_key and (tags_by_key.get(key) or tags_by_key.get(_tag_key(ordered[0].name)))
        families.append(IconFamily(tuple(subjects[key]), ordered, own_tags or ""))
    return tuple(families)


def _tag_key(name: str) -> str:
    return "".join(word for word in name_words(name) if word not in _ICON_WORDS)


def _plainness(icon: Icon, styles: int) -> tuple[int, ...]:
    """A sort key, by which the member to show comes first."""
    has_other_style = styles > 0 and not _PLAIN_STYLE.search(icon.name)
    is_in_other_style = not _PLAIN_STYLE.search(icon.source)
    return (
        icon.is_deprecated,
        icon.alias_of is not None,
        styles,
        has_other_style,
        is_in_other_style,
        _USUAL_SIZE not in icon.source + icon.name,
    )


def _subjects(icons: Sequence[Icon]) -> dict[str, tuple[str, int]]:
    """Gives for each name what it shows, and the number of words in it that name a style."""
    split = {icon.name: name_words(icon.name) or [icon.name] for icon in icons}
    usual = [split[icon.name] for icon in icons if icon.alias_of is None]
    aliases = [split[icon.name] for icon in icons if icon.alias_of is not None]
    prefixes = _ICON_WORDS | _shared_prefixes(usual) | _alias_prefixes(aliases)
    bare = {name: _trimmed(found, prefixes, _ICON_WORDS) for name, found in split.items()}
    leading = _STYLES | _frequent_styles([found[:1] for found in bare.values()])
    trailing = _STYLES | _frequent_styles([found[1:][-2:] for found in bare.values()])
    shown = {name: _without_styles(found, leading, trailing) for name, found in bare.items()}
    return {name: (" ".join(found), len(bare[name]) - len(found)) for name, found in shown.items()}


def _shared_prefixes(names: list[list[str]]) -> set[str]:
    """Gives the words that nearly all names begin with, such as the Fa of `FaTrash`."""
    prefixes: set[str] = set()
    while counts := Counter(name[len(prefixes)] for name in names if len(name) > len(prefixes) + 1):
        word, count = counts.most_common(1)[0]
        fewest = _FEWEST_WITH_SHORT_PREFIX if len(word) <= _LONGEST_PREFIX else _FEWEST_WITH_LONG_PREFIX
        if count < fewest or not is_most(count, len(names)) or word in prefixes:
            break
        prefixes.add(word)
    return prefixes


def _alias_prefixes(aliases: list[list[str]]) -> set[str]:
    fewest = max(_FEWEST_WITH_LONG_PREFIX, _LEAST_ALIAS_PREFIX_SHARE * len(aliases))
    return {word for word, count in Counter(name[0] for name in aliases).items() if count >= fewest}


def _frequent_styles(ends: list[list[str]]) -> set[str]:
    fewest = max(_FEWEST_IN_STYLE, _LEAST_STYLE_SHARE * len(ends))
    counts = Counter(word for end in ends for word in end)
    frequent = {word for word, count in counts.items() if count >= fewest}
    styles = set(filter(_LIKELY_STYLE.fullmatch, frequent))
    return styles if frequent.isdisjoint(_SIZES) else styles | _SIZES


def _trimmed(name: list[str], leading: frozenset[str], trailing: frozenset[str]) -> list[str]:
    """Drops each of these words once from its end of a name, and always leaves one word."""
    start, end = 0, len(name)
    while end - start > 1 and name[end - 1] in trailing and name[end - 1] not in name[end:]:
        end -= 1
    while end - start > 1 and name[start] in leading and name[start] not in name[:start]:
        start += 1
    return name[start:end]


def _without_styles(name: list[str], leading: frozenset[str], trailing: frozenset[str]) -> list[str]:
    """A name has one style and one size, so the Line of `ChartLineBold` stays."""
    if len(name) > 1 and name[-1] in trailing and not name[-1].isdigit():
        name = name[:-1]
    elif len(name) > 1 and name[0] in leading:
        name = name[1:]
    while len(name) > 1 and name[-1] in trailing and (name[-1].isdigit() or name[-1] in _STYLES):
        name = name[:-1]
    return name
