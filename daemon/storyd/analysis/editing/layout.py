"""Edits to JSON that keep its layout: one line or many, tabs or spaces, LF or CRLF."""

import json

from storyd.analysis.editing.draft import Draft, Edit
from storyd.analysis.editing.scanner import Value, token_at

_ENCODER = json.JSONEncoder(ensure_ascii=False)
# These surround text that the user will want to replace. JSON never holds them unescaped.
BLANK_START, BLANK_END = "\x01", "\x02"


def one_line(data: object) -> str:
    """JSON in which each scalar is a blank to fill in."""
    if isinstance(data, dict):
        entries = ", ".join(entry(key, one_line(value)) for key, value in data.items())
        return f"{{ {entries} }}" if entries else f"{{{BLANK_START}{BLANK_END}}}"
    if isinstance(data, list):
        return f"[{', '.join(map(one_line, data)) or BLANK_START + BLANK_END}]"
    text = quoted(data)
    return f'"{BLANK_START}{text[1:-1]}{BLANK_END}"' if isinstance(data, str) else BLANK_START + text + BLANK_END


def without_blanks(text: str) -> str:
    return text.replace(BLANK_START, "").replace(BLANK_END, "")


def quoted(data: object) -> str:
    return _ENCODER.encode(data)


def entry(key: str, value_text: str) -> str:
    return f"{quoted(key)}: {value_text}"


def separator(draft: Draft, member: Value) -> str:
    """What goes between this member and a new one after it."""
    gap_start = member.entry_start
    while draft.text[gap_start - 1] in " \t":
        gap_start -= 1
    starts_line = draft.text[gap_start - 1] in "\r\n"
    return f",{draft.newline}{draft.text[gap_start : member.entry_start]}" if starts_line else ", "


def add_entries(draft: Draft, owner: Value, entries: list[str], after: Value | None = None) -> Edit:
    if not owner.members:
        padding = " " if isinstance(owner.data, dict) else ""
        return Edit(owner.start + 1, owner.inner_end, f"{padding}{', '.join(entries)}{padding}")
    after = after or owner.members[-1]
    between = separator(draft, after)
    return Edit(after.end, after.end, "".join(between + text for text in entries))


def remove_member(draft: Draft, member: Value) -> Edit:
    assert member.parent is not None
    owner = member.parent
    index = owner.members.index(member)
    if index + 1 < len(owner.members):
        return Edit(member.entry_start, owner.members[index + 1].entry_start, "")
    if index > 0:
        return Edit(owner.members[index - 1].end, member.end, "")
    return Edit(owner.start + 1, owner.end - 1 if owner.is_closed else member.end, "")


def lacks_comma(draft: Draft, offset: int) -> bool:
    """True if another member starts after `offset` with no comma before it."""
    return token_at(draft.text, offset)["token"] not in ("", ",", ":", "}", "]")
