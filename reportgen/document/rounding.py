"""This module chooses the unit for a column of amounts, and rounds its parts so that they add up."""

from collections.abc import Iterable, Sequence
from itertools import cycle, islice

from reportgen.formats import MILLION, Unit, places, power_for

WRITTEN_OUT_BELOW = 10_000_000  # budgets and gains are written out, until that takes eight digits
CENTS_BELOW = 2_000


def apportion(values: Sequence[float], total: float, unit: Unit) -> list[float]:
    """Round the values so that they sum to the rounded total, by the largest remainder method. Zero stays zero."""
    rounded = [unit.round(value) for value in values]
    places_to_change = [at for at, value in enumerate(values) if value] or list(range(len(values)))
    return settle(rounded, values, total, unit, places_to_change)


def settle(rounded: list[float], exact: Sequence[float], total: float, unit: Unit, free: list[int]) -> list[float]:
    """Move the parts at the `free` positions by one step each, until all the parts sum to the rounded total."""
    missing = round((unit.round(total) - sum(rounded)) / unit.step)
    order = sorted(free, key=lambda at: (rounded[at] - exact[at]) * missing)
    settled = list(rounded)
    for at in islice(cycle(order), abs(missing)):
        settled[at] = unit.round(settled[at] + (unit.step if missing > 0 else -unit.step))
    return settled


def budget_unit(total: float, parts: Iterable[float]) -> Unit:
    if abs(total) < CENTS_BELOW:
        return Unit(max(places(total, 4), 2))
    if abs(total) < WRITTEN_OUT_BELOW:
        return Unit(0)
    return Unit(_decimals(total, parts, most_added=2), _large_power(total))


def outcome_unit(total: float, parts: Iterable[float]) -> Unit:
    """Return a unit that keeps four digits of the total, or five where a part would be left with one."""
    return Unit(_decimals(total, parts, most_added=1), _large_power(total))


def estimate_unit(values: Iterable[float]) -> Unit:
    """Return a unit that keeps three digits of the largest value, or four where another would have fewer."""
    sizes = [abs(value) for value in values]
    largest = max(sizes, default=0)
    is_uneven = any(places(size) > places(largest) for size in sizes if size)
    return Unit(places(largest) + is_uneven, _large_power(largest) if largest >= WRITTEN_OUT_BELOW else 0)


def _decimals(total: float, parts: Iterable[float], most_added: int) -> int:
    least = places(total, 4)
    wanted = max((places(part, 2) for part in parts if part), default=least)
    return min(max(least, wanted), least + most_added)


def _large_power(total: float) -> int:
    """Return the power of ten to write a total in. Millions serve up to ten billion, so that parts stay above 1."""
    return max(power_for(total / 10), MILLION) if power_for(total) else 0
