"""The reader of drafts and the printer, with no project."""

import copy
import random
import re
from pathlib import Path

import pytest

from storyd.analysis.spec.check import check_spec
from storyd.analysis.spec.document import serialise
from storyd.analysis.spec.outline import nodes_of
from storyd.analysis.spec.patch import Unresolvable
from storyd.analysis.spec.shapes import ANYTHING, Block, Catalog, Miss, Record
from storyd.analysis.tsx import rewriting
from storyd.analysis.tsx.drafts import print_draft
from storyd.analysis.tsx.edits import Edit, apply_edits
from storyd.analysis.tsx.elements import Meant
from storyd.analysis.tsx.reading import DraftReader
from storyd.analysis.tsx.source import Source
from support.mockups import node
from support.packages import FULL
from support.random_drafts import damaged, random_draft
from support.random_specs import sample_spec

ANY_PROPS = (Record(signatures=((re.compile(".*"), ANYTHING),)),)
CATALOG = Catalog(
    component=lambda name: Miss("type-unknown", "None.") if "Nope" in name else Block(name, "component", ANY_PROPS),
    story=lambda id: Block(id, "story", ANY_PROPS),
    tag=lambda name: Block(name, "tag", ANY_PROPS),
    style=Record,
)


def resolve(origin, local, members):
    name = origin.specifier if origin.name == "default" else f"{origin.specifier}#{origin.name}"
    return Meant(*[".".join((name, *members))] * 2)


def compiled(text):
    source = Source(text)
    assert source.module.syntax_error("") is None, text
    spec = DraftReader(source, resolve).spec()
    issues = [source.placed(issue, spec) for issue in (*source.problems, *check_spec(spec, CATALOG).issues)]
    return spec, sorted(issues, key=lambda issue: issue.position)


def read(text):
    spec, issues = compiled(text)
    assert issues == [], text
    return spec


def tree(jsx):
    return read(f"export function Home() {{ const open = true, rows = [1]; return {jsx}; }}")["pages"][0]["tree"]


def x(text, **holes):
    return {"$": text, **{f"${name}": children for name, children in holes.items()}}


B = node("b")
JSX = {
    "<p>\n  One\n  two {open}  three&nbsp;&amp; R&D\n</p>": [node("p", "One two ", x("open"), "  three\xa0& R&D")],
    "<p>a{' '}\n{/* no */}{`b`}</p>": [node("p", "a b")],
    "<p a b='x&lt;\\' c={-1.5} d={{ e: [1, open], 'f-g': null }} />": [
        node("p", a=True, b="x<\\", c=-1.5, d={"e": [1, x("open")], "f-g": None})
    ],
    "<p a={{ $: 1 }} b={[...rows, 1]} c={-0} />": [node("p", a=x("{ $: 1 }"), b=x("[...rows, 1]"), c=x("-0"))],
    "<Card action={<b />} tabs={[<b />, <b />]} />": [
        node("Card", *(node("b", slot=s) for s in ("action", "tabs", "tabs")))
    ],
    "<Card icon={Plus} tabs={[{ id: 1, content: <b /> }]} />": [
        node("Card", icon=x("Plus"), tabs=[{"id": 1, "content": x("$content", content=[B])}])
    ],
    "open ? (\n<b />\n) : <><b />x</>": [x("open ? $then : $else", then=[B], **{"else": [B, "x"]})],
    "<>{rows.map((n) => (<Fragment key={n}><b /></Fragment>))}</>": [
        x("rows.map((n) => $row)", row=[{"type": "fragment", "key": x("n"), "children": [B]}])
    ],
    "<p a='1' {...rows} b='2' />": [{"type": "p", "spread": x("{ a: '1', ...rows }"), "options": {"b": "2"}}],
    "<a href='page:home' title='page:1' alt={`page:home`} />": [
        node("a", href="page:home", title="\\page:1", alt="\\page:home")
    ],
    "<Story data-story='a--b' data-node='one' id='two' />": [{"id": "one", "story": "a--b", "options": {"id": "two"}}],
    "null": [],
}


@pytest.mark.parametrize("jsx", JSX)
def test_jsx_is_read_as_react_reads_it(jsx):
    assert tree(jsx) == JSX[jsx]


def test_a_draft_has_pages_parts_data_state_and_types():
    spec = read("""
        'use client';
        import { type FC, useState } from 'react';
        import { Button as Theirs, type Size, Map as MapIcon } from 'kit';
        export const mockup = { title: 'Shop' };
        export interface Item { size: Size } // unused
        const sizes = ['s', 'm'] as const, first = pick();
        function pick() { return sizes[0]; }
        export const Row: FC<{ item: Item }> = ({ item }) => <Theirs icon={MapIcon}>{item.size}</Theirs>;
        export default function OrderListPage() {
          const [size, choose] = useState<Size>(() => first);
          const item = useMemo(() => ({ size }), [size]);
          return <Row item={item} />;
        }
        export const Help = () => <Row item={{ size: 's' }} />;
        Help.page = { title: 'Questions', width: 400 };
    """)

    assert spec == {
        "version": 2,
        "title": "Shop",
        "types": ["interface Item { size: Size }", "import type { Size } from 'kit'"],
        "imports": {"MapIcon": "kit#Map"},
        "data": [
            {"const": "sizes", "type": "const", "value": ["s", "m"]},
            {"const": "pick", "value": x("() => { return sizes[0]; }")},
            {"const": "first", "value": x("pick()")},
        ],
        "parts": {
            "Row": {
                "params": "{ item }: { item: Item }",
                "tree": [node("kit#Button", x("item.size"), icon=x("MapIcon"))],
            }
        },
        "pages": [
            {
                "id": "order-list",
                "title": "Order list",
                "locals": [
                    {"state": "size", "setter": "choose", "type": "Size", "value": x("first")},
                    {"const": "item", "value": x("{ size }")},
                ],
                "tree": [node("Row", item=x("item"))],
            },
            {"id": "help", "title": "Questions", "options": {"width": 400}, "tree": [node("Row", item={"size": "s"})]},
        ],
    }


@pytest.mark.parametrize(
    ("text", "pages", "parts"),
    [
        ("function Row() { return null }\nfunction App() { return <Row /> }", ["app"], ["Row"]),
        ("export default () => <p />", ["main"], []),
        ("const App = () => <p />; export default memo(App);", ["app"], []),
        ("export const A = () => <p />; export const B = () => <A />;", ["a", "b"], ["A"]),
        ("export const Team = () => <p />; export const TeamPage = () => <p />;", ["team", "team-2"], []),
        ("export function Home({ onNavigate = () => {} }) { return <p /> }", ["home"], ["Home"]),
    ],
)
def test_which_components_are_pages(text, pages, parts):
    spec = read(text)
    assert ([page["id"] for page in spec["pages"]], list(spec.get("parts", ()))) == (pages, parts)


def test_a_draft_that_computes_nothing_is_version_1():
    assert read("export const Home = () => <Card action={<b />}>Hi</Card>")["version"] == 1


# A caret on the next line marks each problem, and is followed by its code and a word of its advice.
FAULTY = """\
import { cn } from '@/lib/utils';
enum Size { Small }
^ tsx-unsupported union
export function Home() {
  const [größe, setGröße] = useState('🌱'), when = new Date();
                                                  ^ expression-unsupported text
  useEffect(() => {}, []);
  ^ tsx-unsupported handlers
  const [opened, { open }] = useDisclosure();
                             ^ tsx-unsupported useState
  const add = () => {
    // A comment, which moves what follows.
    [1].push(größe, nothing);
        ^ expression-unsupported spread
                    ^ name-unknown Nothing
  };
  if (opened) return <Nope />;
                      ^ type-unknown None
  return (
    <p className={cn('a')} onClick={setGröße('')} title="a" title="b">
                  ^ tsx-unsupported template
                                    ^ action-misplaced =>
                                                            ^ key-duplicate twice
      {[when].map((day) => <a href="javascript:a()" onClick={open}>{day.match(add)}</a>)}
                                   ^ unsafe-url code
                                                                        ^ expression-unsupported includes
    </p>
  );
}
"""


def test_all_problems_come_at_once_with_their_places_and_advice():
    lines, expected = [], []
    for line in FAULTY.split("\n"):
        if line.lstrip().startswith("^"):
            expected.append((len(lines) - 1, line.index("^"), *line.split()[1:]))
        else:
            lines.append(line)

    _, issues = compiled("\n".join(lines))

    assert [(item.position.line, item.position.column, item.code) for item in issues] == [row[:3] for row in expected]
    assert [item.message for item, row in zip(issues, expected, strict=True) if row[3] not in item.message] == []


def test_the_example_in_the_docs_has_no_problem():
    page = (Path(__file__).parents[2] / "docs/drafting.md").read_text(encoding="utf-8")
    assert [item["id"] for item in read(re.search(r"```tsx\n(.*?)```", page, re.S)[1])["pages"]] == ["plants", "plan"]


def with_ids(spec, old=None, noted=()):
    rewriting.give_ids(spec, old, noted, [item for _, item, _ in nodes_of(spec)])
    return spec


@pytest.mark.parametrize("seed", range(400 if FULL else 10))
def test_a_printed_draft_is_read_as_the_same_spec(seed):
    spec = with_ids(read(random_draft(random.Random(seed)).text))
    assert serialise(read(print_draft(spec))) == serialise(spec)


@pytest.mark.parametrize("seed", range(400 if FULL else 10))
def test_a_spec_that_was_written_as_json_keeps_its_forms(seed):
    old = sample_spec(random.Random(seed))
    text, again = print_draft(old), rewriting.read_again(old, resolve)

    assert rewriting.with_old_forms(read(text), old, again) is old
    longer = rewriting.with_old_forms(read(text + "export const Added = () => <p />;"), old, again)
    assert longer["pages"][:-1] == old["pages"]


def test_an_attribute_may_be_named_in_any_script_and_with_a_namespace():
    spec = read('export const A = () => <Card größe="1" xlink:title="2" />;')
    assert read(print_draft(spec)) == spec
    assert [issue.code for issue in compiled('export const A = () => <Card a🌱="1" />;')[1]] == ["tsx-syntax"]


def test_no_damage_to_a_draft_makes_the_reader_fail():
    chance, accepted = random.Random(1), 0
    for _ in range(20_000 if FULL else 150):
        text = damaged(chance, random_draft(chance).text).replace("\r", "\n")
        if Source(text).module.syntax_error("") is None:
            spec, issues = compiled(text)
            assert all(issue.position.line <= text.count("\n") for issue in issues), text
            if not issues:
                accepted += 1
                assert read(print_draft(spec)) == spec, text
    assert accepted > 5


def test_any_json_can_be_printed():
    chance = random.Random(2)
    spec = read(random_draft(chance).text)
    for _ in range(3000 if FULL else 100):
        broken = copy.deepcopy(spec)
        holder, key = broken, chance.choice(list(broken))
        while isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.85:
            holder = holder[key]
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        holder[key] = chance.choice(
            [None, 1, "", "a b", "(", [], [1], {}, {"$": 1}, {"$": "$a", "$a": 1}, {"slot": "a.b"}]
        )
        assert isinstance(print_draft(broken), str)


def ids(spec):
    return {
        "".join(c for c in item.get("children", ()) if isinstance(c, str)): item["id"] for _, item, _ in nodes_of(spec)
    }


def test_a_rewrite_keeps_ids_and_never_gives_a_noted_one_to_a_new_node():
    old = with_ids(read("export const Home = () => <div><b>Save</b><b>Cancel</b><i>Gone</i></div>"))
    new = read("export const Home = () => <div><b>New</b><b x='1'>Cancel</b><p><b>Save</b></p><u>U</u></div>")

    with_ids(new, old, noted=["u-1"])

    assert ids(old) == {"": "div-1", "Save": "b-1", "Cancel": "b-2", "Gone": "i-1"}
    assert ids(new) == {"": "p-1", "New": "b-3", "Cancel": "b-2", "Save": "b-1", "U": "u-2"}


def test_one_node_is_replaced_and_keeps_its_id_slot_and_key():
    old = with_ids(read("export const Home = () => <>{[1].map((n) => <Card key={n} action={<b />} />)}<hr /></>"))
    before = copy.deepcopy(old)

    def replaced(id, text):
        source = Source(text)
        spec = rewriting.with_node(old, id, source, resolve)
        assert (source.problems, check_spec(spec, CATALOG).issues) == ([], ())
        return spec

    row = replaced("card-1", "const Tile = () => <p />;\n<Tile size={n} />")
    assert row["pages"][0]["tree"][0]["$row"] == [node("Tile", id="card-1", size=x("n")) | {"key": x("n")}]
    assert list(row["parts"]) == ["Tile"]
    (card,) = replaced("b-1", "{n > 0 && <i />}")["pages"][0]["tree"][0]["$row"]
    assert card["children"] == [node("fragment", x("n > 0 && $then", then=[node("i")]), id="b-1", slot="action")]
    assert len(replaced("hr-1", "<></>")["pages"][0]["tree"]) == 1
    assert old == before


def test_edits_apply_all_or_none():
    text = "<p>\n  a a\n</p>"
    assert apply_edits(text, [Edit("<p> a", "<p>b"), Edit("p>", "i>", all=True)], 99) == "<i>b a\n</i>"
    printed = '<b>\n  <i data-node="i-1" a="1">\n    Hi there\n  </i>\n</b>'
    assert apply_edits(printed, [Edit('<i a="1">Hi there</i>', "<u />")], 99) == "<b>\n  <u />\n</b>"
    for edit, reason in ((Edit("a", ""), "occurs 2 times, on lines 2, 2"), (Edit("z", ""), "does not occur")):
        with pytest.raises(Unresolvable, match=f"Edit 1 .* {reason}"):
            apply_edits(text, [Edit("<p>", "<b>"), edit], 99)
