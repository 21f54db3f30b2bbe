"""Fit the pooled model, whose likelihood is that of the market's total times that of the regions' contrasts.

The total is the national engine's. The contrasts have each step's level taken out, so they hold nothing that the total
does, and no row is evidence twice. Both depend on the same returns and shapes, which one sampler draws.
"""

from dataclasses import dataclass, fields, replace

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.regional import RegionalMarket
from reportgen.model.engine.design import MediaDesign
from reportgen.model.engine.effect import NationalEffect
from reportgen.model.engine.fit import Groups, fit_national
from reportgen.model.engine.likelihood import Likelihood
from reportgen.model.engine.media import Conditions, MediaTransform
from reportgen.model.engine.misfit import misfit_columns
from reportgen.model.engine.model import NationalModel
from reportgen.model.engine.posterior import sample_effects, unit_return
from reportgen.model.engine.regional.comparison import RegionalComparison
from reportgen.model.engine.regional.contrasts import integrated_out
from reportgen.model.engine.regional.design import DIRECTIONS, regional_basis
from reportgen.model.engine.regional.model import PooledModel
from reportgen.model.engine.regional.transform import RegionalTransform
from reportgen.model.engine.sampler import Posterior, sample
from reportgen.model.engine.shapes import Shapes
from reportgen.model.regional import RegionalEffect
from reportgen.model.spec import PILOT, QUICK, ModelSpec

LEAST_EFFECTIVENESS = 0.1
LEAST_RETURN = 0.02  # of the prior's level, so that an effect that seems idle still has a column


def fit_pooled(dataset: Dataset, groups: Groups, spec: ModelSpec, experiment_only: Groups) -> NationalModel:
    """Return the pooled model or, if comparing the regions can say nothing of any group, the national one."""
    market = RegionalMarket(dataset)
    informed = [at for at, group in enumerate(groups) if group not in experiment_only and not market.obstacle(group)]
    if not informed:
        return fit_national(dataset, groups, spec, experiment_only)

    def transform_of(dataset: Dataset, group: ChannelGroup, shapes: Shapes, conditions: Conditions) -> MediaTransform:
        if groups.index(group) not in informed:
            return MediaTransform(dataset, group, shapes, conditions)
        return RegionalTransform(market, group, shapes, conditions)

    national = fit_national(dataset, groups, replace(spec, effort=PILOT), experiment_only, transform_of)
    if not national.sampling:  # straight lines fit exactly, or the rows are too few for shapes
        return fit_national(dataset, groups, spec, experiment_only)
    spec = replace(spec, media=replace(spec.media, shape_error=spec.regions.shape_error))
    return _with_contrasts(replace(national, spec=spec), market, informed)


@dataclass(frozen=True)
class _RegionalMedia:
    """This class holds the effects' columns by compared region and step. Those not `informed` have no coordinates."""

    national: NationalModel
    market: RegionalMarket
    informed: list[int]
    coordinates: Array  # (effect, shape, direction)
    bases: Array  # (informed effect, direction, region, step)

    @classmethod
    def of(cls, national: NationalModel, market: RegionalMarket, informed: list[int]) -> "_RegionalMedia":
        rng, transforms = np.random.default_rng(national.spec.seed), [each.transform for each in national.effects]
        unit = unit_return(market.dataset, transforms)
        coordinates = np.zeros((len(transforms), len(transforms[0].shapes.prior), DIRECTIONS))
        bases = np.zeros((len(informed), DIRECTIONS, len(market.compared), len(market.steps)))
        for row, at in enumerate(informed):
            transform = transforms[at]
            assert isinstance(transform, RegionalTransform)
            coordinates[at], bases[row] = regional_basis(transform, unit, rng)
        return cls(national, market, informed, coordinates, bases)

    def contributions(self, posterior: Posterior) -> Array:
        """Return what each effect adds on average over these draws, as (effect, region, step)."""
        assert self.national.prior
        market, prior = self.market, self.national.prior
        unit = unit_return(market.dataset, [each.transform for each in self.national.effects])
        added = []
        for at, effect in enumerate(self.national.effects):
            by_shape = np.bincount(posterior.shapes[:, at], posterior.returns[:, at], len(prior.shapes))
            weights = by_shape / len(posterior.returns) + LEAST_RETURN * prior.level * prior.shapes
            if at in self.informed:
                added.append(np.tensordot(weights @ self.coordinates[at], self.bases[self.informed.index(at)], 1))
            else:
                exposure = market.exposure(effect.group).sum(axis=1)
                column = unit * effect.transform.columns(market.dataset.rows).mixed(weights)
                added.append(np.outer(exposure[market.compared] / exposure.sum(), market.by_step(column)))
        return np.array(added)

    def likelihoods(self, comparison: RegionalComparison, variance: float) -> list[Likelihood]:
        """Return the contrasts' likelihoods for estimates and for judging evidence, at the national `variance`."""
        both = comparison.products(comparison.relative(np.concatenate(self.bases)))
        return [self._likelihood(variance * products, comparison.degrees_of_freedom) for products in both]

    def _likelihood(self, products: Array, degrees_of_freedom: int) -> Likelihood:
        size = len(self.coordinates) * DIRECTIONS
        places = np.r_[(np.array(self.informed)[:, None] * DIRECTIONS + np.arange(DIRECTIONS)).ravel(), size]
        padded = np.zeros((size + 1, size + 1))
        padded[np.ix_(places, places)] = products
        return Likelihood.of(self.coordinates, padded, degrees_of_freedom)


def _with_contrasts(national: NationalModel, market: RegionalMarket, informed: list[int]) -> PooledModel:
    """Learn the regions' hyperparameters in two rounds, the second from a short run with them, and sample in full."""
    total, prior, spec = national.likelihood, national.prior, national.spec
    assert total
    assert prior
    media = _RegionalMedia.of(national, market, informed)
    pilot = sample(total, prior, QUICK, spec.seed)
    variance = pilot.variance
    comparison = RegionalComparison(market, national, informed, media.contributions(pilot))
    for _ in range(2):
        comparison.learn(media.contributions(pilot))
        contrasts, proof = media.likelihoods(comparison, variance)
        pilot = sample(joined(total, contrasts), prior, QUICK, spec.seed)
    misfit = _misfit(contrasts, pilot, national)
    contrasts, proof = (_allowing_for(misfit, each) for each in (contrasts, proof))

    likelihood, transforms = joined(total, contrasts), [effect.transform for effect in national.effects]
    rng = np.random.default_rng(spec.seed)
    effects, sampling = sample_effects(national.dataset, transforms, likelihood, prior, spec, rng)
    departures, errors = comparison.departures(media.contributions(pilot))
    by_region = {
        effects[at].group: _regional_effect(effects[at], departures[at], errors[at], comparison.variances[at])
        for at in informed
    }
    inherited = {each.name: getattr(national, each.name) for each in fields(national)}
    pooled = PooledModel(**inherited, contrasts=proof, by_region=by_region)
    return replace(pooled, effects=effects, sampling=sampling, likelihood=likelihood)


def joined(total: Likelihood, contrasts: Likelihood) -> Likelihood:
    """Return the product of the two likelihoods, in which each channel's directions are those of both."""
    first = total.cross.shape[1]
    cross = np.hstack([total.cross, contrasts.cross])
    gram = np.zeros(cross.shape * 2)
    gram[:, :first, :, :first] = total.gram
    gram[:, first:, :, first:] = contrasts.gram
    return Likelihood(
        np.concatenate([total.coordinates, contrasts.coordinates], axis=2),
        gram,
        cross,
        total.outcome_squares + contrasts.outcome_squares,
        total.degrees_of_freedom + contrasts.degrees_of_freedom,
    )


def _misfit(contrasts: Likelihood, pilot: Posterior, national: NationalModel) -> Array:
    """Return the ways in which a shape may be wrong, as (component, direction of any channel). See `misfit.py`."""
    assert national.prior
    size = contrasts.cross.size
    design = MediaDesign(
        contrasts.coordinates, np.eye(size).reshape(*contrasts.cross.shape, size), national.prior.shapes
    )
    return misfit_columns(design, contrasts, pilot, national.spec.media)


def _allowing_for(components: Array, contrasts: Likelihood) -> Likelihood:
    """Return the likelihood with these components integrated out, each under a standard normal coefficient."""
    size = contrasts.cross.size
    cross = contrasts.cross.reshape(-1, 1)
    products = np.block([[contrasts.gram.reshape(size, size), cross], [cross.T, contrasts.outcome_squares]])
    series = np.vstack([np.pad(components, ((0, 0), (0, 1))), np.eye(size + 1)])
    widened = integrated_out(series @ products @ series.T, len(components))
    return Likelihood.of(contrasts.coordinates, widened, contrasts.degrees_of_freedom)


def _regional_effect(effect: NationalEffect, departures: Array, errors: Array, variance: float) -> RegionalEffect:
    """Return the effect by region. A region that was not compared gets the average, with the spread between regions."""
    transform = effect.transform
    assert isinstance(transform, RegionalTransform)
    market, window = transform.market, transform.dataset.reported
    count = len(market.sizes)
    columns = [each.mixed(effect.weights) for _, each in transform.by_region(np.arange(count), window.rows)]
    bought = np.concatenate(columns).reshape(count, -1) @ window.shares
    effectiveness, spreads = np.ones(count), np.full(count, np.sqrt(variance))
    effectiveness[market.compared] = np.maximum(1 + departures, LEAST_EFFECTIVENESS)
    spreads[market.compared] = errors
    return RegionalEffect(bought / bought.sum() if bought.any() else market.sizes, effectiveness, spreads)
