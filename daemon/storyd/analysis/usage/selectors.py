"""The selectors by which Angular's components and directives, and custom elements, are found in a template."""

import re

from attrs import frozen

from storyd.analysis.usage.model import Element

_NEGATION = re.compile(r":not\(([^)]*)\)")
_CONDITION = re.compile(r"""\[([^\]=]+)(?:=["']?([^\]"']*)["']?)?\]|\.([\w-]+)""")
_TAG = re.compile(r"\s*([\w-]*)")


@frozen
class SimpleSelector:
    """Each attribute comes with a word that its value must hold, or None for any value."""

    tag: str
    attributes: tuple[tuple[str, str | None], ...]
    refused: tuple["SimpleSelector", ...] = ()

    @property
    def key(self) -> str:
        """A name that every element which matches has, as its tag or as an attribute."""
        return self.attributes[0][0] if self.attributes else self.tag

    def matches(self, element: Element) -> bool:
        if self.tag not in ("", element.name) or any(other.matches(element) for other in self.refused):
            return False
        words = {
            item.name.removeprefix("*"): str(item.constant.value).split() if item.constant else []
            for item in element.attributes
        }
        return all(name in words and (word is None or word in words[name]) for name, word in self.attributes)


def selector_keys(element: Element) -> tuple[str, ...]:
    return element.name, *(item.name.removeprefix("*") for item in element.attributes)


def read_selector(selector: str) -> list[SimpleSelector]:
    """Gives the alternatives of a selector such as `app-button, button[appButton]:not([plain])`."""
    return [found for text in re.split(r",(?![^(]*\))", selector) if (found := _simple(text)).key]


def _simple(text: str) -> SimpleSelector:
    conditions = _CONDITION.findall(_NEGATION.sub("", text))
    attributes = tuple((name, value or None) if name else ("class", word) for name, value, word in conditions)
    tag = _TAG.match(text)
    return SimpleSelector(tag[1] if tag else "", attributes, tuple(map(_simple, _NEGATION.findall(text))))
