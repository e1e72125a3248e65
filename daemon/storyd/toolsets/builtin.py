"""The hook that registers storyd's own features."""

from storyd.toolsets.registry import Registry

BUILT_IN_TOOLSETS = ("docs", "stories", "code", "test", "review", "mockup")


def register_builtins(registry: Registry) -> None:
    """Each feature is imported only if it is wanted, since imports are most of a cold start."""
    if registry.focus in (None, "docs"):
        from storyd.toolsets.docs.feature import register_docs

        register_docs(registry)
    if registry.focus in (None, "stories", "test"):
        from storyd.toolsets.stories.feature import register_stories
        from storyd.toolsets.test.feature import register_tests

        register_stories(registry)
        register_tests(registry)
    if registry.focus in (None, "code"):
        from storyd.toolsets.code.feature import register_code

        register_code(registry)
    if registry.focus in (None, "review"):
        from storyd.toolsets.review.feature import register_reviews

        register_reviews(registry)
    if registry.focus in (None, "mockup"):
        from storyd.toolsets.mockup.feature import register_mockups

        register_mockups(registry)
    if registry.focus is None:
        from storyd.toolsets.viewer.feature import register_viewer

        register_viewer(registry)
