"""Small projects with a story `user`, which uses what is edited, and a story `other`."""

from support.project import MAIN

USER, OTHER = {"user--story"}, {"other--story"}
BOTH, NEITHER = USER | OTHER, set()


def story(title, imports, value):
    return f"{imports}\nexport default {{ title: '{title}' }};\nexport const Story = {{ render: () => {value} }};\n"


def pair(library, *, specifier="./lib", path="src/lib.tsx"):
    """`user` uses the library's `a`, and `other` its `b`."""
    return {
        path: library,
        "src/user.stories.tsx": story("user", f"import {{ a }} from '{specifier}';", "a"),
        "src/other.stories.tsx": story("other", f"import {{ b }} from '{specifier}';", "b"),
    }


def single(imports, value="x"):
    return {"src/user.stories.tsx": story("user", imports, value), "src/other.stories.tsx": story("other", "", "1")}


def assert_reaches(project, edits, expected):
    """An edit and its reversal reach the same stories."""
    assert project.changed_ids() == set()
    project.apply(edits)
    assert project.changed_ids() == expected
    project.commit()
    project.git("revert", "--no-commit", "HEAD")
    assert project.changed_ids() == expected


B = "\nexport const b = 2;"
X = {"src/x/y.ts": "export const x = 1;"}
EDIT_X = {"src/x/y.ts": ("1", "3")}


def main_with(setting):
    return {
        ".storybook/main.js": "import path from 'node:path';\n" + MAIN.replace("  addons", f"  {setting},\n  addons")
    }
