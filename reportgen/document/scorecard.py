"""This module builds the scorecard: what each channel cost and delivered, against the earlier periods."""

from reportgen.document.blocks import (
    Basis,
    Cell,
    Column,
    Field,
    RowRole,
    Section,
    Topic,
    paragraph,
    table_of,
    table_of_rows,
    with_total,
)
from reportgen.document.campaigns import campaigns_topic
from reportgen.document.claims import claims_topic
from reportgen.document.context import Context
from reportgen.document.previous import followed_topic, score_topic
from reportgen.document.results import Comparison, comparisons, than, totals_topic
from reportgen.document.rounding import apportion
from reportgen.document.variance import budget_topic
from reportgen.formats import UNKNOWN, Unit
from reportgen.schema.scorecard import ChannelScore, CostDrivers, Scorecard, TotalScore

MOST_WITH_BOTH_CHANGES = 5  # channels; with more, each is compared with only one earlier period
MOST_IN_PROGRESS = 8  # channels, for a progress report to have room for more than its page 1 says of them
COUNTS = ("impressions", "clicks", "conversions")
PRICES = ("cost_per_thousand", "cost_per_click", "cost_per_conversion")
DELIVERY: dict[str, Basis] = {
    "impressions": "measured",
    "clicks": "measured",
    "cost_per_thousand": "measured",
    "cost_per_click": "measured",
    "conversions": "claimed",
    "cost_per_conversion": "claimed",
    "reported_return": "claimed",
}
DRIVERS = ("price", "click_rate", "conversion_rate")


def scorecard_section(context: Context) -> Section:
    label = context.words("scorecard")("label")
    scorecard = context.figures.scorecard
    if not scorecard:
        return Section.of(label, claims_topic(context), followed_topic(context), score_topic(context))
    if context.figures.pacing:
        has_room = len(scorecard.channels) <= MOST_IN_PROGRESS
        return (
            Section.of(label, _channels(context, scorecard), campaigns_topic(context))
            if has_room
            else Section.of(label)
        )
    return Section.of(
        label,
        totals_topic(context, scorecard),
        budget_topic(context),
        _channels(context, scorecard),
        _delivery(context, scorecard),
        _cost_drivers(context, scorecard),
        campaigns_topic(context),
        claims_topic(context),
        followed_topic(context),
        score_topic(context),
    )


def has_channel_table(context: Context) -> bool:
    """Return whether a table of channels would say more than page 1, by comparing them with claims or with the past."""
    has_comparisons = bool(comparisons(context)) and len(context.figures.channels) > 1
    return bool(context.figures.scorecard) and (context.has_claims or has_comparisons)


def _channels(context: Context, scorecard: Scorecard) -> Topic | None:
    """Return each channel's spend against the earlier periods, with its platform's ROAS beside ours."""
    say = context.words("scorecard.channels")
    printed = context.printed
    scores = scorecard.channels
    earlier = comparisons(context)
    if not has_channel_table(context):
        return None
    spent = printed.budgets.spent
    shares = [100 * (score.now.share or 0) for score in scores.values()]
    shares = apportion(shares, sum(shares), Unit(1))
    columns: list[Column] = [
        (Field(context.common("channel")), [*map(context.name, scores), context.common("total")]),
        (
            Field(say("spend", then=context.period_name), basis="measured"),
            [*map(printed.spend_of, scores), printed.spend],
        ),
        (Field(say("share"), basis="measured"), [f"{context.fmt.number(each, 1)}%" for each in (*shares, sum(shares))]),
    ]
    for comparison in earlier:
        columns += _earlier_spend(context, scorecard, comparison)
    claims = [printed.rate(score.now.reported_return) for score in scores.values()]
    columns.append((Field(context.common("platform_roas"), basis="claimed"), [*claims, ""]))
    if not context.figures.pacing:
        channels = context.figures.channels.values()
        cells = [context.rate_cell(each.return_, each.return_interval, each.evidence == "unclear") for each in channels]
        columns.append((Field(context.common("incremental_roas"), basis="estimated"), [*cells, ""]))
    largest = max(spent, key=spent.__getitem__)
    heading = _mover_heading(context, scorecard) or say("largest", name=largest, spend=printed.spend_of(largest))
    break_even = context.figures.about.break_even_return
    has_estimates = not context.figures.pacing
    has_roas = context.fmt.is_money and (context.has_claims or has_estimates)
    foot = paragraph(
        say("break_even", rate=printed.rate(break_even)) if break_even and has_roas else None,
        say("unclear") if has_estimates and printed.has_unclear else None,
        role="foot",
    )
    return Topic.of("channels", heading, table_of(columns, with_total(len(scores))), foot)


def _earlier_spend(context: Context, scorecard: Scorecard, comparison: Comparison) -> list[Column]:
    say = context.words("scorecard.channels")
    printed = context.printed
    then = {label: getattr(score, comparison.key) for label, score in scorecard.channels.items()}
    amounts = printed.budgets.parts({label: each.spend if each else 0 for label, each in then.items()}).values()
    scores: list[ChannelScore | TotalScore] = [*scorecard.channels.values(), scorecard.total]
    changes = [context.fmt.change(moved.spend if (moved := comparison.movement(each)) else None) for each in scores]
    return [
        (
            Field(
                say("spend_so_far" if context.figures.pacing else "spend", then=comparison.period.label),
                basis="measured",
            ),
            [*map(printed.money, (*amounts, sum(amounts)))],
        ),
        (Field(context.common("change_since"), basis="measured"), changes),
    ]


def _mover_heading(context: Context, scorecard: Scorecard) -> str | None:
    for comparison in reversed(comparisons(context)):
        moved = {label: each for label, score in scorecard.channels.items() if (each := comparison.movement(score))}
        name = max(moved, key=lambda label: abs(moved[label].spend_difference), default=None)
        if name and moved[name].spend is not None:
            key = "scorecard.channels.mover" if len(moved) > 1 else "scorecard.channels.only"
            return context.changed(key, moved[name].spend, name=name, then=than(context, comparison))
    return None


def _compared_with(context: Context, count: int) -> list[Comparison]:
    return comparisons(context)[0 if count <= MOST_WITH_BOTH_CHANGES else -1 :]


def _delivery(context: Context, scorecard: Scorecard) -> Topic | None:
    """Return the impressions, clicks and conversions of each channel that gives any, with their costs and changes."""
    say = context.words("scorecard.delivery")
    giving = {
        label: score for label, score in scorecard.channels.items() if any(getattr(score.now, key) for key in COUNTS)
    }
    if not giving:
        return None
    scores: list[ChannelScore | TotalScore] = [*giving.values(), *[scorecard.total] * (len(giving) > 1)]
    earlier = _compared_with(context, len(giving))
    names: list[Cell | str] = []
    roles: list[RowRole] = []
    heads: list[Cell | str] = [*map(context.name, giving), context.common("total")]
    for name in heads[: len(scores)]:
        names += [name, *(say("change", then=each.period.label) for each in earlier)]
        roles.append("" if isinstance(name, Cell) else "total")
        roles += ["change" for _ in earlier]
    columns: list[Column] = [(Field(context.common("channel")), names)]
    for key, basis in DELIVERY.items():
        cells = []
        for score, value in zip(
            scores, _written(context, key, [getattr(each.now, key) for each in scores]), strict=True
        ):
            cells += [value, *(context.fmt.change(getattr(each.movement(score), key, None)) for each in earlier)]
        title = context.common("platform_roas") if key == "reported_return" else say(f"title.{key}")
        columns.append((Field(title, basis=basis), cells))
    explained = [key for key in PRICES if getattr(scorecard.total.now, key) is not None]
    foot = paragraph(*(say(f"means.{key}") for key in explained), role="foot")
    heading = _delivery_heading(context, scorecard, explained[-1]) if explained else say("heading")
    return Topic.of("delivery", heading, table_of(columns, roles), foot)


def _written(context: Context, key: str, values: list[float | None]) -> list[str]:
    """Write one column of the delivery table. Where it ends in a total, the counts above are rounded to add up."""
    fmt = context.fmt
    if key in PRICES:
        return [fmt.price(value, fmt.price_unit(values)) for value in values]
    if key not in COUNTS:
        return [context.printed.rate(value) for value in values]
    known = [value for value in values[:-1] if value is not None]
    parts = iter(apportion(known, sum(known), Unit(0)) if known else [])
    return [*(UNKNOWN if value is None else fmt.number(next(parts)) for value in values[:-1]), fmt.number(values[-1])]


def _delivery_heading(context: Context, scorecard: Scorecard, key: str) -> str:
    heading = context.words("scorecard.delivery.cost")(key, price=context.fmt.price(getattr(scorecard.total.now, key)))
    for comparison in reversed(comparisons(context)):
        if (share := getattr(comparison.movement(scorecard.total), key, None)) is not None:
            return context.changed("scorecard.delivery.moved", share, heading=heading, then=than(context, comparison))
    return heading


def _cost_drivers(context: Context, scorecard: Scorecard) -> Topic | None:
    """Return each channel's change in CPA, split into the price, the click rate and the conversion rate."""
    say = context.words("scorecard.cpa")
    fmt = context.fmt
    changes = [
        (label, comparison, moved.cost_drivers)
        for label, score in scorecard.channels.items()
        for comparison in _compared_with(context, len(scorecard.channels))
        if (moved := comparison.movement(score)) and moved.cost_drivers
    ]
    if not changes:
        return None
    unit = fmt.price_unit(scorecard.channels[label].now.cost_per_conversion for label, _, _ in changes)
    rows: list[tuple[Cell | str, ...]] = []
    for label, comparison, drivers in changes:
        score = scorecard.channels[label]
        then, now = (unit.round(each.cost_per_conversion or 0) for each in (getattr(score, comparison.key), score.now))
        parts = apportion([getattr(drivers, key) or 0 for key in DRIVERS], now - then, unit)
        steps = [
            UNKNOWN if getattr(drivers, key) is None else fmt.price(part, unit, True)
            for key, part in zip(DRIVERS, parts, strict=True)
        ]
        rows.append((context.name(label), comparison.period.label, fmt.price(then, unit), *steps, fmt.price(now, unit)))
    fields = [Field(context.common("channel")), Field(say("title.since"), "words")]
    fields += [Field(say(f"title.{key}"), basis="claimed") for key in ("then", *DRIVERS, "now")]
    table = table_of_rows(fields, rows, [""] * len(rows))
    heading = _drivers_heading(context, *max(changes, key=lambda each: abs(each[2].change)))
    return Topic.of("cpa", heading, table, paragraph(say("foot"), role="foot"))


def _drivers_heading(context: Context, label: str, comparison: Comparison, drivers: CostDrivers) -> str:
    say = context.words("scorecard.cpa")
    way = "rose" if drivers.change > 0 else "fell"
    main = max(DRIVERS, key=lambda key: (getattr(drivers, key) or 0) * drivers.change)
    return say(f"{way}.heading", name=label, then=comparison.period.label, cause=say(f"{way}.{main}"))
