"""Checks what a spec declares: its types, imports, data and state, and the heads of its parts."""

from collections.abc import Iterator
from typing import Any

from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec import envelope, syntax
from storyd.analysis.spec.envelope import COMPONENT_NAME, declared_issues
from storyd.analysis.spec.issues import Issue, quote
from storyd.analysis.spec.nodes import Binding, Declaration, Expression, Node, Part, Slot
from storyd.analysis.spec.parsing import parse_parameter, parse_type, parse_type_declaration
from storyd.analysis.spec.scopes import Binder, Kind, Scope

_FORM = 'A declaration is an object with a "value", and with one of "const" and "state".'
# An export needs these for itself.
_RESERVED = frozenset({*syntax.CONSTANTS, "useState", "Fragment", "React"})


def setter_of(raw: dict[str, object]) -> str | None:
    """Gives the name of the function that sets a declaration's state. A constant has none."""
    name, setter = raw.get("state"), raw.get("setter")
    if not isinstance(name, str):
        return None
    return setter if isinstance(setter, str) else f"set{name[:1].upper()}{name[1:]}"


def names_in(text: object) -> list[syntax.Name]:
    """Gives the names that the text of a `const`, a `state` or `params` declares."""
    return list(syntax.bound_names(parse_parameter(text).tree)) if isinstance(text, str) else []


def declared_names(listed: object, path: JsonPath, kind: Kind) -> Iterator[tuple[syntax.Name, JsonPath, Kind]]:
    """Gives each name that `data` or `locals` declares, with the path of its text."""
    for index, raw in enumerate(listed if isinstance(listed, list) else ()):
        if isinstance(raw, dict):
            key = "state" if "state" in raw else "const"
            yield from ((name, (*path, index, key), kind) for name in names_in(raw.get(key)))
            place = (*path, index, "setter" if "setter" in raw else "state")
            yield from ((name, place, "setter") for name in names_in(setter_of(raw)))


def _is_name(text: str) -> bool:
    return parse_parameter(text).tree == syntax.Name(text, 0)


class Declarations:
    """Reads one spec's declarations, and adds their problems to `issues`."""

    def __init__(self, issues: list[Issue], binder: Binder) -> None:
        self._issues = issues
        self._binder = binder

    def types(self, listed: list[object]) -> list[str]:
        for index, text in enumerate(listed):
            if isinstance(text, str):
                self._binder.report_problems(parse_type_declaration(text), ("types", index))
            else:
                self._issues.append(Issue(("types", index), "spec-invalid", "A type is declared in a string."))
        return [text for text in listed if isinstance(text, str)]

    def shared_scope(self, spec: dict[str, object]) -> Scope:
        """Gives the names that every page and part sees."""
        scope: dict[str, Kind] = {}
        for key in ("imports", "parts"):
            holder = spec.get(key)
            for name in holder if isinstance(holder, dict) else ():
                if not COMPONENT_NAME.fullmatch(name) or name in _RESERVED - syntax.CONSTANTS:
                    message = f"{quote(name)} cannot name a component. Use {envelope.COMPONENT_NAME_RULE}."
                    self._issues.append(Issue((key, name), "id-invalid", message, on_key=True))
                elif key == "parts":
                    scope[name] = "part"
        self._declare(scope, declared_names(spec.get("data"), ("data",), "data"))
        return scope

    def own_scope(self, owner: dict[str, object], path: JsonPath, outer: Scope) -> Scope:
        """Gives the names that a page or a part sees."""
        own: dict[str, Kind] = {}
        self._declare(own, ((name, (*path, "params"), "local") for name in names_in(owner.get("params"))))
        self._declare(own, declared_names(owner.get("locals"), (*path, "locals"), "local"))
        return {**outer, **own}

    def _declare(self, scope: dict[str, Kind], names: Iterator[tuple[syntax.Name, JsonPath, Kind]]) -> None:
        for name, place, kind in names:
            if name.name in scope or name.name in _RESERVED:
                reason = "is declared twice" if name.name in scope else "is reserved"
                message = f"The name {name.name} {reason}. Choose another."
                self._issues.append(Issue(place, "name-duplicate", message, offset=name.start))
            scope.setdefault(name.name, kind)

    def read(self, listed: object, path: JsonPath, scope: Scope) -> list[Declaration]:
        """Reads `data`, or the `locals` of a page or a part."""
        found = []
        for index, raw in enumerate(listed if isinstance(listed, list) else ()):
            if not isinstance(raw, dict) or ("const" in raw) == ("state" in raw):
                self._issues.append(Issue((*path, index), "spec-invalid", _FORM))
            elif "state" in raw and path == ("data",):
                message = 'State belongs in the "locals" of a page or a part.'
                self._issues.append(Issue((*path, index, "state"), "spec-invalid", message, on_key=True))
            elif declaration := self._declaration(raw, (*path, index), scope):
                found.append(declaration)
        return found

    def _declaration(self, raw: dict[str, object], path: JsonPath, scope: Scope) -> Declaration | None:
        key, form = ("state", envelope.State) if "state" in raw else ("const", envelope.Constant)
        self._issues += declared_issues(raw, form, path, "State" if "state" in raw else "A constant")
        text, type_ = raw[key], raw.get("type")
        if not isinstance(text, str):
            return None
        binding = self._binder.binding(text, (*path, key), scope)
        self._check_head(raw, binding, path)
        if isinstance(type_, str) and type_ != "const":
            self._binder.report_problems(parse_type(type_), (*path, "type"))
        value = self._binder.value(raw.get("value"), (*path, "value"), scope)
        self._issues += _prototype_keys(value, (*path, "value"))
        return Declaration(path, binding, value, type_ if isinstance(type_, str) else None, setter_of(raw))

    def _check_head(self, raw: dict[str, object], binding: Binding, path: JsonPath) -> None:
        for key in ("state", "setter"):
            if isinstance(text := raw.get(key), str) and binding.pattern is not None and not _is_name(text):
                self._issues.append(Issue((*path, key), "spec-invalid", f'"{key}" must be a plain name.'))
        is_whole = isinstance(binding.pattern, syntax.Default) or parse_parameter(binding.text).is_typed
        if "const" in raw and is_whole:
            message = '"const" must be a name or a pattern alone. The rest goes in "type" and "value".'
            self._issues.append(Issue(binding.path, "spec-invalid", message))


def _prototype_keys(value: Any, path: JsonPath) -> Iterator[Issue]:
    if isinstance(value, dict) and "__proto__" in value:
        yield Issue((*path, "__proto__"), "unsafe-option", '"__proto__" cannot be set by a spec.', on_key=True)
    for step, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        if isinstance(item, dict | list):
            yield from _prototype_keys(item, (*path, step))


def cycle_issues(parts: dict[str, Part]) -> Iterator[Issue]:
    """Finds the parts that hold themselves with no condition or list on the way, and so would never end."""
    uses = {name: {node.name: node for node in _certain_uses(part.tree)} for name, part in parts.items()}
    finished: set[str] = set()

    def visit(trail: list[str]) -> Iterator[Issue]:
        for name, node in uses[trail[-1]].items():
            if name in trail:
                circle = " holds ".join([*trail[trail.index(name) :], name])
                message = f"{circle}, without end. Put one of them in a condition or a list."
                yield Issue((*node.path, "type"), "part-cycle", message)
            elif name in uses and name not in finished:
                yield from visit([*trail, name])
        finished.add(trail[-1])

    for name in parts:
        if name not in finished:
            yield from visit([name])


def _certain_uses(children: list[Any]) -> Iterator[Node]:
    for node in (child for child in children if isinstance(child, Node) and child.block is not None):
        if node.block and node.block.kind == "part":
            yield node
        # A computed prop such as `opened` may well decide whether the children are drawn.
        elif not any(isinstance(value, Expression) for value in node.props.values()):
            for slot in (value for value in node.props.values() if isinstance(value, Slot)):
                yield from _certain_uses(slot.children)
