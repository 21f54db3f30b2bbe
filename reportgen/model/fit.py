"""Fit the planning model: hyperparameters first, then the channels' posterior with the baseline integrated out."""

from dataclasses import replace

import numpy as np
from scipy.linalg import qr
from scipy.special import stdtrit

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset, Window
from reportgen.model.baseline import SHAPE_TERMS, Baseline, make_baseline
from reportgen.model.calibration import LiftLikelihood, LiftObservation
from reportgen.model.effect import MediaEffect, Model, Units
from reportgen.model.hyperparameters import Hyperparameters, MediaApproximation, learn
from reportgen.model.lines import fit_lines
from reportgen.model.media import MediaColumns, MediaTransform, Shapes
from reportgen.model.prior import Prior
from reportgen.model.sampler import Likelihood, Posterior, sample
from reportgen.model.spec import MediaPrior, ModelSpec

DIRECTIONS = 40  # a channel's candidate columns are alike enough to lie almost wholly in this many
SHAPE_COMPONENTS = 6  # per channel, the main ways its shapes differ, allowed for while the noise is learned
MOST_STAND_IN_SHARE = 0.4  # of the outcome
ACTIVE = 0.3  # of a channel's average exposure
EXACT_FIT = 1e-12  # of the outcome's variance


def fit_model(dataset: Dataset, units: Units, spec: ModelSpec, hidden: Units = ()) -> Model:
    """Each of `units` is a channel, or channels to estimate as one. The rows say nothing of those that are `hidden`."""
    baseline = make_baseline(dataset, len(units))
    if not units:
        return Model(spec, learn(baseline, _no_channels(dataset), spec.baseline), (), None, dataset.fitted)
    if dataset.experiments or dataset.expected_returns:  # these need a prior, so shapes are drawn however few the rows
        left_out = tuple(term for term in baseline.left_out if term not in SHAPE_TERMS)
        return _fit_shaped(replace(baseline, left_out=left_out), units, spec, hidden)
    return _fit_straight(dataset, units, spec) or _fit_shaped(baseline, units, spec, hidden)


def with_tests(model: Model, tests: tuple[LiftObservation, ...], overruled: Units, shown: Units) -> Model:
    """Sampled again, with the tests as observations. The rows no longer speak for an `overruled` effect.

    If its tests have `shown` it, it is not zero, however much smaller it is than the prior allows for.
    """
    assert model.likelihood
    assert model.prior
    working = frozenset(model.place_of(unit) for unit in overruled if unit in shown)
    likelihood = model.likelihood
    model = replace(model, prior=replace(model.prior, working=working))
    transforms = [effect.transform for effect in model.effects]
    for at in map(model.place_of, overruled):
        likelihood = likelihood.free_of(at, model.effects[at].weights)
    observed = LiftLikelihood.of(tests, transforms, model.spec.media.transfer, _unit_return(model.dataset, transforms))
    return _sampled(model, transforms, replace(likelihood, tests=observed), np.random.default_rng(model.spec.seed))


def _fit_straight(dataset: Dataset, units: Units, spec: ModelSpec) -> Model | None:
    """Plain OLS, where there are too few rows to learn shapes or straight lines leave nothing to learn."""
    baseline = make_baseline(dataset, len(units), plain=True)
    fitted, count = dataset.fitted, len(units)
    outcome = dataset.outcome[fitted]
    transforms = [MediaTransform(dataset, unit, Shapes.straight(), growth=0) for unit in units]
    media = [transform.columns(fitted).mixed(np.ones(1)) for transform in transforms]
    columns = np.column_stack([baseline.columns(fitted), *media])
    _, leftover, rank, _ = np.linalg.lstsq(columns / np.linalg.norm(columns, axis=0), outcome, rcond=1e-8)
    if rank < columns.shape[1]:
        return None
    if baseline.learns_shapes and leftover[0] > EXACT_FIT * np.var(outcome) * len(fitted):
        return None

    lines = fit_lines(outcome, columns[:, 1:])
    slopes = lines.coefficients[-count:]
    rng = np.random.default_rng(spec.seed)
    draws = spec.effort.chains * spec.effort.kept
    degrees_of_freedom = len(fitted) - columns.shape[1]
    errors = rng.multivariate_normal(np.zeros(count), lines.covariance[-count:, -count:], draws, check_valid="ignore")
    returns = slopes + errors * np.sqrt(degrees_of_freedom / rng.chisquare(degrees_of_freedom, (draws, 1)))
    margins = stdtrit(degrees_of_freedom, 0.975) * np.sqrt(np.maximum(lines.covariance.diagonal()[-count:], 0))
    effects = tuple(
        MediaEffect(transform, float(slope), np.ones(1), np.zeros(draws, int), drawn, exact_margin=float(margin))
        for transform, slope, drawn, margin in zip(transforms, slopes, returns.T, margins, strict=True)
    )
    return Model(spec, Hyperparameters.plain(replace(baseline, learns_shapes=False)), effects, None, fitted)


def _fit_shaped(baseline: Baseline, units: Units, spec: ModelSpec, hidden: Units) -> Model:
    dataset = baseline.dataset
    fitted = dataset.fitted
    shapes = Shapes.for_dataset(dataset, spec.media)
    growth = spec.media.growth_share * baseline.growth.yearly
    transforms = [MediaTransform(dataset, unit, shapes, growth) for unit in units]
    to_return = _unit_return(dataset, transforms)
    costs = np.array([transform.cost for transform in transforms])
    prior = Prior.of(spec.returns, 1 / to_return if dataset.is_money else None, costs / costs.sum(), shapes.prior)
    expected = {(channel,): np.divide(ends, to_return) for channel, ends in dataset.expected_returns.items()}
    prior = prior.expecting({at: expected[unit] for at, unit in enumerate(units) if unit in expected})

    rng = np.random.default_rng(spec.seed)
    compressed = [_compress(transform.columns(fitted), shapes.prior, rng) for transform in transforms]
    coordinates = np.array([each for each, _ in compressed]) * to_return
    bases = np.array([each for _, each in compressed])
    shown = [at for at, unit in enumerate(units) if unit not in hidden]
    stand_in = _no_channels(dataset)
    if shown:
        stand_in = _stand_in(coordinates[shown], bases[shown], prior, [transforms[at] for at in shown])
    bases[[unit in hidden for unit in units]] = 0

    model = Model(spec, learn(baseline, stand_in, spec.baseline), (), prior, dataset.untested, hidden)
    products = model.ridge.products(np.vstack([*bases[..., np.isin(fitted, model.seen)], model.target]))
    return _sampled(model, transforms, Likelihood.of(coordinates, products, max(model.degrees_of_freedom, 1)), rng)


def _unit_return(dataset: Dataset, transforms: list[MediaTransform]) -> float:
    """The return that the sampler calls 1, at which the whole budget would buy the whole outcome."""
    return float(np.abs(dataset.outcome[dataset.fitted]).sum() / np.sum([each.cost for each in transforms]))


def _sampled(model: Model, transforms: list[MediaTransform], likelihood: Likelihood, rng: np.random.Generator) -> Model:
    assert model.prior
    spec, dataset = model.spec, model.dataset
    posterior = sample(likelihood, model.prior, spec.effort, spec.seed)
    to_return = _unit_return(dataset, transforms)
    returns = posterior.returns * to_return
    blurred = _blurred(posterior, model.prior, spec.media, rng) * to_return
    effects = (
        _effect(
            transform, dataset.reported, posterior.shapes[:, at], returns[:, at], blurred[:, at], posterior.r_hat[at]
        )
        for at, transform in enumerate(transforms)
    )
    return replace(model, effects=tuple(effects), likelihood=likelihood)


def _no_channels(dataset: Dataset) -> MediaApproximation:
    nothing = np.zeros((len(dataset.fitted), 0))
    return MediaApproximation(nothing.sum(axis=1), nothing, nothing, nothing)


def _blurred(posterior: Posterior, prior: Prior, media: MediaPrior, rng: np.random.Generator) -> Array:
    """The returns that ranges are drawn from. No candidate is the true shape, and no data can show an exact zero."""
    size = posterior.returns.shape
    too_small_to_see = np.abs(rng.normal(size=size)) * np.minimum(posterior.resolution, media.negligible * prior.level)
    return np.where(
        posterior.returns > 0, posterior.returns * rng.lognormal(0, media.shape_error, size), too_small_to_see
    )


def _compress(columns: MediaColumns, prior: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Every column's coordinates in a small orthonormal basis, and that basis.

    The basis spans random mixtures of the columns: Halko, Martinsson and Tropp, "Finding Structure with Randomness".
    """
    mixtures = columns.mixed(rng.normal(size=(min(DIRECTIONS, len(prior)), len(prior))) * prior**0.25)
    basis = qr(mixtures.T, mode="economic", check_finite=False)[0].T
    return columns.products(basis), basis


def _stand_in(coordinates: Array, bases: Array, prior: Prior, transforms: list[MediaTransform]) -> MediaApproximation:
    """Shapes are not yet known, so each channel enters as its average shape plus departures from it."""
    level = min(prior.level, MOST_STAND_IN_SHARE)
    centres = prior.shapes @ coordinates
    averages = np.einsum("cd,cdn->nc", centres, bases)
    spread = np.sqrt(prior.shapes)[:, None] * (coordinates - centres[:, None])
    variances, directions = np.linalg.eigh(spread.transpose(0, 2, 1) @ spread)
    main = (directions * np.sqrt(np.maximum(variances, 0))[:, None])[..., -SHAPE_COMPONENTS:]
    departures = np.concatenate(main.transpose(0, 2, 1) @ bases).T
    # Together they are as large as the outcome, like the baseline's columns, so that one guess suits any business.
    size = np.sum(averages, axis=1).mean()
    departures *= size / (np.sqrt(np.mean(np.sum(departures**2, axis=1))) + 1e-12 * size)
    exposure = np.column_stack([transform.exposure for transform in transforms])
    return MediaApproximation(level * averages.sum(axis=1), averages * 1.5 * max(level, 0.1), departures, exposure)


def _effect(
    transform: MediaTransform, window: Window, shapes: Array, returns: Array, blurred: Array, r_hat: float
) -> MediaEffect:
    """The coefficient is set so that the window's credit is its posterior median, if the channel was active there."""
    prior = transform.shapes.prior
    weights = np.bincount(shapes, returns, len(prior)) if returns.any() else prior
    weights = weights / weights.sum()
    by_shape = transform.columns(window.rows).products(window.shares[None])[:, 0]
    is_active = by_shape @ weights > ACTIVE * np.abs(transform.exposure).mean() * window.shares.sum()
    relative = by_shape[shapes] / (by_shape @ weights) if is_active else 1
    return MediaEffect(transform, float(np.median(returns * relative)), weights, shapes, blurred, float(r_hat))
