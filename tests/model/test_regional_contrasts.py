"""The regions' likelihood against the same model written out densely, and its draws against the exact posterior."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy.linalg import block_diag, null_space

from model.test_sampler import LONG, ROWS, SHAPES, assert_alike, exact, likelihood, problem
from reportgen.model.engine.likelihood import Likelihood
from reportgen.model.engine.regional.contrasts import Contrasts, integrated_out
from reportgen.model.engine.regional.fit import joined
from reportgen.model.engine.regional.noise import LocalNoise, StepTimes
from reportgen.model.engine.sampler import sample
from reportgen.model.regional import RegionalPrior

AUTOCORRELATION, SHARE = 0.6, 0.4


def local_model(rng, regions, steps):
    """Return the contrasts, and a dense matrix that turns the cells into independent errors of variance 1.

    Each region has a free constant, each step a free level, and each of two columns a coefficient in every region.
    Those of the first column have a weighted sum of zero.
    """
    weeks, spreads, variances = np.arange(steps), rng.uniform(0.5, 2, regions), rng.uniform(0.1, 1, 2)
    local, shares = rng.normal(size=(2, regions, steps)), rng.dirichlet(np.ones(regions))
    noise = LocalNoise(StepTimes(weeks, np.ones((steps, 1))), spreads, (AUTOCORRELATION, SHARE, 0, 0, 0))
    contrasts = Contrasts(noise, local, variances, np.stack([shares, 0 * shares], axis=1)[None])

    over_time = SHARE * AUTOCORRELATION ** np.abs(weeks[:, None] - weeks) + (1 - SHARE) * np.eye(steps)
    first, second = (block_diag(*column[..., None]) for column in local)
    first = first @ null_space(shares[None])
    covariance = np.kron(np.diag(spreads**2), over_time)
    covariance += variances[0] * first @ first.T + variances[1] * second @ second.T
    free = np.vstack([np.kron(np.eye(regions), np.ones(steps)), np.kron(np.ones(regions), np.eye(steps))])
    kept = null_space(free).T
    return contrasts, np.linalg.solve(np.linalg.cholesky(kept @ covariance @ kept.T), kept)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.integers(2, 6), st.integers(3, 9))
def test_the_contrasts_are_generalised_least_squares_and_hold_nothing_of_the_total(seed, regions, steps):
    rng = np.random.default_rng(seed)
    contrasts, whitener = local_model(rng, regions, steps)
    series = rng.normal(size=(3, regions, steps))
    white = series.reshape(3, -1) @ whitener.T
    assert contrasts.products(series) == approx(white @ white.T)
    national_swings = 100 * rng.normal(size=(3, 1, steps))
    assert contrasts.products(series + national_swings) == approx(white @ white.T)


def test_integrating_a_column_out_is_adding_it_to_the_errors():
    series = np.random.default_rng(0).normal(size=(5, 9))
    nuisance, kept = series[:2], series[2:]
    expected = kept @ np.linalg.solve(np.eye(9) + nuisance.T @ nuisance, kept.T)
    assert integrated_out(series @ series.T, 2) == approx(expected)


def test_draws_from_the_total_and_the_contrasts_match_the_exact_posterior():
    rng, regions, steps = np.random.default_rng(1), 3, 4
    contrasts, whitener = local_model(rng, regions, steps)
    national, prior = problem(rng, level=0.2)
    national = national[..., : ROWS - len(whitener)]
    regional = 2 * rng.normal(size=(2, 1, regions, steps)) + rng.normal(size=(2, len(SHAPES), regions, steps))
    truth = np.array([0.3, 0.1])
    total = truth @ national[:, 1] + 0.4 * rng.normal(size=national.shape[2])
    cells = np.tensordot(truth, regional[:, 1], 1) + 0.4 * rng.normal(size=(regions, steps))

    of_total = likelihood(national, total)
    products = contrasts.products(np.array([*np.concatenate(regional), cells]))
    drawn = sample(joined(of_total, Likelihood.of(of_total.coordinates, products, len(whitener))), prior, LONG, seed=0)
    columns = np.concatenate([national, regional.reshape(2, len(SHAPES), -1) @ whitener.T], axis=2)
    assert_alike(drawn, *exact(columns, np.r_[total, whitener @ cells.ravel()], prior))


def test_the_noise_of_each_region_and_its_memory_are_recovered():
    rng, weeks, spreads = np.random.default_rng(0), np.arange(120), np.linspace(0.02, 0.08, 30)
    covariance = 0.55 * 0.8 ** np.abs(weeks[:, None] - weeks) + 0.45 * np.eye(len(weeks))
    errors = spreads[:, None] * rng.multivariate_normal(0 * weeks, covariance, len(spreads))
    noise = LocalNoise(StepTimes(weeks, np.ones((len(weeks), 1))), np.full(len(spreads), 0.05))
    for _ in range(3):
        noise = noise.learned(errors + rng.normal(size=len(weeks)), 0, RegionalPrior())
    assert noise.settings[:2] == (0.8, 0.55)
    assert noise.spreads == approx(spreads, rel=0.25)
