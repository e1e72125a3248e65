"""The checker's verdict against the compiler's verdict on the exported TSX."""

import json
import random

import jsonschema_rs
import pytest

from storyd.services.mockup.blocks import component_block
from storyd.services.mockup.names import component_names
from storyd.workspace.caller import Caller
from storyd.workspace.workspace import Workspace
from support.accuracy import compiler_errors, with_types
from support.mockups import door_to
from support.packages import FULL
from support.random_specs import mutate, sample_spec, spec_for


def verdicts(door, specs, options):
    """For each spec that can be exported: the answer to writing it, its code, and the compiler's errors in that."""
    answers, sources = {}, {}
    for number, content in enumerate(specs):
        answers[number] = door.write(content)
        door.project.write({"mockups/draft/spec.json": content})
        exported = door("export", mockup="draft")
        assert exported["ok"] == answers[number]["ok"]
        if exported["code"] and not exported["notes"]:
            sources[number] = exported["code"]
    errors = compiler_errors(door.project.root, sources, {"strict": True, "allowJs": True} | options)
    return {number: (answers[number], sources[number], errors[number]) for number in sources}


def test_generated_specs_for_the_sample(shared_acme):
    chance, count = random.Random(1), 1000 if FULL else 150
    valid = [sample_spec(chance) for _ in range(count)]
    specs = valid + [mutate(chance, sample_spec(chance)) for _ in range(count * 2)]
    with door_to(shared_acme, "mcp") as door:
        found = verdicts(door, specs, {"paths": {"@/*": [str(shared_acme / "src/*")]}})
    assert len(found) == len(specs)
    assert [verdict for verdict in found.values() if verdict[0]["ok"] == bool(verdict[2])] == []
    accepted = [specs[number] for number, (answer, _, _) in found.items() if answer["ok"]]
    print(f"{len(specs)} specs, {len(accepted)} accepted, all in agreement")
    assert accepted[:count] == valid
    assert len(specs) - len(accepted) > count / 2, "too few mutations did harm"
    schema = jsonschema_rs.validator_for(shared_acme.json("schema"))
    assert [content for content in accepted if not schema.is_valid(content)] == []


@pytest.mark.parametrize("name", ["wise", "navikt", "wp-components", "wp-ui"] if FULL else ["wise"])
def test_real_design_systems(name, tmp_path):
    source, chance = with_types(name, tmp_path), random.Random(2)
    # The corpus is shared, so the drafts go into a copy.
    project = source.copy_to(tmp_path / "copy")

    def generate(snapshot):
        names = list(component_names(snapshot))
        specs = []
        for type_ in chance.sample(names, min(len(names), 60 if FULL else 15)):
            block = component_block(snapshot, type_)
            keys = [key for key in block.docs if key != "children"] + ["nonsense", "style", "href"]
            specs += [spec_for(chance, type_, block) for _ in range(2)]
            specs += [mutate(chance, spec_for(chance, type_, block), keys) for _ in range(4)]
        return specs

    workspace = Workspace(str(project.root), watch=False)
    try:
        specs = workspace.read(generate, Caller())
        package = json.loads((project / "package.json").read_text())["name"]
        paths = {package: ["src/index"], f"{package}/build/*": ["src/*"], f"{package}/*": ["src/*/index", "src/*"]}
        with door_to(project, "mcp") as door:
            found = verdicts(door, specs, {"paths": {key: [str(project / item) for item in value] for key, value in paths.items()}})  # fmt: skip
    finally:
        workspace.close()
        project.stop()
    # On an element with no attributes, the compiler can overlook children that the component does not take.
    wrongly_refused = [
        (answer, code, errors)
        for answer, code, errors in found.values()
        if not errors and not all("takes no children" in issue["message"] for issue in answer["errors"])
    ]
    missed = [item for item in found.values() if item[0]["ok"] and item[2] and not item[0]["warnings"]]
    print(f"{name}: {len(found)} specs, {len(wrongly_refused)} wrongly refused, {len(missed)} missed with no warning")
    (tmp_path / "disagreements.json").write_text(json.dumps({"refused": wrongly_refused, "missed": missed}, indent=2))
    assert wrongly_refused == []
    assert len(missed) <= len(found) * 0.03
