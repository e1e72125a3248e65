"""The project-wide tags in `preview.*`."""

from tree_sitter import Node

from storyd.analysis.diagnostics import Span
from storyd.analysis.evaluation.data import plain_data
from storyd.analysis.evaluation.values import File
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module


def preview_tags(module: Module) -> tuple[list[str], Span | None]:
    """The tags; or none, and the place, if they are computed. Like Storybook, it follows no import or spread."""

    def exported(name: str) -> Node | None:
        export = module.exports.get(name)
        binding = module.bindings.get(export.local or "") if export else None
        return module.value_of(binding.value if binding else export.value if export else None)

    config = exported("default") or next((item.value for item in module.assignments.get("module", ())), None)
    # `definePreview({...})` may be followed by calls such as `.type<T>()`.
    while nodes.is_a(config, "call_expression"):
        config = module.value_of(nodes.first_argument(config) or nodes.receiver(config))
    written = nodes.properties(config).get("tags") or exported("tags")
    if written is None:
        return [], None
    tags = plain_data(File.alone(module).at(written))
    if isinstance(tags, list) and all(isinstance(tag, str) for tag in tags):
        return list(map(str, tags)), None
    return [], module.span(written)
