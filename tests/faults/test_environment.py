"""The project's code sees only the variables that docs/security.md lists."""

import contextlib
import json
import os

import pytest

from storyd.workspace.caller import Caller
from storyd.workspace.environment import client_environment, server_environment
from storyd.workspace.variables import project_variables
from storyd.workspace.workspace import Workspace
from support.project import Project

ALWAYS = {"VITE_X", "STORYBOOK_X", "HOME", "DISPLAY", "MISE_DATA_DIR", "ASKED_FOR"}
SECRETS = ["AWS_KEY", "NPM_TOKEN", "MISE_GITHUB_TOKEN", "NVM_AUTH_HEADER"]
GIVEN = dict.fromkeys([*ALWAYS, *SECRETS, "APP_NAME", "APPLE_ID", "WEB_NAME", "API_URL"], "1")

CASES = {
    "a prefix in a comment of .env": ({".env.example": "# Never put AWS_* keys in this file"}, []),
    "a name in a comment of .env": ({".env": "# AWS_KEY=1\nA=1 # not $NPM_TOKEN"}, []),
    "a prefix in a value of .env": ({".env": "NOTE=AWS_ or NPM_TOKEN"}, []),
    "comments in a config": ({"vite.config.ts": "// AWS_ process.env.NPM_TOKEN\n/* envPrefix: 'APP_' */"}, []),
    "a prefix that is no envPrefix": ({"vite.config.ts": "export default { hide: 'AWS_', AWS_: 'NPM_TOKEN is' };"}, []),
    "the project's source": ({"src/app.ts": "process.env.AWS_KEY"}, []),
    "an empty envPrefix": ({"vite.config.ts": "export default { envPrefix: '' };"}, []),
    "an envPrefix": ({"vite.config.ts": "export default { envPrefix: 'APP_' };"}, ["APP_NAME"]),
    "a list of prefixes from another file": (
        {
            "vite.config.ts": "import { prefixes } from './build/env'; export default { envPrefix: prefixes };",
            "build/env.ts": "export const prefixes = ['APP_', 'WEB'];",
        },
        ["APP_NAME", "WEB_NAME"],
    ),
    "an envPrefix in viteFinal": (
        {".storybook/main.ts": "export default { viteFinal: (config) => ({ ...config, envPrefix: ['APP_'] }) };"},
        ["APP_NAME"],
    ),
    "a destructured variable": ({"vite.config.ts": "const { API_URL } = process.env;"}, ["API_URL"]),
    "a variable by its key": ({".storybook/preview.ts": "process.env['API_URL'];"}, ["API_URL"]),
    "a variable in an imported file": (
        {"vite.config.ts": "import './shared';", "shared.ts": "process.env.API_URL;"},
        ["API_URL"],
    ),
    "what .env sets or expands": ({".env.local": "export APP_NAME=a\r\nKEY='#${API_URL}'"}, ["APP_NAME", "API_URL"]),
}


@pytest.mark.parametrize(("files", "passed"), CASES.values(), ids=CASES)
def test_a_server_gets_only_what_the_project_asks_for(tmp_path, files, passed):
    Project(tmp_path).write({".storybook/main.ts": "export default {};"} | files)
    token = client_environment.set(GIVEN | {"STORYD_PASS_ENV": "ASKED_FOR,UNSET,AWS_"})
    with contextlib.closing(Workspace(str(tmp_path), watch=False)) as workspace:
        try:
            seen = server_environment() | workspace.read(project_variables, Caller())
        finally:
            client_environment.reset(token)
    assert seen.keys() & GIVEN.keys() == {*ALWAYS, *passed}


def test_safe_mode_starts_storybook_with_only_those(make_project):
    project = make_project(
        {
            "storyd.json": {"access": "safe"},
            ".storybook/main.js": "export default { stories: ['../src/*.stories.js'] };",
            "vite.config.js": "export default { envPrefix: 'APP_' };",
            ".env.example": "# Never put AWS_* keys, such as AWS_KEY, in this file",
            "src/A.stories.js": "export default { title: 'A' }; export const S = {};",
            "node_modules/.bin/storybook": """
                #!/usr/bin/env node
                console.log('Saw', JSON.stringify(Object.keys(process.env).filter((name) => /^(APP|AWS)_/.test(name))));
            """,
        }
    )
    (project / "node_modules/.bin/storybook").chmod(0o755)
    result = project.run("stories", "preview", "a--s", env=os.environ | {"AWS_KEY": "1", "APP_NAME": "1"})
    assert f"Saw {json.dumps(['APP_NAME'])}" in result.stdout + result.stderr
