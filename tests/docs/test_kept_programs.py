"""After an edit the compiler updates the program that it has, and must then answer as a new one does."""

import contextlib
import random
import time

import pytest

from storyd.workspace import cache, disk
from storyd.workspace.caller import Caller
from storyd.workspace.compiler.probe import Target
from storyd.workspace.compiler.process import CompilerProcess
from storyd.workspace.compiler.props import compiled_props
from storyd.workspace.workspace import Workspace
from support.packages import FULL

KNOB = """import type {{ Size }} from '{}';
import tones from './tones.json';
export const Knob = (props: {{ /** {} */ {}: Size; tone: keyof typeof tones }}) => null;
const Inner = (props: {{ {}: Size }}) => null;
"""
# Each file's versions. None is for no file.
VERSIONS = {
    "src/Knob.ts": [
        KNOB.format("./size", "Big.", "size", "a"),
        KNOB.format("./size", "Größe.", "scale?", "b"),
        KNOB.format("./other/size", "Big.", "size", "a"),
        KNOB.format("./linked/size", "Big.", "size", "c"),
        KNOB.format("./size", "Big.", "size {", "a"),
    ],
    "src/size/index.ts": ["export type Size = 1 | 2;", "export type Size = 'x';", "export * from '../other/size';"],
    "src/size.ts": [None, "export type Size = 'first';", "export type Size = Global;"],
    "src/other/size.ts": ["export type Size = 'other';", "\ufeffexport type Size = boolean;\r\n", None],
    "src/global.d.ts": ["type Global = 'a';", "type Global = 'b';", None],
    "src/tones.json": ['{"red": 1}', '{"blue": 1}'],
}


@pytest.fixture
def project(make_project, monkeypatch):
    monkeypatch.setattr(cache, "load_bytes", lambda kind, key: None)
    project = make_project({path: versions[0] for path, versions in VERSIONS.items() if versions[0]})
    (project / "src/linked").symlink_to("other")
    return project


def read(workspace):
    file = f"{workspace.root}/src/Knob.ts"
    targets = Target.exported(file, "Knob"), Target(file, None, ("Inner",))
    return workspace.read(lambda snapshot: [compiled_props(snapshot, target) for target in targets], Caller())


def opened(project, *, watch=True):
    return contextlib.closing(Workspace(project.root.as_posix(), watch=watch))


def put(project, path, text):
    if text is None:
        (project / path).unlink(missing_ok=True)
    else:
        project.write({path: text})
    # A result is kept only if the clock shows that its files were written before the compiler began.
    while text is not None and time.time_ns() - (project / path).stat().st_ctime_ns < 15_000_000:
        pass


def test_an_edit_that_changes_no_import_makes_no_new_program(project, monkeypatch):
    methods, call = [], CompilerProcess.call
    monkeypatch.setattr(CompilerProcess, "call", lambda *given: methods.append(given[1]) or call(*given))
    with opened(project) as workspace:
        put(project, "src/Knob.ts", VERSIONS["src/Knob.ts"][0])
        read(workspace)
        methods.clear()
        put(project, "src/Knob.ts", VERSIONS["src/Knob.ts"][1])
        assert [list(found.component.props) for found in read(workspace)] == [["scale", "tone"], ["b"]]
        put(project, "src/size/index.ts", VERSIONS["src/size/index.ts"][1])
        assert read(workspace)[0].component.props["scale"].type.text == '"x"'
    assert (methods.count("createSnapshot"), methods.count("updateSnapshot")) == (0, 4)


def test_an_edit_that_is_undone_while_a_question_runs(project):
    first, edited = VERSIONS["src/Knob.ts"][:2]
    with opened(project) as workspace:
        file = f"{workspace.root}/src/Knob.ts"

        def question(snapshot):
            disk.digest(snapshot, file)
            if (project / "src/Knob.ts").read_text() == edited:
                put(project, "src/Knob.ts", first)
            return compiled_props(snapshot, Target.exported(file, "Knob"))

        put(project, "src/Knob.ts", first)
        before = read(workspace)
        put(project, "src/Knob.ts", edited)
        assert workspace.read(question, Caller()) == before[0]
        assert read(workspace) == before


@pytest.mark.parametrize("seed", range(20 if FULL else 1))
@pytest.mark.parametrize("watch", [True, False], ids=["watched", "by stat"])
def test_after_any_edits_the_props_are_those_of_a_cold_start(project, seed, watch):
    choose = random.Random(f"{seed} {watch}")
    with opened(project, watch=watch) as workspace:
        for _ in range(30 if FULL else 8):
            for path in choose.sample(sorted(VERSIONS), choose.choice([1, 1, 2])):
                put(project, path, choose.choice(VERSIONS[path]))
            with opened(project, watch=False) as cold:
                assert read(workspace) == read(cold)


def test_an_edit_to_an_augmentation_changes_which_inherited_props_are_left_out(project):
    attributes = "".join(f"a{number}?: string; " for number in range(20))
    augmentation = "export {{}};\ndeclare module 'react' {{ interface Attributes {{ {}?: string }} }}"
    knob = "import type {{ Attributes }} from 'react';\nexport const Knob = (_: Omit<Attributes, {}>) => null;"
    project.write({"node_modules/@types/react/index.d.ts": f"export interface Attributes {{ {attributes}}}"})
    project.write({"src/more.ts": augmentation.format("css")})
    edits = [
        ("src/Knob.ts", knob.format("'a1' | 'css' | 'sx'"), ("a1", "css")),
        ("src/Knob.ts", knob.format("'css' | 'a1' | 'sx'"), ("a1", "css")),
        (
            "node_modules/@types/react/index.d.ts",
            f"export interface Attributes {{ {attributes}sx?: 1 }}",
            ("a1", "css", "sx"),
        ),
        ("src/more.ts", augmentation.format("a1"), ("a1", "sx")),
    ]
    with opened(project) as workspace:
        for path, text, omitted in edits:
            put(project, path, text)
            [folded] = read(workspace)[0].component.folded_props
            assert folded.omitted == omitted
