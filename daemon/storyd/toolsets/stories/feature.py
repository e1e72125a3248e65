"""Registers the index, the stories toolset, and `storyd skills`."""

from attrs import evolve

from storyd.services.index.service import IndexService
from storyd.toolsets.declare import Command
from storyd.toolsets.registry import Registry
from storyd.toolsets.stories.diff import DIFF
from storyd.toolsets.stories.screenshot import STORY_SCREENSHOT
from storyd.toolsets.stories.skills import SkillsInput, print_skills
from storyd.toolsets.stories.tools import STORIES


def register_stories(registry: Registry) -> None:
    # Every other feature rests on the index, so no setting turns it off.
    registry.register_service(IndexService)
    if registry.wants("stories"):
        registry.register_toolset(evolve(STORIES, tools=(*STORIES.tools, STORY_SCREENSHOT, DIFF)))
    description = "Prints guidance for agents, fitted to this project."
    registry.register_command(Command("skills", description, SkillsInput, print_skills, positional="id"))
