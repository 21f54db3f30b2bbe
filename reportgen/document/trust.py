"""How far to trust the estimates: other ways of making them, what was assumed, the backtest and the findings."""

from babel import Locale

from reportgen.document.blocks import Bullets, Cell, Field, Paragraph, Row, Section, Table, Topic, paragraph
from reportgen.document.claims import claims_topic
from reportgen.document.context import Context
from reportgen.document.decision import evidence
from reportgen.document.experiments import experiments_topic, next_experiment_topic
from reportgen.document.rounding import estimate_unit
from reportgen.formats import UNKNOWN, counted, listing
from reportgen.schema.figures import Errors
from reportgen.wording import LANGUAGE

DOUBLE_COUNTED_ABOVE = 0.005  # of what the separate lines credit
MORE_THAN_A_LINE = 1.02


def trust_section(context: Context) -> Section:
    topics = (_estimates, experiments_topic, claims_topic, _assumptions, _backtest, _findings, next_experiment_topic)
    return Section.of(context.words("trust")("label"), *(topic(context) for topic in topics))


def _heading(context: Context) -> str:
    say = context.words("trust.heading")
    channels = context.figures.channels
    clear = [label for label, channel in channels.items() if channel.evidence == "clear"]
    if not clear:
        return say("none")
    if len(clear) == len(channels):
        return say("all", count=len(clear), name=clear[0])
    return say("some", count=len(clear), total=len(channels))


def terms(context: Context, names: tuple[str, ...]) -> str:
    return listing((context.common(f"term.{name}") for name in names), 12)


def _estimates(context: Context) -> Topic:
    say = context.words("trust.estimates")
    model = context.figures.model
    allowed_for = (*model.allowed_for, *("events",) * bool(model.events), *("controls",) * bool(model.controls))
    text = paragraph(
        say("ways"),
        say("allows", terms=terms(context, allowed_for)) if allowed_for else None,
        say("bayesian") if context.figures.assumptions else None,
        say("with_tests") if context.figures.experiments else None,
    )
    foot = paragraph(*_credits(context), None if context.has_claims else say("platforms"), role="foot")
    return Topic.of("estimates", _heading(context), text, _estimates_table(context), foot)


def _latest_experiment(context: Context, label: str) -> Cell:
    experiments = [
        experiment for experiment in context.figures.experiments if experiment.channel == label and experiment.spend
    ]
    if not experiments:
        return Cell(UNKNOWN)
    experiment = max(experiments, key=lambda experiment: experiment.last)
    low, high = experiment.lift_interval
    return context.rate_cell(experiment.lift / experiment.spend, (low / experiment.spend, high / experiment.spend))


def _estimates_table(context: Context) -> Table:
    say = context.words("trust.estimates")
    figures = context.figures
    effects = {label: effect for effect in context.printed.effects for label in effect.labels}
    rows = []
    for label, channel in figures.channels.items():
        line = figures.alone[label]
        data = channel.data_alone
        is_unclear = channel.evidence == "unclear"
        claim = channel.reported / channel.spend if channel.reported is not None and channel.spend > 0 else None
        row = Row.of(
            context.name(label),
            context.rate_cell(line.slope if line else None, line.slope_interval if line else None),
            context.rate_cell(figures.together.slopes[label], figures.together.slope_intervals[label]),
            context.rate_cell(data.return_ if data else None, data.return_interval if data else None, is_unclear),
            _latest_experiment(context, label) if figures.experiments else None,
            context.printed.rate(claim) if context.has_claims else None,
            context.rate_cell(channel.return_, channel.return_interval, is_unclear),
            evidence(context, effects[label]),
        )
        rows.append(row)
    ways: list[str | None] = [say(key) for key in ("own_line", "one_line", "data_alone")]
    ways += [say("test") if figures.experiments else None, say("platform") if context.has_claims else None]
    ways.append(say("model"))
    return Table.of([context.common("channel"), *ways, Field(say("evidence"), "words")], rows)


def _credits(context: Context) -> list[str]:
    say = context.words("trust.estimates")
    figures = context.figures
    credit = figures.credit
    sentences = []
    if len(figures.channels) > 1:
        unit = estimate_unit([credit.alone, credit.together])
        amounts = (credit.alone, credit.together, unit.round(credit.alone) - unit.round(credit.together))
        alone, together, excess = (context.fmt.amount(amount, "outcome", unit) for amount in amounts)
        key = "twice" if credit.double_counted > DOUBLE_COUNTED_ABOVE * abs(credit.alone) else "credits"
        sentences.append(say(key, alone=context.fmt.quantity(alone), together=together, excess=excess))
    is_more = figures.period.incremental > MORE_THAN_A_LINE * credit.together
    if context.is_clear and is_more and "bends" in figures.model.allowed_for:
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
        typical = fmt.quantity(context.printed.rate(assumed.typical))
        points = [say("return", typical=typical, range=context.printed.rate_range(assumed.interval))]
    else:
        low, high = map(fmt.percent, assumed.interval)
        points = [say("share", typical=fmt.percent(assumed.typical), low=low, high=high)]
    points.append(say("no_effect", one_in=fmt.number(1 / assumed.no_effect_chance)))
    for label, ends in assumed.expected.items():
        key = "expected_unused" if context.figures.channels[label].evidence == "none" else "expected"
        points.append(say(key, name=label, range=fmt.quantity(context.printed.rate_range(ends))))
    points.append(say("most", share=fmt.percent(assumed.unlikely_share)))
    if assumed.longest_carry_over_days:
        points.append(say("carry_over", days=counted(assumed.longest_carry_over_days, "day")))
    if assumed.change_chance:
        points.append(say("changing", one_in=fmt.number(1 / assumed.change_chance)))
    if assumed.chasing:
        points.append(say("chasing"))
    if assumed.transfer:
        points.append(say("transfer", share=fmt.percent(assumed.transfer)))
    if "holidays" in context.figures.model.allowed_for:
        country = country_name(context)
        points.append(say("country", country=country) if country else say("no_country"))
    return Topic.of("assumptions", say("heading"), paragraph(say("intro")), Bullets(tuple(map(Paragraph, points))))


def _backtest(context: Context) -> Topic | None:
    say = context.words("trust.backtest")
    backtest = context.figures.backtest
    fmt = context.fmt
    if not backtest:
        return (
            Topic.of("backtest", say("untested"), paragraph(say("too_short"))) if context.figures.about.grain else None
        )

    def cells(errors: Errors) -> list[str]:
        return [fmt.percent(error) for error in (errors.model, errors.no_media, errors.last_year)]

    overall = backtest.overall
    rows = [Row.of(fmt.days(fold.start, fold.end), *cells(fold)) for fold in backtest.folds]
    if rows[1:]:
        rows.append(Row.of(say("overall"), *cells(overall), role="total"))
    verdict = say("helps" if backtest.marketing_helps else "no_help") if overall.model and overall.no_media else None
    table = Table.of([say(key) for key in ("error", "model", "no_media", "last_year")], rows)
    text = paragraph(say("how"), verdict, say("no_proof"))
    return Topic.of("backtest", say("heading", error=fmt.percent(overall.model)), text, table)


def _findings(context: Context) -> Topic | None:
    say = context.words("trust.findings")
    items = tuple(
        Paragraph(
            say("text", message=each.message, advice=each.advice), each.severity, say(each.severity, title=each.title)
        )
        for each in context.figures.findings
    )
    return Topic.of("findings", say("heading"), Bullets(items, "findings")) if items else None
