"""Reads the table of packages that Yarn writes into `.pnp.cjs` or `.pnp.data.json`, without running it."""

import posixpath
import re
from typing import NamedTuple

import orjson
from attrs import frozen

_INLINE_STATE = re.compile(rb"""'(\{\\\s+"__info".*?\n *\})'""", re.S)
_ESCAPE = re.compile(rb"\\(?:\r?\n|(.))")
# A package has one such path for each set of peers. The number says how many folders to go up.
_VIRTUAL = re.compile(r"(?:__virtual__|\$\$virtual)/[^/]+/(\d{1,3})/")
_PACKAGE_NAME = re.compile(r"(?:@[\w.~-]+/)?(?!\.)[\w.~-]+")


class Locator(NamedTuple):
    name: str
    reference: str


@frozen
class PnpPackage:
    """`location` is relative to the install's folder. An own package is a workspace or a link, and not a copy."""

    location: str
    is_own: bool
    dependencies: dict[str, Locator]


@frozen
class PnpState:
    """`fallbacks` are what a package gets if it imports something that it does not declare."""

    packages: dict[Locator, PnpPackage]
    fallbacks: dict[str, Locator]


def inline_state(loader: bytes) -> bytes | None:
    """The JSON in a `.pnp.cjs`, unless Yarn was told to keep it apart."""
    found = _INLINE_STATE.search(loader)
    return _ESCAPE.sub(lambda escape: escape[1] or b"", found[1]) if found else None


def read_state(text: bytes) -> PnpState:
    """Raises a ValueError, a LookupError or a TypeError if the table has another shape."""
    data = orjson.loads(text)
    packages: dict[Locator, PnpPackage] = {}
    fallbacks = _dependencies(data.get("fallbackPool", []))
    for name, versions in data["packageRegistryData"]:
        for reference, details in versions:
            dependencies = _dependencies(details["packageDependencies"])
            if name is None:
                fallbacks |= dependencies
            elif _PACKAGE_NAME.fullmatch(name):
                location = _VIRTUAL.sub(lambda found: "../" * int(found[1]), details["packageLocation"])
                is_own = details["linkType"] == "SOFT" and "/node_modules/" not in location
                packages[Locator(name, reference)] = PnpPackage(posixpath.normpath(location), is_own, dependencies)
    return PnpState(packages, fallbacks)


def _dependencies(rows: list[tuple[str, str | list[str] | None]]) -> dict[str, Locator]:
    """A reference is missing for a peer that nobody provides, and is a pair for a package under another name."""
    found = {}
    for name, reference in rows:
        if reference is not None and _PACKAGE_NAME.fullmatch(name):
            found[name] = Locator(name, reference) if isinstance(reference, str) else Locator(*reference)
    return found
