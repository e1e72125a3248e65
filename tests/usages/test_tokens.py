"""Usages of tokens."""

import pytest

from support.apps import app_packages

FILES = {
    "package.json": {"dependencies": {"tailwindcss": "4", "@mantine/core": "8"}},
    "src/tokens.css": """
        @import 'tailwindcss';
        @theme { --color-brand: #4f46e5; --color-brand-soft: #eef; }
        :root { --gap: 8px; --gap-wide: calc(var(--gap) * 2); }
    """,
    "src/_scale.scss": "$radius: 4px;\n$sizes: (small: 2px, large: 9px);",
    "src/theme.ts": "export const theme = { colors: { ink: '#111', inkSoft: '#555' }, space: { 2: '8px', 4: '16px' } };",
    "src/card.scss": """
        @use 'scale';
        .card { margin: var( --gap, 1px); --gap: 0; border-radius: scale.$radius; top: map.get(scale.$sizes, 'small'); }
        /* var(--gap) */ // $radius
        .other { padding: var(--gap-wide); @apply text-brand; }
        .bg-brand { color: red; }
    """,
    "src/Card.tsx": """
        import { theme } from './theme';
        export const Card = () => <p className="md:hover:bg-brand/50 bg-brand-soft p-(--gap)" style={{ '--gap': 1 }} />;
        const Text = styled.p`color: ${(props) => props.theme.colors.ink}; top: ${theme.space[2]}; fill: var(--color-brand)`;
        const soft = theme.colors.inkSoft; // theme.colors.ink
    """,
    "src/Taken.tsx": """
        import { Stack } from '@mantine/core';
        const { colors, space: steps } = useTheme(), other = { colors: { ink: 1 } };
        const { ink, inkSoft } = theme.colors;
        const own = useTheme();
        const Text = styled.p`color: ${({ theme: { colors: hues } }) => hues.ink}`;
        f(colors.ink, colors.inkSoft, other.colors.ink, steps[2], own.colors.ink);
        export const Taken = () => <Stack gap="md" p={'md'} size="md" radius="md" m="xl" />;
    """,
    "src/Card.stories.tsx": "export default { title: 'Card' }; export const A = () => <p className='ring-brand' />;",
    "src/Page.vue": "<template><p class='text-brand' /></template><style>p { gap: var(--gap) }</style>",
}
CASES = {
    "--gap": ["Card.tsx --gap", "Page.vue --gap", "card.scss --gap", "tokens.css --gap"],
    "--color-brand": [
        *("Card.stories.tsx ring-brand", "Card.tsx md:hover:bg-brand/50", "Card.tsx --color-brand"),
        *("Page.vue text-brand", "card.scss text-brand"),
    ],
    "$radius": ["card.scss $radius"],
    "$sizes.small": ["card.scss map.get(scale.$sizes, 'small')"],
    "theme.colors.ink": [
        *("Card.tsx theme.colors.ink", "Taken.tsx ink", "Taken.tsx hues.ink"),
        *("Taken.tsx colors.ink", "Taken.tsx own.colors.ink"),
    ],
    "--mantine-spacing-md": ["Taken.tsx md", "Taken.tsx md"],
    "theme.space[2]": ["Card.tsx theme.space[2]", "Taken.tsx steps[2]"],
}


@pytest.fixture(scope="module")
def project(open_project):
    return open_project(FILES, packages=app_packages("crew-app"))


@pytest.mark.parametrize("token", CASES)
def test_token_is_found_in_each_spelling(project, token):
    assert [f"{usage['file'].removeprefix('src/')} {usage['written']}" for usage in project.usages(token)] == CASES[
        token
    ]


@pytest.mark.parametrize("spelling", ["color-brand", "var(--color-brand)", "bg-brand", "hover:ring-brand"])
def test_any_spelling_names_the_token(project, spelling):
    assert project.answer(spelling).data["token"] == "--color-brand"
