"""Source and style files as an editor has them: their findings, and the tokens that they name."""

from collections.abc import Iterator
from typing import NamedTuple

from storyd.analysis.diagnostics import Lines, Span
from storyd.analysis.lint.declarations import file_styles
from storyd.analysis.lint.model import LintFinding
from storyd.analysis.lint.tokens import PREPROCESSED_READ, VARIABLE_READ
from storyd.analysis.tokens.catalog import TokenCatalog
from storyd.analysis.tokens.model import Token
from storyd.analysis.usage.model import Extent
from storyd.services.editing.files import has_code_tools
from storyd.services.lint.service import (
    LINTED_EXTENSIONS,
    file_findings,
    is_linted,
    spec_findings,
    text_findings,
    written_in,
)
from storyd.services.tokens.service import token_catalog
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot


class TokenMention(NamedTuple):
    span: Span
    token: Token


def _plain(text: str) -> str:
    return disk.decode(text.encode(errors="replace"))


def open_findings(snapshot: Snapshot, path: str, text: str) -> tuple[LintFinding, ...]:
    """Checks the text of a source file or a spec. Its spans do not count a BOM."""
    if not has_code_tools(snapshot) or not is_linted(snapshot, path):
        return ()
    plain = _plain(text)
    if plain == disk.text_or_empty(snapshot, path):
        return file_findings(snapshot, path).findings
    check = text_findings if path.endswith(LINTED_EXTENSIONS) else spec_findings
    return check(snapshot, path, plain).findings


def token_mentions(snapshot: Snapshot, path: str, text: str) -> list[TokenMention]:
    if not path.endswith(LINTED_EXTENSIONS) or not has_code_tools(snapshot):
        return []
    plain = _plain(text)
    lines = Lines(plain)
    found = _mentions(path, plain, token_catalog(snapshot))
    return [TokenMention(lines.span(*extent), token) for extent, token in found if token is not None]


def _mentions(path: str, text: str, catalog: TokenCatalog) -> Iterator[tuple[Extent, Token | None]]:
    if not catalog.tokens:
        return
    for read in VARIABLE_READ.finditer(text):
        yield Extent(*read.span(1)), catalog.of_variable(read[1])
    styles = file_styles(path, text, written_in(path, text))
    for declaration in styles.declarations:
        for read in PREPROCESSED_READ.finditer(declaration.value):
            yield declaration.extent(read), catalog.spellings.get(read[0])
    for written in styles.classes:
        yield written.extent, catalog.of_class(written.name)
