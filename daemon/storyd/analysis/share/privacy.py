"""Takes out of a built text what belongs to the machine that built it."""

import json
import re
from collections.abc import Iterable, Mapping

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASS|CREDENTIAL|PRIVATE|AUTH|DSN|SALT|SESSION|COOKIE|WEBHOOK", re.I)
_URL_WITH_PASSWORD = re.compile(r"://[^/\s]*:[^/\s]*@")
# A short word, such as "password", is also in much code that has nothing to do with the variable.
_LIKE_A_SECRET = re.compile(r"(?=.*[\d_-]).{8,}|.{16,}", re.S)
_SOURCE_MAP = re.compile(r"^//[#@] sourceMappingURL=.*$|/\*[#@] sourceMappingURL=[^*`'\"]*\*/\s*\Z", re.M)


def _spellings(text: str) -> set[str]:
    return {text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]}


class Scrubber:
    """`variables` are names with their values. Those whose values had to be taken out are `found`."""

    def __init__(self, variables: Iterable[tuple[str, str]], folders: Iterable[str]) -> None:
        self.found: set[str] = set()
        self._secrets: Mapping[str, str] = {
            spelling: name
            for name, value in variables
            if (_SECRET_NAME.search(name) or _URL_WITH_PASSWORD.search(value)) and _LIKE_A_SECRET.fullmatch(value)
            for spelling in _spellings(value)
        }
        # A folder such as /app could as well be a route.
        deep = [folder for folder in folders if folder.count("/") > 1]
        written = {text for folder in deep for form in (folder, folder.replace("/", "\\")) for text in _spellings(form)}
        self._folders = sorted(written, key=len, reverse=True)

    def scrubbed(self, text: str) -> str:
        for secret in sorted(self._secrets, key=len, reverse=True):
            if secret in text:
                self.found.add(self._secrets[secret])
                text = text.replace(secret, "")
        for folder in self._folders:
            if folder in text:
                text = re.sub(rf"{re.escape(folder)}(?![\w-])", ".", text)
        return _SOURCE_MAP.sub("", text) if "sourceMappingURL" in text else text
