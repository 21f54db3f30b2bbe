"""Load what finance approved, and find the approved amounts of a period. No amount is ever pro-rated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from math import isclose
from pathlib import Path

from reportgen.config.approved_budget import BudgetFile
from reportgen.config.load import Settings
from reportgen.periods import DAY, Period
from reportgen.problems import Change, Choice, ConfigError, Problem
from reportgen.schema.budget import Approval, Approvals

OTHER_UNIT = 100  # a budget is suspected of being in thousands if actual spend is this many times as large
SAME_TOTAL = 1e-9  # months that agree this closely with their quarter's own amount are its breakdown


def load_approvals(settings: Settings, file: Path | None = None) -> Approvals:
    """Return the amounts under `approved_budget`. If it names a spreadsheet, `file` is read in place of that."""
    config, budget = settings.config, settings.config.approved_budget
    if isinstance(budget, BudgetFile):
        from reportgen.plan.budget_file import read_budget_file

        return read_budget_file(file or settings.path(budget.file), budget, settings)
    entries = []
    for name, amounts in (budget or {}).items():
        period = Period.named(name, config.fiscal_year_start)
        total, by_channel = (None, amounts.spend) if isinstance(amounts.spend, dict) else (amounts.spend, {})
        entries.append(Approval(period.first, period.last, amounts.outcome, total, dict(by_channel)))
    return Approvals(tuple(entries))


def approvals_to_verify(settings: Settings, stored: Approvals | None, file: Path | None) -> Approvals:
    """Return the approvals for recomputing a brief. The path in its settings is never opened, since a PDF gave it."""
    if not isinstance(settings.config.approved_budget, BudgetFile):
        return load_approvals(settings)
    stored = stored or Approvals()
    return replace(load_approvals(settings, file), file=stored.file) if file else stored


@dataclass(frozen=True)
class ApprovedPeriod:
    """This class holds the approvals that make up one period exactly. A list is empty if it would leave a gap."""

    targets: list[Approval]
    budgets: list[Approval]

    @classmethod
    def of(cls, approvals: Approvals, period: Period | None) -> "ApprovedPeriod":
        if not period:
            return cls([], [])
        targets = [entry for entry in approvals.entries if entry.outcome is not None]
        budgets = [entry for entry in approvals.entries if entry.spend is not None or entry.channels]
        return cls(
            _best_cover(targets, period, lambda entry: entry.outcome or 0), _best_cover(budgets, period, spend_of)
        )

    @property
    def outcome(self) -> float | None:
        return sum(entry.outcome or 0 for entry in self.targets) if self.targets else None

    @property
    def spend(self) -> float | None:
        return sum(map(spend_of, self.budgets)) if self.budgets else None

    @property
    def channels(self) -> dict[str, float]:
        """Return the budget by channel, which is empty unless every entry has one."""
        if not all(entry.channels for entry in self.budgets):
            return {}
        labels = dict.fromkeys(label for entry in self.budgets for label in entry.channels)
        return {label: sum(entry.channels.get(label, 0.0) for entry in self.budgets) for label in labels}

    def covers(self, label: str) -> bool:
        """Return whether `spend` includes this channel. A budget by channel says nothing of those that it omits."""
        return not self.channels or label in self.channels


def check_unit(approved: ApprovedPeriod, period: Period | None, spend: float, settings: Settings) -> None:
    """Ask whether a spreadsheet is in thousands, if it approves a tiny part of what is spent in such a period."""
    budget = settings.config.approved_budget
    if not isinstance(budget, BudgetFile) or budget.scale or not period or not approved.spend:
        return
    if spend > OTHER_UNIT * approved.spend:
        scales = (1_000_000 if spend > 1000 * OTHER_UNIT * approved.spend else 1000, 1)
        place = settings.where("approved_budget")
        choices = [
            Choice.of("budget_in_other_unit.scale", Change("set", (*place.key, "scale"), each), scale=each)
            for each in scales
        ]
        raise ConfigError(
            Problem("budget_in_other_unit", place, choices, approved=approved.spend, period=period.label, actual=spend)
        )


def spend_of(entry: Approval) -> float:
    return sum(entry.channels.values()) if entry.spend is None else entry.spend


def _best_cover(entries: Sequence[Approval], period: Period, amount: Callable[[Approval], float]) -> list[Approval]:
    """Return the longest entries that make up the period, unless shorter ones say the same in more detail."""
    longest_first = sorted(entries, key=lambda entry: entry.start - entry.end)
    coarse = _cover(longest_first, period.first, period.last) or []
    fine = _cover(longest_first[::-1], period.first, period.last) or []
    agree = isclose(sum(map(amount, coarse)), sum(map(amount, fine)), rel_tol=SAME_TOTAL)
    loses_channels = all(entry.channels for entry in coarse) and not all(entry.channels for entry in fine)
    return fine if agree and not loses_channels else coarse


def _cover(entries: Sequence[Approval], first: date, last: date) -> list[Approval] | None:
    """Return entries that run from the first day to the last with no gap, preferring those early in the list."""
    paths: dict[date, list[Approval]] = {last + DAY: []}  # from each day, the way to the end
    for entry in sorted(entries, key=lambda entry: first - entry.start):
        if entry.end + DAY in paths:
            paths.setdefault(entry.start, [entry, *paths[entry.end + DAY]])
    return paths.get(first)
