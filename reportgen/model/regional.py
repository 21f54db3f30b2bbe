"""What a fitted model knows about each region. An engine fills these records, and `Model.regional` holds them."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.axes import ChannelGroup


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
