"""Icons: which files and packages are sets, how their names fold, and what a search for one gives."""

import json
import random
import re
import subprocess

import pytest

from storyd.analysis.icons.finding import IconIndex, asks_for_icon, subject_of
from storyd.analysis.icons.folding import fold
from storyd.analysis.icons.model import Icon
from storyd.services.docs.icons.search import icon_vocabulary
from storyd.workspace.caller import Caller
from storyd.workspace.compiler.supply import find_compiler
from support.apps import make_app
from support.project import story_file

NOUNS = """Anchor Bell Book Camera Clock Cloud Compass Flag Folder Gift Globe Heart Home Key Leaf Lock Mail Map Moon Music
Phone Printer Rocket Search Star Sun Tag Truck User Wallet Wifi Trash""".split()  # noqa: SIM905
SVG = '<svg viewBox="0 0 24 24"><path d="M0 0h24" /></svg>'


def lines(template, names=NOUNS):
    return "".join(template.replace("NAME", name) + "\n" for name in names)


def each(path, content, names=NOUNS):
    return {path.replace("NAME", name).replace("name", name.lower()): content.replace("NAME", name) for name in names}


def installed(name, content, **manifest):
    content = {"package.json": json.dumps({"name": name, "version": "1.0.0", **manifest})} | content
    return {f"node_modules/{name}/{path}": text for path, text in content.items()}


def make(make_project, content, *dependencies):
    manifest = {"name": "app", "dependencies": dict.fromkeys(("react", *dependencies), "1.0.0")}
    config = "export default { framework: '@storybook/react-vite', stories: ['../src/**/*.stories.tsx'] };"
    base = {".storybook/main.ts": config, "src/Card.stories.tsx": story_file("Card", "Plain")}
    return make_project(base | {"package.json": json.dumps(manifest)} | content)


def search(project, query, **options):
    return project.call("docs.search", query=query, **options)["data"]["results"]


def icons(project, query):
    return search(project, query, kind="icon", limit=50)


def families(*names):
    return fold([[Icon("set", name, name) for name in names]], {})


# Folding and meanings


@pytest.mark.parametrize(
    ("template", "styles"),
    [
        pytest.param("NAMESTYLE", ["", "Outlined", "Rounded", "Sharp", "TwoTone"], id="material"),
        pytest.param("NAMESTYLE", ["Outlined", "Filled", "TwoTone"], id="no plain form"),
        pytest.param("IconNAMESTYLE", ["", "Filled"], id="Icon before"),
        pytest.param("NAMESTYLEIcon", ["", "Fill"], id="Icon after"),
        pytest.param("FaSTYLENAME", ["", "Reg"], id="style before"),
        pytest.param("RiNAMESTYLE", ["Line", "Fill"], id="line and fill"),
        pytest.param("NAMESTYLE", ["24Regular", "16Regular", "24Filled"], id="sizes"),
    ],
)
def test_styles_fold_behind_the_plainest_in_any_order(template, styles):
    names = [template.replace("NAME", noun).replace("STYLE", style) for noun in NOUNS for style in styles]
    random.Random(1).shuffle(names)
    found = {family.subjects[0]: family.members for family in families(*names)}
    assert sorted(found) == sorted(noun.lower() for noun in NOUNS)
    assert found["trash"][0].name == template.replace("NAME", "Trash").replace("STYLE", styles[0])
    assert len(found["trash"]) == len(styles)


def test_a_word_that_is_a_style_elsewhere_stays_in_a_set_without_that_style():
    names = ["Chart", "ChartLine", "Format", "FormatBold", "Traffic", "TrafficLight", "Replay", "Replay10", "Filled"]
    assert len(families(*NOUNS, *names)) == len(NOUNS) + len(names)


def test_folding_keeps_every_name_once():
    chance = random.Random(7)
    parts = ["Icon", "Outlined", "Fill", "24", "Two", "Tone", "Å", "_", "$", "X", "Trash", "图", "Md"]
    for _ in range(200):
        names = {"".join(chance.choices(parts, k=chance.randint(1, 4))) for _ in range(chance.randint(1, 30))}
        assert sorted(icon.name for family in families(*names) for icon in family.members) == sorted(names)


@pytest.mark.parametrize(
    ("question", "wanted", "others"),
    [
        pytest.param("trash", "Delete", ["RestoreFromTrash", "DeleteSweep"], id="another name"),
        pytest.param("gear", "Settings", ["VideoSettings"], id="gear"),
        pytest.param("delete", "Trash", ["Delete", "TrashOff"], id="a name that misleads"),
        pytest.param("an icon for signing out", "Logout", ["Login", "Signal"], id="a sentence"),
        pytest.param("add user", "PersonAdd", ["Add", "Person"], id="words that are filler elsewhere"),
        pytest.param("zoom in", "ZoomIn", ["ZoomOut"], id="a preposition"),
        pytest.param("hide password", "EyeOff", ["Eye"], id="a purpose"),
        pytest.param("calender", "Calendar", ["Calculator"], id="a typo"),
    ],
)
def test_an_icon_is_found_by_meaning(question, wanted, others):
    index = IconIndex(families(*others, wanted, *NOUNS[:10]), icon_vocabulary())
    assert index.search(subject_of(question))[0][0].members[0].name == wanted


def test_which_questions_ask_for_an_icon():
    asking = ["delete icon", "zoom in icon", "an icon for settings", "which icon to use for a warning?"]
    others = ["icon button", "a button with an icon", "button with only an icon", "delete"]
    others += ["little i icon that opens an explanation", "notification count on a bell icon"]
    assert [question for question in asking + others if asks_for_icon(question)] == asking


# Packages, by their shape

PACKAGES = {
    "declared-types": ({"index.d.ts": lines("export declare const NAME: Glyph;") + "type Glyph = FC<SVGProps>;"}, {}),
    "named-exports": ({"index.d.ts": lines("export { default as NAMEIcon } from './NAME';")}, {}),
    "small-modules": (
        {"index.d.ts": lines("export { default as NAME } from './NAME';")} | each("NAME.js", f"export default '{SVG}'"),
        {},
    ),
    "star-icons": (
        {"index.d.ts": lines("export * from './NAME';")} | each("NAME.d.ts", "export declare const NAME: FC;"),
        {},
    ),
    "subpath-icons": (
        each("name/index.d.ts", lines("export declare const NAMEIcon: FC;"), ["Solid", "Outline"]),
        {"exports": {f"./{style}": {"types": f"./{style}/index.d.ts"} for style in ("solid", "outline")}},
    ),
    "untyped-icons": (
        {"index.js": lines("const NAME = 1;") + f"export {{ {', '.join(NOUNS)} }};"},
        {"main": "index.js"},
    ),
    "one-each-icons": (each("glyph/name.d.ts", "declare const NAME: FC; export default NAME;"), {}),
    "file-icons": (each("svg/name.svg", SVG) | {"tags.json": '{"anchor": ["harbour"]}'}, {}),
    "huge-types-icons": (
        {"index.d.ts": " " * (9 << 20), "index.js": lines("export { default as NAME } from './NAME.js';")},
        {"main": "index.js"},
    ),
    "kit": (
        {
            "index.d.ts": "export * from './Button';\nexport * from './icons';",
            "Button.d.ts": lines("export declare const NAME: FC<Props>;", [f"Widget{n}" for n in range(20)]),
            "icons/index.d.ts": lines("export declare const NAME: FC;"),
        },
        {},
    ),
    "components": ({"index.d.ts": lines("export declare const NAME: FC<Props>;", [*NOUNS, "ListItemIcon"])}, {}),
    "missing-icons": ({}, {"main": "dist/index.js"}),
    "utf16-icons": ({"index.d.ts": lines("export const NAME: FC;").encode("utf-16")}, {}),
}


@pytest.fixture(scope="module")
def packaged(make_shared_project):
    content = {}
    for name, (own, manifest) in PACKAGES.items():
        content |= installed(name, own, **manifest)
    return make(make_shared_project, content, *PACKAGES, "absent-icons")


def test_a_package_is_a_set_by_its_shape(packaged):
    found = {row["set"]: row["import"] for row in icons(packaged, "rubbish")}
    assert found == {
        "declared-types": "import { Trash } from 'declared-types';",
        "named-exports": "import { TrashIcon } from 'named-exports';",
        "small-modules": "import { Trash } from 'small-modules';",
        "star-icons": "import { Trash } from 'star-icons';",
        "subpath-icons": "import { TrashIcon } from 'subpath-icons/outline';",
        "untyped-icons": "import { Trash } from 'untyped-icons';",
        "one-each-icons": "import Trash from 'one-each-icons/glyph/trash';",
        "file-icons": "import trashUrl from 'file-icons/svg/trash.svg';",
        "huge-types-icons": "import { Trash } from 'huge-types-icons';",
        "kit": "import { Trash } from 'kit';",
    }


def test_a_sets_own_tags_are_searched(packaged):
    assert [row["id"] for row in icons(packaged, "harbour")] == ["file-icons/svg/anchor.svg#anchor"]


def test_a_broken_set_is_named_and_costs_only_itself(packaged):
    answer = packaged.call("docs.search", query="trash", kind="icon")
    assert answer["data"]["results"]
    named = re.findall(r"The icons of (\S+) were not all read", answer["markdown"])
    assert named == ["absent-icons", "missing-icons", "utf16-icons"]


def test_only_a_few_icons_come_unasked(packaged):
    assert [row["kind"] for row in search(packaged, "rubbish")].count("icon") == 3
    assert [row["kind"] for row in search(packaged, "rubbish icon")].count("icon") == 10


def test_answers_follow_an_upgrade_and_the_projects_imports(make_project):
    own, manifest = PACKAGES["subpath-icons"]
    project = make(make_project, installed("icons", own, **manifest), "icons")
    first = icons(project, "trash")[0]
    assert (first["id"], first["variants"]) == ("icons/outline#TrashIcon", ["icons/solid#TrashIcon"])
    project.write({"src/App.tsx": "import { BellIcon } from 'icons/solid';"})
    assert icons(project, "trash")[0]["id"] == "icons/solid#TrashIcon"
    project.replace("node_modules/icons/solid/index.d.ts", "TrashIcon", "BinIcon")
    assert icons(project, "trash")[0]["id"] == "icons/solid#BinIcon"
    project.write({"storyd.json": '{"libraries": {"exclude": ["icons"]}}'})
    assert icons(project, "trash") == []


# The project's own

FEW = ["Trash", "Bell", "Star"]
COMPONENT = f"(props) => {SVG};"
OWN = {
    "a folder of components": (
        each("src/icons/NAME.tsx", f"const SvgNAME = {COMPONENT}\nexport default memo(SvgNAME);", FEW)
        | each("src/assets/icons/name.svg", SVG, FEW),
        "import SvgTrash from './src/icons/Trash'; <SvgTrash />",
    ),
    "named exports": (
        each("src/icons/NAME.tsx", f"export const NAMEIcon = {COMPONENT}", FEW),
        "import { TrashIcon } from './src/icons/Trash'; <TrashIcon />",
    ),
    "a file": (
        {"src/ui/icons.tsx": "\ufeff" + lines(f"export const NAME = {COMPONENT}\r", FEW)},
        "import { Trash } from './src/ui/icons'; <Trash />",
    ),
    "an object": (
        {"src/icons.tsx": f"import {{ Bell }} from 'x'; export const Icons = {{ Bell, trash: () => {SVG} }};"},
        "import { Icons } from './src/icons'; <Icons.trash />",
    ),
    "a wrapper": (
        {"src/icons.tsx": "import { Trash } from 'set'; export const DeleteIcon = () => <Trash size={16} />;"},
        "import { DeleteIcon } from './src/icons'; <DeleteIcon />",
    ),
    "Vue files": (
        each("src/icons/IconNAME.vue", f"<template>{SVG}</template>", FEW),
        "import IconTrash from './src/icons/IconTrash.vue'; <IconTrash />",
    ),
    "custom elements": (
        each("src/icons/name.ts", f"@customElement('x-trash') export class XNAME {{ icon = svg`{SVG}` }}", FEW),
        "import './src/icons/trash'; <x-trash></x-trash>",
    ),
    "SVG files": (
        each("src/my art/name.svg", SVG),
        "import trashUrl from './src/my art/trash.svg'; <img src={trashUrl} alt=\"\" />",
    ),
    "served files": (each("public/icons/name.svg", SVG, FEW), '<img src="/icons/trash.svg" alt="" />'),
    "a sprite": (
        {
            "src/sprite.svg": lines('<symbol id="i-NAME"></symbol>', ["trash", "bell", "star"]),
            "src/Icon.tsx": "export const Icon = ({ name }) => <svg><use href={`#i-${name}`} /></svg>;",
        },
        "import { Icon } from './src/Icon'; <Icon name=\"trash\" />",
    ),
}


@pytest.fixture(scope="module")
def bare(make_shared_project):
    return make(make_shared_project, installed("set", PACKAGES["declared-types"][0]), "set")


@pytest.mark.parametrize("case", OWN)
def test_the_projects_own_icons(bare, case):
    content, code = OWN[case]
    bare.write(content)
    try:
        found = [row for row in icons(bare, "rubbish") if row["set"] != "set"]
        assert [" ".join(filter(None, (row.get("import"), row["usage"]))) for row in found] == [code]
        assert [row for row in search(bare, "trash") if row["kind"] == "component"] == []
        assert found[0].get("import", found[0]["usage"]) in bare.call("docs.show", id=found[0]["id"])["markdown"]
    finally:
        for path in content:
            (bare / path).unlink()


def test_components_that_only_have_an_icon_stay_components(make_project):
    project = make(
        make_project,
        {
            "src/icons/Trash.tsx": f"export const Trash = {COMPONENT}",
            "src/icons/TrashButton.tsx": f"export const TrashButton = () => <button>{SVG}</button>;",
            "src/TrashIcon/TrashIcon.tsx": f"export const TrashIcon = {COMPONENT}",
        },
    )
    kinds = {row["name"]: row["kind"] for row in search(project, "trash")}
    assert kinds == {"Trash": "icon", "TrashButton": "component", "TrashIcon": "component"}


# Real packages


@pytest.mark.parametrize(
    ("app", "name", "prop"),
    [
        ("crew-app", "Trash", "size"),
        ("mui-app", "Delete", "fontSize"),
        ("chakra-app", "Trash", "size"),
        ("antd-app", "Delete", "spin"),
        ("shadcn-app", "Trash", "size"),
        ("element-app", "Delete", None),
    ],
)
def test_a_delete_icon_is_found_in_one_call_and_its_import_compiles(make_project, app, name, prop):
    project = make_app(make_project, app)
    found = search(project, "delete icon")
    assert found[0]["kind"] == "icon"
    assert name in found[0]["name"]
    assert search(project, "table")[0]["kind"] == "component"

    shown = project.call("docs.show", id=found[0]["id"])
    assert found[0]["import"] in shown["markdown"]
    assert len(shown["markdown"]) < 3000
    assert prop is None or prop in [item["name"] for item in shown["data"]["entry"]["icon"]["props"]]

    rows = [row for words in ("trash", "gear", "sign out", "arrow") for row in search(project, words, kind="icon")]
    imports = {row["name"]: row["import"] for row in [*rows, found[0]]}
    options = {"strict": True, "noEmit": True, "skipLibCheck": True, "module": "preserve", "types": []}
    config = json.dumps({"compilerOptions": options, "files": ["used.ts"]})
    project.write({"used.ts": "\n".join(imports.values()), "used.json": config})
    compiler = find_compiler(str(project.root), Caller())
    checked = subprocess.run([compiler, "-p", project / "used.json"], capture_output=True, text=True, check=False)
    assert (checked.returncode, checked.stdout) == (0, "")
