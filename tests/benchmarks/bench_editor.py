"""A keystroke in a spec over `wise`, beside VS Code's own JSON server with the schema that storyd generates.

Both get the same incremental edits on stdio. The JSON server is asked for its diagnostics outright, which spares it the
half second that it otherwise waits after a keystroke.
"""

import itertools
import json
import subprocess
import threading
from functools import partial

from benchmarks.harness import median_ms
from benchmarks.subjects import WISE, WISE_X10, opened
from editors.programs import installed
from storyd_shared.framing import Frames, frame
from support.project import STORYD

JSON_SERVER = "share/code-server/lib/vscode/extensions/json-language-features/server/dist/node/jsonServerMain.js"
CAPABILITIES = {
    "textDocument": {
        "diagnostic": {},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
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
# With 2,000 nodes, the JSON server overflows its stack when it completes.
RUNS = {200: 40, 1000: 5}


def spec_of(count):
    """Rows of ten nodes, not counting texts. The node to edit is in the middle."""
    rows = [{"id": f"row-{number}", "type": "div", "children": list(ROW)} for number in range(count // 10)]
    rows[len(rows) // 2]["children"][6] = EDITED
    return json.dumps({"version": 1, "pages": [{"id": "main", "title": "Main", "tree": rows}]}, indent=2) + "\n"


class Server:
    def __init__(self, command, root, *, is_pulled=False, has_side_bar=False):
        self.process = subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._frames, self._received, self._is_pulled = Frames(), [], is_pulled
        self._versions = itertools.count(1)
        self._document = {"uri": (root / "mockups/draft/spec.json").as_uri()}
        editor = {"capabilities": CAPABILITIES, "initializationOptions": {"overview": has_side_bar}}
        self.ask("initialize", {"processId": None, "rootUri": root.as_uri(), **editor})
        self.tell("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def read_in_background(self):
        """For a server that is asked nothing more, but must not be kept from writing."""
        threading.Thread(target=self.process.stdout.read, daemon=True).start()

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

    def ask_of_spec(self, method, **params):
        return self.ask(f"textDocument/{method}", {"textDocument": self._document, **params})

    def labels(self, position):
        found = self.ask_of_spec("completion", position=position)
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
        median_ms(action, 4 if count == 200 else 1, before)
        times[name] = median_ms(action, RUNS[count], before)
    server.close()
    return times


def requests(server, text):
    """Each feature that is asked for outright. The first two are all that the JSON server has too."""
    at_type, at_id = (position_in(text, text.index(word)) for word in ("Badge", "row-1"))
    start = {"line": 0, "character": 0}
    whole = {"start": start, "end": position_in(text, len(text))}
    asked = {
        "Hover": ("hover", {"position": position_in(text, text.index("message"))}),
        "Outline": ("documentSymbol", {}),
        "Go to definition": ("definition", {"position": at_type}),
        "References": ("references", {"position": at_id, "context": {"includeDeclaration": True}}),
        "Rename": ("rename", {"position": at_id, "newName": "renamed"}),
        "Quick fixes": ("codeAction", {"range": whole, "context": {"diagnostics": []}}),
        "Inlay hints": ("inlayHint", {"range": whole}),
    }
    return {name: partial(server.ask_of_spec, method, **params) for name, (method, params) in asked.items()}


def project_requests(server, subject, project):
    component = {"textDocument": {"uri": (project / subject.comment.path).as_uri()}}
    return {
        "Code lenses": partial(server.ask, "textDocument/codeLens", component),
        "Workspace symbols": partial(server.ask, "workspace/symbol", {"query": "Avatar"}),
        "Side bar": partial(server.ask, "storyd/overview", {}),
    }


def warm_ms(ask):
    assert ask() is not None
    return median_ms(ask, 7)


def beside_json_server(table, project, ours):
    command = [installed("bin/node"), installed(JSON_SERVER), "--stdio"]
    schemas = [{"fileMatch": ["spec.json"], "schema": project.json("schema")}]
    with Server(command, project.root, is_pulled=True) as theirs:
        settings = {"json": {"validate": {"enable": True}, "schemas": schemas}}
        theirs.tell("workspace/didChangeConfiguration", {"settings": settings})
        for count in RUNS:
            our_times, their_times = measure(ours, count), measure(theirs, count)
            for name in our_times:
                table.add(f"Keystroke to {name}, {count:,} nodes", our_times[name], their_times[name], 2)
        text = spec_of(200)
        ours.open(text)
        theirs.open(text)
        ours.diagnostics()
        shared = dict(list(requests(theirs, text).items())[:2])
        for name, ask in requests(ours, text).items():
            table.add(f"{name}, 200 nodes", warm_ms(ask), warm_ms(shared[name]) if name in shared else None)


def run(table, scratch):
    times = {}
    for subject in (WISE, WISE_X10):
        with opened(subject, scratch) as project, Server([STORYD, "lsp"], project.root) as ours:
            (project / "mockups/draft").mkdir(parents=True)
            if subject is WISE:
                with table.attempt("Specs"):
                    beside_json_server(table, project, ours)
            times[subject] = {name: warm_ms(ask) for name, ask in project_requests(ours, subject, project).items()}
    for name in times[WISE]:
        table.add_growth(name, times[WISE][name], times[WISE_X10][name])
