"""Tells whether a rule's custom properties hold for the whole page, in one of its modes, or for one component."""

import re

from attrs import evolve, frozen

from storyd.analysis.tokens.css_text import split_outside_brackets, unquoted
from storyd.analysis.tokens.model import DARK, LIGHT, MODE_JOINER, Strength

_WRAPPER = re.compile(r":(?:where|is|global)\(((?:[^()]|\([^()]*\))*)\)")
_NEGATION = re.compile(r":not\((?:[^()]|\([^()]*\))*\)")
_PART = re.compile(
    r"(?P<root>:root|(?<![\w-])(?:html|body)(?![\w-])|#(?:root|app|__next)(?![\w-]))|[&\s>]+"
    r"|\.(?P<class>[\w-]+)|\[(?P<attribute>[\w-]+)\s*(?:[~*^$|]?=\s*(?P<value>[^\]]*))?\]"
)
_THEME_WORDS = frozenset(
    {"theme", "themes", "mode", "scheme", "brand", "density", "contrast", "appearance", "tokens", "accent", "scaling"}
)
_SCHEME = re.compile(r"\(\s*prefers-color-scheme\s*:\s*(light|dark)\s*\)")
_ANY_MEDIUM = re.compile(r"^(?:only )?(?:screen|all)(?: and |$)")
_MOST_SCOPES = 16
# So many variables in one rule are a theme, whatever its class is called.
_FEWEST_IN_THEME = 8


@frozen
class Scope:
    """Where declarations hold. One that `is_doubtful` has a selector that may as well be a component's."""

    conditions: tuple[str, ...] = ()
    has_selector: bool = False
    is_doubtful: bool = False
    is_tailwind_theme: bool = False
    strength: Strength = Strength.PLAIN

    @property
    def mode(self) -> str:
        return MODE_JOINER.join(self.conditions)

    def under(self, condition: str) -> "Scope":
        is_new = condition and condition not in self.conditions
        return evolve(self, conditions=(*self.conditions, condition)) if is_new else self


def scopes_within(outer: tuple[Scope, ...], prelude: str, size: int) -> tuple[Scope, ...]:
    """The scopes inside a rule that has `size` statements. There are none inside a component's rule."""
    if prelude.startswith("@"):
        found = [_within_at_rule(scope, prelude) for scope in outer]
    else:
        selectors = [item for selector in split_outside_brackets(prelude) for item in _alternatives(selector)]
        found = [_within_selector(scope, selector, size) for scope in outer for selector in selectors]
    return tuple(dict.fromkeys(filter(None, found)))[:_MOST_SCOPES]


def _alternatives(selector: str) -> list[str]:
    selector = _NEGATION.sub("", selector)
    if whole := _WRAPPER.fullmatch(selector):
        return split_outside_brackets(whole[1])
    return [_WRAPPER.sub(lambda match: match[1].partition(",")[0], selector)]


def _within_at_rule(scope: Scope, prelude: str) -> Scope | None:
    name, _, rest = prelude.replace("(", " (", 1).partition(" ")
    rest = rest.strip()
    match name:
        case "@theme":
            strength = Strength.DEFAULT if "default" in rest.split() else Strength.LAYERED
            return evolve(scope, has_selector=True, is_tailwind_theme=True, strength=strength)
        case "@layer":
            return evolve(scope, strength=min(scope.strength, Strength.LAYERED))
        case "@supports":
            # A current browser has what is asked for.
            return None if rest.startswith("not") else scope
        case "@media" | "@variant":
            scheme = _SCHEME.search(rest)
            others = _SCHEME.sub("", _ANY_MEDIUM.sub("", rest)).strip().removeprefix("and ").removesuffix(" and")
            return scope.under(scheme[1] if scheme else "").under(others)
    return None


def _within_selector(scope: Scope, selector: str, size: int) -> Scope | None:
    if not selector or _PART.sub("", selector):
        return None
    parts = list(_PART.finditer(selector))
    is_on_root = any(part["root"] for part in parts) or (scope.has_selector and selector.startswith("&"))
    is_on_root = is_on_root and not re.search(r"[\s>][.\[]", selector)
    for part in parts:
        if part["class"] or part["attribute"]:
            inner = _within_switch(scope, part, size, is_on_root=is_on_root)
            if inner is None:
                return None
            scope = inner
    is_specific = selector.count(":root") > 1 and scope.strength is Strength.PLAIN
    return evolve(scope, has_selector=True, strength=Strength.SPECIFIC if is_specific else scope.strength)


def _within_switch(scope: Scope, part: re.Match[str], size: int, *, is_on_root: bool) -> Scope | None:
    """For a class or an attribute, which may switch a mode on."""
    name, value = part["class"] or part["attribute"].removeprefix("data-"), unquoted(part["value"] or "")
    name_words = re.split(r"[-_]+", name.lower())
    names_theme = not _THEME_WORDS.isdisjoint(name_words)
    rest = [word for word in name_words if word not in _THEME_WORDS]
    mode = value if value not in ("", "true") else _mode_named(name_words, rest)
    if is_on_root or rest in ([LIGHT], [DARK]) or (names_theme and part["attribute"]):
        is_plain = names_theme or mode in (LIGHT, DARK) or not value
        return scope.under(mode if is_plain else f"{name}={value}")
    return _within_doubtful(scope, name, mode, size) if names_theme else _within_scheme_class(scope, name, mode)


def _within_doubtful(scope: Scope, name: str, mode: str, size: int) -> Scope | None:
    """For a class that speaks of a theme, which `theme-toggle` does too."""
    if "__" in name:
        return None
    return evolve(scope.under(mode), is_doubtful=scope.is_doubtful or size < _FEWEST_IN_THEME)


def _within_scheme_class(scope: Scope, name: str, mode: str) -> Scope | None:
    """For a class such as `ds-dark`, which looks just like `btn-dark`."""
    is_modifier = "__" in name or "--" in name
    return evolve(scope.under(mode), is_doubtful=True) if mode in (LIGHT, DARK) and not is_modifier else None


def _mode_named(name_words: list[str], rest: list[str]) -> str:
    """`theme-ocean` is the mode "ocean", while `acme-theme` only marks where the theme holds."""
    if "contrast" in name_words:
        return "-".join(name_words)
    if scheme := next((word for word in rest if word in (LIGHT, DARK)), None):
        return scheme
    marks = [place for place, word in enumerate(name_words) if word in _THEME_WORDS]
    return "-".join(name_words[marks[-1] + 1 :] if marks else name_words)
