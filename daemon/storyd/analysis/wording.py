"""Small pieces of the text that answers are made of."""

import re
from collections.abc import Iterable, Iterator


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def first_few(items: Iterable[str], most: int = 3, separator: str = ", ") -> str:
    listed = list(items)
    more = f" and {len(listed) - most} more" if len(listed) > most else ""
    return separator.join(listed[:most]) + more


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}..."


def pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.split(r"[\W_]+", name))


def filled_in(sentences: Iterable[str], names: dict[str, str]) -> Iterator[str]:
    """Fills in each `{key}`, and leaves out a sentence that has a key with no name."""
    for sentence in sentences:
        try:
            yield sentence.format_map(names)
        except KeyError:
            continue
