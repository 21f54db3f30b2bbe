"""What the model assumes about regions, and what it knows of each one once it is fitted."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.axes import ChannelGroup


@dataclass(frozen=True)
class RegionalPrior:
    """This class holds what is assumed when regions are compared. docs/regions.md describes the model."""

    spread: float = 0.3  # the first guess at how a channel's effectiveness differs between regions, as a share
    control_spread: float = 0.01  # likewise for the effect of a control's standard deviation, as a share of the base
    guess_weight: float = 2  # each guess counts as this many regions
    endogeneity_spread: float = 1.2  # of the elasticity of a region's spend to its own demand, whose mean is zero
    passing_endogeneity_spread: float = 0.2  # likewise for the demand of a single step
    followed_weeks: tuple[float, ...] = (1.2, 4)  # spend may also follow demand averaged over bells of these widths
    shared_endogeneity: float = 0.5  # the spread of an elasticity that all channels share, over that of their own
    hidden_endogeneity: float = 0.05  # the part of that bias which cannot be told from an effect by its timing
    hidden_in_proof: float = 0.2  # replaces it when a channel is judged clear or not
    # This replaces the media's error for a wrong curve, since comparing regions seldom shows what no spend would bring.
    shape_error: float = 0.2
    transfer: float = 0.05  # the relative error of carrying a return to the whole market, as ads spill over borders
    # A region's errors are given the likeliest of these settings.
    weekly_autocorrelations: tuple[float, ...] = (0.3, 0.5, 0.65, 0.8, 0.9)
    persistent_shares: tuple[float, ...] = (0.02, 0.15, 0.35, 0.55, 0.75, 0.9)
    slow_variances: tuple[float, ...] = (0, 0.1, 0.5, 3, 20)  # of a year's drift or of a season, over the rest


@dataclass(frozen=True)
class RegionalEffect:
    """This class holds how one effect divides between regions. Every array is (region,).

    A region's effectiveness is what it gets from an exposure that is in proportion to its size, over the average.
    """

    shares: Array  # of the effect in the reported period, were every region equally effective
    effectiveness: Array
    errors: Array  # the posterior standard deviation of each effectiveness

    def draws(self, count: int, rng: np.random.Generator) -> Array:
        """Return log-normal draws of the effectiveness as (draw, region), with the posterior's mean and spread."""
        spread = np.sqrt(np.log1p((self.errors / self.effectiveness) ** 2))
        return self.effectiveness * np.exp(spread * rng.normal(size=(count, len(spread))) - spread**2 / 2)


RegionalEffects = dict[ChannelGroup, RegionalEffect]
