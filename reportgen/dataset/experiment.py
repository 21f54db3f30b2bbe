"""A test of one channel, laid on the dataset's rows."""

from dataclasses import dataclass
from datetime import date

from scipy.special import ndtri

from reportgen.arrays import Array, Interval

MARGIN_95 = float(ndtri(0.975))  # in standard errors


@dataclass(frozen=True)
class Lift:
    """The outcome that the tested spend caused."""

    estimate: float
    interval: Interval  # 95%

    @property
    def error(self) -> float:
        return (self.interval[1] - self.interval[0]) / (2 * MARGIN_95)


@dataclass(frozen=True)
class Contrast:
    """The outcome by row in the tested regions, and in those that no test disturbed."""

    treated: Array
    control: Array
    before: Array  # the rows from which their usual relation is learned
    during: Array  # the test's rows, and those that its carry-over falls in


@dataclass(frozen=True)
class Experiment:
    channel: int
    first: date
    last: date
    is_added: bool
    spend: Array  # by row, what was tested
    stated: Lift | None  # None where it is to be measured
    regions: tuple[str, ...] = ()
    share: float = 1.0  # of the channel's market, that the change fell on
    contrast: Contrast | None = None
    also_paused: tuple[str, ...] = ()  # regions that the entry does not name

    @property
    def is_withheld(self) -> bool:
        """A platform's holdout measures spend that was made. Only a pause in some regions leaves it out of the data."""
        return bool(self.regions) and not self.is_added

    @property
    def change(self) -> Array:
        """By row, the spend in the data less what it would have been without the tested change."""
        return -self.spend if self.is_withheld else self.spend
