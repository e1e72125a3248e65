"""Manifests in and out."""

import contextlib
import functools
import http.server
import threading

import pytest

from support.manifests import assert_same_markdown, storybooks_answers
from support.project import MAIN, story_file
from support.storybook import free_port, storybook

TREE = {
    "name": "union",
    "elements": [{"name": "literal", "value": "'a'"}, {"name": "Array", "elements": [{"name": "string"}]}],
}
CALLBACK = {
    "name": "signature",
    "type": "function",
    "signature": {"arguments": [{"name": "e", "type": {"name": "Map", "elements": [TREE]}}]},
}
RECORD = {
    "name": "signature",
    "type": "object",
    "signature": {"properties": [{"key": "k", "value": {"name": "number", "required": True}}]},
}
VERSION_0 = {
    "manifests/components.json": {
        "v": 0,
        "components": {
            "old": {
                "id": "old",
                "name": "Old",
                "description": "😀" * 30 + "long " * 20,
                "import": "import { Old } from 'kit';",
                "jsDocTags": {"see": ["one\n\ntwo", ""], "deprecated": [""], "example": ["<Old />"], "ignore": [""]},
                "reactDocgen": {
                    "props": {
                        "a": {"tsType": TREE, "required": False, "description": "", "defaultValue": {"value": "'a'"}},
                        "b": {"tsType": CALLBACK, "description": "two\nlines"},
                        "c": {"tsType": RECORD, "required": True},
                        "d": {},
                    }
                },
                "subcomponents": {
                    "Bad": {"name": "Bad", "summary": "S", "error": {"name": "E", "message": "M"}},
                    "Vue": {"name": "Vue.Part", "apiDescription": "## Props\n\n```\n# kept\n```"},
                },
                "stories": [
                    *({"id": f"old--s{n}", "name": f"S{n}", "snippet": "x"} for n in range(4)),
                    {"id": "old--none", "name": "None", "description": "D"},
                ],
            },
            "typed": {
                "id": "typed",
                "name": "Typed",
                "reactDocgenTypescript": {
                    "tags": {"since": 2},
                    "props": {
                        "a": {
                            "type": {
                                "name": "enum",
                                "raw": "A",
                                "value": [{"value": '"x"'}, {"value": "true"}, {"value": "false"}],
                            }
                        }
                    },
                },
            },
        },
    },
    "manifests/docs.json": {
        "v": 0,
        "docs": {
            "g--docs": {
                "id": "g--docs",
                "name": "Docs",
                "title": "G",
                "content": "import a from 'b';\n\n<Meta />\n<b>Bold {x}</b> text\n",
            }
        },
    },
}


def test_storybooks_manifests_give_storybooks_markdown(make_project):
    acme = make_project(sample=True, packages="copy")
    storybook(acme, "build", "-o", acme / "../built")
    assert assert_same_markdown(make_project, acme / "../built") == 27


def test_version_0_manifests_give_storybooks_markdown(make_project):
    assert assert_same_markdown(make_project, make_project(VERSION_0).root) == 10


class Handler(http.server.SimpleHTTPRequestHandler):
    release = threading.Event()

    def do_GET(self):
        if self.path.startswith("/hung/"):
            self.release.wait()
        with contextlib.suppress(ConnectionError):
            super().do_GET()

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(folder):
    Handler.release.clear()
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            Handler.release.set()
            server.shutdown()


@pytest.fixture(scope="module")
def exported(shared_acme, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    assert shared_acme.json("manifests", "-o", folder / "kit")["components"] == 8
    return folder


def composing(make_project, refs, **options):
    main = MAIN.replace("export default {", f"export default {{ refs: {refs},")
    return make_project({".storybook/main.js": main, "src/Own.stories.js": story_file("Own", "A")}, **options)


def test_storybook_composes_our_manifests(make_project, exported):
    assert len(storybooks_answers(exported / "kit")) == 27
    with serving(exported) as address:
        project = composing(make_project, {"kit": {"title": "Kit", "url": f"{address}/kit"}}, packages=True)
        assert "- Button (actions-button): Clickable action trigger" in storybook(project, "tools", "docs", "list")
        shown = storybook(project, "tools", "docs", "show", "--id", "actions-button", "--storybookId", "kit")
    assert "loading?: boolean = false;" in shown
    assert "import { Button } from '@/components/Button/Button';" in shown


def test_an_export_reads_back_as_the_source_does(make_project, shared_acme, exported):
    consumer = make_project({"storyd.json": {"refs": {"kit": {"url": str(exported / "kit/manifests")}}}})
    for words in (
        ("show", "dialog"),
        ("show", "Alert"),
        ("show", "guides-theming--docs"),
        ("show-story", "forms-input--empty"),
    ):
        assert consumer.text("docs", *words) == shared_acme.text("docs", *words)
    assert consumer.json("docs", "search", "buttn")["results"][0]["id"] == "actions-button"
    assert consumer.diagnostics() == []


def test_each_source_is_listed_with_its_status_and_delays_no_other(make_project, exported):
    for name, text in (("bad", '{"v": 1, "components": {"a": {"id": 3}}}'), ("future", '{"v": 9}'), ("html", "<html>")):
        (exported / name / "manifests").mkdir(parents=True)
        (exported / name / "manifests/components.json").write_text(text)
    with serving(exported) as address:
        refs = {name: {"url": f"{address}/{name}/"} for name in ("kit", "bad", "future", "html", "none", "hung")}
        project = composing(make_project, refs | {"down": {"url": f"http://user:secret@127.0.0.1:{free_port()}"}})
        slow = ["every one"]
        while slow not in ([], ["hung"]):
            listed = project.call("docs.list")
            errors = {item["source"]["id"]: item.get("error", "") for item in listed["data"]["sources"]}
            slow = [name for name, error in errors.items() if "has not answered yet" in error]
        reasons = {"bad": "not a valid manifest", "future": "version 9", "html": "not JSON", "none": "404"}
        reasons |= {"hung": "has not answered yet", "down": "cannot be reached"}
        assert all(reason in errors[name] for name, reason in reasons.items()), errors
        assert "secret" not in str(listed)
        assert "# Local\nid: local\n\n## Components\n\n- Own (own)" in listed["markdown"]

        assert "loading?" in project.text("docs", "show", "actions-button", "--storybook-id", "kit")
        assert project.json("docs", "show", "actions-button")["resolvedStorybookId"] == "kit"
        assert (
            project.json("docs", "show", "x", "--storybook-id", "bad", exit_code=1)["error"]["code"]
            == "source-unavailable"
        )
        assert (
            project.json("docs", "show", "x", "--storybook-id", "kt", exit_code=1)["error"]["code"] == "source-unknown"
        )


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_source_is_never_stale_and_no_reference_leads_out_of_it(make_project, is_remote):
    def manifest(name, **row):
        return {"kit/manifests/components.json": {"v": 1, "components": {"a": {"id": "a", "name": name, **row}}}}

    site = make_project(manifest("One") | {"secret.json": {"description": "secret"}})
    with serving(site.root) as address:
        project = composing(make_project, {"kit": {"url": f"{address if is_remote else site.root}/kit"}})
        assert "# One" in project.call("docs.show", id="a", storybookId="kit")["markdown"]
        site.write(manifest("Two"))
        assert "# Two" in project.call("docs.show", id="a", storybookId="kit")["markdown"]
        site.write(manifest("Two", docgen={"$ref": "../../secret.json"}))
        assert (
            project.json("docs", "show", "a", "--storybook-id", "kit", exit_code=1)["error"]["code"]
            == "source-unavailable"
        )
