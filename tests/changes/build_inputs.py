"""More of the sample project: each way in which the build, or a sibling package, can reach a story.

Each value is a number of three digits, so that a mutation can raise it again and again.
"""

from changes.grown import stories

VITE_CONFIG = """
    import { readdirSync, readFileSync } from 'node:fs';
    import path from 'node:path';
    import { fileURLToPath } from 'node:url';
    import react from '@vitejs/plugin-react';
    import { banner } from './build/banner.ts';

    const here = path.dirname(fileURLToPath(import.meta.url));
    const readAll = (folder) => readdirSync(folder).map((name) => readFileSync(path.join(folder, name), 'utf8'));
    const inlined = (text, file) =>
      text.replace(/#import "(.*)"/g, (_, name) => readFileSync(path.resolve(path.dirname(file), name), 'utf8'));
    const graphql = {
      name: 'graphql',
      transform: (text, id) => (id.endsWith('.graphql') ? `export default ${JSON.stringify(inlined(text, id))}` : null),
    };
    export default {
      plugins: [react(), graphql],
      envDir: 'env',
      define: {
        __LITERAL__: 100,
        __IMPORTED__: banner,
        __READ__: readFileSync(path.join(here, 'build', 'motto.txt'), 'utf8'),
        __LISTED__: JSON.stringify(readAll(path.join(here, 'flags'))),
      },
      resolve: { alias: { '@': path.join(here, 'src') } },
    };
"""
POSTCSS_CONFIG = """
    const tokens = require('./tokens.json');
    const sizes = ({ config }) => ({
      postcssPlugin: 'sizes',
      Declaration(found) {
        found.value = found.value.replace('TOKEN', `${tokens.size}px`).replace('SCALE', `${require(config).size}px`);
      },
    });
    module.exports = { plugins: [sizes({ config: './build/scale.cjs' })] };
"""
_SHOWN = {
    "Defined": "[__LITERAL__, __IMPORTED__, __READ__, __LISTED__].join()",
    "Env": "[import.meta.env.VITE_SHARED, import.meta.env.VITE_LOCAL].join()",
}

FILES = {
    "../package.json": {"private": True, "workspaces": ["project", "packages/*"]},
    "../packages/ui/package.json": {"name": "@org/ui", "type": "module", "exports": "./v100.ts"},
    "../packages/ui/v100.ts": "export { size } from './size';\n",
    "../packages/ui/size.ts": "export const size = 100;\n",
    "../.gitignore": "*.local\n",
    "vite.config.ts": VITE_CONFIG,
    "postcss.config.cjs": POSTCSS_CONFIG,
    "build/banner.ts": "export const banner = 100;\n",
    "build/motto.txt": "100",
    "build/scale.cjs": "exports.size = 100;\n",
    "flags/dark.flag": "100",
    "tokens.json": '{ "size": 100 }\n',
    "env/.env": "VITE_SHARED=100\n",
    "env/.env.local": "VITE_LOCAL=100\n",
    "patches/patched+1.0.0.patch": "+++ b/node_modules/patched/index.js\n+exports.size = 100;\n",
    "node_modules/patched/package.json": {"name": "patched", "version": "1.0.0", "main": "index.js"},
    "node_modules/patched/index.js": "exports.size = 100;\n",
    ".storybook/preview-head.html": '<link rel="stylesheet" href="/built/head.css"><style>s { top: 100px }</style>\n',
    "built/head.css": "u { top: 100px }\n",
    "built/sizes.css": "del { top: TOKEN; left: SCALE }\n",
    "built/query.graphql": '#import "./fields.graphql"\n',
    "built/fields.graphql": "fragment Fields on Item { field100 }\n",
    "built/Config.stories.tsx": stories(
        "Built/Config",
        "import './sizes.css';",
        **{name: f"render: () => <p>{{{value}}}</p>" for name, value in _SHOWN.items()},
        Styled="render: () => <p><del>A</del><u>B</u><s>C</s></p>",
    ),
    "built/Imports.stories.tsx": stories(
        "Built/Imports",
        "import * as ui from '@org/ui';\nimport { size } from 'patched';\nimport query from './query.graphql';",
        Sibling="render: () => <p>{ui.size}</p>",
        Patched="render: () => <p>{size}</p>",
        Query="render: () => <p>{query}</p>",
    ),
}
