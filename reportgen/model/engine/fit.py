"""Fit the national model: first the hyperparameters, then the channels' posterior with the base integrated out."""

from dataclasses import replace

import numpy as np
from scipy.linalg import qr
from scipy.special import stdtrit

from reportgen.arrays import Array
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.dataset import Dataset
from reportgen.model.engine.baseline import SHAPE_TERMS, Baseline, make_baseline
from reportgen.model.engine.effect import NationalEffect
from reportgen.model.engine.hyperparameters import Hyperparameters, MediaApproximation, learn
from reportgen.model.engine.media import MediaColumns, MediaTransform, Shapes
from reportgen.model.engine.model import NationalModel
from reportgen.model.engine.posterior import sample_effects, unit_return
from reportgen.model.engine.prior import Prior
from reportgen.model.engine.likelihood import Likelihood
from reportgen.model.lines import fit_lines
from reportgen.model.spec import ModelSpec

DIRECTIONS = 40  # a channel's candidate columns are alike enough to lie almost wholly in this many
SHAPE_COMPONENTS = 6  # while the noise is learned, each channel's shapes may differ in this many ways
MOST_ASSUMED_SHARE = 0.4  # while the noise is learned, marketing is expected to buy at most this share of the outcome
EXACT_FIT = 1e-12  # straight lines fit exactly if they leave this share of the outcome's variance

Groups = tuple[ChannelGroup, ...]


def fit_national(dataset: Dataset, groups: Groups, spec: ModelSpec, experiment_only: Groups) -> NationalModel:
    """Return the Bayesian model, or plain least squares where the rows are too few or straight lines fit exactly."""
    baseline = make_baseline(dataset, len(groups))
    if not groups:
        return NationalModel(
            spec, dataset, (), dataset.fitted, (), None, learn(baseline, _no_channels(dataset), spec.baseline)
        )
    if dataset.experiments or dataset.expected_returns:  # these need a prior, so shapes are drawn however few the rows
        left_out = tuple(term for term in baseline.left_out if term not in SHAPE_TERMS)
        return _fit_bayesian(replace(baseline, left_out=left_out), groups, spec, experiment_only)
    return _fit_least_squares(dataset, groups, spec) or _fit_bayesian(baseline, groups, spec, experiment_only)


def _fit_least_squares(dataset: Dataset, groups: Groups, spec: ModelSpec) -> NationalModel | None:
    """Return plain OLS if the rows are too few to learn shapes or straight lines fit exactly, and otherwise None."""
    baseline = make_baseline(dataset, len(groups), plain=True)
    fitted, count = dataset.fitted, len(groups)
    outcome = dataset.outcome[fitted]
    transforms = [MediaTransform(dataset, group, Shapes.straight(), growth=0) for group in groups]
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
        NationalEffect.of(transform, float(slope), np.ones(1), (np.zeros(draws, int), drawn), float(margin))
        for transform, slope, drawn, margin in zip(transforms, slopes, returns.T, margins, strict=True)
    )
    hyperparameters = Hyperparameters.plain(replace(baseline, learns_shapes=False))
    return NationalModel(spec, dataset, effects, fitted, (), None, hyperparameters)


def _fit_bayesian(baseline: Baseline, groups: Groups, spec: ModelSpec, experiment_only: Groups) -> NationalModel:
    dataset = baseline.dataset
    fitted = dataset.fitted
    shapes = Shapes.for_dataset(dataset, spec.media)
    growth = spec.media.growth_share * baseline.growth.yearly
    transforms = [MediaTransform(dataset, group, shapes, growth) for group in groups]
    unit = unit_return(dataset, transforms)
    costs = np.array([transform.cost for transform in transforms])
    prior = Prior.of(spec.returns, 1 / unit if dataset.is_money else None, costs / costs.sum(), shapes.prior)
    expected = {dataset.panel.group([at]): np.divide(ends, unit) for at, ends in dataset.expected_returns.items()}
    prior = prior.expecting({at: expected[group] for at, group in enumerate(groups) if group in expected})

    rng = np.random.default_rng(spec.seed)
    compressed = [_compress(transform.columns(fitted), shapes.prior, rng) for transform in transforms]
    coordinates = np.array([each for each, _ in compressed]) * unit
    bases = np.array([each for _, each in compressed])
    observable = [at for at, group in enumerate(groups) if group not in experiment_only]
    approximation = _no_channels(dataset)
    if observable:
        approximation = _normal_approximation(
            coordinates[observable], bases[observable], prior, [transforms[at] for at in observable]
        )
    bases[[group in experiment_only for group in groups]] = 0

    hyperparameters = learn(baseline, approximation, spec.baseline)
    model = NationalModel(spec, dataset, (), dataset.observational_rows, experiment_only, None, hyperparameters, prior)
    products = model.ridge.products(np.vstack([*bases[..., np.isin(fitted, model.training_rows)], model.target]))
    likelihood = Likelihood.of(coordinates, products, max(model.degrees_of_freedom, 1))
    effects, sampling = sample_effects(dataset, transforms, likelihood, prior, spec, rng)
    return replace(model, effects=effects, sampling=sampling, likelihood=likelihood)


def _no_channels(dataset: Dataset) -> MediaApproximation:
    nothing = np.zeros((len(dataset.fitted), 0))
    return MediaApproximation(nothing.sum(axis=1), nothing, nothing, nothing)


def _compress(columns: MediaColumns, prior: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return every shape's coordinates (shape, direction) in a small orthonormal basis, and that (direction, row).

    The basis spans random mixtures of the columns: Halko, Martinsson and Tropp, "Finding Structure with Randomness".
    """
    mixtures = columns.mixed(rng.normal(size=(min(DIRECTIONS, len(prior)), len(prior))) * prior**0.25)
    basis = qr(mixtures.T, mode="economic", check_finite=False)[0].T
    return columns.products(basis), basis


def _normal_approximation(
    coordinates: Array, bases: Array, prior: Prior, transforms: list[MediaTransform]
) -> MediaApproximation:
    """Return the channels as normal random effects, for use while the hyperparameters are learned.

    Each channel enters as its average shape under the prior, plus the principal components of its shapes.
    """
    level = min(prior.level, MOST_ASSUMED_SHARE)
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
