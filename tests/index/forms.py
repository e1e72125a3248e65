"""Story files in every form that the index must read. Storybook itself says what each should give."""

CSF = {
    "src/csf2/Template.stories.jsx": """
        import { Thing } from '../Thing';
        export default { title: 'CSF 2/Bound', component: Thing, id: 'custom-id', tags: ['autodocs', 'team-a'] };
        const Template = (args) => <Thing {...args} />;
        export const Primary = Template.bind({});
        Primary.args = { a: 1 };
        Primary.storyName = 'The first';
        export const WithPlay = Template.bind({});
        WithPlay.play = async () => {};
        WithPlay.tags = ['!team-a', 'slow'];
        export function asFunction() { return <Thing />; }
        export const first_one = () => null, HTMLInput2Go = () => null, A11yTest = () => null, $dollar = () => null;
        export class NotAStory {}
        export const { destructured } = { destructured: {} };
    """,
    "src/csf3/Casts.stories.tsx": """
        import type { Meta, StoryObj } from '@storybook/react-vite';
        import Thing from '../Thing.js';
        const title = 'CSF 3/Casts';
        const shared = ['shared'];
        const meta = { title, component: Thing, tags: shared, play: async () => {} } satisfies Meta as Meta;
        export default meta;
        export type Story = StoryObj<typeof meta>;
        export interface Extra {}
        export const Named = { name: 'Naïve & "quoted" \\u00e9 \\ud83d\\ude00' } satisfies Story;
        export const Cast = { tags: ['!dev', '!test'], async play() {} } as Story;
        export const Wrapped = ({ name: 'In parentheses' });
        export const Spread = { ...Named, 'name': 'Quoted key' };
        export const Templated = { name: `Not a literal` };
        export const Helper = make({ name: 'Unseen', tags: ['unseen'] });
        export const Fixed = { parameters: { __id: 'an-explicit--id' } };
        export const OldName = { storyName: 'Ignored' };
    """,
    "src/csf3/Reexports.stories.ts": """
        import { Named as Imported } from './Casts.stories';
        const meta = { title: 'CSF 3/Re-exports' };
        const Local = { name: 'Local name', tags: ['local'], play() {} };
        const Hidden = { name: 'Behind a cast' } as const;
        export { meta as default, Local as Renamed, Hidden, Imported };
        export { Cast, Spread as Other } from './Casts.stories';
        export * from './Casts.stories';
        export * as Everything from './Casts.stories';
    """,
    "src/filters/Include.stories.js": """
        export default { title: 'Filters/Include', includeStories: /^[A-Z].*Story$/ };
        export const OneStory = {}, data = {}, Two = {};
    """,
    "src/filters/Exclude.stories.js": """
        export default { title: 'Filters/Exclude', excludeStories: ['mock'], includeStories: 'o' };
        export const mock = {}, Two = {}, Three = {};
    """,
    "src/filters/Order.stories.js": """
        export default { title: 'Filters/Order' };
        export const A = {}, B = {}, C = {};
        export const __namedExportsOrder = ['C', 'A', 'B'];
    """,
    "src/factory/Factory.stories.tsx": """
        import preview from '../../.storybook/preview';
        import { Thing } from '@/Thing';
        const meta = preview.type<{ args: {} }>().meta({ title: 'Factory', component: Thing, tags: ['autodocs'] });
        export const helper = 1;
        export const Bare = meta.story();
        export const Base = meta.story({ name: 'Base story', tags: ['base'], play: async () => {} });
        export const Child = Base.extend({ tags: ['child', '!base'] });
        export const Grandchild = Child.extend({});
        const Late = meta.story({ name: 'Exported late' });
        export { Late };
        Base.test('does a thing', async () => {});
        Base.test('Has Tags!', { tags: ['slow', '!test'] }, async () => {});
    """,
    "src/titles/日本語.stories.js": "export default { title: '部品/ボタン' }; export const 基本 = {}, Ünï = {};",
    "src/titles/Cyrillic.stories.js": "export default { title: ' Кнопка / İnput (new) ' }; export const Пример = {};",
    "src/auto/Button/Button.stories.js": "export default {}; export const A = {};",
    "src/auto/card/index.stories.js": "export default {}; export const A = {};",
    "src/auto/list/stories.js": "export default {}; export const A = {};",
    "src/auto/my-file.name.stories.mjs": "export default {}; export const A = {};",
    "src/auto/with space/Odd (1).stories.js": "export default {}; export const A = {};",
    "src/Empty.stories.js": "\n",
    "src/NoStories.stories.js": "export default { title: 'Nothing', tags: ['autodocs'] };",
    "src/shared/A.stories.js": "export default { title: 'Shared', tags: ['autodocs'] }; export const A = {};",
    "src/shared/B.stories.js": "export default { title: 'Shared', tags: ['autodocs'] }; export const B = {};",
    "src/paths/Package.stories.js": """
        import { Fragment } from 'not-installed';
        export default { title: 'Paths/Package', component: Fragment };
        export const A = {};
    """,
    "src/paths/Barrel.stories.js": """
        import * as All from '../barrel';
        export default { title: 'Paths/Barrel', component: All };
        export const A = {};
    """,
    "src/gaps/Grammar.stories.tsx": """
        export type * from '../Thing';
        type Late = import('../Thing').Props<string>;
        const Box = styled.div<{ on: boolean }>`color: red;`;
        interface Variant<in out T> { abstract: T }
        export default { title: 'Gaps' };
        export const Ampersand = { render: () => <a href="?a=1&b=2">Q & A, R&D</a>, name: 'Q & A' };
        export const After = { name: 'Still here' };
    """,
    "src/Thing.tsx": "export const Thing = () => null; export default Thing;",
    "src/barrel/index.ts": "export * from '../Thing';",
    "src/.hidden/Skipped.stories.js": "export default { title: 'Hidden' }; export const A = {};",
    "src/node_modules/x/Skipped.stories.js": "export default { title: 'Installed' }; export const A = {};",
    "tsconfig.json": '{ /* comment */ "compilerOptions": { "paths": { "@/*": ["./src/*"], }, }, }',
}

MDX = {
    "src/csf3/Casts.mdx": """
        import { Meta } from '@storybook/addon-docs/blocks';
        import * as Order from '../filters/Order.stories.js';
        import * as Casts
          from './Casts.stories';

        {/*
        <Meta title="In a comment" />
        */}

        <Meta
          of={Casts}
          tags={['extra', "!shared"]}
        />
    """,
    "src/csf3/Guide.docs.mdx": "import * as S from './Casts.stories';\n\n<Meta of={S} />\n",
    "src/csf2/Named.mdx": "import * as S from './Template.stories';\n\n# Title\n<Meta of={S} name='A &amp; B' />\n",
    "src/docs/Fences.mdx": """
        # Fences

        ````md
        ```js
        import * as Order from '../filters/Order.stories';
        ```
        <Meta title="In a fence" />
        ````

        Some prose, and then
        import * as Order from '../filters/Order.stories';

        Inline `<Meta title="In code" />` too.

        <div>
          <Meta title="Nested" />
        </div>

        ~~~
        export const a = {
        ~~~

        export const values = {
          one: 1,

          two: <b>it's</b>,
        };

        <Meta title="Docs/Fences" id="own-id" summary="Short" />
    """,
    "src/docs/No Meta.mdx": "# Just text\n",
    "src/docs/Template.mdx": "<Meta isTemplate />\n",
    "src/docs/NotTemplate.mdx": '<Meta isTemplate={false} title="Docs/Real" name="Intro" />\n',
}

PREVIEW = {
    ".storybook/preview.ts": """
        import { definePreview } from '@storybook/react-vite';
        export default definePreview({ tags: ['project', '!manifest', 'manifest'], addons: [] });
    """
}
