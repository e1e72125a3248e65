"""Writes a story's JSX into an exported file, so that the file loads neither Storybook nor the story's own file."""

import re

from storyd.analysis.evaluation.stories import EvaluatedStory
from storyd.analysis.evaluation.values import UNDEFINED, Value
from storyd.analysis.examples.snippet import SIDE_EFFECT, Irreducible
from storyd.analysis.examples.writer import STORIES_IMPORT
from storyd.analysis.index.model import Entry
from storyd.analysis.js.module import NAMESPACE, Import
from storyd.analysis.tsx.layout import Child, is_identifier, pascal_case, string
from storyd.analysis.tsx.printing import Children, Element
from storyd.analysis.tsx.stories import StoryCode, story_code
from storyd.services.docs.catalog import file_meta
from storyd.services.docs.declaration import identity_of
from storyd.services.docs.examples import story_with_args, users_import
from storyd.services.docs.exports import find_import
from storyd.services.docs.scripts import story_args
from storyd.services.mockup.blocks import target_block
from storyd.services.mockup.code_file import CodeFile, path_from_root
from storyd.services.mockup.names import meanings
from storyd.workspace import disk
from storyd.workspace.snapshot import Snapshot

_STORYBOOK = re.compile(r"@?storybook(?:/|$)")


def _literals(props: dict[str, object]) -> dict[str, Value]:
    """Gives the props that can be written into a story as if they were its own args."""
    found: dict[str, Value] = {}
    for key, value in props.items():
        only = value.items[0][1] if isinstance(value, Children) and len(value.items) == 1 else value
        if isinstance(only, str | int | float):
            found[key] = only
    return found


class StoryWriter:
    def __init__(self, snapshot: Snapshot, file: CodeFile) -> None:
        self._snapshot = snapshot
        self._file = file
        # The names that each script's declarations got, by its story file and its text.
        self._scripts: dict[tuple[str, str], dict[str, str]] = {}
        self._portable: dict[str, str] = {}

    def element(self, entry: Entry, props: dict[str, object], *, has_spread: bool) -> Element:
        literals = _literals(props)
        others = {key: value for key, value in props.items() if key not in literals}
        name = pascal_case(entry.title.rpartition("/")[2], "Story") + pascal_case(entry.export_name or "", "")
        try:
            story = story_with_args(self._snapshot, entry.path, entry.export_name or "", literals)
            if story is None:
                raise Irreducible("its file cannot be read as plain stories")
            if mapped := others.keys() & story_args(self._snapshot, entry).mapped:
                raise Irreducible(f"it maps the value of {min(mapped)}")
            unused = self._unused_args(entry, story)
            code = story_code(story, name, others.keys() | unused, has_props=bool(others) or has_spread)
            code = self._placed(code, entry)
        except (Irreducible, RecursionError) as error:
            reason = error if isinstance(error, Irreducible) else "its code is nested too deeply"
            note = f"The story {entry.id} could not be written out, since {reason}. It loads Storybook: replace it."
            self._file.notes.append(note)
            return Element(self._as_portable(entry, name), props)
        if story.decorators:
            self._file.notes.append(f"The decorators of the story {entry.id} are left out. Add what it needs of them.")
        if unused:
            listed = ", ".join(sorted(unused))
            self._file.notes.append(f"These args of the story {entry.id} are no props, and are left out: {listed}.")
        passed = {key: value for key, value in others.items() if code.takes_props and key not in unused}
        children = [] if code.children is None else [Child(code.children)]
        return Element(code.tag, passed, list(code.attributes), children=children)

    def _unused_args(self, entry: Entry, story: EvaluatedStory) -> set[str]:
        """Finds the args that would go straight to a component which does not take them, as those for a decorator."""
        component = file_meta(self._snapshot, entry.path).component
        if component is None or story.render is not UNDEFINED:
            return set()
        block = target_block(self._snapshot, component.target)
        if any(variant.is_open for variant in block.variants):
            return set()
        names = story_args(self._snapshot, entry).names
        return {name for name in names if is_identifier(name) and not block.shapes(name)}

    def _placed(self, code: StoryCode, entry: Entry) -> StoryCode:
        """Adds a story's imports and declarations to the file, under names that are free there."""
        for origin in code.imports.values():
            if _STORYBOOK.match(origin.specifier) and origin.type_only:
                continue
            if _STORYBOOK.match(origin.specifier) or STORIES_IMPORT.search(origin.specifier):
                raise Irreducible(f"it uses {origin.specifier}")
        names = {local: self._imported(local, origin, entry) for local, origin in code.imports.items()}
        is_new = (entry.path, code.script) not in self._scripts
        if is_new:
            self._scripts[entry.path, code.script] = {name: self._file.reserve(name) for name in code.declared}
        code, script = code.renamed(names | self._scripts[entry.path, code.script]), code.script
        if is_new and script:
            self._file.declarations.append(code.script)
        return code

    def _imported(self, local: str, origin: Import, entry: Entry) -> str:
        snapshot, portable = self._snapshot, users_import(self._snapshot, entry.path, local, origin)
        if origin.name in (SIDE_EFFECT, NAMESPACE):
            return self._file.bind(local, portable)
        target = find_import(snapshot, entry.path, origin)
        for meaning in meanings(snapshot, local):
            # The page may use it too, and the story's file may reach it by another path.
            if identity_of(snapshot, meaning.target) == identity_of(snapshot, target):
                return self._file.tag_of(meaning.exact)
        return self._file.bind(local, self._file.resolvable(portable, target))

    def _as_portable(self, entry: Entry, name: str) -> str:
        """Declares a story as a component. Portable stories apply its args, render function and decorators."""
        if entry.id not in self._portable:
            snapshot, file, export = self._snapshot, self._file, entry.export_name or ""
            owner = pascal_case(entry.title.rpartition("/")[2], "Story")
            stories = file.bind(f"{owner}Stories", Import(path_from_root(snapshot, entry.path), NAMESPACE))
            access = f".{export}" if is_identifier(export) else f"[{string(export)}]"
            if "default" in disk.module_at(snapshot, entry.path).exports:
                code = f"{file.bind('composeStories', Import(self._composer(), 'composeStories'))}({stories}){access}"
            else:
                code = f"{stories}{access}.Component"
            self._portable[entry.id] = file.reserve(name)
            file.declarations.append(f"const {self._portable[entry.id]} = {code};")
        return self._portable[entry.id]

    def _composer(self) -> str:
        """Gives the package that exports `composeStories`, as each framework has since Storybook 9."""
        return "@storybook/react" if self._file.is_storybook_8() else self._file.framework
