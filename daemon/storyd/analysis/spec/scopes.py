"""Reads the JavaScript of a spec, and binds each name in it to what it stands for."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal

import attrs
from attrs import evolve

from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec import syntax
from storyd.analysis.spec.envelope import unknown_key
from storyd.analysis.spec.issues import Issue, quote
from storyd.analysis.spec.nodes import Binding, Child, Expression, Reference
from storyd.analysis.spec.parsing import Mention, Parsed, parse_expression, parse_parameter
from storyd.analysis.spec.shapes import Block, Miss
from storyd.analysis.suggest import closest, did_you_mean

Kind = Literal["local", "setter", "data", "part"]
Scope = Mapping[str, Kind]

_COPY = "Make a new list with a spread, filter or map, and give it to a setter."
_TEXT = "Write the value as text."
_NO_DOM = "Keep it in state."
# Standard methods that are left out of the subset, and that no field of a user's object is likely to be named.
_LEFT_OUT_METHODS = {
    **dict.fromkeys(("push", "pop", "shift", "unshift", "splice", "fill", "copyWithin", "toSpliced", "with"), _COPY),
    **dict.fromkeys(("match", "matchAll"), "Use includes, startsWith or split."),
    **dict.fromkeys(("toLocaleDateString", "toLocaleTimeString", "toISOString", "toPrecision", "toExponential"), _TEXT),
    **dict.fromkeys(("call", "apply", "bind"), "Write an arrow function that calls it."),
    **dict.fromkeys(("querySelector", "getAttribute", "getBoundingClientRect", "scrollIntoView"), _NO_DOM),
    **dict.fromkeys(("charCodeAt", "codePointAt", "findLastIndex", "reduceRight", "valueOf"), ""),
    "forEach": "Use map or reduce.",
    "hasOwnProperty": "Use the operator in.",
    "substr": "Use slice.",
    "toLocaleLowerCase": "Use toLowerCase.",
    "toLocaleUpperCase": "Use toUpperCase.",
}
_LEFT_OUT_GLOBALS = {
    **dict.fromkeys(("Date", "Intl", "JSON"), _TEXT),
    **dict.fromkeys(("window", "document", "globalThis", "location", "localStorage", "navigator"), _NO_DOM),
    **dict.fromkeys(("console", "alert", "confirm"), "Show the result with state, or write () => {}."),
    **dict.fromkeys(
        ("fetch", "setTimeout", "setInterval", "Promise"), "Show the busy state and the result with state."
    ),
    **dict.fromkeys(("eval", "Function", "Reflect", "Symbol", "RegExp", "require", "process", "arguments"), ""),
}
_DOT = r"\s*!?\s*\??\.\s*"
# Each costs a pass over all the names in scope.
_MOST_SUGGESTIONS = 50


def _outside(what: str, advice: str) -> str:
    return f"{what} is outside the JavaScript that a mockup may use. {advice}".rstrip()


def with_locals(scope: Scope, names: Iterable[str]) -> Scope:
    added: dict[str, Kind] = dict.fromkeys(names, "local")
    return {**scope, **added} if added else scope


class Binder:
    """Reads the texts of one spec, and adds their problems to `issues`.

    `component` finds a block by a name that is in no scope. `children` checks the list that a `$row` stands for.
    """

    def __init__(
        self,
        issues: list[Issue],
        page_ids: list[str],
        imports: Mapping[str, str],
        component: Callable[[str], Block | Miss],
        children: Callable[[object, JsonPath, Scope], list[Child]],
    ) -> None:
        self.component_values: list[tuple[JsonPath, Reference]] = []
        self._issues = issues
        self._page_ids = page_ids
        self._imports = imports
        self._component = component
        self._children = children
        self._suggestions = 0

    def value(self, value: Any, path: JsonPath, scope: Scope) -> Any:
        """Gives JSON with an Expression in place of each object that has `$`."""
        if isinstance(value, list):
            return [self.value(item, (*path, index), scope) for index, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        return self.expression(value, path, scope) if "$" in value else self.members(value, path, scope)

    def members(self, value: dict[str, object], path: JsonPath, scope: Scope) -> dict[str, object]:
        return {
            key: self.value(item, (*path, key), scope) if isinstance(item, list | dict) else item
            for key, item in value.items()
        }

    def expression(self, raw: dict[str, object], path: JsonPath, scope: Scope) -> Expression:
        text, place = raw["$"], (*path, "$")
        if not isinstance(text, str):
            self._issues.append(Issue(place, "spec-invalid", '"$" must be a string of JavaScript.'))
            return Expression(path, "", None)
        parsed = parse_expression(text)
        tree, references = self._bound(parsed, text, place, scope)
        self._check_actions(parsed, place, scope)
        uses: dict[str, Mention] = {}
        for mention in (item for item in parsed.mentions if item.name.startswith("$")):
            if mention.name in uses:
                message = f"{mention.name} is used twice. Give each place its own children, or make them a part."
                self._report(place, mention.start, "name-duplicate", message)
                tree = None
            elif mention.name == "$" or mention.name not in raw:
                message = f'{mention.name} stands for children, but this object has no list "{mention.name}" of them.'
                self._report(place, mention.start, "name-unknown", message)
                tree = None
            uses.setdefault(mention.name, mention)
        return Expression(path, text, tree, references, self._holes(raw, path, scope, uses, parsed))

    def binding(self, text: str, path: JsonPath, scope: Scope) -> Binding:
        parsed = parse_parameter(text)
        pattern, references = self._bound(parsed, text, path, scope)
        for mention in (item for item in parsed.mentions if item.name.startswith("$")):
            self._report(
                path, mention.start, "name-unknown", "A default cannot hold children. Use ?? where it is read."
            )
            pattern = None
        return Binding(path, text, pattern, references)

    def report_problems(self, parsed: Parsed[Any], place: JsonPath) -> None:
        for problem in parsed.problems:
            self._report(place, *problem)

    def _report(self, place: JsonPath, offset: int | None, code: str, message: str) -> None:
        self._issues.append(Issue(place, code, message, offset=offset))

    def _holes(
        self, raw: dict[str, object], path: JsonPath, scope: Scope, uses: dict[str, Mention], parsed: Parsed[Any]
    ) -> dict[str, list[Child]]:
        holes = {}
        for key, children in raw.items():
            if not key.startswith("$"):
                self._issues.append(unknown_key((*path, key), "An expression", ["$", *uses]))
            elif key == "$" or (key not in uses and parsed.problems):
                continue
            elif key not in uses:
                message = f"The expression does not use {key}. Name it there, or remove these children."
                self._issues.append(Issue((*path, key), "key-unknown", message, on_key=True))
            elif isinstance(children, list):
                holes[key] = self._children(children, (*path, key), with_locals(scope, uses[key].scope))
            else:
                self._issues.append(Issue((*path, key), "spec-invalid", f'"{key}" must be a list of children.'))
        return holes

    def _bound(
        self, parsed: Parsed[Any], text: str, place: JsonPath, scope: Scope
    ) -> tuple[Any, tuple[Reference, ...]]:
        """Gives a text's tree, which is None if the text has a problem, and what its names refer to."""
        before = len(self._issues)
        self.report_problems(parsed, place)
        for method in parsed.methods:
            if method.name in _LEFT_OUT_METHODS:
                message = _outside(f"The method {method.name}", _LEFT_OUT_METHODS[method.name])
                self._report(place, method.start, "expression-unsupported", message)
        references = []
        for mention in parsed.mentions:
            found = self._reference(mention, text, scope)
            if isinstance(found, Miss):
                self._report(place, mention.start, found.code, found.message)
            else:
                references.append(found)
        named = {item.start: item for item in references if item.kind == "component"}
        self.component_values += [(place, item) for item in named.values()]
        if len(self._issues) > before:
            return None, tuple(references)
        depths = {item.start: len(_parts(item)) for item in parsed.mentions if item.start in named}
        return _with_components(parsed.tree, named, depths) if named else parsed.tree, tuple(references)

    def _reference(self, mention: Mention, text: str, scope: Scope) -> Reference | Miss:
        name, start = mention.name, mention.start
        end = start + len(name)
        if name.startswith("$"):
            return Reference(name, start, end, "hole")
        if kind := scope.get(name):
            return Reference(name, start, end, "local" if kind == "setter" else kind)
        if name not in self._imports:
            if name in syntax.BUILT_INS:
                return _refused_member(mention) or Reference(name, start, end, "built-in")
            if name in _LEFT_OUT_GLOBALS:
                return Miss("expression-unsupported", _outside(name, _LEFT_OUT_GLOBALS[name]))
            if not name[0].isupper():
                return Miss("name-unknown", f"Nothing is named {name} here.{self._hint(name, scope, mention)}")
        full = ".".join([self._imports.get(name, name), *_parts(mention)])
        block = self._component(full)
        if isinstance(block, Miss):
            hint = self._hint(name, scope, mention) if block.code == "type-unknown" else ""
            return Miss("name-unknown", f"Nothing is named {name} here.{hint}") if hint else block
        written = re.compile(_DOT.join(map(re.escape, (name, *_parts(mention))))).match(text, start)
        return Reference(full, start, written.end() if written else end, "component", block)

    def _hint(self, name: str, scope: Scope, mention: Mention) -> str:
        self._suggestions += 1
        known = [*sorted(mention.scope), *scope, *sorted(syntax.BUILT_INS)]
        return did_you_mean(closest(name, known)) if self._suggestions <= _MOST_SUGGESTIONS else ""

    def _check_actions(self, parsed: Parsed[Any], place: JsonPath, scope: Scope) -> None:
        """Checks each call of a setter or of `navigate`: that it waits for an event, and that its page exists."""
        actions = {
            item.start
            for item in parsed.mentions
            if scope.get(item.name) == "setter" or (item.name == syntax.NAVIGATE and item.name not in scope)
        }
        for call, is_deferred in _calls(parsed.tree, is_deferred=False) if actions else ():
            callee = call.callee
            if not isinstance(callee, syntax.Name) or callee.start not in actions:
                continue
            if not is_deferred:
                message = f"{callee.name} would be called while the page is drawn. Write () => {callee.name}(...)."
                self._report(place, callee.start, "action-misplaced", message)
            if callee.name not in scope and call.arguments and not isinstance(call.arguments[0], syntax.Spread):
                for page in syntax.results(call.arguments[0]):
                    if isinstance(page, syntax.Constant) and page.value not in self._page_ids:
                        hint = did_you_mean(closest(str(page.value), self._page_ids))
                        hint = hint or f" It has: {', '.join(self._page_ids)}."
                        message = f"This spec has no page {quote(page.value)}.{hint}"
                        self._report(place, callee.start, "page-unknown", message)


def _parts(mention: Mention) -> list[str]:
    """Gives the members after a component's name that name its parts, as `Tr` does in `Table.Tr.displayName`."""
    count = next((n for n, member in enumerate(mention.members) if not member[0].isupper()), len(mention.members))
    return list(mention.members[:count])


def _refused_member(mention: Mention) -> Miss | None:
    allowed = syntax.NAMESPACES.get(mention.name, frozenset())
    member = next(iter(mention.members), None)
    if member in allowed or (member is None and (not allowed or mention.name in syntax.FUNCTIONS)):
        return None
    advice = f"{mention.name} has: {', '.join(sorted(allowed))}." if allowed else ""
    return Miss("expression-unsupported", _outside(f"{mention.name}.{member}" if member else mention.name, advice))


def _calls(tree: Any, *, is_deferred: bool) -> Iterator[tuple[syntax.Call, bool]]:
    """Gives each call, and whether it lies within a function."""
    if isinstance(tree, syntax.Call):
        yield tree, is_deferred
    for part in syntax.parts_of(tree):
        yield from _calls(part, is_deferred=is_deferred or isinstance(tree, syntax.Arrow))


def _with_components(tree: Any, named: dict[int, Reference], depths: dict[int, int]) -> Any:
    """Gives a tree with a ComponentName for each reference of `named`, which takes in `depths` members."""
    if isinstance(tree, tuple):
        return tuple(_with_components(item, named, depths) for item in tree)
    if not attrs.has(type(tree)):
        return tree
    head, depth = tree, 0
    while isinstance(head, syntax.Member):
        head, depth = head.holder, depth + 1
    if isinstance(head, syntax.Name) and depths.get(head.start) == depth:
        return syntax.ComponentName(named[head.start].name)
    fields = attrs.asdict(tree, recurse=False)
    return evolve(tree, **{key: _with_components(value, named, depths) for key, value in fields.items()})
