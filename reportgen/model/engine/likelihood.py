"""The likelihood of every channel's shape and return, with the base already integrated out.

outcome = sum over channels of return × column[shape] + error
error ~ N(0, variance),  p(variance) ∝ 1 / variance
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Array
from reportgen.model.engine.calibration import LiftLikelihood


@dataclass(frozen=True)
class Likelihood:
    """This class holds the inner products that the posterior depends on. Each channel has its own small basis."""

    coordinates: Array  # (channel, shape, direction)
    gram: Array  # (channel, direction, channel, direction)
    cross: Array  # (channel, direction): the inner products with the outcome
    outcome_squares: float
    degrees_of_freedom: int
    lifts: LiftLikelihood | None = None

    @classmethod
    def of(cls, coordinates: Array, products: Array, degrees_of_freedom: int) -> "Likelihood":
        """Return the likelihood, from the inner products between every channel's directions and then the outcome."""
        shape = coordinates.shape[::2]
        gram = products[:-1, :-1].reshape(*shape, *shape)
        return cls(coordinates, gram, products[-1, :-1].reshape(shape), float(products[-1, -1]), degrees_of_freedom)

    @cached_property
    def squared_norms(self) -> Array:
        """Return each column's sum of squares, as (channel, shape)."""
        channels = np.arange(len(self.coordinates))
        own_grams = self.gram[channels, :, channels]
        return np.maximum(np.einsum("csd,csd->cs", self.coordinates @ own_grams, self.coordinates), 0)

    def free_of(self, channel: int, weights: Array) -> "Likelihood":
        """Return the likelihood in which the rows say nothing of a channel, as a free term has taken its place.

        That term is the mix of the channel's columns that `weights` gives.
        """
        column = weights @ self.coordinates[channel]
        overlaps = self.gram[:, :, channel] @ column
        squared_norm = column @ overlaps[channel]
        if squared_norm <= 0:
            return self
        explained = column @ self.cross[channel]
        gram = self.gram - np.multiply.outer(overlaps, overlaps) / squared_norm
        cross = self.cross - overlaps * explained / squared_norm
        gram[channel] = 0
        gram[:, :, channel] = 0
        cross[channel] = 0
        return replace(self, gram=gram, cross=cross, outcome_squares=self.outcome_squares - explained**2 / squared_norm)
