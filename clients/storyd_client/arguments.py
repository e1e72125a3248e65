"""The flags that every command takes. All other words are for the daemon to read."""

from storyd_shared import filepath
from storyd_shared.errors import StorydError
from storyd_shared.usage import GLOBAL_SWITCHES, GLOBAL_VALUED_FLAGS


class Arguments:
    def __init__(self, given: list[str]) -> None:
        self.words: list[str] = []
        self.values: dict[str, str] = {}
        self.switches: set[str] = set()
        # Kept for the caller to raise, which can then say in the usage record what was typed.
        self.mistake: StorydError | None = None
        pending = given[::-1]
        while pending:
            word = pending.pop()
            flag, equals, inline = word.partition("=")
            if word == "--":
                self.words += [word, *reversed(pending)]
                break
            if word in GLOBAL_SWITCHES:
                self.switches.add(GLOBAL_SWITCHES[word])
            elif flag not in GLOBAL_VALUED_FLAGS:
                self.words.append(word)
            elif equals or (pending and not pending[-1].startswith("--")):
                self.values[GLOBAL_VALUED_FLAGS[flag]] = inline if equals else pending.pop()
            else:
                self.mistake = StorydError("usage", f"{flag} needs a value.")
        if {"attach", "no-attach"} <= self.switches:
            self.mistake = StorydError("usage", "Give either --attach or --no-attach, not both.")

    @property
    def asks_for_version(self) -> bool:
        """Beside a tool's name, `--version` is that tool's input, as in `mockup restore NAME --version 1`."""
        others = [word for word in self.words if word not in ("--version", "tools")]
        return "--version" in self.words and len(others) <= 1

    @property
    def mode(self) -> str:
        return "attached" if "attach" in self.switches else "local" if "no-attach" in self.switches else "auto"

    @property
    def cwd(self) -> str:
        try:
            return filepath.abspath(self.values.get("cwd", "."))
        except FileNotFoundError:
            raise StorydError("project-missing", "The current folder no longer exists.") from None

    def take(self, flag: str) -> bool:
        """Removes a switch from the words, and says if it was there."""
        count = len(self.words)
        self.words = [word for word in self.words if word != flag]
        return len(self.words) != count

    def take_value(self, flag: str) -> str | None:
        for index, word in enumerate(self.words):
            if word.startswith(f"{flag}="):
                return self.words.pop(index).partition("=")[2]
            if word == flag:
                if index + 1 == len(self.words):
                    raise StorydError("usage", f"{flag} needs a value.")
                del self.words[index]
                return self.words.pop(index)
        return None

    def expect_nothing_more(self) -> None:
        if len(self.words) > 1:
            command = f"storyd {self.words[0]}"
            raise StorydError("usage", f'`{command}` did not expect "{self.words[1]}". See `{command} --help`.')
