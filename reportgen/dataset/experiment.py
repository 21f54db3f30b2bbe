"""An experiment, laid on the dataset's rows."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from scipy.special import ndtri

from reportgen.arrays import Array, Interval

MARGIN_95 = float(ndtri(0.975))  # in standard errors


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
    """This class holds a geo experiment's outcome by row, in its treated regions and in its control regions."""

    treated: Array
    control: Array
    before: Array  # the rows from which their usual relation is learned
    during: Array  # the experiment's rows, and the cooldown in which its carry-over is counted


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

    @property
    def spend(self) -> Array:
        return self.spend_by_channel.sum(axis=1)

    @property
    def rows(self) -> Array:
        """Return the rows that hold some of the tested spend."""
        return np.flatnonzero(self.spend)

    @property
    def is_withheld(self) -> bool:
        """A platform's study measures spend that was made. Only a pause in some regions leaves it out of the data."""
        return bool(self.regions) and not self.is_added

    @property
    def changes(self) -> Array:
        """Return the spend in the data less what it would have been without the experiment, by row and channel."""
        return -self.spend_by_channel if self.is_withheld else self.spend_by_channel


@dataclass(frozen=True)
class LiftObservation:
    experiment: Experiment
    lift: Lift
