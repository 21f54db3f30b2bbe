"""These questions are about counted rows whose money may not be real: possible totals, failed orders and the like."""

from collections.abc import Iterator
from difflib import get_close_matches

import pandas as pd

from reportgen.config.exports import StatusRule, fits, known, status_rules
from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.config.sources import Formula
from reportgen.ingest.questions import answers
from reportgen.ingest.sources.source_rows import SourceRows, is_counted
from reportgen.problems import Change, Choice, Problem, suggest

NEAR_MISS = 0.8  # how alike a value of `unless` and a cell must be for the value to be taken as mistyped


def unmatched_filters(source: SourceRows) -> Iterator[Problem]:
    """Every value of `where` must match. One of `unless` need not, since a quarter may have no voided order."""
    matched = {match for file in source.files for match in file.matched}
    for key, filters in (("where", source.keys.where), ("unless", source.keys.unless)):
        for heading, values in filters.items():
            seen = sorted({text for file in source.files for text in file.filter_values[fold(heading)]})
            for value in (value for value in values if (fold(heading), value) not in matched):
                if key == "where" or _looks_mistyped(value, seen, values):
                    facts = {"heading": heading, "value": value, "suggestion": suggest(value, seen, "values")}
                    yield Problem("unmatched_filter", source.place, (), key=key, **facts)
                    return
    if not is_counted(source.tallies).any():
        yield Problem("unmatched_filter.together", source.place)


def _looks_mistyped(value: str, cells: list[str], listed: list[str]) -> bool:
    is_known_status = any(fits(value, rule.get("not_real")) for rule in known()["statuses"])
    others = set(map(fold, cells)) - set(map(fold, listed))
    return not is_known_status and bool(get_close_matches(fold(value).strip("*"), others, 1, NEAR_MISS))


def possible_totals(source: SourceRows) -> Iterator[Problem]:
    tallies = source.tallies
    rows = tallies[is_counted(tallies) & (tallies["doubt"] != "")]
    if len(rows):
        doubt = rows["doubt"].iloc[0]
        choices = answers("possible_total", (*source.key, "subtotals"), "drop", "keep")
        yield Problem(f"possible_total.{doubt}", source.place_of(rows), choices, **source.at_stake(rows))


def unearned_rows(source: SourceRows, config: Config) -> Iterator[Problem]:
    """Yield a question for each status column that marks counted money as failed, refunded, open or not a cost."""
    tallies = source.tallies
    outcome = config.outcome
    is_money = outcome.column in source.columns and (outcome.is_money or not outcome.unit)
    names = {"outcome": [outcome.column] * is_money, "spend": source.spend}
    headings = [key.removeprefix("status:") for key in tallies.columns if key.startswith("status:")]
    # A status in words tells the user more than a column of true and false, so it is asked about first.
    for heading in sorted(headings, key=lambda heading: status_rules(heading)[0].kind == "flag"):
        key = f"status:{heading}"
        counted = tallies[is_counted(tallies) & tallies[key].notna()]
        found = [
            (rule, name, cells)
            for rule in status_rules(heading)
            for name in names[rule.amount]
            if (cells := _doubtful_cells(source, counted, key, rule, name))
        ]
        if found:
            rule, name, _ = found[0]
            cells = list(dict.fromkeys(cell for _, _, cells in found for cell in cells))
            rows = counted[counted[key].isin(cells)]
            share = rows[f"sum:{name}"].sum() / (counted[f"sum:{name}"].sum() or 1)
            facts = source.at_stake(rows, name) | {"heading": heading, "cells": cells, "share": float(share)}
            choices = _status_choices(source, heading, cells)
            yield Problem(f"unearned_rows.{rule.kind}", source.place_of(rows), choices, **facts)


def _doubtful_cells(source: SourceRows, rows: pd.DataFrame, key: str, rule: StatusRule, name: str) -> list[str]:
    formula = source.keys.columns.get(name)
    if rule.kind == "refund" and isinstance(formula, Formula) and formula.subtract:
        return []
    sums = rows[f"sum:{name}"].groupby(rows[key]).sum().round(2)
    # Rows of refunds that are negative already take the money back. A billing export's costs are all negative.
    sums = sums[sums > 0] if rule.amount == "outcome" else sums[sums != 0]
    return rule.doubtful(sums.abs().sort_values(ascending=False, kind="stable").index.tolist())


def _status_choices(source: SourceRows, heading: str, cells: list[str]) -> list[Choice]:
    typed = next((each for each in source.keys.unless if fold(each) == fold(heading)), heading)
    unwanted = [*source.keys.unless.get(typed, []), *cells]
    return [
        Choice.of("unearned_rows.leave_out", Change("set", (*source.key, "unless", typed), unwanted)),
        Choice.of("unearned_rows.count", Change("set", (*source.key, "where", heading), "*")),
    ]
