"""What an Angular example imports and provides, from the story's `moduleMetadata`."""

import re

from attrs import frozen

from storyd.analysis.evaluation.evaluate import elements, evaluate, record, string, truth
from storyd.analysis.evaluation.stories import template_text
from storyd.analysis.evaluation.values import UNDEFINED, Expr, Record, Value, source_of
from storyd.analysis.examples.example import DECORATORS_LEFT_OUT
from storyd.analysis.examples.snippet import indent
from storyd.analysis.examples.writer import Writer, component_name, keyed, listed
from storyd.analysis.frameworks.angular import metadata
from storyd.analysis.frameworks.examples.story import ComponentStory
from storyd.analysis.index.csf import CSF_FILE
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Import

_COMMON = re.compile(
    r"\bng(?:If|For|Class|Style|Switch|TemplateOutlet)|\|\s*(?:async|json|date|number|currency|\w+case)\b"
)
_WORD = re.compile(r"[\w-]+")
_MODULE_NAME = "ExampleModule"


@frozen
class _ModuleMetadata:
    """The objects that a story and its decorators give as `moduleMetadata`."""

    given: list[Record]
    has_other_decorators: bool

    def items(self, key: str) -> list[Value]:
        found: list[Value] = []
        for whole in (owner.get(key) for owner in self.given):
            items = elements(whole)
            found += [whole] if items is None else items
        return found


def component_settings(
    story: ComponentStory, options: Record, template: str, writer: Writer
) -> tuple[list[str], list[str]]:
    """The `imports`, `providers`, `schemas` and `styles` of the example, and notes on what it lacks."""
    module = _module_metadata(story, options)
    imported, declared = _imported_and_declared(story, module)
    own = [item for item in declared if _is_in_story_file(item)]
    imports = _imports(story, imported, template, writer)
    if own:
        imports.append(_own_module(story, own, imported, writer))
    lists = {"imports": imports} | {key: list(map(writer.code, module.items(key))) for key in ("providers", "schemas")}
    settings = [keyed(key, listed("[", items, "]")) for key, items in lists.items() if items]
    if "styles" in options.members:
        settings.append(keyed("styles", writer.code(options.get("styles"))))
    notes = [DECORATORS_LEFT_OUT] if module.has_other_decorators else []
    if missing := dict.fromkeys(source_of(item) for item in declared if item not in own):
        notes.append(f"Also import the NgModule that declares {', '.join(missing)}.")
    return settings, notes


def _module_metadata(story: ComponentStory, options: Record) -> _ModuleMetadata:
    given, has_others = [], False
    for decorators in story.decorators:
        items = elements(decorators)
        for decorator in map(evaluate, [decorators] if items is None else items):
            if isinstance(decorator, Expr) and nodes.called_name(decorator.node) == "moduleMetadata":
                given.append(record(next(iter(decorator.arguments), UNDEFINED)))
            else:
                has_others = True
    return _ModuleMetadata([*given, record(options.get("moduleMetadata"))], has_others)


def _imported_and_declared(story: ComponentStory, module: _ModuleMetadata) -> tuple[list[Value], list[Value]]:
    """Storybook adds the meta's component to one list or the other."""
    imported, declared = module.items("imports"), module.items("declarations")
    if isinstance(story.component, Expr) and story.api.selector is not None:
        if story.api.is_standalone:
            imported.insert(0, story.component)
        elif not imported or _is_in_story_file(story.component):
            declared.insert(0, story.component)
    return imported, declared


def _class_metadata(value: Value) -> Record:
    found = evaluate(value)
    return (metadata(found) if isinstance(found, Expr) and found.node.type in nodes.CLASSES else None) or Record()


def _is_in_story_file(value: Value) -> bool:
    """No NgModule of the project declares such a class."""
    found = evaluate(value)
    return isinstance(found, Expr) and found.node.type in nodes.CLASSES and CSF_FILE.search(found.file.path) is not None


def _may_be_used(value: Value, template: str) -> bool:
    """False for a component or a directive whose selector matches nothing in the template."""
    selectors = string(_class_metadata(value).get("selector"))
    if selectors is None:
        return True
    words = set(_WORD.findall(template))
    choices = re.sub(r":not\([^)]*\)|=[^\]]*", "", selectors).split(",")
    return any(words.issuperset(_WORD.findall(choice)) for choice in choices)


def _imports(story: ComponentStory, imported: list[Value], template: str | None, writer: Writer) -> list[str]:
    """Those that a template needs, or all of them if it is not known."""
    used = [item for item in imported if template is None or _may_be_used(item, template)]
    names = [component_name(story, writer) if item is story.component else writer.code(item) for item in used]
    if _COMMON.search(template or "") and "CommonModule" not in names:
        writer.imports["CommonModule"] = Import("@angular/common", "CommonModule")
        names.append("CommonModule")
    return list(dict.fromkeys(names))


def _own_module(story: ComponentStory, own: list[Value], imported: list[Value], writer: Writer) -> str:
    """Declares the story file's own classes in an NgModule, as Storybook does, and returns its name."""
    described = [_class_metadata(item) for item in own]
    templates = [template_text(item.get("template")) for item in described if item.members]
    known = None if None in templates else "\n".join(filter(None, templates))
    names = list(map(writer.code, own))
    standalone = [name for name, item in zip(names, described, strict=True) if truth(item.get("standalone"))]
    lists = {
        "declarations": [name for name in names if name not in standalone],
        "imports": [*_imports(story, imported, known, writer), *standalone],
        "exports": names,
    }
    entries = "".join(
        f"\n{keyed(key, listed('[', list(dict.fromkeys(items)), ']'))}," for key, items in lists.items() if items
    )
    writer.imports["NgModule"] = Import("@angular/core", "NgModule")
    writer.statements.append(f"@NgModule({{{indent(entries)}\n}})\nclass {_MODULE_NAME} {{}}")
    return _MODULE_NAME
