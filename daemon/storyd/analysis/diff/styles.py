"""Which differences between two computed styles are causes, and not what follows from another or cannot be seen."""

import re
from collections.abc import Iterator, Mapping

from storyd.analysis.diff.elements import Element

Change = tuple[str, str, str]
_Style = Mapping[str, str]

# A script or the layout often sets these in answer to some other change.
GEOMETRY = frozenset({"width", "height", "top", "right", "bottom", "left", "transform", "translate"})

_INHERITED = re.compile(
    r"color|visibility|font-.*|line-height|(letter|word)-spacing|text-(align|transform|indent|shadow|underline-offset)"
    r"|white-space|word-break|direction|list-style-.*|border-(collapse|spacing)|fill.*|stroke.*|accent-color"
    r"|caption-side|text-wrap-style|overflow-wrap|hyphens|writing-mode|-webkit-text-stroke-width|color-scheme"
)
_MARGINS = ("margin-top", "margin-right", "margin-bottom", "margin-left")
_SIDES = {
    "padding": ("padding-top", "padding-right", "padding-bottom", "padding-left"),
    "margin": _MARGINS,
    **{
        f"border-{part}": tuple(f"border-{side}-{part}" for side in ("top", "right", "bottom", "left"))
        for part in ("width", "style", "color")
    },
}
_NUMBER = re.compile(r"-?[\d.]+(?=px)")
_RGB = re.compile(r"rgba?\((\d+), (\d+), (\d+)(?:, ([\d.]+))?\)")
_TOP_LEVEL_WORD = re.compile(r"[^\s(]+(?:\([^)]*\))?")
# Tailwind fills its unused layers with these.
_EMPTY_SHADOW = re.compile(r"rgba\(0, 0, 0, 0\) 0px 0px 0px 0px(, )?")
# What a browser makes of `calc(infinity * 1px)`, as in a round corner.
_INFINITE = re.compile(r"[\d.]+e\+07px")


def _hex(colour: re.Match[str]) -> str:
    red, green, blue, alpha = colour.groups()
    if alpha == "0":
        return "transparent"
    channels = [int(red), int(green), int(blue), *([round(float(alpha) * 255)] if alpha else [])]
    return "#" + "".join(f"{channel:02x}" for channel in channels)


def _as_written(value: str) -> str:
    value = _EMPTY_SHADOW.sub("", value).removesuffix(", ") or "none"
    return _INFINITE.sub("full", _RGB.sub(_hex, value))


def _four_sides(value: str) -> list[str]:
    words = _TOP_LEVEL_WORD.findall(value) or [""]
    top, right = words[0], words[1 % len(words)]
    return [top, right, words[2] if len(words) > 2 else top, words[3] if len(words) > 3 else right]


def _with_margin(style: _Style) -> dict[str, str]:
    sides = [style.get(name, "") for name in _MARGINS]
    while len(sides) > 1 and sides[-1] == sides[max(len(sides) - 3, 0)]:
        sides.pop()
    return {name: value for name, value in style.items() if name not in _MARGINS} | {"margin": " ".join(sides)}


def _narrowed(name: str, before: str, after: str) -> Change:
    """Names the one side that changed, if only one did."""
    sides = zip(_SIDES.get(name, ()), _four_sides(before), _four_sides(after), strict=False)
    changed = [side for side in sides if side[1] != side[2]]
    return changed[0] if len(changed) == 1 else (name, before, after)


def _is_inherited(name: str, old: Element, new: Element) -> bool:
    if old.parent is None or new.parent is None or not _INHERITED.fullmatch(name):
        return False
    if old.parent.style[name] == old.style[name] and new.parent.style[name] == new.style[name]:
        return True
    # A size in `em` or `%` changes in step with the parent's.
    return name == "font-size" and _in_step(name, old.style, new.style, old.parent.style, new.parent.style)


def _in_step(name: str, old: _Style, new: _Style, old_font: _Style, new_font: _Style) -> bool:
    """Tells whether a value's lengths grew by the same factor as a font."""
    befores, afters = _NUMBER.findall(old[name]), _NUMBER.findall(new[name])
    sizes = [float(size) for font in (old_font, new_font) for size in _NUMBER.findall(font["font-size"])]
    if not befores or len(befores) != len(afters) or len(sizes) != 2 or not sizes[0]:
        return False
    factor = sizes[1] / sizes[0]
    return all(abs(float(before) * factor - float(after)) < 0.02 for before, after in zip(befores, afters, strict=True))


def _follows_another(name: str, old: _Style, new: _Style) -> bool:
    if name != "color" and old["color"] != new["color"] and old[name].replace(old["color"], new["color"]) == new[name]:
        return True
    return name != "font-size" and old["font-size"] != new["font-size"] and _in_step(name, old, new, old, new)


def _is_unseen(name: str, old: _Style, new: _Style) -> bool:
    if name in ("border-color", "border-style"):
        return "0px" in (old["border-width"], new["border-width"])
    if name in ("outline-color", "outline-offset", "outline-width"):
        return "none" in (old["outline-style"], new["outline-style"])
    if name in ("text-decoration-color", "text-decoration-thickness"):
        return "none" in (old["text-decoration-line"], new["text-decoration-line"])
    return False


def _is_from_parents_display(name: str, old: Element, new: Element) -> bool:
    """A flex or grid container makes blocks of its children, and gives them a least size."""
    if old.parent is None or new.parent is None or old.parent.style["display"] == new.parent.style["display"]:
        return False
    return name in ("display", "min-width", "min-height") and "none" not in (old.style[name], new.style[name])


def style_changes(old: Element, new: Element) -> Iterator[Change]:
    if old.style == new.style:
        return
    if (old.style["display"] == "none") != (new.style["display"] == "none"):
        yield "display", old.style["display"], new.style["display"]
        return
    befores, afters = _with_margin(old.style), _with_margin(new.style)
    for name, before in befores.items():
        if before == afters[name] or _is_unseen(name, befores, afters) or _follows_another(name, befores, afters):
            continue
        if not _is_inherited(name, old, new) and not _is_from_parents_display(name, old, new):
            yield _narrowed(name, _as_written(before), _as_written(afters[name]))
