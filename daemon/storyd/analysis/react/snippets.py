"""Moved to `analysis.examples`."""

from storyd.analysis.evaluation.evaluate import record
from storyd.analysis.evaluation.stories import evaluated_story, story_annotations
from storyd.analysis.evaluation.values import File
from storyd.analysis.examples.jsx import jsx_example
from storyd.analysis.examples.snippet import SIDE_EFFECT as SIDE_EFFECT
from storyd.analysis.examples.snippet import Irreducible as Irreducible
from storyd.analysis.examples.snippet import Snippet as Snippet
from storyd.analysis.index.csf import Meta
from storyd.analysis.js.module import Module


def jsx_snippet(module: Module, meta: Meta, local: str, name: str) -> Snippet:
    file = File.alone(module)
    return jsx_example(evaluated_story(name, file, record(file.at(meta.literal)), story_annotations(file, name)))
