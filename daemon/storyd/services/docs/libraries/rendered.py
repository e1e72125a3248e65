"""Which foreign elements a component of the project is built around, as far as its source shows."""

import re
from collections.abc import Iterator

from attrs import frozen
from tree_sitter import Node

from storyd.analysis.components.model import Framework
from storyd.analysis.evaluation.values import File
from storyd.analysis.js import nodes
from storyd.analysis.markup import Tag, tags_of
from storyd.analysis.react.exported import returned_values
from storyd.analysis.react.props_flow import PropsFlow
from storyd.analysis.single_file import EXTENSIONS as SINGLE_FILES
from storyd.analysis.single_file import single_file
from storyd.analysis.wording import pascal_case
from storyd.services.docs.declaration import declaration
from storyd.services.docs.exports import find_name
from storyd.services.docs.framework import project_framework
from storyd.services.docs.react.chain import Link, chain
from storyd.services.docs.scripts import script_at
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot, saved_query

_NO_ELEMENTS = ("template", "script", "style", "ng-container", "ng-template")
_TEMPLATE_FILE = re.compile(r"""templateUrl\s*:\s*['"]([^'"]+)['"]""")
_INLINE_TEMPLATE = re.compile(r"""(?:template\s*:\s*[`'"]|\bhtml\s*`)""")
_SPREAD = re.compile(r"""\{\s*\.\.\.|v-bind=""")


@frozen
class Rendered:
    """An element as its `tag` is written, and the `target` that its import names, if it has one.

    It is what the component returns, unless it only `gets_props`, which are the component's own passed on.
    """

    tag: str
    target: Target | None
    gets_props: bool


@saved_query
def rendered_elements(snapshot: Snapshot, target: Target) -> tuple[Rendered, ...]:
    if not target.is_own_file and target.specifier is not None and not target.specifier.startswith("."):
        # A story, or a barrel, offers the library's component as it is.
        return (Rendered(".".join(target.names), target, gets_props=True),)
    if project_framework(snapshot).known is Framework.REACT:
        links = chain(snapshot, target)
        return tuple(dict.fromkeys(_of_react(snapshot, links[-1]))) if links else ()
    path = declaration(snapshot, target).path
    return tuple(_of_template(snapshot, path)) if path else ()


def _of_react(snapshot: Snapshot, link: Link) -> Iterator[Rendered]:
    def element(names: tuple[str, ...], *, gets_props: bool) -> Rendered:
        is_imported = names[0] in link.module.imports
        return Rendered(".".join(names), find_name(snapshot, link.path, names) if is_imported else None, gets_props)

    node = link.node
    if node is None:
        return
    if node.type not in (*nodes.FUNCTIONS, *nodes.CLASSES):
        if names := _derived_from(node):
            yield element(names, gets_props=True)
        return
    for receiver in PropsFlow(File.alone(link.module), node).receivers():
        yield element(receiver, gets_props=True)
    for value in returned_values(node):
        if value.type in nodes.JSX_ELEMENTS and (name := nodes.field(nodes.field(value, "open_tag") or value, "name")):
            yield element(tuple(nodes.text(name).split(".")), gets_props=False)


def _derived_from(node: Node | None) -> tuple[str, ...]:
    """Finds the `Button` of `styled(Button)(...)`, of `Button.withProps(...)`, and of `Button` alone."""
    while nodes.is_a(node, "call_expression"):
        given, receiver = nodes.dotted_name(nodes.first_argument(node)), nodes.dotted_name(nodes.receiver(node))
        if found := next((names for names in (given, receiver) if names and names[-1][:1].isupper()), None):
            return found
        node = nodes.receiver(node) or nodes.field(node, "function")
    return nodes.dotted_name(node)


def _of_template(snapshot: Snapshot, path: str) -> Iterator[Rendered]:
    markup, script = _markup(snapshot, path), script_at(snapshot, path)
    tags: list[Tag] = [tag for tag in tags_of(markup) if not tag.is_closing and tag.name not in _NO_ELEMENTS]
    for tag in tags:
        gets_props = _SPREAD.search(markup, tag.start, tag.end) is not None
        if gets_props or tag is tags[0]:
            names = tuple((tag.name if "." in tag.name else pascal_case(tag.name)).split("."))
            found = find_name(snapshot, path, names, script) if names[0] in script.imports else None
            yield Rendered(tag.name, found, gets_props)


def _markup(snapshot: Snapshot, path: str) -> str:
    text = disk.text_or_empty(snapshot, path)
    if path.endswith(SINGLE_FILES):
        return single_file(path, text).rest
    if named := _TEMPLATE_FILE.search(text):
        return disk.text_or_empty(snapshot, disk.resolved(path, f"../{named[1]}"))
    inline = _INLINE_TEMPLATE.search(text)
    return text[inline.end() :] if inline else ""
