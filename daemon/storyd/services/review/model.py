"""A review, as it is given and as it is stored."""

from typing import Any, Literal

from attrs import Factory, asdict, frozen, has

from storyd.analysis.schema import camel_case, param


@frozen
class Collection:
    title: str = param("A few words.")
    rationale: str = param("What to look for in these stories.")
    story_ids: list[str] = param("Ids that a tool gave you.")


@frozen
class ReviewInput:
    title: str = param("What is under review.")
    description: str = param("What changed, and why. **Bold**, _italic_ and `code` are shown as such.")
    collections: list[Collection] = param("Groups of stories, the most relevant first.")
    changed_files: list[str] = param("The files that you changed, or [].")


@frozen
class Comment:
    text: str = param("What the person wrote.")
    created_at: str = param("When.")


@frozen
class Feedback:
    approved_code: str | None = param("If the person approved the story, a digest of its code then.", default=None)
    comments: list[Comment] = param("Oldest first.", default=Factory(list))


@frozen
class Review:
    id: str = param("Random.")
    content: ReviewInput = param("As it was given.")
    created: float = param("In seconds since 1970, by the service's clock.")
    digests: dict[str, str | None] = param("Of each file that reaches its stories, by its path from the root.")
    feedback: dict[str, Feedback] = param("By story id.", default=Factory(dict))

    @property
    def story_ids(self) -> list[str]:
        return story_ids(self.content)


@frozen
class Stored:
    version: Literal[1] = param("The format's version.")
    current: Review | None = param("The review on show.", default=None)
    pending: Review | None = param("A newer one, until a person accepts it.", default=None)


def story_ids(content: ReviewInput) -> list[str]:
    return list(dict.fromkeys(id for collection in content.collections for id in collection.story_ids))


def as_json(value: Any) -> Any:
    if has(type(value)):
        return {camel_case(key): as_json(item) for key, item in asdict(value, recurse=False).items()}
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    return list(map(as_json, value)) if isinstance(value, list) else value
