"""Resolves definitions into tokens: the cascade picks one for each mode, and aliases are followed to a value."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from attrs import Factory, evolve, frozen

from storyd.analysis.diagnostics import Diagnostic
from storyd.analysis.search.words import words
from storyd.analysis.tokens.colors import channel_function, rgba
from storyd.analysis.tokens.css_text import replace_calls, split_outside_brackets
from storyd.analysis.tokens.model import BASE, DARK, LIGHT, MODE_JOINER, Definition, Strength, Token, TokenType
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
_PACKAGE = re.compile(r".*/node_modules/((?:@[^/]+/)?[^/]+)/")
_DEFAULT_MODES = (BASE, LIGHT, "default")
_MOST_LINKS = 48
_LONGEST_VALUE = 4000
_MOST_PREFIX_WORDS = 2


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


def package_of(path: str) -> str | None:
    found = _PACKAGE.match(path)
    return found[1] if found else None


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


def _precedence(definition: Definition) -> tuple[bool, bool, Strength]:
    """A project overrides a library, since that is what it declares the same name for."""
    return not definition.only_overrides, package_of(definition.path) is None, definition.strength


class _Resolver:
    def __init__(self, grouped: dict[_Key, list[Definition]]) -> None:
        self.keys = list(grouped)
        self._grouped = grouped
        self._winners = {
            key: {item.mode: item for item in sorted(found, key=_precedence)} for key, found in grouped.items()
        }
        self._named = {key[1]: key for key in grouped}
        for key, found in grouped.items():
            for use in (use for item in found for use in item.uses if use.startswith("var(")):
                self._named.setdefault(use[len("var(") : -1], key)
        self._values: dict[tuple[_Key, str], str | None] = {}
        self._modes: dict[_Key, dict[str, None]] = {}

    def token(self, key: _Key) -> Token:
        found = self._grouped[key]
        modes = {mode: self._value(key, mode, 0) for mode in self._modes_of(key, 0) if mode != BASE}
        own = self._definition(key, BASE) or next(iter(self._winners[key].values()))
        value = self._value(key, BASE, 0)
        if DARK in modes and LIGHT not in modes and self._definition(key, BASE):
            modes = {LIGHT: value} | modes
        sample = value or next(filter(None, modes.values()), None)
        kind = next((item.type for item in found if item.type), None) or token_type(own.name, sample)
        classes = tuple(dict.fromkeys(name for item in found for name in item.classes))
        uses = tuple(dict.fromkeys([*classes, *(use for item in found for use in item.uses)]))
        if kind is TokenType.COLOR and (function := channel_function(sample or "")):
            uses = tuple(f"{function}({use})" if use.startswith("var(") else use for use in uses)
        return Token(
            own.name,
            kind,
            value,
            own.path,
            own.span,
            dict(sorted(modes.items(), key=lambda item: item[0] not in _DEFAULT_MODES)),
            uses,
            classes,
            own.text,
            self._aliases(own),
            own.description or next((item.description for item in found if item.description), ""),
            next((item.deprecated for item in (own, *found) if item.deprecated is not None), None),
            package_of(own.path),
            is_palette=kind in (TokenType.COLOR, TokenType.DIMENSION) and is_palette_name(own.name),
            is_derived=own.is_derived,
        )

    def _definition(self, key: _Key, mode: str) -> Definition | None:
        winners = self._winners[key]
        conditions = mode.split(MODE_JOINER)
        fallbacks = (BASE,) if DARK in conditions and key[1].startswith("--") else _DEFAULT_MODES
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

        def chosen(start: str, inner: str) -> str | None:
            options = split_outside_brackets(inner) or [""]
            return options[-1] if DARK in mode.split(MODE_JOINER) else options[0]

        targets = {name: self._named.get(name) for name in _BRACED.findall(text)}
        values = {name: target and self._value(target, mode, depth) for name, target in targets.items()}
        if None in values.values():
            return None
        filled: str | None = _BRACED.sub(lambda match: str(values[match[1]]), text)
        for start, replace in ((_VARIABLE_CALL, variable), (_LIGHT_DARK, chosen), (_FOLDED, _folded)):
            is_usable = filled is not None and len(filled) <= _LONGEST_VALUE
            filled = replace_calls(filled or "", start, replace) if is_usable else None
        return filled

    def _aliases(self, definition: Definition) -> tuple[str, ...]:
        chain: list[str] = []
        current: Definition | None = definition
        while current is not None and len(chain) < _MOST_LINKS:
            written = _ONLY_ALIAS.fullmatch(current.text)
            target = self._named.get(current.alias or (written and (written[1] or written[2])) or "")
            if target is None or target[1] in (definition.name, *chain):
                break
            chain.append(target[1])
            current = self._definition(target, BASE)
        return tuple(chain)


def _folded(start: str, inner: str) -> str:
    """Works out a `calc` of one unit, and a mix in sRGB. Any other stays as it is written."""
    written = f"{start}{inner})"
    if start == "calc(":
        return str(quantity(written) or written)
    return str((inner.startswith("in srgb,") and rgba(written)) or written)


def with_built_names(sources: list[Definition], others: list[Definition], mentions: Iterable[str]) -> list[Definition]:
    """Joins the tokens of token files with the variables that a build makes of them, so that none appears twice.

    `others` are the definitions in style sheets, and `mentions` the variables that those read. The second tell how
    variables are named when the build has not been run.
    """
    by_words = {tuple(words(item.name)): item for item in sources if item.mode in _DEFAULT_MODES}
    written = {item.name: item for item in others if item.mode in _DEFAULT_MODES}
    matches = {name: match for name in (*written, *sorted(mentions)) if (match := _source_of(name, by_words))}
    prefixes = Counter(prefix for name, (prefix, _) in matches.items() if name.startswith("--"))
    usual = next((prefix for prefix, _ in prefixes.most_common(1)), None)
    copies = {
        name: source.name
        for name, (prefix, source) in matches.items()
        if (prefix == usual or not name.startswith("--")) and _may_be_copy(written.get(name), source)
    }
    uses: dict[str, list[str]] = defaultdict(list)
    for name, source_name in copies.items():
        uses[source_name] += written[name].uses if name in written else [f"var({name})"]
    is_built = any(name in written and name.startswith("--") for name in copies)
    # The rule is taken to hold for every token only if most tokens are seen to follow it.
    follows_rule = usual is not None and not is_built and 2 * len(uses) >= len(by_words)
    for item in by_words.values() if follows_rule else ():
        uses[item.name] = uses[item.name] or [f"var(--{'-'.join((*(usual or ()), *words(item.name)))})"]
    renamed = (
        evolve(item, name=copies[item.name], namespace="", uses=(), strength=Strength.DEFAULT)
        if item.name in copies
        else item
        for item in others
    )
    return [*(evolve(item, uses=(*uses.get(item.name, ()), *item.uses)) for item in sources), *renamed]


def _source_of(name: str, by_words: dict[tuple[str, ...], Definition]) -> tuple[tuple[str, ...], Definition] | None:
    parts = tuple(words(name))
    cuts = range(min(_MOST_PREFIX_WORDS + 1, len(parts)))
    return next(((parts[:cut], by_words[parts[cut:]]) for cut in cuts if parts[cut:] in by_words), None)


def _may_be_copy(variable: Definition | None, source: Definition) -> bool:
    """A variable that plainly has another colour is a token of its own."""
    if variable is None or variable.text.lower() == source.text.lower():
        return True
    is_plain = variable.text.startswith("#") and source.text.startswith("#")
    return not is_plain or variable.is_built or rgba(variable.text) == rgba(source.text)
