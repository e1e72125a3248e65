"""The "before" side: a Storybook on a copy of a commit, and the takes of it that the cache keeps."""

import contextlib
import threading
from collections.abc import Iterable

import cattrs
import orjson
from attrs import frozen

from storyd.analysis.diff.model import Request
from storyd.services.diff.pictures import is_kept, picture_path
from storyd.services.diff.plan import Plan
from storyd.services.diff.subjects import orders_for
from storyd.services.diff.takes import Order, Stage, Take
from storyd.services.stories.service import StoriesService
from storyd.workspace import cache
from storyd.workspace.caller import Caller
from storyd.workspace.old_tree import old_workspace
from storyd.workspace.runnable_tree import RunnableTree
from storyd.workspace.workspace import Workspace
from storyd_shared.errors import StorydError

_converter = cattrs.Converter()
_converter.register_structure_hook_func(lambda kind: kind is object, lambda value, _: value)


@frozen
class TakeCache:
    """The takes of a commit, under the id by which each story or mockup was asked for."""

    plan: Plan
    request: Request
    browser: str

    def _key(self, id: str) -> str:
        plan, request = self.plan, self.request
        return ascii((plan.commit, plan.surroundings, self.browser, request.widths, request.globals, id))

    def load(self, id: str) -> list[Take] | None:
        saved = cache.load("takes", self._key(id))
        if saved is None:
            return None
        takes = _converter.structure(saved, list[Take])
        pictures = [take.picture for take in takes if take.picture]
        is_whole = all(picture.path == picture_path(picture.digest) and is_kept(picture.digest) for picture in pictures)
        return takes if is_whole else None

    def save(self, id: str, takes: list[Take]) -> None:
        """What failed or wavered may do better next time, so it is forgotten."""
        is_sound = not any(take.failure or take.is_unstable for take in takes)
        with contextlib.suppress(orjson.JSONEncodeError):
            cache.save("takes", self._key(id), _converter.unstructure(takes) if is_sound else None)


class OldStorybook:
    """It runs one commit at a time, since each costs a copy and a server."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        self._shows: tuple[str, str] | None = None
        self._tree: RunnableTree | None = None
        self.stories: StoriesService | None = None

    def prepare(self, plan: Plan, ids: Iterable[str], caller: Caller) -> tuple[Stage, list[Order]]:
        """Gives the orders for those ids that the commit has. With none, it starts no server."""
        with caller.holding(self._lock):
            if self._tree is None or self.stories is None or self._shows != (plan.commit, plan.surroundings):
                self._stop()
                self._tree = tree = RunnableTree()
                self._workspace.read(lambda snapshot: tree.fill(snapshot, plan.commit, plan.ignored), caller)
                old = self._workspace.read(lambda snapshot: old_workspace(snapshot, tree.top), caller)
                if old is None:
                    raise StorydError("storybook-missing", "The project's folder is not in that commit.")
                self.stories, self._shows = StoriesService(old), (plan.commit, plan.surroundings)
            old = self.stories.workspace
            orders = old.read(lambda snapshot: orders_for(snapshot, ids), caller)
            url = self.stories.storybook_url(caller, for_a_link=False) if orders else ""
            return Stage(url, old, is_for_comparing=True, borrowed=self._tree.borrowed), orders

    def stop(self) -> None:
        with self._lock:
            self._stop()

    def _stop(self) -> None:
        if self.stories is not None:
            self.stories.close()
        if self._tree is not None:
            self._tree.remove()
        self.stories = self._tree = self._shows = None
