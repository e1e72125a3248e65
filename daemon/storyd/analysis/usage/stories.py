"""Each story of a story file, as one use of its meta's component."""

from collections.abc import Iterator

from tree_sitter import Node

from storyd.analysis.diagnostics import SourceError
from storyd.analysis.evaluation.evaluate import record
from storyd.analysis.evaluation.stories import evaluated_story, story_annotations
from storyd.analysis.evaluation.values import UNDEFINED, Expr, Record
from storyd.analysis.index.csf import find_meta, read_csf
from storyd.analysis.index.svelte_csf import SvelteStories
from storyd.analysis.js import nodes
from storyd.analysis.react.component import wrapped
from storyd.analysis.usage.attributes import Given
from storyd.analysis.usage.model import Element, Extent, Form, Reference
from storyd.analysis.usage.names import Names
from storyd.analysis.usage.source import Source


def meta_extent(source: Source) -> Extent | None:
    """Finds where the meta names its component, which is no use of it."""
    try:
        component = nodes.properties(find_meta(source.module).literal).get("component")
    except SourceError:
        return None
    return source.extent(component) if component else None


def _component(source: Source, names: Names, meta: Record) -> Reference | None:
    given = meta.get("component")
    node: Node | None = given.node if isinstance(given, Expr) else None
    if tag := nodes.string_value(node):
        return Reference(None, (f"<{tag}>",))
    while node is not None and not nodes.dotted_name(node):
        node = wrapped(node)
    return names.reference(nodes.dotted_name(node)) if node else None


def csf_stories(source: Source, names: Names) -> Iterator[Element]:
    """A story that has its own `render` and no args is left out, since its tags say all."""
    try:
        meta = record(source.file.at(find_meta(source.module).literal))
    except SourceError:
        return
    reference = _component(source, names, meta)
    for story in read_csf(source.path, source.module).stories if reference else ():
        name = story.export_name
        evaluated = evaluated_story(name, source.file, meta, story_annotations(source.file, name))
        has_render = evaluated.render is not UNDEFINED
        if has_render and not evaluated.args.members:
            continue
        export = source.module.exports[name]
        extent = source.extent(export.node)
        given = Given(source)
        given.add_members(evaluated.args, extent, None)
        if not evaluated.is_complete or evaluated.doubts:
            given.add_unread(extent, "args")
        form = Form.RENDER_ARGS if has_render else Form.ARGS
        yield Element(name, form, extent, source.extent(export.statement), reference, *given.finished(), owner=name)


def svelte_stories(source: Source, names: Names) -> Iterator[Element]:
    try:
        stories = SvelteStories(source.text)
        tags = stories.story_tags()
    except SourceError:
        return
    meta = record(source.file.at(stories.meta))
    reference = _component(source, names, meta)
    for name, tag in tags.items() if reference else ():
        extent = Extent(tag.start + len("<"), tag.start + len("<") + len(tag.name))
        given = Given(source)
        given.add_members(record(meta.get("args")), extent, None)
        args = tag.attributes.get("args")
        if args is not None and args.is_expression and args.value is not None:
            code = Extent(args.end - len("}") - len(args.value), args.end - len("}"))
            given.add_members(record(source.file.at(source.expression(code))), extent, None)
        has_render = not tag.is_self_closing or "template" in tag.attributes or stories.default_template is not None
        form = Form.RENDER_ARGS if has_render else Form.ARGS
        yield Element(name, form, extent, Extent(tag.start, tag.end), reference, *given.finished(), owner=name)
