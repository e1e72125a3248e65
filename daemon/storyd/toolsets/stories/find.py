"""`stories find-by-component`."""

from collections import Counter
from typing import Any

from storyd.analysis.markdown import inline_code
from storyd.analysis.suggest import did_you_mean
from storyd.analysis.wording import counted
from storyd.services.stories.find import StoriesUsing, stories_using
from storyd.services.stories.graph import config_problems, unresolved_imports
from storyd.toolsets.budget import MAX_MARKDOWN_BYTES
from storyd.toolsets.declare import Outcome
from storyd.toolsets.stories.changed import caveats, gaps
from storyd.toolsets.stories.wording import (
    component_lines,
    short_chain,
    shown_paths,
    stories_counted,
    story_row,
)
from storyd.workspace.settings import settings
from storyd.workspace.snapshot import Snapshot, query


@query
def find_outcome(snapshot: Snapshot, wanted: tuple[str, ...], max_distance: int, cwd: str) -> Outcome:
    results = [_result(snapshot, words, max_distance, cwd) for words in dict.fromkeys(wanted)]
    data = {"results": results, "maxDistance": max_distance} | gaps(
        snapshot, unresolved_imports(snapshot), config_problems(snapshot)
    )

    def markdown(*, with_ids: bool) -> str:
        note = [] if with_ids else ["To fit the size limit, stories are only counted. The JSON answer has every id."]
        return "\n\n".join([*note, *(_section(result, max_distance, with_ids) for result in results), *caveats(data)])

    text = markdown(with_ids=True)
    telemetry = {
        "componentCount": len(results),
        "matchedComponentCount": sum(bool(result["matches"]) for result in results),
        "totalMatchCount": sum(len(result["matches"]) for result in results),
        "maxDistance": max_distance,
    }
    return Outcome(True, data, text if len(text.encode()) < MAX_MARKDOWN_BYTES else markdown(with_ids=False), telemetry)


def _stories_of(snapshot: Snapshot, wanted: str, cwd: str) -> StoriesUsing:
    """What is none of the project's files and components may be a token or an installed component."""
    # The graph's search by name ignores punctuation, and would take the token `--button` for a component.
    is_token = wanted.startswith(("--", "var(", "$"))
    found = stories_using(snapshot, wanted, cwd)
    if (found.exists and not is_token) or not settings(snapshot).enables("code"):
        return found
    from storyd.services.code.stories import stories_using_subject

    return stories_using_subject(snapshot, wanted) or found


def _result(snapshot: Snapshot, wanted: str, max_distance: int, cwd: str) -> dict[str, Any]:
    found = _stories_of(snapshot, wanted, cwd)
    result: dict[str, Any] = {
        "componentPath": wanted,
        "matches": [
            story_row(match.entry) | {"distance": match.distance, "chain": shown_paths(snapshot, match.chain)}
            for match in found.matches
            if match.distance <= max_distance
        ],
    }
    if farther := [match.distance for match in found.matches if match.distance > max_distance]:
        result["clipped"] = {"count": len(farther), "distances": sorted(set(farther))}
    if not found.exists:
        return result | {"pathNotFound": True} | ({"suggestion": found.suggestion} if found.suggestion else {})
    if found.config_chain:
        result["configChain"] = shown_paths(snapshot, found.config_chain)
    return result | {"files": shown_paths(snapshot, found.files)}


def _section(result: dict[str, Any], max_distance: int, with_ids: bool) -> str:
    wanted, matches = inline_code(result["componentPath"]), result["matches"]
    if result.get("pathNotFound"):
        return f"{wanted}: there is no such path or component.{did_you_mean(result.get('suggestion'))}"
    lines = [f"{wanted}:"]
    if "configChain" in result:
        lines.append(f"Every story depends on it, through {short_chain(result['configChain'])}.")
    elif not matches and "clipped" not in result:
        lines.append("No story uses it.")
    distances = Counter(row["distance"] for row in matches)
    if matches:
        components = counted(len({row["title"] for row in matches}), "component")
        spread = ", ".join(f"d{distance}={count}" for distance, count in distances.items())
        span = f"{min(distances)}..{max(distances)}"
        lines.append(f"→ {stories_counted(len(matches))} across {components}, distances {span} ({spread})")
    if clipped := result.get("clipped"):
        farthest = clipped["distances"][-1]
        lines.append(f"{clipped['count']} beyond maxDistance {max_distance}. Raise it to {farthest} to see them all.")
    for distance in distances:
        rows = [row for row in matches if row["distance"] == distance]
        lines += [f"distance {distance}:", *component_lines(rows, with_ids=with_ids)]
    return "\n".join(lines)
