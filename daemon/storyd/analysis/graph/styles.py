"""The outline of a style sheet: CSS, Sass, Less or Stylus. One scanner serves all, as no parser knows every dialect."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from storyd.analysis.graph.fingerprint import digest
from storyd.analysis.graph.model import Fingerprint, Load, Outline, Request, Unit

STYLE_EXTENSIONS = (".css", ".scss", ".sass", ".less", ".styl", ".pcss", ".postcss")

_STRING = r""""(?:[^"\\\n]|\\[\s\S])*+"|'(?:[^'\\\n]|\\[\s\S])*+'"""
_VERBATIM = rf"""{_STRING}|url\([^'"()]*\)|\\."""
_BLOCK_COMMENT = r"/\*[\s\S]*?(?:\*/|\Z)"
_CSS_COMMENTS = re.compile(rf"({_VERBATIM})|{_BLOCK_COMMENT}")
_ALL_COMMENTS = re.compile(rf"({_VERBATIM})|{_BLOCK_COMMENT}|//[^\n]*")
_INSTRUCTION = re.compile(r"/\*[!\s]*(?:rtl:|autoprefixer|purgecss|postcss|cssmodules)")
_LAYOUT = re.compile(rf"({_VERBATIM})|[\s;]*(\}})\s*|\s*([{{;,>])\s*|([:(])\s+|\s+(\))|\s+")
_IMPORT = re.compile(
    rf"@(?:import|use|forward|require|reference|config|plugin)\b\s*(?:\([\w\s,]*\)\s*)?"
    rf"((?:(?:{_STRING})\s*,?\s*)+|(?!url\()[\w./~@-]+)"
    rf"|(?:\bfrom\s*|load-css\(\s*)({_STRING})"
)
_URL = re.compile(rf"""(@import\s+)?url\(\s*({_STRING}|[^'"()\s]+)\s*\)""")
_IMAGE_SET = re.compile(rf"(?:image-set\(|\dx\s*,)\s*({_STRING})")
_ELSEWHERE = re.compile(r"(?!pkg:)[a-z][a-z0-9+.-]*:|//|#|%23|$", re.I)
_INTERPOLATED = re.compile(r"[#@]\{|^\$|^@[\w-]+$")


def outline_style(extension: str, text: str) -> Outline:
    code = _without_comments(extension, text)
    if extension in (".sass", ".styl"):
        compact = "\n".join(line.rstrip() for line in code.split("\n") if line.strip())
    else:
        compact = _LAYOUT.sub(lambda match: _requoted(next(filter(None, match.groups()), " ")), code).strip()
    loads = tuple(Load(request, is_bare=True) for request in dict.fromkeys(_requests(code)))
    return Outline((Unit(is_effect=True, fingerprint=Fingerprint(digest(compact))),), loads, is_opaque=True)


def style_requests(extension: str, text: str) -> tuple[Request, ...]:
    may_have_some = re.search(r"@(?:import|use|forward|re|config|plugin)|url\(|from|load-css|image-set", text)
    return tuple(dict.fromkeys(_requests(_without_comments(extension, text)))) if may_have_some else ()


def _without_comments(extension: str, text: str) -> str:
    def replace(match: re.Match[str]) -> str:
        is_unclosed = match[0].startswith("/*") and not match[0].endswith("*/")
        return match[0] if match[1] or is_unclosed or _INSTRUCTION.match(match[0]) else ""

    return (_CSS_COMMENTS if extension == ".css" else _ALL_COMMENTS).sub(replace, text)


def _requoted(token: str) -> str:
    return f'"{token[1:-1]}"' if token[0] == "'" and '"' not in token else token


def _requests(code: str) -> Iterator[Request]:
    for listed, single in _IMPORT.findall(code):
        for specifier in re.findall(_STRING, listed or single) or [listed]:
            yield from _request(specifier.strip("\"'"), is_sheet=True)
    for is_import, address in _URL.findall(code):
        yield from _request(unquote(address.strip("\"'")), is_sheet=bool(is_import))
    for address in _IMAGE_SET.findall(code):
        yield from _request(unquote(address[1:-1]), is_sheet=False)


def _request(specifier: str, *, is_sheet: bool) -> Iterator[Request]:
    if _INTERPOLATED.search(specifier):
        yield Request(specifier, "computed")
    elif not _ELSEWHERE.match(specifier):
        yield Request(specifier, "style" if is_sheet else "asset")
