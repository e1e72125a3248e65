"""Real libraries in Vue, Svelte, Lit and Angular, and how far storyd agrees on them with each one's own tooling."""

import json
import re
import shutil
import tarfile
from dataclasses import dataclass, field

from support.accuracy import broken_snippets, snippets_of
from support.framework_packages import RUNTIME, SYNAPSE_NEEDS, reference_packages, runtime_packages, storybook_packages
from support.packages import ORACLE, built_once, copy_packages, corpus, npm_packages, run_tool
from support.project import Project

_COMPILER_OPTIONS = {
    "target": "ESNext",
    "module": "ESNext",
    "moduleResolution": "bundler",
    "jsx": "preserve",
    "strict": True,
    "allowJs": True,
    "skipLibCheck": True,
    "experimentalDecorators": True,
    "paths": {"@/*": ["./src/*"]},
}
_VITE_PLUGINS = {
    "vue3": "plugin from '@vitejs/plugin-vue'",
    "svelte": "{ svelte as plugin } from '@sveltejs/vite-plugin-svelte'",
}


def _unpacked(package):
    def unpack(folder):
        tarball = run_tool("npm", "pack", "--ignore-scripts", "--silent", package, cwd=folder).split()[-1]
        with tarfile.open(folder / tarball) as archive:
            archive.extractall(folder, filter="data")

    return built_once("library", package, unpack) / "package"


def configure(project, framework, stories, packages=None):
    addons = ["@storybook/addon-docs", "@storybook/addon-mcp"]
    main = {"stories": [stories], "addons": addons, "framework": f"@storybook/{framework}"}
    project.write({".storybook/main.ts": f"export default {json.dumps(main)};"})
    if not (project / "tsconfig.json").exists():
        project.write({"tsconfig.json": {"compilerOptions": _COMPILER_OPTIONS, "include": ["src/**/*"]}})
    (project / "node_modules").symlink_to(packages or runtime_packages())
    return project


def _copied(source, root, *parts):
    for part in parts:
        shutil.copytree(source / part, root / part)
    shutil.copy(source / "package.json", root)
    return Project(root)


def _gitlab_ui(root, packages):
    return configure(_copied(corpus() / "gitlab-ui", root, "src"), "vue3-vite", "../src/**/*.stories.js", packages)


def _synapse(root, packages):
    project = _copied(_unpacked("@cnamts/synapse@1.0.27"), root, "src")
    packages = packages or npm_packages("synapse", SYNAPSE_NEEDS | {"vue": RUNTIME["vue"]})
    return configure(project, "vue3-vite", "../src/components/**/*.stories.ts", packages)


def _ons_svelte(root, packages):
    project = _copied(corpus() / "ons-svelte", root, "dist")
    # A source tree has no built types beside its components.
    for built in (project / "dist").rglob("*.svelte.d.ts"):
        built.unlink()
    # Storybook 11 has this format built in, and reads no props for stories that import the addon.
    for path in (project / "dist").rglob("*.stories.svelte"):
        path.write_text(path.read_text().replace("@storybook/addon-svelte-csf", "@storybook/svelte-vite"))
    return configure(project, "svelte-vite", "../dist/**/*.stories.svelte", packages)


def _openbridge(root, packages):
    project = _openbridge_sources(root, packages)
    shutil.copy(corpus() / "openbridge/custom-elements.json", root)
    return project


def _openbridge_sources(root, packages):
    project = _copied(corpus() / "openbridge", root, "src")
    return configure(project, "web-components-vite", "../src/**/*.stories.ts", packages)


def _coreui(root, packages):
    """An Angular package publishes its sources only inside its source map, and no stories: each component gets one."""
    package, project = _unpacked("@coreui/angular@5.7.30"), Project(root)
    sources = json.loads((package / "fesm2022/coreui-angular.mjs.map").read_text())
    for path, text in zip(sources["sources"], sources["sourcesContent"], strict=True):
        project.write({f"src/{path.rpartition('/src/')[2]}": text.encode()})
    # A file that only passes exports on leaves no trace in a source map.
    for folder in [path for path in (project / "src").rglob("*") if path.is_dir()]:
        exports = "".join(
            f"export * from './{path.name.removesuffix('.ts')}';\n"
            for path in sorted(folder.iterdir())
            if path.suffix != ".html"
        )
        project.write({folder / "index.ts": exports})
    project.write({"package.json": {"name": "@coreui/angular", "type": "module"}})
    add_angular_stories(project)
    return configure(project, "angular-vite", "../src/**/*.stories.ts", packages)


def add_angular_stories(project):
    for number, path in enumerate(sorted((project / "src").rglob("*.ts"))):
        for name in re.findall(r"@(?:Component|Directive)\([\s\S]*?\bexport class (\w+)", path.read_text())[:1]:
            story = f"""
            import {{ {name} }} from './{path.stem}';
            export default {{ title: 'C{number}/{name}', component: {name} }};
            export const Basic = {{}};
            """
            project.write({path.with_suffix(".stories.ts"): story})


# name: (how it is laid out, its reference)
LIBRARIES = {
    "gitlab-ui": (_gitlab_ui, "vue-docgen-api"),
    "synapse": (_synapse, "vue-component-meta"),
    "ons-svelte": (_ons_svelte, "svelte2tsx"),
    "openbridge": (_openbridge, "custom-elements-analyzer"),
    "openbridge-sources": (_openbridge_sources, "custom-elements-analyzer"),
    "coreui": (_coreui, "compodoc"),
}


def library(name, scratch, packages=None):
    """A copy to edit. `packages` is a node_modules to use in place of its own."""
    return LIBRARIES[name][0](scratch / name, packages)


def props_of(component):
    """Each prop and whether it is required. A web component's props go by the name of their property."""
    api = component.get("api", {})
    members = [member for section in ("props", "attributes", "properties") for member in api.get(section, {}).values()]
    is_element = component.get("renderer") == "web-components"
    return {
        member.get("property", member["name"]) if is_element else member["name"]: member["required"]
        for member in members
    }


def reference_props(tool, project, components, scratch):
    subjects = {
        item["id"]: {"file": item["sourcePath"], "name": item["name"]} for item in components if "sourcePath" in item
    }
    listing = scratch / f"{project.root.name}.subjects.json"
    listing.write_text(json.dumps(subjects))
    script = ORACLE / "frameworks-truth.mjs"
    return json.loads(run_tool("node", script, tool, project.root, listing, cwd=reference_packages().parent))


@dataclass
class Agreement:
    """`extra` are props that the reference lacks. They do not count against the share."""

    expected: int = 0
    missing: list = field(default_factory=list)
    wrong: list = field(default_factory=list)
    extra: list = field(default_factory=list)

    @property
    def share(self):
        return 1 - (len(self.missing) + len(self.wrong)) / self.expected


def agreement(truth, found):
    """Both are {id: {prop: required}}."""
    score = Agreement()
    for id, expected in truth.items():
        given = found.get(id, {})
        score.expected += len(expected)
        score.missing += [(id, name) for name in expected if name not in given]
        score.wrong += [(id, name) for name in expected if given.get(name, expected[name]) != expected[name]]
        score.extra += [(id, name) for name in given if name not in expected]
    return score


def example_share(components):
    """Of stories with code in the framework's own syntax. A story's own source does not count."""
    stories = [story for component in components for story in component["stories"]]
    return sum("snippet" in story and "isSource" not in story for story in stories) / len(stories), len(stories)


def broken_examples(project, components, scratch):
    """Those that the framework's own compiler refuses, or that use a name which they do not define."""
    reduced = {story["id"] for component in components for story in component["stories"] if "isSource" not in story}
    listing = scratch / f"{project.root.name}.examples.json"
    listing.write_text(json.dumps({id: code for id, code in snippets_of(components).items() if id in reduced and code}))
    renderer = next(component["renderer"] for component in components if "renderer" in component)
    script = ORACLE / "compile-examples.mjs"
    compiled = json.loads(run_tool("node", script, renderer, listing, cwd=runtime_packages().parent))
    refused = {id: [result["error"]] for id, result in compiled.items() if "error" in result}
    return refused | broken_snippets(
        project.root, {id: result["code"] for id, result in compiled.items() if "code" in result}
    )


def with_storybook(name, scratch):
    """A library as a git repository that Storybook 11.1.2 can run. The libraries in `scratch` share their packages."""
    packages = scratch / "packages/node_modules"
    if not packages.exists():
        copy_packages(storybook_packages(), packages)
    project = library(name, scratch, packages)
    framework = re.search(r"@storybook/([\w-]+)-vite", (project / ".storybook/main.ts").read_text())[1]
    if framework in _VITE_PLUGINS:
        config = f"import {_VITE_PLUGINS[framework]};\nexport default {{ plugins: [plugin()] }};"
        project.write({"vite.config.mjs": config})
    project.write({".gitignore": "node_modules\n"}).commit()
    return project
