"""Hypothesis tests on the fitted model: for bends, for pairs of channels, and for rows that sway it."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from scipy.special import stdtrit
from statsmodels.stats.outliers_influence import OLSInfluence

from reportgen.arrays import Array
from reportgen.model.data_alone import DataAloneFit, fit_data_alone, regress
from reportgen.model.evidence import Evidence
from reportgen.model.interface import Model

SIGNIFICANT = 0.01
MOST_PAIRED = 8  # only the largest clear channels are tested in pairs
OVERLAP = 0.9  # two channels overlap above this correlation, net of the base
NOTHING_LEFT = 1e-10  # a fit is exact, or a column adds nothing, if this share of a sum of squares is left
FEWEST_DEGREES_OF_FREEDOM = 8  # with fewer, no row is called influential
MOST_ROWS_NAMED = 5


@dataclass(frozen=True)
class BendTest:
    """This class holds the hypothesis test of whether one channel's response is curved."""

    p: float
    flattens: bool
    above: float  # spend per row above which a line and a curve part ways for good
    top: float  # the highest spend per row
    line_excess: float  # at the top, a line's outcome per row less a curve's


@dataclass(frozen=True)
class Diagnosis:
    """This class holds the hypothesis tests' results. An effect is named by its position in the model."""

    bends: list[BendTest | None] = field(default_factory=list)  # None where there are too few rows or levels
    synergies: list[tuple[int, int]] = field(default_factory=list)  # pairs that do more together than apart
    overlaps: list[tuple[int, int, float]] = field(default_factory=list)  # pairs, with their correlation
    influential_rows: list[int] = field(default_factory=list)  # the worst first


def diagnose(model: Model, evidence: Evidence) -> Diagnosis:
    """Return the results of the hypothesis tests, which change no estimate and only lead to notes."""
    if not model.effects:
        return Diagnosis()
    model = model.with_shapes_as_known()
    alone = fit_data_alone(model)
    stocks = np.array([effect.relative_adstock(model.training_rows) for effect in model.effects])
    stocks *= model.is_observable[:, None]
    clear = [at for at, effect in enumerate(model.effects) if evidence.clear[effect.group]]
    return Diagnosis(
        bends=_bends(model, alone, stocks),
        synergies=_synergies(model, alone, stocks, list(combinations(clear[:MOST_PAIRED], 2))),
        overlaps=_overlaps(alone.columns),
        influential_rows=_influential_rows(model, alone),
    )


def _test_added_columns(alone: DataAloneFit, present: Array, extras: Array) -> list[tuple[float, float] | None]:
    """Return the coefficient and p value of each extra column, added alone to the present ones, if it can be.

    Both `present` and `extras` are (column, row), and net of the base.
    """
    basis = np.linalg.qr(present.T)[0]
    outcome, novel = (values - values @ basis @ basis.T for values in (alone.outcome, extras))
    testable = alone.degrees_of_freedom > 2 and outcome @ outcome > NOTHING_LEFT * (alone.outcome @ alone.outcome)
    tests: list[tuple[float, float] | None] = []
    for column, extra in zip(novel, extras, strict=True):
        if testable and column @ column > NOTHING_LEFT * (extra @ extra):
            fit = regress(outcome, column[None], alone.degrees_of_freedom - 1)
            tests.append((float(fit.coefficients[0]), float(fit.p_values[0])))
        else:
            tests.append(None)
    return tests


def _bends(model: Model, alone: DataAloneFit, stocks: Array) -> list[BendTest | None]:
    """Test each effect for curvature, by adding its squared adstock to straight lines for all the effects."""
    sizes = model.effects[0].size(model.training_rows)
    tests = _test_added_columns(alone, model.net_of_base(stocks * sizes), model.net_of_base(stocks**2 * sizes))
    bends: list[BendTest | None] = []
    for effect, stock, test in zip(model.effects, stocks, tests, strict=True):
        if not test:
            bends.append(None)
            continue
        curvature, p = test
        slope, intercept = np.polyfit(stock, stock**2, 1)
        crossing = slope / 2 + np.sqrt(max(slope**2 / 4 + intercept, 0))
        excess = -curvature * (stock.max() ** 2 - slope * stock.max() - intercept) * sizes[-1]
        typical = effect.typical * sizes[-1]
        bends.append(BendTest(p, curvature < 0, crossing * typical, stock.max() * typical, excess))
    return bends


def _synergies(model: Model, alone: DataAloneFit, stocks: Array, pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the pairs whose product of adstocks has a clearly positive effect, after a Bonferroni correction."""
    if not pairs:
        return []
    centred = stocks - stocks.mean(axis=1, keepdims=True)
    products = np.array([centred[first] * centred[second] for first, second in pairs])
    tests = _test_added_columns(alone, alone.columns, model.net_of_base(products))
    threshold = SIGNIFICANT / len(pairs)
    return [pair for pair, test in zip(pairs, tests, strict=True) if test and test[0] > 0 and test[1] < threshold]


def _overlaps(columns: Array) -> list[tuple[int, int, float]]:
    directions = columns / (np.linalg.norm(columns, axis=1, keepdims=True) + 1e-300)
    alike = directions @ directions.T
    return [(a, b, float(alike[a, b])) for a, b in combinations(range(len(alike)), 2) if alike[a, b] > OVERLAP]


def _influential_rows(model: Model, alone: DataAloneFit) -> list[int]:
    """Return the rows that are far beyond the usual noise, or have a Cook's distance above 1."""
    results = alone.fit.results
    if alone.degrees_of_freedom < FEWEST_DEGREES_OF_FREEDOM or results.ssr < NOTHING_LEFT * (
        alone.outcome @ alone.outcome
    ):
        return []
    influence = OLSInfluence(results)
    with np.errstate(divide="ignore", invalid="ignore"):  # a row that alone sets a coefficient has no residual
        cook = influence.cooks_distance[0]
        beyond = influence.resid_studentized_internal / stdtrit(
            alone.degrees_of_freedom, SIGNIFICANT / 2 / len(alone.outcome)
        )
    badness = np.nan_to_num(np.maximum(cook, beyond**2), posinf=0)
    worst = np.argsort(-badness)[:MOST_ROWS_NAMED]
    swaying = model.training_rows[worst[badness[worst] > 1]].tolist()
    return list(dict.fromkeys([*model.base.outliers, *swaying]))[:MOST_ROWS_NAMED]
