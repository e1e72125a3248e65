"""Loads the vocabulary of interface patterns."""

import tomllib
from functools import cache
from importlib.resources import files

import cattrs

from storyd.analysis.search.patterns import Pattern, Vocabulary


@cache
def vocabulary() -> Vocabulary:
    patterns = tomllib.loads(files(__package__).joinpath("patterns.toml").read_text(encoding="utf-8"))
    return Vocabulary(cattrs.structure(patterns, dict[str, Pattern]))
