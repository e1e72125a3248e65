"""Reads the keywords that a set ships for its icons."""

import json
import re

from storyd.analysis.package_json import json_members, json_strings

_TAG_FIELDS = ("keywords", "tags", "aliases", "synonyms", "terms")
_DATA_START = re.compile(r"(?:\A|=|export default)\s*(?=[\[{])")


def tags_of(entry: object) -> str:
    """Gives the words of one icon's entry, which is a list of them or has one."""
    lists = [entry] if isinstance(entry, list) else [json_members(entry).get(name) for name in _TAG_FIELDS]
    return " ".join(tag for tags in lists for tag in json_strings(tags) if tag != "N/A")


def read_tags(text: str) -> dict[str, str]:
    """Gives the tags by name, from JSON or from a script that holds JSON. Any other file has none."""
    start = _DATA_START.search(text)
    try:
        data = json.JSONDecoder().raw_decode(text, start.end())[0] if start else None
    except (ValueError, RecursionError):
        return {}
    data = json_members(data).get("icons", data)
    entries = json_members(data)
    if isinstance(data, list):
        entries = {name: entry for entry in data for name in json_strings(json_members(entry).get("name"))}
    return {name: tags for name, entry in entries.items() if (tags := tags_of(entry))}
