"""Every channel's candidate columns, compressed into a small basis of its own."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import qr

from reportgen.arrays import Array
from reportgen.model.engine.media import MediaTransform


@dataclass(frozen=True)
class MediaDesign:
    """A column is its coordinates times its channel's basis. It is in the sampler's units, over the fitted rows."""

    coordinates: Array  # (channel, shape, direction)
    bases: Array  # (channel, direction, row), orthonormal
    prior: Array  # (shape,)

    @classmethod
    def of(
        cls, transforms: list[MediaTransform], rows: Array, unit: float, directions: int, rng: np.random.Generator
    ) -> "MediaDesign":
        """Return the design whose bases span random mixtures of the columns. The sampler calls a return of `unit` 1.

        See Halko, Martinsson and Tropp, "Finding Structure with Randomness" (2011).
        """
        prior = transforms[0].shapes.prior
        weights = rng.normal(size=(min(directions, len(prior)), len(prior))) * prior**0.25
        coordinates, bases = [], []
        for transform in transforms:
            columns = transform.columns(rows)
            bases.append(qr(columns.mixed(weights).T, mode="economic", check_finite=False)[0].T)
            coordinates.append(unit * columns.products(bases[-1]))
        return cls(np.array(coordinates), np.array(bases), prior)

    @cached_property
    def averages(self) -> Array:
        """Return each channel's average column under the prior, as (channel, row)."""
        return np.einsum("cd,cdn->cn", self.prior @ self.coordinates, self.bases)

    def components(self, count: int) -> Array:
        """Return the coordinates of the main ways in which a channel's shapes differ: (channel, component, direction).

        They are the principal components under the prior, each scaled to one standard deviation.
        """
        spread = np.sqrt(self.prior)[:, None] * (self.coordinates - (self.prior @ self.coordinates)[:, None])
        variances, directions = np.linalg.eigh(spread.transpose(0, 2, 1) @ spread)
        return (directions * np.sqrt(np.maximum(variances, 0))[:, None])[..., -count:].transpose(0, 2, 1)
