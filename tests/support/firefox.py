"""Debian's Firefox, driven over WebDriver BiDi. Playwright needs a build of its own."""

import contextlib
import itertools
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import websockets.sync.client

from support.programs import install_from_debian

# With no name lookups, only this machine can be reached.
_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "app.update.enabled": False,
    "toolkit.telemetry.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
}
_KEYS = {"Tab": "\ue004", "Enter": "\ue006", "Control": "\ue009", "Alt": "\ue00a", "ArrowUp": "\ue013"}
_KEYS |= {"ArrowDown": "\ue015", "Delete": "\ue017"}
# Gives the value of an expression once it has one. `$` finds the innermost element that matches and holds a text.
_UNTIL = """new Promise((resolve, reject) => {
    const $ = (selector, text = "") => [...document.querySelectorAll(selector)].findLast((item) => item.textContent.includes(text));
    setTimeout(() => reject(new Error(`It never came true: ${document.body.innerText}`)), 120000);
    const look = () => { const found = (%s); if (found) resolve(found); else requestAnimationFrame(look); };
    look();
})"""


class Firefox:
    def __init__(self, socket):
        self._socket, self._numbers = socket, itertools.count()
        self.ask("session.new", capabilities={})
        self.top = self.ask("browsingContext.create", type="tab")["context"]

    def ask(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        reply = next(reply for reply in map(json.loads, self._socket) if reply.get("id") == number)
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url, width, height):
        self.ask("browsingContext.setViewport", context=self.top, viewport={"width": width, "height": height})
        self.ask("browsingContext.navigate", context=self.top, url=url, wait="complete")

    def frame(self):
        """The first frame, once it has drawn."""
        self.until("$('.stage .screen .cover:empty')")
        return self.ask("browsingContext.getTree", root=self.top)["contexts"][0]["children"][0]["context"]

    def until(self, expression, context=None):
        target = {"context": context or self.top}
        answer = self.ask("script.evaluate", expression=_UNTIL % expression, target=target, awaitPromise=True)
        assert answer["type"] == "success", (expression, answer["exceptionDetails"]["text"])
        return answer["result"]

    def click(self, selector, text="", context=None):
        found = self.until(f"$({selector!r}, {text!r})", context)
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": {"type": "element", "element": found}}
        actions = [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self._perform({"type": "pointer", "id": "mouse", "actions": actions}, context)

    def press(self, *chords):
        """Each is a character or a key's name, after any that are held, as in "Control+z"."""
        actions = []
        for chord in chords:
            keys = [_KEYS.get(key, key) for key in chord.split("+")]
            actions += [{"type": "keyDown", "value": key} for key in keys]
            actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self._perform({"type": "key", "id": "keyboard", "actions": actions})

    def _perform(self, source, context=None):
        self.ask("input.performActions", context=context or self.top, actions=[source])


@contextlib.contextmanager
def firefox():
    if not shutil.which("firefox-esr"):
        install_from_debian("firefox-esr")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in _PREFERENCES.items())
        Path(profile, "user.js").write_text("".join(lines))
        command = ["firefox-esr", "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
            try:
                address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
                with websockets.sync.client.connect(f"{address}/session", proxy=None, max_size=None) as socket:
                    yield Firefox(socket)
            finally:
                process.terminate()
