"""The parts of a spec that are the same in every project. One declaration gives their checks and their schema."""

import re
from collections.abc import Iterator
from typing import Any, Literal

import attrs
from attrs import Factory, frozen

from storyd.analysis.json_text import JsonPath
from storyd.analysis.schema import InvalidData, param, structure
from storyd.analysis.spec.issues import Issue, quote
from storyd.analysis.suggest import closest, did_you_mean

MAX_PAGES = 50
MAX_NODES = 20_000
MAX_PARTS = 200
MAX_DECLARATIONS = 500
MAX_EXPRESSION_LENGTH = 20_000
MAX_EXPRESSION_DEPTH = 100
SKETCH_HEIGHT = 320
NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")
NAME_RULE = "lower-case letters, digits and hyphens, at most 64, and no hyphen first"
KEY = re.compile(r"[A-Za-z0-9_-]{1,64}")
KEY_RULE = "letters, digits, _ and -, at most 64"
COMPONENT_NAME = re.compile(r"[A-Z][A-Za-z0-9_]{0,63}")
COMPONENT_NAME_RULE = "a capital and then letters, digits or _, and neither React nor Fragment"
EXPRESSION = "JavaScript from a closed subset. A name such as `$row` stands for the children under that key."
NODE_KEYS = {
    "type": "A component, an HTML tag, or `sketch`.",
    "story": "A story id, in place of `type`. The options override its args.",
    "options": "The props.",
    "children": "Nodes and texts.",
    "id": "Unique in the spec. Notes are anchored to it.",
    "slot": "The parent's prop that receives this node, in place of `children`. `a.0.b` is a part of one.",
}
NODE_KEYS_2 = NODE_KEYS | {
    "key": "React's key for a row of a list, usually an expression.",
    "spread": "An expression that gives props. `options` override them.",
}

_LONGEST_SKETCH = 512 * 1024


@frozen
class Envelope:
    version: Literal[1, 2] = param("The format's version. State, lists and parts need 2.")
    pages: list[Any] = param("The screens of this mockup.", maxItems=MAX_PAGES)
    title: str | None = param("The mockup's name, for people.", default=None)


@frozen
class Envelope2(Envelope):
    data: list[Any] = param("Constants that every page and part can use.", default=Factory(list))
    parts: dict[str, Any] = param("This mockup's own components, by name.", default=Factory(dict))
    types: list[Any] = param("Texts that each hold one interface, type or import type.", default=Factory(list))
    imports: dict[str, Any] = param("Names for components in expressions, each with its id.", default=Factory(dict))


@frozen
class PageEnvelope:
    id: str = param("Unique in the spec. `page:<id>` links to it.", pattern=f"^{NAME.pattern}$")
    title: str = param("The page's name, for people.")
    tree: list[Any] = param("Nodes and texts.")
    options: dict[str, Any] = param("How the page is drawn.", default=Factory(dict))
    fixtures: dict[str, Any] = param("Data that options can name as `fixture:<key>`.", default=Factory(dict))


@frozen
class PageEnvelope2(PageEnvelope):
    locals: list[Any] = param("The page's state and constants, in order.", default=Factory(list))


@frozen
class PartEnvelope:
    tree: list[Any] = param("Nodes, texts and expressions.")
    params: str | None = param("One parameter with its type, as in `{ name }: { name: string }`.", default=None)
    locals: list[Any] = param("The part's state and constants, in order.", default=Factory(list))


@frozen
class Constant:
    const: str = param("A name, or a pattern such as `{ name, role }`.")
    value: Any = param("JSON, with expressions at any depth.")
    type: str | None = param("Its TypeScript type, or `const`.", default=None)


@frozen
class State:
    state: str = param("Its name.")
    value: Any = param("Its first value: JSON, with expressions at any depth.")
    type: str | None = param("Its TypeScript type.", default=None)
    setter: str | None = param("The function that sets it. For `query`, that is `setQuery` by default.", default=None)


@frozen
class PageOptions:
    globals: dict[str, Any] = param("Storybook's toolbar globals.", default=Factory(dict))
    theme: str | None = param("Short for globals.theme.", default=None)
    locale: str | None = param("Short for globals.locale.", default=None)
    width: int | None = param("The page's width in pixels.", default=None, minimum=1)
    padding: bool = param("Leaves a margin around the page.", default=True)


@frozen
class Sketch:
    html: str = param("HTML with no scripts, handlers or remote URLs.", maxLength=_LONGEST_SKETCH)
    css: str = param("Its stylesheet.", default="", maxLength=_LONGEST_SKETCH)
    height: int = param("The frame's height in pixels.", default=SKETCH_HEIGHT, minimum=80, maximum=1200)
    caption: str = param("What the sketch stands for.", default="", maxLength=200)


def unknown_key(path: JsonPath, what: str, known: list[str], code: str = "key-unknown") -> Issue:
    near = closest(str(path[-1]), known)
    hint = did_you_mean(near) or f" It takes: {', '.join(known)}."
    return Issue(path, code, f"{what} has no key {quote(path[-1])}.{hint}", suggestion=near, on_key=True)


def declared_issues(data: dict[str, object], declaration: type, path: JsonPath, what: str) -> Iterator[Issue]:
    """Checks `data` against one of the classes above. `what` names it in messages."""
    fields = attrs.fields_dict(declaration)
    is_options = declaration is Sketch
    for key, value in data.items():
        if key not in fields:
            yield unknown_key((*path, key), what, list(fields), "option-unknown" if is_options else "key-unknown")
        elif isinstance(value, str) and len(value) > (most := fields[key].metadata.get("maxLength", len(value))):
            yield Issue((*path, key), "limit-exceeded", f'"{key}" is longer than the limit of {most:,} characters.')
    try:
        structure({key: value for key, value in data.items() if key in fields}, declaration)
    except InvalidData as invalid:
        for (name, *_), message in invalid.problems:
            if name in data:
                yield Issue((*path, name), "option-invalid" if is_options else "spec-invalid", f'"{name}": {message}')
            else:
                yield Issue(path, "option-missing" if is_options else "spec-invalid", f'{what} needs "{name}".')
