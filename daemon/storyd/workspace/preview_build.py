"""A production build of the project's Storybook preview, with one story file in it."""

import json
import os
import posixpath
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from attrs import frozen

from storyd.workspace.atomic import scratch_folder
from storyd.workspace.caller import Caller
from storyd.workspace.child import run_child
from storyd.workspace.environment import server_environment
from storyd.workspace.storybook_lock import NewLock
from storyd.workspace.tethered import without_colour
from storyd_shared.errors import StorydError

_SCRIPT = Path(__file__).with_name("build_preview.mjs")
_SECONDS = 900
_LAST_LINES = 20


@frozen
class BuildRequest:
    """`story_source` is JavaScript. The build's process gets `environment`, and its result only `kept_variables`."""

    root: str
    config_dir: str
    story_source: str
    environment: Mapping[str, str]
    kept_variables: tuple[str, ...]


@frozen
class BuiltPreview:
    """Both by their path from the page: what the bundler made, and where the project's static files are."""

    files: dict[str, bytes]
    static_files: dict[str, Path]


def build_preview(request: BuildRequest, caller: Caller) -> BuiltPreview:
    # The story file must be in the project, for its imports to resolve.
    with tempfile.TemporaryDirectory(prefix="share-", dir=scratch_folder(request.root)) as inside:
        story_file = Path(inside, "blocks.stories.js")
        story_file.write_text(request.story_source, encoding="utf-8")
        with tempfile.TemporaryDirectory(prefix="storyd-") as outside:
            return _build(request, story_file, Path(outside), caller)


def _build(request: BuildRequest, story_file: Path, folder: Path, caller: Caller) -> BuiltPreview:
    output, static_list, question = folder / "built", folder / "static.jsonl", folder / "request.json"
    asked = {
        "configDir": request.config_dir,
        "storyFile": story_file.as_posix(),
        "outputDir": output.as_posix(),
        "staticList": static_list.as_posix(),
        "variables": request.kept_variables,
    }
    question.write_text(json.dumps(asked), encoding="utf-8")
    static_list.touch()
    environment = {**server_environment(), **request.environment, "NODE_ENV": "production", "STORYBOOK": "true"}
    command = ["node", str(_SCRIPT), str(question)]
    new_lock = NewLock(request.config_dir)
    try:
        result = run_child(command, caller, cwd=request.root, seconds=_SECONDS, env=environment)
    finally:
        new_lock.remove()
    if result.returncode != 0:
        lines = without_colour((result.stdout + result.stderr).decode(errors="replace")).splitlines()
        said = [line for line in lines if line.strip(" │|") and not line.strip(" │|").startswith("at ")]
        message = "Storybook could not build the mockup's components. It said:"
        raise StorydError("storybook-failed", "\n".join([message, *said[-_LAST_LINES:]]))
    static_files = {}
    for line in static_list.read_text(encoding="utf-8").splitlines():
        source, target = json.loads(line)
        for name, path in _files_in(Path(source)):
            static_files[posixpath.normpath(f"/{target.strip('/')}/{name}").lstrip("/") or path.name] = path
    return BuiltPreview({name: path.read_bytes() for name, path in _files_in(output)}, static_files)


def _files_in(top: Path) -> Iterator[tuple[str, Path]]:
    """Gives each file with its path from `top`, which may itself be one. Hidden ones are left out."""
    if top.is_file():
        yield "", top
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(folder, name) for name in names if not name.startswith(".")):
            if path.is_file():
                yield path.relative_to(top).as_posix(), path
