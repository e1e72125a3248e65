"""Registers what stories, reviews and mockups share in order to be drawn."""

from storyd.services.diff.service import DiffService
from storyd.services.stories.service import StoriesService
from storyd.toolsets.registry import Registry
from storyd.toolsets.viewer.links import OPEN


def register_viewer(registry: Registry) -> None:
    registry.register_command(OPEN)
    if any(map(registry.settings.enables, ("stories", "review", "mockup"))):
        registry.register_service(StoriesService)
        registry.register_service(DiffService)
