"""Registers the test toolset, where the project can run its stories as tests."""

from storyd.services.stories.conventions import VITEST_ADDON, has_vitest_addon
from storyd.services.test.service import TestService
from storyd.toolsets.registry import Registry
from storyd.toolsets.test.tools import TEST


def register_tests(registry: Registry) -> None:
    if not registry.wants("test"):
        return
    if registry.snapshot is None or has_vitest_addon(registry.snapshot):
        registry.register_service(TestService)
        registry.register_toolset(TEST)
    else:
        registry.absent["test"] = f"It needs {VITEST_ADDON}. Add that with `npx storybook add {VITEST_ADDON}`."
