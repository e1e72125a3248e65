"""Makes a mockup into files that any static host can serve."""

import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from attrs import frozen

from storyd.analysis.share.addresses import StaticFiles
from storyd.analysis.share.privacy import Scrubber
from storyd.analysis.spec.annotations import Note
from storyd.services.mockup import files
from storyd.services.mockup.drawing import Drawing
from storyd.services.mockup.policy import loading_policy
from storyd.services.share.blocks import blocks_of
from storyd.services.share.preview import preview_files
from storyd.workspace.caller import Caller
from storyd.workspace.launching import storybook_launch
from storyd.workspace.preview_build import BuildRequest, build_preview
from storyd.workspace.settings import config_dir
from storyd.workspace.snapshot import Snapshot
from storyd.workspace.variables import assigned_variables, project_variables
from storyd.workspace.workspace import Workspace
from storyd_shared import system
from storyd_shared.errors import StorydError
from storyd_shared.output import write_output
from storyd_shared.real_paths import real_path

PAGE, _PREVIEW = "index.html", "preview"
# Without it, GitHub Pages leaves out files whose names start with an underscore.
_NO_JEKYLL = ".nojekyll"

_MARK = b'<meta name="generator" content="storyd shared">'
_SHOWN_OF_A_NOTE = (
    "id",
    "anchor",
    "offset",
    "context",
    "text",
    "status",
    "author",
    "createdAt",
    "replies",
    "page",
    "path",
)


@frozen
class Sharing:
    """What to share. The built code may hold the `variables` that are named, and no others."""

    name: str
    drawing: Drawing
    notes: list[Note]
    variables: tuple[str, ...]


@frozen
class Copy:
    """Its files by their paths, and the variables whose values were found in them and taken out."""

    files: dict[str, bytes]
    secrets: list[str]


def check_folder(folder: str) -> None:
    """Refuses a folder in which a copy would replace anything but an earlier copy."""
    page = Path(folder, PAGE)
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise StorydError("input-invalid", f"{folder} is not a folder. Give -o another.")
    if not (page.is_file() and _MARK in page.read_bytes()):
        for path in (page, Path(folder, _PREVIEW)):
            if os.path.lexists(path):
                message = f"{path.as_posix()} is not from an earlier `storyd share`, so it is not replaced."
                raise StorydError("input-invalid", f"{message} Give -o another folder.")


def make_copy(workspace: Workspace, sharing: Sharing, make_page: Callable[[object], str], caller: Caller) -> Copy:
    """Runs the project's Storybook. `make_page` gives the visitor's page for its data."""
    if not caller.trusted:
        raise StorydError("workspace-untrusted", "Sharing builds the project's code, which is not trusted.")
    drawing = sharing.drawing
    blocks = workspace.read(lambda snapshot: blocks_of(snapshot, drawing), caller)
    request = workspace.read(lambda snapshot: _request(snapshot, blocks.source, sharing.variables), caller)
    caller.report("Building the mockup's components")
    built = build_preview(request, caller)

    known = [*workspace.read(assigned_variables, caller), *request.environment.items()]
    folders = [workspace.root, real_path(workspace.root), Path.home().as_posix(), os.path.dirname(workspace.root)]
    scrubber = Scrubber((item for item in known if item[0] not in sharing.variables), folders)
    static = StaticFiles(built.static_files.keys() - built.files.keys())
    spec = {key: value for key, value in files.parse_bytes(drawing.content).value.items() if key != "$schema"}
    data = {
        "name": sharing.name,
        "title": drawing.title,
        "digest": drawing.digest,
        "spec": spec,
        "pages": json.loads(static.relocated(json.dumps(drawing.pages, ensure_ascii=False), is_data=True)),
        "components": blocks.ways,
        "annotations": [
            {key: value for key, value in note.items() if key in _SHOWN_OF_A_NOTE} for note in sharing.notes
        ],
    }
    preview = preview_files(built, blocks, workspace.read(loading_policy, caller), static, scrubber)
    made = {PAGE: scrubber.scrubbed(make_page(data)).encode(), _NO_JEKYLL: b""}
    return Copy(made | {f"{_PREVIEW}/{name}": content for name, content in preview.items()}, sorted(scrubber.found))


def _request(snapshot: Snapshot, source: str, variables: tuple[str, ...]) -> BuildRequest:
    if storybook_launch(snapshot) is None:
        raise StorydError("storybook-missing", "Sharing needs the project's Storybook. Install its packages first.")
    return BuildRequest(snapshot.root, config_dir(snapshot), source, project_variables(snapshot), variables)


def write_copy(copy: Copy, folder: str) -> None:
    """Replaces the folder's earlier copy, if it has one, and leaves its other files alone."""
    check_folder(folder)
    # All is written first, so that a full disk does not cost the earlier copy.
    staged = f"{folder}/.storyd-share"
    shutil.rmtree(staged, ignore_errors=True)
    try:
        for name, content in copy.files.items():
            write_output(f"{staged}/{name}", content)
        shutil.rmtree(Path(folder, _PREVIEW), ignore_errors=True)
        for name in (PAGE, _NO_JEKYLL, _PREVIEW):
            system.replace(f"{staged}/{name}", f"{folder}/{name}")
    except OSError as error:
        raise StorydError("write-failed", f"{folder} cannot be written: {error.strerror}.") from None
    finally:
        shutil.rmtree(staged, ignore_errors=True)
