"""The MCP server that both transports run. What differs between clients comes with each request, as a Peer."""

import asyncio
import itertools
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import mcp_types as types
from attrs import evolve, frozen
from mcp.server.connection import Connection
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler
from mcp.shared.exceptions import MCPError
from mcp.shared.subscriptions import ResourceUpdated, ServerEvent, event_matches, event_to_notification
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from storyd.adapters.faults import in_worker
from storyd.adapters.mcp import resources
from storyd.adapters.mcp.calls import RECORD_TYPE, call_tool
from storyd.adapters.mcp.offer import Offer
from storyd.adapters.mcp.watch import LIST_EVENTS, Watch
from storyd.toolsets.budget import fit
from storyd.toolsets.declare import Client
from storyd.toolsets.host import Host, NoSuchTool
from storyd.toolsets.stats import NEW_CLIENT_EVENT
from storyd.toolsets.stories.skills import written_skills
from storyd.workspace.caller import Caller
from storyd_shared import __version__
from storyd_shared.errors import StorydError

T = TypeVar("T")

Request = ServerRequestContext[Any]

_LONGEST_NAME = 100
_LONGEST_URI = 500
_MOST_COMPLETIONS = 100
_ALL_OF_A_PROMPT = "`storyd skills` prints all of it."
_MOST_CLIENTS_REMEMBERED = 1000
_RESOURCE_NOT_FOUND_BEFORE_2026 = -32002


@frozen
class Peer:
    """`resumed` holds the subscriptions of a client that an earlier daemon served, and is None for a new one."""

    client: Client
    is_tracked: bool = True
    resumed: tuple[str, ...] | None = None


def _connection(ctx: Request) -> Connection:
    """The SDK offers state and teardown for each session, but gives a low-level handler no public way to them."""
    return ctx.session._connection


def _is_modern(ctx: Request) -> bool:
    return ctx.protocol_version in MODERN_PROTOCOL_VERSIONS


def _identity(params: types.InitializeRequestParams | None) -> dict[str, Any]:
    if params is None:
        return {}
    name, version = params.client_info.name, params.client_info.version
    return {"clientInfo": {"name": name[:_LONGEST_NAME], "version": version[:_LONGEST_NAME]}}


class StorydServer(Server[Any]):
    def __init__(self, host: Host, peer_of: Callable[[Request], Peer]) -> None:
        super().__init__(
            "storyd",
            version=__version__,
            # No tool maps an input to a header, and the SDK would list all tools on each call to find that out.
            get_tool_input_schema=lambda name: None,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_resources=self._list_resources,
            on_list_resource_templates=self._list_templates,
            on_read_resource=self._read_resource,
            on_subscribe_resource=self._subscribe,
            on_unsubscribe_resource=self._unsubscribe,
            on_subscriptions_listen=self._listen,
            on_list_prompts=self._list_prompts,
            on_get_prompt=self._get_prompt,
            on_completion=self._complete,
        )
        self.add_request_handler("logging/setLevel", types.SetLevelRequestParams, self._set_log_level)
        # This takes the place of the SDK's tracing.
        self.middleware = [self._around]
        self._host = host
        self._peer_of = peer_of
        self._greeted: set[str] = set()
        # By session id. The HTTP transport runs each while its client has a stream on which to be told.
        self.watches: dict[str, Watch] = {}

    def create_initialization_options(self, *args: Any, **kwargs: Any) -> InitializationOptions:
        changes = NotificationOptions(prompts_changed=True, resources_changed=True, tools_changed=True)
        return super().create_initialization_options(changes)

    async def _around(self, ctx: Request, call_next: CallNext) -> HandlerResult:
        try:
            if _is_modern(ctx):
                await self._greet_if_new(ctx)
            result = await call_next(ctx)
            if ctx.method == "initialize":
                await self._begin_session(ctx)
            if ctx.method in ("initialize", "server/discover") and isinstance(result, dict):
                result["instructions"] = await self._ask(ctx, Offer.instructions)
        except StorydError as error:
            raise MCPError(types.INTERNAL_ERROR, error.message, {"code": error.code}) from None
        return result

    async def _ask(self, ctx: Request, question: Callable[[Offer], T]) -> T:
        client = evolve(self._peer_of(ctx).client, caller=Caller())
        return await in_worker(lambda: question(Offer.to(self._host, client)), client.caller)

    async def _greet(self, ctx: Request, params: types.InitializeRequestParams | None) -> None:
        peer = self._peer_of(ctx)
        if peer.is_tracked and peer.resumed is None:
            fields = {"event": NEW_CLIENT_EVENT} | _identity(params)
            await in_worker(partial(self._host.telemetry.record, RECORD_TYPE, fields), Caller())

    async def _greet_if_new(self, ctx: Request) -> None:
        """With no handshake to go by, a client is new if its name is, or if it asks over HTTP what the server is."""
        identity = str(_identity(ctx.session.client_params))
        if (ctx.method == "server/discover" and ctx.request is not None) or identity not in self._greeted:
            if len(self._greeted) >= _MOST_CLIENTS_REMEMBERED:
                self._greeted.clear()
            self._greeted.add(identity)
            await self._greet(ctx, ctx.session.client_params)

    async def _begin_session(self, ctx: Request) -> None:
        peer, connection = self._peer_of(ctx), _connection(ctx)
        if "watch" in connection.state:
            return

        async def send(event: ServerEvent) -> None:
            notification = event_to_notification(event, {})
            await connection.notify(
                notification.method, {"uri": event.uri} if isinstance(event, ResourceUpdated) else None
            )

        watch = connection.state["watch"] = Watch(self._host, peer.client, send, with_docs=False)
        connection.exit_stack.callback(watch.stop)
        await watch.follow(*LIST_EVENTS)
        if connection.session_id is None:
            watch.start(missed=[] if peer.resumed is None else [*LIST_EVENTS, *map(ResourceUpdated, peer.resumed)])
        else:
            self.watches[connection.session_id] = watch
            connection.exit_stack.callback(self.watches.pop, connection.session_id)
        await self._greet(ctx, types.InitializeRequestParams.model_validate(ctx.params))

    async def _list_tools(self, ctx: Request, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=await self._ask(ctx, Offer.declarations))

    async def _call_tool(self, ctx: Request, params: types.CallToolRequestParams) -> types.CallToolResult:
        peer, loop, steps = self._peer_of(ctx), asyncio.get_running_loop(), itertools.count(1)

        def report(message: str) -> None:
            # The SDK sends nothing unless the request carried a progress token.
            asyncio.run_coroutine_threadsafe(ctx.session.report_progress(next(steps), None, message), loop)

        client = evolve(peer.client, caller=Caller(report=report))
        identity = _identity(ctx.session.client_params) if peer.is_tracked else None
        call = partial(call_tool, self._host, params.name, params.arguments or {}, client, identity)
        try:
            return await in_worker(call, client.caller)
        except NoSuchTool as error:
            raise MCPError(types.INVALID_PARAMS, error.message, {"code": error.code}) from None

    async def _list_resources(self, ctx: Request, params: object) -> types.ListResourcesResult:
        if watch := _connection(ctx).state.get("watch"):
            await watch.follow_docs_in_list()
        return types.ListResourcesResult(resources=await self._ask(ctx, resources.listed))

    async def _list_templates(self, ctx: Request, params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=await self._ask(ctx, resources.templates))

    async def _read_resource(self, ctx: Request, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        try:
            return types.ReadResourceResult(contents=[await self._ask(ctx, partial(resources.read, uri=params.uri))])
        except StorydError as error:
            if error.code not in resources.NOT_FOUND:
                raise
            code = types.INVALID_PARAMS if _is_modern(ctx) else _RESOURCE_NOT_FOUND_BEFORE_2026
            raise MCPError(code, error.message, {"code": error.code, "uri": params.uri[:_LONGEST_URI]}) from None

    async def _subscribe(self, ctx: Request, params: types.SubscribeRequestParams) -> types.EmptyResult:
        """What does not exist yet may be followed too, as a mockup that is about to be written."""
        watch = _connection(ctx).state.get("watch")
        if watch is None:
            raise MCPError(types.INVALID_REQUEST, "A subscription needs a session. Send `initialize` first.")
        await watch.follow(ResourceUpdated(params.uri))
        return types.EmptyResult()

    async def _unsubscribe(self, ctx: Request, params: types.UnsubscribeRequestParams) -> types.EmptyResult:
        if watch := _connection(ctx).state.get("watch"):
            watch.forget(ResourceUpdated(params.uri))
        return types.EmptyResult()

    async def _listen(
        self, ctx: Request, params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        peer, bus, wanted = self._peer_of(ctx), InMemorySubscriptionBus(), params.notifications
        events = [event for event in LIST_EVENTS if event_matches(wanted, frozenset(), event)]
        events += map(ResourceUpdated, wanted.resource_subscriptions or ())
        watch = Watch(self._host, peer.client, bus.publish, with_docs=True)
        await watch.follow(*events)
        watch.start(missed=[] if peer.resumed is None else events)
        try:
            return await ListenHandler(bus)(ctx, params)
        finally:
            watch.stop()

    async def _skills(self, ctx: Request) -> dict[Any, dict[str, str]]:
        return await self._ask(ctx, lambda offer: written_skills(offer.ctx, "mcp"))

    async def _list_prompts(self, ctx: Request, params: object) -> types.ListPromptsResult:
        prompts = []
        # A broken config must not end a client's start-up.
        with suppress(StorydError):
            for id, skill in (await self._skills(ctx)).items():
                description = f"{skill['title']}: guidance fitted to this project."
                prompts.append(types.Prompt(name=id, title=skill["title"], description=description))
        return types.ListPromptsResult(prompts=prompts)

    async def _get_prompt(self, ctx: Request, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        skills = await self._skills(ctx)
        if params.name not in skills:
            message = f"There is no prompt {params.name[:_LONGEST_NAME]}. There are: {', '.join(skills)}."
            raise MCPError(types.INVALID_PARAMS, message)
        text = types.TextContent(type="text", text=fit(skills[params.name]["markdown"], _ALL_OF_A_PROMPT))
        messages = [types.PromptMessage(role="user", content=text)]
        return types.GetPromptResult(description=skills[params.name]["title"], messages=messages)

    async def _complete(self, ctx: Request, params: types.CompleteRequestParams) -> types.CompleteResult:
        ids: list[str] = []
        if isinstance(params.ref, types.ResourceTemplateReference):
            ids = await self._ask(
                ctx, partial(resources.completions, template=params.ref.uri, typed=params.argument.value)
            )
        shown = ids[:_MOST_COMPLETIONS]
        return types.CompleteResult(completion=types.Completion(values=shown, total=len(ids), has_more=shown != ids))

    async def _set_log_level(self, ctx: Request, params: object) -> types.EmptyResult:
        """Some clients set one unasked. storyd's log is a file, so no level sends them anything."""
        return types.EmptyResult()
