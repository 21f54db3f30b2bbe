"""This module finds where a brief's stored figures differ from those that are recomputed."""

import math
from collections.abc import Collection, Iterator
from operator import itemgetter
from typing import Any

from reportgen.problems import Problem

TOLERANCE = 1e-6
Stored = dict[str, Any]  # brief.json, parsed

# These keys hold text that does not follow from the rows alone, such as the files' names.
NOT_RECOMPUTED = {"format", "version", "record", "findings", "commentary"}
TOLD_FIRST = ("period", "channels", "plan")
MEASURED = ("scorecard", "campaigns", "budget")  # briefs from before 0.4.0 lack these
PERIOD_FACTS = ("start", "end", "outcome", "spend")
FIT_FACTS = ("intercept", "intercept_interval", "r2", "mse", "rmse")
LINE_FACTS = (*FIT_FACTS, "slope", "slope_interval", "correlation", "sse", "flat_sse")
TOGETHER_FACTS = (*FIT_FACTS, "slopes", "slope_intervals")


def all_differences(was: Stored, now: Stored, ignored: Collection[str]) -> list[Problem]:
    keys = [key for key in dict.fromkeys((*TOLD_FIRST, *was)) if key not in {*NOT_RECOMPUTED, *ignored}]
    return [difference for key in keys for difference in _differences(was[key], now.get(key), key)]


def missing_findings(was: Stored, now: Stored) -> list[Problem]:
    """Return a problem for each recomputed finding that the brief lacks, or has with another severity."""
    identity = itemgetter("code", "severity", "channel")
    stored = set(map(identity, was["findings"]))
    return [Problem("finding_missing", title=each["title"]) for each in now["findings"] if identity(each) not in stored]


def fact_differences(was: Stored, now: Stored) -> list[Problem]:
    """Return the differences in what no planning model can change: the measured figures and the least-squares lines."""
    facts = [_facts(was), _facts(now)]
    # Which channels can be told apart is the model's judgement.
    if _left_out(was) != _left_out(now) or _joint_line_used_impressions(was):
        for each in facts:
            del each["together"]
    for key in filter(was.__contains__, MEASURED):
        facts[0][key], facts[1][key] = was[key], without_later_keys(now[key], was[key])
    return [difference for key in facts[0] for difference in _differences(facts[0][key], facts[1][key], key)]


def without_later_keys(now: Any, was: Any) -> Any:
    """Return `now` without the fields that were added since `was` was stored."""
    if isinstance(was, dict) and isinstance(now, dict):
        return {key: without_later_keys(now[key], was[key]) for key in was if key in now}
    if isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        return list(map(without_later_keys, now, was))
    return now


def _facts(figures: Stored) -> Stored:
    return {
        "period": _picked(figures["period"], PERIOD_FACTS),
        "channels": {label: _picked(channel, ["spend"]) for label, channel in figures["channels"].items()},
        "alone": {label: line and _picked(line, LINE_FACTS) for label, line in figures["alone"].items()},
        "together": _picked(figures["together"], TOGETHER_FACTS),
    }


def _picked(record: Stored, keys: Collection[str]) -> Stored:
    return {key: record[key] for key in keys}


def _left_out(figures: Stored) -> set[str]:
    return {label for label, slope in figures["together"]["slopes"].items() if slope is None}


def _joint_line_used_impressions(figures: Stored) -> bool:
    """Return whether the line for all channels was fitted to impressions and not to spend, as it was before 0.4.0."""
    has_impressions = any(each.get("planned_cost_per_thousand") for each in figures["channels"].values())
    return has_impressions and "scorecard" not in figures


def _differences(was: Any, now: Any, path: str) -> Iterator[Problem]:
    if isinstance(was, dict) and isinstance(now, dict) and was.keys() == now.keys():
        for key in was:
            yield from _differences(was[key], now[key], f"{path}.{key}")
    elif isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        for at, (stored, recomputed) in enumerate(zip(was, now, strict=True)):
            yield from _differences(stored, recomputed, f"{path}[{at}]")
    elif isinstance(was, float) and isinstance(now, float):
        if not math.isclose(was, now, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
            yield Problem("figure_differs.number", path=path, stored=was, recomputed=now)
    elif was != now:
        yield Problem("figure_differs", path=path, stored=was, recomputed=now)
