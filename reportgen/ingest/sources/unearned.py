"""These questions are about rows whose status says that their money was never earned or never paid."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from reportgen.config.headings import says
from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.config.sources import Formula
from reportgen.config.statuses import StatusRule, status_rules, unheaded_status_rules, unknown_statuses
from reportgen.ingest.exports.tallies import NO_LINE
from reportgen.ingest.questions import answers
from reportgen.ingest.sources.source_rows import SourceRows, is_counted, with_fate
from reportgen.problems import Change, Choice, DataError, Problem
from reportgen.schema.ledger import Fate

STRAY_SHARE = 0.005  # of a statement's other money; less than this is a correction or two
CREDITS_SHARE = 0.3  # in a file with no other sign of a statement, less than this is refunds or credits


def unearned_rows(source: SourceRows, config: Config) -> Iterator[Problem]:
    """Yield a question for each status column that marks counted money as failed, refunded, open or not a cost."""
    outcome = config.outcome
    # A lost lead is still a lead, but a cancelled order is no order.
    is_paid_for = outcome.is_money or not outcome.unit or says(outcome.unit, "paid_count")
    has_sales = outcome.column in source.columns and is_paid_for
    names = {"outcome": [outcome.column] * has_sales, "spend": source.spend}
    headings = [key.removeprefix("status:") for key in source.tallies.columns if key.startswith("status:")]
    rules = {heading: status_rules(heading) or unheaded_status_rules() for heading in headings}
    # A status in words tells the user more than a column of true and false, so it is asked about first.
    for heading in sorted(headings, key=lambda heading: rules[heading][0].kind in ("flag", "deletion")):
        column = _StatusColumn(source, heading)
        found = [
            (rule, name, cells)
            for rule in rules[heading]
            for kind in rule.amounts
            for name in names[kind]
            if (cells := column.doubtful(rule, name))
        ]
        doubtful = list(dict.fromkeys(cell for _, _, cells in found for cell in cells))
        if has_sales and (unknown := column.unknown(outcome.column)):
            yield column.question_about_unknown(outcome.column, unknown, doubtful, [])
        elif any(rule.is_unclear for rule, _, _ in found):
            refunds = [cell for rule, _, cells in found if rule.kind == "repayment" for cell in cells]
            yield column.question_about_unknown(outcome.column, doubtful, [], refunds if config.sources else [])
        elif found:
            rule, name, _ = found[0]
            yield column.question(rule.kind, name, doubtful, can_add_source=bool(config.sources))


def with_opposite_signs_settled(source: SourceRows, config: Config) -> SourceRows:
    """Return a statement without the payments among its sales or costs, or raise the question whether to count them."""
    tallies, has_sales = source.tallies, config.outcome.column in source.columns
    if "opposite" not in tallies or source.keys.opposite_sign == "keep" or not (has_sales or source.spend):
        return source
    is_opposite = is_counted(tallies) & tallies["opposite"].eq(1).to_numpy()
    if source.keys.opposite_sign == "drop":
        return replace(source, tallies=with_fate(tallies, is_opposite, Fate.FILTERED))
    name = source.amount_of(config.outcome.column if has_sales else source.spend[0])
    rows, others = tallies[is_opposite], tallies[is_counted(tallies) & ~is_opposite]
    # If most costs have the opposite sign, the question is rather whether the whole file's signs are reversed.
    if not len(rows) or (not has_sales and rows["rows"].sum() > others["rows"].sum()):
        return source
    facts, rest = source.at_stake(rows, name), abs(float(others[f"sum:{name}"].sum()))
    is_statement = any(says(heading, "balance", "narrative") for heading in source.files[0].layout.headings)
    if abs(facts["amount"]) > (STRAY_SHARE if is_statement else CREDITS_SHARE) * rest > 0:
        code = "opposite_sign" if has_sales else "opposite_sign.spend"
        choices = answers(code, (*source.key, "opposite_sign"), "drop", "keep")
        raise DataError(Problem(code, source.place_of(rows), choices, rest=rest, **facts))
    return source


class _StatusColumn:
    def __init__(self, source: SourceRows, heading: str) -> None:
        self._source = source
        self._heading = heading
        self._key = f"status:{heading}"
        self._rows = source.tallies[is_counted(source.tallies) & source.tallies[self._key].notna()]
        self._typed = next((each for each in source.keys.unless if fold(each) == fold(heading)), heading)
        self._count_all = Choice.of("unearned_rows.count", Change("set", (*source.key, "where", heading), "*"))

    def _cells(self, name: str) -> list[str]:
        """Return the cells whose rows hold money or leave it unknown, from the most to the least."""
        has_blank = (self._rows[f"blank:{name}"] != NO_LINE).groupby(self._rows[self._key]).any()
        sums = self._rows[f"sum:{name}"].groupby(self._rows[self._key]).sum().round(2)
        # Rows of refunds that are negative already take the money back. A billing export's costs are all negative.
        sums = sums[sums != 0] if name in self._source.spend else sums[(sums > 0) | has_blank]
        return sums.abs().sort_values(ascending=False, kind="stable").index.tolist()

    def doubtful(self, rule: StatusRule, name: str) -> list[str]:
        formula = self._source.keys.columns.get(name)
        if rule.kind in ("refund", "repayment") and isinstance(formula, Formula) and formula.subtract:
            return []
        if rule.kind == "document":  # a ledger's expenses are negative, and only its credit notes belong to the sales
            kinds = [] if self._typed in self._source.keys.unless else self._rows[self._key].unique().tolist()
            return [cell for cell in rule.doubtful(kinds) if not says(cell, "refund", "discount")]
        return rule.doubtful(self._cells(name))

    def unknown(self, name: str) -> list[str]:
        """Return the statuses that mean nothing to the reader, unless the user has been through this column."""
        return [] if self._typed in self._source.keys.unless else unknown_statuses(self._heading, self._cells(name))

    def question(self, kind: str, name: str, cells: list[str], can_add_source: bool) -> Problem:
        leave_out = self._leaving_out("unearned_rows.leave_out", cells)
        if kind == "cancellation":  # a subscription that was cancelled later was still paid for
            only_blank = Change("set", (*self._source.key, "where", self._heading), "(blank)")
            return self._problem("unclear_status.cancelled", name, cells, [Choice(leave_out.label, (only_blank,))])
        if kind == "deletion_date":
            live = [cell or "(blank)" for cell in self._rows[self._key].unique() if cell not in cells] or ["(blank)"]
            only_live = Choice(leave_out.label, (Change("set", (*self._source.key, "where", self._heading), live),))
            return self._problem("unclear_status.deleted_on", name, cells, [only_live])
        if kind == "deletion":  # the mark may be that of a campaign which was deleted after it had been paid for
            code = "unclear_status.deleted" if name in self._source.spend else "unearned_rows.flag"
            return self._problem(code, name, cells, [leave_out])
        choices = [self._taking_off(cells, leave_out)] if kind == "repayment" and can_add_source else []
        return self._problem(f"unearned_rows.{kind}", name, cells, [*choices, leave_out])

    def question_about_unknown(self, name: str, unknown: list[str], doubtful: list[str], refunds: list[str]) -> Problem:
        everything = self._cells(name)
        kept = unknown if unknown == everything else everything[:1]
        all_but_one = ([each for each in unknown if each != cell] for cell in kept)
        options = [unknown, *([cell] for cell in unknown), *all_but_one, []]
        distinct = dict.fromkeys((*doubtful, *option) for option in options)
        choices = [
            self._leaving_out("unclear_status.leave_out", list(cells))
            for cells in distinct
            if cells and not set(everything) <= set(cells)
        ]
        if refunds and choices:
            others = [cell for cell in unknown if cell not in refunds]
            taking_off = self._taking_off(refunds, choices[0]).edit
            choices.insert(0, Choice.of("unclear_status.take_off", *taking_off, cells=others, refunds=refunds))
        return self._problem("unclear_status", name, [*doubtful, *unknown], choices)

    def _leaving_out(self, code: str, cells: list[str]) -> Choice:
        cells = [cell or "(blank)" for cell in cells]
        unwanted = [*self._source.keys.unless.get(self._typed, []), *cells]
        return Choice.of(code, Change("set", (*self._source.key, "unless", self._typed), unwanted), cells=cells)

    def _taking_off(self, cells: list[str], leave_out: Choice) -> Choice:
        """Return the choice that reads refunds as a source of their own, whose amounts lower the sales."""
        keys = self._source.keys
        refunds: dict[str, Any] = keys.model_dump(mode="json", exclude_defaults=True)
        refunds |= {"where": keys.where | {self._heading: cells}, "scale": -(keys.scale or 1), "further_sales": True}
        return Choice.of("unearned_rows.take_off", *leave_out.edit, Change("add", ("data",), refunds))

    def _problem(self, code: str, name: str, cells: list[str], choices: list[Choice]) -> Problem:
        rows: pd.DataFrame = self._rows[self._rows[self._key].isin(cells)]
        share = rows[f"sum:{name}"].sum() / (self._rows[f"sum:{name}"].sum() or 1)
        cells = [cell or "(blank)" for cell in cells]
        facts = self._source.at_stake(rows, name) | {"heading": self._heading, "cells": cells, "share": float(share)}
        return Problem(code, self._source.place_of(rows), [*choices, self._count_all], **facts)
