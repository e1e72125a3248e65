"""A spec's options, as the same records as the attributes in a source file."""

import json
import re
from collections.abc import Iterator

from storyd.analysis.json_text import JsonPath, offset_in_string, places
from storyd.analysis.search.words import words
from storyd.analysis.spec import syntax
from storyd.analysis.spec.named import Named, class_words, results_of
from storyd.analysis.spec.outline import is_expression, is_version_2, nodes_of
from storyd.analysis.usage.attributes import short_code
from storyd.analysis.usage.model import Attribute, ClassName, Constant, Element, Extent, Form, Spread, StyleValue
from storyd.analysis.usage.styling import CLASS_ATTRIBUTES

_WORD = re.compile(r"""[^\s"]+""")


def _object(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


class SpecReader:
    """Reads one spec. `nodes` has each node by its path."""

    def __init__(self, text: str, spec: object) -> None:
        self._text = text
        self._has_expressions = is_version_2(spec)
        self._places = {place.path: place for place in places(text)}
        self.nodes: dict[JsonPath, dict[str, object]] = {}
        self._owners: dict[JsonPath, str] = {}
        for path, node, root in nodes_of(spec):
            self.nodes[path] = node
            self._owners[path[:2]] = str(root.get("id", "")) if path[0] == "pages" else ""

    def element(self, named: Named, form: Form) -> Element:
        """Gives the record of a name. Its `owner` is its page or part."""
        path, extent = named.path[:-1], self._extent(named.path)
        owner = str(path[1]) if path[0] == "parts" else self._owners.get(path[:2], "")
        if named.span is not None:
            extent = Extent(*(offset_in_string(self._text, extent.start, index) for index in named.span))
            return Element(named.name, Form.VALUE, extent, extent, owner=owner)
        node = self.nodes[path]
        options, spread = _object(node.get("options")), node.get("spread")
        return Element(
            named.name,
            form,
            extent,
            self._extent(path),
            attributes=tuple(self._attribute((*path, "options", name), value) for name, value in options.items()),
            spreads=(Spread(self._extent((*path, "spread")), self._code(spread), 0),) if spread else (),
            has_children=bool(node.get("children")),
            owner=owner,
        )

    def classes(self, path: JsonPath) -> Iterator[ClassName]:
        """Gives the classes that a node's options spell out."""
        options = _object(self.nodes[path].get("options"))
        for name in (name for name in CLASS_ATTRIBUTES if name in options):
            place, value = (*path, "options", name), options[name]
            if isinstance(value, str):
                found = _WORD.finditer(self._text, *self._extent(place))
                yield from (ClassName(word[0], Extent(*word.span())) for word in found if "\\" not in word[0])
            elif self._has_expressions and is_expression(value):
                for word in dict.fromkeys(word for term in results_of(value) for word in class_words(term)):
                    yield from (ClassName(word, extent) for extent in self._spelt((*place, "$"), word))

    def styles(self, path: JsonPath) -> Iterator[StyleValue]:
        """Gives the literals in a node's `style`."""
        style = _object(_object(self.nodes[path].get("options")).get("style"))
        for key, value in () if self._has_expressions and is_expression(style) else style.items():
            name = key if key.startswith("--") else "-".join(words(key))
            for constant in self._constants((*path, "options", "style", key), value)[0]:
                if constant.value is not None and constant.extent is not None:
                    yield StyleValue(name, constant.value, constant.extent)

    def _extent(self, path: JsonPath) -> Extent:
        return Extent(self._places[path].start, self._places[path].end)

    def _code(self, value: object) -> str:
        is_script = self._has_expressions and is_expression(value)
        return short_code(str(_object(value)["$"]) if is_script else json.dumps(value, ensure_ascii=False))

    def _attribute(self, path: JsonPath, value: object) -> Attribute:
        place = self._places[path]
        start, end = place.key or (place.start, place.end)
        constants, is_computed = self._constants(path, value)
        name_extent = Extent(start + 1, end - 1)
        return Attribute(
            str(path[-1]), Extent(start, place.end), name_extent, constants, is_computed, self._code(value)
        )

    def _constants(self, path: JsonPath, value: object) -> tuple[tuple[Constant, ...], bool]:
        """Gives the literals that a value may be, and whether it may also be something else."""
        if value is None or isinstance(value, str | int | float):
            return (Constant(value, self._extent(path)),), False
        terms = results_of(value) if self._has_expressions and is_expression(value) else []
        literals = [term.value for term in terms if isinstance(term, syntax.Constant)]
        constants = tuple(Constant(item, next(self._spelt((*path, "$"), str(item)), None)) for item in literals)
        return constants, not terms or len(literals) < len(terms)

    def _spelt(self, path: JsonPath, word: str) -> Iterator[Extent]:
        """Finds a word in a text of JavaScript."""
        pattern = re.compile(rf"""(?<![^\s"'`]){re.escape(word)}(?![^\s"'`\\])""")
        return (Extent(*found.span()) for found in pattern.finditer(self._text, *self._extent(path)))
