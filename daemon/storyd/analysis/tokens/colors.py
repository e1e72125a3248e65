"""Reads CSS colours, and tells how different two of them look."""

import math
import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from storyd.analysis.tokens.css_text import closing_bracket, number_text, split_outside_brackets

if TYPE_CHECKING:
    from coloraide import Color

_HEX = re.compile(r"#(?:[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})", re.I)
_FUNCTION = re.compile(r"(?:rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch)|color|color-mix)\(", re.I)
# The bare channels that are meant to be written as `hsl(var(--primary))`.
_HSL_CHANNELS = re.compile(r"[\d.]+(?:deg)?,? [\d.]+%,? [\d.]+%")
_RGB_CHANNELS = re.compile(r"\d{1,3},? \d{1,3},? \d{1,3}")
_MIX = re.compile(r"color-mix\( ?in ([\w-]+) ?,(.*)\)")
_SHARE = re.compile(r"(.+?)(?: (\d+\.?\d*|\.\d+)%)?")
_LONGEST_COLOR = 400
_FULL_CHANNEL = 255
# Distances are in hundredths of OKLab, where about 2 can just be noticed.
_DISTANCE_SCALE = 100


class Appearance(NamedTuple):
    """A colour in OKLab."""

    lightness: float
    a: float
    b: float
    alpha: float


class Rgba(NamedTuple):
    """Channels from 0 to 255, and alpha from 0 to 1."""

    red: int
    green: int
    blue: int
    alpha: float = 1.0

    def __str__(self) -> str:
        channels = f"{self.red}, {self.green}, {self.blue}"
        return f"rgb({channels})" if self.alpha == 1 else f"rgba({channels}, {number_text(self.alpha)})"


def is_color(text: str) -> bool:
    """Tells by syntax alone, so that listing tokens needs no colour library."""
    if function := _FUNCTION.match(text):
        return closing_bracket(text, function.end() - 1) == len(text) - 1
    if text.isalpha():
        from tinycss2.color4 import parse_color

        return parse_color(text) is not None
    return bool(_HEX.fullmatch(text))


def channel_function(text: str) -> str | None:
    """The function, `hsl` or `rgb`, that makes a colour of three bare channels."""
    if _HSL_CHANNELS.fullmatch(text):
        return "hsl"
    return "rgb" if _RGB_CHANNELS.fullmatch(text) else None


def _parsed(text: str) -> "Color | None":
    # Only questions about colours need this import, which is slow.
    from coloraide import Color

    if len(text) > _LONGEST_COLOR:
        return None
    if mix := _MIX.fullmatch(text):
        return _mixed(mix[1], split_outside_brackets(mix[2]))
    function = channel_function(text)
    try:
        return Color(f"{function}({text})" if function else text)
    except (ValueError, OverflowError):
        return None


def _mixed(space: str, parts: list[str]) -> "Color | None":
    matches = [match for part in parts if (match := _SHARE.fullmatch(part))]
    colors = [color for match in matches if (color := _parsed(match[1])) is not None]
    if len(colors) != 2 or len(parts) != 2 or space not in colors[0].CS_MAP:
        return None
    first, second = (float(match[2]) / 100 if match[2] else None for match in matches)
    if first is None:
        first = 0.5 if second is None else 1 - second
    if second is None:
        second = 1 - first
    total = first + second
    if total <= 0:
        return None
    mixed = colors[0].mix(colors[1], second / total, space=space)
    return mixed.set("alpha", mixed.alpha(nans=False) * min(total, 1))


@lru_cache(maxsize=1 << 14)
def appearance(text: str) -> Appearance | None:
    color = _parsed(text)
    if color is None:
        return None
    lightness, a, b = color.convert("oklab").coords(nans=False)
    return Appearance(lightness, a, b, color.alpha(nans=False))


def color_distance(first: Appearance, second: Appearance) -> float:
    """The distance in OKLab. Opacity counts as a fourth axis, and all that is fully transparent looks alike."""
    if first.alpha == second.alpha == 0:
        return 0.0
    return _DISTANCE_SCALE * math.dist(first, second)


@lru_cache(maxsize=1 << 14)
def rgba(text: str) -> Rgba | None:
    color = _parsed(text)
    if color is None:
        return None
    channels = color.convert("srgb").fit().coords(nans=False)
    # Halves round up, as in JavaScript and in browsers.
    red, green, blue = (math.floor(round(channel * _FULL_CHANNEL, 6) + 0.5) for channel in channels)
    return Rgba(red, green, blue, round(color.alpha(nans=False), 4))


def contrast_ratio(first: str, second: str) -> float | None:
    """As WCAG 2 defines it."""
    one, other = _parsed(first), _parsed(second)
    return None if one is None or other is None else one.contrast(other)
