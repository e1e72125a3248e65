"""The code tools on an application, through the daemon and the viewer."""

import re

import pytest
from playwright.sync_api import expect

from changes.browser import chromium
from support.apps import make_app
from support.packages import FULL, corpus
from usages.conftest import OpenProject
from usages.references import both_references
from viewer.pages import link

EXTRA = "import { Button, Stepper } from '@/components';\n<Stepper />; <Button kind='danger' />"


@pytest.fixture(scope="module")
def crew(make_shared_project):
    return make_app(make_shared_project, "crew-app")


@pytest.fixture
def add_page(crew):
    yield lambda: crew.write({"src/pages/Extra.tsx": EXTRA})
    (crew / "src/pages/Extra.tsx").unlink(missing_ok=True)


def test_usages_of_a_prop_see_a_spread_and_count_values(crew):
    found = crew.json("code", "usages", "Button.kind")
    [spread] = [usage for usage in found["usages"] if usage["file"] == "src/pages/SettingsPage.tsx"]
    assert (spread["line"], spread["kind"], spread["props"]["kind"]) == (12, "app", "danger")
    values = [{"value": "secondary", "count": 5}, {"value": "danger", "count": 2}]
    assert found["props"] == {"kind": {"count": 8, "values": values, "computed": 1}}


def test_an_installed_component_is_told_from_the_projects_namesake(crew):
    [usage] = crew.call("code.usages", of="@mantine/core#Button")["data"]["usages"]
    assert (usage["file"], usage["name"]) == ("src/pages/SettingsPage.tsx", "MantineButton")
    assert crew.call("code.usages", of="@mantine/core#Tooltip")["data"]["usages"] == []


def test_a_variable_is_no_flag(crew):
    assert crew.json("code", "usages", "--color-brand-600")["usages"][0]["written"] == "bg-brand-600"
    assert "Did you mean --of?" in crew.run("code", "usages", "--off", "Button").stderr


def test_audit_follows_edits(crew, add_page):
    audit = crew.call("code.audit")["data"]
    components = {item["id"]: item for item in audit["components"]}
    assert audit["unused"] == [{"id": "components-stepper", "name": "Stepper"}]
    assert (components["components-button"]["count"], components["@mantine/core#Select"]["count"]) == (7, 2)
    assert components["components-button"]["propsNeverSet"] == ["size", "loading"]
    assert sum(audit["findings"].values()) == len(crew.call("code.lint")["data"]["findings"])
    add_page()
    audit = crew.call("code.audit")["data"]
    assert (audit["unused"], audit["components"][0]["count"]) == ([], 8)


def test_docs_show_real_call_sites_that_break_no_rule(crew):
    shown = crew.call("docs.show", id="Button")
    assert "Used 7 times in 4 files." in shown["markdown"]
    sites = shown["data"]["usage"]["callSites"]
    assert 1 <= len(sites) <= 2
    for site in sites:
        assert site["code"] in (crew / site["file"]).read_text()
        assert not re.search(r"\bsmall\b|\{\.\.\.", site["code"])
    assert "usage" not in crew.call("docs.show", id="Stepper")["data"]


def test_docs_count_the_uses_that_the_index_has(crew):
    for id in crew.call("docs.list")["data"]["manifests"]["componentManifest"]["components"]:
        uses = [use for use in crew.json("code", "usages", id)["usages"] if use["kind"] == "app"]
        assert crew.call("docs.show", id=id)["data"].get("usage", {"count": 0})["count"] == len(uses), id


def test_stories_are_found_by_a_token_and_by_an_installed_component(crew):
    wanted = ["--color-brand-600", "@mantine/core#Badge"]
    results = crew.call("stories.findByComponent", componentPaths=wanted, maxDistance=1)["data"]["results"]
    assert [{match["title"] for match in result["matches"]} for result in results] == [
        {"Components/Button", "Components/PageHeader"},
        {"Components/StatusBadge"},
    ]


def test_the_setting_turns_the_toolset_off(make_project):
    project = make_project({"storyd.json": {"toolsets": {"code": False}}})
    assert project.json("code", "audit", exit_code=1)["error"]["code"] == "tool-unknown"


def test_the_audit_page_lists_filters_and_follows_edits(crew, add_page):
    with chromium() as browser:
        page = browser.new_page()
        page.goto(link(crew, "--audit"))
        expect(page.get_by_role("heading", name="Unused (1)")).to_be_visible(timeout=60_000)
        page.get_by_label("Filter components").fill("components-button")
        expect(page.locator("summary")).to_have_count(1)
        page.get_by_text("7 uses in 4 files").click()
        expect(page.get_by_text("src/pages/SettingsPage.tsx:12")).to_be_visible()
        add_page()
        expect(page.get_by_text("src/pages/Extra.tsx:2")).to_be_visible(timeout=60_000)


@pytest.mark.parametrize("name", ["crew-app", "wise"] if FULL else ["crew-app"])
def test_tags_include_every_reference_of_the_compiler(crew, name):
    project = OpenProject(crew.root if name == "crew-app" else corpus() / name)
    ours, theirs = both_references(project)
    project.workspace.close()
    assert sum(map(len, theirs.values())) > 20
    # The index also follows constants, and members that are assigned, where the compiler sees a new name.
    assert all(set(theirs[id]) <= set(ours[id]) for id in theirs)
    most_used = sorted(theirs, key=lambda id: -len(theirs[id]))[:20]
    assert [ours[id] for id in most_used] == [theirs[id] for id in most_used]
