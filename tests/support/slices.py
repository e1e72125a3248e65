"""The long suites, of which a default run takes a seeded slice. With STORYD_FULL=1 all of them run."""

import hashlib

# The start of a test's id below tests/, and how many of the tests that it matches run by default. The first match counts.
SLICES = {
    "agents/test_official_clients.py::test_the_typescript_clients_work": 2,
    "agents/test_official_clients.py::test_every_conformance_scenario": 1,
    "changes/test_ci_guide.py::test_the_workflow_reports": 0,
    "changes/test_run.py::test_every_story_runs": 1,
    "changes/test_run.py::test_a_warm_runner_sees_each_edit": 1,
    "changes/test_run.py": 6,
    "daemon/test_freshness.py::test_after_random_edits": 1,
    "daemon/test_freshness.py::test_types_that_appear": 6,
    "diff/test_hard_cases.py": 0,
    "diff/test_real_projects.py": 0,
    "diff/test_setups.py": 0,
    "docs/test_framework_corpus.py": 1,
    "docs/test_icons.py::test_a_delete_icon": 2,
    "docs/test_library_apps.py::test_props_agree": 1,
    "editors/test_vscode.py::test_a_mistake_is_marked": 1,
    "editors/test_vscode.py": 0,
    "faults/test_children.py": 4,
    "faults/test_crowd.py": 3,
    "faults/test_daemon.py": 10,
    "faults/test_drafts_and_pictures.py::test_drawing": 0,
    "faults/test_disk.py": 14,
    "faults/test_layouts.py::test_the_whole_job": 1,
    "platforms/test_angular_builder.py::test_the_builder": 0,
    "platforms/test_managers.py::test_a_monorepo_gives_the_same_answers_with_each_manager[yarn]": 1,
    "platforms/test_managers.py": 3,
    "test_corpus.py::test_storybooks_manifests": 0,
    "viewer/test_review_page.py::test_cards_show": 1,
    "viewer/test_review_page.py::test_a_failed": 1,
    "viewer/test_review_page.py::test_the_keys": 1,
    "viewer/test_review_page.py": 0,
    "viewer/test_versions.py::test_factories": 0,
}


def left_out(test_ids):
    """The ids that a default run leaves out."""
    groups = {}
    for test_id in test_ids:
        if start := next((start for start in SLICES if test_id.startswith(f"tests/{start}")), None):
            groups.setdefault(start, []).append(test_id)
    shuffled = {start: sorted(ids, key=_seeded_rank) for start, ids in groups.items()}
    return {test_id for start, ids in shuffled.items() for test_id in ids[SLICES[start] :]}


def _seeded_rank(test_id):
    return hashlib.sha256(test_id.encode()).digest()
