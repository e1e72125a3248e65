"""A story together with what its component offers."""

from attrs import Factory, asdict, frozen

from storyd.analysis.evaluation.evaluate import record
from storyd.analysis.evaluation.stories import EvaluatedStory, evaluated_story, story_annotations
from storyd.analysis.evaluation.values import File
from storyd.analysis.frameworks.api import Api
from storyd.analysis.index.csf import Meta


@frozen
class ComponentStory(EvaluatedStory):
    api: Api = Factory(Api)


def with_api(story: EvaluatedStory, api: Api) -> ComponentStory:
    return ComponentStory(**asdict(story, recurse=False), api=api)


Story = ComponentStory


def csf_story(file: File, meta: Meta, local: str, api: Api) -> ComponentStory:
    return with_api(evaluated_story(local, file, record(file.at(meta.literal)), story_annotations(file, local)), api)
