"""`storyd stats`."""

import math
from collections import Counter
from typing import Any

import orjson
from attrs import frozen

from storyd.analysis.schema import param
from storyd.analysis.wording import counted
from storyd.services.telemetry import reason_off
from storyd.toolsets.declare import Command, Context, Printed
from storyd.toolsets.reports import INVALID
from storyd_shared.errors import StorydError

UsageRecord = dict[str, Any]

NEW_CLIENT_EVENT = "session:initialized"

_MOST_MISSES_SHOWN = 20
_COLUMNS = {"calls": "Calls", "failures": "Failures", "medianMs": "Median ms", "p95Ms": "95% ms", "tokens": "Tokens"}


@frozen
class StatsInput:
    records: bool = param("Print every record as JSON Lines, oldest first.", default=False)


def _numbers(calls: list[UsageRecord], key: str) -> list[float]:
    return sorted(call[key] for call in calls if isinstance(call.get(key), int | float))


def _percentile(ordered: list[float], share: float) -> float | None:
    return ordered[math.ceil(share * len(ordered)) - 1] if ordered else None


def _figures(calls: list[UsageRecord]) -> dict[str, Any]:
    durations = _numbers(calls, "duration")
    return {
        "calls": len(calls),
        "failures": sum(not call["success"] for call in calls),
        "medianMs": _percentile(durations, 0.5),
        "p95Ms": _percentile(durations, 0.95),
        "tokens": sum(_numbers(calls, "tokens")),
    }


def _client(call: UsageRecord) -> str:
    info = call.get("clientInfo")
    return f"mcp: {info.get('name')}" if isinstance(info, dict) else str(call.get("client", "mcp"))


def _figures_by_tool(calls: list[UsageRecord]) -> list[dict[str, Any]]:
    by_tool: dict[str, list[UsageRecord]] = {}
    for call in calls:
        name = " ".join(str(call[key]) for key in ("toolset", "tool") if key in call)
        by_tool.setdefault(name or INVALID, []).append(call)
    most_called_first = sorted(by_tool, key=lambda name: -len(by_tool[name]))
    return [{"tool": name, **_figures(by_tool[name])} for name in most_called_first]


def summarise(records: list[UsageRecord]) -> dict[str, Any]:
    calls = [record for record in records if "success" in record and record.get("interceptReason") != "help"]
    asked = (call.get("storyId") or call.get("componentId") for call in calls if call.get("found") is False)
    misses = Counter(id for id in asked if isinstance(id, str) and id != INVALID)
    return {
        "since": records[0].get("time") if records else None,
        **_figures(calls),
        "mcpSessions": sum(record.get("event") == NEW_CLIENT_EVENT for record in records),
        "clients": dict(Counter(map(_client, calls)).most_common()),
        "tools": _figures_by_tool(calls),
        "notFound": [{"id": id, "count": count} for id, count in misses.most_common()],
    }


def _table(summary: dict[str, Any]) -> str:
    rows = [{"tool": "Tool", **_COLUMNS}, *summary["tools"], summary | {"tool": "All"}]
    width = max(len(row["tool"]) for row in rows)
    return "\n".join(row["tool"].ljust(width) + "".join(f"{row[key]!s:>11}" for key in _COLUMNS) for row in rows)


def _describe(summary: dict[str, Any]) -> str:
    blocks = [f"Telemetry is off. {summary['offBecause']}"] if summary["offBecause"] else []
    if not summary["calls"]:
        return "\n\n".join([*blocks, "No calls have been recorded in this project."])
    clients = ", ".join(f"{name} ({count})" for name, count in summary["clients"].items())
    blocks += [f"{counted(summary['calls'], 'call')} since {summary['since']}, from {clients}.", _table(summary)]
    if misses := summary["notFound"]:
        lines = [f"{miss['count']:>5}  {miss['id']}" for miss in misses[:_MOST_MISSES_SHOWN]]
        if len(misses) > len(lines):
            lines.append(f"and {len(misses) - len(lines)} more; --json lists them")
        blocks.append("\n".join(["Asked for and not found:", *lines]))
    return "\n\n".join([*blocks, f"The records are in {summary['file']}."])


def _stats(given: StatsInput, ctx: Context) -> Printed:
    journal = ctx.host.telemetry.journal
    try:
        records = journal.records()
    except OSError as error:
        raise StorydError("file-unreadable", f"The usage records cannot be read: {error}.") from None
    if given.records:
        return Printed(records, "\n".join(orjson.dumps(record).decode() for record in records))
    summary = summarise(records) | {"offBecause": ctx.read(reason_off), "file": str(journal.path)}
    return Printed(summary, _describe(summary))


STATS = Command(
    "stats",
    "Sums up this project's local usage records: calls, failures, latency, tokens, and ids that were not found.",
    StatsInput,
    _stats,
)
