"""Users' text in Markdown, as a CommonMark parser reads it."""

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from storyd.analysis.markdown import closed_fences, fenced, inline_code

PARSER = MarkdownIt("commonmark")
LINES = ["```", "````", "```tsx", "~~~", "  ```", "    ```", "- ```", "- a", "1. a", "a `b` c", "``` a ` b", "", "text"]
TEXTS = st.lists(st.sampled_from(LINES), min_size=1, max_size=8).map("\n".join)


@given(TEXTS)
def test_a_fenced_text_is_one_code_block(text):
    [block] = PARSER.parse(fenced(text, "tsx"))
    assert (block.type, block.info, block.content) == ("fence", "tsx", text + "\n")


@given(st.text("a` *<", min_size=1).filter(lambda text: text == text.strip()))
def test_inline_code_is_one_span(text):
    [span] = PARSER.parseInline(inline_code(text))[0].children
    assert (span.type, span.content) == ("code_inline", text)


@given(TEXTS)
def test_a_heading_after_users_markdown_stays_a_heading(text):
    assert PARSER.render(closed_fences(text) + "\n\n## Props").endswith("<h2>Props</h2>\n")


def test_markdown_with_no_open_block_is_unchanged():
    text = "Use it so:\n\n```tsx\n<A />\n```"
    assert closed_fences(text) == text
