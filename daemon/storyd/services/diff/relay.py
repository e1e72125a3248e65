"""Answers the few requests of a photographed page that its Storybook cannot. All others go straight there."""

import asyncio
import base64
import contextlib
import mimetypes
import os
import re
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import orjson
from playwright.async_api import CDPSession, Error

import storyd
from storyd.analysis.schema import InvalidData, structure
from storyd.services.diff.takes import Stage
from storyd.services.index.service import story_index
from storyd.services.mockup.vite_imports import PackageImport, importing_module, vite_url
from storyd.workspace import disk
from storyd.workspace.caller import Caller
from storyd.workspace.packages import package_folder
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot
from storyd_shared import filepath
from storyd_shared.errors import StorydError

SCRIPTS = Path(storyd.__file__).with_name("adapters") / "web" / "in_frame"

_SCRIPT_PATH = re.compile(r"/__storyd/((?:\w+/)?[\w-]+\.js)")
# The packages of a commit's copy lie outside its folder, so its bundler refuses their assets and this script.
_MOCKER = "/vite-inject-mocker-entry.js"
# One story file with a syntax error makes Storybook refuse both of these, which would cost every story.
_INDEX, _IMPORTERS = "/index.json", "/builder-vite/storybook-stories.js"
_ASSETS = ("Font", "Image", "Media")
_PATTERNS = [
    {"urlPattern": f"*{_MOCKER}"},
    *({"urlPattern": f"*{path}*", "requestStage": "Response"} for path in (_INDEX, _IMPORTERS)),
    {"urlPattern": "*/__storyd/*"},
    *({"urlPattern": f"*{part}*", "resourceType": kind} for part in ("/@fs/", "/node_modules/") for kind in _ASSETS),
]


def _origin(url: str) -> str:
    return urlsplit(url).netloc


def _import_address(stage: Stage, body: str) -> bytes:
    try:
        wanted = structure(orjson.loads(body), PackageImport)
        return orjson.dumps({"url": importing_module(stage.workspace, wanted, Caller())})
    except (StorydError, InvalidData, ValueError) as error:
        return orjson.dumps({"error": {"message": str(error)}})


def _from_own_index(snapshot: Snapshot, path: str) -> tuple[bytes, str] | None:
    index = story_index(snapshot)
    if not path.endswith(_IMPORTERS):
        return (orjson.dumps(index.as_json()), "application/json") if path == _INDEX else None
    files = {entry.import_path: disk.resolved(snapshot.root, entry.import_path) for entry in index.entries.values()}
    urls = orjson.dumps({name: quote(vite_url(config_dir(snapshot), file), "/@:") for name, file in files.items()})
    return b"const urls = %s;\nexport const importFn = (path) => import(urls[path]);" % urls, "text/javascript"


def _borrowed_file(stage: Stage, path: str) -> str | None:
    """Vite's address holds a file's whole path. webpack's has lost the start of it."""
    named = filepath.normpath(re.sub(r"^/@fs(/(?=\w:))?|^/static/media", "", path))
    for folder in stage.borrowed:
        if named.startswith(f"{folder}/"):
            return named
    start, modules, rest = named.partition("/node_modules/")
    files = (f"{folder}/{rest}" for folder in stage.borrowed if modules and folder.endswith(f"{start}/node_modules"))
    return next(filter(os.path.isfile, files), None)


def _answer(stage: Stage, path: str, body: str, status: int | None) -> tuple[bytes, str] | None:
    """Gives a body and its type, or None for what Storybook should answer."""
    if status is not None:
        is_refused = status >= HTTPStatus.BAD_REQUEST
        return stage.workspace.read(partial(_from_own_index, path=path), Caller()) if is_refused else None
    if path == "/__storyd/imports":
        return _import_address(stage, body), "application/json"
    with contextlib.suppress(OSError, ValueError):
        if script := _SCRIPT_PATH.fullmatch(path):
            return (SCRIPTS / script[1]).read_bytes(), "text/javascript"
        if path == _MOCKER and stage.borrowed:
            home = stage.workspace.read(lambda snapshot: package_folder(snapshot, snapshot.root, "storybook"), Caller())
            return Path(f"{home}/dist/mocking-utils/mocker-runtime.js").read_bytes(), "text/javascript"
        if file := _borrowed_file(stage, path):
            return Path(file).read_bytes(), mimetypes.guess_type(file)[0] or "application/octet-stream"
    return None


class Relay:
    """It listens to the whole browser, since a project's service worker may fetch in its page's place."""

    def __init__(self, session: CDPSession) -> None:
        self._session = session
        self._stages: dict[str, Stage] = {}

    async def start(self) -> None:
        self._session.on("Fetch.requestPaused", self._on_request)
        await self._session.send("Fetch.enable", {"patterns": _PATTERNS})

    def serve(self, stage: Stage) -> None:
        self._stages[_origin(stage.url)] = stage

    def forget(self, stage: Stage) -> None:
        self._stages.pop(_origin(stage.url), None)

    async def _on_request(self, paused: dict[str, Any]) -> None:
        request, named = paused["request"], {"requestId": paused["requestId"]}
        stage, path = self._stages.get(_origin(request["url"])), unquote(urlsplit(request["url"]).path)
        answer = None
        if stage is not None:
            body, status = request.get("postData", ""), paused.get("responseStatusCode")
            with contextlib.suppress(StorydError):
                answer = await asyncio.to_thread(_answer, stage, path, body, status)
        # The page may have gone meanwhile.
        with contextlib.suppress(Error):
            if answer is None:
                await self._session.send("Fetch.continueRequest", named)
                return
            body, kind = answer
            reply = {"responseCode": 200, "responseHeaders": [{"name": "Content-Type", "value": kind}]}
            await self._session.send("Fetch.fulfillRequest", named | reply | {"body": base64.b64encode(body).decode()})
