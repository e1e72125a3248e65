"""A keystroke in a spec over `wise`, beside VS Code's own JSON server with the schema that storyd generates.

Both get the same incremental edits on stdio. The JSON server is asked for its diagnostics outright, which spares it the
half second that it otherwise waits after a keystroke.
"""

import itertools
import json
import subprocess

from benchmarks.harness import median_ms
from editors.programs import installed
from storyd_client.framing import Frames, frame
from support.packages import corpus
from support.project import STORYD, Project

JSON_SERVER = "share/code-server/lib/vscode/extensions/json-language-features/server/dist/node/jsonServerMain.js"
CAPABILITIES = {
    "textDocument": {
        "diagnostic": {},
        "publishDiagnostics": {"relatedInformation": True},
        "completion": {"completionItem": {"snippetSupport": True, "documentationFormat": ["markdown"]}},
    }
}
ROW = [
    {"type": "Title", "options": {"type": "title-body"}, "children": ["Your account"]},
    {"type": "Alert", "options": {"message": "Check your details", "type": "warning"}},
    {"type": "Badge", "options": {"badge": "3", "size": "sm"}, "children": ["Inbox"]},
    {"type": "Body", "options": {"as": "p"}, "children": ["Money for here, there and everywhere"]},
    {
        "type": "ProgressBar",
        "options": {"id": "steps", "title": "Set up", "progress": {"value": 2, "max": 5}, "textEnd": "2"},
    },
    {"type": "Link", "options": {"href": "page:main"}, "children": ["More"]},
    {"type": "Loader", "options": {"size": "md"}},
    {"type": "Money", "options": {"amount": 12, "currency": "EUR"}},
    {"type": "Emphasis", "options": {"text": "Done"}},
]
EDITED = {"type": "Loader", "options": {"size": "xl"}}
RUNS = {200: 40, 2000: 9}


def spec_of(count):
    """Rows of ten nodes, not counting texts. The node to edit is in the middle."""
    rows = [{"id": f"row-{number}", "type": "div", "children": list(ROW)} for number in range(count // 10)]
    rows[len(rows) // 2]["children"][6] = EDITED
    return json.dumps({"version": 1, "pages": [{"id": "main", "title": "Main", "tree": rows}]}, indent=2) + "\n"


class Server:
    def __init__(self, command, root, *, is_pulled):
        self.process = subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._frames, self._received, self._is_pulled = Frames(), [], is_pulled
        self._versions = itertools.count(1)
        self._document = {"uri": (root / "mockups/draft/spec.json").as_uri()}
        self.ask("initialize", {"processId": None, "rootUri": root.as_uri(), "capabilities": CAPABILITIES})
        self.tell("initialized", {})

    def tell(self, method, params, **more):
        self.process.stdin.write(
            frame(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode())
        )
        self.process.stdin.flush()

    def until(self, wanted):
        while True:
            while not self._received:
                chunk = self.process.stdout.read1(1 << 20)
                assert chunk, "the server ended"
                self._received += map(json.loads, self._frames.feed(chunk))
            if wanted(message := self._received.pop(0)):
                return message

    def ask(self, method, params):
        self.tell(method, params, id="ask")
        return self.until(lambda message: message.get("id") == "ask")["result"]

    def open(self, text):
        self._document["version"] = next(self._versions)
        self.tell("textDocument/didOpen", {"textDocument": self._document | {"languageId": "json", "text": text}})

    def close(self):
        self.tell("textDocument/didClose", {"textDocument": self._document})

    def replace(self, position, length, text):
        self._document["version"] = next(self._versions)
        span = {"start": position, "end": position | {"character": position["character"] + length}}
        self.tell(
            "textDocument/didChange",
            {"textDocument": self._document, "contentChanges": [{"range": span, "text": text}]},
        )

    def diagnostics(self):
        if self._is_pulled:
            return self.ask("textDocument/diagnostic", {"textDocument": self._document})["items"]
        version = self._document["version"]
        published = self.until(lambda message: (message.get("params") or {}).get("version") == version)
        return published["params"]["diagnostics"]

    def labels(self, position):
        found = self.ask("textDocument/completion", {"textDocument": self._document, "position": position})
        return {item["label"].strip('"') for item in found["items"]}


def position_in(text, offset):
    return {"line": text.count("\n", 0, offset), "character": offset - text.rfind("\n", 0, offset) - 1}


def measure(server, count):
    text = spec_of(count)
    value = text.index('"xl"') + 1
    at_value = position_in(text, value)
    at_key, at_type = (position_in(text, text.rindex(word, 0, value)) for word in ("size", "Loader"))
    server.open(text)
    clean = len(server.diagnostics())
    letters = itertools.cycle("qx")

    def diagnose():
        letter = next(letters)
        server.replace(at_value, 1, letter)
        assert (len(server.diagnostics()) > clean) == (letter == "q")

    def complete(position, letter, wanted):
        server.replace(position, 1, letter)
        assert wanted in server.labels(position)

    def settle():
        """Neither server starts a timed keystroke while it is still busy with the last."""
        server.replace(at_value, 1, "x")
        server.diagnostics()

    actions = {
        "diagnostics": (diagnose, lambda: None),
        "completion of a value": (lambda: complete(at_value, "x", "md"), settle),
        "completion of an option": (lambda: complete(at_key, "s", "displayInstantly"), settle),
        "completion of a type": (lambda: complete(at_type, "L", "Loader"), settle),
    }
    times = {}
    for name, (action, before) in actions.items():
        median_ms(action, 4, before)
        times[name] = median_ms(action, RUNS[count], before)
    server.close()
    return times


def run(table, scratch):
    project = Project(corpus() / "wise").copy_to(scratch / "wise")
    (project / "mockups/draft").mkdir(parents=True)
    servers = []
    try:
        schema = project.json("schema")
        servers.append(Server([STORYD, "lsp"], project.root, is_pulled=False))
        servers.append(Server([installed("bin/node"), installed(JSON_SERVER), "--stdio"], project.root, is_pulled=True))
        settings = {"json": {"validate": {"enable": True}, "schemas": [{"fileMatch": ["spec.json"], "schema": schema}]}}
        servers[1].tell("workspace/didChangeConfiguration", {"settings": settings})
        for count in RUNS:
            ours, theirs = (measure(server, count) for server in servers)
            for name in ours:
                table.add(f"Keystroke to {name}, {count:,} nodes; VS Code's JSON server", ours[name], theirs[name], 2)
    finally:
        for server in servers:
            server.process.kill()
            server.process.wait()
        project.stop()
