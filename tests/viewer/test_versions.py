"""One page on each Storybook and builder. Two of them by default, and all with STORYD_FULL=1."""

import pytest
from playwright.sync_api import expect

from support.mockups import node, spec
from support.packages import FULL, copy_packages, npm_packages
from viewer.pages import link
from viewer.parts import PARTS

REACT_18 = {"react": "18.3.1", "react-dom": "18.3.1", "@types/react": "18.3.33", "@types/react-dom": "18.3.7"}
REACT_19 = {"react": "19.3.1", "react-dom": "19.3.1", "@types/react": "19.3.4", "@types/react-dom": "19.3.0"}
WEBPACK = {"@storybook/addon-webpack5-compiler-swc": "4.0.3"}
SWC = "swc: () => ({ jsc: { transform: { react: { runtime: 'automatic' } } } }),"
SETUPS = {
    "9-vite": ("react-vite", "9.1.22", REACT_18 | {"vite": "6.4.6", "@vitejs/plugin-react": "4.7.0"}),
    "10-vite": ("react-vite", "10.6.10", REACT_19 | {"vite": "7.3.8", "@vitejs/plugin-react": "4.7.0"}),
    "11-webpack": ("react-webpack5", "11.1.2", REACT_18 | WEBPACK),
}


# A library behind a barrel, of which a story imports one component.
BADGES = {
    "package.json": {"type": "module", "dependencies": {"react": "*", "badges": "1.0.0"}},
    "node_modules/badges/package.json": {
        "name": "badges",
        "module": "index.js",
        "sideEffects": False,
        "peerDependencies": {"react": "*"},
    },
    "node_modules/badges/index.d.ts": "import type { FC } from 'react';\nexport declare const Gold: FC;\nexport declare const Tin: FC;",
    "node_modules/badges/index.js": "export * from './metals.js';",
    "node_modules/badges/metals.js": "export { default as Gold } from './first.js';\nexport { Tin } from './last.js';",
    "node_modules/badges/first.js": "export default () => 'Gold badge';",
    "node_modules/badges/last.js": "export const Tin = () => 'Tin badge';",
    "src/Prize.stories.tsx": "import { Gold } from 'badges';\nexport default { title: 'Prize' };\nexport const Won = () => <Gold />;",
}


def project_on(make_project, name, framework, version, more, files, config=""):
    packages = {"storybook": version, f"@storybook/{framework}": version, "typescript": "5.9.3"} | more
    addons = [package for package in more if package.startswith("@storybook/addon-")]
    main = f"export default {{ framework: '@storybook/{framework}', stories: ['../src/*.stories.tsx'], addons: {addons}, {config} }};"
    project = make_project(files | {".storybook/main.js": main}, name="my ünï project")
    copy_packages(npm_packages(f"viewer-{name}", packages), project / "node_modules")
    return project


@pytest.mark.parametrize("name", SETUPS if FULL else ["9-vite"])
def test_a_page_is_drawn_picked_and_updated(make_project, open_tab, name):
    project = project_on(make_project, name, *SETUPS[name], PARTS, SWC if "webpack" in name else "")
    project.write(BADGES | {"mockups/b/spec.json": spec(node("Gold"), node("Tin"))})
    shot = project.json("mockup", "screenshot", "b", exit_code=int("webpack" in name))
    undrawn = [item["message"] for item in shot["warnings"]]
    assert [message.partition(".")[0] for message in undrawn] == (
        ["Tin could not be drawn"] if "webpack" in name else []
    )

    steps = node("Steps", node("Step", "Mix", id="mix"), node("Step", node("Bomb")))
    project.write(
        {"mockups/a/spec.json": spec(steps, node("Feeling"), node("Loud", node("b", "!")), node("parts--counter"))}
    )
    assert [item["path"] for item in project.json("mockup", "screenshot", "a", exit_code=1)["warnings"]] == [
        "/pages/0/tree/0/children/1/children/0"
    ]
    assert project.json("stories", "screenshot", "parts--moody")["consoleErrors"] == ["Grumble"]

    tab = open_tab(link(project, "a"))
    tab.shows("MixBomb: boomFeeling calm!Count 1 apples")
    tab.aim_at(tab.frame.get_by_text("Mix"))
    tab.send("Here")
    expect(tab.pins).to_have_count(1)
    assert project.json("mockup", "annotations", "a")["annotations"][0]["anchor"] == {"block": "mix"}
    tab.page.get_by_label("Mood").select_option("cross")
    tab.shows("Feeling cross")
    project.replace("mockups/a/spec.json", '"Mix"', '"Stir"')
    tab.shows("Stir")
    project.replace("src/Parts.tsx", "<p>Feeling", "<p>Seeming")
    tab.shows("Seeming cross")


def test_factories_tailwind_and_a_library_that_needs_its_provider(make_project, open_tab):
    more = REACT_19 | {"vite": "8.4.6", "@vitejs/plugin-react": "6.4.0", "@storybook/addon-themes": "11.1.2"}
    more |= {"tailwindcss": "4.3.5", "@tailwindcss/vite": "4.3.5", "@mantine/core": "9.9.1", "@mantine/hooks": "9.9.1"}
    files = {
        "tsconfig.json": PARTS["tsconfig.json"],
        ".gitignore": "node_modules",
        "vite.config.js": "import react from '@vitejs/plugin-react';\nimport tailwind from '@tailwindcss/vite';\nexport default { plugins: [react(), tailwind()] };",
        "src/app.css": "@import 'tailwindcss/theme.css';\n@import 'tailwindcss/utilities.css';",
        ".storybook/preview.tsx": """
            import { MantineProvider } from '@mantine/core';
            import '@mantine/core/styles.css';
            import { withThemeByClassName } from '@storybook/addon-themes';
            import { definePreview } from '@storybook/react-vite';
            import '../src/app.css';
            const theme = { primaryColor: 'own', colors: { own: Array(10).fill('rgb(10, 20, 30)') as any } };
            export default definePreview({ addons: [], decorators: [
              (Story) => <MantineProvider theme={theme}><Story /></MantineProvider>,
              withThemeByClassName({ themes: { day: 'day', night: 'night' }, defaultTheme: 'day' }),
            ] });
        """,
        **{
            f"src/{name}.stories.tsx": f"""
                import {{ {name} }} from '@mantine/core';
                import preview from '../.storybook/preview';
                const meta = preview.meta({{ title: '{name}', component: {name} }});
                export const Plain = meta.story({{ args: {{ children: 'From the story' }} }});
            """
            for name in ("Button", "Tabs")
        },
    }
    project = project_on(make_project, "mantine", "react-vite", "11.1.2", more, files)
    tabs = [node("Tabs.List", *(node("Tabs.Tab", name, value=name) for name in "AB"))]
    tabs += [node("Tabs.Panel", f"Panel {name}", value=name) for name in "AB"]
    tree = [
        node("Button", "Buy"),
        node("button--plain"),
        node("Tabs", *tabs, defaultValue="A"),
        node("p", "Wide", className="p-8"),
    ]
    project.write({"mockups/a/spec.json": spec(*tree)})
    shot = project.json("mockup", "screenshot", "a")
    assert (shot["errors"], shot["warnings"], shot["consoleErrors"]) == ([], [], [])

    tab = open_tab(link(project, "a"))
    tab.shows("From the story")
    expect(tab.frame.get_by_role("button", name="Buy")).to_have_css("background-color", "rgb(10, 20, 30)")
    tab.frame.get_by_role("tab", name="B").click()
    expect(tab.frame.get_by_text("Panel B")).to_be_visible()
    expect(tab.frame.get_by_text("Wide")).to_have_css("padding", "32px")
    tab.page.get_by_label("Theme").select_option("night")
    expect(tab.frame.locator("html")).to_contain_class("night")
    project.replace("mockups/a/spec.json", "p-8", "p-11")
    expect(tab.frame.get_by_text("Wide")).to_have_css("padding", "44px")

    project.write({"mockups/later/spec.json": spec(node("p", "Wider", className="p-13"))})
    expect(open_tab(link(project, "later")).frame.get_by_text("Wider")).to_have_css("padding", "52px")
