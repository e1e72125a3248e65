"""Registers mockups."""

from storyd.services.mockup.service import MockupService
from storyd.toolsets.registry import Registry


def register_mockups(registry: Registry) -> None:
    if registry.wants("mockup"):
        registry.register_service(MockupService)
