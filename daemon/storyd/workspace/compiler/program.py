"""Questions to one compiled program. This module and its neighbours alone know the compiler's wire format."""

import base64
import re
import struct
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, NewType

from storyd.analysis.js.jsdoc import Doc
from storyd.workspace.compiler.process import refusal
from storyd.workspace.compiler.setup import Setup
from storyd.workspace.compiler.supervisor import Session
from storyd_shared import filepath

Type = NewType("Type", dict[str, Any])
Symbol = NewType("Symbol", dict[str, Any])
Signature = NewType("Signature", dict[str, Any])


class TypeFlag:
    ANY = 1
    UNKNOWN = 2
    UNDEFINED = 4
    NULL = 8
    VOID = 16
    STRING = 32
    NUMBER = 64
    BIG_INT = 128
    BOOLEAN = 256
    STRING_LITERAL = 1 << 10
    NUMBER_LITERAL = 1 << 11
    BOOLEAN_LITERAL = 1 << 13
    ENUM_LITERAL = 1 << 15
    NON_PRIMITIVE = 1 << 17
    NEVER = 1 << 18
    TYPE_PARAMETER = 1 << 19
    OBJECT = 1 << 20
    TEMPLATE_LITERAL = 1 << 22
    UNION = 1 << 27
    INTERSECTION = 1 << 28
    # A type parameter, or a type that waits for one: keyof, indexed access, a conditional and so on.
    INSTANTIABLE = TYPE_PARAMETER | 0b111111 << 21
    ABSENT = UNDEFINED | VOID | NEVER
    LITERAL = STRING_LITERAL | NUMBER_LITERAL


_COMPOSED = TypeFlag.UNION | TypeFlag.INTERSECTION
_REFERENCE = 4
_PROPERTY = 4
_TYPE_ALIAS = 1 << 19
_OPTIONAL = 1 << 24
_ALIAS = 1 << 21
_ANY_MEANING = (1 << 21) - 1 | _ALIAS
_SOURCE_FILE_KIND = "307"
_CALL, _CONSTRUCT = 0, 1
_NO_TRUNCATION, _ALIASES_OUT_OF_SCOPE, _UNIQUE_SYMBOLS = 1, 1 << 14, 1 << 20
_FULL_TEXT = _NO_TRUNCATION | _ALIASES_OUT_OF_SCOPE | _UNIQUE_SYMBOLS
_EXPAND_ALIAS = 1 << 23
_NODES_OFFSET_AT, _NODE_BYTES = 40, 28
_TRIVIA = re.compile(r"(?:\s+|//[^\r\n]*|/\*[\s\S]*?\*/|readonly\s+(?=[\w$'\"]))*")


class DeclaredInFile(NamedTuple):
    """How many of some props each interface of a file declares, and the names of all that those interfaces do."""

    counts: Counter[str]
    names: set[str]


def has(type_: Type, flags: int) -> bool:
    return bool(type_["flags"] & flags)


def is_unresolved(type_: Type) -> bool:
    """The compiler's stand-in for a name that it could not find, as opposed to a written `any`."""
    return has(type_, TypeFlag.ANY) and type_.get("intrinsicName") != "any"


def symbol_id(symbol: Symbol) -> int:
    return int(symbol["reference"]["id"])


def is_optional(symbol: Symbol) -> bool:
    return bool(symbol["flags"] & _OPTIONAL)


def is_type_alias(symbol: Symbol) -> bool:
    return bool(symbol["flags"] & _TYPE_ALIAS)


def declaration_files(symbol: Symbol) -> list[str]:
    return [handle.split(".", 3)[3] for handle in symbol.get("declarations", ())]


def is_ambient_module(symbol: Symbol) -> bool:
    """True for `declare module "x"`, as opposed to a file."""
    return bool(symbol["name"][0] == '"' and symbol["declarations"][0].split(".")[1] != _SOURCE_FILE_KIND)


def layer(setup: Setup, overlay: dict[str, str]) -> dict[str, object]:
    links = {path: {"target": target, "host": True} for path, target in setup.stand_ins.items()}
    return {"kind": "layer", "files": overlay, "symlinks": links}


def notice_of(edited: Iterable[str]) -> dict[str, object]:
    """Given a plain path, the compiler would put its drive letter in lower case, and find no such file."""
    return {"changed": [{"uri": filepath.to_url(path)} for path in edited]}


class Program:
    def __init__(self, session: Session, created: dict[str, Any], overlay: dict[str, str]) -> None:
        """`created` is the compiler's reply. `overlay` holds files that exist only for this program."""
        self._session = session
        self.library = session.library
        self.overlay = overlay
        self._scope = {"snapshot": created["snapshot"], "project": created["projects"][0]["handle"]}
        self._parts: dict[int, list[Type]] = {}
        self._bounds: dict[int, Type] = {}
        self._printed: dict[tuple[int, int], str] = {}
        self._properties: dict[int, list[Symbol]] = {}
        # What React's typings declare, by the places of some of their props. It may outlast an update.
        self.typings: dict[tuple[str, ...], dict[str, DeclaredInFile]] = {}
        self._syntax_trees: dict[str, bytes] = {}
        listed: list[str] = self.ask("getSourceFileNames")
        # Many programs list the same files, and their lists are kept.
        self.files = [sys.intern(path) for path in listed if path not in overlay and not path.startswith(self.library)]

    @classmethod
    def compiled(cls, session: Session, roots: Sequence[str], setup: Setup, overlay: dict[str, str]) -> "Program":
        created = session.new_snapshot(
            fileSystem=layer(setup, overlay),
            createPrograms=[{"rootFiles": list(roots), "compilerOptions": setup.options}],
        )
        return cls(session, created, overlay)

    def updated(self, session: Session, edited: list[str], setup: Setup, overlay: dict[str, str]) -> "Program | None":
        """Replaces this program by one that has read `edited` again. None if it read other files, or not those."""
        created = session.next_snapshot(
            self._scope["snapshot"],
            fileSystem=layer(setup, overlay),
            fileNotifications=notice_of(edited),
            ensurePrograms=True,
        )
        # The disk is back to what the program read, which the asking snapshot has yet to learn.
        if not created["projects"]:
            return None
        program = Program(session, created, overlay)
        projects = created.get("changes", {}).get("changedProjects", {}).values()
        read_again = {path for project in projects for path in project.get("changedFiles", ())}
        return program if program.files == self.files and read_again == set(edited) else None

    def is_open_in(self, session: Session) -> bool:
        return session.still_has(self._session, self._scope["snapshot"])

    def ask(self, method: str, **params: Any) -> Any:
        return self._session.call(method, **self._scope, **params)

    def ask_each(self, method: str, requests: Iterable[dict[str, Any]]) -> list[Any]:
        """One round trip for many questions."""
        batch = [{"method": method, "params": self._scope | params} for params in requests]
        page = self._session.call("batchRequests", requests=batch) if batch else {"responses": []}
        responses = page["responses"]
        while token := page.get("continuationToken"):
            page = self._session.call("batchRequests", requests=None, continuationToken=token)
            responses += page["responses"]
        if error := next((response["error"] for response in responses if "error" in response), None):
            raise refusal(method, error)
        return [response.get("result") for response in responses]

    def name_in(self, file: str, name: str) -> Symbol | None:
        """A top-level name of a file."""
        found: Symbol | None = self.ask(
            "resolveName", name=name, file=file, position=0, meaning=_ANY_MEANING, excludeGlobals=True
        )
        return found

    def symbols_at(self, places: Sequence[tuple[str, int]]) -> list[Symbol | None]:
        """What the names in some files at UTF-16 offsets finally stand for; None for one that is declared nowhere."""
        by_file = groupby(places, key=itemgetter(0))
        requests = ({"file": file, "positions": [position for _, position in group]} for file, group in by_file)
        found = [symbol for symbols in self.ask_each("getSymbolsAtPositions", requests) for symbol in symbols]
        aliases = [index for index, symbol in enumerate(found) if symbol and symbol["flags"] & _ALIAS]
        targets = self.ask_each("getAliasedSymbol", ({"symbol": found[index]["reference"]} for index in aliases))
        for index, target in zip(aliases, targets, strict=True):
            found[index] = target
        return [symbol if symbol and symbol.get("declarations") else None for symbol in found]

    def alias_target(self, symbol: Symbol) -> Symbol:
        return self.ask("getAliasedSymbol", symbol=symbol["reference"]) if symbol["flags"] & _ALIAS else symbol

    def types_of(self, symbols: Sequence[Symbol]) -> list[Type]:
        return self.ask("getTypesOfSymbols", symbols=[symbol["reference"] for symbol in symbols]) if symbols else []

    def properties(self, type_: Type) -> list[Symbol]:
        """Those with a string for a key. Nobody modifies the list."""
        if type_["id"] in self._properties:
            return self._properties[type_["id"]]
        found = []
        for symbol in self.ask("getPropertiesOfType", type=type_["id"]) or ():
            # The compiler keeps names that start with "__" for itself, and adds a third "_" to the user's.
            if symbol["name"].startswith("___"):
                symbol["name"] = symbol["name"][1:]
            elif symbol["name"].startswith("__"):
                continue
            found.append(symbol)
        self._properties[type_["id"]] = found
        return found

    def member_names(self, interfaces: Iterable[Symbol]) -> set[str]:
        """The props that some interfaces themselves declare."""
        listed = (self._session.call("getMembersOfSymbol", symbol=item["reference"]) or () for item in interfaces)
        return {symbol["name"] for members in listed for symbol in members if symbol["flags"] & _PROPERTY}

    def signatures(self, type_: Type, *, construct: bool = False) -> list[Signature]:
        return self.ask("getSignaturesOfType", type=type_["id"], kind=_CONSTRUCT if construct else _CALL) or []

    def parameter_types(self, signature: Signature, most: int) -> list[Type]:
        count = min(len(signature.get("parameters", ())), most)
        return self.ask_each(
            "getParameterType", ({"signature": signature["id"], "index": index} for index in range(count))
        )

    def return_type(self, signature: Signature) -> Type:
        found: Type = self.ask("getReturnTypeOfSignature", objectId=signature["id"])
        return found

    def members(self, type_: Type) -> list[Type]:
        """A union's members; any other type is its own only member."""
        return self.parts(type_) if has(type_, TypeFlag.UNION) else [type_]

    def expect_members(self, types: Iterable[Type]) -> None:
        """Has the members of many unions, and the parts of many intersections, sent in one round trip."""
        composed = dict.fromkeys(item["id"] for item in types if item["flags"] & _COMPOSED)
        unknown = [number for number in composed if number not in self._parts]
        found = self.ask_each("getTypesOfType", ({"objectId": number} for number in unknown))
        self._parts |= {number: parts or [] for number, parts in zip(unknown, found, strict=True)}

    def parts(self, type_: Type) -> list[Type]:
        """The types that make up a union, an intersection or a template. Nobody modifies the list."""
        if type_["id"] not in self._parts:
            self._parts[type_["id"]] = self.ask("getTypesOfType", objectId=type_["id"]) or []
        return self._parts[type_["id"]]

    def bound(self, type_: Type) -> Type:
        """What a generic type is known to be at most."""
        if not type_["flags"] & TypeFlag.INSTANTIABLE:
            return type_
        if type_["id"] not in self._bounds:
            self._bounds[type_["id"]] = self.ask("getBaseConstraintOfType", type=type_["id"]) or type_
        return self._bounds[type_["id"]]

    def alternatives(self, type_: Type) -> list[Type]:
        """Every kind of value that a type admits, with generics at their bounds and `undefined` left out."""
        found = (inner for outer in self.members(self.bound(type_)) for inner in self.members(self.bound(outer)))
        return [member for member in found if not has(member, TypeFlag.ABSENT)]

    def type_arguments(self, type_: Type) -> list[Type]:
        is_reference = has(type_, TypeFlag.OBJECT) and type_.get("objectFlags", 0) & _REFERENCE
        return (self.ask("getTypeArguments", type=type_["id"]) or []) if is_reference else []

    def name_symbol(self, type_: Type) -> Symbol | None:
        """The alias, interface, class or enum that gives a type its name."""
        if "aliasSymbol" not in type_ and "symbol" not in type_:
            return None
        symbol: Symbol | None = self.ask(
            "getAliasSymbolOfType" if "aliasSymbol" in type_ else "getSymbolOfType", objectId=type_["id"]
        )
        return None if symbol is None or symbol["name"].startswith(("__", "\ufffd")) else symbol

    def printed(self, types: Sequence[Type], *, expand: bool = False, may_cut: bool = False) -> list[str]:
        """With `may_cut`, the compiler cuts a long text. One can run to a megabyte."""
        flags = (_ALIASES_OUT_OF_SCOPE if may_cut else _FULL_TEXT) | (_EXPAND_ALIAS if expand else 0)
        if missing := list(dict.fromkeys(item["id"] for item in types if (item["id"], flags) not in self._printed)):
            texts = self.ask_each("typeToString", ({"type": number, "flags": flags} for number in missing))
            self._printed |= {(number, flags): text for number, text in zip(missing, texts, strict=True)}
        return [self._printed[item["id"], flags] for item in types]

    def docs(self, symbols: Sequence[Symbol]) -> list[Doc]:
        """Each symbol's description and JSDoc tags."""
        requests = [{"symbol": symbol["reference"]} for symbol in symbols]
        found = []
        for description, listed in zip(
            self.ask_each("getDocumentationComment", requests), self.ask_each("getJsDocTags", requests), strict=True
        ):
            tags: dict[str, list[str]] = {}
            for tag in listed or ():
                tags.setdefault(tag["name"], []).append(_plain(tag.get("text", "")))
            found.append(Doc(_plain(description or ""), tags))
        return found

    def start_of(self, declaration: str, raw_text: str) -> int:
        """The offset of a declaration and the comments before it, given its file's text with no BOM."""
        node, _, _, file = declaration.split(".", 3)
        if file not in self._syntax_trees:
            self._syntax_trees[file] = base64.b64decode(self.ask("getSourceFile", file=file)["data"])
        tree = self._syntax_trees[file]
        (nodes_offset,) = struct.unpack_from("<I", tree, _NODES_OFFSET_AT)
        (start,) = struct.unpack_from("<I", tree, nodes_offset + int(node) * _NODE_BYTES + 4)
        if not raw_text.isascii():
            start = len(raw_text.encode("utf-16-le")[: start * 2].decode("utf-16-le", "ignore"))
        return int(start)

    def name_start(self, declaration: str, raw_text: str) -> int:
        """The offset of a declaration, past the comments before it."""
        start = self.start_of(declaration, raw_text)
        trivia = _TRIVIA.match(raw_text, start)
        return trivia.end() if trivia else start

    def position(self, symbol: Symbol, index: int, raw_text: str) -> tuple[int, int]:
        """The zero-based line and column of one of a symbol's declarations."""
        lines = re.split(r"\r\n?|\n", raw_text[: self.name_start(symbol["declarations"][index], raw_text)])
        return len(lines) - 1, len(lines[-1])


def _plain(comment: str) -> str:
    return re.sub(r"\r\n?", "\n", comment).strip()
