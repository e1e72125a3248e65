"""The hook that registers storyd's own features."""

from storyd.toolsets.docs.feature import register_docs
from storyd.toolsets.mockup.feature import register_mockups
from storyd.toolsets.registry import Registry
from storyd.toolsets.stories.feature import register_stories


def register_builtins(registry: Registry) -> None:
    for register in (register_docs, register_stories, register_mockups):
        register(registry)
