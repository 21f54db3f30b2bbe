"""The sampler against an exact posterior, and by simulation-based calibration (Talts and others, 2018)."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats
from scipy.special import beta

from helpers import build, findings, market
from reportgen.figures import assemble
from reportgen.model.engine.calibration import LiftLikelihood
from reportgen.model.engine.convergence import r_hat
from reportgen.model.engine.likelihood import Likelihood
from reportgen.model.engine.prior import Prior
from reportgen.model.engine.sampler import sample
from reportgen.model.spec import ModelSpec, ReturnPrior, SamplerSettings

SPEC = ReturnPrior(no_effect=(1, 3))
SHAPES = np.array([0.5, 0.3, 0.2])
ROWS = 12
LONG = SamplerSettings(chains=40, warm_up=20, kept=1200, most_extensions=0)


def problem(rng, level):
    """Two channels that overlap, with three shapes each."""
    shared = rng.normal(size=ROWS)
    columns = shared + rng.normal(size=(2, 1, ROWS)) + 0.6 * rng.normal(size=(2, len(SHAPES), ROWS))
    return columns, Prior(SPEC, level, 0.5, np.array([0.6, 0.4]), SHAPES)


def likelihood(columns, outcome):
    series = np.vstack([*columns, outcome])
    return Likelihood.of(np.tile(np.eye(len(SHAPES)), (2, 1, 1)), series @ series.T, len(outcome))


def exact(columns, outcome, prior, expected=None):
    """The posterior on a grid of both returns, for every pair of shapes, written out from the model's statement."""
    logs = np.linspace(-7, 2, 300)
    returns, log_levels = np.r_[0, np.exp(logs)], np.linspace(-9, 5, 400)
    level_mass = stats.t.pdf(log_levels, SPEC.level_tails, np.log(prior.level), prior.level_spread)
    working = stats.t.pdf(logs[:, None], SPEC.channel_tails, log_levels, SPEC.channel_spread) * (logs[1] - logs[0])
    given_level = np.vstack([np.ones(len(log_levels)), working])
    idle = np.add.outer(1 * (returns == 0), 1 * (returns == 0))
    mass = given_level * level_mass @ given_level.T * beta(SPEC.no_effect[0] + idle, SPEC.no_effect[1] + 2 - idle)
    if expected:  # the second channel always works, and its return is normal whatever the level
        first = given_level @ level_mass * beta(SPEC.no_effect[0] + idle[:, 1], SPEC.no_effect[1] + 2 - idle[:, 1])
        mass = np.outer(first, stats.norm.pdf(returns, *expected) * returns)
    share = np.add.outer(0.6 * returns, 0.4 * returns)
    mass *= np.exp(-SPEC.no_base_penalty * (np.maximum(share - 0.8, 0) / 0.2) ** 2)
    posterior = np.zeros((3, 3, *mass.shape))
    for first, second in product(range(3), repeat=2):
        fitted = returns[:, None, None] * columns[0, first] + returns[:, None] * columns[1, second]
        squares = np.sum((outcome - fitted) ** 2, axis=2)
        posterior[first, second] = SHAPES[first] * SHAPES[second] * mass * squares ** (-ROWS / 2)
    return returns, posterior / posterior.sum()


@pytest.mark.parametrize("truth", [(0.3, 0.1), (0.25, -0.2), (1.2, 0.9)], ids=["weak", "negative", "too large"])
def test_draws_match_the_exact_posterior(truth):
    rng = np.random.default_rng(3)
    columns, prior = problem(rng, level=0.2)
    outcome = truth @ columns[:, 1] + 0.4 * rng.normal(size=ROWS)
    returns, posterior = exact(columns, outcome, prior)
    drawn = sample(likelihood(columns, outcome), prior, LONG, seed=0)
    assert_alike(drawn, returns, posterior)


def test_draws_match_it_with_a_joint_lift_and_an_expectation():
    rng = np.random.default_rng(4)
    columns, prior = problem(rng, level=0.2)
    outcome = (0.3, 0.1) @ columns[:, 1] + 0.4 * rng.normal(size=ROWS)
    response, lift, error = np.array([[8.0, 10, 14], [6, 3, 4]]), 2.5, 1.2  # the response is by channel and shape
    returns, posterior = exact(columns, outcome, prior, expected=(0.3, 0.2 / stats.norm.ppf(0.95)))
    first, second = response[..., None] * returns
    posterior *= stats.norm.pdf(lift, first[:, None, :, None] + second[:, None], error)
    tests = LiftLikelihood(response[None] / error, np.array([lift / error]), np.zeros((1, 2)), np.zeros((1, 2)))
    observed = replace(likelihood(columns, outcome), lifts=tests)
    drawn = sample(observed, prior.expecting({1: np.array([0.1, 0.5])}), LONG, seed=0)
    assert_alike(drawn, returns, posterior / posterior.sum())


@pytest.mark.parametrize("depth", [1, 0.5])
def test_a_lift_informs_the_error_for_a_wrong_curve_as_the_exact_posterior_has_it(depth):
    """The rows put two returns near 1, each with an error of 20%, and a joint experiment finds that they sum to 2.4."""
    rng, error = np.random.default_rng(0), 0.25
    returns, errors = rng.normal(1, 0.1, (20_000, 2)), rng.normal(0, 0.2, (20_000, 2))
    exact_weights = stats.norm.pdf(2.4, np.sum(returns * np.exp(depth * errors), axis=1), error)
    truths = (returns * np.exp(errors))[:, 0]
    mean = np.average(truths, weights=exact_weights)
    spread = np.average((truths - mean) ** 2, weights=exact_weights) ** 0.5

    ones = np.ones((1, 2))
    lifts = LiftLikelihood(ones[..., None] / error, np.array([2.4 / error]), depth * ones, 1.2 * ones / error)
    alone = lifts.with_errors_integrated_out(0.2)
    weights = stats.norm.pdf(alone.lifts[0] - returns @ alone.responses[0, :, 0])
    drawn = returns[rng.choice(len(returns), 4000, p=weights / weights.sum())]
    corrected = (drawn * np.exp(lifts.draw_errors(drawn, np.zeros(drawn.shape, int), 0.2, rng)))[:, 0]
    assert (corrected.mean(), corrected.std()) == approx((mean, spread), abs=0.015)


def assert_alike(drawn, returns, posterior):
    for channel, (by_return, by_shape) in enumerate([((0, 1, 3), (1, 2, 3)), ((0, 1, 2), (0, 2, 3))]):
        mass, draws = posterior.sum(axis=by_return), drawn.returns[:, channel]
        assert np.mean(draws == 0) == approx(mass[0], abs=0.012)
        assert (draws.mean(), np.mean(draws**2)) == approx((mass @ returns, mass @ returns**2), rel=0.04, abs=0.002)
        shapes = np.bincount(drawn.shapes[:, channel], minlength=3) / len(draws)
        assert shapes == approx(posterior.sum(axis=by_shape), abs=0.015)


def from_the_prior(rng, prior):
    while True:
        level = prior.level * np.exp(prior.level_spread * rng.standard_t(SPEC.level_tails))
        works = rng.random(2) > rng.beta(*SPEC.no_effect)
        returns = works * level * np.exp(SPEC.channel_spread * rng.standard_t(SPEC.channel_tails, 2))
        if np.log(rng.random()) < -SPEC.no_base_penalty * (max(returns @ prior.cost_shares - 0.8, 0) / 0.2) ** 2:
            return returns, rng.choice(3, 2, p=SHAPES)


def test_a_truth_drawn_from_the_prior_ranks_evenly_among_the_draws():
    """Extra rows of known size stand for an inverse-gamma prior on the noise, since a flat one cannot be drawn from."""
    rng, ranks, extra = np.random.default_rng(5), [], np.full(6, 0.3)
    for seed in range(150):
        columns, prior = problem(rng, level=0.3)
        returns, shapes = from_the_prior(rng, prior)
        noise = np.sqrt(extra @ extra / rng.chisquare(len(extra))) * rng.normal(size=ROWS)
        outcome = np.r_[returns @ columns[[0, 1], shapes] + noise, extra]
        padded = np.pad(columns, ((0, 0), (0, 0), (0, len(extra))))
        drawn = sample(likelihood(padded, outcome), prior, SamplerSettings(20, 6, 6, most_extensions=0), seed).returns
        ranks.append(np.mean(drawn < returns, axis=0) + rng.random(2) * np.mean(drawn == returns, axis=0))
    for by_channel in np.transpose(ranks):
        assert stats.kstest(by_channel, "uniform").pvalue > 0.01


def test_r_hat_tells_chains_that_agree_from_those_that_do_not():
    agree, apart, drifting, wider = np.random.default_rng(0).normal(size=(4, 200, 8))
    apart[:, :4] += 2
    drifting += np.linspace(0, 4, 200)[:, None]
    wider[:, :4] *= 5  # only the folded form can see this
    assert r_hat(agree) < 1.01 < 1.15 < min(map(r_hat, (apart, drifting, wider)))
    assert r_hat(np.exp(9 * apart)) >= r_hat(apart) - 0.01
    assert r_hat(np.zeros((200, 8))) == 1


def test_a_run_goes_on_until_its_chains_agree_or_says_that_they_do_not(monkeypatch):
    table, config = market(60)
    assert build(table, **config)["model"]["sampling"]["converged"]
    hopeless = replace(ModelSpec(), effort=SamplerSettings(chains=8, warm_up=2, kept=10, most_r_hat=0.5))
    monkeypatch.setattr(assemble, "ModelSpec", lambda: hopeless)
    brief = build(table, **config)
    assert brief["plan"]["hold_reason"] == "not_converged"
    assert {channel["action"] for channel in brief["channels"].values()} == {"hold"}
    assert findings(brief, "not_converged")[0]["severity"] == "warning"
