"""Where the repository uses a token. Each is looked for when it is asked about, since a text search is quick."""

from attrs import frozen

from storyd.analysis.diagnostics import Lines, Position
from storyd.analysis.tokens.model import Token
from storyd.analysis.usage.model import FileKind
from storyd.analysis.usage.tokens import TokenPattern, token_pattern, token_places
from storyd.services.code.files import file_kind, repository_files
from storyd.services.mockup.files import file_path, mockup_names
from storyd.services.tokens.service import token_catalog
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query


@frozen
class TokenUsage:
    path: str
    kind: FileKind
    position: Position
    written: str


def token_usages(snapshot: Snapshot, token: Token) -> list[TokenUsage]:
    pattern = token_pattern(token)
    needles = [needle.encode() for needle in pattern.needles]
    specs = [file_path(snapshot, name) for name in mockup_names(snapshot)]
    usages = []
    for path in (*repository_files(snapshot), *specs):
        content = disk.bytes_or_empty(snapshot, path)
        if any(needle in content for needle in needles):
            kind = FileKind.MOCKUP if path in specs else file_kind(snapshot, path)
            usages += [TokenUsage(path, kind, *place) for place in _in_file(snapshot, path, token.name, pattern)]
    return usages


@query
def _in_file(snapshot: Snapshot, path: str, name: str, pattern: TokenPattern) -> tuple[tuple[Position, str], ...]:
    def is_its_class(written: str) -> bool:
        token = token_catalog(snapshot).of_class(written)
        return token is not None and token.name == name

    text = disk.text_or_empty(snapshot, path)
    places = token_places(path, text, pattern, is_its_class)
    lines = Lines(text if places else "")
    return tuple((lines.position(offset), written) for offset, written in places)
