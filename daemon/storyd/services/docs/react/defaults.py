"""The defaults that a React component's code gives its props, also where it only wraps another component."""

import os
import re

from attrs import evolve, frozen

from storyd.analysis.components.defaults import default_of
from storyd.analysis.evaluation.evaluate import callable_behind, evaluate, record, trail
from storyd.analysis.evaluation.values import Expr, File, Files, Value
from storyd.analysis.js import nodes
from storyd.analysis.js.scopes import declaring_scope
from storyd.analysis.react.component import is_component_name
from storyd.analysis.react.props_flow import Defaults, Handover, PropsFlow
from storyd.services.docs.exports import find_name
from storyd.services.docs.react.chain import Link, chain
from storyd.services.docs.scripts import project_files
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, saved_query

_MOST_WRAPPERS = 4
_GIVEN_KEY = re.compile(r"(?<![\w$-])([\w$-]+)\s*(?:[=:]|\?\?)")
_STYLED = re.compile(r"styled\(\s*([A-Z][\w$.]*)\s*[,)]")


@frozen
class WrittenDefault:
    """What the code makes of a prop that is left out. `code` is None if it sets one whose value cannot be told.

    One that is not `is_own` is set on or by a wrapped component, and serves only to correct a `@default` tag.
    `setter` is the file that sets it, and `receiver` the file of the component that it is set on, if that is known.
    """

    code: str | None
    is_own: bool = True
    setter: str | None = None
    receiver: str | None = None

    def is_described_in(self, path: str) -> bool:
        """Whether a `@default` tag in a file is about the value set here, and not about the wrapped component's."""
        if self.setter is None or path == self.receiver:
            return False
        folder = os.path.dirname(path)
        is_beside_setter_only = os.path.dirname(self.setter) == folder != os.path.dirname(self.receiver or "")
        return path == self.setter or is_beside_setter_only


@saved_query
def written_defaults(snapshot: Snapshot, target: Target, depth: int = 0) -> dict[str, WrittenDefault]:
    """`depth` counts the wrappers that led here."""
    return _DefaultsReader(snapshot, project_files(snapshot)).read(chain(snapshot, target), depth)


@frozen
class _DefaultsReader:
    snapshot: Snapshot
    files: Files

    def read(self, links: list[Link], depth: int) -> dict[str, WrittenDefault]:
        """Works from the inside out, since the default that is applied first is the one that holds."""
        found = self._of_body(links[-1], depth) if links else {}
        for link in reversed(links):
            file = self.files.open(link.path)
            if link.node is not None and link.is_foreign_wrapper:
                # The tags of a component that a factory makes are its own, and not those of one that it wraps.
                is_factory = link is links[-1] and not _STYLED.match(nodes.text(link.node))
                unknown = WrittenDefault(None, setter=link.path if is_factory else None)
                own = {key for key, default in found.items() if link is links[-1] and default.is_own}
                found |= dict.fromkeys(_set_by_wrapper(Expr(file, link.node)) - own, unknown)
            if given := link.members.get("defaultProps"):
                found |= _own(_codes(file.at(given.value)), link.path)
        return found

    def _of_body(self, link: Link, depth: int) -> dict[str, WrittenDefault]:
        file = self.files.open(link.path)
        of_variants = _own(_variant_defaults(file, link), link.path)
        if link.node is None or link.node.type not in nodes.FUNCTIONS | nodes.CLASSES:
            return self._of_styled(link, depth) | of_variants
        flow = PropsFlow(file, link.node)
        handed = _agreed([self._of_handover(link, handover, depth) for handover in flow.handovers()])
        return handed | of_variants | _own(flow.defaults, link.path)

    def _of_handover(self, link: Link, handover: Handover, depth: int) -> tuple[Handover, dict[str, WrittenDefault]]:
        if not is_component_name(handover.element[-1]):
            # An HTML element has no `@default` tags that could be taken for the component's.
            return handover, {
                key: WrittenDefault(code, is_own=False) for key, code in handover.fallbacks.items() if code
            }
        wrapped = find_name(self.snapshot, link.path, handover.element)
        inner = chain(self.snapshot, wrapped)
        inherited = written_defaults(self.snapshot, wrapped, depth + 1) if depth < _MOST_WRAPPERS else {}
        found = {
            key: evolve(default, is_own=False) for key, default in inherited.items() if key not in handover.withheld
        }
        receiver = inner[-1].path if inner else None
        for key, code in handover.fallbacks.items():
            found[key] = WrittenDefault(code, is_own=False, setter=link.path, receiver=receiver)
        return handover, found

    def _of_styled(self, link: Link, depth: int) -> dict[str, WrittenDefault]:
        """Reads the defaults of the `X` in `styled(X)`, which is handed every prop."""
        styled = _STYLED.match(nodes.text(link.node))
        if styled is None:
            return {}
        return self._of_handover(link, Handover(tuple(styled[1].split(".")), frozenset(), {}), depth)[1]


def _set_by_wrapper(call: Expr) -> set[str]:
    """Names the props that a higher-order component may set: those that its options or its own code give a value."""
    callee, options = call.field("function"), list(call.arguments)
    while isinstance(callee, Expr) and callee.node.type in ("call_expression", "member_expression"):
        options += callee.arguments
        callee = callee.field("function" if callee.node.type == "call_expression" else "object")
    keys = {key for option in options for key in _keys_set_by(option)}
    function = callable_behind(callee)
    return keys | set(_GIVEN_KEY.findall(nodes.text(function.node))) if function else keys


def _keys_set_by(option: Value) -> list[str]:
    """Lists the keys of an object, or of the objects that a function such as that of `attrs` returns at once."""
    found = evaluate(option)
    if isinstance(found, Expr) and found.node.type == "arrow_function":
        option = found.field("body")
    return [key for key in record(option).named if not is_component_name(key)]


def _codes(value: Value) -> Defaults:
    codes = {key: default_of(given) for key, given in record(value).named.items()}
    return {key: code for key, code in codes.items() if code}


def _own(defaults: Defaults, path: str) -> dict[str, WrittenDefault]:
    return {key: WrittenDefault(code, setter=path) for key, code in defaults.items()}


def _agreed(handed: list[tuple[Handover, dict[str, WrittenDefault]]]) -> dict[str, WrittenDefault]:
    """Keeps a default only if every element that is given the prop gets the same one."""
    agreed = {}
    for key, default in {key: item for _, found in handed for key, item in found.items()}.items():
        given = [found.get(key) for handover, found in handed if key in found or key not in handover.withheld]
        is_same = all(other is not None and other.code == default.code for other in given)
        agreed[key] = default if is_same else evolve(default, code=None)
    return agreed


def _variant_defaults(file: File, link: Link) -> Defaults:
    """Reads the `defaultVariants` of the helpers, such as cva's, that a component uses. Two that disagree give None."""
    helpers = [file.at(link.node)]
    for node in nodes.descendants(link.declaration or link.node or file.module.root):
        is_used = nodes.field(node.parent, "function") == node or nodes.is_a(node.parent, "type_query")
        if node.type == "identifier" and is_used and declaring_scope(node) is None:
            helpers.append(file.at(node))
    found: Defaults = {}
    for helper in (step for start in helpers for step in trail(start)):
        for argument in helper.arguments if isinstance(helper, Expr) else ():
            for key, code in _codes(record(argument).get("defaultVariants")).items():
                found[key] = code if found.get(key, code) == code else None
    return found
