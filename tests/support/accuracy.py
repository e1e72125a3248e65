"""storyd's docs on real design systems, judged by TypeScript 5 and by the compiler itself."""

import json
import re
import shutil
from dataclasses import dataclass, field

from storyd.workspace.caller import Caller
from storyd.workspace.compiler.evidence import Layout
from storyd.workspace.compiler.program import Program
from storyd.workspace.compiler.setup import Setup
from storyd.workspace.compiler.supervisor import Compiler
from support.packages import ORACLE, corpus, npm_packages, run_tool, sample_packages, svelte_packages
from support.project import Project

REACT_18 = {"react": "18.3.1", "react-dom": "18.3.1", "@types/react": "18.3.33", "@types/react-dom": "18.3.7"}
# "Cannot find name", in its several wordings, and a shorthand property with no value in scope.
UNDEFINED_NAME_CODES = {2304, 2503, 2552, 2582, 2591, 2593, 2686, 18004}


def with_types(name, scratch):
    """A corpus project with the dependencies that its types need. Only wise and wp-ui come with them."""
    source = corpus() / name
    if (source / "node_modules").exists():
        return Project(source)
    project = Project(scratch / name)
    for part in ("src", ".storybook"):
        shutil.copytree(source / part, project / part)
    shutil.copy(source / "package.json", project.root)
    shutil.copy(corpus() / "wise/tsconfig.json", project.root)
    dependencies = json.loads((source / "package.json").read_text())["dependencies"]
    (project / "node_modules").symlink_to(npm_packages(name, dependencies | REACT_18))
    return project


def with_storybook(name, scratch):
    """The same sources, with a Storybook that can index them. Only Svelte's indexer depends on the framework."""
    source, project = corpus() / name, Project(scratch / name)
    shutil.copytree(source, project.root, ignore=shutil.ignore_patterns("node_modules", ".git", "svelte.config.js"))
    (project / "node_modules").symlink_to(svelte_packages() if name == "ons-svelte" else corpus() / "wise/node_modules")
    main = (project / ".storybook/main.ts").read_text()
    if name != "ons-svelte":
        stories = main[main.index("stories: [") : main.index("],", main.index("stories: [")) + 1]
        config = (
            f"export default {{ {stories}, addons: ['@storybook/addon-docs'], framework: '@storybook/react-vite' }};"
        )
        project.write({".storybook/main.ts": config})
    return project


def shown_components(project):
    listed = project.call("docs.list")["data"]["manifests"]["componentManifest"]["components"]
    return [project.call("docs.show", id=id)["data"]["entry"]["component"] for id in listed]


@dataclass
class PropScore:
    expected: int = 0
    missing: list = field(default_factory=list)
    wrong: list = field(default_factory=list)

    @property
    def found_share(self):
        return 1 - len(self.missing) / self.expected

    @property
    def right_share(self):
        return 1 - len(self.wrong) / (self.expected - len(self.missing))


def score_props(project, components, scratch):
    index = scratch / f"{project.root.name}.index.json"
    index.write_text(json.dumps({"entries": project.entries()}))
    # The oracle looks for TypeScript 5 from its working folder, and the sample has it.
    truth = json.loads(run_tool("node", ORACLE / "props-truth.mjs", project.root, index, cwd=sample_packages().parent))
    score = PropScore()
    for component in components:
        ours = component.get("reactComponentMeta", {}).get("props", {})
        for name, expected in truth.get(component["path"], {}).get("props", {}).items():
            score.expected += 1
            if name not in ours:
                score.missing.append((component["id"], name))
                continue
            values = {member["value"] for member in ours[name]["type"].get("value", ())} - {"null"}
            closed = {json.dumps(value, ensure_ascii=False) for value in expected.get("values", ())}
            are_values_right = not closed or expected.get("open") or values == closed
            if ours[name]["required"] != expected["required"] or not are_values_right:
                score.wrong.append((component["id"], name, expected, ours[name]["type"]))
    return score


def snippets_of(components):
    """Each story's code with its imports, by id. A story with no code counts, as None."""
    return {
        story["id"]: story.get("snippet") and f"{story.get('import', component.get('import', ''))}\n{story['snippet']}"
        for component in components
        for story in component.get("stories", ())
    }


def compiler_errors(root, sources, options=None):
    """The compiler's (code, message) pairs for each source, as if it were a .tsx file in `root`."""
    files = {f"{root}/snippet{number}.tsx": name for number, name in enumerate(sources)}
    overlay = {path: f"{sources[name]}\nexport {{}};" for path, name in files.items()}
    options = {"jsx": 4, "module": 99, "moduleResolution": 100, "target": 99, "skipLibCheck": True} | (options or {})

    def check(session):
        program = Program.compiled(session, list(files), Setup(options, Layout((), ()), (), {}), overlay)
        errors = {name: [] for name in sources}
        for method in ("getSyntacticDiagnostics", "getSemanticDiagnostics"):
            for item in program.ask(method, files=list(files)) or ():
                errors[files[item["fileName"]]].append((item["code"], item["text"]))
        return errors

    compiler = Compiler(str(root))
    try:
        return compiler.run(check, Caller())
    finally:
        compiler.stop()


def broken_snippets(root, snippets):
    """Those that are absent, do not parse or use an undefined name. Imports are not followed, so none hides another."""
    present = {id: code for id, code in snippets.items() if code}
    errors = compiler_errors(root, present, {"noResolve": True})
    broken = {id: ["no snippet"] for id in snippets.keys() - present.keys()}
    for id, found in errors.items():
        if messages := [text for code, text in found if code in UNDEFINED_NAME_CODES or is_syntax_error(code, text)]:
            broken[id] = messages
    return broken


def is_syntax_error(code, text):
    return code < 1200 or bool(re.search(r"JSX .*(closing tag|one parent)|Duplicate identifier|redeclare", text))
