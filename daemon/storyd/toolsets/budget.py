"""The size limit of a Markdown answer."""

import re

MAX_MARKDOWN_BYTES = 40_000

_ROOM_FOR_NOTE = 900
_MOST_HEADINGS_NAMED = 10
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")


def fit(markdown: str, remedy: str) -> str:
    """Cuts at a line, and says what was left out and how to get it."""
    encoded = markdown.encode(errors="replace")
    if len(encoded) < MAX_MARKDOWN_BYTES:
        return markdown
    head = encoded[: MAX_MARKDOWN_BYTES - _ROOM_FOR_NOTE].decode(errors="ignore")
    kept = head.rpartition("\n")[0] if "\n" in head[len(head) // 2 :] else head
    rest = markdown[len(kept) :]
    open_fence = ""
    for line in kept.split("\n"):
        if (fence := _FENCE.match(line)) and fence[1].startswith(open_fence):
            open_fence = "" if open_fence else fence[1]
    headings = [heading.encode()[:48].decode(errors="ignore") for heading in re.findall(r"^#{2,3} (.+)", rest, re.M)]
    named = f", with the sections {'; '.join(headings[:_MOST_HEADINGS_NAMED])}" if headings else ""
    more = " and more" if len(headings) > _MOST_HEADINGS_NAMED else ""
    note = f"> Cut at the limit of 40 kB. Left out: {rest.count(chr(10))} lines{named}{more}. {remedy}"
    return f"{kept}\n{open_fence[:20]}\n\n{note}"
