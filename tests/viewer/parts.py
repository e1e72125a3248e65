"""Components that are hard to draw, and a preview with a provider and a global."""

PARTS = {
    "src/Parts.tsx": """
        import { Children, cloneElement, createContext, isValidElement, useContext, useEffect, type ReactElement, type ReactNode } from 'react';
        import { createPortal } from 'react-dom';
        export const Mood = createContext('no provider');
        export const Feeling = () => <p>Feeling {useContext(Mood)}</p>;
        export const Bomb = ({ when }: { when?: 'effect' }) => {
          useEffect(() => { if (when) throw new Error('late <b>boom</b>'); }, [when]);
          if (!when) throw new Error('boom');
          return <i>ticking</i>;
        };
        export const Step = ({ children }: { children?: ReactNode }) => <li>{children}</li>;
        export const Steps = ({ children }: { children?: ReactNode }) => {
          if (Children.toArray(children).some((child) => !isValidElement(child) || child.type !== Step)) throw new Error('Only steps');
          return <ol>{children}</ol>;
        };
        export const Loud = ({ children }: { children: ReactElement<{ title?: string }> }) => cloneElement(Children.only(children), { title: 'loud' });
        export const Away = ({ children }: { children?: ReactNode }) => createPortal(<aside>{children}</aside>, document.body);
        export const Menu = ({ items }: { items: { label: ReactNode; onPick: () => void }[] }) =>
          <nav>{items.map((item, n) => <button key={n} onClick={() => item.onPick()}>{item.label}</button>)}</nav>;
        export const Remote = ({ where }: { where: string }) => <img alt="remote" src={where} />;
    """,
    "src/Alone.tsx": "export const Alone = () => <p>In no story</p>;",
    "src/Parts.stories.tsx": """
        import { useArgs } from 'storybook/preview-api';
        import { Feeling, Step, Steps, Bomb, Loud } from './Parts';
        export default { title: 'Parts', component: Steps, subcomponents: { Step, Loud } };
        export const Counter = {
          args: { count: 1, label: 'Count' },
          loaders: [async () => ({ unit: 'apples' })],
          decorators: [(Story: any) => <div data-own-decorator><Story /></div>],
          render: function Render(args: any, { loaded }: any) {
            const [, update] = useArgs();
            return <button title={args.title} onClick={() => update({ count: args.count + 1 })}>{args.label} {args.count} {loaded.unit}</button>;
          },
        };
        export const Moody = { globals: { mood: 'fixed' }, render: () => { console.error('Grumble'); return <Feeling />; } };
        export const Routed = { parameters: { route: { path: '/billing' } }, render: () => <Feeling /> };
        export const Broken = { render: () => <Bomb /> };
    """,
    ".storybook/preview.tsx": """
        import { Mood } from '../src/Parts';
        import '../src/global.css';
        export default {
          globalTypes: { mood: { toolbar: { title: 'Mood', items: ['calm', 'cross'] } } },
          initialGlobals: { mood: 'calm' },
          decorators: [(Story: any, { globals, parameters }: any) => <Mood.Provider value={parameters.route?.path ?? globals.mood}>
            <div data-project-decorator style={{ background: globals.mood === 'cross' ? 'rgb(255, 0, 0)' : undefined }}><Story /></div>
          </Mood.Provider>],
        };
    """,
    "src/global.css": "p { color: rgb(1, 2, 3) }",
    "tsconfig.json": {"compilerOptions": {"jsx": "react-jsx", "strict": True, "moduleResolution": "bundler"}},
    "vite.config.js": "import react from '@vitejs/plugin-react';\nexport default { plugins: [react()] };",
}

# A component with each kind of prop, and some tokens and icons.
EDITABLE = {
    "src/Action.tsx": """
        import type { ComponentType, ReactNode } from 'react';
        export interface ActionProps {
          /** How loud it is. One loud action is enough. */
          tone?: 'calm' | 'loud';
          busy?: boolean;
          count?: number;
          color?: string;
          icon?: ComponentType;
          startIcon?: ReactNode;
          onPress?: () => void;
          children?: ReactNode;
        }
        export const Action = ({ tone, busy, count, color, icon: Icon, startIcon, onPress, children }: ActionProps) =>
          <button style={{ color }} onClick={onPress}>{startIcon}{Icon && <Icon />}{children} {tone} {busy && 'busy'} {count}</button>;
    """,
    "src/Action.stories.tsx": """
        import { Action } from './Action';
        export default { title: 'Action', component: Action, args: { onPress: () => {} } };
        export const Loud = { args: { tone: 'loud', children: 'Shout' } };
        export const Framed = { args: { children: <b>Framed</b> } };
    """,
    "src/Sheet.tsx": """
        import * as Dialog from '@radix-ui/react-dialog';
        import type { ReactNode } from 'react';
        export const Sheet = ({ children }: { children?: ReactNode }) => <Dialog.Root open><Dialog.Portal>
          <Dialog.Content aria-describedby={undefined}><Dialog.Title>Sure?</Dialog.Title>{children}</Dialog.Content>
        </Dialog.Portal></Dialog.Root>;
    """,
    "src/Sheet.stories.tsx": """
        import { Sheet } from './Sheet';
        export default { title: 'Sheet', component: Sheet };
        export const Empty = {};
    """,
    "src/icons/index.tsx": """
        export const StarIcon = () => <svg viewBox="0 0 16 16" width="16"><path d="M8 0l8 16H0z" /></svg>;
        export const MoonIcon = () => <svg viewBox="0 0 16 16" width="16"><circle cx="8" cy="8" r="8" /></svg>;
    """,
    "src/global.css": ":root { --leaf: #008000; --sky: #0000ff; --space-1: 4px }",
}
