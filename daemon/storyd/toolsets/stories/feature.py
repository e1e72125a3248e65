"""Registers the index, the stories and test toolsets, and `storyd skills`."""

from attrs import evolve

from storyd.services.index.service import IndexService
from storyd.services.stories.conventions import VITEST_ADDON, has_vitest_addon
from storyd.services.test.service import TestService
from storyd.toolsets.declare import Command
from storyd.toolsets.registry import Registry
from storyd.toolsets.stories.skills import SkillsInput, print_skills
from storyd.toolsets.stories.tools import STORIES
from storyd.toolsets.test.tools import TEST
from storyd.toolsets.viewer.screenshots import STORY_SCREENSHOT


def register_stories(registry: Registry) -> None:
    # Every other feature rests on the index, so no setting turns it off.
    registry.register_service(IndexService)
    if registry.wants("stories"):
        registry.register_toolset(evolve(STORIES, tools=(*STORIES.tools, STORY_SCREENSHOT)))
    if registry.wants("test"):
        if registry.snapshot is None or has_vitest_addon(registry.snapshot):
            registry.register_service(TestService)
            registry.register_toolset(TEST)
        else:
            registry.absent["test"] = f"It needs {VITEST_ADDON}. Add that with `npx storybook add {VITEST_ADDON}`."
    description = "Prints guidance for agents, fitted to this project."
    registry.register_command(Command("skills", description, SkillsInput, print_skills, positional="id"))
