"""Doc comments."""

import re

from attrs import Factory, frozen

_MARGIN = re.compile(r"^[ \t]*\*? ?")
_TAG = re.compile(r"\s*@([A-Za-z][\w-]*)(?:\s+|$)(.*)")
_INLINE_TAG = re.compile(r"\s+(?=@(?:deprecated|default|defaultValue|summary|internal|import)\b)")


@frozen
class Doc:
    description: str = ""
    tags: dict[str, list[str]] = Factory(dict)

    def first(self, *names: str) -> str | None:
        return next((self.tags[name][0] for name in names if name in self.tags), None)

    def over(self, fallback: "Doc") -> "Doc":
        return Doc(self.description or fallback.description, fallback.tags | self.tags)


def parse_doc(comment: str | None) -> Doc:
    if not comment:
        return Doc()
    body = comment.removeprefix("/**").removesuffix("*/")
    lines = [_MARGIN.sub("", line) for line in body.split("\n")] if "\n" in body else _INLINE_TAG.split(body)
    description: list[str] = []
    tags: dict[str, list[list[str]]] = {}
    current = description
    in_fence = False
    for line in lines:
        tag = None if in_fence else _TAG.fullmatch(line)
        if tag:
            current = [tag[2]]
            tags.setdefault(tag[1], []).append(current)
        else:
            current.append(line)
        in_fence ^= line.count("```") % 2 == 1
    return Doc(_joined(description), {name: [_joined(value) for value in values] for name, values in tags.items()})


def _joined(lines: list[str]) -> str:
    return "\n".join(lines).strip()
