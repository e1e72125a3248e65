"""Which framework draws this project's stories, and the reader for it."""

import importlib
import re
from collections.abc import Iterable

from attrs import frozen

from storyd.analysis.components.model import Framework
from storyd.services.docs.reader import ComponentReader
from storyd.services.index.config import storybook_config
from storyd.services.index.service import story_index
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.packages import enclosing_package
from storyd.workspace.resolve import package_folder
from storyd.workspace.snapshot import Snapshot, query

# The words in the names of Storybook's framework packages, and what each one draws with.
_FRAMEWORK_WORDS: dict[str, Framework | None] = {
    **dict.fromkeys(("react", "preact", "nextjs", "remix"), Framework.REACT),
    **dict.fromkeys(("vue", "nuxt"), Framework.VUE),
    **dict.fromkeys(("angular", "analog"), Framework.ANGULAR),
    **dict.fromkeys(("web-components", "stencil"), Framework.WEB_COMPONENTS),
    "svelte": Framework.SVELTE,
    **dict.fromkeys(("html", "server", "ember", "solid", "qwik", "marko", "astro", "aurelia")),
}
_FRAMEWORK_WORD = re.compile(rf"(?:^|[@/-])({'|'.join(_FRAMEWORK_WORDS)})")
_NOT_A_FRAMEWORK = re.compile("addon|builder|plugin|preset|shim|router|testing|i18n|intl|core-server")
_LIBRARY_WORDS = {
    "vue": "vue",
    "svelte": "svelte",
    "@angular/core": "angular",
    "lit": "web-components",
    "@stencil/core": "stencil",
    "solid-js": "solid",
    "@builder.io/qwik": "qwik",
    "ember-source": "ember",
}
# A reader is registered by its module's name and imported at its first use, so that a project pays for one only.
_READER_MODULES: dict[Framework | None, str] = {
    Framework.REACT: "storyd.services.docs.react.reader",
    Framework.VUE: "storyd.services.docs.frameworks.vue",
    Framework.SVELTE: "storyd.services.docs.frameworks.svelte",
    Framework.WEB_COMPONENTS: "storyd.services.docs.frameworks.web_components",
    Framework.ANGULAR: "storyd.services.docs.frameworks.angular",
    None: "storyd.services.docs.unread",
}


@frozen
class ProjectFramework:
    """`known` is None for a framework that has no reader. `name` is None if nothing says which one it is."""

    known: Framework | None
    name: str | None


@query
def project_framework(snapshot: Snapshot) -> ProjectFramework:
    """Goes by the framework that Storybook's config names, or else by the project's dependencies."""
    configured = (storybook_config(snapshot).framework or "").rpartition("node_modules/")[2]
    if named := _FRAMEWORK_WORD.search(configured):
        word: str | None = named[1]
    elif configured:
        # A team's own framework package builds on one of Storybook's.
        home = package_folder(snapshot, snapshot.root, configured)
        word = _only(_storybook_words(_dependencies(snapshot, home or snapshot.root)))
    else:
        word = _word_from_dependencies(_dependencies(snapshot, snapshot.root) or _installed(snapshot))
        word = word or ("react" if _has_only_jsx_to_go_by(snapshot) else None)
    if word is None:
        return ProjectFramework(None, configured or None)
    return ProjectFramework(_FRAMEWORK_WORDS[word], word)


def project_reader(snapshot: Snapshot) -> ComponentReader:
    return _reader(project_framework(snapshot).known)


def reader_of(snapshot: Snapshot, target: Target) -> ComponentReader:
    """A library's custom element is one in a project of any framework."""
    return _reader(Framework.WEB_COMPONENTS) if target.is_library_element else project_reader(snapshot)


def _reader(framework: Framework | None) -> ComponentReader:
    reader: ComponentReader = importlib.import_module(_READER_MODULES[framework]).READER
    return reader


def _dependencies(snapshot: Snapshot, folder: str) -> list[str]:
    package = enclosing_package(snapshot, folder)
    return list(package.dependencies) if package else []


def _installed(snapshot: Snapshot) -> list[str]:
    """Lists the UI libraries that a project which declares no dependencies can import."""
    return [name for name in (*_LIBRARY_WORDS, "react") if package_folder(snapshot, snapshot.root, name)]


def _has_only_jsx_to_go_by(snapshot: Snapshot) -> bool:
    """Whether the config leaves out `framework`, as opposed to computing it, and the stories are in JSX files."""
    main = storybook_config(snapshot).main
    if "framework" in disk.text_or_empty(snapshot, main):
        return False
    return any(entry.path.endswith((".jsx", ".tsx")) for entry in story_index(snapshot).entries.values())


def _storybook_words(dependencies: list[str]) -> list[str]:
    names = (name for name in dependencies if "storybook" in name and not _NOT_A_FRAMEWORK.search(name))
    return [found[1] for name in names if (found := _FRAMEWORK_WORD.search(name))]


def _word_from_dependencies(dependencies: list[str]) -> str | None:
    if words := _storybook_words(dependencies):
        return _only(words)
    if words := [_LIBRARY_WORDS[name] for name in dependencies if name in _LIBRARY_WORDS]:
        return _only(words)
    # Storybook's docs have needed React in projects of every framework, so it counts only where it is alone.
    return "react" if "react" in dependencies else None


def _only(words: Iterable[str]) -> str | None:
    """Gives one of the words, if they all stand for the same framework."""
    by_framework = {_FRAMEWORK_WORDS[word] or word: word for word in words}
    return next(iter(by_framework.values())) if len(by_framework) == 1 else None
