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
