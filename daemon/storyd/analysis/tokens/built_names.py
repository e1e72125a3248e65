"""Joins the tokens of token files with the variables that a build makes of them, so that none appears twice."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from attrs import evolve

from storyd.analysis.search.words import words
from storyd.analysis.tokens.colors import rgba
from storyd.analysis.tokens.model import DEFAULT_MODES, Definition, Strength
from storyd.analysis.tokens.quantities import measure

_MOST_PREFIX_WORDS = 2


class _Copy(NamedTuple):
    """A variable whose name is `prefix` followed by the words of `source`'s."""

    name: str
    prefix: tuple[str, ...]
    source: Definition


def with_built_names(sources: list[Definition], others: list[Definition], mentions: Iterable[str]) -> list[Definition]:
    """`others` are the definitions in style sheets, and `mentions` the variables that those read.

    The mentions tell how variables are named when the build has not been run.
    """
    written = {item.name: item for item in others if item.mode in DEFAULT_MODES}
    found = _copies([*written, *sorted(set(mentions) - written.keys())], sources)
    copies = [copy for copy in found if _may_be_copy(written.get(copy.name), copy.source)]
    uses = _uses(copies, written, sources)
    source_names = {copy.name: copy.source.name for copy in copies}

    def as_source(item: Definition) -> Definition:
        if item.name not in source_names:
            return item
        return evolve(item, name=source_names[item.name], namespace="", uses=(), strength=Strength.DEFAULT)

    return [*(evolve(item, uses=(*uses[item.name], *item.uses)) for item in sources), *map(as_source, others)]


def _copies(names: list[str], sources: list[Definition]) -> list[_Copy]:
    """A build gives all custom properties one prefix, so those with another are not its work."""
    by_words = {tuple(words(item.name)): item for item in sources if item.mode in DEFAULT_MODES}
    found = []
    for name in names:
        parts = tuple(words(name))
        cut = next((cut for cut in range(_MOST_PREFIX_WORDS + 1) if parts[cut:] in by_words), None)
        if cut is not None:
            found.append(_Copy(name, parts[:cut], by_words[parts[cut:]]))
    usual = Counter(copy.prefix for copy in found if copy.name.startswith("--")).most_common(1)
    return [copy for copy in found if not copy.name.startswith("--") or copy.prefix == usual[0][0]]


def _uses(copies: list[_Copy], written: dict[str, Definition], sources: list[Definition]) -> dict[str, list[str]]:
    uses: dict[str, list[str]] = defaultdict(list)
    for copy in copies:
        uses[copy.source.name] += written[copy.name].uses if copy.name in written else [f"var({copy.name})"]
    properties = [copy for copy in copies if copy.name.startswith("--")]
    names = {item.name for item in sources}
    is_built = any(copy.name in written for copy in properties)
    # The rule is taken to hold for every token only if half of them are seen to follow it.
    if not is_built and 2 * len(properties) >= len(names):
        for name in names - uses.keys():
            uses[name] = [f"var(--{'-'.join((*properties[0].prefix, *words(name)))})"]
    return uses


def _may_be_copy(variable: Definition | None, source: Definition) -> bool:
    """A variable that was written by hand, and plainly has another value, is a token of its own."""
    if variable is None or variable.is_built or variable.text.lower() == source.text.lower():
        return True
    if "{" in source.text or "var(" in variable.text:
        return True
    amounts = measure(variable.text), measure(source.text)
    if amounts[0] is not None and amounts[1] is not None:
        return amounts[0].amount == amounts[1].amount
    return rgba(variable.text) == rgba(source.text)
