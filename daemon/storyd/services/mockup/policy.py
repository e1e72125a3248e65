"""What a mockup's page may load."""

import re

from storyd.analysis.spec.urls import remote_origin
from storyd.workspace.settings import settings
from storyd.workspace.snapshot import Snapshot

_ORIGIN = re.compile(r"https?://[\w.:\[\]-]+")


def loading_policy(snapshot: Snapshot) -> str:
    """Gives a Content-Security-Policy. A component may load from any prop, so the checker cannot find every address."""
    origins = filter(_ORIGIN.fullmatch, filter(None, map(remote_origin, settings(snapshot).remote_origins)))
    sources = " ".join(["'self' data: blob:", *origins])
    return "; ".join(f"{kind}-src {sources}" for kind in ("img", "media", "frame", "object"))
