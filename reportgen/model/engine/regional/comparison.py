"""Compare the regions in each step (a week or month), and learn their differences and noise by empirical Bayes."""

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.regional import RegionalMarket
from reportgen.model.engine.model import NationalModel
from reportgen.model.engine.regional.contrasts import Contrasts, integrated_out
from reportgen.model.engine.regional.endogeneity import revealed_demand
from reportgen.model.engine.regional.noise import LocalNoise, StepTimes

FIRST_SPREAD = 0.05
UPDATES = 3
WIDE = 3  # the prior spread of a coefficient that the data should decide, in multiples of its column
FAR_OUT = 5  # a cell that is further out than this many robust standard deviations is pulled in to there
MAD_TO_SD = 1.4826


class RegionalComparison:
    """This class learns the noise of the contrasts between regions, and the variances of their own coefficients.

    Its arrays are (..., compared region, step), divided by the region's size and the scale of the step's errors.
    """

    def __init__(self, market: RegionalMarket, national: NationalModel, informed: list[int], media: Array) -> None:
        """Start from the national fit.

        `media` is each effect's contribution in that fit, as (effect, region, step). `informed` holds the positions
        of the effects that comparing the regions can say something about.
        """
        dataset, self._prior = market.dataset, national.spec.regions
        self._informed = informed
        scales = market.by_step(national.hyperparameters.noise.scales)
        self._scales = market.sizes[market.compared, None] * scales
        self._observed = self.relative(market.by_step(dataset.panel.outcome[market.compared]))
        self._outcome = self._observed
        self._controls = _control_columns(market, scales)
        self._guesses = np.r_[
            np.full(len(media), self._prior.spread**2), np.full(len(self._controls), self._prior.control_spread**2)
        ]
        self.variances = self._guesses

        weeks = market.steps[:, 0] * (dataset.days_per_row or 7) / 7
        base = market.by_step(dataset.outcome - sum(national.predict(dataset.rows).contributions.values()))
        lines = np.column_stack([np.ones(len(weeks)), (weeks - weeks.mean()) / np.ptp(weeks), base / scales])
        self.noise = LocalNoise(StepTimes(weeks, lines), np.full(len(market.compared), FIRST_SPREAD))

        # Demand is what the national returns leave unexplained. Returns that were fitted to these contrasts would
        # hide the very demand that spend has followed.
        self._media = self.relative(media)
        left = self._observed - self._media.sum(axis=0)
        for _ in range(2):
            products = self.noise.without_levels(self.noise.whiten(np.array([*self._controls, left])))
            flat = products.reshape(len(products), -1)
            slopes = np.linalg.lstsq(flat[:-1].T, flat[-1], rcond=1e-8)[0]
            self.noise = self.noise.learned(left - np.tensordot(slopes, self._controls, 1), len(slopes), self._prior)
        groups = [national.effects[at].group for at in informed]
        self._revealed = np.array(  # (informed effect, signal, region, step)
            [revealed_demand(*market.departures(group), self.noise, self._prior) for group in groups]
        )

    def relative(self, amounts: Array) -> Array:
        return amounts / self._scales

    @property
    def degrees_of_freedom(self) -> int:
        return (len(self._scales) - 1) * len(self.noise.times.free_of_lines)

    def learn(self, media: Array) -> None:
        """Update the local variances and the noise, given what each effect now seems to add.

        The variances follow the fixed-point rule of MacKay, "Bayesian Interpolation" (1992).
        """
        self._media, weight = self.relative(media), self._prior.guess_weight
        shared = np.concatenate([self._media[self._informed], self._nuisance])
        for _ in range(UPDATES):
            contrasts = self._contrasts()
            residuals = self._unexplained(contrasts, shared)
            own = contrasts.local_coefficients(residuals)
            determined = np.sum(1 - contrasts.local_variances / self.variances, axis=0)
            determined[self._informed] -= 1  # their sums are fixed, and not by the data
            self.variances = (np.sum(own**2, axis=0) + weight * self._guesses) / (determined.clip(0) + weight)
        residuals = residuals - np.einsum("rc,crt->rt", own, self._local)
        excess = _excess(residuals + self._observed - self._outcome, self.noise)
        residuals, self._outcome = residuals + self._observed - self._outcome - excess, self._observed - excess
        self.noise = self.noise.learned(residuals, determined.sum() + len(shared), self._prior)

    def products(self, bases: Array) -> tuple[Array, Array]:
        """Return two Gram matrices of `bases` and the outcome (last), with every other term integrated out.

        The first is for estimates. The second decides whether an effect is clear, and allows for more endogeneity.
        """
        contrasts, media, nuisance = self._contrasts(), self._media[self._informed], self._nuisance
        products = contrasts.products(np.concatenate([nuisance, media, bases, self._target[None]]))
        products = integrated_out(products, len(nuisance))
        biases = self._biases(contrasts)

        def allowing_for(hidden: float) -> Array:
            # Each effect's own column is a nuisance too, which bounds how well the contrasts can ever know its return.
            scales = np.ones(len(products))
            scales[: len(media)] = np.hypot(self._prior.transfer, hidden * biases)
            return integrated_out(products * np.outer(scales, scales), len(media))

        return allowing_for(self._prior.hidden_endogeneity), allowing_for(self._prior.hidden_in_proof)

    def _biases(self, contrasts: Contrasts) -> Array:
        """Return the prior spread of each informed effect's relative bias if the control functions were left out."""
        biases = []
        for media, revealed in zip(self._media[self._informed], self._revealed, strict=True):
            own, *overlaps = contrasts.products(np.array([media, *revealed]))[0]
            biases.append(np.linalg.norm(overlaps) / own)
        return np.array(biases)

    def departures(self, media: Array) -> tuple[Array, Array]:
        """Return each region's relative departure from each effect's return, and its error: both (effect, region)."""
        self._media = self.relative(media)
        contrasts = self._contrasts()
        shared = np.concatenate([self._media[self._informed], self._nuisance])
        own = contrasts.local_coefficients(self._unexplained(contrasts, shared))
        return own.T[: len(media)], np.sqrt(contrasts.local_variances.T[: len(media)])

    @property
    def _local(self) -> Array:
        return np.concatenate([self._media, self._controls])

    @property
    def _uninformed(self) -> Array:
        return np.delete(self._media, self._informed, axis=0)

    @property
    def _nuisance(self) -> Array:
        """Return the shared columns that are integrated out, scaled so that each coefficient is standard normal."""
        in_common = self._prior.shared_endogeneity * self._revealed.sum(axis=0)
        return np.concatenate([*self._revealed, in_common, WIDE * self._uninformed, self._controls])

    @property
    def _target(self) -> Array:
        return self._outcome - self._uninformed.sum(axis=0)

    def _contrasts(self) -> Contrasts:
        local = self._local
        weights = np.zeros((len(self._informed), len(self._scales), len(local)))
        for row, at in enumerate(self._informed):
            bought = np.sum(self._media[at] * self._scales, axis=1)
            weights[row, :, at] = bought / bought.sum()
        return Contrasts(self.noise, local, self.variances, weights)

    def _unexplained(self, contrasts: Contrasts, shared: Array) -> Array:
        """Return the outcome less the effects and a ridge fit of the shared columns, which corrects their returns."""
        left = self._target - self._media[self._informed].sum(axis=0)
        products = contrasts.products(np.concatenate([shared, left[None]]))
        slopes = np.linalg.solve(products[:-1, :-1] + np.eye(len(shared)), products[-1, :-1])
        return left - np.tensordot(slopes, shared, 1)


def _control_columns(market: RegionalMarket, scales: Array) -> Array:
    """Return two standardised columns for each regional control: one as if it were a rate, and one as if a count."""
    columns = []
    for values in market.dataset.panel.controls.values():
        cells = values[market.compared][:, market.steps]
        is_known = ~np.isnan(cells)
        means = np.nansum(cells, axis=(1, 2)) / np.maximum(is_known.sum(axis=(1, 2)), 1)
        rate = np.where(is_known, cells, means[:, None, None]).mean(axis=2)
        for column in (rate, rate / (market.sizes[market.compared, None] * scales)):
            within = column - column.mean(axis=1, keepdims=True)
            if within.std() > 1e-9 * np.abs(column).max():
                columns.append(within / within.std())
    return np.reshape(columns, (len(columns), len(market.compared), len(scales)))


def _excess(residuals: Array, noise: LocalNoise) -> Array:
    """Return the part of each residual that winsorising removes, so that one local event cannot set a return."""
    lines = noise.times.free_of_lines
    own = residuals @ lines.T @ lines
    own -= np.median(own, axis=0)
    limit = FAR_OUT * np.maximum(MAD_TO_SD * np.median(np.abs(own), axis=1), noise.spreads / 2)[:, None]
    return own - np.clip(own, -limit, limit)
