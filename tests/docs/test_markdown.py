"""Users' text stays text: whatever a comment holds, the answer keeps its headings and code blocks."""

import random

import pytest
from markdown_it import MarkdownIt

from storyd.analysis.components.documents import ComponentDocs, DocsPage, StoryDocs
from storyd.analysis.components.from_json import from_json
from storyd.analysis.components.layout import VUE
from storyd.analysis.components.model import Component, Framework, Prop, PropForm, PropType, Section
from storyd.analysis.components.to_json import to_json
from storyd.analysis.js.jsdoc import Doc
from storyd.toolsets.docs.markdown import component_markdown

PIECES = ["```", "````", "~~~", "```tsx", "`", "\n", "\n\n", "words", " "]
HEADINGS = ["C", "Props", "Subcomponents", "C.Part", "Props", "Stories", "A", "Other Stories", "Docs", "One", "Two"]


def blocks(markdown, kind):
    tokens = MarkdownIt("commonmark").parse(markdown)
    if kind == "fence":
        return [token.content for token in tokens if token.type == "fence"]
    return [tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open"]


def docs_with(text):
    prop = Prop("a", PropType(text() or "string"), default=text() or None, doc=Doc(text()))
    combination = {"a": PropForm(text(), required=True), text(): None}
    component = Component(Framework.REACT, sections={Section.PROPS: {"a": prop}}, combinations=(combination,))
    return ComponentDocs(
        id="c",
        name="C",
        description=text(),
        js_doc_tags={"example": [text()], "see": [text()]},
        problems=(text(),),
        component=component,
        subcomponents={
            "C.Part": ComponentDocs(
                name="C.Part", summary=text(), api_description=VUE.markdown("Part", component), source_path="c.vue"
            )
        },
        stories=(
            StoryDocs(id="c--a", name="A", description=text(), snippet=f"a{text()}", imports=""),
            StoryDocs(id="c--b", name="B", description=text()),
        ),
        docs={name: DocsPage(id=name, name=name, content=f"Page\n{text()}") for name in ("One", "Two")},
    )


@pytest.mark.parametrize("seed", range(4))
def test_no_text_hides_a_heading_and_an_export_reads_back_the_same(seed):
    generator = random.Random(seed)
    for _ in range(50):
        docs = docs_with(lambda: "".join(generator.choices(PIECES, k=generator.randint(0, 6))))
        markdown = component_markdown(docs, "show-story")
        assert blocks(markdown, "heading") == HEADINGS, markdown
        assert component_markdown(from_json(to_json(docs), ComponentDocs), "show-story") == markdown


@pytest.mark.parametrize("example", ["<Seal />", "```jsx\n<Seal />\n```", "Paid:\n```jsx\n<Seal />"])
def test_an_example_tag_is_fenced_once(example):
    markdown = component_markdown(ComponentDocs(id="s", name="S", js_doc_tags={"example": [example]}), "show-story")
    assert blocks(markdown, "fence") == ["<Seal />\n"]
