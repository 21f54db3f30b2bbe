"""This module checks the last brief: its plan against spend, its forecast against results, and its figures restated."""

from reportgen.document.blocks import Cell, Field, Row, Table, Topic, paragraph
from reportgen.document.context import Context
from reportgen.schema.over_time import Account

FOLLOWED_WITHIN = 0.02  # of the plan, summed over the channels


def followed_topic(context: Context) -> Topic | None:
    say = context.words("period.followed")
    printed = context.printed
    previous = context.figures.previous
    if not previous or not previous.plan:
        return None
    proposed = printed.budgets.parts({label: each.proposed for label, each in previous.plan.items()})
    spent = printed.budgets.parts({label: each.spent for label, each in previous.plan.items()})

    def cells(planned: float, actual: float) -> tuple[str, str, str]:
        return printed.money(planned), printed.money(actual), printed.money(actual - planned, signed=True)

    rows = [Row.of(context.name(label), *cells(proposed[label], spent[label])) for label in proposed]
    totals = cells(sum(proposed.values()), sum(spent.values()))
    rows.append(Row.of(context.common("all_channels"), *totals, role="total"))
    gaps = {label: spent[label] - proposed[label] for label in proposed}
    widest = max(gaps, key=lambda label: abs(gaps[label]))
    if sum(map(abs, gaps.values())) <= FOLLOWED_WITHIN * sum(proposed.values()):
        heading = say("closely")
    else:
        heading = say("over" if gaps[widest] > 0 else "under", name=widest, gap=printed.money(abs(gaps[widest])))
    table = Table.of([context.common("channel"), say("proposed"), say("spent"), say("difference")], rows)
    return Topic.of("followed", heading, table)


def score_topic(context: Context) -> Topic | None:
    say = context.words("period.score")
    printed = context.printed
    fmt = context.fmt
    previous = context.figures.previous
    if not previous:
        return None
    forecast = previous.published.forecast
    score = previous.score
    if not forecast:
        return Topic.of("score", say("unscored"), paragraph(say("none_made")))
    dates = fmt.days(forecast.start, forecast.end)
    if not score:
        return Topic.of("score", say("unscored"), paragraph(say("not_covered", dates=dates)))

    def miss(expected: float) -> str:
        """Return the forecast's error from the figures as printed, so that a reader's own sum agrees."""
        error = printed.rounded(expected) / printed.sales_unit.round(score.outcome) - 1
        return say("above" if error > 0 else "below" if error < 0 else "level", share=fmt.percent(abs(error)))

    has_error = printed.sales_unit.round(score.outcome) > 0
    where = "inside" if score.within_range else "outside"
    heading = say(where, miss=miss(forecast.outcome)) if has_error else say(f"only_{where}")
    sentences = [
        say(
            "forecast",
            dates=dates,
            outcome=fmt.quantity(printed.amount(printed.rounded(forecast.outcome))),
            range=printed.amount_range(forecast.interval),
            spend=printed.money(forecast.spend),
        ),
        say("result", outcome=printed.amount(score.outcome), spend=printed.money(score.spend)),
    ]
    if score.at_real_spend is not None and has_error:
        again = printed.amount(printed.rounded(score.at_real_spend))
        sentences.append(say("at_real_spend", outcome=again, miss=miss(score.at_real_spend)))
    return Topic.of("score", heading, paragraph(*sentences))


def restated_topic(context: Context) -> Topic | None:
    say = context.words("period.restated")
    printed = context.printed
    previous = context.figures.previous
    if not previous:
        return None
    published = previous.published
    dates = context.fmt.days(published.start, published.end)
    name = dates if published.label == "all" else published.label
    if not previous.restated:
        return Topic.of("restated", say("cannot", name=name), paragraph(say("not_covered", dates=dates)))
    labels = list(dict.fromkeys([*context.figures.channels, *published.account.spend]))
    spend_before, credit_before = _columns(context, published.account, labels)
    spend_after, credit_after = _columns(context, previous.restated, labels)
    *parts, totals = zip(spend_before, spend_after, credit_before, credit_after, strict=True)
    rows = [Row.of(context.name(label), *cells) for label, cells in zip(labels, parts, strict=True)]
    rows.append(Row.of(context.common("all_channels"), *totals, role="total"))
    titles = [Field(say(key), basis="measured") for key in ("spend_before", "spend_after")]
    titles += [Field(say(key), basis="estimated") for key in ("credit_before", "credit_after")]
    before = printed.amount(published.account.outcome)
    after = printed.amount(previous.restated.outcome)
    text = paragraph(say("same" if before == after else "changed", before=before, after=after), say("estimates"))
    return Topic.of("restated", say("heading", name=name), text, Table.of([context.common("channel"), *titles], rows))


def _columns(context: Context, books: Account, labels: list[str]) -> tuple[list[Cell], list[Cell]]:
    """Return a column of spend and one of incremental outcome for these channels, each ending in its total."""
    printed = context.printed
    unclear = {label for effect in printed.effects if effect.is_unclear for label in effect.labels}
    spend = printed.budgets.parts({label: books.spend.get(label, 0) for label in labels})
    known = {label: part for label, part in books.incremental.items() if part is not None and label not in unclear}
    credit = {label: printed.rounded(part) for label, part in known.items()}
    hidden = Cell(context.common("unclear"))
    cells = [hidden if label in unclear else Cell(printed.amount(credit.get(label))) for label in labels]
    total = Cell(printed.amount(sum(credit.values())), context.common("clear_only") if unclear else "")
    amounts = (*spend.values(), sum(spend.values()))
    return [Cell(printed.money(amount)) for amount in amounts], [*cells, total if context.is_clear else hidden]
