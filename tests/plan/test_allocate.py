from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from reportgen.config.plan import Limit
from reportgen.plan.allocate import Allocator
from reportgen.plan.budget_lines import BudgetLine, with_bounds
from reportgen.plan.response import MonotoneCurve

SEEDS = st.integers(0, 10**6)


def line(name, usual, grid, outcomes, **limit):
    response = SimpleNamespace(curve=MonotoneCurve(grid, outcomes, np.gradient(outcomes, grid)))
    return BudgetLine(name, usual, response, limit=Limit(**limit))


def case(seed, widen=1):
    rng = np.random.default_rng(seed)
    usual = rng.lognormal(10, 1, rng.integers(2, 7)).round(2)
    grid = np.linspace(0, 1, 400) ** 2 * 3 * usual.sum()
    lines = []
    for name, amount in zip("abcdef", usual.tolist(), strict=False):
        hill = 1 - 1 / (1 + (grid / amount / rng.uniform(0.5, 2)) ** rng.choice([1, 3]))
        limit = {"min": amount * rng.uniform(0, 0.7) / widen, "max": amount * rng.uniform(0.7, 2) * widen}
        lines.append(line(name, amount, grid, rng.uniform(1, 5) * amount * hill, **limit if rng.random() < 0.3 else {}))
    total = usual.sum() * rng.choice([1, 1, 0.9, 1.37])
    return total, with_bounds(lines, total, 0.3 * widen)


def test_square_roots_split_as_the_squares_of_their_weights():
    grid = np.linspace(0, 100, 2000)
    lines = [line("a", 50, grid, np.sqrt(grid)), line("b", 50, grid, 2 * np.sqrt(grid))]
    assert Allocator(with_bounds(lines, 100, 1)).optimise(100) == approx({"a": 20, "b": 80}, abs=0.01)


@given(SEEDS)
def test_rounded_moves_keep_the_limits_and_add_up(seed):
    total, lines = case(seed)
    allocator = Allocator(lines)
    for amounts in (allocator.optimise(total), allocator.in_proportion(total)):
        rounded = allocator.round_moves(amounts)
        assert all(line.low <= rounded[line.name] <= line.high for line in lines)
        assert sum(rounded.values()) == approx(min(total, sum(line.high for line in lines)), abs=0.005)


@given(SEEDS)
def test_wider_limits_never_do_worse(seed):
    def best(total, lines):
        amounts = Allocator(lines).optimise(total)
        return sum(line.outcome_at(amounts[line.name]) for line in lines)

    assert best(*case(seed, 2)) >= best(*case(seed)) * (1 - 1e-6)
