"""A story together with what its component offers."""

from attrs import Factory, asdict, frozen

from storyd.analysis.evaluation.stories import EvaluatedStory
from storyd.analysis.frameworks.api import Api


@frozen
class ComponentStory(EvaluatedStory):
    api: Api = Factory(Api)


def with_api(story: EvaluatedStory, api: Api) -> ComponentStory:
    return ComponentStory(**asdict(story, recurse=False), api=api)
