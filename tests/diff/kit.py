"""A small design system, and an edit to it that has one of each kind of outcome."""


def stories(title, body, imports=""):
    return f"{imports}\nexport default {{ title: '{title}' }};\n{body}"


KIT = {
    ".gitignore": "node_modules\n",
    ".storybook/main.js": """
        export default { framework: '@storybook/react-vite', stories: ['../src/*.stories.tsx'], addons: ['@storybook/addon-a11y'] };
    """,
    ".storybook/preview.js": "export default { initialGlobals: { theme: 'light' } };",
    "tsconfig.json": {"compilerOptions": {"jsx": "react-jsx"}},
    "src/button.css": ".button { border: 0; border-radius: 4px; padding: 8px; background: navy; color: white }",
    "src/Button.tsx": """
        import './button.css';
        export const Button = ({ label }: { label: string }) => <button className="button">{label}</button>;
    """,
    "src/Button.stories.tsx": stories(
        "Button",
        """
export const Plain = () => <Button label="Save" />;
export const Modes = { render: (_, { globals }) => <p>{globals.theme}<Button label="Go" /></p>,
  parameters: { chromatic: { modes: { phone: { viewport: 320, theme: 'dark' }, off: { disable: true } } } } };
export const Off = { render: Plain, parameters: { chromatic: { disableSnapshot: true } } };
export const Masked = () => <div data-chromatic="ignore"><Button label={String(performance.now())} /></div>;
export const Gone = () => <hr />;
""",
        "import { Button } from './Button';",
    ),
    "src/words.ts": "export const greeting = 'Hello';\nexport const alt = 'A dot';\nexport const limit = 1;",
    "src/Words.stories.tsx": stories(
        "Words",
        """
let hasSeenLeaker = false;
export const Leaker = () => { hasSeenLeaker = true; return <i>{greeting.length}</i>; };
export const Hidden = () => <p>{hasSeenLeaker ? 'Covered' : greeting}</p>;
export const Nameless = () => <img width={9} height={9} alt={alt} src="data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E" />;
export const Restless = () => <p title={greeting}>{performance.timeOrigin}</p>;
export const Lively = () => {
  const [ticks, setTicks] = useState(0);
  const [chance] = useState(() => Math.random() + crypto.randomUUID());
  useEffect(() => { const id = setInterval(() => setTicks((n) => n + 1), 70); return () => clearInterval(id); }, []);
  return <p title={greeting} style={{ animation: 'spin 1s infinite' }}>
    <style>{'@keyframes spin { to { rotate: 1turn } }'}</style>{ticks} {Date()} {chance}</p>;
};
export const Plays = { render: () => <hr />, play: () => { if (limit > 1) throw new Error('Too many'); } };
""",
        "import { useEffect, useState } from 'react';\nimport { alt, greeting, limit } from './words';",
    ),
}


def edit_kit(project):
    project.replace("src/button.css", "4px", "8px")
    project.replace("src/Button.stories.tsx", "const Gone", "const Fresh")
    project.write(
        {"src/words.ts": "export const greeting = 'Howdy';\nexport const alt = undefined;\nexport const limit = 2;"}
    )


def ids(rows):
    return [row["storyId"] for row in rows]
