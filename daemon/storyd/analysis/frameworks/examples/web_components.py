"""A story as plain HTML where that is enough, and otherwise as a Lit template."""

import html
import re
from collections.abc import Callable

from tree_sitter import Node

from storyd.analysis.components.model import Section
from storyd.analysis.evaluation.evaluate import evaluate, string
from storyd.analysis.evaluation.values import UNDEFINED, UNKNOWN, Expr, File, Value, as_string, is_number, is_primitive
from storyd.analysis.examples.example import decorators_note
from storyd.analysis.examples.snippet import Irreducible, Snippet, finish, indent
from storyd.analysis.examples.writer import IDENTIFIER, Writer, plain_value
from storyd.analysis.frameworks.examples.story import ComponentStory
from storyd.analysis.frameworks.examples.templates import element, escaped_template, quoted, tidied
from storyd.analysis.frameworks.lit import find_property
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Import, Module
from storyd.analysis.js.nodes import field, is_a, text

_BINDING = re.compile(r"""\s+([.?@]?)([\w:-]+)=(["']?)\Z""")
_LONGEST_BINDING = 200
_EMPTY = ("nothing", "undefined", "null")
_SAFE_IN_ATTRIBUTE = re.compile(r"[\w .,:;%#()/-]*")

# Given some code, the imports that register the elements in it.
Definers = Callable[[str], dict[str, Import]]


class _LitWriter(Writer):
    def replacement(self, expr: Expr) -> str | None:
        """A template that a local name holds, or that a helper makes of the args, is written where it is drawn."""
        if is_a(expr.node.parent, "template_substitution") and self.depends_on_scope(expr):
            found = evaluate(expr)
            if isinstance(found, Expr) and found is not expr and _is_html(found.node):
                return self.copy(found)
        return super().replacement(expr)


def element_example(story: ComponentStory, definers: Definers) -> Snippet:
    writer = _LitWriter(story.file)
    if story.render is UNDEFINED:
        writer.imports["html"] = Import("lit", "html")
        code = _default_template(story, writer)
    else:
        returned = writer.enter(story.render, story.render_arguments)
        markup = string(returned)
        code = writer.code(returned) if markup is None else f"html`{escaped_template(markup)}`"
    code = _simplified(finish([code]), story.file)
    script = _simplified(writer.script(), story.file, is_script=True)
    plain = re.fullmatch(r"html`((?:[^`$\\]|\$(?!\{)|\\.)*)`", code, re.S)
    if plain is not None and not writer.statements:
        markup, bare = tidied(nodes.unescape(plain[1])), Writer(story.file)
        bare.imports = definers(markup)
        return bare.single_file('<script type="module">', [], markup, decorators_note(story), "  ")
    is_node = IDENTIFIER.fullmatch(code) and "createElement" in script
    is_name_taken = re.search(rf"(?<![\w$.]){re.escape(story.name)}\b", script + code)
    name = f"{story.name}Example" if is_name_taken else story.name
    code = "\n\n".join(
        filter(None, (script, f"document.body.append({code});" if is_node else f"const {name} = {code};"))
    )
    words = set(IDENTIFIER.findall(code))
    used = {local: origin for local, origin in writer.needed_imports().items() if local in words}
    return Snippet(re.sub(r"\n(?:[ \t]+\n)+", "\n", code), used | definers(code), decorators_note(story))


def _default_template(story: ComponentStory, writer: Writer) -> str:
    """Storybook sets each arg as a property. An attribute says the same more plainly."""
    tag = story.api.selector or string(story.component)
    if tag is None:
        raise Irreducible("neither it nor its meta names an element or a render function")
    if story.args.unread:
        raise Irreducible("its args are made by code that is not run here")
    attributes, children = [], []
    for key, value in story.args.members.items():
        slotted = _slot_content(story, key, plain_value(value))
        if slotted is None:
            attributes.append(_arg_attribute(story, key, value, writer))
        else:
            children.append(escaped_template(slotted))
    markup = element(tag, attributes, "\n".join(children))
    return f"html`\n  {indent(markup)}\n`" if "\n" in markup else f"html`{markup}`"


def _slot_content(story: ComponentStory, key: str, literal: Value) -> str | None:
    slot = key.removesuffix("-slot")
    is_member = find_property(story.api, key) or key in story.api.members(Section.ATTRIBUTES)
    if is_member or not isinstance(literal, str) or slot not in story.api.members(Section.SLOTS):
        return None
    return literal if slot == "default" else f'<span slot="{slot}">{literal}</span>'


def _arg_attribute(story: ComponentStory, key: str, value: Value, writer: Writer) -> str:
    """Empty for an arg that changes nothing."""
    literal, found = plain_value(value), find_property(story.api, key)
    attribute = found[1] if found and found[0] == Section.ATTRIBUTES else story.api.members(Section.ATTRIBUTES).get(key)
    if literal is UNDEFINED:
        return ""
    if attribute is not None:
        if literal is True:
            return attribute.name
        if literal is False and attribute.default != "true":
            return ""
        if isinstance(literal, str) or is_number(literal):
            return f"{attribute.name}={escaped_template(quoted(as_string(literal)))}"
    event = None if found else _event_of(story, key)
    binding = f"@{event}" if event else f".{key}"
    return f"{binding}=${{{writer.code(value)}}}"


def _event_of(story: ComponentStory, key: str) -> str | None:
    def plain(name: str) -> str:
        return re.sub(r"\W", "", name).lower()

    return next(
        (name for name in story.api.members(Section.EVENTS) if plain(key) in (plain(name), f"on{plain(name)}")), None
    )


def _simplified(code: str, place: File, *, is_script: bool = False) -> str:
    """Writes the literals in Lit's templates out as attributes and text."""
    if "${" not in code:
        return code
    # In a block, the script's constants are not top-level names, and so are not written in.
    opening, closing = ("{", "\n}") if is_script else ("(", "\n)")
    file = File(place.path, Module(opening + code + closing, jsx=False), place.files)
    if file.module.syntax_error(""):
        return code
    return _rewritten(file.module.root, file).removeprefix(opening).removesuffix(closing)


def _is_html(node: Node | None) -> bool:
    return text(field(node, "function")) == "html" and nodes.is_a(field(node, "arguments"), "template_string")


def _rewritten(node: Node, file: File) -> str:
    source = file.module.source
    if b"`" not in source[node.start_byte : node.end_byte]:
        return text(node)
    if _is_html(node):
        return f"html`{_template(field(node, 'arguments') or node, file)}`"
    pieces, offset = [], node.start_byte
    for child in node.named_children:
        pieces += [source[offset : child.start_byte].decode(), _rewritten(child, file)]
        offset = child.end_byte
    return "".join(pieces) + source[offset : node.end_byte].decode()


def _literal(node: Node | None, file: File) -> Value:
    node = nodes.unwrap(node)
    if nodes.called_name(node) == "ifDefined":
        return _literal(nodes.first_argument(node), file)
    found = UNDEFINED if text(node) in _EMPTY else evaluate(file.at(node))
    return found if is_primitive(found) else UNKNOWN


def _template(template: Node, file: File) -> str:
    source, written, static, offset = file.module.source, "", "", template.start_byte + 1
    for part in (part for part in nodes.parts(template) if part.type == "template_substitution"):
        between = source[offset : part.start_byte].decode()
        written, static, offset = written + between, static + between, part.end_byte
        inner = nodes.unwrap(nodes.first_part(part))
        if static.rfind("<") <= static.rfind(">"):
            written += _child(part, file, margin=re.sub(r"\S.*", "", written.rpartition("\n")[2]))
            continue
        value, binding = _literal(inner, file), _BINDING.search(written[-_LONGEST_BINDING:])
        is_whole = binding and re.match(re.escape(binding[3]).encode() or rb"[\s>/]", source[offset : offset + 1])
        if binding and is_whole and (attribute := _attribute(binding, value, text(inner))) is not None:
            written = written[: -len(binding[0])] + attribute
            offset += len(binding[3])
        elif not binding and isinstance(value, str | int | float) and _SAFE_IN_ATTRIBUTE.fullmatch(as_string(value)):
            written += as_string(value)
        else:
            written += _rewritten(part, file)
    return re.sub(r"\n(?:[ \t]+\n)+", "\n", written + source[offset : template.end_byte - 1].decode())


def _child(substitution: Node, file: File, margin: str) -> str:
    """What stands for a `${}` between tags."""
    inner = nodes.unwrap(nodes.first_part(substitution))
    if _is_html(inner) and (template := field(inner, "arguments")) is not None:
        return indent(tidied(_template(template, file)), margin)
    value = _literal(inner, file)
    if value is UNKNOWN:
        return _rewritten(substitution, file)
    return "" if value is UNDEFINED else escaped_template(html.escape(as_string(value), quote=False))


def _attribute(binding: re.Match[str], value: Value, code: str) -> str | None:
    """What stands for a binding of a literal, with the space before it. None where the binding has to stay."""
    kind, name, space = binding[1], binding[2], binding[0][: binding.start(1) - binding.start()]
    if value is UNKNOWN or (kind == "." and code == "null"):
        return None
    if value is UNDEFINED or (kind == "?" and not value):
        return ""
    return {"?": space + name, "": f"{space}{name}={escaped_template(quoted(as_string(value)))}"}.get(kind)
