"""A whole spec as a file for the compiler to judge."""

from attrs import evolve

from storyd.analysis.js.module import Module
from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec.check import Checked
from storyd.analysis.spec.fit import Fitter
from storyd.analysis.spec.nodes import Node, Slot
from storyd.analysis.spec.shapes import ANYTHING
from storyd.analysis.tsx import names
from storyd.analysis.tsx.layout import is_identifier, string
from storyd.analysis.tsx.marks import Marks, Printed
from storyd.analysis.tsx.printing import Children, Element, Printer, Raw, listed
from storyd.analysis.tsx.typed import TypedDialect
from storyd.services.docs.catalog import file_meta
from storyd.services.docs.imports import import_lines
from storyd.services.docs.scripts import story_args
from storyd.services.mockup.blocks import story_entry, style_record
from storyd.services.mockup.code_file import CodeFile
from storyd.services.mockup.names import Meaning
from storyd.workspace.snapshot import Snapshot


def _is_settled(node: Node) -> bool:
    """Tells whether the shapes give the compiler's own verdict: each prop is a plain literal, or takes any children."""
    block, variant = node.block, node.variant
    if block is None or variant is None or block.kind == "story" or node.spread is not None or len(block.variants) > 1:
        return False
    if variant.is_open or (variant.is_generic and node.props.keys() - {"children"}):
        return False
    for key, value in node.props.items():
        shape = variant.shape_of(key) or ANYTHING
        is_literal = value is None or isinstance(value, str | int | float)
        takes_children = shape.is_react_node or (block.kind == "tag" and key == "children")
        if shape.unresolved or not (is_literal or (isinstance(value, Slot) and takes_children)):
            return False
    return True


class _CompilersDialect(TypedDialect):
    def __init__(self, snapshot: Snapshot, checked: Checked, file: CodeFile) -> None:
        super().__init__(checked, Fitter(lambda: style_record(snapshot)), self._tag_for, file.enum_code)
        self.marks = Marks(is_on=True)
        self._snapshot = snapshot
        self._file = file
        self._stories: dict[str, str] = {}

    def react(self, name: str) -> str:
        return self._file.react(name)

    def element(self, node: Raw, path: JsonPath, props: dict[str, object], own_tag: str | None) -> Element:
        """Leaves only the nodes and expressions within a node that needs no more checking.

        That spares the compiler its props, and an edit of those or of its texts needs no compiler at all.
        """
        compiled = self._nodes.get(path)
        if compiled is None or not _is_settled(compiled):
            return super().element(node, path, props, own_tag)
        slots = [slot for slot in props.values() if isinstance(slot, Children)]
        items = [(at, child) for slot in slots for at, child in slot.items if not isinstance(child, str)]
        return Element(self.react("Fragment"), {"children": Children(path, items=items)} if items else {})

    def _tag_for(self, kind: str, name: str) -> str:
        if kind != "story":
            return self._file.tag_of(name)
        if name not in self._stories:
            tag = self._stories[name] = self._file.reserve("Story")
            self._file.declarations.append(f"declare const {tag}: (props: {self._props(name)}) => null;")
        return self._stories[name]

    def _props(self, id: str) -> str:
        """A story requires nothing, and takes any value for an arg that it maps or that is no prop."""
        entry, anything = story_entry(self._snapshot, id), "Record<string, any>"
        meta = file_meta(self._snapshot, entry.path) if entry else None
        if entry is None or meta is None or meta.component is None:
            return anything
        component = self._file.component(Meaning(meta.component.name, id, id, meta.component.target, meta.doc))
        props = f"Partial<{self.react('ComponentProps')}<typeof {component}>>"
        mapped = " | ".join(map(string, story_args(self._snapshot, entry).mapped))
        return f"{f'Omit<{props}, {mapped}>' if mapped else props} & {anything}"


def _type_declaration(file: CodeFile, marks: Marks, path: JsonPath, text: str) -> str:
    """An import's path starts at the project's root. One that may lead out of the project is not followed."""
    imports = Module(text, jsx=False).imports
    if not imports:
        return f"{marks.around(text, path, 0)};"
    for local, origin in imports.items():
        steps = origin.specifier.replace("\\", "/").split("/")
        if ".." in steps or not steps[0] or steps[0].endswith(":"):
            imports = imports | {local: evolve(origin, specifier=f"outside the project: {'|'.join(steps)}")}
    return marks.around(import_lines({local: file.rebased(origin) for local, origin in imports.items()}), path)


def checkable(snapshot: Snapshot, spec: Raw, checked: Checked, destination: str | None) -> Printed:
    """Prints a spec with imports that resolve from `destination`. Raises a SourceError if it is too large.

    A text with a problem is left out.
    """
    file = CodeFile(snapshot, destination, names.declared_anywhere(spec))
    dialect = _CompilersDialect(snapshot, checked, file)
    printer, marks = Printer(spec, dialect), dialect.marks
    types = [(path, text) for path, text in listed(spec, "types", ()) if names.type_names(text)]
    blocks = [_type_declaration(file, marks, path, text) for path, text in types]
    blocks += [printer.declaration(item, path) for path, item in printer.data]
    blocks += [printer.part(name) for name in printer.parts if is_identifier(name)]
    for path, page in listed(spec, "pages", ()):
        if isinstance(page, dict):
            blocks.append(marks.around(f"function $page{path[-1]}() {printer.body(page, path)}", path))
    file.import_react_types([*printer.texts, *(text for _, text in types)])
    pages = " | ".join(string(page.id) for page in checked.pages) or "never"
    navigate = [] if "navigate" in printer.top_names else [f"declare function navigate(page: {pages}): void;"]
    return marks.finish("\n".join([file.import_block(), *navigate, *file.declarations, *blocks, "export {};\n"]))
