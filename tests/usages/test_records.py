"""The records that one file's text gives."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyd.analysis.usage.reading import read_uses
from storyd.analysis.usage.spellings import other_names

CLASSES = {
    "text": ("a.tsx", '<p className="a  md:b" />', "a md:b"),
    "conditions": ("a.tsx", "<p className={x === 'no' ? 'a' : y && 'b'} />", "a b"),
    "a template": ("a.tsx", "<p className={`a b-${x} ${y ? 'c' : ''} d${z ? 'no' : ''}`} />", "a c"),
    "a helper": ("a.tsx", "const s = clsx('a', { b: x, 'c d': y }, [z && 'e'], other('no'));", "a b c d e"),
    "a table": ("a.tsx", "const looks = { no: 'a', x: 'b' }; (k) => <p className={looks[k]} />", "a b"),
    "a recipe": ("a.ts", "cva('a', { variants: { k: { x: 'b' } }, defaultVariants: { k: 'no' } })", "a b"),
    "a CSS module": ("a.tsx", "import s from './a.css'; <p className={s['no']} />", ""),
    "Vue": ("a.vue", """<template><p>é</p><p class="a" :class="['b', { c: x }]" /></template>""", "a b c"),
    "Svelte": ("a.svelte", '<p class="a b-{x} {y}"></p>', "a"),
    "Angular": ("a.html", """<p class="a {{ x }}" [ngClass]="{ 'b': x }"></p>""", "a b"),
    "Lit": ("a.ts", "html`<p class='a ${x}'></p>`", "a"),
}
PIECES = [
    *("<Button", "<p", "</p>", "</Button>", ">", "/>", " ", "\n", "é😀", '"', "'", "`", "{", "}", "(", ")", "${", "="),
    *(' kind="a"', " {...p}", ' :k="x"', " k={x}", ' class="a b"', ' style="a: b"', " v-bind", "html`", "<!--", "..."),
    *("const p = { a: 1 };", "import { Button } from './b';", "<script>", "</script>", "<template>", "</template>"),
    *(" className={cn(x)}", "export default {component: Button};", "export const A = {args: p};", "<component :is"),
]


@pytest.mark.parametrize("name", CLASSES)
def test_classes(name):
    path, text, expected = CLASSES[name]
    classes = read_uses(path, text).classes
    assert [item.name for item in classes] == [text[slice(*item.extent)] for item in classes] == expected.split()


def test_styles_and_sheets():
    text = """const red = '#f00'; const A = styled.p`top: 0`;
        <p style={{ marginTop: 4, color: x ? red : 'blue', top: y }} sx={{ '&:hover': { p: 2 } }} />"""
    uses = read_uses("a.tsx", text)
    found = [(item.attribute, item.property, item.value, text[slice(*item.extent)]) for item in uses.styles]
    assert found == [
        ("style", "color", "#f00", "'#f00'"),
        ("style", "margin-top", 4, "4"),
        ("style", "color", "blue", "'blue'"),
        ("sx", "p", 2, "2"),
    ]
    assert [text[slice(*extent)] for extent in uses.sheets] == ["top: 0"]


def test_an_mdx_page_uses_the_tags_that_it_imports():
    text = """import { Button } from './ui';

# Café <Button kind="a" size={2} />

Write `<Button kind="b" />`. {/* <Button /> */} <Callout />

```jsx
<Button kind="c" />
```

<Source code={`
  <Button kind="d" />`} />

export const Demo = () => <Button kind="é" />;
"""
    elements = read_uses("a.mdx", text).elements
    assert [[item.constant.value for item in element.attributes] for element in elements] == [["a", 2], ["é"]]
    assert {(text[slice(*item.extent)], item.reference.specifier) for item in elements} == {("Button", "./ui")}


def test_an_operator_in_prose_is_no_syntax_error():
    assert read_uses("a.tsx", "const a = <p>Use <code>&&</code> or <code>a && b</code></p>;").problem is None


def test_extents_are_exact_enough_to_edit_by():
    text = "// é\nconst p = { 'small': true };\nconst F = () => <b.Button kind='a' {...p} {...rest}>x</b.Button>;"
    [element] = read_uses("a.tsx", text).elements
    kind, small = element.attributes
    extents = (element.extent, element.closing, kind.extent, kind.name_extent, kind.constant.extent)
    assert [text[slice(*extent)] for extent in extents] == ["b.Button", "b.Button", "kind='a'", "kind", "'a'"]
    extents = (small.extent, small.name_extent, small.spread, element.spreads[0].extent)
    assert [text[slice(*extent)] for extent in extents] == ["'small': true", "small", "{...p}", "{...rest}"]
    assert (element.owner, element.has_children) == ("F", True)


@given(
    st.lists(st.sampled_from(PIECES), max_size=25),
    st.sampled_from(["stories.tsx", "vue", "svelte", "html", "ts", "mdx"]),
)
def test_any_text_gives_records_that_lie_where_they_say(pieces, extension):
    text = "".join(pieces)
    uses = read_uses(f"a.{extension}", text)
    for element in uses.elements:
        assert text[slice(*element.extent)] == element.name or "args" in element.form
        assert all(0 <= item.extent.start <= item.extent.end <= len(text) for item in element.attributes)
    assert all(text[slice(*item.extent)] == item.name for item in uses.classes)


def test_reading_for_some_words_gives_their_elements_as_a_whole_reading_does():
    text = """
    import Knob, { Button as B, Card } from './ui/Dial';
    import { Row } from './Row';
    const extra = { tip: 1 };
    export const A = () => <Row gap={1}><B icon={<i id="a" />}><b id="b" /></B><u tip /><s {...extra} /><em /></Row>;
    export const C = () => <><Knob /><Card /></>;
    """
    whole = read_uses("a.tsx", text).elements
    for word, names in {
        "Button": ["B", "i", "b", "s"],
        "tip": ["u", "s"],
        "Dial": ["B", "i", "b", "s", "Knob", "Card"],
    }.items():
        assert read_uses("a.tsx", text, {word}).elements == tuple(item for item in whole if item.name in names)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("import { button as Knob, a as b } from './ui';", {"Knob"}),
        ("export {\n  button as Knob, // Old.\n  /* x */ other\n};", {"Knob"}),
        ("export { button as default };", {"/file"}),
        ("/** Doc. */ const Fancy = styled(button);", {"Fancy"}),
        ("/**\n * Note: the button as a link, or\n * Else = button\n */", set()),
        ("// Todo: button\nconst text = 'Marks the button as active.';", set()),
        ("/** Marks the button as selected, if so. */", set()),
    ],
)
def test_only_code_gives_a_component_other_names(text, names):
    assert other_names("/src/file.ts", text, "button") == names


def test_the_word_of_a_file_counts_only_in_an_import():
    assert other_names("/a.tsx", "const A = <button className='button' />;", "/button") is None
    assert other_names("/a.tsx", "import Knob from '@/ui/button/index.js';", "/button") == {"Knob"}
    assert other_names("/a.tsx", "const Knob = lazy(() => import('./button'));", "/button") is not None
