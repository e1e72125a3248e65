"""Small specs, and the mockup tools through the CLI and through MCP."""

import contextlib
import json

from storyd.adapters.flags import kebab_case
from support.wire import McpPipe

NODE = "/pages/0/tree/0"
DOORS = ("cli", "mcp")


def node(type_, *children, id=None, slot=None, **options):
    named = {"story" if "--" in type_ else "type": type_}
    optional = {"id": id, "slot": slot, "options": options, "children": list(children)}
    return named | {key: value for key, value in optional.items() if value}


def page(*tree, id="main", **more):
    return {"id": id, "title": id.title(), "tree": list(tree), **more}


def spec(*tree, **more):
    return {"version": 1, "pages": [page(*tree, **more)]}


def note(id, block=None, **more):
    anchor = {"block": block} if block else {"page": "main"}
    return {
        "id": id,
        "anchor": anchor,
        "text": f"Note {id}",
        "status": "open",
        "createdAt": "2027-01-02T09:00:00Z",
    } | more


def notes(*items, **more):
    return {"version": 1, "annotations": list(items), **more}


def codes(issues):
    return [(issue["code"], issue["path"]) for issue in issues]


class ToolError(Exception):
    def __init__(self, error):
        super().__init__(f"[{error['code']}] {error['message']}")


class Door:
    """Calls a mockup tool, and checks on every call what its interface promises of `ok` and of errors."""

    def __init__(self, project, pipe=None):
        self.project = project
        self._pipe = pipe

    def __call__(self, tool, **arguments):
        data = self._over_mcp(tool, arguments) if self._pipe else self._on_command_line(tool, arguments)
        if "error" in data:
            raise ToolError(data["error"])
        return data

    def write(self, content, mockup="draft", **more):
        return self("write-spec", mockup=mockup, spec=content, **more)

    def patch(self, *operations, mockup="draft", **more):
        return self("patch-spec", mockup=mockup, patch=list(operations), **more)

    def _over_mcp(self, tool, arguments):
        name = f"mockup_{tool}".replace("-", "_")
        result = self._pipe.ask("tools/call", {"name": name, "arguments": arguments})["result"]
        data = json.loads(result["content"][0]["text"])
        # A long catalog is sent only once.
        assert result.get("structuredContent", data if tool == "blocks" else None) == data
        assert result.get("isError", False) == ("error" in data)
        return data

    def _on_command_line(self, tool, arguments):
        flags = []
        for key, value in arguments.items():
            text = value if isinstance(value, str) else json.dumps(value)
            if len(text) > 50_000:
                self.project.write({"input.json": text.encode()})
                text = "@input.json"
            flags.append(f"--{kebab_case(key)}={text}")
        result = self.project.run("mockup", tool, *flags, "--json")
        data = json.loads(result.stdout)
        has_failed = "error" in data or data.get("ok") is False or any("error" in row for row in data.get("blocks", ()))
        assert result.returncode == has_failed
        return data


@contextlib.contextmanager
def door_to(project, kind):
    with McpPipe(project) if kind == "mcp" else contextlib.nullcontext() as pipe:
        yield Door(project, pipe)
