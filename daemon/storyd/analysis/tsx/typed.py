"""The TSX that a compiler can judge: fixtures and links are written out, enums named, and left-out callbacks given."""

from collections.abc import Callable, Iterator

from attrs import evolve

from storyd.analysis.json_text import JsonPath
from storyd.analysis.spec.check import Checked
from storyd.analysis.spec.envelope import SKETCH_HEIGHT
from storyd.analysis.spec.fit import Fitter
from storyd.analysis.spec.nodes import Binding, Budget, Declaration, Expression, Node, Page, PageLink, Part, Slot
from storyd.analysis.spec.parsing import Mention
from storyd.analysis.spec.shapes import ANYTHING, EnumMember, Record, Shape
from storyd.analysis.spec.syntax import NAVIGATE
from storyd.analysis.tsx.layout import pascal_case, spread_attribute, string
from storyd.analysis.tsx.printing import Children, Code, Dialect, Element, Raw

# Gets "component" or "story" and a name, as a node gives them. It sees to the import, and gives the tag.
TagOf = Callable[[str, str], str]
EnumCode = Callable[[EnumMember], str | None]


def _contents(checked: Checked) -> Iterator[Node | Expression | Binding]:
    pending: list[object] = [checked.data, checked.parts, checked.pages]
    seen: set[int] = set()
    while pending:
        item = pending.pop()
        if isinstance(item, Node | Expression | Binding):
            yield item
        match item:
            # A fixture is shared by all its users.
            case list() | tuple() | dict() if id(item) not in seen:
                seen.add(id(item))
                pending += item.values() if isinstance(item, dict) else item
            case Node():
                pending += item.props, item.key, item.spread
            case Slot():
                pending.append(item.children)
            case Expression():
                pending.append(item.holes)
            case Declaration():
                pending += item.binding, item.value
            case Part() | Page():
                pending += item.locals, item.tree, item.params if isinstance(item, Part) else None


class TypedDialect(Dialect):
    """`made_up` lists the props for which a function had to be made up that gives no proper result."""

    def __init__(self, checked: Checked, fitter: Fitter, tag_of: TagOf, enum_code: EnumCode) -> None:
        self.made_up: list[str] = []
        self._fitter = fitter
        self._tag_of = tag_of
        self._enum_code = enum_code
        self._budget = Budget()
        contents = list(_contents(checked))
        self._nodes = {item.path: item for item in contents if isinstance(item, Node)}
        self._components = {
            ((*item.path, "$") if isinstance(item, Expression) else item.path, reference.start): (item.text, reference)
            for item in contents
            if not isinstance(item, Node)
            for reference in item.references
            if reference.kind == "component"
        }
        self._tag = ""

    def navigate(self) -> str:
        """Gives the name of the function that goes to a page."""
        return NAVIGATE

    def broken(self, text: str, stand_in: str) -> str:
        return stand_in

    def free_name(self, mention: Mention, path: JsonPath) -> tuple[str, str] | None:
        if mention.name == NAVIGATE:
            return NAVIGATE, self.navigate()
        if (path, mention.start) not in self._components:
            return None
        text, reference = self._components[path, mention.start]
        written = text[reference.start : reference.end]
        return written, self.component_value(written, reference.name)

    def component_value(self, written: str, name: str) -> str:
        """Gives the code for a component that an expression names."""
        return self._tag_of("component", name)

    def element(self, node: Raw, path: JsonPath, props: dict[str, object], own_tag: str | None) -> Element:
        compiled = self._nodes.get(path) or Node(str(node.get("type", "")), None)
        kind = compiled.block.kind if compiled.block else None
        if kind == "sketch":
            return Element("iframe", _frame(compiled.props))
        if own_tag is not None:
            self._tag = own_tag
        elif kind in ("component", "story"):
            self._tag = self._tag_of(kind, compiled.name)
        elif kind == "tag":
            self._tag = compiled.name
        else:
            self._tag = ".".join(pascal_case(part, "Unknown") for part in compiled.name.split("."))
        variant = compiled.variant or Record()
        # What a spread gives cannot be told here, and a no-op after it would take its place.
        no_ops = self._no_ops(props, variant, ())
        members = self._members(props, compiled.props, variant, ())
        if "spread" in node and no_ops:
            return Element(self._tag, members, [spread_attribute(key, code.text) for key, code in no_ops.items()])
        return Element(self._tag, members | no_ops)

    def _no_ops(self, given: dict[str, object], record: Record, at: JsonPath) -> dict[str, Code]:
        return {key: self._function("", record.fields[key], (*at, key)) for key in record.no_ops(given)}

    def _function(self, call: str, shape: Shape, at: JsonPath) -> Code:
        if "function" not in shape.kinds or "callback" in shape.kinds:
            return Code(f"() => {call or '{}'}")
        self.made_up.append(f"{self._tag}'s {'.'.join(map(str, at))}")
        return Code(f"() => {{ {call}; return null!; }}" if call else "() => null!")

    def _members(self, given: dict[str, object], compiled: Raw, record: Record, at: JsonPath) -> dict[str, object]:
        return {
            key: self._value(item, compiled.get(key, item), record.shape_of(key) or ANYTHING, (*at, key))
            for key, item in given.items()
        }

    def _value(self, given: object, compiled: object, shape: Shape, at: JsonPath) -> object:
        """Walks a value as the spec has it beside its compiled form, in which its references are filled in."""
        value = compiled if isinstance(given, str) else given
        self._budget.spend(str(at[-1]), value)
        if isinstance(value, Children):
            return self._arranged(value, compiled, shape) if isinstance(compiled, Slot) else value
        if isinstance(value, PageLink):
            return self._link(value, shape, at)
        if isinstance(value, list) and isinstance(compiled, list):
            array = self._fitter.best_array(compiled, shape)[0]
            pairs = enumerate(zip(value, compiled, strict=True))
            return [self._value(*pair, (array and array.item(n)) or ANYTHING, (*at, n)) for n, pair in pairs]
        if isinstance(value, dict) and isinstance(compiled, dict):
            records = self._fitter.records(shape)
            record = self._fitter.best_record(compiled, records)[0] if records else Record()
            return self._members(value, compiled, record, at) | self._no_ops(value, record, at)
        return self._scalar(value, shape, at)

    def _scalar(self, value: object, shape: Shape, at: JsonPath) -> object:
        member = shape.literals.get(value) if type(value) in (str, int, float) else None  # type: ignore[call-overload]
        if member is None:
            return value
        return Code(self._enum_code(member) or self._cast(string(value) if isinstance(value, str) else f"{value}", at))

    def _arranged(self, given: Children, compiled: Slot, shape: Shape) -> Children:
        arranged = self._fitter.arranged(compiled, shape)
        if len(given.items) == 1 and not isinstance(arranged, list):
            return given
        is_fragment = arranged is not None and not shape.kinds.isdisjoint({"element", "any"})
        return evolve(given, form="fragment" if is_fragment else "list")

    def _link(self, link: PageLink, shape: Shape, at: JsonPath) -> object:
        if shape.calls_link(at[-1] if isinstance(at[-1], str) else ""):
            return self._function(f"{self.navigate()}({string(link.page)})", shape, at)
        target = f"#{link.page}"
        if "string" in shape.kinds or not shape.patterns or any(item.fullmatch(target) for item in shape.patterns):
            return target
        return Code(self._cast(f"{string(target)} as string", at))

    def _cast(self, code: str, at: JsonPath) -> str:
        """Gives a value the type of the prop that it is for, where that type has no name to import."""
        component = string(self._tag) if self._tag[:1].islower() else f"typeof {self._tag}"
        type_ = f"{self.react('ComponentProps')}<{component}>"
        for step in at:
            if isinstance(step, str):
                type_ = f"Extract<Required<{type_}>, {{ {string(step)}: unknown }}>[{string(step)}]"
            else:
                type_ = f"Extract<{type_}, readonly unknown[]>[{step}]"
        return f"{code} as {type_}"


def _frame(sketch: dict[str, object]) -> dict[str, object]:
    return {
        "title": sketch.get("caption") or "Sketch",
        "sandbox": "",
        "srcDoc": (f"<style>{sketch['css']}</style>" if sketch.get("css") else "") + str(sketch.get("html", "")),
        "style": {"width": "100%", "height": sketch.get("height", SKETCH_HEIGHT), "border": "1px dashed"},
    }
