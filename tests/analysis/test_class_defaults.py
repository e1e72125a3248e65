"""The defaults that a class gives its inputs. A default that is not certain is not shown."""

import pytest

from storyd.analysis.components.model import Section
from storyd.analysis.evaluation.evaluate import top_level
from storyd.analysis.evaluation.values import UNKNOWN, Files
from storyd.analysis.frameworks.angular import read_directive
from storyd.analysis.frameworks.lit import read_element
from storyd.analysis.single_file import script_module

SHARED = """
const LOW = 'low';
const config = { x: 'not the parameter' };
class Base { @Input() inherited = 'base'; constructor() { this.inherited = 'made'; } }
class Tone { private kept = 'calm'; @Input() set xTone(value: string) { this.kept = value; } }
"""
SETTER = "@Input() set x(value) { %s }"

# name: (the body of a class, the default of its input `x`)
CASES = {
    "constructor": ("@Input() x: number; constructor() { this.x = 40; }", "40"),
    "constructor over field": ("@Input() x = 1; constructor() { this.x = LOW; }", "'low'"),
    "constructor clears": ("@Input() x = 1; constructor() { this.x = undefined; }", None),
    "method of the constructor": ("@Input() x = 1; constructor() { this.reset(); } reset() { this.x = 2; }", "2"),
    "method that calls itself": ("@Input() x; constructor() { this.a(); } a() { this.x = 2; this.a(); }", "2"),
    "under a condition": ("@Input() x = 1; constructor() { if (wide()) this.x = 2; }", None),
    "after an early return": ("@Input() x = 1; constructor() { if (wide()) return; this.x = 2; }", None),
    "from a parameter": ("@Input() x = 1; constructor(config) { this.x = config.x; }", None),
    "from a service": ("@Input() x = 1; constructor() { this.x = this.service.x; }", None),
    "added to": ("@Input() x = 1; constructor() { this.x += 1; }", None),
    "in a callback": ("@Input() x = 1; constructor() { effect(() => { this.x = 2; }); }", "1"),
    "assigned at once": ("@Input() x = 1; constructor() { Object.assign(this, { x: 2 }); }", "2"),
    "assigned from elsewhere": ("@Input() x = 1; constructor(given) { Object.assign(this, given); }", None),
    "through a setter": (f"_x; {SETTER % 'this._x = value;'} constructor() {{ this.x = 'low'; }}", "'low'"),
    "field of any name": (f"kept = 3; {SETTER % 'this.kept = value;'}", "3"),
    "field set by the constructor": (f"#x; {SETTER % 'this.#x = value;'} constructor() {{ this.#x = 3; }}", "3"),
    "coerced": (f"_x = false; {SETTER % 'const on = coerceBooleanProperty(value); this._x = on;'}", "false"),
    "kept in a signal": (f"state = signal('a'); {SETTER % 'this.state.set(value);'}", "'a'"),
    "kept in a subject": (f"x$ = new BehaviorSubject(0); {SETTER % 'this.x$.next(value);'}", "0"),
    "kept as its opposite": (f"_x = true; {SETTER % 'this._x = !value;'}", None),
    "namesake that is not used": (f"_x = true; {SETTER % 'this.child.x = value;'}", None),
    "the field that the getter reads": (
        f"a = 1; b = 2; {SETTER % 'this.a = value; this.b = value;'} get x() {{ return this.b; }}",
        "2",
    ),
    "clamped": (f"_x = 1; {SETTER % 'this._x = value < 1 ? 1 : value;'} get x() {{ return this._x; }}", "1"),
    "model set by the constructor": ("x = model(1); constructor() { this.x.set(2); }", "2"),
    "required signal": ("x = input.required({ alias: 'x' });", None),
}


def class_named_c(source):
    files = Files(lambda importer, specifier: None, lambda path: script_module(path, SHARED + source), lambda path: "")
    return top_level(files.open("/c.ts"), "C")


def angular_defaults(source):
    api = read_directive(class_named_c(source), lambda base: UNKNOWN, is_standalone=True)
    return {name: prop.default for name, prop in api.members(Section.PROPS).items()}


@pytest.mark.parametrize("name", CASES)
def test_an_angular_input_has_the_value_that_construction_leaves(name):
    body, default = CASES[name]
    assert angular_defaults(f"@Component({{}}) class C {{ {body} }}") == {"x": default}


@pytest.mark.parametrize("name", [name for name, (body, _) in CASES.items() if "@Input" in body])
def test_a_lit_property_has_the_same(name):
    body, default = CASES[name]
    api, _ = read_element(class_named_c(f"class C extends LitElement {{ {body.replace('@Input', '@property')} }}"))
    assert api.members(Section.ATTRIBUTES)["x"].default == default


@pytest.mark.parametrize(("body", "default"), [("", "'made'"), ("override inherited = 'own';", "'own'")])
def test_a_subclass_runs_after_the_constructor_of_its_base(body, default):
    assert angular_defaults(f"@Component({{}}) class C extends Base {{ {body} }}") == {"inherited": default}


@pytest.mark.parametrize(
    ("body", "tag"),
    [
        pytest.param("", "1", id="left alone"),
        pytest.param("constructor() { super(); if (a) this.x = 2; }", None, id="replaced"),
        pytest.param("/** @default 2 */ x; constructor() { super(); if (a) this.x = 2; }", "2", id="described anew"),
    ],
)
def test_the_default_tag_of_a_base_holds_until_a_subclass_replaces_the_value(body, tag):
    api, _ = read_element(
        class_named_c(f"class A {{ /** @default 1 */ @property() x = 1; }} class C extends A {{ {body} }}")
    )
    assert api.members(Section.ATTRIBUTES)["x"].doc.first("default") == tag


@pytest.mark.parametrize(
    ("body", "default"),
    [
        pytest.param("", "'calm'", id="the directive's own"),
        pytest.param("t = inject(Tone); constructor() { this.t.xTone = 'loud'; }", "'loud'", id="injected"),
        pytest.param("constructor(t: Tone) { t.xTone = 'loud'; }", "'loud'", id="as a parameter"),
        pytest.param("constructor() { if (a) inject(Tone).xTone = 'loud'; }", None, id="under a condition"),
        pytest.param("t = inject(Other); constructor() { this.t.xTone = 'loud'; }", "'calm'", id="on something else"),
    ],
)
def test_a_host_may_change_the_default_of_its_directive(body, default):
    hosts = "hostDirectives: [{ directive: Tone, inputs: ['xTone: tone'] }]"
    assert angular_defaults(f"@Component({{ {hosts} }}) class C {{ {body} }}") == {"tone": default}
