"""Registers what storyd knows about stories."""

from storyd.services.index.service import IndexService
from storyd.toolsets.registry import Registry


def register_stories(registry: Registry) -> None:
    # Every other feature rests on the index, so no setting turns it off.
    registry.register_service(IndexService)
