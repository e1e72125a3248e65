"""Whether a question asks for a design token."""

import re

from storyd.analysis.search.words import stem, words

_TOKEN_WORDS = """
    color token variable palette theme shade tint brand background foreground spacing gap padding margin radius radii
    rounded corner shadow elevation font typeface breakpoint duration easing opacity zindex border"""
# With one of these, a colour or a font is what a component lets its user choose.
_COMPONENT_WORDS = "component picker pick choose select input field swatch wheel slider provider switch toggle button"
_WRITTEN_AS_TOKEN = re.compile(r"(?:var\(|--|\$|theme\.)\w|^[a-z]+(?:-[a-z]+)*-\d+$")


def asks_for_token(question: str) -> bool:
    if _WRITTEN_AS_TOKEN.search(question):
        return True
    asked = set(map(stem, words(question)))
    if not asked.isdisjoint(map(stem, _COMPONENT_WORDS.split())):
        return not asked.isdisjoint(("token", stem("variable")))
    return not asked.isdisjoint(map(stem, _TOKEN_WORDS.split()))
