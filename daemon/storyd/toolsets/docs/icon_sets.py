"""What an answer says of the icon sets as a whole."""

from storyd.analysis.components.to_json import JsonObject
from storyd.analysis.icons.model import IconSet
from storyd.analysis.wording import first_few
from storyd.services.docs.icons.catalog import icon_sets
from storyd.workspace.settings import shown_path
from storyd.workspace.snapshot import Snapshot

_MOST_SETS_NAMED = 10


def set_problems(snapshot: Snapshot, icon_set: IconSet) -> list[str]:
    return [
        f"The icons of {icon_set.name} were not all read. {problem.describe(shown_path(snapshot, problem.path))}"
        for problem in icon_set.problems
    ]


def icon_sets_line(snapshot: Snapshot) -> tuple[list[JsonObject], str]:
    """Names the sets without listing their icons. The line is empty if there are none."""
    sets = icon_sets(snapshot)
    data: list[JsonObject] = [
        {"name": item.name, "count": len(item.families), "problems": set_problems(snapshot, item)} for item in sets
    ]
    names = [f"{item.name} ({len(item.families) if item.families else 'unreadable'})" for item in sets]
    return data, f"Icons: {first_few(names, _MOST_SETS_NAMED)}." if sets else ""
