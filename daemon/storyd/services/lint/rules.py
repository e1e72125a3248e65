"""Runs every rule on one text."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial

from attrs import evolve, frozen

from storyd.analysis.diagnostics import Lines
from storyd.analysis.js.module import SCRIPT_EXTENSIONS
from storyd.analysis.lint import exemptions
from storyd.analysis.lint.choosing import LOOKUP, TokenChooser, language_of
from storyd.analysis.lint.declarations import FileStyles, StyleDeclaration, file_styles
from storyd.analysis.lint.elements import has_own_look, is_styled_as_another_control, replaceable_elements
from storyd.analysis.lint.model import ERRORS, Fix, LintFinding, Rule, Violation
from storyd.analysis.lint.props import prop_violations
from storyd.analysis.lint.reasons import named_successor, with_reason
from storyd.analysis.lint.tokens import (
    CLASS_PARTS,
    PREPROCESSED_READ,
    Absence,
    Reach,
    arbitrary_class_violations,
    deprecated_class_violations,
    deprecated_lookup_violations,
    literal_violations,
    unknown_violation,
    variable_violations,
)
from storyd.analysis.spec.shapes import Block
from storyd.analysis.tokens.model import Token
from storyd.analysis.usage.model import Element, FileKind, FileUses, Form
from storyd.services.code.briefs import brief_of
from storyd.services.lint.components import (
    Alternative,
    Handover,
    UsedComponent,
    block_of,
    can_reach,
    can_render_components,
    can_take_children,
    component_for,
    handover,
    is_deprecated_name,
    used_component,
    wrapper_for,
)
from storyd.services.lint.looks import style_of
from storyd.services.lint.names import classes_defined_in, variable_absence, variables_set_in
from storyd.services.lint.tailwind import class_verdicts
from storyd.services.tokens.service import token_catalog
from storyd.workspace.packages import package_scopes
from storyd.workspace.settings import settings, shown_path
from storyd.workspace.snapshot import Snapshot, query

_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
ON_PROPS = (Rule.PROP_DEPRECATED, Rule.PROP_UNKNOWN, Rule.PROP_INVALID)
_USUAL_PROP = re.compile(r"key|ref|class|className|style|(?:data|aria)-.+")
# Libraries mostly pass these on, even where their types do not say so.
_OF_ANY_ELEMENT = frozenset({"id", "className", "style", "title", "role", "tabIndex"})
_DEPRECATED_FOLDER = re.compile(r"(?:^|/)_*deprecated_*/")
_NAME_IN_CODE = re.compile(r"[`<](\w+)")
_LONGEST_LINE_KEPT = 400


@frozen
class LintReport:
    """`notes` say what could not be checked."""

    findings: tuple[LintFinding, ...] = ()
    notes: tuple[str, ...] = ()


@query
def token_chooser(snapshot: Snapshot) -> TokenChooser:
    return TokenChooser(token_catalog(snapshot))


def lint_uses(
    snapshot: Snapshot, path: str, text: str, uses: FileUses, kind: FileKind, without: Iterable[Rule] = ()
) -> LintReport:
    return _FileLinter(snapshot, path, text, uses, kind, without).report()


class _FileLinter:
    def __init__(
        self, snapshot: Snapshot, path: str, text: str, uses: FileUses, kind: FileKind, without: Iterable[Rule]
    ) -> None:
        self._snapshot = snapshot
        self._path = path
        self._folder = os.path.dirname(path)
        self._stem = os.path.basename(path).partition(".")[0]
        self._text = text
        self._uses = uses
        self._kind = kind
        self._shown = shown_path(snapshot, path)
        self._off = frozenset([*settings(snapshot).lint.off, *without])
        self._notes = [f"{self._shown}: {uses.problem}"] if uses.problem else []
        self._pictures = list(exemptions.pictures(uses))
        # A story's scaffolding may be plain, and only a misuse there misleads those who copy it.
        self._must_keep_to_system = kind is not FileKind.STORY and not exemptions.is_unthemed(self._shown, text)

    def report(self) -> LintReport:
        found = [*self._of_components(), *self._of_raw_elements(), *self._of_styles(), *self._of_lookups()]
        lines = Lines(self._text if found else "")
        excused = exemptions.excused_lines(self._text, lines) if found else {}
        findings: dict[object, LintFinding] = {}
        for violation in sorted(found, key=lambda item: item.extent):
            finding = self._placed(violation, lines)
            codes = excused.get(finding.span.start.line)
            if violation.code not in self._off and (codes is None or (codes and violation.code not in codes)):
                findings.setdefault((violation.extent, violation.code, violation.message), finding)
        return LintReport(tuple(findings.values()), tuple(dict.fromkeys(self._notes)))

    def _placed(self, violation: Violation, lines: Lines) -> LintFinding:
        (start, end), change = violation.extent, violation.replacement
        span = lines.span(start, end)
        line_start = start - span.start.column
        return LintFinding(
            self._path,
            span,
            violation.code,
            "error" if violation.code in ERRORS and self._kind is not FileKind.MOCKUP else "warning",
            violation.message,
            self._text[start:end],
            self._text[line_start : line_start + _LONGEST_LINE_KEPT].partition("\n")[0].strip(),
            violation.suggestion,
            Fix(lines.span(*change.extent), change.text, change.is_certain) if change else None,
            violation.is_reported_elsewhere,
            violation.component,
        )

    def _is_themed(self, offset: int) -> bool:
        return self._must_keep_to_system and not any(picture.holds(offset) for picture in self._pictures)

    def _of_components(self) -> Iterator[Violation]:
        for element in self._uses.elements:
            if (used := used_component(self._snapshot, self._path, element)) is not None:
                found = self._of_component(element, used)
                yield from (evolve(item, component=element.component or element.base) for item in found)

    def _of_component(self, element: Element, used: UsedComponent) -> Iterator[Violation]:
        is_at_home = self._is_home_of(used) or self._is_on_its_way_out(element)
        # Its successor may be made of it.
        is_excused = is_at_home or self._stem in _NAME_IN_CODE.findall(used.deprecated or "")
        if used.deprecated is not None and not is_excused and element.form in (Form.TAG, Form.VALUE):
            message = with_reason(f"{element.name} is deprecated.", used.deprecated)
            is_script = not self._path.endswith((".vue", ".svelte", ".html"))
            is_known = is_script and element.reference is not None and element.base is None
            successor = named_successor(used.deprecated)
            yield Violation(Rule.COMPONENT_DEPRECATED, element.extent, message, successor, None, is_known)
        if element.form is Form.TAG:
            yield from self._of_wrapped(element)
            found = self._of_props(element, used)
            yield from (item for item in found if not (is_at_home and item.code is Rule.PROP_DEPRECATED))

    def _is_home_of(self, used: UsedComponent) -> bool:
        """A component's own file and its own stories have to go on showing what is deprecated."""
        if used.path is None or used.path == self._path:
            return used.path is not None
        if self._kind is FileKind.STORY:
            return f"{self._folder}/".startswith(f"{os.path.dirname(used.path)}/")
        # As `Button/Button.tsx` is for `Button/LegacyButton.tsx`.
        family = os.path.basename(self._folder)
        is_of_family = all(family in os.path.basename(path) for path in (self._path, used.path))
        return is_of_family and used.path.startswith(f"{self._folder}/")

    def _is_on_its_way_out(self, element: Element) -> bool:
        in_old_folder = _DEPRECATED_FOLDER.search(self._shown) is not None
        return in_old_folder or is_deprecated_name(self._snapshot, self._path, element.owner)

    def _of_props(self, element: Element, used: UsedComponent) -> Iterator[Violation]:
        # Reading a component's types is most of a first run, and is seldom worth it for these alone.
        names = [item.name for item in element.attributes if used.has_stories or not _USUAL_PROP.fullmatch(item.name)]
        if not names or self._off.issuperset(ON_PROPS):
            return
        brief = brief_of(self._snapshot, used.target)
        found = self._misfits(element, used, brief.block) if brief else []
        # A first look may miss a prop or a value that the component takes.
        if brief is None or any(violation.code is not Rule.PROP_DEPRECATED for violation in found):
            block = block_of(self._snapshot, used.target)
            if block.lacks_compiler:
                self._notes.append(f"Props were not checked. {block.gap}")
            found = self._misfits(element, used, block)
        yield from found

    def _misfits(self, element: Element, used: UsedComponent, block: Block) -> list[Violation]:
        is_typescript = self._path.endswith(_TYPESCRIPT) and element.reference is not None
        found = prop_violations(element, block, is_typescript=is_typescript)
        return [violation for violation in found if not self._is_meant(violation, element, used)]

    def _is_meant(self, violation: Violation, element: Element, used: UsedComponent) -> bool:
        """Tells whether what the types object to is plainly on purpose."""
        attribute = element.attribute(violation.prop or "")
        if violation.code is Rule.PROP_DEPRECATED:
            return attribute is not None and exemptions.passes_own_deprecated(self._text, attribute)
        # A spec's values have forms of their own, which its checker knows.
        if self._kind is FileKind.MOCKUP or exemptions.is_known_type_error(self._text, element):
            return True
        if violation.code is not Rule.PROP_UNKNOWN or attribute is None:
            return False
        fate = handover(self._snapshot, used.target, attribute.name)
        # Where the compiler checks a prop, the component's type is the agreement, whatever would work.
        if self._path.endswith(_TYPESCRIPT):
            return fate is Handover.UNKNOWN or (fate is Handover.TAKEN and attribute.spread is not None)
        return fate is not Handover.LOST or (used.path is None and attribute.name in _OF_ANY_ELEMENT)

    def _of_wrapped(self, element: Element) -> Iterator[Violation]:
        is_wanted = Rule.COMPONENT_WRAPPED not in self._off and self._is_themed(element.extent.start)
        own = wrapper_for(self._snapshot, self._folder, element.component) if is_wanted and element.component else None
        # Whoever calls it a primitive is building on it, and knows of the wrapper.
        if own is None or self._is_beside(own) or element.spreads or "Primitive" in element.name:
            return
        if not element.has_children or can_take_children(self._snapshot, own):
            package, name = (element.component or "").partition("#")[0], element.name.rpartition("#")[2]
            message = f"{name} is from {package}, and the project has its own. Use {self._described(own)}."
            yield Violation(Rule.COMPONENT_WRAPPED, element.extent, message, own.id)

    def _of_raw_elements(self) -> Iterator[Violation]:
        if Rule.ELEMENT_RAW in self._off or not self._must_keep_to_system:
            return
        if not can_render_components(self._snapshot, self._path):
            return
        for element, names in replaceable_elements(self._uses, self._text, self._stem):
            better = component_for(self._snapshot, self._folder, element.name, names)
            if better is None or better.path == self._path or not self._is_themed(element.extent.start):
                continue
            # Within the design system, an element with classes of its own is a part of some other control.
            if self._is_beside(better) and has_own_look(element):
                continue
            style = style_of(self._snapshot, self._path, self._text, self._uses, element)
            if not is_styled_as_another_control(element, style):
                role = ' role="button"' if element.attribute("role") else ""
                message = f"This is a raw `<{element.name}{role}>`. Use {self._described(better)}."
                yield Violation(Rule.ELEMENT_RAW, element.extent, message, better.id)

    def _is_beside(self, component: Alternative) -> bool:
        return component.folder is not None and self._path.startswith(f"{component.folder}/")

    def _described(self, component: Alternative) -> str:
        home = shown_path(self._snapshot, component.path) if component.path else component.id.partition("#")[0]
        return f"{component.name} from {home}"

    def _of_styles(self) -> Iterator[Violation]:
        styles = file_styles(self._path, self._text, self._uses)
        if not styles.declarations and not styles.classes:
            return
        yield from self._of_unknown_classes(styles)
        root = f"{self._snapshot.root}/"
        if not self._path.startswith(root) and not can_reach(self._snapshot, self._folder, f"{root}package.json"):
            return
        chooser = token_chooser(self._snapshot)
        absence = partial(self._variable_absence, variables_set_in(self._text).may_have)
        language = language_of(self._path)
        is_defining = self._path in chooser.files
        for declaration in styles.declarations:
            # A token may be defined by way of a deprecated one, for as long as both exist.
            if not (is_defining and declaration.property.startswith(("--", "$", "@"))):
                yield from variable_violations(declaration, chooser.catalog, absence)
            if self._is_themed(declaration.start):
                found = literal_violations(declaration, chooser, language, self._reach)
                yield from self._only_sure_if_near_tokens(found)
        for written in styles.classes:
            yield from deprecated_class_violations(written, chooser.catalog)
            as_value = StyleDeclaration("", written.name, written.extent.start)
            yield from variable_violations(as_value, chooser.catalog, absence)
            if self._is_themed(written.extent.start):
                yield from self._only_sure_if_near_tokens(arbitrary_class_violations(written, chooser))

    def _reach(self, token: Token) -> Reach:
        if token.package is None and not can_reach(self._snapshot, self._folder, token.path):
            return Reach.NONE
        return Reach.AT_HAND if token.path in self._token_files_used else Reach.IMPORTABLE

    @cached_property
    def _token_files_used(self) -> frozenset[str]:
        spellings = token_catalog(self._snapshot).spellings
        written = {*PREPROCESSED_READ.findall(self._text), *LOOKUP.findall(self._text)}
        return frozenset(spellings[word].path for word in written if word in spellings)

    def _of_lookups(self) -> Iterator[Violation]:
        if (
            self._path.endswith(SCRIPT_EXTENSIONS)
            and self._path not in (chooser := token_chooser(self._snapshot)).files
        ):
            yield from deprecated_lookup_violations(self._text, chooser)

    def _only_sure_if_near_tokens(self, violations: Iterator[Violation]) -> Iterator[Violation]:
        """Another package, or a page of plain HTML, may never load the sheet that declares the token."""
        for violation in violations:
            scopes = (package_scopes(self._snapshot, folder)[:1] for folder in (self._folder, self._snapshot.root))
            is_near = len(set(scopes)) == 1 and not self._path.endswith(".html")
            yield violation if is_near and not self._is_in_own_style(violation) else violation.with_doubt()

    def _is_in_own_style(self, violation: Violation) -> bool:
        """A component that declares a `style` of its own may not take a variable there."""
        for element in self._uses.elements if violation.replacement else ():
            style = element.attribute("style") if element.form is not Form.HTML else None
            if style is not None and style.extent.holds(violation.extent.start):
                used = used_component(self._snapshot, self._path, element)
                brief = brief_of(self._snapshot, used.target) if used else None
                return used is None or (brief is not None and "style" in brief.declared)
        return False

    def _variable_absence(self, is_set_here: Callable[[str], bool], name: str) -> Absence | None:
        is_wanted = Rule.VARIABLE_UNKNOWN not in self._off and not is_set_here(name)
        return variable_absence(self._snapshot, name) if is_wanted else None

    def _of_unknown_classes(self, styles: FileStyles) -> Iterator[Violation]:
        if Rule.CLASS_UNKNOWN in self._off or not styles.classes:
            return
        split = [(written, parts) for written in styles.classes if (parts := CLASS_PARTS.fullmatch(written.name))]
        verdicts = class_verdicts(self._snapshot, self._path, (parts[2] for _, parts in split))
        self._notes += filter(None, [verdicts.failure])
        own = classes_defined_in(self._path, self._text if verdicts.absent else "")
        for written, parts in split:
            if (absent := verdicts.absent.get(parts[2])) and not own.may_have(parts[2]):
                nearest = absent.nearest and f"{parts[1]}{absent.nearest}{parts[3]}"
                sentence = f"Tailwind makes no class `{parts[2]}` in this project."
                yield unknown_violation(Rule.CLASS_UNKNOWN, sentence, written.extent, nearest)
