"""Real libraries in other frameworks than React. By default two small ones; with STORYD_FULL=1, all of them."""

import pytest

from support.accuracy import shown_components
from support.framework_corpus import (
    LIBRARIES,
    agreement,
    broken_examples,
    example_share,
    library,
    props_of,
    reference_props,
)
from support.packages import FULL


@pytest.mark.parametrize("name", LIBRARIES if FULL else ["gitlab-ui", "ons-svelte"])
def test_props_agree_with_the_frameworks_own_tooling_and_examples_compile(name, tmp_path):
    project = library(name, tmp_path)
    try:
        components = shown_components(project)
    finally:
        project.stop()
    truth = reference_props(LIBRARIES[name][1], project, components, tmp_path)
    score = agreement(truth, {component["id"]: props_of(component) for component in components})
    assert score.expected > 300
    assert score.share >= 0.998, (score.missing, score.wrong)
    share, count = example_share(components)
    assert share >= 0.98
    # A few of the stories themselves read a name that they never define.
    broken = broken_examples(project, components, tmp_path)
    assert len(broken) <= count / 100, broken
