"""A mockup's tags, classes and styles, as the records that the rules read."""

from collections.abc import Iterator

from attrs import evolve

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.json_text import JsonPath, Place, places
from storyd.analysis.search.words import words
from storyd.analysis.spec.document import parse_document
from storyd.analysis.spec.outline import nodes_of
from storyd.analysis.spec.tags import ALLOWED_TAGS
from storyd.analysis.usage.model import Attribute, ClassName, Constant, Element, Extent, FileUses, Form, StyleValue
from storyd.analysis.usage.styling import CLASS_ATTRIBUTES
from storyd.services.code.meanings import meaning_id
from storyd.services.mockup.names import meanings
from storyd.workspace.snapshot import Snapshot

Options = dict[str, object]


def linted_spec_uses(snapshot: Snapshot, text: str) -> FileUses:
    """Reads any version of a spec. One that is not JSON uses nothing, and the spec's checker says what is wrong."""
    try:
        nodes = list(nodes_of(parse_document(text).value))
    except SourceError:
        return FileUses()
    located = {place.path: place for place in places(text)}
    elements, styles = [], []
    classes: list[ClassName] = []
    for path, node, _ in nodes:
        given = node.get("options")
        options: Options = given if isinstance(given, dict) else {}
        if isinstance(name := node.get("type"), str):
            elements.append(_identified(snapshot, _element(name, path, options, located)))
        for name in CLASS_ATTRIBUTES:
            if isinstance(options.get(name), str):
                classes += _classes(text, _extent(located[(*path, "options", name)]))
        style = options.get("style")
        for key, value in style.items() if isinstance(style, dict) else ():
            if isinstance(value, str | int | float):
                place = _extent(located[(*path, "options", "style", key)])
                styles.append(StyleValue(key if key.startswith("--") else "-".join(words(key)), value, place))
    ordered = tuple(sorted(elements, key=lambda element: element.extent))
    return FileUses(ordered, tuple(classes), tuple(styles))


def _extent(place: Place) -> Extent:
    return Extent(place.start, place.end)


def _element(tag: str, path: JsonPath, options: Options, located: dict[JsonPath, Place]) -> Element:
    attributes = tuple(_attribute(name, value, located[(*path, "options", name)]) for name, value in options.items())
    return Element(tag, Form.HTML, _extent(located[(*path, "type")]), _extent(located[path]), attributes=attributes)


def _attribute(name: str, value: object, place: Place) -> Attribute:
    start, end = place.key or (place.start, place.end)
    constants = (Constant(value, _extent(place)),) if isinstance(value, str) else ()
    return Attribute(name, Extent(start, place.end), Extent(start, end), constants, is_computed=not constants)


def _identified(snapshot: Snapshot, element: Element) -> Element:
    if element.name in ALLOWED_TAGS:
        return element
    found = meanings(snapshot, element.name)
    return evolve(element, form=Form.TAG, component=meaning_id(snapshot, found[0].target) if len(found) == 1 else None)


def _classes(text: str, quoted: Extent) -> Iterator[ClassName]:
    start = quoted.start + 1
    for word in text[start : quoted.end - 1].split(" "):
        if word and "\\" not in word:
            yield ClassName(word, Extent(start, start + len(word)))
        start += len(word) + 1
