"""The reader of Vue components."""

import re
from collections.abc import Iterator

from attrs import evolve

from storyd.analysis.components.layout import VUE
from storyd.analysis.components.model import Component, Framework, Prop, PropType, Section
from storyd.analysis.examples.snippet import Snippet
from storyd.analysis.frameworks.api import Api, Place, Question, camel_case
from storyd.analysis.frameworks.classes import class_decorators, exported_classes
from storyd.analysis.frameworks.examples.story import ComponentStory
from storyd.analysis.frameworks.examples.vue import vue_example
from storyd.analysis.frameworks.vue import model_usage, place_of, read_component
from storyd.analysis.js import nodes
from storyd.analysis.js.jsdoc import Doc
from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.services.docs.frameworks.reader import SourceReader
from storyd.services.docs.frameworks.scripts import file_component, imported_type, value_of
from storyd.services.docs.reader import Named
from storyd.services.docs.scripts import project_files
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot

_PROPS_OF = (
    "0 extends 1 & {0} ? any : {0} extends abstract new (...given: any) => {{ $props: infer P }} ? {1}"
    " : {0} extends (props: infer P, ...rest: any) => any ? {1} : any"
)
_OWN_PROPS = "Omit<P, keyof import('vue').VNodeProps | 'class' | 'style' | '$children' | `v-slot${string}`>"
_EVENTS_OF = "{0} extends abstract new (...given: any) => {{ $emit: infer E }} ? (0 extends 1 & E ? {{}} : E) : {{}}"
_SLOTS_OF = (
    "({0} extends abstract new (...given: any) => {{ $slots: infer S }} ? S"
    " : {0} extends (props: any, context: infer C, ...rest: any) => any"
    " ? (NonNullable<C> extends {{ slots: infer S }} ? S : {{}}) : {{}})"
    " extends infer A ? {{ [K in keyof A as string extends K ? never : K]: A[K] }} : {{}}"
)
_LISTENER = re.compile(r"on([A-Z])(.*)")
_LISTENER_TYPE = re.compile(r"\(?\((.*)\) => (?:any|void)\)?", re.S)
_DEFINERS = ("defineComponent", "defineNuxtComponent")
_CLASS_LIBRARY = re.compile(rb"vue-class-component|vue-property-decorator|vue-facing-decorator")


class _VueReader(SourceReader):
    framework = Framework.VUE
    layout = VUE
    extensions = (".vue", *SCRIPT_EXTENSIONS)

    def place(self, snapshot: Snapshot, target: Target) -> Place | None:
        return place_of(value_of(project_files(snapshot), target))

    def read(self, snapshot: Snapshot, target: Target) -> Api:
        found = read_component(value_of(project_files(snapshot), target))
        if found is not None:
            return found
        # A dependency's component, or one that code builds, still has a type.
        written, about = imported_type(target)
        props = Question(target.file, _PROPS_OF.format(written, _OWN_PROPS), Section.PROPS, about=about)
        events = Question(target.file, _EVENTS_OF.format(written), Section.EVENTS, about=about)
        slots = Question(target.file, _SLOTS_OF.format(written), Section.SLOTS, about=about)
        return Api(questions=[props, events, slots])

    def example(self, snapshot: Snapshot, story: ComponentStory) -> Snippet:
        return vue_example(story)

    def components_in(self, snapshot: Snapshot, path: str) -> Iterator[Named]:
        if path.endswith(".vue"):
            yield file_component(path)
            return
        for name in _exported_components(snapshot, path):
            yield file_component(path) if name == "default" else Named(name, Target.exported(path, name))

    def component(self, snapshot: Snapshot, target: Target) -> Component:
        """Also marks each prop that has an `update:` event as a model."""
        found = super().component(snapshot, target)
        if found.path is None:
            found = _as_in_source(found)
        events = set(map(camel_case, found.members(Section.EVENTS)))
        props = {
            name: evolve(prop, usage=model_usage(name)) if f"update:{name}" in events else prop
            for name, prop in found.props.items()
        }
        return evolve(found, sections=found.sections | {Section.PROPS: props})


def _as_in_source(typed: Component) -> Component:
    """Undoes what Vue's types make of a component: there, each event is a prop such as `onClick`."""
    props, events = {}, dict(typed.members(Section.EVENTS))
    for name, prop in typed.props.items():
        tags = {tag: values for tag, values in prop.doc.tags.items() if tag != "description"}
        prop = evolve(prop, doc=Doc(prop.doc.description or prop.doc.first("description") or "", tags))
        listener, signature = _LISTENER.fullmatch(name), _LISTENER_TYPE.fullmatch(prop.type.text)
        if listener and signature:
            event = listener[1].lower() + listener[2]
            # `$emit` may have declared it already, also as `row-click`.
            event = next((known for known in events if camel_case(known) == camel_case(event)), event)
            events[event] = Prop(event, PropType(f"[{signature[1]}]"), doc=prop.doc)
        else:
            props[name] = prop
    return evolve(typed, sections=typed.sections | {Section.PROPS: props, Section.EVENTS: events})


def _exported_components(snapshot: Snapshot, path: str) -> Iterator[str]:
    """Gives the exports of a script that are made by `defineComponent`, or that are class components."""
    content = disk.bytes_or_empty(snapshot, path)
    if b"defineComponent" in content:
        module = disk.module_at(snapshot, path)
        for name, export in module.exports.items():
            binding = module.bindings.get(export.local or "")
            if nodes.called_name(module.value_of(binding.value if binding else export.value)) in _DEFINERS:
                yield name
    if _CLASS_LIBRARY.search(content):
        for name, cls in exported_classes(project_files(snapshot).open(path)):
            if class_decorators(cls).keys() & {"Component", "Options"}:
                yield name


READER = _VueReader()
