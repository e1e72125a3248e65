"""Pictures in the cache, each named by its digest, and the pixels in which two of them differ."""

import hashlib
import io
import os
from pathlib import Path

from attrs import frozen
from PIL import Image, ImageChops

from storyd.analysis.diff.model import Box
from storyd.workspace.atomic import replace_file
from storyd.workspace.cache import cache_folder
from storyd_shared.errors import StorydError

_DIGEST_LENGTH = 32
_MARK = (255, 0, 128)
_VEIL = 0.7


@frozen
class Difference:
    region: Box
    path: str


def picture_path(digest: str) -> str:
    return (cache_folder() / "pictures" / f"{digest}.png").as_posix()


def _digest_of(png: bytes) -> str:
    return hashlib.sha256(png).hexdigest()[:_DIGEST_LENGTH]


def is_kept(digest: str) -> bool:
    """Tells whether the cache has a picture whole, and makes that one the last to be pruned."""
    try:
        os.utime(picture_path(digest))
        return _digest_of(Path(picture_path(digest)).read_bytes()) == digest
    except OSError:
        return False


def keep(png: bytes) -> str:
    """Gives the digest. One browser writes equal pixels as equal bytes."""
    digest = _digest_of(png)
    path = Path(picture_path(digest))
    try:
        if not is_kept(digest):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            replace_file(path.as_posix(), png, path.with_suffix(f".{os.urandom(4).hex()}.tmp"), durable=False)
    except OSError as error:
        raise StorydError("write-failed", f"{path.as_posix()} cannot be written: {error.strerror}.") from None
    return digest


def _opened(path: str) -> Image.Image:
    try:
        with Image.open(path) as image:
            return image.convert("RGB")
    except OSError:
        raise StorydError("write-failed", f"{path} has gone from the cache. Ask again.") from None


def _as_png(image: Image.Image) -> bytes:
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=1)
    return stream.getvalue()


def difference(before_path: str, after_path: str, threshold: float) -> Difference | None:
    """Marks the changed pixels on a pale copy of the later picture. What only one of the two covers has changed."""
    before, after = _opened(before_path), _opened(after_path)
    size = (max(before.width, after.width), max(before.height, after.height))
    red, green, blue = ImageChops.difference(before, after).split()
    distance = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    changed = Image.new("L", size, 255)
    changed.paste(distance.point([255 * (level > threshold * 255) for level in range(256)]))
    bounds = changed.getbbox()
    if bounds is None:
        return None
    marked = Image.new("RGB", size, "white")
    marked.paste(after.point([round(level + (255 - level) * _VEIL) for level in range(256)] * 3))
    marked.paste(_MARK, mask=changed)
    left, top, right, bottom = bounds
    return Difference(Box(left, top, right - left, bottom - top), picture_path(keep(_as_png(marked))))


def _crop(image: Image.Image, box: Box) -> Image.Image:
    left, top = min(max(box.x, 0), image.width - 1), min(max(box.y, 0), image.height - 1)
    right, bottom = min(box.x + box.width, image.width), min(box.y + box.height, image.height)
    return image.crop((left, top, max(right, left + 1), max(bottom, top + 1)))


def side_by_side(paths: list[str], box: Box) -> bytes:
    """Gives a PNG with the same part of each picture, from left to right."""
    gap = 8
    parts = [_crop(_opened(path), box) for path in paths]
    size = (sum(part.width + gap for part in parts) - gap, max(part.height for part in parts))
    sheet, left = Image.new("RGB", size, "gray"), 0
    for part in parts:
        sheet.paste(part, (left, 0))
        left += part.width + gap
    return _as_png(sheet)
