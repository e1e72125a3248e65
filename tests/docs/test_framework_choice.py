"""Which framework a project is taken for."""

import contextlib

import pytest

from storyd.analysis.components.model import Framework
from storyd.services.docs.documents import component_docs
from storyd.services.docs.framework import project_framework
from storyd.workspace.caller import Caller
from storyd.workspace.workspace import Workspace

COMPUTED = "process.env.KIND"

# name: (the config's `framework`, the project's dependencies, what it is read as, the name that it is known by)
CASES = {
    "next": ("'@storybook/nextjs-vite'", [], Framework.REACT, "nextjs"),
    "rsbuild": ("'storybook-react-rsbuild'", [], Framework.REACT, "react"),
    "nuxt": ("'@storybook-vue/nuxt'", [], Framework.VUE, "vue"),
    "solid": ("'storybook-solidjs-vite'", ["react"], None, "solid"),
    "unheard-of": ("'storybook-zebra'", ["react"], None, "storybook-zebra"),
    "computed-vue": (COMPUTED, ["@storybook/vue3-vite", "react"], Framework.VUE, "vue"),
    "computed-solid": (COMPUTED, ["solid-js", "react"], None, "solid"),
    "computed-two": (COMPUTED, ["@storybook/vue3-vite", "@storybook/react-vite"], None, None),
    "computed-none": (COMPUTED, [], None, None),
}


@pytest.mark.parametrize("name", CASES)
def test_a_framework_is_read_as_itself_or_said_to_be_unread(make_project, name):
    written, dependencies, known, known_name = CASES[name]
    project = make_project(
        {
            ".storybook/main.js": f"export default {{ stories: ['../src'], framework: {written} }};",
            "package.json": {"devDependencies": dict.fromkeys(dependencies, "*")},
            "src/a.stories.jsx": "import { A } from './a';\nexport default { title: 'a', component: A };\nexport const S = {};",
            "src/a.jsx": "export const A = () => <p />;",
        }
    )
    with contextlib.closing(Workspace(str(project.root), watch=False)) as workspace:
        found = workspace.read(project_framework, Caller())
        assert (found.known, found.name) == (known, known_name)
        if known is None:
            docs = workspace.read(lambda snapshot: component_docs(snapshot, "a"), Caller())
            assert (known_name or "cannot tell the project's framework") in docs.problems[0]
            assert docs.stories[0].is_source
