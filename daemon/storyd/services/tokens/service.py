"""All of a project's tokens, as one catalog."""

import re
from itertools import filterfalse

from attrs import evolve

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.tokens.built_names import with_built_names
from storyd.analysis.tokens.catalog import TokenCatalog, build_catalog
from storyd.analysis.tokens.model import TokenReading
from storyd.analysis.tokens.token_files import is_from_token_file, is_resolver, read_resolver, read_token_file
from storyd.analysis.tokens.trees import ThemeTree, json_tree
from storyd.services.tokens.files import token_files
from storyd.services.tokens.styles import style_tokens
from storyd.services.tokens.themes import theme_readings
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query

_DTCG = re.compile(rb'"(?:\$value|resolutionOrder)"')
_STYLE_DICTIONARY = re.compile(rb'"value"\s*:')
# Much JSON has a `value`, so Style Dictionary's older format is read only where tokens are usually kept.
_TOKEN_PLACE = re.compile(r"(?:tokens?|properties)(?:/[^/]+){0,3}\.jsonc?$|\.tokens$", re.I)


@query
def token_catalog(snapshot: Snapshot) -> TokenCatalog:
    styles = style_tokens(snapshot)
    readings = (*_data_readings(snapshot), *theme_readings(snapshot))
    found = [item for reading in readings for item in reading.definitions]
    definitions = list(styles.reading.definitions)
    if sources := list(filter(is_from_token_file, found)):
        definitions = with_built_names(sources, definitions, styles.mentions)
    definitions += filterfalse(is_from_token_file, found)
    problems = (problem for reading in (styles.reading, *readings) for problem in reading.problems)
    return build_catalog(definitions, problems, styles.reading.variables)


def _data_readings(snapshot: Snapshot) -> list[TokenReading]:
    readings = {path: _token_file(snapshot, path) for path in token_files(snapshot).data}
    resolved = {path for reading in readings.values() for path in reading.files}
    # A file that a resolver has put into a mode adds only what is wrong with it.
    return [evolve(reading, definitions=()) if path in resolved else reading for path, reading in readings.items()]


@query
def _token_file(snapshot: Snapshot, path: str) -> TokenReading:
    is_in_place = bool(_TOKEN_PLACE.search(path))
    try:
        content = disk.read_bytes(snapshot, path) if is_in_place else disk.bytes_or_empty(snapshot, path)
        if not _DTCG.search(content or b"") and not (is_in_place and _may_hold_values(content or b"")):
            return TokenReading()
        document = json_tree(path, disk.read_text(snapshot, path) or "")
        return (
            _resolved(snapshot, document) if is_resolver(document) else TokenReading(tuple(read_token_file(document)))
        )
    except SourceError as error:
        return TokenReading(problems=(evolve(error.diagnostic(path), severity="warning"),))


def _resolved(snapshot: Snapshot, document: ThemeTree) -> TokenReading:
    files = []

    def load(source: str) -> ThemeTree | None:
        files.append(source)
        return _document(snapshot, source)

    reading = read_resolver(document, load)
    return evolve(reading, files=tuple(dict.fromkeys(files)))


def _may_hold_values(content: bytes) -> bool:
    """An empty file, and one in another encoding, are read too, so that they get named."""
    return bool(_STYLE_DICTIONARY.search(content)) or b"\0" in content or not content


@query
def _document(snapshot: Snapshot, path: str) -> ThemeTree | None:
    try:
        return json_tree(path, disk.read_text(snapshot, path) or "")
    except SourceError:
        return None
