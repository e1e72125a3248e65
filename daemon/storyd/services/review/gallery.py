"""The pictures of the review on show, which are kept beside it. All of them can be drawn again."""

from collections.abc import Collection, Sequence
from pathlib import Path

import orjson
from attrs import Factory, evolve, frozen

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.diff.looks import PICTURE_NAME, Look, look_of, picture_paths
from storyd.analysis.diff.model import Comparison, Verdict
from storyd.analysis.schema import InvalidData, as_json, structure
from storyd.analysis.spec.document import digest_of
from storyd.services.index.service import index_errors
from storyd.services.stories.baseline import changes_since, forget_baselines, save_baseline
from storyd.workspace import disk
from storyd.workspace.atomic import replace_file
from storyd.workspace.snapshot import Snapshot, query

_RECORD = "gallery.json"


@frozen
class Drawing:
    """One story in each of its variants, of which there are none if it turns snapshots off.

    `pixels` is a digest of how it looks now, unless that varies. It `is_outdated` once its code has changed.
    """

    looks: list[Look]
    not_compared: list[str] = Factory(list)
    pixels: str | None = None
    is_outdated: bool = False

    @property
    def failure(self) -> str | None:
        return next((look.failure for look in self.looks if look.failure), None)

    @property
    def fault(self) -> str | None:
        """Says why it cannot be approved."""
        if self.failure:
            return f"it fails: {self.failure}"
        return "it draws nothing" if self.looks and all(look.is_blank for look in self.looks) else None


@frozen
class Gallery:
    """`baseline` is the code that was drawn, and `index_errors` are those that there were then."""

    commit: str | None = None
    baseline: str | None = None
    index_errors: list[str] = Factory(list)
    drawings: dict[str, Drawing] = Factory(dict)

    def fresh(self, story_id: str) -> Drawing | None:
        drawing = self.drawings.get(story_id)
        return None if drawing is None or drawing.is_outdated else drawing

    def outdating(self, story_ids: Collection[str]) -> "Gallery":
        outdated = {id: evolve(self.drawings[id], is_outdated=True) for id in story_ids if id in self.drawings}
        return evolve(self, drawings=self.drawings | outdated)


@query
def gallery_now(snapshot: Snapshot, folder: str, commit: str | None) -> Gallery:
    """Gives the drawings that compare with `commit`, and marks those that no longer show the code."""
    gallery = stored(snapshot, folder)
    if gallery.commit != commit or gallery.baseline is None:
        return Gallery(commit)
    changes = changes_since(snapshot, folder, gallery.baseline)
    # An error in one story file can make Storybook fail in any story.
    are_failures_outdated = list(index_errors(snapshot)) != gallery.index_errors
    kept_files = set(disk.listing(snapshot, folder).files)

    def is_outdated(story_id: str, drawing: Drawing) -> bool:
        if changes is None or story_id in changes.stories or (drawing.failure and are_failures_outdated):
            return True
        return not kept_files.issuperset(file for look in drawing.looks for file in look.files)

    return gallery.outdating({id for id, drawing in gallery.drawings.items() if is_outdated(id, drawing)})


def rebased(snapshot: Snapshot, folder: str, gallery: Gallery, story_ids: Sequence[str]) -> Gallery:
    """Gives a gallery of these stories alone, whose baseline is the present code. Raises an OSError."""
    drawings = {id: gallery.drawings[id] for id in story_ids if id in gallery.drawings}
    baseline = save_baseline(snapshot, folder, story_ids)
    return Gallery(gallery.commit, baseline, list(index_errors(snapshot)), drawings)


def save(folder: str, gallery: Gallery, story_ids: Sequence[str], comparison: Comparison) -> None:
    """Adds what was drawn of some stories, and removes the files that nothing shows. Raises an OSError."""
    drawings = gallery.drawings | {story_id: _drawing(story_id, comparison) for story_id in story_ids}
    for result in comparison.results:
        for name, path in picture_paths(result).items():
            _write(folder, name, Path(path).read_bytes())
    save_record(folder, evolve(gallery, drawings=drawings))
    shown = {file for drawing in drawings.values() for look in drawing.looks for file in look.files}
    for picture in Path(folder).glob("*.png"):
        if picture.name not in shown:
            picture.unlink(missing_ok=True)
    forget_baselines(folder, [gallery.baseline or ""])


def save_record(folder: str, gallery: Gallery) -> None:
    Path(folder).mkdir(mode=0o700, exist_ok=True)
    _write(folder, _RECORD, orjson.dumps(as_json(gallery)))


def picture_path(folder: str, name: str) -> Path | None:
    path = Path(folder, name)
    return path if PICTURE_NAME.fullmatch(name) and path.is_file() else None


def _drawing(story_id: str, comparison: Comparison) -> Drawing:
    results = [result for result in comparison.results if result.subject.id == story_id]
    looks = list(map(look_of, results))
    if not comparison.commit:
        looks = [look if look.failure else evolve(look, verdict="uncompared") for look in looks]
    digests = sorted(result.after.digest for result in results if result.after is not None)
    is_steady = bool(digests) and not any(result.verdict is Verdict.UNSTABLE for result in results)
    return Drawing(looks, list(comparison.not_compared), digest_of(" ".join(digests).encode()) if is_steady else None)


def _write(folder: str, name: str, content: bytes) -> None:
    replace_file(f"{folder}/{name}", content, Path(folder, "staged"), durable=False)


@query
def stored(snapshot: Snapshot, folder: str) -> Gallery:
    try:
        return structure(orjson.loads(disk.bytes_or_empty(snapshot, f"{folder}/{_RECORD}")), Gallery)
    except (SourceError, ValueError, InvalidData):
        return Gallery()
