"""`stories find-by-component`."""

import pytest

BUTTON = "src/components/Button/Button.tsx"
BUTTON_USERS = {"Button": 1, "Dialog": 2, "LoginForm": 2}


def find(project, *words, **options):
    return project.json("stories", "find-by-component", *words, **options)["results"][0]


def distances(result):
    return {row["title"].rpartition("/")[2]: row["distance"] for row in result["matches"]}


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        (BUTTON, BUTTON_USERS),
        ("./src/components/Button/Button", BUTTON_USERS),
        ("Button", BUTTON_USERS),
        ("button", BUTTON_USERS),
        ("Actions/Button", BUTTON_USERS),
        ("actions-button", BUTTON_USERS),
        ("src/components/Button", BUTTON_USERS | {"Button": 0}),
        ("src/components/Button/button.css", {"Button": 2, "Dialog": 3, "LoginForm": 3}),
        ("src/components/Badge/Badge.tsx", {"Badge": 1}),
        ("src/components/Card/Card.stories.tsx", {"Card": 0}),
        ("Avatar", {"Avatar": 1}),
        ("CardHeader", {"Card": 1}),
        ("space", {"Card": 2, "Input": 2, "Dialog": 3, "LoginForm": 3}),
        ("package-lock.json", {}),
    ],
)
def test_what_is_found(shared_acme, wanted, expected):
    result = find(shared_acme, wanted)
    assert (distances(result), "pathNotFound" in result) == (expected, False)


def test_paths_may_be_absolute_or_from_the_working_folder(shared_acme):
    assert distances(find(shared_acme, shared_acme / BUTTON)) == BUTTON_USERS
    assert distances(find(shared_acme, "--cwd", "src/components", "Button/Button.tsx")) == BUTTON_USERS


def test_farther_stories_are_counted(shared_acme):
    result = find(shared_acme, "--componentPaths", '["src/lib/cx.ts"]', "--maxDistance", "2")
    assert (distances(result), result["clipped"]) == ({"Button": 2}, {"count": 2, "distances": [3]})
    assert shared_acme.text("stories", "find-by-component", "Spinner", "--max-distance", "2").splitlines()[:4] == [
        "`Spinner`:",
        "→ 6 stories across 1 component, distances 2..2 (d2=6)",
        "2 beyond maxDistance 2. Raise it to 3 to see them all.",
        "distance 2:",
    ]


def test_a_miss_suggests_a_name(shared_acme):
    expected = {"componentPath": "Buton", "matches": [], "pathNotFound": True, "suggestion": "Button"}
    assert find(shared_acme, "Buton") == expected
    assert find(shared_acme, BUTTON.replace("Button.", "Buton."))["suggestion"] == BUTTON


def test_what_the_preview_loads_is_said_to_reach_every_story(shared_acme):
    text = shared_acme.text("stories", "find-by-component", "src/theme/global.css")
    assert "Every story depends on it, through preview.tsx → global.css." in text


def test_an_element_that_registers_itself_is_used_by_a_bare_import(live):
    source = "import './tag';\nexport default { title: 'tag' };\nexport const One = {};"
    project = live({"src/tag.js": "customElements.define('x-tag', class {});", "src/tag.stories.js": source})
    assert distances(project.ask("stories.findByComponent", componentPaths=["tag"]).data["results"][0]) == {"tag": 1}
