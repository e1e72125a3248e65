"""Random edits to a project. Each takes a source of chance and {path: text}, and gives {path: new text or None}."""

import re

from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module


def _scripts(files):
    return [path for path in files if path.endswith((".ts", ".tsx"))]


def _sites(files, is_site):
    for path in _scripts(files):
        root = Module(files[path], jsx=path.endswith("x")).root
        yield from ((path, node) for node in nodes.descendants(root) if is_site(node))


def _rewriting(is_site, rewrite):
    def mutate(chance, files):
        path, node = chance.choice(list(_sites(files, is_site)))
        source = files[path].encode()
        return {path: (source[: node.start_byte] + rewrite(node).encode() + source[node.end_byte :]).decode()}

    return mutate


def _substituting(endings, pattern, rewrite):
    def mutate(chance, files):
        found = [
            (path, match) for path in files if path.endswith(endings) for match in re.finditer(pattern, files[path])
        ]
        path, match = chance.choice(found)
        return {path: files[path][: match.start()] + rewrite(match[0]) + files[path][match.end() :]}

    return mutate


def _appending(text, endings=(".ts", ".tsx")):
    def mutate(chance, files):
        path = chance.choice([path for path in files if path.endswith(endings)])
        return {path: files[path] + text}

    return mutate


def _is_text(node):
    return node.type in ("string_fragment", "jsx_text") and not nodes.field(node.parent.parent, "source")


def _is_statement(node):
    return node.parent is not None and node.parent.type == "program" and node.type != "comment"


def _is_declared_name(node):
    return node.type == "identifier" and nodes.field(node.parent, "name") == node and "decl" in node.parent.type


def _swap_statements(chance, files):
    path, node = chance.choice(list(_sites(files, lambda node: _is_statement(node) and node.next_named_sibling)))
    source, after = files[path].encode(), node.next_named_sibling
    return {path: (source[: node.start_byte] + after.text + b"\n" + node.text + source[after.end_byte :]).decode()}


def _add_story(chance, files):
    path = chance.choice([path for path in files if ".stories." in path])
    story = "{ render: () => <i>Added</i> }"
    return {path: f"{files[path]}export const Added = {f'meta.story({story})' if '.meta(' in files[path] else story};"}


def _add_import(chance, files):
    path, imported = chance.choice(_scripts(files)), chance.choice([item for item in files if item.startswith("src/")])
    return {path: f"import '/{imported}';\n{files[path]}"}


def _delete_file(chance, files):
    return {chance.choice([path for path in files if path.startswith("src/")]): None}


def _move_to_index(chance, files):
    path = chance.choice([path for path in files if path.startswith("src/") and path.endswith(".ts")])
    return {path: None, path.replace(".ts", "/index.ts"): files[path]}


def _next_number(digits):
    return str(int(float(digits)) + 3)


def _other_text(node):
    text = nodes.text(node)
    return "#0a0b0c" if text.startswith("#") else f"{text}x"


MUTATIONS = {
    "text": _rewriting(_is_text, _other_text),
    "number": _rewriting(lambda node: node.type == "number", lambda node: _next_number(nodes.text(node))),
    "colour token": _substituting(".ts", r"#[0-9a-f]{6}", lambda _: "#0a0b0c"),
    "JSON value": _substituting(".json", r"\d+", _next_number),
    "CSS or image value": _substituting((".css", ".svg"), r'\d+(?=px|"\s*/)|system-ui', lambda _: "33"),
    "tag": _substituting(".tsx", r"<(?:span|p|div|b|q|a|section|nav)\b", lambda tag: f"{tag} lang='x'"),
    "key": _rewriting(lambda node: nodes.field(node.parent, "key") == node, lambda node: f"{nodes.text(node)}X"),
    "name": _rewriting(_is_declared_name, lambda node: f"{nodes.text(node)}X"),
    "lost statement": _rewriting(_is_statement, lambda node: ""),
    "swapped statements": _swap_statements,
    "new story": _add_story,
    "new export": _appending("export const spare = () => 1;\n"),
    "new effect": _appending("document.body.style.lineHeight = '3';\n"),
    "new import": _add_import,
    "new glob match": lambda chance, files: {f"src/lazy/tips/t{chance.randrange(99)}.ts": "export const tip = 'New';"},
    "comment": _appending("/* A remark. */\n", (".ts", ".tsx", ".css")),
    "formatting": _rewriting(lambda node: node.type == "object", lambda node: "{\n  " + nodes.text(node)[1:]),
    "type": _rewriting(lambda node: node.type == "type_annotation", lambda node: ": unknown"),
    "deleted file": _delete_file,
    "moved file": _move_to_index,
}


def _raised(text, step):
    return re.sub(r"(?<!\d)\d{3}(?!\d)", lambda found: str(int(found[0]) + step), text)


def _raising(*paths):
    def mutate(chance, files):
        step = chance.randint(1, 9)
        return {path: _raised(files[path], step) for path in paths}

    return mutate


def _move_entry(chance, files):
    manifest = _raised(files["../packages/ui/package.json"], 1)
    entry = re.search(r"v\d+\.ts", manifest)[0]
    source = f"import {{ size as base }} from './size';\nexport const size = base + {entry[1:4]};\n"
    return {"../packages/ui/package.json": manifest, f"../packages/ui/{entry}": source}


# These edit the files of build_inputs.py. Each changes how some story looks, and leaves every story working.
BUILD_MUTATIONS = {
    "Vite config": _raising("vite.config.ts"),
    "imported by Vite": _raising("build/banner.ts"),
    "read by Vite": _raising("build/motto.txt"),
    "listed by Vite": _raising("flags/dark.flag"),
    "imported by PostCSS": _raising("tokens.json"),
    "named by PostCSS": _raising("build/scale.cjs"),
    "env file": _raising("env/.env"),
    "ignored env file": _raising("env/.env.local"),
    "patch": _raising("patches/patched+1.0.0.patch", "node_modules/patched/index.js"),
    "preview head": _raising(".storybook/preview-head.html"),
    "linked sheet": _raising("built/head.css"),
    "GraphQL include": _raising("built/fields.graphql"),
    "sibling source": _raising("../packages/ui/size.ts"),
    "sibling exports": _move_entry,
}
