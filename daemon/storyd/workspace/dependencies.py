"""The project's direct dependencies that may hold a part of its design system."""

import re
from fnmatch import fnmatchcase

from attrs import frozen

from storyd.analysis.package_json import PackageJson
from storyd.analysis.specifiers import split_package
from storyd.workspace.packages import enclosing_package, package_folder
from storyd.workspace.settings import settings
from storyd.workspace.snapshot import Snapshot, query

# Frameworks and tools. They are passed over by name, so that no answer has to check their files.
_NO_LIBRARY = re.compile(
    r"(?:react|react-dom|react-is|preact|vue|svelte|lit|lit-html|lit-element|typescript|tslib|rxjs|zone\.js|msw"
    r"|@angular/(?!material|cdk|aria|google-maps|youtube).*|styled-components|@emotion/.*|tailwindcss|sass|less"
    r"|@(?:types|babel|swc|vitejs|vitest|vue|sveltejs|lit|stencil|testing-library|playwright|tailwindcss|rollup|mdx-js"
    r"|chromatic-com|angular-devkit|figma|changesets|commitlint|nx)/.*)$"
    r"|(?:.*[@/-])?(?:storybook|eslint|stylelint|prettier|babel|jest|vitest|vite|webpack|rollup|postcss|esbuild|cypress"
    r"|playwright|enzyme|chromatic|devtools|docgen|test-renderer|test-utils|tsconfig)(?:[/-]|$)"
)


@frozen
class Dependency:
    """`home` is its real folder, and None if it is not installed. `asked_for` has what storyd.json includes of it."""

    name: str
    home: str | None
    is_dev_only: bool = False
    asked_for: tuple[str, ...] = ()


@query
def direct_dependencies(snapshot: Snapshot) -> tuple[Dependency, ...]:
    """Lists what package.json names, without frameworks and tools, and as storyd.json adds to that or takes from it."""
    own = enclosing_package(snapshot, snapshot.root) or PackageJson(snapshot.root)
    chosen = settings(snapshot).libraries
    asked_for: dict[str, list[str]] = {name: [] for name in sorted(own.dependencies) if not _NO_LIBRARY.match(name)}
    for specifier in chosen.include:
        asked_for.setdefault(split_package(specifier)[0], []).append(specifier)
    return tuple(
        Dependency(name, package_folder(snapshot, snapshot.root, name), name in own.dev_only, tuple(specifiers))
        for name, specifiers in asked_for.items()
        if name != own.name and not any(fnmatchcase(name, pattern) for pattern in chosen.exclude)
    )
