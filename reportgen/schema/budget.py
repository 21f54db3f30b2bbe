"""The approved budget, the request and the pacing of an unfinished period, as `brief.json` holds them."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from reportgen.arrays import Interval
from reportgen.periods import Period
from reportgen.schema.plan import Slot


@dataclass(frozen=True)
class Approval:
    """What finance approved for one month, quarter or year."""

    start: date
    end: date
    outcome: float | None = None
    spend: float | None = None  # a total, where it was given as one
    channels: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Approvals:
    """The approved amounts, and the spreadsheet that they were read from, if any."""

    entries: tuple[Approval, ...] = ()
    file: str | None = None
    sha256: str | None = None

    def touching(self, *periods: Period | None) -> "Approvals":
        """Return only the entries that overlap these periods, so that a brief carries no other period's budget."""
        spans = list(filter(None, periods))
        kept = (
            each for each in self.entries if any(each.start <= span.last and each.end >= span.first for span in spans)
        )
        return replace(self, entries=tuple(kept))


@dataclass(frozen=True)
class Variance:
    """An approved amount against what happened. In an unfinished period `actual` is so far, and has no variance."""

    approved: float
    actual: float
    variance: float | None  # actual less approved
    variance_share: float | None  # of what was approved


@dataclass(frozen=True)
class BudgetAgainstActual:
    outcome: Variance | None
    spend: Variance | None  # its `actual` leaves out `unbudgeted`
    channels: dict[str, Variance]  # only those with an amount of their own
    unbudgeted: dict[str, float] = field(default_factory=dict)  # spend of channels that a budget by channel omits
    outcome_per_spend: Variance | None = None
    cost_per_outcome: Variance | None = None


@dataclass(frozen=True)
class Against:
    """This class sets a requested amount against another `amount`. `direction` is the sign of the `change`."""

    amount: float
    change: float
    share: float | None  # the change over `amount`, unless that is zero
    direction: Literal["raise", "cut", "hold"]


@dataclass(frozen=True)
class RequestLine:
    """Each comparison is None if there is nothing of the planned period's length to compare with."""

    amount: float
    last_period: Against | None
    year_before: Against | None
    approved: Against | None


@dataclass(frozen=True)
class UnequalWeeks:
    """This class compares the request by the week, where the planned period has more or fewer weeks than the last."""

    planned: int
    last_period: int
    year_before: int | None
    change_per_week: float  # as a share of the last period's spend per week


@dataclass(frozen=True)
class BudgetRequest:
    total: RequestLine  # with what is set aside, and without what the limits leave unspent
    channels: dict[str, RequestLine]
    year_before_label: str | None = None
    weeks: UnequalWeeks | None = None
    approved_outcome: float | None = None  # the target for the planned period


@dataclass(frozen=True)
class SpendPace:
    """Spend so far against the budget or the last plan. Without either, only `spent` is known."""

    spent: float
    planned: float | None = None  # the share of `whole` that was due by now
    left: float | None = None  # `whole` less `spent`, which is negative if all of it has been overspent
    whole: float | None = None
    variance: float | None = None  # `spent` less `planned`
    variance_share: float | None = None
    left_per_week: float | None = None  # never below zero
    weeks: tuple[Slot, ...] = ()  # what is left, by the first day of each week to come


@dataclass(frozen=True)
class OutcomePace:
    so_far: float
    expected: float  # for the whole period
    interval: Interval
    spend_to_come: float  # that `expected` assumes
    assumes: Literal["left", "recent"]  # what is left of the budget is spent, or else what is usual on those dates
    target: float | None = None  # approved for the whole period
    against_target: float | None = None  # `expected` over `target`, less 1
    target_is: Literal["above", "within", "below"] | None = None  # the target, against the range
    knows_season: bool = True  # False: the history is too short, so a seasonal peak to come is not in `expected`


@dataclass(frozen=True)
class Pacing:
    """The progress of an unfinished period. The brief's `period` then holds its figures up to `through`."""

    through: date
    end: date
    days_gone: int
    days_left: int
    basis: Literal["approved", "last_plan"] | None
    total: SpendPace  # if only some channels have a budget, it covers only those
    channels: dict[str, SpendPace]
    outcome: OutcomePace
