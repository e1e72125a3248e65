"""What the compiler says of a spec's expressions, through the real daemon on an application."""

import json
import random
from pathlib import Path

import jsonschema_rs
import pytest

from support.accuracy import compiler_errors
from support.apps import make_app
from support.mockups import NODE, codes, door_to, node, spec
from support.packages import FULL
from support.random_drafts import damaged, random_draft
from support.typed_drafts import typed_draft

BADGE = "src/components/StatusBadge.tsx"
MORE = {
    "src/components/Old.jsx": "export function Old({ label, level = 1 }) { return <b title={label}>{level}</b>; }",
    "src/components/Frames.tsx": """
        import type { ComponentType, ReactNode, SVGProps } from 'react';
        export const ByType = (_: { art: ComponentType<{ size?: number }> }) => <b />;
        export const ByName = (_: { leadingIcon: (props: SVGProps<SVGSVGElement>) => ReactNode }) => <b />;
        export const ByCallback = (_: { renderIcon: (id: string) => ReactNode; onPick: (id: string) => void }) => <b />;
    """,
    "src/people.ts": "export interface Person { tone: 'info' | 'loud' }",
}


@pytest.fixture(scope="module")
def crew(make_shared_project):
    return make_app(make_shared_project, "crew-app").write(MORE)


@pytest.fixture(scope="module")
def door(crew):
    with door_to(crew, "mcp") as opened:
        yield opened


def x(text, **holes):
    return {"$": text, **{f"${name}": children for name, children in holes.items()}}


def computed(*tree, locals=(), **shared):
    return spec(*tree, locals=list(locals)) | {"version": 2, **shared}


def draft(door, body, before=""):
    """Writes a page, and gives each problem's code, the start of what it points at, and its message."""
    text = f"{before}\nexport function Home() {{\n{body}\n}}"
    answer = door("write-spec", mockup="draft", tsx=text)
    lines = text.split("\n")
    found = [*answer["errors"], *answer["warnings"]]
    return answer["ok"], [(i["code"], lines[i["line"] - 1][i["column"] - 1 :], i["message"]) for i in found]


ROWS = "const rows = [{ tone: 'info' }, { tone: 'loud' }] as const;"
REFUSED = {
    "one branch": ("", "const [on] = useState(false); return <StatusBadge tone={on ? 'info' : 'loud'}>a</StatusBadge>;", "on ?", 'can be "loud"'),
    "one row": (ROWS, "return <>{rows.map((r) => <StatusBadge key={r.tone} tone={r.tone}>a</StatusBadge>)}</>;", "r.tone}>", '"success"'),
    "a row against its type": ("const rows: { n: number }[] = [{ n: 1 }, { n: '2' }];", "return <p>{rows.length}</p>;", "'2'", "number"),
    "widened data": ("const rows = [{ tone: 'info' }];", "return <StatusBadge tone={rows[0].tone}>a</StatusBadge>;", "rows[0]", "as const"),
    "a member, after an emoji": (ROWS, "return <p>{'😀' + rows[0].tome}</p>;", "tome", "tome"),
    "a setter": ("", "const [n, setN] = useState(0); return <input onChange={(e) => setN(e.target.value)} value={n} />;", "e.target", "number"),
    "an object as a child": (ROWS, "return <p>{rows[0]}<br /></p>;", "{rows", "ReactNode"),
    "a part's prop": ("function Row({ n }: { n: number }) { return <p>{n}</p>; }", "return <Row n=\"1\" />;", '"1"', '"n" of Row'),
    "a part's missing prop": ("function Row({ n }: { n: number }) { return <p>{n}</p>; }", "return <Row />;", "Row", "missing"),
    "what a spread lacks": ("const rest = { description: 'a' };", "return <PageHeader {...rest} />;", "PageHeader", "title"),
    "an element for a component": ("", "return <EmptyState title=\"a\" icon={true && <Users />} />;", "true &&", '"icon"'),
    "empty state": ("", "const [who, setWho] = useState(null); return <p onClick={() => setWho('a')}>{who}</p>;", "'a'", "useState<"),
    "use before declaration": ("", "const a = b + 1; const b = 1; return <p>{a}</p>;", "b + 1", "before"),
    "an imported type": ("import type { Person } from './src/people'; const p: Person[] = [];", "return <StatusBadge tone={p[0].tone}>a</StatusBadge>;", "p[0]", "loud"),
}  # fmt: skip


@pytest.mark.parametrize(("before", "body", "at", "says"), REFUSED.values(), ids=REFUSED)
def test_a_value_that_does_not_fit_is_one_error_at_its_place(door, before, body, at, says):
    ok, found = draft(door, body, before)

    assert not ok
    ((_, place, message),) = found
    assert place.lstrip("<{").startswith(at.lstrip("{")), found
    assert says in message


ACCEPTED = {
    "narrowed rows": (ROWS, "return <>{rows.map((r) => r.tone !== 'loud' && <StatusBadge key={r.tone} tone={r.tone}>a</StatusBadge>)}</>;", []),
    "callbacks left out": ("", "const [open] = useState(true); return <ConfirmDialog opened={open} title=\"a\" confirmLabel=\"b\">c</ConfirmDialog>;", []),
    "a component from data": ("const items = [{ icon: Users }];", "return <>{items.map((i, n) => <i.icon key={n} size={n} />)}</>;", []),
    "a polymorphic component": ("function Go(p: { to: string }) { return <a href={p.to} />; }", "return <Anchor component={Go} to=\"#home\" />;", []),
    "JavaScript": ("const n = 2;", "return <Old level={n} />;", []),
    "a part with no types": ("const tones = { a: 'info' } as const; function Row({ id, more }) { return <StatusBadge tone={tones[id]}>{more}</StatusBadge>; }", "return <Row id=\"a\" />;", ["type-missing"]),
    "a type from nowhere": ("import type { Lost } from '../lost'; const p: Lost[] = [];", "return <p>{p.length}</p>;", ["type-unresolved"]),
}  # fmt: skip


@pytest.mark.parametrize(("before", "body", "warnings"), ACCEPTED.values(), ids=ACCEPTED)
def test_what_fits_or_cannot_be_judged_is_saved(door, crew, before, body, warnings):
    ok, found = draft(door, body, before)

    assert (ok, [code for code, _, _ in found]) == (True, warnings), found
    saved = json.loads((crew / "mockups/draft/spec.json").read_text())
    assert jsonschema_rs.validator_for(schema_of(crew)).is_valid(saved)


def schema_of(crew):
    if not hasattr(crew, "spec_schema"):
        crew.spec_schema = crew.json("schema")
    return crew.spec_schema


@pytest.mark.parametrize(
    "content",
    [
        computed(x("1") | {"row": []}),
        computed(locals=[{"state": "a"}]),
        computed(parts={"row": {"tree": []}}),
        computed(x("$a", a=[node("StatusBadge", "a", tone="loud")])),
        spec(x("1")),
        spec() | {"data": []},
    ],
)
def test_the_schema_refuses_a_wrong_use_of_the_new_keys(crew, content):
    assert not jsonschema_rs.validator_for(schema_of(crew)).is_valid(content)


def test_problems_of_every_kind_come_at_once_and_each_only_once(door):
    answer = door.write(
        computed(
            node("StatusBadge", "a", tone="loud", miw=x("[]")),
            node("Buton", onClick=x("(event) => event")),
            x("nothing + 1"),
            x("new Date()"),
            x("count.length"),
            locals=[{"state": "count", "value": 0}],
        )
    )

    assert sorted(codes(answer["errors"]), key=lambda item: item[1]) == [
        ("option-invalid", f"{NODE}/options/miw"),
        ("option-invalid", f"{NODE}/options/tone"),
        ("type-unknown", "/pages/0/tree/1/type"),
        ("name-unknown", "/pages/0/tree/2/$"),
        ("expression-unsupported", "/pages/0/tree/3/$"),
        ("type-mismatch", "/pages/0/tree/4/$"),
    ]
    assert answer["warnings"] == []


@pytest.mark.parametrize(
    ("given", "prop"),
    [(node("EmptyState", title="a"), "icon"), (node("ByType"), "art"), (node("ByName"), "leadingIcon")],
)
def test_a_required_component_is_no_callback_and_one_patch_gives_it(door, crew, given, prop):
    content = spec(given | {"id": "it"}, node("ByCallback"))

    (error,) = door.write(content)["errors"]
    crew.write({"mockups/draft/spec.json": content})
    mended = door.patch({"op": "add", "path": f"#it/options/{prop}", "value": x("Users")})

    assert error["code"] == "option-missing" and f'"{prop}"' in error["message"] and '{"$": ' in error["message"]
    assert (mended["errors"], door("read-spec", mockup="draft", pointer="/version")["value"]) == ([], 2)


def test_what_version_1_allows_still_passes_beside_an_expression(door):
    content = computed(
        node("components-statusbadge--success", tone=x("'info'")),
        node("Button", "Go", onClick="page:main", kind="fixture:kind"),
        node("sketch", html="<p>a</p>"),
    )
    content["pages"][0]["fixtures"] = {"kind": "secondary"}

    assert door.write(content)["errors"] == []
    content["pages"][0]["tree"][0]["options"]["tone"] = x("'loud'")
    assert codes(door.write(content)["errors"]) == [("option-invalid", f"{NODE}/options/tone")]


def test_the_verdict_follows_every_file_that_the_compiler_has_read(door, crew):
    def errors():
        return codes(door("read-spec", mockup="draft", pointer="/version")["errors"])

    imported = computed(
        node("StatusBadge", "a", tone=x("people[0].tone")),
        types=["import type { Person } from './src/people'"],
        data=[{"const": "people", "type": "Person[]", "value": []}],
    )
    wrong = [("option-invalid", f"{NODE}/options/tone")]
    assert codes(door.write(imported)["errors"]) == wrong
    # The file changes while the kept program does not import it.
    assert door.write(computed(x("1")))["ok"]
    crew.write({"src/people.ts": "export interface Person { tone: 'info' }"})
    assert door.write(imported)["ok"]
    assert errors() == []

    original = (crew / BADGE).read_text()
    try:
        crew.write({BADGE: original.replace("info", "notice")})
        assert errors() == wrong
        assert "mockups/draft/spec.json:" in crew.run("check").stdout
    finally:
        crew.write({BADGE: original, **MORE})


def test_code_tools_see_into_parts_and_expressions(door, crew):
    classes = x("`flex ${on ? 'bg-[#dc2626]' : ''} p-${1}`")
    content = computed(
        node("PageHeader"),
        x("true && $a", a=[node("Button", "Go", icon=x("UserPlus"), kind=x("1 > 0 ? 'primary' : 'secondary'"))]),
        parts={"PageHeader": {"locals": [{"state": "on", "value": True}], "tree": [node("div", className=classes)]}},
    )
    assert door.write(content)["ok"]
    lines = (crew / "mockups/draft/spec.json").read_text().split("\n")

    def marked(items):
        found = (item for item in items if item["file"] == "mockups/draft/spec.json")
        return [lines[item["line"] - 1][item["column"] - 1 :].lstrip('"')[:8] for item in found]

    def usages(of):
        return marked(crew.call("code.usages", of=of)["data"]["usages"])

    assert usages("PageHeader") == [], "the mockup's own part is not the component of that name"
    assert usages("lucide-react#UserPlus") == ["UserPlus"]
    assert len(usages("components-button")) == 1
    assert marked(crew.call("code.lint", files=["mockups"])["data"]["findings"]) == ["bg-[#dc2"]


def test_a_spec_that_the_first_release_saved_keeps_its_meaning_and_its_text(door, crew):
    stored, file = Path(__file__).with_name("spec_of_first_release.json").read_bytes(), crew / "mockups/old/spec.json"
    crew.write({"mockups/old/spec.json": stored})

    read, exported = door("read-spec", mockup="old"), door("export", mockup="old")

    assert (read["errors"], read["warnings"], read["value"]) == ([], [], json.loads(stored))
    assert "data-prices={{ $: '5 + 1' }}" in exported["code"]
    assert file.read_bytes() == stored
    assert door.patch({"op": "replace", "path": "#head/options/title", "value": "All"}, mockup="old")["ok"]
    assert file.read_bytes() == stored.replace(b'"Team"', b'"All"')


def test_without_reacts_types_a_draft_is_saved_with_a_warning(make_project):
    text = (
        "export function Home() { const [n, setN] = useState<number>(0); return <p onClick={() => setN(1)}>{n}</p>; }"
    )

    answer = make_project({}, sample=True).call("mockup.writeSpec", mockup="draft", tsx=text)["data"]

    assert answer["errors"] == []
    assert "type-unresolved" in [issue["code"] for issue in answer["warnings"]]


def verdicts(door, drafts):
    """For each draft: its text, our errors, our warnings, and the compiler's errors in that very text."""
    options = {"strict": True, "paths": {"@/*": [str(door.project / "src/*")]}}
    theirs = compiler_errors(door.project.root, dict(enumerate(drafts)), options)
    answers = [door("write-spec", mockup="draft", tsx=text) for text in drafts]
    return [(drafts[n], answer["errors"], answer["warnings"], theirs[n]) for n, answer in enumerate(answers)]


def test_the_verdict_on_generated_drafts_is_the_compilers(door, tmp_path):
    count = 200 if FULL else 12
    drafts = [typed_draft(random.Random(seed), is_mutated=seed % 4 > 0) for seed in range(count)]

    found = verdicts(door, drafts)

    differing = [item for item in found if bool(item[1]) != bool(item[3])]
    (tmp_path / "differing.json").write_text(json.dumps(differing, indent=2))
    refused = sum(bool(errors) for _, errors, _, _ in found)
    print(f"{count} drafts, {refused} refused, {len(differing)} differ")
    assert [item[1:] for item in differing] == []
    assert count / 4 < refused < count * 3 / 4


def test_no_damaged_draft_passes_unnoticed_or_gets_a_type_error_that_the_compiler_lacks(door, tmp_path):
    chances = map(random.Random, range(200 if FULL else 10))
    drafts = [damaged(chance, random_draft(chance).text) for chance in chances]

    found = verdicts(door, [text for text in drafts if "\0" not in text])

    (tmp_path / "found.json").write_text(json.dumps(found, indent=2))
    missed = [item[1:] for item in found if item[3] and not item[1] and not item[2]]
    of_types = ("type-mismatch", "option-invalid", "option-missing", "name-unknown")
    invented = [item[1:] for item in found if not item[3] and item[1] and all(e["code"] in of_types for e in item[1])]
    print(f"{len(found)} drafts, {len(missed)} missed, {len(invented)} invented")
    assert (missed, invented) == ([], [])
