"""The allowlist for a sketch's HTML and CSS."""

import re
from collections.abc import Iterable
from html.parser import HTMLParser

import nh3

from storyd.analysis.spec.issues import quote
from storyd.analysis.spec.tags import SKETCH_ATTRIBUTES, SKETCH_TAGS, VOID_TAGS
from storyd.analysis.spec.urls import Refusal, UrlPolicy, source_set

# An HTML5 parser's time grows with the square of the depth.
_MAX_DEPTH = 256
_MAY_STAY_OPEN = VOID_TAGS | {"p", "li", "dt", "dd", "tr", "td", "th", "option"}
_TAG_NAME = re.compile(r"<([A-Za-z][^\s/>]*)")
_URL_SCHEMES = {"blob", "data", "file", "ftp", "http", "https", "javascript", "vbscript", "ws", "wss"}
_TEXT_ATTRIBUTES = frozenset({"alt", "title", "value", "placeholder", "label", "pattern", "class", "id", "name"})


class _HtmlChecker(HTMLParser):
    """Collects refusals. The parser gives it names in lower case, and values with character references decoded."""

    def __init__(self, policy: UrlPolicy) -> None:
        super().__init__()
        self.refusals: dict[Refusal, None] = {}
        self._policy = policy
        self._open: list[str] = []

    def scan(self, html: str) -> None:
        try:
            self.feed(html)
        except AssertionError:
            self.unknown_decl("")
        if _TAG_NAME.search(self.rawdata) or "<!" in self.rawdata:
            self._refuse("A tag or a comment is never closed.")
        self.reset()

    def set_cdata_mode(self, elem: str, *, escapable: bool = False) -> None:
        """Whether a <title> holds text or markup depends on where it stands, so all content is checked as markup."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag not in SKETCH_TAGS:
            remedy = ' Put styles in the sketch\'s "css".' if tag == "style" else ""
            self._refuse(f"The element {quote(tag)} is not allowed.{remedy}")
        if tag not in _MAY_STAY_OPEN:
            self._open.append(tag)
        if len(self._open) > _MAX_DEPTH:
            self.refusals["limit-exceeded", f"Elements are nested deeper than the limit of {_MAX_DEPTH}."] = None
        for name, value in attrs:
            self._attribute(name, value or "")

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        # Only in SVG does the slash close an element.
        if "svg" in self._open[:_MAX_DEPTH]:
            self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if self._open[-1:] == [tag]:
            self._open.pop()

    def handle_comment(self, data: str) -> None:
        # Parsers disagree on where an odd comment ends.
        if "<" in data:
            self._refuse("A comment must not hold markup.")

    def unknown_decl(self, data: str) -> None:
        self._refuse("Declarations and processing instructions are not allowed.")

    handle_pi = unknown_decl

    def _attribute(self, name: str, value: str) -> None:
        found: Iterable[Refusal] = ()
        if name.startswith(("aria-", "data-")) or name in _TEXT_ATTRIBUTES:
            return
        if name not in SKETCH_ATTRIBUTES:
            self._refuse(f"The attribute {quote(name)} is not allowed.")
        elif name == "href" and not value.strip().startswith("#"):
            found = [("unsafe-url", f"A link in a sketch can only be an #anchor, and not {quote(value)}.")]
        elif name in ("src", "poster"):
            found = self._policy.loading(value)
        elif name == "srcset":
            urls = [word for word in source_set(value) if not re.fullmatch(r"[\d.]+[wx]", word)]
            found = [refusal for url in urls for refusal in self._policy.loading(url)]
        elif "(" in value or name == "style":
            found = self._policy.css(value)
        self.refusals |= dict.fromkeys(found)

    def _refuse(self, reason: str) -> None:
        self.refusals["unsafe-html", reason] = None


def html_refusals(html: str, policy: UrlPolicy) -> list[Refusal]:
    """Checks the text as it is written, and then the tree that an HTML5 parser builds from it."""
    checker = _HtmlChecker(policy)
    checker.scan(html)
    if not checker.refusals:
        # Set to keep everything, nh3 only rewrites the text into the plain form of what a browser would see.
        rebuilt = nh3.clean(
            html,
            tags={name.lower() for name in _TAG_NAME.findall(html)},
            clean_content_tags=set(),
            generic_attribute_prefixes={""},
            url_schemes=_URL_SCHEMES,
            link_rel=None,
        )
        checker.scan(rebuilt)
    return list(checker.refusals)


def css_refusals(css: str, policy: UrlPolicy) -> list[Refusal]:
    found = list(dict.fromkeys(policy.css(css)))
    if "</style" in css.lower():
        found.append(("unsafe-css", '"</style" would end the stylesheet.'))
    return found
