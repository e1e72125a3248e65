"""The components and stories that a spec names, and the literals that it gives them. It needs no project."""

from collections.abc import Iterator

from attrs import frozen

from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec import syntax
from storyd.analysis.spec.check import FRAGMENT, SKETCH, check_spec
from storyd.analysis.spec.outline import is_computed, is_version_2, nodes_of
from storyd.analysis.spec.parsing import parse_expression
from storyd.analysis.spec.shapes import Block, Catalog, Record
from storyd.analysis.spec.tags import ALLOWED_TAGS

_ANY_BLOCK = Block("", "component", (Record(is_open=True),), gap="No project is known.")
_ANY_PROJECT = Catalog(lambda name: _ANY_BLOCK, lambda id: _ANY_BLOCK, lambda name: _ANY_BLOCK, Record)


@frozen
class Named:
    """A name in the string at `path`. `span` is its place there, if that is JavaScript and so passes it as a value."""

    name: str
    path: JsonPath
    is_story: bool = False
    span: tuple[int, int] | None = None


def named_blocks(spec: object) -> Iterator[Named]:
    """Gives each use of a component or a story. The mockup's own parts and names are none, even if named like one."""
    checked = check_spec(spec, _ANY_PROJECT) if isinstance(spec, dict) and is_computed(spec) else None
    own = {node.path for node in checked.nodes if node.block is not _ANY_BLOCK} if checked else set()
    no_components = {*ALLOWED_TAGS, SKETCH.name, *([FRAGMENT.name] if is_version_2(spec) else [])}
    for path, node, _ in nodes_of(spec):
        if isinstance(name := node.get("type"), str) and name not in no_components and path not in own:
            yield Named(name, (*path, "type"))
        if isinstance(id := node.get("story"), str):
            yield Named(id, (*path, "story"), is_story=True)
    for path, reference in checked.component_values if checked else ():
        yield Named(reference.name, path, span=(reference.start, reference.end))


def results_of(expression: dict[str, object]) -> list[syntax.Term]:
    """Gives the terms whose value an unchecked expression can have. There are none if it cannot be read."""
    text = expression["$"]
    parsed = parse_expression(text) if isinstance(text, str) else None
    return list(syntax.results(parsed.tree)) if parsed and not parsed.problems else []


def class_words(term: syntax.Term) -> Iterator[str]:
    """Gives the whole words that a term spells out, as in a class list that is joined from conditions."""
    if isinstance(term, syntax.Constant) and isinstance(term.value, str):
        yield from term.value.split()
    elif isinstance(term, syntax.Template):
        # A word that touches a substitution is not whole.
        texts = [str(part.value) if isinstance(part, syntax.Constant) else "\0" for part in term.parts]
        yield from (word for word in "".join(texts).split() if "\0" not in word)
        for index, part in enumerate(term.parts):
            around = "".join(texts[:index])[-1:] + "".join(texts[index + 1 :])[:1]
            if texts[index] == "\0" and not around.strip():
                yield from (word for result in syntax.results(part) for word in class_words(result))
