"""CSF 2, CSF 3 and CSF factories.

Where Storybook's indexer stops looking (a second cast, a spread, a helper call), this reader stops too:
an entry that Storybook lacks would be a link that does not open.
"""

import re
from collections.abc import Iterator

from attrs import frozen
from tree_sitter import Node

from storyd.analysis.diagnostics import Diagnostic, SourceError
from storyd.analysis.evaluation.factories import is_factory_call
from storyd.analysis.index.ids import name_from_export
from storyd.analysis.index.model import Story, StoryFile
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Binding, Export, Module
from storyd.analysis.js.nodes import field, identifier, is_a, properties, string_value, text
from storyd.analysis.js.regex import compile_js_regex

CSF_FILE = re.compile(r"(stories|story)\.(m?js|ts)x?$")

_PREVIEW_FILE = re.compile(r"/preview(\.(js|jsx|mjs|ts|tsx))?$")


@frozen
class Meta:
    """`literal` is None for a factory meta whose argument is no object literal."""

    literal: Node | None
    statement: Node
    is_factory: bool


def read_csf(path: str, module: Module) -> StoryFile:
    suspicion = module.syntax_error(path)
    suspected = (suspicion,) if suspicion else ()
    if not module.source.strip():
        return StoryFile()
    try:
        return _CsfReader(module).read(path, suspected)
    except SourceError as error:
        if suspicion and error.code == "meta-missing":
            message = f"{suspicion.message} The meta cannot be read, so this file has no stories."
            return StoryFile(diagnostics=(SourceError(suspicion.code, message, suspicion.span).diagnostic(path),))
        return StoryFile(diagnostics=(*suspected, error.diagnostic(path)))


def find_meta(module: Module) -> Meta:
    """Raises SourceError for a file that has no meta that Storybook can read."""
    return _factory_meta(module) or _default_meta(module)


def _factory_meta(module: Module) -> Meta | None:
    for call in module.method_calls("meta"):
        owner = nodes.receiver(call)
        name = identifier(nodes.receiver(owner) or owner)
        origin = module.import_of(name)
        if origin is not None and _PREVIEW_FILE.search(origin.specifier):
            statement = call
            while statement.parent is not None and statement.parent != module.root:
                statement = statement.parent
            argument = module.value_of(nodes.first_argument(call))
            return Meta(argument if is_a(argument, "object") else None, statement, is_factory=True)
        if origin is not None and name == "preview":
            message = "`preview.meta()` needs `preview` to be imported from the Storybook preview file."
            raise SourceError("meta-invalid", message, module.span(call))
    return None


def _default_meta(module: Module) -> Meta:
    export = module.exports.get("default")
    if export is None:
        if match := re.search(rb"\bstoriesOf\s*\(", module.source):
            span = module.span(module.root.descendant_for_byte_range(match.start(), match.start() + 1))
            raise SourceError("meta-invalid", "Storybook 8 removed `storiesOf`. Write this file in CSF.", span)
        raise SourceError("meta-missing", "A story file needs a default export (its meta), or a `preview.meta()` call.")
    binding = module.bindings.get(export.local or identifier(export.value) or "")
    literal = _inside_cast(binding.value if binding else export.value)
    if not is_a(literal, "object"):
        message = "The default export must be an object literal, or a constant in this file that holds one."
        raise SourceError("meta-missing", message, module.span(export.node))
    return Meta(literal, binding.statement if binding else export.statement, is_factory=False)


def _inside_cast(node: Node | None) -> Node | None:
    """Sees through `x as T`, `x satisfies T` and `x satisfies T as U`."""
    for cast in ("as_expression", "satisfies_expression", None):
        while is_a(node, "parenthesized_expression"):
            node = nodes.first_part(node)
        if cast and is_a(node, cast):
            node = nodes.first_part(node)
    return node


def _may_be_story(export: Export, binding: Binding | None) -> bool:
    """A namespace, a class, a type and a destructured name are no stories."""
    if not export.is_declaration:
        return export.node.type != "namespace_export"
    if binding is None or binding.declaration.type not in ("variable_declarator", "function_declaration"):
        return False
    return is_a(field(binding.declaration, "name"), "identifier")


class _CsfReader:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._meta = find_meta(module)
        self._annotations = properties(self._meta.literal)
        self._tests = self._read_tests()

    def read(self, path: str, diagnostics: tuple[Diagnostic, ...]) -> StoryFile:
        annotations = self._annotations
        stories = {
            name: story
            for name, export in self._module.exports.items()
            if self._is_listed(name) and (story := self._story(name, export)) is not None
        }
        component = self._module.import_of(identifier(annotations.get("component")))
        return StoryFile(
            stories=self._ordered(stories),
            title=self._literal(annotations.get("title"), "title"),
            meta_id=self._literal(annotations.get("id"), "id"),
            meta_tags=self._tags(annotations),
            component_specifier=component.specifier if component else None,
            diagnostics=diagnostics if stories else (*diagnostics, *self._unindexed_exports(path)),
        )

    def _unindexed_exports(self, path: str) -> Iterator[Diagnostic]:
        """Why a file that seems to export stories has none."""
        for statement in nodes.parts(self._module.root):
            if statement.type != "export_statement":
                continue
            declarator = nodes.first_part(field(statement, "declaration"))
            if nodes.has_keyword(statement, "*") and not re.match(r"export\s+type\b", text(statement)):
                cause = "`export *`. Name each story, as in `export { Primary } from`"
            elif is_a(field(declarator, "name"), "object_pattern", "array_pattern"):
                cause = "a destructured export. Export each story on its own"
            else:
                continue
            message = f"This file yields no story, since Storybook does not index {cause}."
            yield Diagnostic(path, self._module.span(statement), "stories-unindexed", message, "warning")

    def _fail(self, message: str, node: Node | None) -> SourceError:
        return SourceError("story-invalid", message, self._module.span(node))

    def _literal(self, node: Node | None, what: str) -> str | None:
        value = string_value(self._module.value_of(node))
        if node is not None and value is None:
            raise self._fail(f"Storybook cannot index a computed `{what}`. Write it as a quoted string.", node)
        return value

    def _strings(self, node: Node | None, what: str) -> tuple[str, ...]:
        array = self._module.value_of(node)
        values = [string_value(element) for element in nodes.parts(array)]
        if node is not None and (not is_a(array, "array") or None in values):
            raise self._fail(f"Storybook needs `{what}` to be an array of quoted strings.", node)
        return tuple(value for value in values if value is not None)

    def _tags(self, annotations: dict[str, Node]) -> tuple[str, ...]:
        return self._strings(annotations.get("tags"), "tags") + (("play-fn",) if "play" in annotations else ())

    def _is_listed(self, name: str) -> bool:
        if name in ("default", "__esModule", "__namedExportsOrder"):
            return False
        return self._matches("includeStories", name, absent=True) and not self._matches("excludeStories", name)

    def _matches(self, key: str, name: str, *, absent: bool = False) -> bool:
        node = self._annotations.get(key)
        if node is None:
            return absent
        pattern = text(field(node, "pattern")) if node.type == "regex" else string_value(node)
        if pattern is None:
            return name in self._strings(node, key)
        try:
            return compile_js_regex(pattern, text(field(node, "flags"))).search(name) is not None
        except re.error as error:
            raise self._fail(f"The pattern in `{key}` cannot be read: {error}.", node) from None

    def _story(self, name: str, export: Export) -> Story | None:
        binding = self._module.bindings.get(export.local or "")
        if not _may_be_story(export, binding):
            return None
        value = binding.value if binding else None
        if export.is_declaration:
            value = _inside_cast(value)
        call = nodes.unwrap(value) if self._meta.is_factory else value
        is_factory = is_factory_call(call)
        if is_factory and export.is_declaration and not self._meta.is_factory:
            raise self._fail("This story is made by a factory, but the file's meta is not `preview.meta()`.", call)
        if self._meta.is_factory and not is_factory and binding is not None:
            return None

        if is_factory:
            return self._annotated_story(name, export, properties(nodes.first_argument(call)), call)
        return self._annotated_story(name, export, properties(value), None)

    def _annotated_story(self, name: str, export: Export, annotations: dict[str, Node], factory: Node | None) -> Story:
        display_name = string_value(annotations.get("name"))
        explicit_id = string_value(properties(annotations.get("parameters")).get("__id"))
        for assignment in self._module.assignments.get(name, ()):
            if assignment.statement.start_byte > export.statement.start_byte:
                annotations[assignment.key] = assignment.value
                if assignment.key == "storyName":
                    display_name = string_value(assignment.value) or display_name
        return Story(
            name,
            self._module.span(export.node),
            name=display_name or name_from_export(name),
            tags=self._story_tags(annotations, factory),
            id=explicit_id if export.is_declaration else None,
            tests=tuple(self._tests.get(name, ())),
        )

    def _story_tags(self, annotations: dict[str, Node], call: Node | None) -> tuple[str, ...]:
        lineage = [annotations]
        seen = {call}
        while nodes.called_name(call) == "extend":
            call = self._module.value_of(nodes.receiver(call))
            if call in seen or not is_factory_call(call):
                break
            seen.add(call)
            lineage.insert(0, properties(nodes.unwrap(nodes.first_argument(call))))
        tags = tuple(tag for story in lineage for tag in self._strings(story.get("tags"), "tags"))
        return tags + (("play-fn",) if any("play" in story for story in lineage) else ())

    def _read_tests(self) -> dict[str, list[Story]]:
        tests: dict[str, list[Story]] = {}
        for call in self._module.method_calls("test"):
            given = nodes.arguments(call)
            name = string_value(given[0]) if len(given) >= 2 else None
            if name is not None and (story := identifier(nodes.receiver(call))):
                options = properties(self._module.value_of(given[1])) if len(given) > 2 else {}
                tags = self._strings(options.get("tags"), "tags")
                tests.setdefault(story, []).append(Story(story, self._module.span(given[0]), name, tags))
        return tests

    def _ordered(self, stories: dict[str, Story]) -> tuple[Story, ...]:
        export = self._module.exports.get("__namedExportsOrder")
        if export is None or not export.is_declaration:
            return tuple(stories.values())
        order = self._strings(export.node, "__namedExportsOrder")
        if missing := [name for name in stories if name not in order]:
            raise self._fail(f"`__namedExportsOrder` leaves out {', '.join(missing)}.", export.node)
        return tuple(stories[name] for name in dict.fromkeys(order) if name in stories)
