"""Compress a channel's candidate columns, over every compared region and step, into a small basis."""

import numpy as np
from scipy.linalg import qr

from reportgen.arrays import Array
from reportgen.model.engine.regional.transform import RegionalTransform

DIRECTIONS = 32


def regional_basis(transform: RegionalTransform, unit: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return the coordinates (shape, direction) and the basis (direction, region, step), whose product is the columns.

    As in `MediaDesign`, the basis spans random mixtures of the columns, and the sampler calls a return of `unit` 1.
    It is orthonormal once each region is divided by its size, so that small regions count as much as large ones.
    """
    market, prior = transform.market, transform.shapes.prior
    regions, rows = market.compared, market.steps.ravel()
    sizes = market.sizes[regions, None]
    weights = rng.normal(size=(DIRECTIONS, len(prior))) * prior**0.25
    mixtures = np.hstack([columns.mixed(weights) for _, columns in transform.by_region(regions, rows)])
    mixtures = mixtures.reshape(DIRECTIONS, len(regions), *market.steps.shape).sum(axis=3) / sizes
    basis = qr(mixtures.reshape(DIRECTIONS, -1).T, mode="economic", check_finite=False)[0].T.reshape(mixtures.shape)

    coordinates = np.zeros((len(prior), DIRECTIONS))
    for batch, columns in transform.by_region(regions, rows):
        by_row = np.repeat(basis[:, batch] / sizes[batch], market.steps.shape[1], axis=2)
        coordinates += columns.products(by_row.reshape(DIRECTIONS, -1))
    return unit * coordinates, basis * sizes
