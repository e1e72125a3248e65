"""`storybook dev` refuses an Angular project, which only Angular's own CLI can start."""

import httpx2

from storyd.workspace.caller import Caller
from storyd.workspace.launching import storybook_launch
from storyd.workspace.workspace import Workspace
from support.packages import FULL, npm_packages

TARGET = {"builder": "@storybook/angular:start-storybook", "options": {"compodoc": False, "tsConfig": "tsconfig.json"}}
OTHER_TARGET = TARGET | {"options": {"configDir": "elsewhere"}}
FILES = {
    "angular.json": {
        "version": 1,
        "projects": {
            "shop": {"projectType": "library", "root": "", "architect": {"other": OTHER_TARGET, "stories": TARGET}}
        },
    },
    "tsconfig.json": {"compilerOptions": {"module": "preserve", "skipLibCheck": True}, "include": ["src"]},
    ".storybook/main.js": "export default { framework: '@storybook/angular', stories: ['../src/*.stories.ts'] };",
    "src/tag.stories.ts": """
        import { Component } from '@angular/core';
        @Component({ selector: 'shop-tag', template: '<b>New</b>' }) class Tag {}
        export default { title: 'Tag', component: Tag };
        export const Plain = {};
    """,
}


def test_the_target_with_this_config_folder_is_chosen(make_project):
    project = make_project(FILES | {"node_modules/.bin/ng": "", "node_modules/.bin/storybook": ""})
    launch = Workspace(str(project.root), watch=False).read(storybook_launch, Caller())
    assert launch.words == (str(project / "node_modules/.bin/ng"), "run", "shop:stories", "--ci")


if FULL:

    def test_a_preview_starts_storybook_through_its_builder(make_project):
        parts = (
            "animations",
            "common",
            "compiler",
            "compiler-cli",
            "core",
            "platform-browser",
            "platform-browser-dynamic",
        )
        angular = {f"@angular/{name}": "21.0.0" for name in (*parts, "cli")}
        angular |= {"@angular-devkit/build-angular": "21.0.0", "@angular-devkit/core": "21.0.0"}
        rest = {"@angular-devkit/architect": "0.2100.0", "rxjs": "7.8.2", "typescript": "5.9.3", "zone.js": "0.15.1"}
        storybook = dict.fromkeys(("storybook", "@storybook/angular"), "11.1.2")
        project = make_project(FILES, packages=npm_packages("angular-builder", angular | rest | storybook))
        assert "tag--plain" in project.text("stories", "preview", "--stories", "tag--plain")
        address = project.status()["storybook"]["url"]
        assert list(httpx2.get(f"{address}/index.json", timeout=300).json()["entries"]) == ["tag--plain"]
