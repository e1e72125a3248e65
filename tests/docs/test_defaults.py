"""The default that is shown is the one that a user gets. Where that cannot be told, none is shown."""

import pytest

from support.packages import npm_packages

BASE = """
export interface BaseProps {
  /** @default 8 */
  gap?: number;
  /** @default 'top' */
  side?: 'top' | 'bottom';
}
export const Base = ({ gap = 8, side = 'top' }: BaseProps) => <div data-side={side} style={{ margin: gap }} />;
export const Tight = ({ gap = 1, ...rest }: BaseProps) => <Base {...rest} gap={gap} />;
export const SMALL = 3;
export const useMerged = <T,>(own: T): T => ({ ...own });
export const useProps = <T,>(name: string, defaults: Partial<T>, own: T): T => ({ ...defaults, ...own });
export const useContextProps = <T,>(own: T, ref: unknown): [T, unknown] => [own, ref];
export declare function withProps<T>(component: T, props: object): T;
"""
IMPORTS = """
import * as React from 'react';
import { Base, Tight, SMALL, useMerged, useProps, useContextProps, withProps, type BaseProps } from './Base';
declare const dense: boolean;
type Styled<T> = ((css: TemplateStringsArray) => T) & { attrs(given: object): Styled<T> };
declare const styled: <T>(inner: T) => Styled<T>;
"""
TOP = "'top'"

# name: (source that exports `C`, the default of `gap`, the default of `side`)
CASES = {
    "plain-spread": ("export const C = (p: BaseProps) => <Base {...p} />;", "8", TOP),
    "before-spread": ("export const C = (p: BaseProps) => <Base gap={2} {...p} />;", "2", TOP),
    "imported-constant": ("export const C = (p: BaseProps) => <Base gap={SMALL} {...p} />;", "3", TOP),
    "merged-by-hook": (
        """export const C = (p: BaseProps) => {
          const merged = useMerged(p);
          const { gap = 2 } = merged;
          return <Base side="bottom" {...merged} gap={gap} />;
        };""",
        "2",
        "'bottom'",
    ),
    "hook-gives-pair": (
        """export const C = React.forwardRef((p: BaseProps, ref) => {
          const [own] = useContextProps(p, ref);
          const { gap = 4 } = own;
          return <Base gap={gap} {...own} />;
        });""",
        "4",
        TOP,
    ),
    "hook-takes-defaults": (
        """const defaults = { side: 'bottom' } as const;
        export function C(given: BaseProps) { const props = useProps<BaseProps>('C', defaults, given); return <Base {...props} />; }""",
        "8",
        "'bottom'",
    ),
    "object-merge": (
        "export function C(p: BaseProps) { const all = { gap: 5, ...p }; const { gap = 6 } = all; return <Base {...all} />; }",
        "5",
        TOP,
    ),
    "spread-defaults": (
        "const own = { gap: 7 };\nexport const C = (p: BaseProps) => <Base {...own} {...p} />;",
        "7",
        TOP,
    ),
    "nullish": ("export const C = (p: BaseProps) => <Base {...p} gap={p.gap ?? 2} />;", "2", TOP),
    "nullish-of-rest": ("export const C = ({ gap, ...p }: BaseProps) => <Base gap={gap ?? 2} {...p} />;", "2", TOP),
    "passed-by-name": ("export const C = ({ gap, ...p }: BaseProps) => <Tight gap={gap} {...p} />;", "1", TOP),
    "through-two": ("export const C = (p: BaseProps) => <Tight {...p} />;", "1", TOP),
    "computed": ("export const C = (p: BaseProps) => <Base gap={dense ? 2 : 4} {...p} />;", None, TOP),
    "overridden": ("export const C = (p: BaseProps) => <Base {...p} gap={2} />;", None, TOP),
    "withheld": ("export const C = ({ gap, ...p }: BaseProps) => <Base gap={2} {...p} />;", None, TOP),
    "branches-differ": (
        "export const C = (p: BaseProps) => (dense ? <Base gap={2} {...p} /> : <Base {...p} />);",
        None,
        TOP,
    ),
    "inner-props": (
        "export const C = (p: BaseProps) => <Base {...p}>{[p].map((p) => <Base gap={2} {...p} />)}</Base>;",
        "8",
        TOP,
    ),
    "another-element": (
        "export const C = (p: BaseProps) => <div><Base gap={2} /><Base {...p} /></div>;",
        "8",
        TOP,
    ),
    "class": (
        "export class C extends React.Component<BaseProps> { render() { return <Base gap={2} {...this.props} />; } }",
        "2",
        TOP,
    ),
    "styled": ("export const C = styled(Tight)``;", "1", TOP),
    "styled-attrs": ("export const C = styled(Base).attrs({ gap: 2 })``;", None, TOP),
    "own-higher-order": (
        "const wide = (Inner: typeof Base) => (p: BaseProps) => <Inner gap={20} {...p} />;\nexport const C = wide(Base);",
        None,
        TOP,
    ),
    "options-of-wrapper": ("export const C = withProps(Base, { gap: 2 });", None, TOP),
}


@pytest.fixture(scope="module")
def project(make_shared_project):
    files = {"src/Base.tsx": BASE}
    for name, (source, _, _) in CASES.items():
        files[f"src/{name}.tsx"] = IMPORTS + source
        files[f"src/{name}.stories.tsx"] = (
            f"import {{ C }} from './{name}';\nexport default {{ title: '{name}', component: C }};\nexport const A = {{}};"
        )
    return make_shared_project(
        files, packages=npm_packages("react-types", {"react": "19.3.1", "@types/react": "19.3.4"})
    )


@pytest.mark.parametrize("name", CASES)
def test_a_wrapper_shows_the_default_that_holds(project, name):
    props = project.call("docs.show", id=name)["data"]["entry"]["component"]["reactComponentMeta"]["props"]
    shown = [(props[key]["defaultValue"] or {}).get("value") for key in ("gap", "side")]
    assert shown == list(CASES[name][1:])
