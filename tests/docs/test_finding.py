"""Search, names, filters and pages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyd.analysis.search.ranking import SearchIndex, SearchItem
from storyd.toolsets.budget import MAX_MARKDOWN_BYTES, fit
from support.project import story_file


def component(name, title, extra=""):
    return f"const {name} = (p: {{ {name.lower()}: 1 }}) => <i />;\nexport default {{ title: '{title}', component: {name} }};\nexport const {extra or name + 'Story'} = {{}};"


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("button", "actions-button"),
        ("buttn", "actions-button"),
        ("login form", "forms-loginform"),
        ("LoginFrom", "forms-loginform"),
        ("overlays", "overlays-dialog"),
        ("a modal to confirm", "overlays-dialog"),
        ("dismissible", "feedback-alert"),
        ("onClose", "overlays-dialog"),
        ("dangerous", "actions-button"),
        ("colour tokens", "guides-theming--docs"),
        ("busy", "src/components/Spinner/Spinner.tsx#Spinner"),
    ],
)
def test_search_ranks_the_meant_entry_first(shared_acme, query, first):
    assert shared_acme.call("docs.search", query=query)["data"]["results"][0]["id"] == first


def test_search_has_a_limit_and_may_find_nothing(shared_acme):
    found = shared_acme.json("docs", "search", "form", "--limit", "1")
    assert len(found["results"]) == 1 < found["total"]
    assert "Nothing matches" in shared_acme.text("docs", "search", "zzzqqq")


def test_a_component_with_no_story_is_found_and_marked_but_not_listed(shared_acme):
    assert "[no story]" in shared_acme.text("docs", "search", "spinner")
    shown = shared_acme.text("docs", "show", "Spinner")
    assert all(part in shown for part in ("has no story", "label?: string = 'Loading';", "import { Spinner } from"))
    assert "Spinner" not in shared_acme.text("docs", "list")
    assert "[no story]" not in shared_acme.text("docs", "search", "avatar")


def test_a_component_with_no_jsx_of_its_own_is_found(make_project):
    source = """
        export const Loud = ({ children }) => cloneElement(children, { loud: true });
        export function Gate(props) { return props.children; }
        export const CountChildren = (tree) => tree.children.length;
    """
    project = make_project({"src/kit.jsx": source})
    assert [project.call("docs.show", id=name)["ok"] for name in ("Loud", "Gate", "CountChildren")] == [
        True,
        True,
        False,
    ]


def test_a_miss_suggests_near_ids(shared_acme):
    assert shared_acme.json("docs", "show", "general-buton", exit_code=1)["suggestions"][0] == {
        "id": "actions-button",
        "name": "Button",
    }
    missed = shared_acme.text("docs", "show-story", "actions-button--nope", exit_code=1)
    assert "Danger (actions-button--danger)" in missed
    assert shared_acme.call("docs.showStory", componentId="Button", storyName="Large and dangerous")["ok"]


def test_an_ambiguous_name_is_never_guessed(make_project):
    project = make_project(
        {"src/a.stories.tsx": component("Card", "Old/Card"), "src/b.stories.tsx": component("Card", "New/Card")}
    )
    missed = project.json("docs", "show", "card", exit_code=1)
    assert [item["id"] for item in missed["suggestions"]] == ["old-card", "new-card"]


def test_files_that_share_a_title_keep_all_their_stories(make_project):
    files = {
        f"src/{file}.stories.tsx": component(name, "Card")
        for file, name in (("a", "Icon"), ("b", "Card"), ("c", "Image"))
    }
    project = make_project(files)
    shown = project.json("docs", "show", "card")["entry"]["component"]
    assert (shown["name"], list(shown["reactComponentMeta"]["props"]), len(shown["stories"])) == ("Card", ["card"], 3)
    assert list(shown["subcomponents"]) == ["Icon", "Image"]
    assert [item["code"] for item in project.diagnostics()] == ["title-shared"]


def test_a_long_list_is_paged_in_markdown_and_whole_in_json(make_project):
    project = make_project(
        {
            f"src/S{n:03}.stories.js": story_file(f"Group{n % 2}/Part {n}", *(f"Story{m}" for m in range(9)))
            for n in range(200)
        }
    )
    assert len(project.json("docs", "list", "--with-story-ids")["manifests"]["componentManifest"]["components"]) == 200
    seen, flags = [], []
    while True:
        text = project.text("docs", "list", "--with-story-ids", *flags)
        assert len(text.encode()) < MAX_MARKDOWN_BYTES
        seen += [line for line in text.split("\n") if line.startswith("- ")]
        if "entries are left" not in text:
            break
        flags = ["--offset", text.rpartition("--offset ")[2].partition(",")[0]]
    assert flags
    assert len(set(seen)) == len(seen) == 200

    page = project.json("docs", "list", "group1", "--offset", "98", "--limit", "1")
    assert list(page["manifests"]["componentManifest"]["components"]) == ["group1-part-197"]
    assert page["page"] == {"offset": 98, "total": 100, "nextOffset": 99}


@given(
    st.lists(st.text(st.characters(categories=["L"]), min_size=1, max_size=12), min_size=1, max_size=8),
    st.text(max_size=20),
)
def test_any_name_is_found_by_itself(names, noise):
    index = SearchIndex([SearchItem({"name": name}) for name in names])
    assert 0 in [hit.index for hit in index.search(names[0])]
    assert all(hit.index < len(names) for hit in index.search(noise))


@given(st.lists(st.sampled_from(["```\n", "## Héading 😀\n", "text " * 3000 + "\n", "語" * 20_000]), max_size=12))
def test_any_answer_fits_the_budget(parts):
    text = "".join(parts)
    fitted = fit(text, "Ask again.")
    assert len(fitted.encode()) < MAX_MARKDOWN_BYTES
    assert fitted == text or fitted.endswith("Ask again.")


def test_only_exports_that_look_like_components_are_found(make_project):
    source = """
        import * as Primitive from 'primitives';
        import { createContext, memo } from 'react';
        export const KitRoot = Primitive.Root, KitContext = createContext(null), KIT_SIZES = [1];
        export const KitMemo = memo(() => <i />), useKit = () => <i />;
        export function KitHelper() { return 1; }
        export default () => <b />;
    """
    project = make_project({"src/kit-panel.tsx": source, "src/kit.test.tsx": "export const KitTest = () => <i />;"})
    found = project.call("docs.search", query="kit")["data"]["results"]
    assert sorted(item["name"] for item in found) == ["KitMemo", "KitPanel", "KitRoot"]
