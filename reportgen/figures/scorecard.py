"""Count what each channel and campaign spent and delivered, in the reported period and in earlier ones."""

from dataclasses import dataclass
from math import isnan

from reportgen.config.models import Config
from reportgen.dataset.dataset import Dataset
from reportgen.figures.activity import COUNTS, Delivery, activity, movement, ratio
from reportgen.figures.timeline import Earlier, Timeline, column_total, is_covered
from reportgen.ingest.table import CleanTable
from reportgen.periods import Period
from reportgen.schema.scorecard import (
    Activity,
    CampaignScore,
    ChannelScore,
    EarlierPeriod,
    Scorecard,
    TotalActivity,
    TotalScore,
)


@dataclass(frozen=True)
class _Counted:
    """This class holds one period's activity, in total and by channel."""

    total: TotalActivity
    channels: dict[str, Activity]


def scorecard(table: CleanTable, dataset: Dataset, config: Config, timeline: Timeline) -> Scorecard:
    now = _count(table, dataset, config, dataset.period)
    earlier = [_if_covered(dataset, each) for each in (timeline.before, timeline.year_before)]
    before, year_before = (_count(table, dataset, config, each.dates) if each else None for each in earlier)

    channels = {}
    for label, latest in now.channels.items():
        last, last_year = (each.channels[label] if each else None for each in (before, year_before))
        channels[label] = ChannelScore(latest, last, last_year, movement(latest, last), movement(latest, last_year))
    then, a_year_ago = (each.total if each else None for each in (before, year_before))
    total = TotalScore(now.total, then, a_year_ago, movement(now.total, then), movement(now.total, a_year_ago))
    dates = [EarlierPeriod(each.label, *dataset.span(each.dates)[2:]) if each else None for each in earlier]
    return Scorecard(total, channels, *dates)


def _if_covered(dataset: Dataset, earlier: Earlier | None) -> Earlier | None:
    return earlier if earlier and is_covered(dataset, earlier.dates) else None


def _count(table: CleanTable, dataset: Dataset, config: Config, period: Period | None) -> _Counted:
    def total_of(column: str) -> float | None:
        """Return the column's total. A claim, or the outcome's own column, is multiplied by the outcome's scale."""
        amount = column_total(table, dataset, column, period)
        is_scaled = column in (config.outcome.column, *config.claim_columns.values())
        return amount * config.outcome.scale if amount and is_scaled else amount

    window = dataset.window(period)
    deliveries = {}
    for (label, channel), spend in zip(config.channels.items(), window.cost.tolist(), strict=True):
        columns = {name: getattr(channel, name) for name in COUNTS}
        deliveries[label] = Delivery(spend, {name: total_of(column) for name, column in columns.items() if column})
    spend = float(window.cost.sum())
    measures = {name: total_of(column) for name, column in config.measures.items()}
    total = TotalActivity(
        **vars(activity(list(deliveries.values()), spend)) | {"spend": spend},
        outcome=window.outcome,
        outcome_per_spend=ratio(window.outcome, spend),
        cost_per_outcome=ratio(spend, window.outcome),
        measures=measures,
        measure_costs={name: ratio(spend, count) for name, count in measures.items()},
    )
    return _Counted(total, {label: activity([delivery], spend) for label, delivery in deliveries.items()})


def campaigns(table: CleanTable, dataset: Dataset, config: Config, timeline: Timeline) -> tuple[CampaignScore, ...]:
    """Return every campaign that spent in the reported period or in the one before, with the largest first."""
    if not table.campaigns:
        return ()
    earlier = _if_covered(dataset, timeline.before)
    now = _by_campaign(table, config, dataset.period)
    before = _by_campaign(table, config, earlier.dates) if earlier else {}
    all_now = float(dataset.reported.cost.sum())
    all_before = float(dataset.window(earlier.dates).cost.sum()) if earlier else 0.0

    scores = []
    for key, either in (before | now).items():
        # A platform writes no row for a campaign that did not run.
        idle = Delivery(0.0, dict.fromkeys(either.counts, 0.0))
        latest = activity([now.get(key, idle)], all_now)
        last = activity([before.get(key, idle)], all_before) if earlier else None
        if latest.spend or (last and last.spend):
            scores.append(CampaignScore(*key, latest, last, movement(latest, last)))
    return tuple(sorted(scores, key=lambda score: (-score.now.spend, score.channel, score.name)))


def _by_campaign(table: CleanTable, config: Config, period: Period | None) -> dict[tuple[str, str], Delivery]:
    assert table.campaigns
    totals = table.campaigns.totals(period.first, period.last) if period else table.campaigns.totals(None, None)
    totals = totals.assign(spend=totals.spend * config.spend_scale, reported=totals.reported * config.outcome.scale)
    return {
        (row["channel"], row["campaign"]): Delivery(
            row["spend"], {name: row[name] for name in COUNTS if not isnan(row[name])}
        )
        for row in totals.to_dict("records")
    }
