import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy.interpolate import PchipInterpolator

from reportgen.config.plan import PlanSettings
from reportgen.plan.allocate import Curves, in_proportion, optimise, round_moves
from reportgen.plan.limits import bounds_for

SEEDS = st.integers(0, 10**6)


def case(seed, widen=1):
    rng = np.random.default_rng(seed)
    count = rng.integers(2, 7)
    current = rng.lognormal(10, 1, count).round(2)
    grid = np.linspace(0, 1, 400) ** 2 * 3 * current.sum()
    shapes = [
        rng.uniform(1, 5) * c * (1 - 1 / (1 + (grid / c / rng.uniform(0.5, 2)) ** rng.choice([1, 3]))) for c in current
    ]
    limits = {
        str(at): {"min": c * rng.uniform(0, 0.7) / widen, "max": c * rng.uniform(0.7, 2) * widen}
        for at, c in enumerate(current)
        if rng.random() < 0.3
    }
    total, plan = current.sum() * rng.choice([1, 1, 0.9, 1.37]), PlanSettings(max_change=0.3 * widen, limits=limits)
    bounds = bounds_for(
        total, current, tuple(map(str, range(count))), np.ones(count, bool), np.zeros(count, bool), plan
    )
    return total, current, Curves([PchipInterpolator(grid, shape) for shape in shapes]), bounds


def test_square_roots_split_as_the_squares_of_their_weights():
    grid = np.linspace(0, 100, 2000)
    curves = Curves([PchipInterpolator(grid, weight * np.sqrt(grid)) for weight in (1, 2)])
    bounds = bounds_for(
        100, np.array([50.0, 50.0]), ("a", "b"), np.ones(2, bool), np.zeros(2, bool), PlanSettings(max_change=1)
    )
    assert optimise(100, curves, bounds) == approx([20, 80], abs=0.01)


@given(SEEDS)
def test_rounded_moves_keep_the_limits_and_add_up(seed):
    total, current, curves, bounds = case(seed)
    for amounts in (optimise(total, curves, bounds), in_proportion(total, current, bounds)):
        rounded = round_moves(amounts, current, curves, bounds)
        assert np.all((bounds.low <= rounded) & (rounded <= bounds.high))
        assert rounded.sum() == approx(min(total, bounds.high.sum()), abs=0.005)


@given(SEEDS)
def test_wider_limits_never_do_worse(seed):
    narrow, wide = (
        curves.outcome(optimise(total, curves, bounds)) for total, _, curves, bounds in (case(seed), case(seed, 2))
    )
    assert wide >= narrow * (1 - 1e-6)
