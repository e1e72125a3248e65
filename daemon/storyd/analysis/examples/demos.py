"""Demos: components in files of their own that exist only to be drawn by a story."""

import re

from storyd.analysis.evaluation.evaluate import callable_behind
from storyd.analysis.evaluation.stories import EvaluatedStory
from storyd.analysis.evaluation.values import Expr
from storyd.analysis.examples.example import authored_code, uses_component
from storyd.analysis.index.csf import CSF_FILE
from storyd.analysis.js import nodes

_DEMO_NAME = re.compile(r"(?:Demo|Example|Story|Template)s?\d*$")
_DEMO_PATH = re.compile(r"(?:^|[/._-])(?:demos?|examples?|stories|story)(?:[/._-]|$)", re.I)


def demo_behind(story: EvaluatedStory, name: Expr) -> Expr | None:
    """The function that an imported name stands for, if it is a demo and not a part of the design system."""
    local = nodes.identifier(name.node)
    origin = name.file.module.imports.get(local or "")
    if local is None or origin is None or local in name.scope or not _may_be_replaced(story, local):
        return None
    # What comes through a barrel or a package's entry is on offer to its users.
    file = name.file.imported(origin.specifier)
    export = file.module.exports.get(origin.name) if file else None
    function = callable_behind(name) if export and not export.origin else None
    if function is None or function.file is not file or function.scope:
        return None
    return function if _looks_like_demo(story, local, origin.specifier, function) else None


def _may_be_replaced(story: EvaluatedStory, name: str) -> bool:
    return not uses_component(story, name) and not authored_code(story)


def _looks_like_demo(story: EvaluatedStory, name: str, specifier: str, function: Expr) -> bool:
    if CSF_FILE.search(function.file.path):
        return True
    takes_no_props = not nodes.parameters(function.node)
    is_named_so, is_placed_so = bool(_DEMO_NAME.search(name)), bool(_DEMO_PATH.search(specifier))
    if is_named_so and takes_no_props:
        return True
    if not isinstance(story.component, Expr):
        return is_placed_so
    draws_component = uses_component(story, " ".join(function.file.module.imports))
    return draws_component and (is_named_so or is_placed_so or takes_no_props)
