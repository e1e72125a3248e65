"""The source that puts questions to the compiler."""

from collections.abc import Sequence

from storyd.analysis.components.model import Section
from storyd.analysis.frameworks.api import Api, Member, Question
from storyd.analysis.frameworks.pruning import pruned
from storyd.analysis.js import nodes
from storyd.analysis.js.module import Module

_INSTANCE = {
    "vue": ("new () => {{ $props: {} }}", "{{ $props: {} }}"),
    "svelte": ("import('svelte').Component<{}>", "import('svelte').SvelteComponent<{}>"),
}


def probe_text(module: Module, questions: Sequence[Question], subject: str, answers: str) -> str:
    """A script in which the function `answers` returns one value for each question, and `subject` has every type.

    The questions are about one file, and share their language and their type parameters.
    """
    is_jsdoc, generics = questions[0].is_jsdoc, questions[0].generics
    script = pruned(module, " ".join([generics, *(question.code for question in questions)]))
    returned = "".join(f"q{number}: {_value(question)},\n" for number, question in enumerate(questions))
    if is_jsdoc:
        return f"{script}\nconst {subject} = 0;\nfunction {answers}() {{ return {{\n{returned}}}; }}\nexport {{}};\n"
    types = [question for question in questions if not question.is_value]
    whole = " & ".join(
        f"({item.code}\n)" if item.section == Section.PROPS else f"{{ _: {item.code}\n}}" for item in types
    )
    # Inside the function, the script's own types see the type parameters.
    local = (
        [nodes.text(binding.declaration) for binding in Module(script, jsx=False).types.values()] if generics else []
    )
    head = f"function {answers}{f'<{generics}>' if generics else ''}() {{"
    lines = [script, _placeholders(generics), f"declare const {subject}: {whole or 'unknown'};", head, *local]
    return "\n".join([*lines, f"return {{\n{returned}}};\n}}", "export {};\n"])


def _cast(written: str, is_jsdoc: bool) -> str:
    return f"/** @type {{{written}}} */ (/** @type {{any}} */ (null))" if is_jsdoc else f"null as any as ({written}\n)"


def _value(question: Question) -> str:
    """A set of members is asked for as a function that takes it."""
    if question.is_value:
        return f"({question.code}\n)"
    ending = "" if question.is_jsdoc else "\n"
    return _cast(f"(given: {question.code}{ending}) => void" if question.section else question.code, question.is_jsdoc)


def _placeholders(generics: str) -> str:
    declared = nodes.first_part(Module(f"function _<{generics}>() {{}}", jsx=False).root) if generics else None
    names = (nodes.field(parameter, "name") for parameter in nodes.parts(nodes.field(declared, "type_parameters")))
    return "".join(f"type {nodes.text(name)} = any;" for name in names)


def typed_module(path: str, module: Module, api: Api | None, *, is_jsdoc: bool) -> str:
    """What a single-file component is to a script that imports it. With `api`, its default export has its props."""
    value = instance = "any"
    if api is not None:
        sets = (
            item for item in api.questions if item.section == Section.PROPS and not item.is_value and item.path == path
        )
        own = (prop for prop in api.members(Section.PROPS).values() if not prop.is_guess)
        listed = "; ".join(_field_text(prop, path) for prop in own)
        props = " & ".join([*(f"({item.code})" for item in sets), f"{{ {listed} }}"])
        value, instance = (form.format(props) for form in _INSTANCE[path.rpartition(".")[2]])
    script = pruned(module, value, with_exports=True)
    types = "" if is_jsdoc else f"{_placeholders(api.generics if api else '')}type storyd$default = {instance};"
    return f"{script}\n{types}\nconst storyd$default = {_cast(value, is_jsdoc)};\nexport default storyd$default;\n"


def _field_text(prop: Member, path: str) -> str:
    """A prop as the field of a type in the file at `path`, where the names of other files mean nothing."""
    is_from_here = prop.question is None or prop.question.path == path
    written = prop.type if prop.type and is_from_here else "any"
    return f"{prop.name!r}: {written}" if prop.required else f"{prop.name!r}?: {written}"
