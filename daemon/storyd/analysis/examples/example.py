"""Chooses a story's example: its framework's plain code, the code that its author gives, or its own source."""

import re
import textwrap
from collections.abc import Callable

from attrs import evolve

from storyd.analysis.evaluation.evaluate import string, trail
from storyd.analysis.evaluation.exports import Declared
from storyd.analysis.evaluation.stories import EvaluatedStory, annotation, template_text
from storyd.analysis.evaluation.values import Expr, Value
from storyd.analysis.examples.copier import Copier, rebased
from storyd.analysis.examples.snippet import Irreducible, Snippet, finish
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module

DECORATORS_LEFT_OUT = "The story's decorators are left out."

_COMPONENT_TAG = re.compile(r"<([A-Z][\w.]*|[a-z]\w*-[\w-]+)(?=[\s/><])")


def story_snippet(story: EvaluatedStory, declared: Declared, write: Callable[[EvaluatedStory], Snippet]) -> Snippet:
    """`write` gives the framework's plain code, or raises Irreducible."""
    try:
        if not story.is_complete:
            raise Irreducible("it is put together by code that is not run here")
        snippet = write(story)
    except Irreducible as reason:
        return _authored_snippet(story) or _source_snippet(story, declared, str(reason))
    except RecursionError:
        return _source_snippet(story, declared, "its code is nested too deeply")
    authored = _authored_snippet(story)
    if authored and _shows_more(story, authored.code, snippet.code):
        return authored
    doubts = [f"The args may differ, since `{doubt}` is made by code that is not run here." for doubt in story.doubts]
    return evolve(snippet, note=" ".join(filter(None, (snippet.note, *doubts))) or None)


def _shows_more(story: EvaluatedStory, authored: str, written: str) -> bool:
    """Whether the story only draws something that stands for the author's code. If not, what really runs is better."""
    own_tags = set(_COMPONENT_TAG.findall(authored))
    if own_tags and own_tags.isdisjoint(_COMPONENT_TAG.findall(written)):
        return True
    return uses_component(story, authored) and not uses_component(story, written)


def decorators_note(story: EvaluatedStory) -> str | None:
    return DECORATORS_LEFT_OUT if story.decorators else None


def uses_component(story: EvaluatedStory, code: str) -> bool:
    """Whether code names the meta's component, or the element of that name."""
    given = story.component
    names = nodes.dotted_name(given.node) if isinstance(given, Expr) else ()
    name = names[0] if names else string(given)
    return name is not None and re.search(rf"(?<![\w$-]){re.escape(name)}(?![\w$-])", code) is not None


def authored_code(story: EvaluatedStory) -> str:
    """The code that the story gives Storybook's docs to show."""
    return textwrap.dedent(template_text(_authored_value(story)) or "").strip()


def _authored_value(story: EvaluatedStory) -> Value:
    return annotation(story.parameters, "docs", "source", "code")


def _authored_snippet(story: EvaluatedStory) -> Snippet | None:
    code = authored_code(story)
    if not code:
        return None
    note = "This is the code that the story gives in `parameters.docs.source.code`."
    module = Module(code, jsx=True)
    statements = [item for item in nodes.parts(module.root) if item.type == "import_statement"]
    if not re.search(r"^\s*import\b", code, re.M):
        words = set(re.findall(r"[\w$]+", code))
        imports = {name: origin for name, origin in story.file.module.imports.items() if name in words}
        return Snippet(code, imports, note)
    if module.syntax_error("") or not statements:
        return Snippet(code, {}, note)
    for statement in statements:
        if nodes.is_a(nodes.first_part(statement), "import_clause"):
            code = code.replace(nodes.text(statement), "", 1)
    return Snippet(code.strip(), rebased(module.imports, _raw_file(story), story.file.path), note)


def _raw_file(story: EvaluatedStory) -> str:
    """The file whose text the authored code is, through a `?raw` import. Otherwise the story's own."""
    for value in trail(_authored_value(story)):
        origin = value.file.module.imports.get(nodes.text(value.node)) if isinstance(value, Expr) else None
        if isinstance(value, Expr) and origin and origin.specifier.endswith("?raw"):
            return value.file.files.resolve(value.file.path, origin.specifier) or story.file.path
    return story.file.path


def _source_snippet(story: EvaluatedStory, declared: Declared, reason: str) -> Snippet:
    module, name = declared.file.module, declared.name
    copier = Copier(declared.file)
    value = nodes.unwrap(module.bindings[name].value)
    if value is None or name in module.modifications or value.type.endswith("_declaration"):
        copier.need(name)
        blocks = copier.declarations()
    else:
        # Without its type annotation the story does not drag in the whole meta.
        own = f"const {name} = {copier.copy(value)};"
        blocks = [*copier.declarations(excluding=name), own]
    imports = rebased(copier.imports(), declared.file.path, story.file.path)
    return Snippet(finish(blocks), imports, f"This is the story's source, since {reason}.", is_source=True)
