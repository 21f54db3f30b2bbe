"""Fit the national model: first the hyperparameters, then the channels' posterior with the base integrated out."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from reportgen.arrays import Array
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.dataset import Dataset
from reportgen.model.engine.baseline import SHAPE_TERMS, Baseline, make_baseline
from reportgen.model.engine.design import MediaDesign
from reportgen.model.engine.effect import NationalEffect
from reportgen.model.engine.growth import Growth
from reportgen.model.engine.hyperparameters import Hyperparameters, MediaApproximation, learn
from reportgen.model.engine.likelihood import Likelihood
from reportgen.model.engine.media import Conditions, MediaTransform
from reportgen.model.engine.misfit import misfit_columns
from reportgen.model.engine.model import NationalModel
from reportgen.model.engine.posterior import sample_effects, unit_return
from reportgen.model.engine.prior import Prior
from reportgen.model.engine.sampler import sample
from reportgen.model.engine.shapes import Shapes
from reportgen.model.lines import fit_lines
from reportgen.model.spec import PILOT, ROUGH_LEAST_LEVEL, ROUGH_RETURN_SPREAD, MediaPrior, ModelSpec

DIRECTIONS = 40  # a channel's candidate columns are alike enough to lie almost wholly in this many
SHAPE_COMPONENTS = 6  # while the noise is learned, each channel's shapes may differ in this many ways
EXACT_FIT = 1e-12  # straight lines fit exactly if they leave this share of the outcome's variance

Groups = tuple[ChannelGroup, ...]
TransformMaker = Callable[[Dataset, ChannelGroup, Shapes, Conditions], MediaTransform]


def fit_national(
    dataset: Dataset, groups: Groups, spec: ModelSpec, experiment_only: Groups, make: TransformMaker = MediaTransform
) -> NationalModel:
    """Return the Bayesian model, or plain least squares where the rows are too few or straight lines fit exactly."""
    baseline = make_baseline(dataset, len(groups))
    if not groups:
        return NationalModel(
            spec, dataset, (), baseline.open_rows, (), None, learn(baseline, _no_channels(dataset), spec.baseline)
        )
    if dataset.experiments or dataset.expected_returns:  # these need a prior, so shapes are drawn however few the rows
        left_out = tuple(term for term in baseline.left_out if term not in SHAPE_TERMS)
        return _fit_bayesian(replace(baseline, left_out=left_out), groups, spec, experiment_only, make)
    return _fit_least_squares(dataset, groups, spec) or _fit_bayesian(baseline, groups, spec, experiment_only, make)


def _fit_least_squares(dataset: Dataset, groups: Groups, spec: ModelSpec) -> NationalModel | None:
    """Return plain OLS if the rows are too few to learn shapes or straight lines fit exactly, and otherwise None."""
    baseline = make_baseline(dataset, len(groups), plain=True)
    fitted, count = dataset.fitted, len(groups)
    outcome = dataset.outcome[fitted]
    transforms = [MediaTransform(dataset, group, Shapes.straight(), Conditions()) for group in groups]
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


def _fit_bayesian(
    baseline: Baseline, groups: Groups, spec: ModelSpec, experiment_only: Groups, make: TransformMaker
) -> NationalModel:
    """Learn the base under a rough version of the channels, and then sample the channels given its hyperparameters."""
    dataset, rng = baseline.dataset, np.random.default_rng(spec.seed)
    is_observable = np.array([group not in experiment_only for group in groups])
    conditions = _conditions(baseline.growth, spec.media)
    shapes = _shapes(dataset, conditions, spec.media)
    transforms = [make(dataset, group, shapes, conditions) for group in groups]
    unit = unit_return(dataset, transforms)
    design = MediaDesign.of(transforms, dataset.fitted, unit, DIRECTIONS, rng)
    level = min(_prior(dataset, transforms, spec).level, spec.returns.most_assumed_share)
    hyperparameters = learn(baseline, _normal_approximation(design, transforms, is_observable, level), spec.baseline)
    del design  # it is large, and is made again once demand is known

    conditions = replace(conditions, demand=hyperparameters.demand)
    shapes = _shapes(dataset, conditions, spec.media)
    transforms = [transform.with_gains(shapes, conditions) for transform in transforms]
    design = MediaDesign.of(transforms, dataset.fitted, unit, DIRECTIONS, rng)
    design.bases[~is_observable] = 0
    prior = _prior(dataset, transforms, spec)
    rows = np.intersect1d(dataset.observational_rows, baseline.open_rows)
    model = NationalModel(spec, dataset, (), rows, experiment_only, None, hyperparameters, prior)
    model = model.allowing_for(hyperparameters.demand_columns)
    likelihood = _likelihood(model, design)
    misfit = misfit_columns(design, likelihood, sample(likelihood, prior, PILOT, spec.seed), spec.media)
    model = model.allowing_for(_on_all_rows(misfit.T, dataset))
    likelihood = _likelihood(model, design)
    effects, sampling = sample_effects(dataset, transforms, likelihood, prior, spec, rng)
    return replace(model, effects=effects, sampling=sampling, likelihood=likelihood)


def _conditions(growth: Growth, media: MediaPrior) -> Conditions:
    power = media.growth_share if growth.launch is None else media.launch_share
    return Conditions(lambda rows: growth.trend(rows) ** power, growth.marked_weekdays)


def _shapes(dataset: Dataset, conditions: Conditions, media: MediaPrior) -> Shapes:
    return Shapes.for_dataset(dataset, media, bool(conditions.demand), conditions.weekdays is not None)


def _prior(dataset: Dataset, transforms: list[MediaTransform], spec: ModelSpec) -> Prior:
    unit, costs = unit_return(dataset, transforms), np.array([transform.cost for transform in transforms])
    prior = Prior.of(
        spec.returns, 1 / unit if dataset.is_money else None, costs / costs.sum(), transforms[0].shapes.prior
    )
    expected = {dataset.panel.group([at]): np.divide(ends, unit) for at, ends in dataset.expected_returns.items()}
    return prior.expecting({at: expected[each.group] for at, each in enumerate(transforms) if each.group in expected})


def _likelihood(model: NationalModel, design: MediaDesign) -> Likelihood:
    bases = design.bases[..., np.isin(model.dataset.fitted, model.training_rows)]
    products = model.partial_ridge.products(np.vstack([*bases, model.target]))
    return Likelihood.of(design.coordinates, products, max(model.degrees_of_freedom, 1))


def _no_channels(dataset: Dataset) -> MediaApproximation:
    nothing = np.zeros((len(dataset), 0))
    return MediaApproximation(nothing.sum(axis=1), nothing, nothing, nothing)


def _normal_approximation(
    design: MediaDesign, transforms: list[MediaTransform], is_observable: Array, level: float
) -> MediaApproximation:
    """Return the channels as normal random effects around a return of `level`, to learn the hyperparameters with.

    Each channel enters as its average shape under the prior, plus the principal components of its shapes.
    """
    dataset = transforms[0].dataset
    if not is_observable.any():
        return _no_channels(dataset)
    averages = design.averages[is_observable].T
    departures = np.concatenate((design.components(SHAPE_COMPONENTS) @ design.bases)[is_observable]).T
    # Together they are as large as the outcome, like the baseline's columns, so that one guess suits any business.
    size = np.sum(averages, axis=1).mean()
    departures *= size / (np.sqrt(np.mean(np.sum(departures**2, axis=1))) + 1e-12 * size)
    exposure = np.column_stack([transform.exposure for transform in transforms])[:, is_observable]
    spread = ROUGH_RETURN_SPREAD * max(level, ROUGH_LEAST_LEVEL)
    return MediaApproximation(
        mean=_on_all_rows(level * averages.sum(axis=1), dataset),
        returns=_on_all_rows(spread * averages, dataset),
        shapes=_on_all_rows(departures, dataset),
        exposure=exposure,
    )


def _on_all_rows(values: Array, dataset: Dataset) -> Array:
    """Return values that are given for the fitted rows, with zeros for the dataset's other rows."""
    padded = np.zeros((len(dataset), *values.shape[1:]))
    padded[dataset.fitted] = values
    return padded
