"""Props that come from PropTypes, from wrappers of libraries, and from types that are long when spelt out."""

import pytest

from support.packages import npm_packages

PROP_TYPES = "import * as React from 'react';\nimport PropTypes, { oneOf as choice } from 'prop-types';\n"
CART = """
import { connect } from 'react-redux';
import { load } from './constants';
class Cart extends React.Component {
  static propTypes = { /** Heading. */ heading: PropTypes.string, count: PropTypes.number.isRequired, load: PropTypes.func.isRequired };
  static defaultProps = { heading: 'Basket' };
  render() { return <p>{this.props.heading}{this.props.count}</p>; }
}
"""
STEPS = " | ".join(f"'space-{number}'" for number in range(0, 88, 4))
SPACING = "Responsive<Step | `${Step} ${Step}`>"
SOURCES = {
    "connected.jsx": f"{PROP_TYPES}{CART}export const C = connect((state) => ({{ count: state.count }}), {{ load }})(Cart);",
    "composed.jsx": f"{PROP_TYPES}{CART}import {{ compose }} from 'redux';\n"
    "function mapState({ count }) { return { count }; }\nexport const C = compose(connect(mapState), connect(null, { load }))(Cart);",
    "selected.jsx": f"{PROP_TYPES}{CART}export const C = connect((state) => state.cart)(Cart);",
    "keys.jsx": PROP_TYPES
    + """
        import { SIZES, shared } from './constants';
        export const C = (props) => <i {...props} />;
        C.propTypes = { ...shared, size: PropTypes.oneOf(Object.keys(SIZES)), px: choice([0, ...Object.values(SIZES)]).isRequired };
    """,
    "both.jsx": PROP_TYPES
    + """
        /** @param {{label: string}} props */
        export const C = (props) => <i id={props.id}>{props.label}</i>;
        C.propTypes = { /** Its words. */ label: PropTypes.string, id: PropTypes.string.isRequired };
    """,
    "styled.tsx": """
        import styled from 'styled-components';
        interface Props { type: 'submit' | 'button'; $wide?: boolean }
        export const C = styled.button.attrs<Props>((p) => ({ type: p.type }))``;
    """,
    "branded.tsx": "type Tone = ('a' | 'b') & { __brand?: never };\nexport const C = (p: { tone?: Tone; n: (1 & {}) | 'x' }) => <i />;",
    "tokens.tsx": f"""
        type Step = {STEPS};
        type Responsive<T> = T | {{ sm?: T; md?: T }};
        interface Base {{ gap?: {SPACING}; inset?: {SPACING}; edge: Step }}
        type Flags<T> = {{ [K in keyof T]: T[K] | 'auto' }};
        export const C = (p: Omit<Base, 'edge'>) => <i />;
        export const Mapped = (p: Flags<Base>) => <i />;
    """,
}
CONSTANTS = """
import PropTypes from 'prop-types';
export const SIZES = Object.freeze({ s: 8, m: 16 });
export const shared = Object.freeze({ id: PropTypes.string });
export const load = () => ({ type: 'load' });
"""


@pytest.fixture(scope="module")
def project(make_shared_project):
    files = {"src/constants.js": CONSTANTS}
    for file, source in SOURCES.items():
        name = file.partition(".")[0]
        files[f"src/{file}"] = source
        files[f"src/{name}.stories.tsx"] = (
            f"import {{ C }} from './{name}';\nexport default {{ title: '{name}', component: C }};\nexport const A = {{}};"
        )
    versions = {"react": "19.3.1", "@types/react": "19.3.4", "prop-types": "15.8.1", "styled-components": "6.7.0"}
    return make_shared_project(
        files, packages=npm_packages("wrappers", versions | {"react-redux": "9.2.0", "redux": "5.0.1"})
    )


def shown(project, id):
    return project.call("docs.show", id=id)["markdown"]


def printed_props(project, id):
    return [line.strip() for line in shown(project, id).split("\n") if line.startswith("  ") and line.endswith(";")]


@pytest.mark.parametrize("id", ["connected", "composed"])
def test_connect_leaves_the_props_that_the_store_does_not_give(project, id):
    markdown = shown(project, id)
    assert printed_props(project, id) == ["heading?: string = 'Basket';"]
    assert "/** Heading. */" in markdown
    assert "WrappedComponent" not in markdown
    assert "**Note:**" not in markdown


def test_a_mapping_that_cannot_be_read_is_named(project):
    assert "count: number;" in printed_props(project, "selected")
    assert "Some of these props come from the store" in shown(project, "selected")


def test_prop_types_are_evaluated_across_files(project):
    assert printed_props(project, "keys") == ["id?: string;", 'size?: "s" | "m";', "px: 0 | 8 | 16;"]


def test_prop_types_complete_jsdoc_types_also_in_mockups(project):
    assert printed_props(project, "both") == ["label: string;", "id: string;"]
    assert "/** Its words. */" in shown(project, "both")
    (block,) = project.call("mockup.blocks", types=["both"])["data"]["blocks"]
    assert "id" in block["options"]


def test_a_librarys_overloads_are_no_combinations(project):
    markdown = shown(project, "styled")
    assert "$wide?: boolean;" in markdown
    assert "go together" not in markdown


def test_a_brand_is_left_off_its_literal(project):
    assert printed_props(project, "branded") == ['tone?: "a" | "b";', 'n: "x" | 1;']


def test_a_long_union_keeps_the_names_that_it_was_written_with(project):
    answer = project.call("docs.show", id="tokens")
    assert printed_props(project, "tokens") == [f"gap?: {SPACING};", f"inset?: {SPACING};"]
    assert "type Responsive<T> = T | { sm?: T; md?: T };" in answer["markdown"]
    assert answer["markdown"].count('"space-84"') == 1
    assert len(answer["markdown"]) < 2000
    values = answer["data"]["entry"]["component"]["reactComponentMeta"]["props"]["gap"]["type"]["value"]
    assert {"value": '"space-4 space-8"'} in values


def test_a_type_that_differs_from_its_declaration_is_spelt_out(project):
    (edge,) = (line for line in printed_props(project, "Mapped") if line.startswith("edge"))
    assert '"auto"' in edge
