"""Resolves definitions into tokens: the cascade picks one for each mode, and aliases are followed to a value."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain

from attrs import Factory, frozen

from storyd.analysis.diagnostics import Diagnostic
from storyd.analysis.specifiers import package_of
from storyd.analysis.tokens.colors import channel_function, rgba
from storyd.analysis.tokens.css_text import replace_calls, split_outside_brackets
from storyd.analysis.tokens.model import (
    BASE,
    DARK,
    DEFAULT_MODES,
    LIGHT,
    MODE_JOINER,
    Definition,
    Strength,
    Token,
    TokenType,
)
from storyd.analysis.tokens.naming import is_palette_name, token_type
from storyd.analysis.tokens.quantities import quantity
from storyd.analysis.tokens.tailwind import usual_classes

_Key = tuple[str, str]

_VARIABLE_CALL = re.compile(r"(?<![\w-])(?:var|--theme)\(")
_LIGHT_DARK = re.compile(r"light-dark\(")
_FOLDED = re.compile(r"(?<![\w-])(?:calc|color-mix)\(")
_BRACED = re.compile(r"\{([^{}]+?)(?:\.value)?\}")
_REFERENCE = re.compile(rf"(?:var|--theme)\(\s*(--(?:\\.|[^\s,)])+)|{_BRACED.pattern}")
_ONLY_ALIAS = re.compile(rf"(?:(?:hsl|rgb)\()?var\(\s*(--[^\s,)]+)[^()]*\)\)?|{_BRACED.pattern}")
_MOST_LINKS = 48
_LONGEST_VALUE = 4000


@frozen
class TokenCatalog:
    """`variables` has every custom property that is declared, also those that are not tokens."""

    tokens: tuple[Token, ...] = ()
    problems: tuple[Diagnostic, ...] = ()
    variables: frozenset[str] = frozenset()
    # The tokens by each name, and by each way to write them.
    spellings: dict[str, Token] = Factory(dict)

    def of_variable(self, name: str) -> Token | None:
        return self.spellings.get(name) or self.spellings.get(f"var({name})")

    def of_class(self, written: str) -> Token | None:
        """The token behind a Tailwind class, which may have variants and an opacity."""
        found = ((name, self.spellings.get(name)) for name in usual_classes(written))
        return next((token for name, token in found if token is not None and name in token.classes), None)


def build_catalog(
    definitions: Iterable[Definition], problems: Iterable[Diagnostic], variables: frozenset[str]
) -> TokenCatalog:
    grouped: dict[_Key, list[Definition]] = defaultdict(list)
    for definition in definitions:
        grouped[definition.namespace, definition.name].append(definition)
    resolver = _Resolver({key: found for key, found in grouped.items() if not all(x.only_overrides for x in found)})
    tokens = tuple(token for token in map(resolver.token, resolver.keys) if token.value != "initial" or token.modes)
    spellings = {use: token for token in tokens for use in token.uses} | {token.name: token for token in tokens}
    declared = {use[len("var(") : -1] for use in spellings if use.startswith("var(")}
    return TokenCatalog(tokens, tuple(dict.fromkeys(problems)), variables | declared, spellings)


def _precedence(definition: Definition) -> tuple[bool, Strength, bool]:
    """Where only order would decide, a project overrides a library, since that is what it declares the name for."""
    return not definition.only_overrides, definition.strength, package_of(definition.path) is None


def _deprecation(own: Definition, every: Iterable[Definition]) -> str | None:
    """Tailwind deprecates plain names such as `--radius`, which a project may well declare for a use of its own."""
    others = (item for item in every if package_of(item.path) != "tailwindcss")
    return next((item.deprecated for item in (own, *others) if item.deprecated is not None), None)


def _cascade(definitions: list[Definition]) -> dict[str, Definition]:
    """The definition that holds in each mode."""
    winners = {item.mode: item for item in sorted(definitions, key=_precedence)}
    if len(winners) == 1 and definitions[0].namespace:
        # A variable such as `$bg-dark` is in a file for one mode, but has no other value.
        return {BASE: next(iter(winners.values()))}
    base = winners.get(BASE)

    def is_beaten(other: Definition) -> bool:
        is_in_library_layer = other.strength is Strength.LAYERED and package_of(other.path) is not None
        return (
            base is not None
            and base.strength > other.strength
            and (is_in_library_layer or base.strength is Strength.IMPORTANT)
        )

    return {mode: item for mode, item in winners.items() if not is_beaten(item)}


def _uses(definitions: list[Definition], kind: TokenType, value: str | None) -> list[str]:
    uses = list(dict.fromkeys(use for item in definitions for use in item.uses))
    function = channel_function(value or "") if kind is TokenType.COLOR else None
    return [f"{function}({use})" if function and use.startswith("var(") else use for use in uses]


class _Resolver:
    def __init__(self, grouped: dict[_Key, list[Definition]]) -> None:
        self.keys = list(grouped)
        self._grouped = grouped
        self._winners = {key: _cascade(found) for key, found in grouped.items()}
        self._named = {key[1]: key for key in grouped}
        for key, found in grouped.items():
            for use in (use for item in found for use in item.uses if use.startswith("var(")):
                self._named.setdefault(use[len("var(") : -1], key)
        self._values: dict[tuple[_Key, str], str | None] = {}
        self._modes: dict[_Key, dict[str, None]] = {}

    def token(self, key: _Key) -> Token:
        found = self._grouped[key]
        own = self._definition(key, BASE) or next(iter(self._winners[key].values()))
        value, modes = self._value(key, BASE, 0), self._mode_values(key)
        sample = value or next(filter(None, modes.values()), None)
        kind = next((item.type for item in found if item.type), None) or token_type(own.name, sample)
        classes = tuple(dict.fromkeys(chain.from_iterable(item.classes for item in found)))
        return Token(
            name=own.name,
            type=kind,
            value=value,
            path=own.path,
            span=own.span,
            modes=modes,
            uses=(*classes, *_uses(found, kind, sample)),
            classes=classes,
            written=own.text,
            aliases=self._aliases(own),
            description=next(filter(None, (item.description for item in (own, *found))), ""),
            deprecated=_deprecation(own, found),
            package=package_of(own.path),
            is_palette=kind in (TokenType.COLOR, TokenType.DIMENSION) and is_palette_name(own.name),
            is_derived=own.is_derived,
        )

    def _mode_values(self, key: _Key) -> dict[str, str | None]:
        modes = [mode for mode in self._modes_of(key, 0) if mode != BASE]
        if DARK in modes and self._definition(key, BASE):
            modes.append(LIGHT)
        return {mode: self._value(key, mode, 0) for mode in sorted(modes, key=lambda mode: mode not in DEFAULT_MODES)}

    def _definition(self, key: _Key, mode: str) -> Definition | None:
        winners = self._winners[key]
        conditions = mode.split(MODE_JOINER)
        fallbacks = (BASE,) if DARK in conditions and key[1].startswith("--") else DEFAULT_MODES
        return next((winners[name] for name in (mode, *conditions, *fallbacks) if name in winners), None)

    def _modes_of(self, key: _Key, depth: int) -> dict[str, None]:
        """The modes of a token's own definitions, and of each token that they refer to."""
        if key not in self._modes and depth < _MOST_LINKS:
            modes = self._modes[key] = dict.fromkeys(self._winners[key])
            for definition in self._winners[key].values():
                modes |= dict.fromkeys((LIGHT, DARK) if _LIGHT_DARK.search(definition.text) else ())
                for variable, braced in _REFERENCE.findall(definition.text):
                    if target := self._named.get(variable or braced):
                        modes |= self._modes_of(target, depth + 1)
        return self._modes.get(key, {})

    def _value(self, key: _Key, mode: str, depth: int) -> str | None:
        if (key, mode) not in self._values and depth < _MOST_LINKS:
            self._values[key, mode] = None  # What a circle of aliases sees.
            definition = self._definition(key, mode)
            if definition is not None and definition.is_known:
                self._values[key, mode] = self._substituted(definition.text, mode, depth + 1)
        return self._values.get((key, mode))

    def _substituted(self, text: str, mode: str, depth: int) -> str | None:
        def variable(start: str, inner: str) -> str | None:
            name, comma, fallback = inner.partition(",")
            target = self._named.get(name.strip())
            if target and (definition := self._definition(target, mode)) and definition.text != "initial":
                return self._value(target, mode, depth)
            return self._substituted(fallback.strip(), mode, depth + 1) if comma and depth < _MOST_LINKS else None

        targets = {name: self._named.get(name) for name in _BRACED.findall(text)}
        values = {name: target and self._value(target, mode, depth) for name, target in targets.items()}
        if None in values.values():
            return None
        filled: str | None = _BRACED.sub(lambda match: str(values[match[1]]), text)
        steps: list[tuple[re.Pattern[str], Callable[[str, str], str | None]]] = [
            (_VARIABLE_CALL, variable),
            (_LIGHT_DARK, lambda start, inner: _for_scheme(inner, mode)),
            (_FOLDED, _folded),
        ]
        for start, replace in steps:
            is_usable = filled is not None and len(filled) <= _LONGEST_VALUE
            filled = replace_calls(filled or "", start, replace) if is_usable else None
        return filled

    def _aliases(self, definition: Definition) -> tuple[str, ...]:
        names: list[str] = []
        current: Definition | None = definition
        while current is not None and len(names) < _MOST_LINKS:
            written = _ONLY_ALIAS.fullmatch(current.text)
            target = self._named.get(current.alias or (written and (written[1] or written[2])) or "")
            if target is None or target[1] in (definition.name, *names):
                break
            names.append(target[1])
            current = self._definition(target, BASE)
        return tuple(names)


def _for_scheme(arguments: str, mode: str) -> str:
    """Picks one of the two arguments of `light-dark`."""
    options = split_outside_brackets(arguments) or [""]
    return options[-1] if DARK in mode.split(MODE_JOINER) else options[0]


def _folded(start: str, inner: str) -> str:
    """Works out a `calc` of one unit, and a mix in sRGB. Any other stays as it is written."""
    written = f"{start}{inner})"
    if start == "calc(":
        return str(quantity(written) or written)
    return str((inner.startswith("in srgb,") and rgba(written)) or written)
