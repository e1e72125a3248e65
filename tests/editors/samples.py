"""Additions to the sample project, and specs to type into it."""

import json

SPEC = "mockups/sign-in/spec.json"
NOTES = "mockups/sign-in/annotations.json"
BUTTON = "src/components/Button/Button.tsx"
INPUT = "src/components/Input/Input.tsx"

FILES = {
    "src/components/Plans.tsx": """
        import type { ReactNode } from 'react';

        interface Plan {
          /** Shown in bold. */
          name: string;
          period?: 'month' | 'year';
        }
        /** Plans side by side. */
        export function Plans(props: {
          plans: Plan[];
          columns: 2 | 3;
          heading: string;
          onPick: (name: string) => void;
          link?: string;
          compact?: boolean;
          /** Small print. */
          footer?: ReactNode;
        }) {
          return <div>{props.heading}</div>;
        }
        /**
         * A thin line.
         * @deprecated Use a border.
         */
        export const Rule = () => <hr />;
        export const Media = (props: { kind: 'image'; alt: string } | { kind: 'video'; loop: boolean }) => <div />;
    """,
    "src/components/Plans.stories.tsx": """
        import { Media, Plans, Rule } from './Plans';

        export default { title: 'Shop/Plans', component: Plans, subcomponents: { Media, Rule } };
        /** Two plans, billed monthly. */
        export const Monthly = { args: { plans: [], columns: 2, heading: 'Plans' } };
    """,
}


def spec_with(*nodes):
    """Two pages, the first of which has fixtures and holds `nodes`, given as text."""
    tree = ",\n        ".join(nodes)
    return f"""{{
  "version": 1,
  "pages": [
    {{
      "id": "home",
      "title": "Home 🏠",
      "fixtures": {{ "offers": [{{ "name": "Basic" }}], "motto": "Hello" }},
      "tree": [
        {tree}
      ]
    }},
    {{ "id": "help", "title": "Help", "fixtures": {{ "motto": "Ask" }}, "tree": [] }}
  ]
}}
"""


def computed_main(trace):
    """A main.ts that only running it can read, and that then leaves a file at `trace`."""
    return f"""
        import {{ writeFileSync }} from 'node:fs';
        writeFileSync({json.dumps(str(trace))}, '');
        export default {{ framework: '@storybook/react-vite', stories: () => ['../src/**/*.stories.tsx'].reverse() }};
    """


def notes(*anchors, status="open"):
    common = {"status": status, "author": "Designer", "createdAt": "2027-01-02T09:00:00Z"}
    listed = [
        {"id": f"n{number}", "anchor": anchor, "text": f"Note {number}", **common}
        for number, anchor in enumerate(anchors, 1)
    ]
    return {"version": 1, "annotations": listed}
