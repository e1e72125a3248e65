"""What a file's name says of its part in a build."""

import re

from storyd.analysis.graph.styles import STYLE_EXTENSIONS
from storyd.analysis.js.module import SCRIPT_EXTENSIONS

# Such a file does something only when another imports it.
SOURCE_EXTENSIONS = (*SCRIPT_EXTENSIONS, *STYLE_EXTENSIONS, ".vue", ".svelte", ".mdx")
MEDIA_EXTENSIONS = (
    *(".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico", ".bmp", ".pdf"),
    *(".woff", ".woff2", ".ttf", ".otf", ".eot", ".mp4", ".webm", ".mp3", ".wav", ".ogg"),
)
LOCK_FILES = ("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb")

# Tools find these by name, in the project's folder or above it.
TOOL_CONFIG = re.compile(
    r"(vite|vitest|webpack|rsbuild|svelte|next|nuxt|postcss|tailwind|unocss|uno|panda|babel)\.(config|workspace)\.\w+"
    r"|\.(postcssrc|babelrc|swcrc|browserslistrc)(\.\w+)?|browserslist|angular\.json|pnpm-workspace\.yaml"
)
# Of those, a bundler's own config is looked for only in the folder that it is started in.
BUNDLER_CONFIG = re.compile(r"(vite|vitest|webpack|rsbuild|next|nuxt)\..+")
ENV_FILE = re.compile(r"\.env(?!.*\.(example|sample|template|dist|production)\b)(\..+)?")
TSCONFIG = re.compile(r"[tj]sconfig.*\.json")
# A script that some plug-in may find by its name, as Lingui finds lingui.config.js.
OTHER_CONFIG = re.compile(r".*(\.config|rc)\.[cm]?[jt]s")

_UNRELATED_EXTENSIONS = (
    *(".md", ".markdown", ".rst", ".adoc", ".d.ts", ".d.mts", ".d.cts", ".map", ".tsbuildinfo", ".snap", ".log"),
    *(".lock", ".py", ".pyc", ".go", ".rs", ".java", ".kt", ".swift", ".rb", ".cs", ".sh", ".ps1", ".sql", ".tf"),
    *(".swp", ".tmp", ".orig", ".bak", "~"),
)
_OTHER_TOOL = (
    r"(eslint|oxlint|prettier|stylelint|markdownlint|commitlint|lint-?staged|biome|oxfmt|syncpack|cspell|knip|lefthook"
    r"|jest|playwright|cypress|chromatic|percy|renovate|turbo|lerna|nx|vercel|netlify|codecov|typedoc)"
)
# Each name is whole, since Notice.tsx is a component and vercel.svg an icon.
_UNRELATED_NAME = re.compile(
    r"(licen[cs]e|notice|readme|changelog|authors|codeowners|makefile|procfile)([-_][\w-]+)?(\.txt)?"
    r"|(readme|changelog)\.md|dockerfile(\.\w+)?|docker-compose\..+"
    r"|\.(git|docker|npm|nvm|yarn|node-version|editorconfig|env|mcp|ds_store|tool-versions|cursor|travis|release).*"
    rf"|\.{_OTHER_TOOL}.*|{_OTHER_TOOL}(\.\w+)*\.((config|setup|preset)(\.\w+)+|json[c5]?|ya?ml|toml)"
    r"|figma\.config\.json|storyd\.json|.*\.(test|spec|cy|e2e)\.\w+",
    re.IGNORECASE,
)
_TEST_FOLDER = re.compile(r"__(tests|snapshots|screenshots)__|e2e|cypress")
_TOOL_FOLDER = re.compile(r"\.(?!\.$|storybook$|config$).+|coverage|storybook-static|test-results|playwright-report")
# These belong to the app's own page, its server, its tests or its publishing, where no plug-in of Storybook looks.
_BESIDE_THE_BUILD = re.compile(
    r"index\.html|components\.json|(tsup|tsdown|rollup|build|drizzle|sentry\.\w+)\.config\.\w+"
    r"|(requirements|llms|robots)\.txt|(pyproject|Cargo|fly|wrangler)\.toml|.*\.(conf|prisma)"
    r"|(docs|tests?|(.+/)?__(fixtures|mocks)__)/.+"
)


def is_unrelated_folder(name: str) -> bool:
    return bool(_TEST_FOLDER.fullmatch(name) or _TOOL_FOLDER.fullmatch(name))


def is_unrelated(relative_path: str) -> bool:
    """Tells whether a file is of a kind that no build reads unasked: prose, tests, or the settings of other tools."""
    *folders, name = relative_path.split("/")
    if name.endswith(_UNRELATED_EXTENSIONS) or _UNRELATED_NAME.fullmatch(name):
        return True
    # Among the sources, `coverage` is a feature like any other.
    above_sources = folders[: folders.index("src")] if "src" in folders else folders
    return any(map(_TEST_FOLDER.fullmatch, folders)) or any(map(_TOOL_FOLDER.fullmatch, above_sources))


def is_content_page(name: str) -> bool:
    """Tells whether a file is Markdown that a plug-in may take as content from a folder that it is given."""
    return name.endswith(".md") and not _UNRELATED_NAME.fullmatch(name)


def is_beside_the_build(path_in_package: str) -> bool:
    """Tells whether a file is known to serve something other than stories, although it is not unrelated."""
    return _BESIDE_THE_BUILD.fullmatch(path_in_package) is not None
