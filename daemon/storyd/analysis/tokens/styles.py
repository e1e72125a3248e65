"""Finds the tokens of style sheets, by going through them as a preprocessor and a browser would."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from attrs import Factory, define, evolve, frozen

from storyd.analysis.diagnostics import Diagnostic, Span
from storyd.analysis.tokens.css_text import split_outside_brackets, unquoted
from storyd.analysis.tokens.mantine import mantine_uses
from storyd.analysis.tokens.model import BASE, DARK, Definition, Strength, TokenReading, TokenType
from storyd.analysis.tokens.naming import mode_of_file, token_type, without_mode
from storyd.analysis.tokens.sass_values import REFERENCE, UNKNOWN_ENTRY, interpolated, map_entries, sass_value
from storyd.analysis.tokens.scopes import Scope, scopes_within
from storyd.analysis.tokens.sheets import IMPORT, VARIABLE, Sheet, Statement
from storyd.analysis.tokens.tailwind import theme_classes, theme_type, with_prefix

# Gives the sheet that an import names, from the importing file and the specifier.
SheetLoader = Callable[[str, str], Sheet | None]

_FLAG = re.compile(r"\s*!(default|global|important)\b")
_SPECIFIER = re.compile(r"""^(?:url\()?["']?([^"')\s]+)""")
_EACH = re.compile(r"@each (\$[\w-]+)(?: ?, ?(\$[\w-]+))? in (.*)")
_MIXIN = re.compile(r"@(?:mixin|include) (?:([\w-]+)\.)?([\w-]+) ?(?:\((.*)\))?")
_DEPRECATION = re.compile(r"(?:@deprecated\b|^deprecated\b)[\s:,.-]*(.*)", re.I)
_PRIVATE = re.compile(r"--_|--tw-|[$@][-_]")
_SHARED_FILE = re.compile(
    r"(?:variables|vars|tokens?|theme|colou?rs|palette|settings|globals?|/_?(?:main|app|base)"
    r"|(?:src|styles?|s?css|sass|less)/(?:index|styles?))\.\w+$"
)
_MOST_STEPS_PER_SHEET = 200_000
_MOST_DEPTH = 40


@define
class _Module:
    """The variables and mixins that a Sass or Less file can see. A value is None if it is not known."""

    variables: dict[str, str | None] = Factory(dict)
    mixins: "dict[str, tuple[Statement, _Place]]" = Factory(dict)
    used: "dict[str, _Module]" = Factory(dict)

    def take(self, other: "_Module") -> None:
        self.variables |= other.variables
        self.mixins |= other.mixins


@frozen
class _Place:
    """Where a statement runs. `local` has the variables of the blocks around it, and is None at the top level."""

    sheet: Sheet
    module: _Module
    scopes: tuple[Scope, ...]
    local: dict[str, str | None] | None = None
    depth: int = 0
    deprecated: str | None = None

    def inside(self, variables: dict[str, str | None]) -> "_Place":
        return evolve(self, local=(self.local or {}) | variables, depth=self.depth + 1)


def imported_specifiers(statement: Statement) -> list[str]:
    found = IMPORT.match(statement.text)
    if found is None or found[1] == "config":
        return []
    written = split_outside_brackets(found[2]) if found[1] == "import" else [found[2]]
    return [match[1] for item in written if (match := _SPECIFIER.match(item))]


def read_sheets(sheets: list[Sheet], load: SheetLoader) -> TokenReading:
    """Reads each sheet once, with all that it imports. The definitions come in the order of the cascade."""
    reader = _StyleReader(load, sheets)
    for sheet in sheets:
        reader.read(sheet)
    definitions = (with_prefix(item, reader.tailwind_prefix) for item in reader.definitions)
    return TokenReading(tuple(definitions), tuple(reader.problems), frozenset(reader.variables))


class _StyleReader:
    def __init__(self, load: SheetLoader, sheets: list[Sheet]) -> None:
        self.definitions: list[Definition] = []
        self.problems: list[Diagnostic] = []
        self.variables: set[str] = set()
        self.tailwind_prefix = ""
        self._load = load
        self._modules: dict[str, _Module] = {}
        self._steps = 0
        self._declarers: dict[str, list[Sheet]] = defaultdict(list)
        for sheet in filter(_shares_variables, sheets):
            for name in {found[1] for item in sheet.statements if (found := VARIABLE.match(item.text))}:
                self._declarers[name].append(sheet)

    def read(self, sheet: Sheet) -> None:
        self._steps = _MOST_STEPS_PER_SHEET
        try:
            self._module(sheet, _Module(), depth=0)
        except RecursionError:
            self._steps = -1
        if self._steps < 0:
            message = "Tokens in this style sheet may be missing. It takes too many steps to evaluate."
            self.problems.append(Diagnostic(sheet.path, Span(), "tokens-unreadable", message, "warning"))

    def _module(self, sheet: Sheet, start: _Module, depth: int, scopes: tuple[Scope, ...] = (Scope(),)) -> _Module:
        if sheet.path not in self._modules:
            self._modules[sheet.path] = start
            self.problems += filter(None, [sheet.problem])
            place = _Place(sheet, start, scopes, depth=depth)
            if sheet.path.endswith(".less"):
                self._declare_lazily(place)
            self._run(sheet.statements, place)
        return self._modules[sheet.path]

    def _declare_lazily(self, place: _Place) -> None:
        """In Less a variable may be used above its declaration."""
        for statement in place.sheet.statements:
            if (found := VARIABLE.match(statement.text)) and found[1].startswith("@"):
                place.module.variables[found[1]] = sass_value(found[2], place.module.variables.get)

    def _run(self, statements: Iterable[Statement], place: _Place) -> None:
        for statement in statements:
            self._steps -= 1
            if self._steps < 0 or place.depth > _MOST_DEPTH:
                self._steps = -1
                return
            if statement.body is not None:
                self._rule(statement, statement.body, place)
            elif found := VARIABLE.match(statement.text):
                declare = self._custom_property if found[1].startswith("--") else self._variable
                declare(found[1], found[2], statement, place)
            elif statement.text.startswith("@include"):
                self._include(statement, place)
            else:
                self._import(statement, place)

    def _lookup(self, place: _Place, reference: str) -> str | None:
        module_name, _, name = reference.rpartition(".")
        if module_name:
            return place.module.used.get(module_name, _Module()).variables.get(name)
        for variables in (place.local or {}, place.module.variables):
            if name in variables:
                return variables[name]
        # A partial often relies on what its importer, or the bundler, has loaded before it.
        declarers = self._declarers.get(name, [])
        if len(declarers) != 1:
            return None
        return self._module(declarers[0], _Module(), place.depth + 1).variables.get(name)

    def _value(self, text: str, place: _Place) -> str | None:
        return sass_value(text, partial(self._lookup, place))

    def _filled(self, text: str, place: _Place) -> str | None:
        if place.sheet.path.endswith(".less") and REFERENCE.search(text) and not text.startswith("@media"):
            return self._value(text, place)
        return interpolated(text, partial(self._lookup, place))

    def _rule(self, statement: Statement, body: tuple[Statement, ...], place: _Place) -> None:
        prelude = statement.text
        if prelude.startswith("@mixin") and (mixin := _MIXIN.match(prelude)):
            place.module.mixins[mixin[2]] = statement, place
        elif loop := _EACH.match(prelude):
            for variables in _rounds(loop[1], loop[2], self._value(loop[3], place)):
                self._run(body, place.inside(variables))
            self._forget_assigned(statement, place)
        elif prelude.startswith("@property"):
            self._registered_property(statement, body, place)
        elif prelude.startswith(("@if", "@else")):
            self._forget_assigned(statement, place)
        elif not prelude.startswith("@function"):
            scopes = scopes_within(place.scopes, self._filled(prelude, place) or "", len(body))
            deprecated = _deprecation(statement.comment)
            self._run(body, evolve(place.inside({}), scopes=scopes, deprecated=deprecated))

    def _forget_assigned(self, rule: Statement, place: _Place) -> None:
        """What a branch or a loop leaves in the variables around it is not worked out, so those are not known."""
        variables = place.module.variables if place.local is None else place.local
        for statement in rule.body or ():
            self._forget_assigned(statement, place)
            if (found := VARIABLE.match(statement.text)) and found[1] in variables:
                self._variable(found[1], f"if({found[2]})", statement, place)

    def _registered_property(self, statement: Statement, body: tuple[Statement, ...], place: _Place) -> None:
        name = statement.text.removeprefix("@property").strip()
        scope = Scope(has_selector=True, is_doubtful=True, strength=Strength.DEFAULT)
        for item in body:
            self._custom_property(name, item.text.partition(":")[2].strip(), item, evolve(place, scopes=(scope,)))

    def _include(self, statement: Statement, place: _Place) -> None:
        call = _MIXIN.match(statement.text)
        if call is None or not place.scopes:
            return
        module = place.module.used.get(call[1], _Module()) if call[1] else place.module
        if call[2] not in module.mixins:
            return
        mixin, home = module.mixins[call[2]]
        given = [split_outside_brackets(item, ":") for item in split_outside_brackets(call[3] or "")]
        named = {item[0]: item[1] for item in given if len(item) > 1}
        in_order = iter(item[0] for item in given if len(item) == 1)
        arguments: dict[str, str | None] = {}
        for parameter in split_outside_brackets(mixin.text.partition("(")[2].removesuffix(")")):
            name, _, default = parameter.partition(":")
            written = named.get(name) or next(in_order, None)
            arguments[name] = self._value(written, place) if written else self._value(default.strip(), home)
        self._run(mixin.body or (), evolve(home, scopes=place.scopes, local=arguments, depth=place.depth + 1))

    def _import(self, statement: Statement, place: _Place) -> None:
        for specifier in imported_specifiers(statement):
            sheet = self._load(place.sheet.path, specifier)
            if sheet is None:
                continue
            if statement.text.startswith(("@use", "@forward")):
                self._use(sheet, specifier, statement.text, place)
                continue
            if prefix := re.search(r"\bprefix\((\w+)\)", statement.text):
                self.tailwind_prefix = prefix[1]
            scopes = place.scopes
            for wrapper in re.findall(r"\blayer\b|\(prefers-color-scheme[^)]*\)", statement.text.split(specifier)[-1]):
                scopes = scopes_within(scopes, "@layer" if wrapper == "layer" else f"@media {wrapper}", size=0)
            place.module.take(self._module(sheet, place.module, place.depth + 1, scopes))

    def _use(self, sheet: Sheet, specifier: str, text: str, place: _Place) -> None:
        settings = map_entries(re.sub(r"^.*?\bwith ?(?=\()", "", text)) or {}
        start = _Module({name: self._value(_FLAG.sub("", value), place) for name, value in settings.items()})
        module = self._module(sheet, start, place.depth + 1)
        alias = re.search(r""" as ([\w-]*\*?)""", text)
        name = alias[1] if alias else posixpath.basename(specifier).removeprefix("_").partition(".")[0]
        if text.startswith("@forward") and name.endswith("*"):
            place.module.variables |= {f"${name[:-1]}{key[1:]}": value for key, value in module.variables.items()}
        elif text.startswith("@forward") or name == "*":
            place.module.take(module)
        else:
            place.module.used[name] = module

    def _variable(self, name: str, written: str, statement: Statement, place: _Place) -> None:
        flags, written = _FLAG.findall(written), _FLAG.sub("", written)
        is_global = place.local is None or "global" in flags
        variables = place.module.variables if is_global or place.local is None else place.local
        is_overridden = "default" in flags and variables.get(name, "null") != "null"
        if not is_overridden:
            variables[name] = self._value(written, place)
        if place.local is None and _shares_variables(place.sheet) and not _PRIVATE.match(name):
            is_repeat = is_overridden and any(item is not place.sheet for item in self._declarers.get(name, ()))
            definition = evolve(
                _described(name, written, statement, place),
                mode=mode_of_file(place.sheet.path),
                namespace=without_mode(place.sheet.path),
            )
            self.definitions += () if is_repeat else _variable_tokens(definition, variables[name], ())

    def _custom_property(self, written_name: str, written: str, statement: Statement, place: _Place) -> None:
        name = self._filled(written_name, place)
        if name is None:
            return
        self.variables.add(name)
        scopes = [scope for scope in place.scopes if scope.has_selector]
        if not scopes or _PRIVATE.match(name):
            return
        value = self._filled(_FLAG.sub("", written), place)
        definition = _described(name, written if value is None else value, statement, place)
        for scope in scopes:
            is_dark_file = scope.mode == BASE and mode_of_file(place.sheet.path) == DARK
            scoped = evolve(
                definition,
                is_known=value is not None,
                mode=DARK if is_dark_file else scope.mode,
                uses=(f"var({name})", *mantine_uses(name)),
                classes=theme_classes(name) if scope.is_tailwind_theme else (),
                type=theme_type(name) if scope.is_tailwind_theme else None,
                strength=Strength.IMPORTANT if "!important" in written else scope.strength,
                only_overrides=scope.is_doubtful,
            )
            self._add_custom_property(scoped, scope)

    def _add_custom_property(self, definition: Definition, scope: Scope) -> None:
        if not (scope.is_tailwind_theme and definition.text == "initial"):
            self.definitions.append(definition)
            return
        # Tailwind drops what was declared under a name such as `--color-*`.
        pattern = re.compile(re.escape(definition.name).replace(r"\*", "(?!weight-|shadow-).*"))
        self.definitions = [
            item for item in self.definitions if item.strength > Strength.LAYERED or not pattern.fullmatch(item.name)
        ]


def _shares_variables(sheet: Sheet) -> bool:
    """Whether a file's Sass or Less variables are meant for other files. Those beside a component's rules are not."""
    return not sheet.has_styles or bool(_SHARED_FILE.search(sheet.path))


def _deprecation(comment: str) -> str | None:
    found = _DEPRECATION.search(comment)
    return found[1] if found else None


def _described(name: str, text: str, statement: Statement, place: _Place) -> Definition:
    deprecated = _deprecation(statement.comment)
    return Definition(
        name,
        text,
        place.sheet.path,
        statement.span,
        description=_DEPRECATION.sub("", statement.comment).strip(),
        deprecated=place.deprecated if deprecated is None else deprecated,
        is_built=place.sheet.is_generated,
    )


def _variable_tokens(variable: Definition, value: str | None, keys: tuple[str, ...]) -> Iterator[Definition]:
    """The token of a variable, or one for each entry if it holds a map."""
    entries = map_entries(value or "")
    if entries is not None:
        written = map_entries(variable.text) or {}
        for key, entry in entries.items():
            yield from _variable_tokens(evolve(variable, text=written.get(key, entry)), entry, (*keys, key))
    elif value not in ("null", "true", "false") and not (keys and _is_setting(variable, value)):
        arguments = ", ".join([variable.name, *(key if key.isdecimal() else f'"{key}"' for key in keys)])
        is_known = value is not None and UNKNOWN_ENTRY not in value
        yield evolve(
            variable,
            name=".".join([variable.name, *keys]),
            text=value if value and is_known else variable.text.replace(UNKNOWN_ENTRY, "?"),
            is_known=is_known,
            uses=(f"map.get({arguments})" if keys else variable.name,),
            alias=variable.text.rpartition(".")[2] if REFERENCE.fullmatch(variable.text) else None,
        )


def _is_setting(entry: Definition, value: str | None) -> bool:
    """Whether an entry of a map holds only words, as in the maps that configure a framework."""
    if value == UNKNOWN_ENTRY:
        return entry.text == UNKNOWN_ENTRY
    return not re.search(r"[\d(]", value or "") and token_type(entry.name, value) is TokenType.OTHER


def _rounds(first: str, second: str | None, collection: str | None) -> list[dict[str, str | None]]:
    """The variables in each round of an `@each`."""
    entries = map_entries(collection or "")
    if entries is not None and second is not None:
        return [{first: key, second: None if value == UNKNOWN_ENTRY else value} for key, value in entries.items()]
    if entries is not None or second is not None:
        return []
    listed = (collection or "").removeprefix("(").removesuffix(")") if (collection or "")[:1] == "(" else collection
    return [
        {first: unquoted(item)} for item in split_outside_brackets(listed or "", "," if "," in (listed or "") else " ")
    ]
