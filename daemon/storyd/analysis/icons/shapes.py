"""Tells which of a module's exports are icons, from their names, their types and where they come from."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from storyd.analysis.icons.barrels import BarrelExport, without_comments
from storyd.analysis.icons.model import Icon, IconForm
from storyd.analysis.suggest import letters_and_digits

# In the name of a package, a folder or a file. "Lexicon", "silicon" and "favicon" do not count.
ICON_WORD = re.compile(r"(?<!lex)(?<!sil)(?<!fav)icon|glyph|pictogram|\bsvgs?\b", re.I)
ICON_FOLDER = re.compile(r"(?:^|/)[\w-]*(?:[iI]cons|[gG]lyphs|[pP]ictograms)(?:$|[/.])")
# What a set of icons exports beside them.
HELPER_NAME = re.compile(
    r"(?:Base|Svg|SVG|Dynamic|Lucide|Font)?Icons?(?:Base|Wrapper|Button|Component|Module|Set|Font)?|icons?|prefix|default"
    r"|(?:create|use|get|set|make|wrap|bundle|with)[A-Z]\w*|icon[A-Z]\w*(?:Name|List)|icons[A-Z]\w*|default[A-Z]\w*"
    r"|\w*(?:Context|Provider|Props|IconType|IconData|IconNode|Manifest)|[A-Z]+_[A-Z_]+|__\w+"
)

ICON_AFFIX = re.compile(r"Icon[A-Z0-9]\w*|[A-Z]\w*Icon")
_DRAWING = re.compile(r"Icon|SVG|Svg|<svg|viewBox")
_DATA_TYPE = re.compile(r""": (?:string|\w*Icon(?:Data|Node|Definition))\b|\s*= ["'`]""")
_NOT_AN_ICON_TYPE = re.compile(r": (?:Icon(?:Pack|Prefix)|number|boolean)\b")
_MOST_SHARE = 0.8
_FEWEST_IN_NAMED_SET = 3
_FEWEST_IN_SET = 20
# A library of components has a dozen such as `ListItemIcon`, which are no icons.
_FEWEST_AMONG_COMPONENTS = 30
_FEWEST_ALIKE = 200
_LONGEST_ICON_MODULE = 1500


def is_most(part: int, whole: int) -> bool:
    return part >= _MOST_SHARE * whole


def candidates_among(exports: Sequence[BarrelExport]) -> list[BarrelExport]:
    """Leaves out the helpers, and what differs in case from nearly all the rest."""
    found = [
        item for item in exports if not HELPER_NAME.fullmatch(item.name) and not _NOT_AN_ICON_TYPE.match(item.declared)
    ]
    capitalised = [item for item in found if not item.name[0].islower()]
    return capitalised if is_most(len(capitalised), len(found)) else found


def are_all_icons(exports: Sequence[BarrelExport], *, is_named_for_icons: bool) -> bool:
    if is_named_for_icons:
        return len(exports) >= _FEWEST_IN_NAMED_SET
    alike = sum(1 for item in exports if ICON_AFFIX.fullmatch(item.name) or _DRAWING.search(item.declared))
    return len(exports) >= _FEWEST_IN_SET and is_most(alike, len(exports))


def are_many_alike(exports: Sequence[BarrelExport]) -> bool:
    """Whether there are more than a library has components, and nearly all are declared in the same words."""
    if len(exports) < _FEWEST_ALIKE:
        return False
    declared, count = Counter(item.declared for item in exports).most_common(1)[0]
    return is_most(count, len(exports)) and (bool(declared) or has_module_for_each(exports))


def has_module_for_each(exports: Sequence[BarrelExport]) -> bool:
    """Whether this may be a set that only its modules give away."""
    forwarded = sum(1 for item in exports if item.local == "default" and item.name[0].isupper())
    return len(exports) >= _FEWEST_IN_SET and is_most(forwarded, len(exports))


def is_icon_module(source: str) -> bool:
    code = without_comments(source)
    return "viewBox" in code or (len(code) <= _LONGEST_ICON_MODULE and "svg" in code.casefold())


def icons_among_components(exports: Sequence[BarrelExport]) -> list[BarrelExport]:
    """Picks those from a folder of icons, and those named like icons if there are many."""
    by_name = {item.name for item in exports if ICON_AFFIX.fullmatch(item.name)}
    if len(by_name) < _FEWEST_AMONG_COMPONENTS:
        by_name = set()
    found = [item for item in exports if item.name in by_name or ICON_FOLDER.search(item.specifier or "")]
    return found if len(found) >= _FEWEST_IN_SET else []


def as_icons(source: str, exports: Sequence[BarrelExport]) -> list[Icon]:
    """Makes icons of a module's exports, and marks the names that are aliases."""
    by_drawing: dict[str, list[BarrelExport]] = defaultdict(list)
    for item in {item.name: item for item in exports}.values():
        by_drawing[_drawing_of(item)].append(item)
    icons = []
    for drawing, names in by_drawing.items():
        usual = names[0] if len(names) == 1 else _usual_name(drawing, names)
        for item in names:
            is_data = item.name[0].islower() or _DATA_TYPE.match(item.declared)
            form = IconForm.DATA if is_data else IconForm.COMPONENT
            alias_of = None if item is usual else usual.name
            icons.append(Icon(source, item.name, item.name, form, alias_of, item.is_deprecated))
    return icons


def _drawing_of(item: BarrelExport) -> str:
    """Names what an export stands for: its declaration, or the module of which it is the default."""
    if item.local != "default" or item.specifier is None:
        return item.local
    folder, file = posixpath.split(item.specifier)
    stem = file.partition(".")[0]
    return folder if stem == "index" else f"{posixpath.basename(folder)}/{stem}"


def _usual_name(drawing: str, names: list[BarrelExport]) -> BarrelExport:
    own = letters_and_digits(posixpath.basename(drawing))
    return min(names, key=lambda item: (item.is_deprecated, letters_and_digits(item.name) != own))
