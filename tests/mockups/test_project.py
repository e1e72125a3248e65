"""Mockups as the project changes around them, and as people save them."""

import json
import os
import random
import threading
from pathlib import Path

import jsonschema_rs
import psutil
import pytest
from watchdog.events import FileSystemEventHandler
from watchdog.observers import Observer

from storyd.workspace.state import state_folder
from support.accuracy import compiler_errors
from support.mockups import DOORS, NODE, Door, codes, door_to, node, note, notes, spec
from support.packages import FULL
from support.project import wait_for_exit
from support.wire import Wire

SPEC = "mockups/sign-in/spec.json"
NOTES = "mockups/sign-in/annotations.json"


@pytest.mark.parametrize("kind", DOORS)
def test_a_verdict_does_not_outlive_the_types_that_it_rests_on(acme, kind):
    with door_to(acme, kind) as door:
        assert door.write(spec(node("Badge", "A", tone="muted"), node("layout-card--basic")))["ok"]
        acme.replace("src/theme/theme.ts", "muted", "quiet")
        acme.replace("src/components/Card/Card.stories.tsx", "const Basic", "const Plain")
        expected = [("option-invalid", f"{NODE}/options/tone"), ("story-unknown", "/pages/0/tree/1/story")]
        assert codes(door("list")["mockups"][0]["errors"]) == codes(door.patch()["errors"]) == expected
    assert [(item["code"], item["line"]) for item in acme.diagnostics()] == [("option-invalid", 11), ("story-unknown", 18)]  # fmt: skip


def test_a_write_does_not_trust_a_node_that_was_right_before(acme):
    """Nodes that have not changed are passed over, unless anything else that they rest on has."""
    far = "https://cdn.example.com/a.png"
    tree = [node("img", src=far), node("Badge", "A", tone="fixture:tone"), node("a", href="page:main")]
    tree.append(node("Card", style={"--gap": 1}))
    augmented = "import 'react'; declare module 'react' { interface CSSProperties { '--gap'?: number } }"
    good = {"storyd.json": {"remoteOrigins": ["https://cdn.example.com"]}, "src/css.d.ts": augmented}
    base = spec(*tree, fixtures={"tone": "muted"})

    def errors(content, files=None):
        acme.write(good)
        assert acme.call("mockup.writeSpec", mockup="draft", spec=base)["ok"]
        acme.write(files or {})
        return [item["code"] for item in acme.call("mockup.writeSpec", mockup="draft", spec=content)["data"]["errors"]]

    assert errors(base, {"storyd.json": {}}) == ["remote-url"]
    assert errors(base, {"src/css.d.ts": augmented.replace("number", "string")}) == ["option-invalid"]
    assert errors(spec(*tree, fixtures={"tone": "loud"})) == ["option-invalid"]
    assert errors(spec(*tree, id="other", fixtures={"tone": "muted"})) == ["page-unknown"]
    assert errors(spec(tree[1] | {"children": []}, fixtures={"tone": "muted"})) == ["option-missing"]
    links = [node("a", href="fixture:a", title=title) for title in "AB"]
    for users in (links, links[1:]):
        answer = acme.call("mockup.writeSpec", mockup="draft", spec=spec(*users, fixtures={"a": "javascript:a()"}))
        assert not answer["ok"]


def test_only_the_components_in_use_are_compiled_and_only_once(acme):
    def runs_after(content):
        assert acme.call("mockup.writeSpec", mockup="draft", spec=content)["ok"]
        return acme.status()["compiler"]["runs"]

    assert runs_after(spec(node("div", "A"))) == 0
    first = runs_after(spec(node("Avatar", name="A")))
    assert 0 < first <= 2
    assert runs_after(spec(node("Avatar", name="B"))) == first


@pytest.mark.parametrize("kind", DOORS)
def test_broken_json_does_not_cost_the_last_good_pages_or_another_mockup(acme, kind):
    with door_to(acme, kind) as door:
        door.write(spec("A"))
        acme.write({"mockups/draft/spec.json": '{"version": 1,'})
        for _ in ("while running", "after a restart"):
            broken, other = door("list")["mockups"]
            assert (broken["pages"], codes(broken["errors"])) == ([{"id": "main", "title": "Main"}], [("json-syntax", "")])  # fmt: skip
            assert other["errors"] == []
            answer = door("read-spec", mockup="draft")
            assert (answer["ok"], answer["text"], answer["lastGood"]) == (False, '{"version": 1,', spec("A"))
            acme.kill_daemon()


def test_hand_edits_reach_the_history_with_nobody_asking(acme):
    recorded = threading.Semaphore(0)

    class Handler(FileSystemEventHandler):
        def on_moved(self, event):
            recorded.release()

    acme.call("mockup.history", mockup="sign-in")
    observer = Observer()
    observer.schedule(Handler(), str(state_folder(str(acme.root))), recursive=True)
    observer.start()
    try:
        for text in ("one", "two"):
            acme.write({SPEC: spec(text)})
            assert recorded.acquire(timeout=60)
    finally:
        observer.stop()
    assert acme.call("mockup.readSpec", mockup="sign-in", version=2)["data"]["value"] == spec("one")
    assert state_folder(str(acme.root)).stat().st_mode & 0o077 == 0


def test_writes_add_nothing_else_to_git_status(acme):
    acme.write({".gitignore": "node_modules"}).commit()
    acme.call("mockup.writeSpec", mockup="draft", spec=spec())
    assert acme.git("status", "--porcelain", "-uall") == "?? mockups/draft/spec.json\n"


def test_without_the_compiler_a_write_is_refused_and_not_waved_through(acme, tmp_path):
    broken = os.environ | {"STORYD_CACHE_DIR": str(tmp_path), "PATH": str(tmp_path)}
    words = ["mockup", "write-spec", "draft", "--spec", json.dumps(spec(node("Button", nonsense=1)))]
    answer = json.loads(acme.run(*words, "--json", "--no-attach", env=broken).stdout)
    assert codes(answer["errors"]) == [("compiler-unavailable", f"{NODE}/type")]
    check = json.loads(acme.run("check", "--json", "--no-attach", env=broken).stdout)
    assert (check["errors"], {item["code"] for item in check["diagnostics"]}) == (0, {"compiler-unavailable"})


async def test_safe_mode_neither_hides_a_mockup_tool_nor_lists_a_project_tool(acme):
    acme.write({NOTES: notes(note("a", "submit"))})
    calls = {
        "list": {},
        "blocks": {"types": ["Button"]},
        "history": {"mockup": "sign-in"},
        "read_spec": {"mockup": "sign-in"},
        "export": {"mockup": "sign-in"},
        "write_spec": {"mockup": "draft", "spec": spec()},
        "patch_spec": {"mockup": "sign-in", "patch": []},
        "restore": {"mockup": "sign-in", "version": 1},
        "annotations": {"mockup": "sign-in"},
        "reply": {"mockup": "sign-in", "id": "a", "text": "b"},
        "resolve_annotation": {"mockup": "sign-in", "id": "a"},
    }
    effects = {tool["tool"]: tool["effect"] for tool in acme.request("storyd/describe")["tools"]}
    async with acme.mcp("--safe") as agent:
        listed = {tool.name: tool for tool in (await agent.list_tools()).tools}
        assert len(listed) == sum(effect != "project" for effect in effects.values())
        for name, arguments in calls.items():
            answer = await agent.call_tool(f"mockup_{name}", arguments)
            assert not answer.is_error, answer
            assert answer.structured_content == json.loads(answer.content[0].text)
    writers = {name for name in calls if not listed[f"mockup_{name}"].annotations.read_only_hint}
    assert writers == {"write_spec", "patch_spec", "restore", "reply", "resolve_annotation"}


SAVED_AS = {
    "a BOM": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "tabs": lambda text: text.replace("  ", "\t"),
    "all of them": lambda text: "\ufeff" + text.replace("\n", "\r\n").replace("  ", "\t"),
    "escapes": lambda text: json.dumps(json.loads(text), indent=2),
}
WORDS = "Größe 设置 إعدادات 🌱"
FILES = {
    "storyd.json": {"mockupsDir": "草稿 files", "remoteOrigins": ["https://cdn.example.com"]},
    "草稿 files/draft/spec.json": spec(node("img", id="a", alt=WORDS, src="https://cdn.example.com/a"), node("Buton")),
    "草稿 files/draft/annotations.json": notes(note("a", "a", text=WORDS)),
}


def test_files_read_the_same_however_they_were_saved(acme):
    def answers(save):
        acme.write(
            {name: save(json.dumps(data, indent=2, ensure_ascii=False)).encode() for name, data in FILES.items()}
        )
        read = acme.json("mockup", "read-spec", "draft")
        problems = [(item["code"], item["line"]) for item in acme.json("check", exit_code=1)["diagnostics"]]
        found = acme.json("mockup", "annotations", "draft")
        assert acme.json("mockup", "patch-spec", "draft", "--patch", '{"op": "remove", "path": "/pages/0/tree/1"}')[
            "ok"
        ]
        assert acme.json("mockup", "reply", "draft", "--id", "a", "--text", WORDS)["replies"][0]["text"] == WORDS
        return read["value"], read["errors"], problems, found, (acme / "草稿 files/draft/spec.json").read_bytes()

    clean = answers(lambda text: text)
    assert (clean[2], clean[3]["annotations"][0]["node"]["options"]["alt"]) == ([("type-unknown", 17)], WORDS)
    assert {name: answers(save) for name, save in SAVED_AS.items()} == dict.fromkeys(SAVED_AS, clean)


@pytest.mark.parametrize("file", [SPEC, NOTES, "storyd.json"])
def test_a_comment_or_a_trailing_comma_is_named(acme, file):
    for text, cause in (('{\n  // why\n  "a": 1\n}', "comments"), ('{\n  "a": [1,]\n}', "trailing comma")):
        acme.write({file: text})
        (line, _) = acme.text("check", exit_code=1).splitlines()
        assert line.startswith(f"{file}:2:")
        assert cause in line


def test_kill_9_during_writes_leaves_each_file_whole(make_project):
    """The daemon is killed just as it touches a file, and not at a moment picked by a clock."""
    project, chance = make_project({"src/a.stories.js": "export default {}"}), random.Random(4)
    padding = ["x" * 1000] * 300
    project.write({SPEC: spec("0", *padding), NOTES: notes(note("a", replies=[]), padding=padding), ".storyd/a": ""})
    touched = threading.Semaphore(0)

    class Handler(FileSystemEventHandler):
        def on_any_event(self, event):
            if not event.is_directory and event.event_type in ("created", "modified", "moved"):
                touched.release()

    observer = Observer()
    observer.schedule(Handler(), str(project.root), recursive=True)
    observer.start()
    seen, interrupted = {"0"}, 0
    try:
        for number in range(200 if FULL else 12):
            daemon = psutil.Process(project.status()["pid"])
            assert project.call("mockup.reply", mockup="sign-in", id="a", text=f"kept {number}")["ok"]
            while touched.acquire(blocking=False):
                pass
            with Wire(project) as wire:
                for step in range(10):
                    seen.add(text := f"{number}.{step}")
                    patch = [{"op": "replace", "path": NODE, "value": text}]
                    calls = {"patchSpec": {"patch": patch}, "reply": {"id": "a", "text": text}}
                    for tool, arguments in calls.items():
                        params = {"tool": f"mockup.{tool}", "input": {"mockup": "sign-in", **arguments}}
                        wire.send(id=f"{tool}{step}", method="storyd/call", params=params)
                for _ in range(chance.randint(1, 8)):
                    assert touched.acquire(timeout=60)
                daemon.kill()
                wait_for_exit(daemon)
            first, *rest = json.loads((project / SPEC).read_text())["pages"][0]["tree"]
            assert (first in seen, rest) == (True, padding)
            saved = json.loads((project / NOTES).read_text())
            texts = [reply["text"] for reply in saved["annotations"][0]["replies"]]
            assert (sum(text.startswith("kept") for text in texts), saved["padding"]) == (number + 1, padding)
            assert sorted(os.listdir(Path(project / SPEC).parent)) == ["annotations.json", "spec.json"]
            interrupted += sum(text.startswith(f"{number}.") for text in texts) < 10
    finally:
        observer.stop()
    assert interrupted > number / 2, "most kills came too late to prove anything"
    newest = project.call("mockup.history", mockup="sign-in")["data"]["versions"][0]
    assert newest["digest"] == project.call("mockup.readSpec", mockup="sign-in")["data"]["digest"]


def test_the_schema_follows_the_components(acme):
    def is_valid(*tree):
        return jsonschema_rs.validator_for(schema).is_valid(spec(*tree))

    schema = acme.json("schema")
    assert jsonschema_rs.meta.is_valid(schema)
    assert is_valid("A", node("Dialog.Footer", align="end"), node("actions-button", size="lg", onClick="page:main"))
    wrong = [node("Buton"), node("a--b"), node("Button", size="xl"), node("Button", sise="lg"), node("Avatar"), 7]
    wrong += [
        node("Card", node("Alert", actions=[{}])),
        node("div", style={"gpa": 1}),
        node("sketch"),
        node("p", key=1),
    ]
    assert [item for item in wrong if is_valid(item)] == []
    acme.replace("src/components/Button/Button.tsx", "lg: 'btn-lg'", "xl: 'btn-xl'")
    schema = acme.json("schema")
    assert is_valid(node("Button", size="xl"))


@pytest.mark.parametrize("kind", DOORS)
def test_blocks_says_enough_to_write_a_spec(shared_acme, kind):
    with door_to(shared_acme, kind) as door:
        overview = door("blocks")
        rows = {row["type"]: row for row in overview["blocks"]}
        assert door.write(overview["format"]["example"])["ok"]
        assert door("write-spec", mockup="draft", tsx=overview["format"]["tsx"])["errors"] == []
        assert rows["Avatar"]["options"]["name"] == "string // Person's full name."
        assert rows["Alert"]["options"]["actions?"].startswith("Array<{label: string, onSelect?: function}>")
        assert (rows["Avatar"]["children"], rows["Badge"]["children"]) == ("none", "node | string (required)")
        assert {"Dialog.Footer", "CardHeader", "Spinner"} <= rows.keys()
        assert not [name for name in rows if "#" in name]
        assert door("blocks", query="confirm modal", limit=1)["blocks"] == [rows["Dialog"]]
        assert "Button" in door("blocks", types=["Buton"])["blocks"][0]["error"]


def test_a_draft_names_components_by_id_or_by_path(kit):
    hidden = "enum Tone { Calm = 'calm' }\nexport const Note = (_: { tones: Tone[]; to: `/${string}` }) => <i />;"
    project = kit.write({"src/kit/Note.tsx": hidden})
    door = Door(project)
    tabs = node("Tabs", node("b", slot="tabs.0.content"), tabs=[{"title": "One"}])
    tree = [node("shop-tag", price=2), node("blog-tag", topic="a"), tabs, node("Note", tones=["calm"], to="page:main")]
    assert door.write(spec(*tree))["errors"] == []

    edited = door("write-spec", mockup="draft", edits=[{"old": "price={2}", "new": "price={1 + 2}"}])
    code = door("export", mockup="draft")["code"]
    by_path = "import { Tag } from '@/blog/Tag';\nexport const Main = () => <Tag topic='b' />;"

    assert edited["errors"] == []
    assert "as never" not in code and "<Tag2 topic=" in code
    assert compiler_errors(project.root, {0: code}, {"strict": True, "paths": {"@/*": [str(project / "src/*")]}}) == {
        0: []
    }
    assert door("write-spec", mockup="draft", tsx=by_path)["errors"] == []
    assert door("read-spec", mockup="draft", pointer="/pages/0/tree/0/type")["value"] == "blog-tag"


def test_an_export_reads_as_if_written_by_hand_and_imports_from_where_it_goes(kit):
    card = node("Card", node("CardHeader", node("Button", "Next", slot="action", onClick="page:main"), title="Plan"))
    tags = [node("shop-tag", price=2), node("blog-tag", topic="a"), node("Chart", size="lg")]
    assert kit.call("mockup.writeSpec", mockup="export", spec=spec(card, *tags))["ok"]
    assert kit.text("mockup", "export", "export") == EXPORTED
    kit.replace("tsconfig.json", "./src/*", "./elsewhere/*")
    (kit / "vite.config.ts").unlink()
    assert kit.call("mockup.writeSpec", mockup="export", spec=spec(tags[0]))["ok"]
    moved = kit.text("mockup", "export", "export", "--destination", "src/pages/Main.tsx")
    assert moved.startswith("import { Tag } from '../shop/Tag';")


EXPORTED = """\
import { Tag as Tag2 } from '@/blog/Tag';
import { Button } from '@/components/Button/Button';
import { Card, CardHeader } from '@/components/Card/Card';
import { Chart, Size } from '@/kit/kit';
import { Tag } from '@/shop/Tag';

export function MainPage({ onNavigate = () => {} }: { onNavigate?: (page: string) => void }) {
  return (
    <>
      <Card>
        <CardHeader
          title="Plan"
          action={<Button onClick={() => onNavigate('main')}>Next</Button>}
        />
      </Card>
      <Tag price={2} />
      <Tag2 topic="a" />
      <Chart size={Size.Large} />
    </>
  );
}
"""


def test_the_example_in_the_docs_is_valid(shared_acme):
    manual = (Path(__file__).parents[2] / "docs/mockups.md").read_text()
    example = manual.split("```json\n")[1].partition("```")[0]
    assert shared_acme.call("mockup.writeSpec", mockup="plants", spec=example)["data"]["errors"] == []
