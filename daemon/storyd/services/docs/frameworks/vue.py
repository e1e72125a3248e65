"""The reader of Vue components."""

from collections.abc import Iterator

from storyd.analysis.frameworks.api import Api, Place, Question
from storyd.analysis.frameworks.examples.story import Story
from storyd.analysis.frameworks.examples.vue import vue_example
from storyd.analysis.frameworks.layout import VUE
from storyd.analysis.frameworks.vue import model_usage, place_of, read_component
from storyd.analysis.js import nodes
from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.analysis.react.snippets import Snippet
from storyd.analysis.type_markdown import type_text
from storyd.services.docs.catalog import Named
from storyd.services.docs.frameworks.reader import Reader
from storyd.services.docs.frameworks.scripts import file_component, imported_type, project_files, value_of
from storyd.services.docs.manifest import Manifest
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.snapshot import Snapshot

_PROPS_OF = (
    "0 extends 1 & {0} ? any : {0} extends abstract new (...given: any) => {{ $props: infer P }} ? {1}"
    " : {0} extends (props: infer P, ...rest: any) => any ? {1} : any"
)
_OWN_PROPS = "Omit<P, keyof import('vue').VNodeProps | 'class' | 'style' | '$children' | `v-slot${string}`>"
_DEFINERS = ("defineComponent", "defineNuxtComponent")


class _VueReader(Reader):
    renderer = "vue3"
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
        return Api(
            questions=[Question(target.file, _PROPS_OF.format(written, _OWN_PROPS), "props", about=about)],
            notes=["Its source was not found, so its slots are not shown, and its events only as `on...` props."],
        )

    def example(self, snapshot: Snapshot, story: Story) -> Snippet:
        return vue_example(story)

    def components_in(self, snapshot: Snapshot, path: str) -> Iterator[Named]:
        if path.endswith(".vue"):
            yield file_component(path)
        elif b"defineComponent" in disk.bytes_or_empty(snapshot, path):
            module = disk.module_at(snapshot, path)
            for name, export in module.exports.items():
                binding = module.bindings.get(export.local or "")
                if nodes.called_name(module.value_of(binding.value if binding else export.value)) in _DEFINERS:
                    yield file_component(path) if name == "default" else Named(name, Target.exported(path, name))

    def finished(self, name: str, api: Manifest) -> Manifest:
        for prop in api.get("props", {}).values():
            if f"update:{prop['name']}" in api.get("events", {}):
                prop["usage"] = model_usage(prop["name"])
        sections = ("props", "events", "slots", "exposed")
        meta = {section: list(map(_meta_row, api.get(section, {}).values())) for section in sections}
        return {"vueComponentMeta": {"displayName": name, **meta}}


def _meta_row(member: Manifest) -> Manifest:
    """A member as vue-component-meta lists it."""
    row = {key: member[key] for key in ("name", "description", "required")}
    default = {"default": member["defaultValue"]["value"]} if member["defaultValue"] else {}
    return row | {"type": type_text(member, {})} | default


READER = _VueReader()
