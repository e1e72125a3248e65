"""Fills in an option's references, and refuses what would become code or a request."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from storyd.analysis.json_text import JsonPath
from storyd.analysis.search.words import words
from storyd.analysis.spec import syntax
from storyd.analysis.spec.issues import Issue, quote
from storyd.analysis.spec.nodes import Expression, PageLink
from storyd.analysis.spec.shapes import ELEMENT_KEYS
from storyd.analysis.spec.sketch import html_refusals
from storyd.analysis.spec.tags import ALLOWED_TAGS, REFUSED_TAGS, SKETCH_ATTRIBUTES, SKETCH_TAGS
from storyd.analysis.spec.urls import Refusal, UrlPolicy, is_script, remote_origin, source_set
from storyd.analysis.suggest import closest, did_you_mean

FIXTURE, PAGE = "fixture:", "page:"

_DANGLING = {PAGE: ("page-unknown", "This spec has no page"), FIXTURE: ("fixture-unknown", "This page has no fixture")}
# Each costs a pass over all of a page's fixtures.
_MOST_SUGGESTIONS = 50
# Every reference, script URL and CSS call has one of these.
_PUNCTUATION = re.compile(r"[:(@]")
_ESCAPED = re.compile(r"\\+(?:fixture|page):")
_REFUSED_KEYS = frozenset({"dangerouslysetinnerhtml", "srcdoc", "innerhtml", "outerhtml", "__html", "__proto__"})
_REFUSED_OPTIONS = ("key", "ref")
_HANDLER_ATTRIBUTE = re.compile(r"on[a-z]+", re.I)
_CSS_CALL = re.compile(r"(?:url|src|image|image-set)\(|@import", re.I)

# A component can do anything with a prop, so the words of its name say how a string is likely to be used.
_PROSE_WORDS = frozenset(
    words("alt caption children description error heading hint label message name placeholder subtitle text title")
)
_LINK_WORDS = frozenset(words("action cite href link to"))
_MEDIA_WORDS = frozenset(
    words("""audio avatar background banner cover favicon icon illustration image img logo media photo picture poster
    source src srcset thumb thumbnail video xlink""")
)
_MEDIA_BLOCK_KEYS = ("url", "uri", "fallback")
_STYLE_WORDS = frozenset(words("css style sx"))
_ELEMENT_WORDS = frozenset(words("as component element is slot tag"))
_PLURAL = re.compile(r"(?<=..[^s])s$")
_NOT_ELEMENT_KEYS = ("slot", "tags")


def rule_lists(remote_origins: Iterable[str]) -> dict[str, list[str]]:
    """Gives what adapters/web/in_frame/rules.js needs to apply these rules to values that are computed when drawn."""
    lists: dict[str, Iterable[str]] = {
        "proseWords": _PROSE_WORDS,
        "linkWords": _LINK_WORDS,
        "mediaWords": _MEDIA_WORDS,
        "mediaBlockKeys": _MEDIA_BLOCK_KEYS,
        "styleWords": _STYLE_WORDS,
        "elementWords": _ELEMENT_WORDS,
        "elementKeys": (*ELEMENT_KEYS, "variantMapping"),
        "notElementKeys": _NOT_ELEMENT_KEYS,
        "refusedKeys": _REFUSED_KEYS,
        "allowedTags": ALLOWED_TAGS,
        "refusedTags": REFUSED_TAGS,
        "htmlTags": SKETCH_TAGS,
        "htmlAttributes": SKETCH_ATTRIBUTES,
        "remoteOrigins": filter(None, map(remote_origin, remote_origins)),
    }
    return {name: sorted(items) for name, items in lists.items()}


class _Role(NamedTuple):
    """How a component is likely to use the strings under a key."""

    is_prose: bool = False
    loads: bool = False
    is_style: bool = False
    names_element: bool = False
    is_html: bool = False
    is_source_set: bool = False
    is_media_block: bool = False


def _singular_words(name: str) -> list[str]:
    return [_PLURAL.sub("", word) for word in words(name)]


@lru_cache(maxsize=4096)
def _role(key: str, outer: _Role) -> _Role:
    """Tells a key's role from its words. `outer` is that of the key around it, as `image` is around `url`."""
    parts = _singular_words(key) or [""]
    is_style = outer.is_style or parts[-1] in _STYLE_WORDS
    is_prose = not is_style and "class" not in parts and (parts[0] == "aria" or parts[-1] in _PROSE_WORDS)
    is_element = outer.names_element or (parts[-1] in _ELEMENT_WORDS and key not in _NOT_ELEMENT_KEYS)
    return _Role(
        is_prose=is_prose,
        loads=not is_prose and _names_media(key, parts, outer),
        is_style=is_style,
        names_element=key in (*ELEMENT_KEYS, "variantMapping") or (is_element and not is_prose),
        is_html=parts[-1] == "html",
        is_source_set="srcset" in key.lower(),
    )


def _names_media(key: str, parts: list[str], outer: _Role) -> bool:
    if parts[-1] in _LINK_WORDS and parts[0] != "xlink":
        return False
    return outer.loads or not _MEDIA_WORDS.isdisjoint(parts) or (outer.is_media_block and key in _MEDIA_BLOCK_KEYS)


@lru_cache(maxsize=1024)
def _block_role(name: str) -> _Role:
    return _Role(is_media_block=not _MEDIA_WORDS.isdisjoint(_singular_words(name)))


def _may_be_css(text: str, role: _Role) -> bool:
    # CSS also reaches the page through SVG attributes, Tailwind classes and props that a component puts in a style.
    is_escaped_call = "\\" in text and "(" in text
    return role.is_style or (not role.is_prose and (is_escaped_call or _CSS_CALL.search(text) is not None))


def _becomes_code(key: str) -> str:
    return f"{quote(key)} is not allowed, since it can turn text into code. For free HTML, use a sketch."


def refused_tag(name: str) -> Refusal:
    return "unsafe-tag", f"The element {quote(name)} is not among those that a mockup may use."


def refused_slot(name: str) -> Refusal | None:
    steps = name.split(".")
    if steps[0] in _REFUSED_OPTIONS or any(step.lower() in _REFUSED_KEYS for step in steps):
        return "unsafe-option", f"{quote(name)} cannot be set by a spec."
    return None


class Options:
    """Reads the options of one page's nodes. The path of each issue that it gives starts at the options."""

    def __init__(self, fixtures: dict[str, object], page_ids: Iterable[str], remote_origins: Iterable[str]) -> None:
        self._fixtures = fixtures
        self._page_ids = dict.fromkeys(page_ids)
        self._policy = UrlPolicy(remote_origins, allows_local=True)
        self._expanded: dict[tuple[str, _Role], object] = {}
        self._findings: list[Issue] = []
        self._is_in_fixture = False
        self._dangling_count = 0

    def expand(self, options: dict[str, object], block: str = "") -> tuple[dict[str, object], list[Issue]]:
        """The options with each reference resolved. One that is refused, or leads nowhere, stays as it was."""
        self._findings = [
            Issue((key,), "unsafe-option", f'"{key}" belongs to React, and cannot be set by a spec.', on_key=True)
            for key in _REFUSED_OPTIONS
            if key in options
        ]
        return self._members(options, (), _block_role(block)), self._findings

    def spread_issues(self, spread: Expression, block: str) -> list[Issue]:
        self._findings = []
        for result in syntax.results(spread.tree):
            self._term(result, (), _block_role(block))
        return [Issue((*spread.path, "$"), found.code, found.message) for found in self._findings]

    def fill_fixtures(self, options: dict[str, object]) -> tuple[dict[str, object], list[Issue]]:
        """Resolves only the fixtures, as for a sketch, whose options have checks of their own."""
        self._findings, filled = [], dict(options)
        for key, value in options.items():
            if isinstance(value, str) and value.startswith(FIXTURE):
                filled[key] = self._fixtures.get(value[len(FIXTURE) :], value)
                if value[len(FIXTURE) :] not in self._fixtures:
                    self._dangling(value, (key,), FIXTURE, self._fixtures)
            elif isinstance(value, str) and _ESCAPED.match(value):
                filled[key] = value[1:]
        return filled, self._findings

    def _value(self, value: object, path: JsonPath, role: _Role) -> object:
        if isinstance(value, str):
            is_plain = not (role.loads or role.names_element or role.is_html or _PUNCTUATION.search(value))
            return value if is_plain else self._string(value, path, role)
        if isinstance(value, list):
            return [self._value(item, (*path, index), role) for index, item in enumerate(value)]
        if isinstance(value, Expression):
            self._term(value.tree, path, role)
        return self._members(value, path, role) if isinstance(value, dict) else value

    def _term(self, term: syntax.Term | None, path: JsonPath, role: _Role) -> None:
        """Checks the literals that an expression can give. What it computes is checked when it is drawn."""
        for result in syntax.results(term):
            if isinstance(result, syntax.Constant) and isinstance(result.value, str):
                self._findings += [Issue(path, *found) for found in dict.fromkeys(self._refusals(result.value, role))]
            elif isinstance(result, syntax.ListOf):
                for item in result.items:
                    self._term(item.value if isinstance(item, syntax.Spread) else item, path, role)
            elif isinstance(result, syntax.ObjectOf):
                for entry in result.entries:
                    key = entry.key if isinstance(entry, syntax.Entry) else None
                    name = str(key.value) if isinstance(key, syntax.Constant) else ""
                    self._term(entry.value, path, _role(name, role) if name else role)
                    if name.lower() in _REFUSED_KEYS:
                        self._findings.append(Issue(path, "unsafe-option", _becomes_code(name)))

    def _members(self, value: dict[str, object], path: JsonPath, role: _Role) -> dict[str, object]:
        expanded = {}
        for key, item in value.items():
            expanded[key] = item = self._value(item, (*path, key), _role(key, role))
            # React copies every attribute to a custom element, so there a handler can be given as text.
            is_handler = "is" in value and isinstance(item, str) and _HANDLER_ATTRIBUTE.fullmatch(key)
            if is_handler or key.lower() in _REFUSED_KEYS:
                self._findings.append(Issue((*path, key), "unsafe-option", _becomes_code(key), on_key=True))
            elif role.is_style and ("(" in key or key.startswith("@")):
                self._findings += [Issue((*path, key), *found, on_key=True) for found in self._policy.css(key)]
        return expanded

    def _string(self, text: str, path: JsonPath, role: _Role) -> object:
        if text.startswith(PAGE):
            if text[len(PAGE) :] in self._page_ids:
                return PageLink(text[len(PAGE) :])
            self._dangling(text, path, PAGE, self._page_ids)
        elif text.startswith(FIXTURE):
            return self._fixture(text, path, role)
        elif _ESCAPED.match(text):
            text = text[1:]
        self._findings += [Issue(path, *refusal) for refusal in dict.fromkeys(self._refusals(text, role))]
        return text

    def _fixture(self, text: str, path: JsonPath, role: _Role) -> object:
        key = text[len(FIXTURE) :]
        if self._is_in_fixture:
            message = f"{quote(text)} stays text, since a fixture cannot refer to another."
            self._findings.append(Issue(path, "fixture-nested", message, severity="warning"))
            self._findings += [Issue(path, *refusal) for refusal in self._refusals(text, role)]
            return text
        if key not in self._fixtures:
            self._dangling(text, path, FIXTURE, self._fixtures)
            return text
        if (key, role) not in self._expanded:
            self._is_in_fixture = True
            self._expanded[key, role] = self._value(self._fixtures[key], path, role)
            self._is_in_fixture = False
        return self._expanded[key, role]

    def _dangling(self, text: str, path: JsonPath, prefix: str, known: Iterable[str]) -> None:
        self._dangling_count += 1
        near = closest(text[len(prefix) :], known) if self._dangling_count <= _MOST_SUGGESTIONS else None
        suggestion = near and prefix + near
        hint = did_you_mean(suggestion) or " To write this as text, put a backslash before it."
        code, owner = _DANGLING[prefix]
        self._findings.append(Issue(path, code, f"{owner} {quote(text[len(prefix) :])}.{hint}", suggestion=suggestion))

    def _refusals(self, text: str, role: _Role) -> Iterator[Refusal]:
        # A title such as "JavaScript: the basics" is no URL.
        if ":" in text and is_script(text) and not (role.is_prose and text.partition(":")[2].startswith(" ")):
            yield "unsafe-url", f"{quote(text)} would run as code."
        elif role.loads:
            for url in source_set(text) if role.is_source_set else [text]:
                yield from self._policy.loading(url)
        if role.names_element and text.strip().lower() in REFUSED_TAGS:
            yield refused_tag(text)
        if role.is_html:
            yield from html_refusals(text, self._policy)
        elif ("(" in text or "@" in text) and _may_be_css(text, role):
            yield from self._policy.css(text)
