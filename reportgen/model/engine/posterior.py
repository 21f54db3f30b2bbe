"""From the sampler's draws to each channel's effect."""

from dataclasses import replace

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset, Window
from reportgen.model.engine.effect import NationalEffect
from reportgen.model.engine.likelihood import Likelihood
from reportgen.model.engine.media import MediaTransform
from reportgen.model.engine.prior import Prior
from reportgen.model.engine.sampler import sample
from reportgen.model.spec import ModelSpec
from reportgen.schema.model import Sampling

ACTIVE = 0.3  # a channel is active in a window that has this share of its average exposure


def unit_return(dataset: Dataset, transforms: list[MediaTransform]) -> float:
    """Return the return that the sampler calls 1, at which the whole budget would buy the whole outcome."""
    return float(np.abs(dataset.outcome[dataset.fitted]).sum() / np.sum([each.cost for each in transforms]))


def sample_effects(
    dataset: Dataset,
    transforms: list[MediaTransform],
    likelihood: Likelihood,
    prior: Prior,
    spec: ModelSpec,
    rng: np.random.Generator,
) -> tuple[tuple[NationalEffect, ...], Sampling]:
    """Run the sampler, and return each transform's effect with a record of how well the chains agreed.

    Ranges come from widened returns. Each gets a relative error, because no candidate is the true shape, and a draw of
    exactly zero becomes a return that is too small for the data to detect. Where an experiment has measured that error,
    it corrects the estimate too.
    """
    lifts, spread = likelihood.lifts, spec.media.shape_error
    if lifts:
        likelihood = replace(likelihood, lifts=lifts.with_errors_integrated_out(spread))
    posterior = sample(likelihood, prior, spec.effort, spec.seed)
    returns = posterior.returns
    undetectable = np.abs(rng.normal(size=returns.shape)) * posterior.negligible
    factors = rng.lognormal(0, spread, returns.shape)
    if lifts:
        returns = returns * np.exp(lifts.draw_errors(returns, posterior.shapes, spread, rng))
        factors[:, lifts.depths.any(axis=0)] = 1
    unit = unit_return(dataset, transforms)
    returns, widened = returns * unit, np.where(returns > 0, returns * factors, undetectable) * unit
    effects = tuple(
        _effect(transform, dataset.reported, posterior.shapes[:, at], returns[:, at], widened[:, at])
        for at, transform in enumerate(transforms)
    )
    return effects, Sampling(
        spec.effort.chains, len(returns), posterior.r_hat, posterior.r_hat <= spec.effort.most_r_hat
    )


def _effect(transform: MediaTransform, window: Window, shapes: Array, returns: Array, widened: Array) -> NationalEffect:
    """Return an effect whose estimate for the window is the posterior median, if the channel was active there."""
    prior = transform.shapes.prior
    weights = np.bincount(shapes, returns, len(prior)) if returns.any() else prior
    weights = weights / weights.sum()
    by_shape = transform.columns(window.rows).products(window.shares[None])[:, 0]
    is_active = by_shape @ weights > ACTIVE * np.abs(transform.exposure).mean() * window.shares.sum()
    relative = by_shape[shapes] / (by_shape @ weights) if is_active else 1
    return NationalEffect.of(transform, float(np.median(returns * relative)), weights, (shapes, widened))
