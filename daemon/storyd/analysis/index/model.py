"""What story files declare, and the index entries made from that."""

from typing import Any, Literal

from attrs import field, frozen

from storyd.analysis.diagnostics import Diagnostic, Span


@frozen
class Story:
    export_name: str
    span: Span
    name: str | None = None
    tags: tuple[str, ...] = ()
    id: str | None = None
    tests: tuple["Story", ...] = ()


@frozen
class StoryFile:
    """One story file, whatever its format. `meta_tags` is None if the format folds them into each story."""

    stories: tuple[Story, ...] = ()
    title: str | None = None
    meta_id: str | None = None
    meta_tags: tuple[str, ...] | None = None
    component_specifier: str | None = None
    import_path: str | None = None
    diagnostics: tuple[Diagnostic, ...] = ()


@frozen
class MdxFile:
    span: Span = field(factory=Span)
    title: str | None = None
    name: str | None = None
    id: str | None = None
    summary: str | None = None
    of: str | None = None
    tags: tuple[str, ...] = ()
    is_template: bool = False
    imports: tuple[str, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()


@frozen
class Entry:
    """One row of index.json, and where it is declared."""

    type: Literal["story", "docs"]
    id: str
    title: str
    name: str
    import_path: str
    tags: tuple[str, ...]
    path: str
    span: Span
    export_name: str | None = None
    component_path: str | None = None
    parent: "Entry | None" = None
    stories_imports: tuple[str, ...] = ()

    @property
    def is_story(self) -> bool:
        """True for a story, but not for one of its tests."""
        return self.type == "story" and self.parent is None

    @property
    def is_mdx(self) -> bool:
        return self.type == "docs" and not {"attached-mdx", "unattached-mdx"}.isdisjoint(self.tags)

    def as_json(self) -> dict[str, Any]:
        names = {"id": self.id, "name": self.name, "title": self.title, "importPath": self.import_path}
        if self.type == "docs":
            return {"type": "docs", **names, "storiesImports": list(self.stories_imports), "tags": list(self.tags)}
        row = {"type": "story", "subtype": "test" if self.parent else "story", **names, "tags": list(self.tags)}
        optional = {
            "componentPath": self.component_path,
            "exportName": self.export_name,
            "parent": self.parent and self.parent.id,
            "parentName": self.parent and self.parent.name,
        }
        return row | {key: value for key, value in optional.items() if value}
