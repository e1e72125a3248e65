"""More of the sample project: each way in which one file can reach another."""


def stories(title, imports, **renders):
    lines = (f"export const {name} = {{ {body} }};" for name, body in renders.items())
    return f"{imports}\nexport default {{ title: '{title}' }};\n" + "\n".join(lines) + "\n"


FILES = {
    "src/tokens/index.ts": """
        export * from './palette.js';
        export * as motion from './motion';
        export { default as radii } from './radii.json';
    """,
    "src/tokens/palette.ts": """
        const scale = { blue: { light: '#dbeafe', dark: '#1e3a8a' }, grey: { light: '#f3f4f6', dark: '#1f2937' } };
        export const surface = { info: scale.blue.light, plain: scale.grey.light };
        export const ink = { info: scale.blue.dark, plain: scale.grey.dark };
        export const gutter: number = 12;
        export enum Weight { Regular = 400, Bold = 700 }
    """,
    "src/tokens/motion.ts": """
        export const quick = '120ms';
        export const slow = '400ms';
    """,
    "src/tokens/radii.json": '{ "small": 2, "large": 14 }\n',
    "src/lib/format.ts": """
        const currency: string = 'EUR';
        export function money(amount: number) {
          return `${amount.toFixed(2)} ${currency}`;
        }
        export const shout = (words: string) => words.toUpperCase() + '!';
    """,
    "src/kit/index.ts": """
        import { Price } from './Price';
        export * from './Note';
        export { Tabs } from './Tabs';
        export { Price };
    """,
    "src/kit/Note.tsx": """
        import { ink, radii, surface } from '@/tokens';
        import { shout } from '../lib/format';
        export const Note = ({ text }: { text: string }) => (
          <p style={{ background: surface.info, color: ink.info, borderRadius: radii.small }}>{shout(text)}</p>
        );
        export const Quote = () => <q style={{ background: surface.plain, borderRadius: radii.large }}>Quoted</q>;
    """,
    "src/kit/Price.tsx": """
        import { memo } from 'react';
        import * as tokens from '../tokens';
        import { money } from '@/lib/format';
        export const Price = memo(({ amount }: { amount: number }) => (
          <b style={{ fontWeight: tokens.Weight.Bold, transitionDuration: tokens.motion.quick }}>{money(amount)}</b>
        ));
    """,
    "src/kit/Tabs.tsx": """
        import { gutter, motion } from '@/tokens';
        const gap = gutter * 2;
        export function Tabs() {
          return <nav style={{ display: 'flex', gap }}><Tabs.Tab label="One" /><Tabs.Tab label="Two" /></nav>;
        }
        Tabs.Tab = ({ label }: { label: string }) => <a style={{ transitionDuration: motion.slow }}>{label}</a>;
    """,
    "src/kit/Note.stories.tsx": stories(
        "Kit/Note",
        "import { Note, Quote } from '.';",
        Short='render: () => <Note text="Hi" />',
        Long='render: () => <Note text="Read all of this" />',
        Quoted="render: () => <Quote />",
    ),
    "src/kit/Price.stories.tsx": stories(
        "Kit/Price",
        "import { Price } from '@/kit';",
        Small="args: { amount: 3 }, render: (args) => <Price {...args} />",
        Large="...Small, args: { amount: 9000 }",
    ),
    "src/kit/Tabs.stories.tsx": stories(
        "Kit/Tabs",
        "import { Tabs } from './index';",
        Row="render: () => <Tabs />",
        Lone='render: () => <Tabs.Tab label="Alone" />',
    ),
    "src/panel/panel.module.css": """
        @import './edges.css';
        .panel { padding: 10px; background-image: url(./dot.svg); }
        .title { composes: loud from './type.module.css'; color: #112233; }
    """,
    "src/panel/type.module.css": ".loud { font-size: 22px; }\n",
    "src/panel/edges.css": "aside { border: 2px solid #445566; }\n",
    "src/panel/dot.svg": '<svg xmlns="http://www.w3.org/2000/svg"><circle r="2" /></svg>\n',
    "src/panel/icons.ts": """
        export const icons = new Map<string, string>();
        export function addIcon(name: string, glyph: string) {
          icons.set(name, glyph);
        }
    """,
    "src/panel/install.ts": """
        import { addIcon } from './icons';
        addIcon('star', '*');
        document.documentElement.style.setProperty('letter-spacing', '1px');
    """,
    "src/panel/Panel.tsx": """
        import './install';
        import { icons } from './icons';
        import styles from './panel.module.css';
        export const Panel = () => (
          <aside className={styles.panel}><h3 className={styles.title}>{icons.get('star')} Title</h3></aside>
        );
    """,
    "src/panel/Panel.stories.tsx": stories(
        "Panel",
        "import { Panel } from './Panel';",
        Filled="render: () => <Panel />",
        Bare="render: () => <aside>Not the component</aside>",
    ),
    "src/lazy/Chart.tsx": """
        import { ink } from '../tokens';
        export default function Chart() {
          return <figure style={{ color: ink.plain, height: 40 }}>Chart</figure>;
        }
    """,
    "src/lazy/locales/en.ts": "export default { hello: 'Hello' };\n",
    "src/lazy/locales/fr.ts": "export default { hello: 'Bonjour' };\n",
    "src/lazy/tips/save.ts": "export const tip = 'Save often';\n",
    "src/lazy/tips/undo.ts": "export const tip = 'Undo is free';\n",
    "src/lazy/Lazy.stories.tsx": stories(
        "Lazy",
        "import source from '../tokens/motion.ts?raw';\n"
        "const tips = import.meta.glob('./tips/*.ts', { eager: true });\n"
        "const locale = (name: string) => import(`./locales/${name}.ts`);",
        Chart="loaders: [() => import('./Chart')], render: (_, { loaded }) => <loaded.default />",
        French="loaders: [() => locale('fr')], render: (_, { loaded }) => <p>{loaded.default.hello}</p>",
        Tips="render: () => <p>{Object.values(tips).map((found) => found.tip).join(', ')}</p>",
        Source="render: () => <pre>{source}</pre>",
    ),
}
