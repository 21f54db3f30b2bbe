"""This module says how far to trust the estimates: other methods, experiments, findings, backtest and assumptions."""

from babel import Locale

from reportgen.arrays import Interval
from reportgen.document.blocks import (
    Bullets,
    Cell,
    Column,
    Field,
    Paragraph,
    Section,
    Table,
    Topic,
    paragraph,
    table_of,
    table_of_rows,
    with_total,
)
from reportgen.document.claims import has_platform_figures
from reportgen.document.context import Context
from reportgen.document.experiments import experiments_topic, next_experiment_topic
from reportgen.document.rounding import estimate_unit
from reportgen.document.scorecard import has_channel_table
from reportgen.formats import UNKNOWN, counted, listing
from reportgen.schema.channels import ChannelFigures, DataAloneReturn
from reportgen.schema.model import Errors
from reportgen.wording import LANGUAGE

DOUBLE_COUNTED_ABOVE = 0.005  # of what the separate lines credit
MORE_THAN_A_LINE = 1.02


def trust_section(context: Context) -> Section:
    label = context.words("trust")("label")
    if context.figures.pacing:
        return Section.of(label, _findings(context))
    topics = (_estimates, experiments_topic, next_experiment_topic, _findings, _assumptions, _backtest)
    return Section.of(label, *(topic(context) for topic in topics))


def _heading(context: Context) -> str:
    say = context.words("trust.heading")
    channels = context.figures.channels
    clear = [label for label, channel in channels.items() if channel.evidence == "clear"]
    if not clear:
        return say("only_together" if context.is_clear else "none")
    if len(clear) == len(channels):
        return say("all", count=len(clear), name=clear[0])
    return say("some", count=len(clear), total=len(channels))


def _terms(context: Context, names: tuple[str, ...]) -> str:
    return listing((context.common(f"term.{name}") for name in names), 12)


def _estimates(context: Context) -> Topic:
    """Return how the full model reaches its estimates, beside the simpler methods unless all are unclear."""
    say = context.words("trust.estimates")
    figures = context.figures
    model = figures.model
    allowed_for = (*model.allowed_for, *("events",) * bool(model.events), *("controls",) * bool(model.controls))
    is_settled = not model.sampling or model.sampling.converged
    has_table = context.has_clear_channel or not is_settled or not has_channel_table(context)
    opening = [
        None if context.is_clear else say("not_nothing"),
        say("ways" if has_table else "one_way"),
        say("allows", terms=_terms(context, allowed_for)) if allowed_for else None,
    ]
    clarity = [
        say("bayesian" if has_table else "bayesian_alone") if figures.assumptions else None,
        say("with_tests") if figures.experiments else None,
        None if has_platform_figures(context) else say("platforms"),
    ]
    if not has_table:
        return Topic.of("estimates", _heading(context), paragraph(*opening, *clarity))
    blocks = paragraph(*opening), _estimates_table(context), paragraph(*clarity), paragraph(*_credits(context))
    return Topic.of("estimates", _heading(context), *blocks)


def _latest_experiment(context: Context, label: str) -> Cell | str:
    experiments = [
        each for each in context.figures.experiments if each.channel == label and each.spend and not each.set_aside
    ]
    if not experiments:
        return UNKNOWN
    latest = max(experiments, key=lambda each: each.last)
    low, high = latest.lift_interval
    return context.rate_cell(latest.lift / latest.spend, (low / latest.spend, high / latest.spend))


def _estimates_table(context: Context) -> Table:
    """Return each channel's return by every method. If no channel is clear, each cell is kept to one line."""
    say = context.words("trust.estimates.title")
    figures = context.figures
    channels = figures.channels
    effects = {label: effect for effect in context.printed.effects for label in effect.labels}

    def of_line(slope: float | None, interval: Interval | None) -> Cell:
        return context.rate_cell(slope, interval, is_unclear=not context.has_clear_channel)

    def of_model(label: str, estimate: ChannelFigures | DataAloneReturn | None) -> Cell | str:
        is_unclear = channels[label].evidence == "unclear"
        return context.rate_cell(estimate.return_, estimate.return_interval, is_unclear) if estimate else UNKNOWN

    methods: dict[str, list[Cell | str]] = {
        "own_line": [of_line(line.slope, line.slope_interval) if line else UNKNOWN for line in figures.alone.values()],
        "one_line": [
            of_line(figures.together.slopes[each], figures.together.slope_intervals[each]) for each in channels
        ],
        "data_alone": [of_model(label, channel.data_alone) for label, channel in channels.items()],
        "test": [_latest_experiment(context, label) for label in channels],
        "model": [of_model(label, channel) for label, channel in channels.items()],
    }
    if len(channels) == 1:
        del methods["one_line"]
    evidence = [context.evidence(effects[label]) for label in channels]
    columns: list[Column] = [
        (Field(context.common("incremental_roas")), [*map(context.name, channels)]),
        *((Field(say(key), basis="estimated"), cells) for key, cells in methods.items()),
        (Field(context.common("evidence_title"), "words", "estimated"), evidence),
    ]
    return table_of(columns, [""] * len(channels))


def _credits(context: Context) -> list[str]:
    say = context.words("trust.estimates")
    figures = context.figures
    credit = figures.credit
    sentences = []
    if len(figures.channels) > 1 and context.has_clear_channel:
        unit = estimate_unit([credit.alone, credit.together])
        amounts = (credit.alone, credit.together, unit.round(credit.alone) - unit.round(credit.together))
        alone, together, excess = (context.fmt.amount(amount, "outcome", unit) for amount in amounts)
        key = "twice" if credit.double_counted > DOUBLE_COUNTED_ABOVE * abs(credit.alone) else "credits"
        sentences.append(say(key, alone=context.fmt.quantity(alone), together=together, excess=excess))
    is_more = figures.period.incremental > MORE_THAN_A_LINE * credit.together
    if sentences and context.is_clear and is_more and "bends" in figures.model.allowed_for:
        sentences.append(say("more_dated" if figures.about.grain else "more", amount=context.printed.incremental))
    return sentences


def country_name(context: Context) -> str | None:
    return Locale(LANGUAGE).territories.get(context.figures.model.country or "")


def _assumptions(context: Context) -> Topic | None:
    say = context.words("trust.assumed")
    assumed = context.figures.assumptions
    fmt = context.fmt
    if not assumed:
        return None
    if assumed.basis == "return":
        typical = context.printed.rate(assumed.typical)
        points = [say("return", typical=typical, range=context.printed.rate_range(assumed.interval))]
    else:
        low, high = map(fmt.percent, assumed.interval)
        points = [say("share", typical=fmt.percent(assumed.typical), low=low, high=high)]
    points.append(say("no_effect", one_in=fmt.number(1 / assumed.no_effect_chance)))
    for label, ends in assumed.expected.items():
        key = "expected_unused" if context.figures.channels[label].evidence == "none" else "expected"
        points.append(say(key, name=label, range=context.printed.rate_range(ends)))
    most = say("most", share=fmt.percent(assumed.unlikely_share))
    points.append(f"{most} {say('overruled')}" if context.is_base_unusually_low else most)
    points.append(say("shapes"))
    if assumed.longest_carry_over_days:
        points.append(say("carry_over", days=counted(assumed.longest_carry_over_days, "day")))
    if assumed.change_chance:
        points.append(say("changing", one_in=fmt.number(1 / assumed.change_chance)))
    if assumed.chasing:
        points.append(say("chasing"))
    if (pooling := context.figures.model.pooling) and context.figures.model.pooled:
        points.append(say("regions", share=fmt.percent(pooling.spread)))
    if assumed.transfer:
        points.append(say("transfer", share=fmt.percent(assumed.transfer)))
    if "holidays" in context.figures.model.allowed_for:
        country = country_name(context)
        points.append(say("country", country=country) if country else say("no_country"))
    return Topic.of("assumptions", say("heading"), Bullets(tuple(map(Paragraph, points))))


def _backtest(context: Context) -> Topic | None:
    say = context.words("trust.backtest")
    backtest = context.figures.backtest
    fmt = context.fmt
    if not backtest:
        return (
            Topic.of("backtest", say("untested"), paragraph(say("too_short"))) if context.figures.about.grain else None
        )
    if not context.has_clear_channel and any(each.code == "weak_backtest" for each in context.figures.findings):
        return None  # that finding gives the same figures

    def cells(errors: Errors) -> list[str]:
        return [fmt.percent(error) for error in (errors.model, errors.no_media, errors.last_year)]

    overall = backtest.overall
    rows = [(fmt.days(fold.start, fold.end), *cells(fold)) for fold in backtest.folds]
    roles = with_total(len(rows))
    if rows[1:]:
        rows.append((say("overall"), *cells(overall)))
    verdict = say("helps" if backtest.marketing_helps else "no_help") if overall.model and overall.no_media else None
    fields = [Field(say(key)) for key in ("error", "model", "no_media", "last_year")]
    table = table_of_rows(fields, rows, roles[: len(rows)])
    heading = say("heading", error=fmt.percent(overall.model))
    without = say("without", error=fmt.percent(overall.no_media)) if verdict else None
    if not context.has_clear_channel:  # there is then no estimate for the table to support
        return Topic.of("backtest", heading, paragraph(say("how"), without, verdict))
    return Topic.of("backtest", heading, paragraph(say("how"), without, verdict, say("no_proof")), table)


def _findings(context: Context) -> Topic | None:
    say = context.words("trust.findings")
    findings = [each for each in context.figures.findings if each.severity == "warning" or not context.figures.pacing]
    findings = [each for each in findings if each.code != "unclear"]  # the heading and the tables have said so
    items = tuple(
        Paragraph(f"{each.message} {each.advice}", each.severity, say(each.severity, title=each.title))
        for each in findings
    )
    return Topic.of("findings", say("heading"), Bullets(items, "findings")) if items else None
