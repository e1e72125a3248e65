"""The sizes and globals in which a story is drawn, from its Chromatic parameters and from what was asked for."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import product

from attrs import Factory, evolve, frozen

from storyd.analysis.diff.model import LEAST_SIZE, MOST_SIZE, Request, Variant

_STORYBOOKS_VIEWPORTS = {
    "mobile1": {"width": 320, "height": 568},
    "mobile2": {"width": 414, "height": 896},
    "tablet": {"width": 834, "height": 1112},
    "desktop": {"width": 1280, "height": 1024},
}
_MEDIA_FEATURES = {"forcedColors": "forced-colors", "prefersReducedMotion": "prefers-reduced-motion"}


@frozen
class StorySettings:
    """A story's parameters as its page reports them. The project wrote them, so any value may be of any type."""

    chromatic: object = None
    viewports: Mapping[str, object] = Factory(dict)
    viewport: object = None
    plays: bool = False

    def option(self, name: str) -> object:
        return _table(self.chromatic).get(name)

    @property
    def is_skipped(self) -> bool:
        return self.option("disableSnapshot") is True or self.option("disable") is True

    @property
    def threshold(self) -> float:
        """The share of a colour's range by which a pixel may differ."""
        given = self.option("diffThreshold")
        return float(given) if isinstance(given, int | float) else 0.0

    @property
    def media_features(self) -> dict[str, str]:
        given = {feature: self.option(name) for name, feature in _MEDIA_FEATURES.items()}
        return {"prefers-reduced-motion": "reduce"} | {name: str(value) for name, value in given.items() if value}


def _table(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def _pixels(value: object, otherwise: int) -> int:
    found = re.fullmatch(r"(\d+)(px)?", str(value))
    return min(max(int(found[1]), LEAST_SIZE), MOST_SIZE) if found else otherwise


def _sized(variant: Variant, viewport: object, settings: StorySettings) -> Variant:
    """Applies a viewport: a width, a size, the name of one, or Storybook's global that holds such a name."""
    chosen = _table(viewport).get("value", viewport)
    size = {**_STORYBOOKS_VIEWPORTS, **settings.viewports}.get(chosen, chosen) if isinstance(chosen, str) else chosen
    sides = _table(size) or {"width": size}
    width, height = _pixels(sides.get("width"), variant.width), _pixels(sides.get("height"), variant.height)
    if _table(viewport).get("isRotated") is True:
        width, height = height, width
    return evolve(variant, width=width, height=height)


def _own_variants(settings: StorySettings, usual: Variant) -> Iterator[Variant]:
    widths = settings.option("viewports")
    for width in widths if isinstance(widths, list) else ():
        sized = _sized(usual, width, settings)
        yield evolve(sized, label=f"{sized.width}px")
    for name, mode in _table(settings.option("modes")).items():
        if isinstance(mode, dict) and mode.get("disable") is not True:
            chosen = {key: value for key, value in mode.items() if key not in ("viewport", "disable")}
            yield evolve(_sized(usual, mode.get("viewport"), settings), globals=usual.globals | chosen, label=name)


def _words(chosen: Mapping[str, object]) -> str:
    return " ".join(
        f"{name}={value if isinstance(value, str) else json.dumps(value)}" for name, value in chosen.items()
    )


def variants_of(settings: StorySettings, request: Request, usual: Variant) -> list[Variant]:
    """Widths or globals that are asked for take the place of a story's own modes."""
    usual = _sized(usual, settings.viewport, settings)
    variants = [] if request.widths or request.globals else list(_own_variants(settings, usual))
    if not variants:
        for width, chosen in product(request.widths or (None,), request.globals or ({},)):
            label = " ".join(filter(None, (f"{width}px" if width else "", _words(chosen))))
            variants.append(Variant(width or usual.width, usual.height, usual.globals | chosen, label))
    return list({variant.label: variant for variant in variants}.values())
