"""Reads CSS colours, and tells how different two of them look."""

import math
import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from storyd.analysis.tokens.css_text import closing_bracket, number_text, split_outside_brackets

if TYPE_CHECKING:
    from coloraide import Color

_HEX = re.compile(r"#(?:[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})", re.I)
_OPAQUE_HEX = re.compile(r"#[0-9a-f]{6}", re.I)
_NAMED: dict[str, list[float]] = {"black": [0, 0, 0, 1], "white": [1, 1, 1, 1], "transparent": [0, 0, 0, 0]}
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


class _Mixture(NamedTuple):
    """The arguments of `color-mix`. `opacity` is below 1 where the shares add up to less than the whole."""

    first: str
    second: str
    share_of_second: float
    opacity: float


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


def _mixture(parts: list[str]) -> _Mixture | None:
    matches = [match for part in parts if (match := _SHARE.fullmatch(part))]
    if len(matches) != 2 or len(parts) != 2:
        return None
    first, second = (float(match[2]) / 100 if match[2] else None for match in matches)
    if first is None:
        first = 0.5 if second is None else 1 - second
    if second is None:
        second = 1 - first
    total = first + second
    return _Mixture(matches[0][1], matches[1][1], second / total, min(total, 1)) if total > 0 else None


def _mixed(space: str, parts: list[str]) -> "Color | None":
    mixture = _mixture(parts)
    first, second = (_parsed(mixture.first), _parsed(mixture.second)) if mixture else (None, None)
    if mixture is None or first is None or second is None or space not in first.CS_MAP:
        return None
    mixed = first.mix(second, mixture.share_of_second, space=space)
    return mixed.set("alpha", mixed.alpha(nans=False) * mixture.opacity)


def _plain_channels(text: str) -> list[float] | None:
    """Reads hex digits and their mixes in sRGB, of which themes are made, as red, green, blue and alpha from 0 to 1.

    Importing the colour library would take a third of the first read of tokens.
    """
    if _OPAQUE_HEX.fullmatch(text):
        return [*(byte / _FULL_CHANNEL for byte in bytes.fromhex(text[1:])), 1]
    mix = _MIX.fullmatch(text) if len(text) <= _LONGEST_COLOR else None
    mixture = _mixture(split_outside_brackets(mix[2])) if mix and mix[1] == "srgb" else None
    if mixture is None or not 0 < mixture.share_of_second < 1:
        return _NAMED.get(text)
    first, second = _plain_channels(mixture.first), _plain_channels(mixture.second)
    if first is None or second is None or first[3] == second[3] == 0:
        return None
    weights = first[3] * (1 - mixture.share_of_second), second[3] * mixture.share_of_second
    mixed = ((first[index] * weights[0] + second[index] * weights[1]) / sum(weights) for index in range(3))
    return [*mixed, sum(weights) * mixture.opacity]


def _channels(text: str) -> list[float] | None:
    color = _parsed(text)
    return None if color is None else [*color.convert("srgb").fit().coords(nans=False), color.alpha(nans=False)]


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
    channels = _plain_channels(text) or _channels(text)
    if channels is None:
        return None
    # Halves round up, as in JavaScript and in browsers.
    red, green, blue = (math.floor(round(channel * _FULL_CHANNEL, 6) + 0.5) for channel in channels[:3])
    return Rgba(red, green, blue, round(float(channels[3]), 4))


def contrast_ratio(first: str, second: str) -> float | None:
    """As WCAG 2 defines it."""
    one, other = _parsed(first), _parsed(second)
    return None if one is None or other is None else one.contrast(other)
