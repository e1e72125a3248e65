"""Completion. Its items are plain JSON, since a list has hundreds and cattrs would cost more than making them."""

import re
from functools import partial
from itertools import count
from typing import Any

from lsprotocol import types

from storyd.adapters.lsp.commands import ADD_REQUIRED_PROPS
from storyd.adapters.lsp.session import EditorSession
from storyd.adapters.lsp.view import View
from storyd.analysis.editing.draft import Edit
from storyd.analysis.editing.layout import BLANK_END, BLANK_START, without_blanks
from storyd.analysis.editing.offers import DEPRECATED, Offer
from storyd.services.editing.completion import Completions, completions
from storyd.services.editing.meaning import block_meaning

_ITEM = "text_document.completion.completion_item"
_FORMATS = f"{_ITEM}.documentation_format"
_KINDS = {
    "component": types.CompletionItemKind.Class.value,
    "story": types.CompletionItemKind.Constant.value,
    "tag": types.CompletionItemKind.Keyword.value,
    "key": types.CompletionItemKind.Property.value,
    "value": types.CompletionItemKind.Value.value,
    "reference": types.CompletionItemKind.Reference.value,
    "token": types.CompletionItemKind.Variable.value,
    "color": types.CompletionItemKind.Color.value,
    "template": types.CompletionItemKind.Snippet.value,
}
_NODE_KEYS = {_KINDS["component"]: "type", _KINDS["story"]: "story"}
_SPECIAL_IN_SNIPPETS = re.compile(r"[\\$}]")


def bind_completion(session: EditorSession) -> None:
    options = types.CompletionOptions(trigger_characters=['"', ":"], resolve_provider=True)
    session.answer_in_specs(types.TEXT_DOCUMENT_COMPLETION, partial(_complete, session), options)
    session.answer(types.COMPLETION_ITEM_RESOLVE, partial(_resolve, session))


def _complete(session: EditorSession, view: View, path: str, params: types.CompletionParams) -> dict[str, Any] | None:
    offset = view.offset(path, params.position)
    found = completions(view.files, path, offset)
    if found is None:
        return None
    writer = _ItemWriter(session, view, path, found, offset)
    return {"isIncomplete": found.is_partial, "items": [writer.item(offer) for offer in found.offers]}


def _resolve(session: EditorSession, view: View, item: types.CompletionItem) -> types.CompletionItem:
    key = _NODE_KEYS.get(item.kind or 0)
    if key and (meaning := block_meaning(view.files, key, item.label)):
        item.documentation = session.markup(meaning.markdown, _FORMATS)
    return item


def _snippet(text: str) -> str:
    numbers = count(1)
    escaped = _SPECIAL_IN_SNIPPETS.sub(r"\\\g<0>", text).replace(BLANK_END, "}")
    return re.sub(BLANK_START, lambda _: f"${{{next(numbers)}:", escaped)


class _ItemWriter:
    def __init__(self, session: EditorSession, view: View, path: str, found: Completions, offset: int) -> None:
        self._session = session
        self._view = view
        self._path = path
        self._found = found
        self._has_snippets = session.capability(f"{_ITEM}.snippet_support")
        self._has_tags = session.capability(f"{_ITEM}.tag_support")
        start, end = found.extent
        token = view.files.draft(path).text[start:end]
        self._is_in_quotes = token.startswith('"') and start < offset
        self._is_before_quote = self._is_in_quotes and token.endswith('"') and offset < end
        # A quote that is there stays where it can, since some editors replace nothing beyond the cursor.
        self._whole_token = view.json_range(path, found.extent)
        if self._is_in_quotes:
            self._after_quote = view.json_range(path, (start + 1, end))
        if self._is_before_quote:
            self._between_quotes = view.json_range(path, (start + 1, end - 1))
        node = {"root": view.snapshot.root, "uri": view.uri(path), "node": found.node}
        self._add_props = {"title": "Add the required props", "command": ADD_REQUIRED_PROPS, "arguments": [node]}

    def item(self, offer: Offer) -> dict[str, Any]:
        item: dict[str, Any] = {
            "label": offer.label,
            "kind": _KINDS[offer.kind],
            "sortText": f"{offer.rank}{offer.label}",
        }
        replaced, text = self._replacement(offer.text + self._found.suffix)
        if BLANK_START in text and self._has_snippets:
            text, item["insertTextFormat"] = _snippet(text), types.InsertTextFormat.Snippet.value
            # The text already has the document's indentation.
            item["insertTextMode"] = types.InsertTextMode.AsIs.value
        elif BLANK_START in text:
            text = without_blanks(text)
        item["textEdit"] = {"range": replaced, "newText": text}
        if self._is_in_quotes and replaced is self._whole_token:
            item["filterText"] = f'"{offer.label}'
        if offer.detail:
            item["detail"] = offer.detail
        if offer.markdown:
            item["documentation"] = self._session.markup(offer.markdown, _FORMATS)
        if offer.rank == DEPRECATED and self._has_tags:
            item["tags"] = [types.CompletionItemTag.Deprecated.value]
        if offer.more_edits or self._found.edits:
            item["additionalTextEdits"] = [self._edit(edit) for edit in (*self._found.edits, *offer.more_edits)]
        if offer.lacks_props:
            item["command"] = self._add_props
        return item

    def _replacement(self, text: str) -> tuple[dict[str, Any], str]:
        """Gives the range to replace and its new text, less the quotes that are already there."""
        if not (self._is_in_quotes and text.startswith('"')):
            return self._whole_token, text
        if self._is_before_quote and text.endswith('"'):
            return self._between_quotes, text[1:-1]
        return self._after_quote, text[1:]

    def _edit(self, edit: Edit) -> dict[str, Any]:
        return {
            "range": self._view.json_range(self._path, (edit.start, edit.end)),
            "newText": without_blanks(edit.text),
        }
