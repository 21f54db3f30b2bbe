"""Work out the scorecard's costs and rates from counts, and how they moved between two periods."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from math import isclose, log

from reportgen.schema.scorecard import Activity, CostDrivers, Movement, Rates, TotalActivity

COUNTS = ("impressions", "clicks", "conversions", "reported")
# Each rate is one amount over another, times a factor.
RATES = {
    "cost_per_thousand": ("spend", "impressions", 1000),
    "cost_per_click": ("spend", "clicks", 1),
    "cost_per_conversion": ("spend", "conversions", 1),
    "click_rate": ("clicks", "impressions", 1),
    "conversion_rate": ("conversions", "clicks", 1),
    "reported_return": ("reported", "spend", 1),
}


@dataclass(frozen=True)
class Delivery:
    """This class holds a channel's or campaign's spend and `COUNTS` in a period. A count that has a gap is None."""

    spend: float
    counts: Mapping[str, float | None]

    @property
    def amounts(self) -> dict[str, float | None]:
        return {"spend": self.spend, **self.counts}


def ratio(top: float | None, bottom: float | None) -> float | None:
    return top / bottom if top is not None and bottom is not None and bottom > 0 else None


def change(now: float | None, then: float | None) -> float | None:
    """Return the relative change, where 0.1 is 10% higher."""
    times = ratio(now, then)
    return None if times is None else times - 1


def activity(parts: Sequence[Delivery], all_spend: float) -> Activity:
    """Return the parts' combined figures. Each count or rate uses only the parts that have the amounts it needs."""

    def total(name: str, beside: str = "spend") -> float | None:
        values = [part.amounts[name] for part in parts if name in part.amounts and beside in part.amounts]
        return sum(value or 0.0 for value in values) if values and None not in values else None

    figures = {name: total(name) for name in COUNTS}
    for name, (top, bottom, factor) in RATES.items():
        rate = ratio(total(top, bottom), total(bottom, top))
        figures[name] = rate and factor * rate
    spend = sum(part.spend for part in parts)
    return Activity(spend=spend, share=ratio(spend, all_spend), **figures)


def movement(now: Activity, then: Activity | None) -> Movement | None:
    if not then:
        return None
    names = ["spend", *(each.name for each in fields(Rates))]
    measures, costs = {}, {}
    if isinstance(now, TotalActivity) and isinstance(then, TotalActivity):
        names += ["outcome", "outcome_per_spend", "cost_per_outcome"]
        measures = {name: change(count, then.measures[name]) for name, count in now.measures.items()}
        costs = {name: change(cost, then.measure_costs[name]) for name, cost in now.measure_costs.items()}
    return Movement(
        **{name: change(getattr(now, name), getattr(then, name)) for name in names},
        spend_difference=now.spend - then.spend,
        cost_drivers=_cost_drivers(now, then),
        measures=measures,
        measure_costs=costs,
    )


def _cost_drivers(now: Activity, then: Activity) -> CostDrivers | None:
    """Split the change in cost per conversion, which is the price of an impression / click rate / conversion rate.

    This is the log-mean Divisia index: each factor's log change, times the logarithmic mean of the two costs. Its
    parts add up exactly, and do not depend on the order of the factors.
    """

    def log_change(name: str) -> float | None:
        times = ratio(getattr(now, name), getattr(then, name))
        return log(times) if times and times > 0 else None

    whole, click_price, conversion = map(log_change, ("cost_per_conversion", "cost_per_click", "conversion_rate"))
    if whole is None or click_price is None or conversion is None:
        return None
    if not isclose(whole, click_price - conversion, abs_tol=1e-9):  # the total's rates may cover different channels
        return None
    cost, earlier_cost = now.cost_per_conversion or 0.0, then.cost_per_conversion or 0.0
    weight = (cost - earlier_cost) / whole if abs(whole) > 1e-9 else cost
    price, clicking = log_change("cost_per_thousand"), log_change("click_rate")
    if price is None or clicking is None or not isclose(click_price, price - clicking, abs_tol=1e-9):
        return CostDrivers(cost - earlier_cost, weight * click_price, None, -weight * conversion)
    return CostDrivers(cost - earlier_cost, weight * price, -weight * clicking, -weight * conversion)
