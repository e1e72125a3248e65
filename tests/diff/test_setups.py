"""One edit compared on each builder, framework, layout and Storybook."""

import pytest

from diff.kit import KIT, stories
from support.apps import make_app
from support.framework_packages import storybook_packages
from support.packages import copy_packages, npm_packages, run_tool
from viewer.test_versions import REACT_18, SETUPS, SWC, project_on

IGNORED = {".gitignore": "node_modules\ngenerated\n"}
BUTTON = {path: KIT[path] for path in ("src/button.css", "src/Button.tsx", "tsconfig.json")} | IGNORED
BUTTON["src/Button.stories.tsx"] = stories(
    "Button",
    """export const One = () => <Button label="One" />;
export const Plays = { render: One, play: ({ canvasElement }) => canvasElement.querySelector('button').append('!') };
export const Rule = () => <hr className="icon" title={typeof Button} />;""",
    "import { Button } from './Button';\nimport 'icons/icons.css';",
)
# A package's own file, which only its style sheet names. It is too large for a bundler to inline.
ICONS = {
    "node_modules/icons/package.json": {"name": "icons"},
    "node_modules/icons/icons.css": ".icon { height: 20px; background: url(./dot.svg) }",
    "node_modules/icons/dot.svg": f"<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><circle r='9'/><!--{'.' * 9000}--></svg>",
}
REACT_PLUGIN = "import react from '@vitejs/plugin-react';\nexport default { plugins: [react()] };"


def check(project, changed, identical, cause="Button: border-radius 4px to 8px"):
    answer = project.call("stories.diff")
    assert [row["storyId"] for row in answer["data"]["changed"]] == changed, answer["markdown"]
    assert (answer["data"]["identical"], answer["data"]["newErrors"]) == (identical, []), answer["markdown"]
    assert f"- {cause}, in {len(changed)} stor" in answer["markdown"]
    return answer


@pytest.mark.parametrize("name", SETUPS)
def test_storybook_9_and_10_and_webpack(make_project, name):
    project = project_on(make_project, name, *SETUPS[name], BUTTON, SWC if "webpack" in name else "")
    project.write(ICONS | {"vite.config.js": REACT_PLUGIN}).commit()
    project.replace("src/button.css", "4px", "8px")
    check(project, ["button--one", "button--plays"], ["button--rule"])


def test_a_tailwind_token(make_project):
    project = make_app(make_project, "crew-app", packages="copy").write(IGNORED)
    project.commit()
    project.replace("src/theme/app.css", "--radius-control: 4px", "--radius-control: 8px")
    text = project.text("stories", "diff")
    assert "- Button: border-radius 4px to 8px, in " in text and "- Callout: border-radius 4px to 8px, in " in text
    assert "identical" in text and "nstable" not in text and "ailed" not in text


def test_vue(make_project):
    files = {
        ".storybook/main.js": "export default { framework: '@storybook/vue3-vite', stories: ['../src/*.stories.js'] };",
        "vite.config.js": "import vue from '@vitejs/plugin-vue';\nexport default { plugins: [vue()] };",
        "src/Button.vue": """
            <script setup>defineProps(['plain'])</script>
            <template><b v-if="plain">Plain</b><button v-else>Save</button></template>
            <style scoped>button { border-radius: 4px }</style>
        """,
        "src/Button.stories.js": """
            import Button from './Button.vue';
            export default { title: 'Button', component: Button };
            export const One = {};
            export const Plain = { args: { plain: true } };
            export const Two = {};
        """,
    }
    project = make_project(files | IGNORED)
    copy_packages(storybook_packages(), project / "node_modules")
    project.commit()
    project.replace("src/Button.vue", "4px", "8px")
    check(project, ["button--one", "button--two"], ["button--plain"])


def test_svelte_with_markers_columns_and_tables(make_project):
    edits = {
        "Steps": ('<ol><li class="step">Pay</li></ol>', "li::marker { color: #000002 }"),
        "Terms": ("<p class=\"terms\">{'Some words. '.repeat(90)}</p>", "p { column-count: 2 }"),
        "Total": ('<table class="total"><tbody><tr><td>1</td></tr></tbody></table>', "table { border-spacing: 2px }"),
    }
    files = {
        ".storybook/main.js": "export default { framework: '@storybook/svelte-vite', stories: ['../src/*.stories.js'] };",
        "vite.config.js": "import { svelte } from '@sveltejs/vite-plugin-svelte';\nexport default { plugins: [svelte()] };",
    }
    for name, (markup, style) in edits.items():
        files[f"src/{name}.svelte"] = f"{markup}<style>{style}</style>"
        files[f"src/{name}.stories.js"] = (
            f"import It from './{name}.svelte';\nexport default {{ component: It }};\nexport const One = {{}};"
        )
    project = make_project(files | IGNORED)
    copy_packages(storybook_packages(), project / "node_modules")
    project.commit()
    for name in edits:
        project.replace(f"src/{name}.svelte", "2", "9")
    assert [line for line in project.text("stories", "diff").splitlines() if line.lstrip().startswith("-")] == [
        "- Steps: color #000002 to #000009, in 1 story: `steps--one` (on `li.step::marker`)",
        "- Terms: column-count 2 to 9, in 1 story: `terms--one` (on `p.terms`)",
        "- Total: border-spacing 2px to 9px, in 1 story: `total--one` (on `table.total`)",
    ]


def test_a_pnpm_workspace_link_and_a_generated_file_lead_to_the_old_sources(make_project):
    tools = {"storybook": "11.1.2", "@storybook/react-vite": "11.1.2", "vite": "8.4.6"}
    app = {"name": "app", "type": "module", "dependencies": {"@kit/ui": "workspace:*"} | tools | REACT_18}
    library = {"name": "@kit/ui", "type": "module", "exports": "./src/Button.tsx", "dependencies": REACT_18}
    files = {
        "storyd.json": {},
        "pnpm-workspace.yaml": "packages: ['apps/*', 'packages/*']",
        "tsconfig.json": KIT["tsconfig.json"],
        "packages/ui/package.json": library,
        **{f"packages/ui/{path}": KIT[path] for path in ("src/button.css", "src/Button.tsx")},
        "apps/web/package.json": app,
        "apps/web/.storybook/main.js": "export default { framework: '@storybook/react-vite', stories: ['../src/*.stories.tsx'] };",
        "apps/web/src/generated/kit.ts": "export { Button } from '@kit/ui';",
        "apps/web/src/Button.stories.tsx": stories(
            "Button", 'export const One = () => <Button label="One" />;', "import { Button } from './generated/kit';"
        ),
    }
    top = make_project(files | IGNORED)
    (top / "storyd.json").unlink()
    pnpm = next(npm_packages("pnpm", {"pnpm": "12.31.0"}).glob("@pnpm/exe.*/pnpm"))
    run_tool(pnpm, "install", "--ignore-scripts", "--no-frozen-lockfile", cwd=top.root)
    top.commit()
    top.replace("packages/ui/src/button.css", "4px", "8px")
    project = type(top)(top / "apps/web")
    try:
        assert "src/generated/kit.ts" in check(project, ["button--one"], [])["data"]["notCompared"][0]
    finally:
        project.stop()
