"""These records describe an experiment in terms of the dataset's rows and channels."""

from dataclasses import dataclass, field
from datetime import date
from statistics import NormalDist

import numpy as np

from reportgen.arrays import Array, Interval
from reportgen.problems import Choice, Place

MARGIN_95 = NormalDist().inv_cdf(0.975)  # in standard errors
COOLDOWN_DAYS = 28  # an experiment's carry-over is counted for this long after its end


@dataclass(frozen=True)
class Lift:
    """This class holds the outcome that the tested spend caused, with its 95% interval."""

    estimate: float
    interval: Interval

    @property
    def standard_error(self) -> float:
        return (self.interval[1] - self.interval[0]) / (2 * MARGIN_95)


@dataclass(frozen=True)
class Contrast:
    """This class holds the outcome in a geo experiment's treated and control regions, each as (region, row)."""

    treated: Array
    control: Array
    before: Array  # the rows from which their usual relation is learned
    during: Array  # the experiment's rows, and the cooldown in which its carry-over is counted


@dataclass(frozen=True)
class PossibleSlip:
    """This class holds a possible mistake in an experiment's entry, to suggest if the entry conflicts with the data."""

    correction: Choice
    spend_factor: float = 1.0
    flips_sign: bool = False


@dataclass(frozen=True)
class Experiment:
    channels: tuple[int, ...]
    first: date
    last: date
    is_added: bool
    spend_by_channel: Array  # the tested spend, by row and by each of the dataset's channels
    stated: Lift | None  # None if the lift is to be measured from regional rows
    regions: tuple[str, ...] = ()
    share: float = 1.0  # the share of the market in which spend was changed
    contrast: Contrast | None = None
    also_paused: tuple[str, ...] = ()  # regions that were paused although the entry does not name them
    counted_to: date | None = None  # None if a stated lift includes all carry-over
    counted_rows: float = np.inf  # how many rows have passed by the end of that day
    decides: bool | None = None  # the team's answer to whether it overrules the rows; None if they were not asked
    place: Place = field(default_factory=Place, compare=False)  # of its entry in the config
    possible_slips: tuple[PossibleSlip, ...] = field(default=(), compare=False)

    @property
    def spend(self) -> Array:
        return self.spend_by_channel.sum(axis=1)

    @property
    def rows(self) -> Array:
        """Return the rows that hold some of the tested spend."""
        return np.flatnonzero(self.spend)

    @property
    def is_used(self) -> bool:
        """Return whether it informs the model. One that changed no spend, or that was set aside, is only shown."""
        return bool(self.spend.any()) and self.decides is not False

    @property
    def is_withheld(self) -> bool:
        """Return whether the tested spend is absent from the data.

        That is so only for a pause in some regions. A platform's study measures spend that was made.
        """
        return bool(self.regions) and not self.is_added

    @property
    def changes(self) -> Array:
        """Return the spend in the data less what it would have been without the experiment, by row and channel."""
        return -self.spend_by_channel if self.is_withheld else self.spend_by_channel


@dataclass(frozen=True)
class LiftObservation:
    experiment: Experiment
    lift: Lift
