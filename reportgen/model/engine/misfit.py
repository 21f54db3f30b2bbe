"""Allow for a true shape that is none of the candidates, by as much as the residuals show.

    column = candidate + misfit × sum over components of z × component,   z ~ N(0, 1)

The components are the main ways in which the candidates differ, so a misfit of 1 is as large as those differences.
The z are integrated out with the base. See Kennedy and O'Hagan, "Bayesian calibration of computer models" (2001).
"""

import numpy as np

from reportgen.arrays import Array
from reportgen.model.engine.design import MediaDesign
from reportgen.model.engine.likelihood import Likelihood
from reportgen.model.engine.sampler import Posterior
from reportgen.model.spec import MediaPrior

COMPONENTS = 12
FITTED_DIRECTIONS = 3  # the choice of a channel's shape and return hides any misfit in its best measured directions


def misfit_columns(design: MediaDesign, likelihood: Likelihood, pilot: Posterior, media: MediaPrior) -> Array:
    """Return the components as (component, row), scaled so that a coefficient's prior variance is the errors' own.

    The misfit is its posterior mean over the prior's grid, given the residuals of the pilot run's draws.
    """
    channels, directions = likelihood.cross.shape
    sizes = pilot.returns.mean(axis=0) * _distance_from_straight(design, likelihood, pilot) / np.sqrt(pilot.variance)
    components = design.components(COMPONENTS) * sizes[:, None, None]
    stacked = np.einsum("ckd,ce->cked", components, np.eye(channels)).reshape(-1, channels * directions)
    gram = likelihood.gram.reshape(channels * directions, -1)
    fits = pilot.returns[..., None] * likelihood.coordinates[np.arange(channels), pilot.shapes]
    residual = likelihood.cross.ravel() - fits.mean(axis=0).ravel() @ gram

    sizes, rotation = np.linalg.eigh(stacked @ gram @ stacked.T)
    squares = (rotation.T @ stacked @ residual) ** 2 / pilot.variance
    sizes, squares = sizes[: -FITTED_DIRECTIONS * channels], squares[: -FITTED_DIRECTIONS * channels]
    variances = np.square(media.misfits)[:, None]
    inflation = 1 + variances * np.maximum(sizes, 0)
    log_likelihoods = np.sum(variances * squares / inflation - np.log(inflation), axis=1) / 2
    misfit = np.average(media.misfits, weights=np.exp(log_likelihoods - log_likelihoods.max()))
    return misfit * np.concatenate(components @ design.bases)


def _distance_from_straight(design: MediaDesign, likelihood: Likelihood, pilot: Posterior) -> Array:
    """Return how far each channel's drawn shapes are from a straight line with no lag, over how far the prior's are.

    An effect that is nearly the spend itself has little shape to get wrong. The distance is the root mean squared sine
    of the angle between two columns, net of the base. The straight line is shape 0.
    """
    channels, norms = np.arange(len(likelihood.cross)), likelihood.squared_norms
    straight = likelihood.gram[channels, :, channels] @ likelihood.coordinates[:, 0, :, None]
    overlaps = (likelihood.coordinates @ straight)[..., 0]
    squared_sines = np.maximum(1 - overlaps**2 / (norms * norms[:, :1] + 1e-300), 0)
    return np.sqrt(squared_sines[channels, pilot.shapes].mean(axis=0) / (squared_sines @ design.prior + 1e-12))
