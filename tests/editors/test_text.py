"""The editor's text: its positions, its edits, and the scanner that reads it half typed."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyd.analysis.editing.draft import Draft
from storyd.analysis.editing.layout import add_entries, remove_member
from storyd.analysis.editing.moves import follow_line
from storyd.analysis.editing.outline import outline
from storyd.analysis.editing.scanner import ScanCache, scan
from storyd.analysis.json_text import places
from storyd_shared.buffers import Buffer

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}

texts = st.text("a é水😀\r\n\u2028\x0b", max_size=12)
words = st.text('ab"\\{]:,/😀 ', max_size=4)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | words
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3))
layouts = st.sampled_from([None, 2, "\t"])


def point_of(text, offset, encoding):
    lines = re.split(r"\r\n|\r|\n", text[:offset])
    codec, unit = CODECS[encoding]
    return len(lines) - 1, len(lines[-1].encode(codec)) // unit


@given(texts, st.lists(texts, max_size=4), st.sampled_from(list(CODECS)), st.randoms())
def test_a_buffer_follows_edits_in_every_encoding(text, insertions, encoding, random):
    buffer = Buffer(text, encoding)
    for inserted in insertions:
        offsets = [offset for offset in range(len(text) + 1) if text[max(offset - 1, 0) : offset + 1] != "\r\n"] or [0]
        start, end = sorted(random.choices(offsets, k=2))
        points = point_of(text, start, encoding), point_of(text, end, encoding)
        assert (buffer.point(start), buffer.offset(points[1])) == (points[0], end)
        buffer, text = buffer.edited(inserted, points), text[:start] + inserted + text[end:]
        assert (buffer.text, buffer.lines) == (text, Buffer(text, encoding).lines)


def test_a_point_past_the_end_means_the_end():
    buffer = Buffer("a😀\r\nb", "utf-16")
    assert [buffer.offset(point) for point in [(0, 99), (1, 99), (99, 0), (0, 2)]] == [2, 5, 5, 1]


@given(values, layouts, st.integers(0, 6))
def test_the_scanner_agrees_with_json_on_valid_text(value, indent, depth):
    for _ in range(depth):
        value = {"k": value}
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    root = scan(text)
    assert root.data == value
    for place in places(text):
        found = root.nearest(place.path)
        assert (found.path, found.extent, found.key) == (place.path, (place.start, place.end), place.key)
        assert found.is_closed


@given(
    st.lists(st.sampled_from([*'{}[]:,"\\ \n', '"pages"', '"tree"', '"type":', "/*", "//", "tru", "1"]), max_size=30)
)
def test_any_text_has_a_cursor_everywhere_and_an_outline(pieces):
    draft = Draft('{"pages": [{"tree": [{' + "".join(pieces))
    for offset in range(len(draft.text) + 1):
        if cursor := draft.cursor(offset):
            assert cursor.container.start < cursor.extent[0] <= offset <= cursor.extent[1] <= cursor.container.end
    for heading in outline(draft):
        assert heading.extent[0] <= heading.name_extent[0] <= heading.name_extent[1] <= heading.extent[1]


@given(st.lists(values, min_size=1, max_size=4), st.lists(st.text('{}[]",:1 ', max_size=3), max_size=5), st.randoms())
def test_remembering_earlier_versions_changes_no_result(nodes, insertions, random):
    def everything(value):
        return value.path, value.extent, value.is_closed, repr(value.data), [everything(item) for item in value.members]

    text, memory = json.dumps({"pages": [{"tree": [[node, {"a": node}] for node in nodes]}]}), ScanCache()
    for inserted in ["", *insertions]:
        start = random.randrange(len(text))
        text = text[:start] + inserted + text[start + random.randrange(2) * bool(inserted) :]
        assert everything(scan(text, memory)) == everything(scan(text))


@pytest.mark.parametrize(
    ("broken", "meant"),
    [
        pytest.param('{"type": "A" "id": "a"}', {"type": "A", "id": "a"}, id="no comma"),
        pytest.param('{"type": "A, "id": "a"}', {"type": "A", "id": "a"}, id="open string"),
        pytest.param('{"type": "A\n}', {"type": "A"}, id="open string at a line's end"),
        pytest.param('{"type": A}', {"type": "A"}, id="no quotes"),
        pytest.param('{"type": , "id": "a",}', {"id": "a"}, id="no value"),
        pytest.param('{"type":\n"id": "a"}', {"id": "a"}, id="no value at a line's end"),
        pytest.param('{"ty "id": "a"}', {"id": "a"}, id="open key"),
        pytest.param('{"type": "A", /* { */ "id": "a" // ]\n}', {"type": "A", "id": "a"}, id="brackets in comments"),
        pytest.param('{"type": "A"', {"type": "A"}, id="open node"),
        pytest.param('{"type": "A", "options": {"x": 1', {"type": "A", "options": {"x": 1}}, id="open options"),
        pytest.param('{"children": ["x"}', {"children": ["x"]}, id="open list"),
        pytest.param('{"children": ["x", "id": "a"}', {"children": ["x"], "id": "a"}, id="open list before a key"),
    ],
)  # fmt: skip
def test_damage_stays_inside_its_node(broken, meant):
    root = scan(f'{{"pages": [{{"tree": [{{"type": "Before"}}, {broken},\n{{"type": "After"}}], "id": "p"}}]}}')
    assert root.data == {"pages": [{"tree": [{"type": "Before"}, meant, {"type": "After"}], "id": "p"}]}


@pytest.mark.parametrize("text", ["[" * 200_000, '{"a":' * 100_000, "[[[[[" + "[1,]," * 100_000, '"' * 200_000])
def test_hostile_text_is_read_without_running_out_of_stack_or_time(text):
    assert scan(text).start == 0


@given(st.dictionaries(words, values, max_size=3), layouts, st.sampled_from(["\n", "\r\n"]), st.randoms())
def test_edits_to_an_object_leave_valid_json_in_the_same_layout(value, indent, newline, random):
    draft = Draft(json.dumps(value, indent=indent).replace("\n", newline))

    def after(edit):
        return draft.text[: edit.start] + edit.text + draft.text[edit.end :]

    added = after(add_entries(draft, draft.root, ['"new": 1']))
    assert json.loads(added) == value | {"new": 1}
    if value:
        assert added == json.dumps(value | {"new": 1}, indent=indent).replace("\n", newline)
        member = random.choice(draft.root.members)
        rest = {key: item for key, item in value.items() if key != member.step}
        assert after(remove_member(draft, member)) == json.dumps(rest, indent=indent).replace("\n", newline)


def test_a_line_is_followed_into_unsaved_text():
    saved = ["a\n", "}\n", "b\n", "}\n"]
    assert [follow_line(saved, ["new\r\n", *saved], line) for line in range(4)] == [1, 2, 3, 4]
    assert follow_line(saved, ["new\n", "a\n", "}\n", "edited\n", "}\n"], 2) == 3
