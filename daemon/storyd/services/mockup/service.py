"""Mockup specs: watched, held in memory, and checked against the project's components."""

import os
import re
from collections.abc import Iterator
from typing import Any

from storyd.analysis.diagnostics import Diagnostic, SourceError
from storyd.analysis.json_text import Locator, parse_json
from storyd.analysis.spec.check import Block, Blocks, Prop, check_spec
from storyd.services.docs.catalog import is_react, storied_components
from storyd.services.docs.declaration import declaration
from storyd.services.docs.react import component_props
from storyd.services.docs.storyless import storyless_components
from storyd.services.service import Service
from storyd.workspace import disk
from storyd.workspace.compiler.probe import Target
from storyd.workspace.settings import settings
from storyd.workspace.snapshot import Snapshot, query

SPEC_FILE = "spec.json"

_CHECKABLE = re.compile(r'".*"|-?[\d.]+|string|number|boolean|true|false|null')


def mockups_dir(snapshot: Snapshot) -> str:
    return disk.resolved(snapshot.root, settings(snapshot).mockups_dir)


@query
def spec_paths(snapshot: Snapshot) -> tuple[str, ...]:
    folder = mockups_dir(snapshot)
    paths = (f"{folder}/{name}/{SPEC_FILE}" for name in disk.listing(snapshot, folder).folders)
    return tuple(path for path in paths if disk.is_file(snapshot, path))


@query
def _targets(snapshot: Snapshot) -> dict[str, dict[Target, str]]:
    """What each usable `type` may mean, with an id for each meaning."""
    found: dict[str, dict[Target, str]] = {}
    for component in storied_components(snapshot):
        named = [(part.name, part.target) for part in component.subcomponents]
        if (target := component.target) is not None:
            named += [(component.name, target), (component.id, target)]
            for member in declaration(snapshot, target).members:
                named.append(
                    (f"{component.name}.{member}", Target(target.file, target.specifier, (*target.names, member)))
                )
        for name, meant in named:
            found.setdefault(name, {}).setdefault(meant, component.id)
    return found


@query
def _blocks(snapshot: Snapshot, name: str) -> dict[str, Block]:
    meanings = _targets(snapshot).get(name)
    if meanings is None and name[:1].isupper():
        meanings = {
            item.target: item.id for item in storyless_components(snapshot) if item.name == name and item.target
        }
    return {id: _block(snapshot, target) for target, id in (meanings or {}).items()}


def _block(snapshot: Snapshot, target: Target) -> Block:
    if not is_react(snapshot):
        return Block(gap="Mockups are drawn with React components only.")
    found = component_props(snapshot, target)
    props = dict.fromkeys(found.inherited, Prop())
    for name, prop in (found.meta or {"props": {}})["props"].items():
        members = [item["value"] for item in prop["type"].get("value", ())] or prop["type"]["name"].split(" | ")
        accepts = frozenset(members) if all(map(_CHECKABLE.fullmatch, members)) else None
        # JSON cannot hold a callback, so a spec need not give one.
        props[name] = Prop(prop["required"] and not prop["type"]["name"].startswith("("), accepts)
    return Block(props, None if found.is_complete else found.problems[0])


def _check(snapshot: Snapshot, path: str, text: str) -> tuple[Diagnostic, ...]:
    try:
        spec = parse_json(text)
    except SourceError as error:
        return (error.diagnostic(path),)
    issues = list(check_spec(spec, Blocks(lambda name: _blocks(snapshot, name), lambda: list(_targets(snapshot)))))
    if not issues:
        return ()
    locator = Locator(text)
    return tuple(
        Diagnostic(path, locator.span(issue.path, key=issue.on_key), issue.code, issue.message, issue.severity)
        for issue in issues
    )


@query
def _saved_diagnostics(snapshot: Snapshot, path: str) -> tuple[Diagnostic, ...]:
    try:
        text = disk.read_text(snapshot, path, strict=True)
    except SourceError as error:
        return (error.diagnostic(path),)
    return () if text is None else _check(snapshot, path, text)


class MockupService(Service):
    id = "mockup"

    def is_spec(self, snapshot: Snapshot, path: str) -> bool:
        home = os.path.dirname(os.path.dirname(path))
        return os.path.basename(path) == SPEC_FILE and home == disk.real_path(snapshot, mockups_dir(snapshot))

    def check_text(self, snapshot: Snapshot, path: str, text: str) -> tuple[Diagnostic, ...]:
        """For an editor's unsaved text, which no other client sees."""
        return _check(snapshot, path, text)

    def state(self, snapshot: Snapshot) -> object:
        return [
            (path, disk.bytes_or_empty(snapshot, path), _saved_diagnostics(snapshot, path))
            for path in spec_paths(snapshot)
        ]

    def diagnostics(self, snapshot: Snapshot) -> Iterator[Diagnostic]:
        return (item for path in spec_paths(snapshot) for item in _saved_diagnostics(snapshot, path))

    def status(self, snapshot: Snapshot) -> dict[str, Any]:
        return {"mockups": len(spec_paths(snapshot))}
