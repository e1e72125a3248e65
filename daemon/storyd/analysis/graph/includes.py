"""The files that a template, a GraphQL document or a shader includes. A bundler's plug-in follows these."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from storyd.analysis.graph.model import Request
from storyd.analysis.graph.requests import computed_request

_STRING = r"""(?:"[^"\n]*"|'[^'\n]*')"""
_STRINGS = re.compile(rf"{_STRING}|\[\s*{_STRING}(?:\s*,\s*{_STRING})*\s*,?\s*\]")
# What may follow a name and leave it whole: the end of the tag or the call, or a keyword such as `with`.
_AFTER_NAME = re.compile(r"\s*(?:[-~]?%\}|[,);#]|(?!if\b)[a-z]|$)")
_MOST_READ = 500


class _Syntax(NamedTuple):
    """`start` ends where the name of an included file begins. Without quotes, that name is its first group."""

    start: re.Pattern[str]
    comment: re.Pattern[str] | None = None


_GRAPHQL = _Syntax(re.compile(r"""^[ \t]*#\s*import\s+(?:[^"'\n]*?\bfrom\s*)?(?=["'])""", re.M))
_TAGS = _Syntax(
    re.compile(
        r"\{%[-~]?\s*(?:include|extends|embed|import|from|use|render)\s+(?!_self)|(?<![.\w])(?:include|source)\(\s*"
    ),
    comment=re.compile(r"\{#[\s\S]*?(?:#\}|\Z)"),
)
_HANDLEBARS = _Syntax(re.compile(r"""\{\{~?#?>\s*["']?([\w.-]*/[\w./-]+)"""))
_PUG = _Syntax(re.compile(r"^[ \t]*(?:include(?::[\w-]+)*|extends)[ \t]+(\S+)", re.M))
_EJS = _Syntax(re.compile(r"<%[-=_]?\s*(?:await\s+)?include\(\s*"))
_SHADER = _Syntax(re.compile(r"""^[ \t]*#include[ \t]+["']?([\w./-]+)""", re.M))

_SYNTAXES = {
    **dict.fromkeys((".graphql", ".gql"), _GRAPHQL),
    **dict.fromkeys((".twig", ".njk", ".nunjucks", ".liquid", ".jinja"), _TAGS),
    **dict.fromkeys((".hbs", ".handlebars"), _HANDLEBARS),
    **dict.fromkeys((".glsl", ".wgsl", ".vert", ".frag"), _SHADER),
    ".pug": _PUG,
    ".ejs": _EJS,
}
INCLUDING_EXTENSIONS = tuple(_SYNTAXES)


def include_requests(extension: str, text: str) -> tuple[Request, ...]:
    syntax = _SYNTAXES[extension]
    code = syntax.comment.sub("", text) if syntax.comment else text
    found = (request for match in syntax.start.finditer(code) for request in _requests(extension, code, match))
    return tuple(dict.fromkeys(found))


def _requests(extension: str, code: str, start: re.Match[str]) -> Iterator[Request]:
    names = list(start.groups()) or _quoted_names(code, start.end())
    if not names:
        yield computed_request(code[start.start() : start.end() + _MOST_READ].partition("\n")[0])
    for name in names:
        yield Request(name if posixpath.splitext(name)[1] else name + extension, "asset")


def _quoted_names(code: str, offset: int) -> list[str]:
    """The one name or the list of names at an offset. Empty if it is an expression."""
    rest = code[offset : offset + _MOST_READ]
    written = _STRINGS.match(rest)
    if written is None or not _AFTER_NAME.match(rest[written.end() :].partition("\n")[0]):
        return []
    return [quoted[1:-1] for quoted in re.findall(_STRING, written[0])]
