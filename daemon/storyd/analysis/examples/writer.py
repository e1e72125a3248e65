"""Writes values and expressions as code, with args filled in and a record of all that the code needs."""

import re

from attrs import evolve
from tree_sitter import Node

from storyd.analysis.evaluation.bodies import body_of, is_written
from storyd.analysis.evaluation.evaluate import (
    callable_behind,
    constants,
    evaluate,
    is_enum_member,
    step,
    trail,
    with_parameters,
)
from storyd.analysis.evaluation.exports import Declared, follow_import
from storyd.analysis.evaluation.stories import EvaluatedStory
from storyd.analysis.evaluation.values import (
    LOCAL,
    SPREAD,
    UNKNOWN,
    Expr,
    File,
    Record,
    Value,
    is_function,
    is_primitive,
    literal_code,
)
from storyd.analysis.examples.copier import Copier, lies_in, rebased
from storyd.analysis.examples.snippet import Irreducible, Snippet, finish, indent
from storyd.analysis.index.csf import CSF_FILE
from storyd.analysis.js import nodes
from storyd.analysis.js.module import NAMESPACE, Import
from storyd.analysis.js.nodes import field, is_a, text
from storyd.analysis.js.scopes import declared_names, free_references
from storyd.analysis.js.writes import written_keys

IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*")
# A story file, or one that such files share.
STORIES_IMPORT = re.compile(r"\.stor(?:y|ies)(?:\.[\w-]+)*$")

_WIDTH = 76
_MOST_NESTING = 60
_NAMES = ("identifier", "shorthand_property_identifier")
_FOLDED = ("member_expression", "subscript_expression", "ternary_expression", "binary_expression", "unary_expression")
_OPERATIONS = (*_FOLDED, "call_expression", "as_expression", "non_null_expression", "new_expression")
_KEPT_IN_PLACE = ("let", "var", "type", "interface", "enum")
_RESERVED = re.compile(
    r"break|case|catch|class|const|continue|default|delete|do|else|enum|export|extends|finally|for|function|if|import"
    r"|in|instanceof|interface|let|new|package|private|public|return|static|super|switch|this|throw|try|typeof|var|void"
    r"|while|with|yield"
)


def plain_value(value: Value) -> Value:
    """The literal that can stand for a value, or UNKNOWN. An enum's member is better shown by its name."""
    steps = list(trail(value))
    return steps[-1] if is_primitive(steps[-1]) and not any(map(is_enum_member, steps)) else UNKNOWN


def listed(opening: str, items: list[str], closing: str) -> str:
    padding = " " if opening == "{" and items else ""
    line = f"{opening}{padding}{', '.join(items)}{padding}{closing}"
    if len(line) <= _WIDTH and "\n" not in line:
        return line
    return opening + indent("".join(f"\n{item}," for item in items)) + f"\n{closing}"


def keyed(key: str, code: str) -> str:
    return code if code == key else f"{key if IDENTIFIER.fullmatch(key) else literal_code(key)}: {code}"


class Writer:
    def __init__(self, file: File) -> None:
        self._file = file
        self._copiers: dict[File, Copier] = {}
        self._declared: dict[str, Value] = {}
        self._nesting = 0
        self._replaced_imports: set[str] = set()
        self.statements: list[str] = []
        self.imports: dict[str, Import] = {}

    def copier(self, file: File) -> Copier:
        if file not in self._copiers:
            is_story_file = file is self._file or CSF_FILE.search(file.path) is not None
            self._copiers[file] = Copier(file, imports_exports=not is_story_file)
        return self._copiers[file]

    def literal(self, value: Value) -> Value:
        """The literal to write for a value, or UNKNOWN to write its code."""
        return plain_value(value)

    def code(self, value: Value) -> str:
        self._nesting += 1
        try:
            if self._nesting > _MOST_NESTING or self._file.files.steps < 0:
                raise Irreducible("its values are nested too deeply")
            return self._code(value)
        finally:
            self._nesting -= 1

    def _code(self, value: Value) -> str:
        if (literal := self.literal(value)) is not UNKNOWN:
            return literal_code(literal)
        if isinstance(value, Record):
            return listed("{", [self.member_code(key, item) for key, item in value.members.items()], "}")
        if isinstance(value, list):
            return listed("[", list(map(self.code, value)), "]")
        if not isinstance(value, Expr):
            raise Irreducible("it reads Storybook's context, or a value that only running it would tell")
        if value.node.type in _NAMES and text(value.node) in value.scope:
            return self._scoped_name(value)
        if (replacement := self._folded(value)) is not UNKNOWN:
            return self.code(replacement)
        code = self.copy(value)
        if value.node.type == "method_definition":
            prefix = "async " if nodes.has_keyword(value.node, "async") else ""
            return f"{prefix}function {code[code.index('(') :]}"
        # A member with a computed key is spread in as an object of its own.
        return f"{{ {code} }}" if value.node.type == "pair" else code

    def member_code(self, key: str, value: Value) -> str:
        if key.startswith(SPREAD):
            return SPREAD + self.code(value)
        is_method = isinstance(value, Expr) and value.node.type == "method_definition"
        return self.copy(value) if is_method and isinstance(value, Expr) else keyed(key, self.code(value))

    def copy(self, expr: Expr, edits: dict[Node, str] | None = None) -> str:
        """The expression as it is written, but for the names in its scope."""
        given = edits or {}
        edits = dict(given)
        names = [name.encode() for name, value in expr.scope.items() if value is not LOCAL]
        pending = [expr]
        while pending:
            current = pending.pop()
            node = current.node
            if node in edits or not any(name in (node.text or b"") for name in names):
                continue
            holds_edit = any(lies_in(edited, [node]) for edited in given)
            if node != expr.node and not holds_edit and (replacement := self.replacement(current)) is not None:
                edits[node] = replacement
                continue
            shadowed = declared_names(node)
            scope = {**current.scope, **dict.fromkeys(shadowed, LOCAL)} if shadowed else current.scope
            pending += [Expr(expr.file, child, scope) for child in reversed(node.named_children)]
        return self.copier(expr.file).copy(expr.node, edits, own=frozenset(expr.scope))

    def replacement(self, expr: Expr) -> str | None:
        """The code to put in the place of a part of a larger expression. None leaves it to its own parts."""
        node = expr.node
        if node.type in _NAMES:
            if expr.scope.get(text(node), LOCAL) is LOCAL:
                return None
            code = self.code(expr)
            return keyed(text(node), code) if node.type != "identifier" else code
        value = self._folded(expr)
        if value is UNKNOWN:
            return None
        code = self.code(value)
        is_operand = is_a(node.parent, *_OPERATIONS) or field(node.parent, "body") == node
        is_closed = re.fullmatch(r"[A-Za-z_$][\w$.]*|'.*'|\[[\s\S]*\]", code) and not is_function(evaluate(value))
        is_number = code.isdecimal() and not is_a(node.parent, "member_expression")
        return f"({code})" if is_operand and not (is_closed or is_number) else code

    def _folded(self, expr: Expr) -> Value:
        """What an access or a condition comes to once the args are known."""
        is_foldable = expr.node.type in _FOLDED and written_keys(expr.node) is None
        return step(expr) if is_foldable and self.depends_on_scope(expr) else UNKNOWN

    @staticmethod
    def depends_on_scope(expr: Expr) -> bool:
        """Whether code reads the args, or another name that the example will not have."""
        names = map(text, free_references(expr.node)) if expr.scope else ()
        return any(expr.scope.get(name, LOCAL) is not LOCAL for name in names)

    def _scoped_name(self, expr: Expr) -> str:
        name = text(expr.node)
        value = expr.scope[name]
        if value is LOCAL:
            return name
        enum_member = next(filter(is_enum_member, trail(value)), None)
        return self.code(enum_member) if enum_member else self.declare(name, value)

    def declare(self, name: str, value: Value, form: str = "const {name} = {code};") -> str:
        """Gives a value a name in the example, and returns that name: `name` itself, unless it is taken."""
        if isinstance(value, Expr) and nodes.identifier(value.node) == name and form.endswith("= {code};"):
            return self.code(value)
        name = re.sub(r"\W+(\w?)", lambda match: match[1].upper(), name).lstrip("0123456789") or "value"
        while self._declared.get(name, value) is not value or self._is_taken(name, value):
            name += "Value"
        if name not in self._declared:
            self._declared[name] = value
            is_statement = isinstance(value, Expr) and value.node.type.endswith("_declaration")
            code = self.code(value)
            self.statements.append(code if is_statement else form.format(name=name, code=code))
        return name

    def name_for(self, key: str, value: Value) -> str:
        """A name that a template can use for a value: the one that it has, or else a new one after `key`."""
        code = self.code(value)
        return code if IDENTIFIER.fullmatch(code) else self.declare(key, value)

    def _is_taken(self, name: str, value: Value) -> bool:
        module = self._file.module
        is_local = isinstance(value, Expr) and text(field(value.node, "name")) == name
        is_top_level = name in module.bindings or name in module.imports
        return _RESERVED.fullmatch(name) is not None or (is_top_level and not is_local)

    def enter(self, function: Value, arguments: list[Value]) -> Value:
        """What a render or setup function returns. Whatever else it does goes into the example's statements."""
        callee = callable_behind(function)
        if callee is None:
            raise Irreducible("its render function is made by code that is not run here")
        statements, returned = body_of(callee.node)
        if returned is None:
            raise Irreducible("its render function may return in several places")
        scope = with_parameters(callee, arguments)
        place = Expr(callee.file, returned, scope)
        for name in [name for name in scope if name not in callee.scope]:
            if is_written(name, callee.node):
                self._localise(scope, name)
        for statement in statements:
            found = constants(statement, place)
            is_constant = found and not text(statement).startswith(_KEPT_IN_PLACE) and UNKNOWN not in found.values()
            scope |= found if is_constant else dict.fromkeys(found, LOCAL)
            if not is_constant:
                self._declared |= dict.fromkeys(found, LOCAL)
                self.statements.append(self.copy(evolve(place, node=statement)))
        return place

    def _localise(self, scope: dict[str, Value], name: str) -> None:
        if self.declare(name, scope[name], "let {name} = {code};") != name:
            raise Irreducible("its render function changes its args")
        scope[name] = LOCAL

    def script(self) -> str:
        """The declarations that the code written so far needs, and then the statements."""
        declarations = [code for copier in list(self._copiers.values()) for code in self._declarations(copier)]
        return finish(list(dict.fromkeys([*declarations, *self.statements])))

    def _declarations(self, copier: Copier) -> list[str]:
        """A file's declarations, after those that it takes from files of stories, which no user can import."""
        own = copier.declarations()
        wanted: dict[File, list[str]] = {}
        for name, origin in copier.imports().items():
            found = follow_import(copier.file, origin) if STORIES_IMPORT.search(origin.specifier) else None
            if isinstance(found, Declared) and found.name == name and not _is_story(found):
                wanted.setdefault(found.file, []).append(name)
        return [code for file, names in wanted.items() for code in self._borrowed(file, names)] + own

    def _borrowed(self, file: File, names: list[str]) -> list[str]:
        """Empty, so that the imports stay, for code whose names are taken here."""
        if file in self._copiers or not self._replaced_imports.isdisjoint(names):
            return []
        copier = Copier(file)
        for name in names:
            copier.need(name)
        copier.declarations()
        others = [*copier.declared_names(), *copier.imports()]
        imported = {local for known in self._copiers.values() for local in known.imports()} - set(names)
        if any(map(self.declares, others)) or not imported.isdisjoint(copier.declared_names()):
            return []
        self._copiers[file] = copier
        self._replaced_imports.update(names)
        return self._declarations(copier)

    def declares(self, name: str) -> bool:
        """Whether the script has a declaration of that name."""
        is_copied = any(name in copier.declared_names() for copier in self._copiers.values())
        return is_copied or name in self._declared or name in self._replaced_imports

    def needed_imports(self) -> dict[str, Import]:
        """The imports of all the code written so far. Raises Irreducible if two files differ on what a name means."""
        declaring: dict[str, File] = {}
        for file, copier in self._copiers.items():
            for name in copier.declared_names():
                if declaring.setdefault(name, file) is not file:
                    raise Irreducible(f"`{name}` means two things in it")
        found: dict[str, Import] = {}
        for file, copier in self._copiers.items():
            for name, origin in rebased(copier.imports(), file.path, self._file.path).items():
                if name in self._replaced_imports:
                    continue
                if name not in declaring and found.setdefault(name, origin) == origin:
                    continue
                known = Declared(declaring[name], name) if name in declaring else self._destination(found[name])
                if self._destination(origin) != known:
                    raise Irreducible(f"`{name}` means two things in it")
        return self.imports | found

    def _destination(self, origin: Import) -> object:
        """What an import leads to, in a form that can be compared."""
        found = follow_import(self._file, origin)
        if isinstance(found, Import):
            # `import React` and `import * as React` serve alike.
            return found.specifier, "default" if found.name == NAMESPACE else found.name
        if isinstance(found, Expr):
            name = nodes.identifier(found.node)
            return Declared(found.file, name) if name else found.node
        return found

    def single_file(self, opening: str, ending: list[str], markup: str, note: str | None, margin: str = "") -> Snippet:
        """A script block and then markup. The imports go in after `opening`."""
        body = finish([part for part in (self.script(), *ending) if part])
        imports = self.needed_imports()
        if not body and not imports:
            return Snippet(finish([markup]), {}, note)
        body = indent(f"\n\n{body}" if body and imports else body, margin).replace("</script", "<\\/script")
        return Snippet(
            finish([f"{body}\n</script>\n\n{markup}".rstrip()]), imports, note, opening=f"{opening}\n{margin}"
        )


def _is_story(declared: Declared) -> bool:
    binding = declared.file.module.bindings.get(declared.name)
    is_class = binding is not None and is_a(binding.value, *nodes.CLASSES)
    return CSF_FILE.search(declared.file.path) is not None and declared.name[0].isupper() and not is_class


def component_name(story: EvaluatedStory, writer: Writer) -> str:
    """What the example calls the meta's component."""
    given = story.component
    name = nodes.unwrap(given.node) if isinstance(given, Expr) else None
    if not isinstance(given, Expr) or name is None or not nodes.dotted_name(name):
        raise Irreducible("neither it nor its meta names a component or a render function")
    return writer.code(given.at(name))
