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
_UNRELATED_NAME = re.compile(
    r"(licen[cs]e|notice|readme|changelog|authors|codeowners|dockerfile|docker-compose|makefile|procfile)\b.*"
    r"|\.(git|docker|npm|nvm|node-version|editorconfig|env|mcp|ds_store|tool-versions|cursor|travis|release).*"
    r"|\.?(eslint|oxlint|prettier|stylelint|markdownlint"
    r"|commitlint|lint-?staged|biome|oxfmt|syncpack|cspell|knip|lefthook)(rc|ignore)?\b.*"
    r"|\.?(jest|playwright|cypress|chromatic|percy|figma|renovate|turbo|lerna|nx|vercel|netlify|codecov|typedoc)(rc)?\..*"
    r"|storyd\.json|.*\.(test|spec|cy|e2e)\.\w+",
    re.IGNORECASE,
)
_UNRELATED_FOLDER = re.compile(
    r"\.(?!\.$|storybook$|config$).+|__(tests|snapshots|screenshots)__|e2e|cypress|coverage|storybook-static"
    r"|test-results|playwright-report"
)


def is_unrelated_folder(name: str) -> bool:
    return _UNRELATED_FOLDER.fullmatch(name) is not None


def is_unrelated(relative_path: str) -> bool:
    """Tells whether a file is of a kind that no build reads unasked: prose, tests, or the settings of other tools."""
    *folders, name = relative_path.split("/")
    if name.endswith(_UNRELATED_EXTENSIONS) or _UNRELATED_NAME.fullmatch(name):
        return True
    return any(map(is_unrelated_folder, folders))
