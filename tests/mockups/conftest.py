import shutil

import pytest

from support.mockups import DOORS, door_to


def _stories(title, name, source, more=""):
    return f"""
        import {{ {name} }} from '{source}';
        export default {{ title: '{title}', component: {name}{more} }};
        export const Basic = {{}};
    """


# The kinds of type that real design systems use, and that the sample project lacks.
KIT = {
    "src/kit/kit.tsx": """
        import { Component, type ComponentPropsWithoutRef, type ElementType, type ReactElement } from 'react';
        import type { ReactNode } from 'react';
        import type { Lost } from './not-there';

        export function Table<T extends { id: number }>(_: {
          rows: T[]; columns?: { key: keyof T & string; width?: `${number}px` }[]; rowKey: (row: T) => string;
        }) { return <table />; }
        export function Box<T extends ElementType = 'div'>(
          _: { as?: T; gap?: number } & Omit<ComponentPropsWithoutRef<T>, 'as' | 'gap'>,
        ) { return <div />; }
        export function Loose<T extends ElementType>(_: { as?: T } & ComponentPropsWithoutRef<T>) { return <div />; }
        export function Text(_: { as?: string; tag?: string; imageUrl?: string; to?: string; extra?: object }) {
          return <p />;
        }
        export function Tooltip(_: { children: ReactElement & { ref?: unknown } }) { return <i />; }
        export function Code(_: { children: string }) { return <code />; }
        export function Stack(_: { children: ReactElement[] }) { return <div />; }
        export function Tabs(_: { tabs: { title: string; content: ReactNode }[] }) { return <div />; }
        type Mark = { kind: 'dot'; radius: number } | { kind: 'bar'; width: number };
        type Tree = { label: string; branches?: Tree[] };
        export enum Size { Small = 'sm', Large = 'lg' }
        export function Chart(_: {
          mark?: Mark; tree?: Tree; range?: [number, number?]; totals?: Record<string, number>; since?: Date;
          size?: Size; color?: 'red' | (string & {}); lost?: Lost;
        }) { return <svg />; }
        export function Calendar(_: { day: Date }) { return <div />; }
        export class Legacy extends Component<{ tone: string; label: string }> {
          static defaultProps = { tone: 'calm' };
          render() { return <b />; }
        }
        /** @deprecated Use Badge. */
        export function Pill() { return <b />; }
        export function Partial(_: Lost & { own?: string }) { return <b />; }
    """,
    "src/kit/Old.jsx": """
        import PropTypes from 'prop-types';
        export function Old({ level, label, width = 4 }) { return <b title={level + width}>{label}</b>; }
        Old.propTypes = { level: PropTypes.oneOf(['low', 'high']), label: PropTypes.string.isRequired };
    """,
    "src/kit/Calendar.stories.tsx": """
        import { Calendar } from './kit';
        export default { title: 'Kit/Calendar', component: Calendar, args: { day: new Date(0) } };
        export const Basic = { args: { showWeeks: true } };
    """,
    "src/kit/Table.stories.tsx": _stories("Table", "Table", "./kit"),
    "src/kit/Again.stories.tsx": _stories("Kit/Table again", "Table", "./kit"),
    "src/shop/Tag.tsx": "export const Tag = (_: { price: number }) => <b />;",
    "src/shop/Tag.stories.tsx": _stories("Shop/Tag", "Tag", "./Tag"),
    "src/blog/Tag.tsx": "export const Tag = (_: { topic: string }) => <b />;",
    "src/blog/Tag.stories.tsx": _stories("Blog/Tag", "Tag", "./Tag"),
    "storyd.json": {"remoteOrigins": ["https://cdn.example.com"]},
}


@pytest.fixture(scope="module")
def kit(make_shared_project):
    return make_shared_project(KIT, sample=True, packages=True)


@pytest.fixture(params=DOORS)
def door(request, kit):
    """On a project that the module shares, with no mockups yet."""
    shutil.rmtree(kit / "mockups", ignore_errors=True)
    with door_to(kit, request.param) as opened:
        yield opened
