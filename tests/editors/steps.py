"""What a person does in an editor, in LSP. Positions are worked out here, apart from the code under test."""

import asyncio
import re

from lsprotocol import types
from pygls import uris

from editors.samples import SPEC

CURSOR = "‸"

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def _codec(editor):
    general = editor.client.capabilities.general
    return _CODECS[general.position_encodings[0] if general and general.position_encodings else "utf-16"]


def position_of(editor, text, offset):
    lines, (codec, unit) = re.split(r"\r\n|\n", text[:offset]), _codec(editor)
    return types.Position(len(lines) - 1, len(lines[-1].encode(codec)) // unit)


def offset_of(editor, text, position):
    lines, (codec, unit) = text.split("\n"), _codec(editor)
    before = lines[position.line].encode(codec)[: position.character * unit].decode(codec)
    return sum(len(line) + 1 for line in lines[: position.line]) + len(before)


def covered(editor, text, span):
    return text[offset_of(editor, text, span.start) : offset_of(editor, text, span.end)]


def applied(editor, text, edits):
    spans = [
        (offset_of(editor, text, edit.range.start), offset_of(editor, text, edit.range.end), edit) for edit in edits
    ]
    for start, end, edit in sorted(spans, key=lambda span: span[:2], reverse=True):
        text = text[:start] + edit.new_text + text[end:]
    return text


def edits_by_uri(edit):
    if edit.document_changes is not None:
        return {change.text_document.uri: change.edits for change in edit.document_changes}
    return dict(edit.changes)


def named(editor, path=SPEC):
    return types.TextDocumentIdentifier(editor.uri(path))


def show(editor, marked, path=SPEC):
    """Puts a text into the editor. Returns it without its CURSOR, and the params that name that place."""
    text = marked.replace(CURSOR, "")
    (editor.type if path in editor.versions else editor.open)(path, text)
    position = position_of(editor, text, max(marked.find(CURSOR), 0))
    return text, {"text_document": named(editor, path), "position": position}


def press(editor, text, old, new, path=SPEC):
    """Replaces the first `old` as editors do, by sending just that change."""
    start = text.index(old)
    span = types.Range(position_of(editor, text, start), position_of(editor, text, start + len(old)))
    editor.versions[path] += 1
    document = types.VersionedTextDocumentIdentifier(editor.versions[path], editor.uri(path))
    change = types.TextDocumentContentChangePartial(span, new)
    editor.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
    return text.replace(old, new, 1)


async def problems(editor, text, path=SPEC):
    """Opens a text afresh, and returns its diagnostics."""
    if editor.versions.pop(path, None):
        editor.close(path)
    editor.open(path, text)
    # Whatever was published for an earlier text comes before this reply.
    await editor.client.text_document_document_symbol_async(types.DocumentSymbolParams(named(editor, "none.json")))
    editor.client.diagnostics.pop(editor.uri(path), None)
    editor.type(path, text)
    return await editor.diagnostics(path, until=lambda found: True)


def text_at(editor, location, unsaved=None):
    """A location's file, from the project's root, and the text that it covers."""
    path = uris.to_fs_path(location.uri).removeprefix(f"{editor.project.root}/")
    text = unsaved if unsaved is not None and path == SPEC else (editor.project / path).read_text()
    return path, covered(editor, text, location.range)


def record(editor, method, reply=lambda params: None):
    """A queue of what the server sends under `method`."""
    received = asyncio.Queue()

    def receive(params):
        received.put_nowait(params)
        return reply(params)

    editor.client.protocol.fm.features[method] = receive
    return received
