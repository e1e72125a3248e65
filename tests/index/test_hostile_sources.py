"""Sources that once took minutes or all memory. None is timed: without its guard, each test runs into the time limit."""

import json
import weakref

import pytest

from storyd.analysis.editing.draft import Draft
from storyd.analysis.editing.outline import outline
from storyd.analysis.graph.compare import OutlineDifference, compare
from storyd.analysis.graph.files import read_outline
from storyd.analysis.js import parser
from storyd.analysis.js.module import Module, parse_module
from storyd.analysis.spec.envelope import MAX_NODES
from support.mockups import node, spec


def test_a_file_that_the_parser_cannot_finish_is_a_syntax_error(monkeypatch):
    monkeypatch.setattr(parser, "_SECONDS_ALLOWED", 0.1)
    text = "import './a';\nconst x = " + "<a/>" * 20_000 + "x"
    assert Module(text, jsx=True).syntax_error("a.tsx").code == "syntax-suspect"
    assert [request.specifier for request in read_outline("a.tsx", text).requests] == ["./a"]


def test_a_character_may_straddle_two_of_the_parsers_chunks():
    for padding in range(4):
        module = Module(" " * padding + f"const a = '{'𝒳' * 20_000}'; export const é = 1;", jsx=False)
        assert module.syntax_error("") is None and list(module.exports) == ["é"]


@pytest.mark.parametrize("path, piece", [*(("a.vue", tag) for tag in ("<!--", "<style>", "<script ")), ("a.mdx", "~")])
def test_markup_that_never_closes_is_read(path, piece):
    assert read_outline(path, piece * 500_000).is_opaque


def test_what_only_seems_to_open_a_comment_hides_nothing():
    text = """<template><p title="<!--">{}</p></template><script setup>import './a';</script>"""
    old, new = (read_outline("a.vue", text.format(word), fingerprints=True) for word in ("old", "new"))
    assert compare(old, new) != OutlineDifference()
    assert [request.specifier for request in new.requests] == ["./a"]


def test_only_the_latest_tree_of_a_file_is_kept():
    first = weakref.ref(parse_module("kept.ts", "export const version = 1;"))
    assert parse_module("kept.ts", "export const version = 1;") is first()
    parse_module("kept.ts", "export const version = 2;")
    assert first() is None


def test_an_outline_ends_at_the_limit_of_nodes():
    (page,) = outline(Draft(json.dumps(spec(*[node("p", node("br"))] * MAX_NODES))))
    assert sum(1 + len(heading.children) for heading in page.children) == MAX_NODES
