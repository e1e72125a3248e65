"""Storybook's rules for ids, names and tags."""

import re
from collections.abc import Iterable
from functools import lru_cache

from storyd.analysis.diagnostics import SourceError, Span

_SEPARATORS = re.compile(r"""[ ’–—―′¿'`~!@#$%^&*()_|+\-=?;:",.<>{}\[\]\\/]+""")
# Applied in order; each puts a space between its two groups.
_WORD_BOUNDARIES = [
    re.compile(pattern)
    for pattern in (r"(.)([A-Z][a-z])", r"([a-z])([A-Z])", r"([A-Za-z])([0-9])", r"([0-9])([A-Za-z])")
]


@lru_cache(maxsize=1024)
def slug(text: str) -> str:
    return _SEPARATORS.sub("-", text.lower()).strip("-")


def id_part(text: str, span: Span) -> str:
    part = slug(text)
    if not part:
        raise SourceError("story-invalid", f'"{text}" cannot be part of an id: it needs a letter or a digit.', span)
    return part


def entry_id(title: str, name: str, span: Span) -> str:
    return f"{id_part(title, span)}--{id_part(name, span)}" if name else id_part(title, span)


def component_id(entry: str) -> str:
    return entry.partition("--")[0]


@lru_cache(maxsize=1024)
def name_from_export(export_name: str) -> str:
    spaced = re.sub(r"[_.-]", " ", export_name)
    for boundary in _WORD_BOUNDARIES:
        spaced = boundary.sub(r"\1 \2", spaced)
    return " ".join(word[0].upper() + word[1:] if word[0].isascii() else word for word in spaced.split())


def combine_tags(tags: Iterable[str]) -> tuple[str, ...]:
    """Each tag once, in order; `!tag` removes what came before."""
    kept: dict[str, None] = {}
    for tag in tags:
        if tag.startswith("!"):
            kept.pop(tag[1:], None)
        elif tag.strip():
            kept[tag] = None
    return tuple(kept)
