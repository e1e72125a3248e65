"""`storybook dev` refuses an Angular project, which only Angular's own CLI can start."""

import httpx2
import pytest

from storyd.workspace.caller import Caller
from storyd.workspace.launching import storybook_launch
from storyd.workspace.workspace import Workspace
from support.packages import npm_packages

OPTIONS = {"compodoc": False, "tsConfig": "tsconfig.json"}


def workspace(options):
    builder = {"builder": "@storybook/angular:start-storybook"}
    targets = {
        "build": {"builder": "@angular-devkit/build-angular:ng-packagr", "options": {"project": "ng-package.json"}},
        "other": builder | {"options": {"configDir": "elsewhere"}},
        "stories": builder | {"options": options},
    }
    return {"version": 1, "projects": {"shop": {"projectType": "library", "root": "", "architect": targets}}}


FILES = {
    "angular.json": workspace(OPTIONS | {"browserTarget": "shop:build"}),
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


@pytest.fixture(scope="module")
def packages():
    parts = ("animations", "common", "compiler", "compiler-cli", "core", "platform-browser", "platform-browser-dynamic")
    angular = {f"@angular/{name}": "21.0.0" for name in (*parts, "cli")}
    angular |= {"@angular-devkit/build-angular": "21.0.0", "@angular-devkit/core": "21.0.0"}
    rest = {"@angular-devkit/architect": "0.2100.0", "rxjs": "7.8.2", "typescript": "5.9.3", "zone.js": "0.15.1"}
    storybook = dict.fromkeys(("storybook", "@storybook/angular"), "11.1.2")
    return npm_packages("angular-builder", angular | rest | storybook)


def test_the_builder_starts_storybook_for_a_preview(make_project, packages):
    project = make_project(FILES, packages=packages)
    assert "tag--plain" in project.text("stories", "preview", "--stories", "tag--plain")
    address = project.status()["storybook"]["url"]
    assert list(httpx2.get(f"{address}/index.json", timeout=300).json()["entries"]) == ["tag--plain"]


def test_the_builder_fails_with_its_reason_though_it_does_not_exit(make_project, packages):
    project = make_project(FILES | {"angular.json": workspace(OPTIONS)}, packages=packages)
    answer = project.run("stories", "preview", "--stories", "tag--plain")
    assert "Storybook did not start. It said" in answer.stderr and "AngularLegacyBuildOptionsError" in answer.stderr
