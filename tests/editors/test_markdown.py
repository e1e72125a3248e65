"""A hover, as a Markdown renderer reads it."""

import pytest
from markdown_it import MarkdownIt

from storyd.analysis.editing.describe import block_markdown, data_markdown, title
from storyd.analysis.spec.shapes import ANYTHING, Block, PropDoc, Record


def code_blocks(markdown):
    return [(token.info, token.content) for token in MarkdownIt().parse(markdown) if token.type == "fence"]


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("Forms/Input: Empty", id="plain"),
        pytest.param("Kit/<Button>: With <img src=x>", id="HTML"),
        pytest.param("__init__ *and* `code`", id="emphasis and backticks"),
        pytest.param("![a](b.png)", id="image"),
        pytest.param("R&amp;D \\", id="entity and backslash"),
    ],
)
def test_a_title_is_shown_as_it_is_written(name):
    [line] = [token for token in MarkdownIt().parse(title(name)) if token.type == "inline"]
    parts = [(token.type, token.content) for token in line.children if token.type != "text" or token.content]
    assert parts in ([("strong_open", ""), (kind, name), ("strong_close", "")] for kind in ("text", "code_inline"))


def test_a_code_block_left_open_in_a_description_does_not_swallow_the_props():
    block = Block("Card", "component", (Record({"a": ANYTHING}),), {"a": PropDoc()}, description="```tsx\n<Card />")
    assert code_blocks(block_markdown(block)) == [("tsx", "<Card />\n"), ("ts", "{\n  a?: any\n}\n")]


def test_a_fixture_with_a_fence_stays_in_its_code_block():
    assert code_blocks(data_markdown("```")) == [("json", '"```"\n')]
