"""The project as MCP resources. A client has only those of the toolsets that it is offered."""

from collections.abc import Callable
from contextlib import suppress
from urllib.parse import quote, unquote

import mcp_types as types
import orjson
from attrs import evolve, frozen

from storyd.adapters.mcp.offer import Offer
from storyd.services.docs.catalog import docs_pages, groups
from storyd.services.index.service import story_index
from storyd.services.mockup import files
from storyd.services.mockup.schema import spec_schema
from storyd.toolsets.budget import LEFT_OUT, MAX_MARKDOWN_BYTES, fit_data
from storyd.toolsets.declare import Context
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot, query
from storyd_shared.errors import StorydError

_VARIABLE = "{id}"
# Added to a URI, it asks for JSON as a tool's `json` input does, and so lifts the size limit.
_UNCUT = "?json=true"
_JSON, _MARKDOWN = "application/json", "text/markdown"

# The errors that mean that there is nothing at a URI.
NOT_FOUND = ("resource-unknown", "mockup-unknown", "mockup-name-invalid")


@frozen
class _Kind:
    """`uri` is a template if there is `members`, which gives the title of each by its id."""

    uri: str
    name: str
    description: str
    mime_type: str
    toolset: str | None
    read: Callable[[Context, str], str]
    members: Callable[[Snapshot], dict[str, str]] | None = None
    # False where a part would be mistaken for all.
    may_be_cut: bool = True

    def id_in(self, uri: str) -> str | None:
        head, variable, tail = self.uri.partition(_VARIABLE)
        if not variable:
            return "" if uri == head else None
        id = uri[len(head) : len(uri) - len(tail)]
        return unquote(id) if id and "/" not in id and uri == head + id + tail else None


@query
def _index_text(snapshot: Snapshot) -> str:
    return orjson.dumps(story_index(snapshot).as_json()).decode()


@query
def _schema_text(snapshot: Snapshot) -> str:
    return orjson.dumps(spec_schema(snapshot)).decode()


def _docs(ctx: Context, id: str) -> str:
    outcome = ctx.host.call("docs-show", {"id": id}, ctx.client)
    if not outcome.ok:
        raise StorydError("resource-unknown", outcome.markdown)
    return orjson.dumps(outcome.data).decode() if ctx.format == "json" else outcome.markdown


def _spec(ctx: Context, name: str) -> str:
    return disk.decode(ctx.read(lambda snapshot: files.existing_spec(snapshot, files.parse_name(name))))


def _tool_data(ctx: Context, tool: str, **arguments: str) -> str:
    return orjson.dumps(ctx.host.call(tool, arguments, ctx.client).data).decode()


@query
def _documented(snapshot: Snapshot) -> dict[str, str]:
    """From the index alone, which costs no reading of components."""
    pages = {page.id: page.title for page in docs_pages(snapshot) if "attached-mdx" not in page.tags}
    return {id: group.title for id, group in groups(snapshot).items()} | pages


def _mockups(snapshot: Snapshot) -> dict[str, str]:
    return {name: name for name in files.mockup_names(snapshot) if files.is_valid_name(name)}


_KINDS = (
    _Kind(
        "storyd://index",
        "index",
        "Every story and docs page, as Storybook's index.json.",
        _JSON,
        None,
        lambda ctx, _: ctx.read(_index_text),
    ),
    _Kind(
        "storyd://review",
        "review",
        "The review, with each verdict and comment.",
        _JSON,
        "review",
        lambda ctx, _: _tool_data(ctx, "review-show"),
    ),
    _Kind(
        "storyd://schema",
        "schema",
        "The JSON Schema of a mockup's spec, for this project's components.",
        "application/schema+json",
        "mockup",
        lambda ctx, _: ctx.read(_schema_text),
        may_be_cut=False,
    ),
    _Kind(
        "storyd://mockups/{id}/spec",
        "spec",
        "A mockup's spec, as it is on disk.",
        _JSON,
        "mockup",
        _spec,
        _mockups,
        may_be_cut=False,
    ),
    _Kind(
        "storyd://mockups/{id}/annotations",
        "annotations",
        "The notes on a mockup, each with its node.",
        _JSON,
        "mockup",
        lambda ctx, name: _tool_data(ctx, "mockup_annotations", mockup=name),
        _mockups,
    ),
    _Kind("storyd://docs/{id}", "docs", "A component's docs, or a docs page.", _MARKDOWN, "docs", _docs, _documented),
)


def _offered(offer: Offer) -> list[_Kind]:
    return [kind for kind in _KINDS if kind.toolset is None or offer.has(kind.toolset)]


def _members(offer: Offer, kind: _Kind) -> dict[str, str]:
    # A broken config must not end a client's start-up. It is told of that when it reads or calls.
    with suppress(StorydError):
        return {} if kind.members is None else offer.ctx.read(kind.members)
    return {}


def contents(offer: Offer, *, with_docs: bool = True) -> list[tuple[_Kind, dict[str, str]]]:
    """What the list is made from. Without docs, it needs no index."""
    return [(kind, _members(offer, kind)) for kind in _offered(offer) if with_docs or kind.toolset != "docs"]


def listed(offer: Offer) -> list[types.Resource]:
    resources = []
    for kind, members in contents(offer):
        about = {"description": kind.description, "mimeType": kind.mime_type}
        if kind.members is None:
            resources.append(about | {"uri": kind.uri, "name": kind.name})
        for id, title in members.items():
            uri = kind.uri.replace(_VARIABLE, quote(id, safe=""))
            resources.append(about | {"uri": uri, "name": f"{id} {kind.name}", "title": f"{title}: {kind.name}"})
    return [types.Resource.model_validate(resource) for resource in resources]


def templates(offer: Offer) -> list[types.ResourceTemplate]:
    return [
        types.ResourceTemplate(
            uri_template=kind.uri, name=kind.name, description=kind.description, mime_type=kind.mime_type
        )
        for kind in _offered(offer)
        if kind.members is not None
    ]


def completions(offer: Offer, template: str, typed: str) -> list[str]:
    ids = [id for kind in _offered(offer) if kind.uri == template for id in _members(offer, kind)]
    return [id for id in ids if typed.casefold() in id.casefold()]


def _locate(offer: Offer, uri: str) -> tuple[_Kind, str]:
    for kind in _offered(offer):
        if (id := kind.id_in(uri.removesuffix(_UNCUT))) is not None:
            return kind, id
    raise StorydError("resource-unknown", f"There is no resource {uri}. `resources/list` gives those that there are.")


def whole_text(offer: Offer, uri: str) -> str:
    """Gives a resource with no size limit."""
    kind, id = _locate(offer, uri)
    return kind.read(evolve(offer.ctx, client=evolve(offer.ctx.client, format="json")), id)


def read(offer: Offer, uri: str) -> types.TextResourceContents:
    kind, id = _locate(offer, uri)
    if uri.endswith(_UNCUT):
        mime_type = _JSON if kind.mime_type == _MARKDOWN else kind.mime_type
        return types.TextResourceContents(uri=uri, mime_type=mime_type, text=whole_text(offer, uri))
    text = kind.read(offer.ctx, id) if kind.mime_type == _MARKDOWN else _fitted(whole_text(offer, uri), kind, uri)
    return types.TextResourceContents(uri=uri, mime_type=kind.mime_type, text=text)


def _fitted(text: str, kind: _Kind, uri: str) -> str:
    if len(text.encode()) < MAX_MARKDOWN_BYTES:
        return text
    remedy = f"Read {uri}{_UNCUT} for all of it."
    if kind.may_be_cut:
        return orjson.dumps(fit_data(orjson.loads(text), remedy)).decode()
    return orjson.dumps({LEFT_OUT: f"It is over the limit of 40 kB, and a part would be of no use. {remedy}"}).decode()
