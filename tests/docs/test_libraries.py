"""Installed components, on small packages that are written for each case."""

import os
import random
import shutil

import pytest

from storyd_client.project import find_project
from support.mockups import node, spec
from support.packages import sample_packages, svelte_packages
from support.project import MAIN, story_file

PEER = {"peerDependencies": {"react": "*"}}
FC = "import type { FC } from 'react';\n"


def component(name, props=""):
    return f"export declare const {name}: import('react').FC<{{ {props} }}>;\n"


def package(name, files, **fields):
    manifest = {"name": name, "version": "1.0.0"} | fields
    return {f"node_modules/{name}/{path}": text for path, text in ({"package.json": manifest} | files).items()}


def app(make, names, files, *, dev=()):
    """A React project with no Storybook, which depends on `names`."""
    manifest = {"dependencies": dict.fromkeys(["react", *names], "*"), "devDependencies": dict.fromkeys(dev, "*")}
    project = make({"package.json": manifest} | files)
    shutil.rmtree(project / ".storybook", ignore_errors=True)
    (project / "node_modules/@types").mkdir(parents=True, exist_ok=True)
    (project / "node_modules/@types/react").symlink_to(sample_packages() / "@types/react")
    return project


def found(project, query, **more):
    return [row["id"] for row in project.call("docs.search", query=query, **more)["data"]["results"]]


def shown(project, id):
    outcome = project.call("docs.show", id=id)
    assert outcome["ok"], outcome["markdown"]
    return outcome["data"]["entry"]["component"]


def libraries(project):
    return [library["name"] for library in project.call("docs.list")["data"].get("libraries", ())]


def problems(project):
    data = project.call("docs.search", query="anything", kind="component")["data"]
    return {problem["package"]: problem["message"] for problem in data.get("libraryProblems", ())}


KIT = (
    FC
    + """
/** A label for a state. */
export declare const Badge: FC<{
  /** How loud. */
  tone: 'calm' | 'loud';
  /** @deprecated Use tone. */
  red?: boolean;
}>;
/** @deprecated Use Badge. */
export declare const OldBadge: FC<{}>;
export declare const Button: FC<{ size?: number }>;
export declare const Modal: FC<{ opened?: boolean }>;
export declare const Stack: FC<{ gap?: number }>;
export declare const Slider: FC<{}>;
export declare const Rating: FC<{}>;
export declare const TableRow: FC<{ striped?: boolean }>;
type Keyed<K extends string> = { [P in K]: FC<{ hidden: true }> };
export declare const Table: FC<{}> & { Row: typeof TableRow } & Keyed<'Secret'>;
export declare const ThemeContext: import('react').Context<string>;
export declare const SIZES: number[];
export declare const Breakpoints: { Small: number };
export declare enum Tone { Calm }
export declare class Store {}
export declare function useThing(): void;
export interface BadgeProps {}
"""
)
# Each is a package's fields and files, and then the id of its component and the import of that.
LAYOUTS = {
    "subpaths-only": (
        {"exports": {"./meter": {"types": "./dist/m.d.ts", "default": "./dist/m.js"}}},
        {"dist/m.d.ts": component("Meter", "own: 1")},
        "Meter",
        "import { Meter } from 'subpaths-only/meter';",
    ),
    "pattern-only": (
        {"exports": {"./*": "./dist/*/index.js"}},
        {
            "dist/gauge/index.js": "",
            "dist/gauge/index.d.ts": "export default function Gauge(p: { own: 1 }): React.ReactNode;",
        },
        "Gauge",
        "import Gauge from 'pattern-only/gauge';",
    ),
    "folders": (
        PEER,
        {"knob/package.json": {"types": "k.d.ts"}, "knob/k.d.ts": component("Knob", "own: 1")},
        "Knob",
        "import { Knob } from 'folders/knob';",
    ),
    "one-default": (
        {"types": "index.d.ts"},
        {"index.d.ts": FC + "declare const _default: FC<{ own: 1 }>;\nexport default _default;"},
        "OneDefault",
        "import OneDefault from 'one-default';",
    ),
    "namespace": (
        PEER,
        {"index.d.ts": "export * as Tip from './tip.js';", "tip.d.ts": component("Root", "own: 1")},
        "Tip.Root",
        "import { Tip } from 'namespace';",
    ),
    "bare-parts": (
        PEER | {"exports": {"./drawer": "./drawer.js"}},
        {"drawer.d.ts": component("Root") + component("Handle", "own: 1")},
        "Drawer.Handle",
        "import * as Drawer from 'bare-parts/drawer';",
    ),
    "expando": (
        PEER,
        {
            "index.d.ts": FC + "export declare function Menu(p: {}): null;\n"
            "export declare namespace Menu { var Entry: FC<{ own: 1 }>; }"
        },
        "Menu.Entry",
        "import { Menu } from 'expando';",
    ),
    "classy": (
        PEER,
        {"index.d.ts": "import * as React from 'react';\nexport class Clock extends React.Component<{ own: 1 }> {}"},
        "Clock",
        "import { Clock } from 'classy';",
    ),
    "as-source": (
        {"exports": "./src/index.tsx"},
        {"src/index.tsx": "export const Ribbon = (props: { own: 1 }) => <b />;"},
        "Ribbon",
        "import { Ribbon } from 'as-source';",
    ),
    "saved-on-windows": (
        PEER,
        {"index.d.ts": ("\ufeff/** 標籤 */\n" + component("Flag", "own: 1")).replace("\n", "\r\n").encode()},
        "Flag",
        "import { Flag } from 'saved-on-windows';",
    ),
}
SOURCES = {
    "src/Button.tsx": "export const Button = (props: { mine?: 1 }) => <button />;",
    "src/Status.tsx": "import { Badge } from '@acme/kit';\nexport const Status = (p: any) => <Badge {...p} />;",
    "src/ui.ts": "export { Modal as Modal } from '@acme/kit';",
    "src/AskDialog.tsx": "import { Modal } from './ui';\nexport const AskDialog = () => <Modal opened />;",
    "src/TicketRow.tsx": "import { Stack } from '@acme/kit';\nexport const TicketRow = () => <Stack gap={1} />;",
    "src/Page.tsx": "import { Stack } from '@acme/kit';\nexport const Page = () => <Stack gap={1} />;",
    "src/Stars.tsx": "import * as Kit from '@acme/kit';\nexport const Stars = styled(Kit.Rating)`top: 0`;",
}


@pytest.fixture(scope="module")
def project(make_shared_project):
    files = SOURCES | package("@acme/kit", {"index.d.ts": KIT}, **PEER)
    for name, (fields, contents, *_) in LAYOUTS.items():
        files |= package(name, contents, **fields)
    files |= package("other", {"index.d.ts": component("Slider")}, **PEER)
    files |= package("maths", {"index.d.ts": "export declare function Sum(): any;"})
    files |= package("hooks", {"index.d.ts": "export declare function useX(): void;"}, **PEER)
    tools = ("@storybook/addon-panel", "storybook-addon-x", "@testing-library/react", "react-dom")
    for name in tools:
        files |= package(name, {"index.d.ts": component("Panel")}, **PEER)
    return app(make_shared_project, ["@acme/kit", "other", "maths", "hooks", "absent", *LAYOUTS], files, dev=tools)


def test_the_list_names_libraries_and_not_their_components(project):
    assert libraries(project) == sorted(["@acme/kit", "other", *LAYOUTS])
    text = project.text("docs", "list")
    assert "- @acme/kit 1.0.0" in text and "Badge" not in text


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_of_a_package_is_found_and_shown(project, name):
    *_, written, import_line = LAYOUTS[name]
    assert found(project, written)[0] == f"{name}#{written}"
    docs = shown(project, f"{name}#{written}")
    assert docs["import"] == import_line
    assert list(docs["reactComponentMeta"]["props"]) == ["own"]


def test_a_component_has_exact_props_and_its_comments(project):
    docs = shown(project, "@acme/kit#Badge")
    props = docs["reactComponentMeta"]["props"]
    assert (docs["description"], docs["package"]) == ("A label for a state.", "@acme/kit")
    assert props["tone"]["required"] and props["tone"]["description"] == "How loud."
    assert {choice["value"] for choice in props["tone"]["type"]["value"]} == {'"calm"', '"loud"'}
    assert props["red"]["deprecated"] == "Use tone."
    assert shown(project, "OldBadge")["jsDocTags"] == {"deprecated": ["Use Badge."]}
    assert "path" not in docs


@pytest.mark.parametrize("name", ["ThemeContext", "SIZES", "Breakpoints", "Tone", "Store", "useThing", "BadgeProps"])
def test_other_exports_are_no_components(project, name):
    assert f"@acme/kit#{name}" not in found(project, name)


def test_a_part_has_one_id_and_answers_to_both_names(project):
    assert found(project, "table row")[0] == "@acme/kit#Table.Row"
    assert "@acme/kit#TableRow" not in found(project, "table row")
    assert shown(project, "@acme/kit#Table.Row")["partOf"] == "@acme/kit#Table"
    assert shown(project, "@acme/kit#TableRow")["import"] == "import { TableRow } from '@acme/kit';"
    assert list(shown(project, "@acme/kit#Table")["subcomponents"]) == ["Table.Row", "Table.Secret"]
    assert "hidden" in shown(project, "@acme/kit#Table.Secret")["reactComponentMeta"]["props"]


def test_a_bare_name_is_the_projects_own_and_else_an_unambiguous_librarys(project):
    assert shown(project, "Button")["id"] == "src/Button.tsx#Button"
    assert found(project, "button")[:2] == ["src/Button.tsx#Button", "@acme/kit#Button"]
    assert shown(project, "stack")["id"] == "@acme/kit#Stack"
    miss = project.call("docs.show", id="Slider")
    assert {item["id"] for item in miss["data"]["suggestions"]} == {"@acme/kit#Slider", "other#Slider"}
    assert not miss["ok"] and not project.call("docs.show", id="other#Button")["ok"]


@pytest.mark.parametrize(("wrapper", "wrapped"), [("Status", "Badge"), ("AskDialog", "Modal"), ("Stars", "Rating")])
def test_a_wrapper_ranks_first_and_both_answers_say_so(project, wrapper, wrapped):
    own, theirs = f"src/{wrapper}.tsx#{wrapper}", f"@acme/kit#{wrapped}"
    first, second = project.call("docs.search", query=wrapped)["data"]["results"][:2]
    assert (first["id"], first["wraps"], second["id"], second["wrappedBy"]) == (own, [theirs], theirs, [own])
    assert theirs in project.text("docs", "show", own) and own in project.text("docs", "show", theirs)


def test_a_page_or_a_row_does_not_wrap_its_layout(project):
    assert "wrappedBy" not in shown(project, "@acme/kit#Stack")


def test_a_miss_says_what_was_searched(project):
    text = project.text("docs", "search", "xylophone")
    assert "6 components of the project" in text and "@acme/kit" in text
    assert "not installed: absent." in text


def test_listing_and_searching_start_no_compiler(make_project):
    project = app(make_project, ["kit"], package("kit", {"index.d.ts": KIT}, **PEER))
    assert libraries(project) == ["kit"] and found(project, "badge")[0] == "kit#Badge"
    assert not project.status()["compiler"]["running"]


def test_a_project_with_no_library_lists_as_before(make_project):
    project = make_project({"src/a.stories.js": story_file("A", "One")})
    assert project.text("docs", "list") == "# Components\n\n- A (a)\n"
    assert list(project.json("docs", "list")) == ["withStoryIds", "manifests"]


def test_settings_add_and_leave_out_packages(make_project):
    files = package("kit", {"index.d.ts": KIT, "extra.d.ts": component("Extra")}, **PEER)
    files |= package("indirect", {"index.d.ts": component("Hidden")}) | package("empty", {"index.d.ts": "export {}"})
    project = app(make_project, ["kit"], files)
    project.write({"storyd.json": {"libraries": {"include": ["indirect", "kit/extra", "empty", "gone"]}}})
    assert libraries(project) == ["kit", "indirect"]
    assert found(project, "extra")[0] == "kit#Extra"
    assert problems(project).keys() == {"empty", "gone"}
    project.write({"storyd.json": {"libraries": {"exclude": ["k*"]}}})
    assert libraries(project) == [] and found(project, "badge") == []


def test_a_broken_or_huge_package_costs_only_itself(make_project):
    circle = {"index.d.ts": "export * from './b';\nexport { Loop } from './b';", "b.d.ts": "export * from './index';"}
    endless = "type A<T> = A<T> & A<T> & A<T>;\nexport declare const Deep: A<1>;\nexport declare const Me: typeof Me;"
    many = "".join(f"export declare function Part{number}(p: {{ p{number}: 1 }}): null;\n" for number in range(5100))
    cases = {
        "kit": package("kit", {"index.d.ts": KIT}, **PEER),
        "circle": package("circle", circle, **PEER),
        "endless": package("endless", {"index.d.ts": endless}, **PEER),
        "bad-json": {"node_modules/bad-json/package.json": "{"},
        "unbuilt": package("unbuilt", {}, types="dist/index.d.ts", **PEER),
        "lost": package("lost", {"index.d.ts": "export * from './gone';"}, **PEER),
        "garbled": package("garbled", {"index.d.ts": "export declare const Card: FC<{ a: ;;; <<<"}, **PEER),
        "oversized": package("oversized", {"index.d.ts": b" " * 9_000_000}, **PEER),
        "many": package("many", {"index.d.ts": many}, **PEER),
    }
    project = app(make_project, cases, {path: text for files in cases.values() for path, text in files.items()})
    assert found(project, "badge")[0] == "kit#Badge"
    words = {"bad-json": "package.json", "unbuilt": "dist/index.d.ts", "lost": "./gone", "garbled": "syntax error"}
    words |= {"oversized": "8 MiB", "many": "5000"}
    said = problems(project)
    assert said.keys() == words.keys() and all(words[name] in said[name] for name in words), said
    assert "- unbuilt: " in project.text("docs", "list")


def test_a_workspace_package_is_read_from_its_source_until_it_is_built(make_project):
    project = app(make_project, ["@ws/ui"], {})
    manifest = {"name": "@ws/ui", "exports": {".": {"types": "./dist/index.d.ts", "default": "./dist/index.js"}}}
    source = "/** Takes a day. */\nexport function DateField({ size = 2 }: { size?: number }) { return <input />; }"
    project.write({"../ui/package.json": manifest, "../ui/src/index.ts": "export * from './DateField';"})
    project.write({"../ui/src/DateField.tsx": source})
    (project / "node_modules/@ws").mkdir()
    (project / "node_modules/@ws/ui").symlink_to(project / "../ui")
    assert found(project, "date field") == ["@ws/ui#DateField"]
    docs = shown(project, "DateField")
    assert docs["import"] == "import { DateField } from '@ws/ui';"
    assert docs["reactComponentMeta"]["props"]["size"]["defaultValue"] == {"value": "2"}


def _patch(project, text):
    (project / "node_modules/kit/lib/a.d.ts").write_text(text)


def _replace_file(project, text):
    project.write({"next": text})
    os.replace(project / "next", project / "node_modules/kit/lib/a.d.ts")


def _write_through_a_hard_link(project, text):
    os.link(project / "node_modules/kit/lib/a.d.ts", project / "store")
    found(project, "anything")
    (project / "store").write_text(text)
    (project / "store").unlink()


def _swap_a_folder(project, text):
    folder = (project / "node_modules/kit/lib").resolve()
    folder.rename(folder.with_name(f"old{len(os.listdir(folder.parent))}"))
    project.write({"node_modules/kit/lib/a.d.ts": text})


def _kit(text):
    return package("kit", {"index.d.ts": "export * from './lib/a';", "lib/a.d.ts": text}, **PEER)


def _reinstall(project, text):
    shutil.rmtree(project / "node_modules")
    assert found(project, "widget") == []
    project.write(_kit(text))


def _point_a_link_elsewhere(project, text):
    """As pnpm upgrades a package, which leaves the old version where it is."""
    store = f"node_modules/.pnpm/{len(list(project.root.glob('node_modules/.pnpm/*')))}"
    project.write({f"{store}/{path}": content for path, content in _kit(text).items()})
    link = project / "node_modules/kit"
    link.unlink() if link.is_symlink() else shutil.rmtree(link)
    link.symlink_to(f"../{store}/node_modules/kit")


def _patch_while_stopped(project, text):
    project.stop()
    _patch(project, text)


def test_the_index_follows_every_install_upgrade_and_patch(make_project):
    changes = [_patch, _replace_file, _write_through_a_hard_link, _swap_a_folder, _reinstall, _point_a_link_elsewhere]
    project = app(make_project, ["kit"], {})
    assert found(project, "widget") == []
    project.write(_kit(component("Widget")))
    assert found(project, "widget") == ["kit#Widget"]
    for number, change in enumerate([*changes, _patch_while_stopped, *random.Random(1).choices(changes, k=30)]):
        change(project, component(f"Widget{number:02}"))
        assert found(project, "widget") == [f"kit#Widget{number:02}"], change.__name__


def test_custom_elements_are_found_in_a_project_of_any_framework(make_project):
    declaration = {"name": "Dial", "tagName": "x-dial", "summary": "Turns.", "attributes": [{"name": "angle"}]}
    manifest = {"modules": [{"path": "src/dial.ts", "declarations": [declaration]}]}
    typed = """
        export declare class Lamp extends HTMLElement { /** How bright. */ watts: number; flash(): void }
        declare global { interface HTMLElementTagNameMap { 'y-lamp': Lamp } }"""
    files = package("x", {"cem.json": manifest, "dist/dial.js": ""}, customElements="cem.json")
    files |= package("y", {"index.d.ts": "import './lamp.js';", "lamp.d.ts": typed}, dependencies={"lit": "*"})
    project = app(make_project, ["x", "y"], files)
    assert found(project, "dial") == ["x#x-dial"]
    dial, lamp = shown(project, "x-dial"), shown(project, "y#y-lamp")
    assert (dial["import"], list(dial["api"]["attributes"])) == ("import 'x/dist/dial.js';", ["angle"])
    assert (lamp["import"], list(lamp["api"]["properties"])) == ("import 'y';", ["watts"])


def test_an_angular_library_has_its_inputs_and_selector(make_project):
    types = """
        import * as i0 from '@angular/core';
        export declare class KitTable<T> {
          /** The rows. */
          rows: string[];
          static ɵcmp: i0.ɵɵComponentDeclaration<KitTable<any>, "kit-table", never,
            { "rows": { "alias": "rows"; "required": true; }; }, {}, never, never, true, never>;
        }
        export declare class KitTableModule { static ɵmod: unknown; }"""
    fields = {"peerDependencies": {"@angular/core": "*"}, "exports": {"./table": {"types": "./table.d.ts"}}}
    files = package("kit", {"table.d.ts": types}, **fields)
    files["src/list.ts"] = "@Component({ selector: 'a-b', template: `<kit-table />` }) export class UserTable {}"
    project = app(make_project, ["@angular/core", "kit"], files)
    assert found(project, "table") == ["src/list.ts#UserTable", "kit#KitTable"]
    docs = shown(project, "kit#KitTable")
    assert (docs["import"], docs["api"]["selector"]) == ("import { KitTable } from 'kit/table';", "kit-table")
    assert docs["api"]["props"]["rows"]["required"]


def test_a_svelte_library_has_namespaces_of_parts(make_project):
    part = "declare const Tab: import('svelte').Component<{ value: string }>;\nexport default Tab;"
    files = {"index.d.ts": "export * as Tabs from './tabs.js';", "tab.svelte.d.ts": part}
    files["tabs.d.ts"] = "export { default as Root } from './tab.svelte';"
    project = app(make_project, ["svelte", "kit"], package("kit", files, peerDependencies={"svelte": "*"}))
    (project / "node_modules/svelte").symlink_to(svelte_packages() / "svelte")
    assert found(project, "tabs") == ["kit#Tabs", "kit#Tabs.Root"]
    docs = shown(project, "kit#Tabs")
    assert not docs.get("problems")
    assert list(docs["subcomponents"]["Tabs.Root"]["api"]["props"]) == ["value"]


def test_a_folder_with_only_a_package_json_is_a_project(make_project):
    files = {"src/deep/Card.tsx": "export const Card = () => <b />;", "src/a.css": ":root { --brand: #123456 }"}
    project = app(make_project, [], files | {"mockups/a/spec.json": spec(node("h1", "Hello"))})
    assert project.json("docs", "show", "Card", "--cwd", "src/deep")["entry"]["component"]["name"] == "Card"
    assert found(project, "brand colour") == ["--brand"]
    assert project.text("check") == "No problems.\n"
    for words in (("stories", "screenshot", "a--b"), ("mockup", "screenshot", "a")):
        assert "Drawing needs a Storybook" in project.run(*words).stderr
    project.write({".storybook/main.js": MAIN, "src/a.stories.js": story_file("A", "One")})
    assert list(project.entries()) == ["a--one"]


def test_a_storybook_above_or_below_comes_before_a_package_json(make_project):
    above = make_project({"packages/inner/package.json": {}, "node_modules/kit/package.json": {}})
    assert find_project(str(above / "packages/inner")).root == str(above.root)
    (above / "docs").mkdir()
    (above / ".storybook").rename(above / "docs/.storybook")
    assert "--cwd: docs." in above.run("docs", "list").stderr
    assert find_project(str(above / "packages/inner")).root == str(above / "packages/inner")
    assert find_project(str(above / "node_modules/kit")).root == str(above.root)
