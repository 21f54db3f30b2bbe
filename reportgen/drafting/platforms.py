"""Propose the scorecard's columns: each channel's campaigns, delivery and claims, and the business's own counts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.config.headings import says, without
from reportgen.drafting.draft import Draft
from reportgen.drafting.profiles import Profile, headings, saying
from reportgen.drafting.roles import Roles
from reportgen.ingest.table import CleanTable
from reportgen.problems import Change, Edit, KeyPath, Problem

LEAST_CORRELATION = 0.5
MOST_UNDELIVERED = 0.1  # the share of a channel's spend that may fall in rows with no impressions
MOST_MEASURES = 4
METRIC_WORDS = ("spend", "impressions", "clicks", "claim", "revenue", "count", "conversions")


@dataclass(frozen=True)
class Offer:
    """This class holds a column that could fill one of a channel's keys."""

    label: str
    key: str  # impressions, clicks, conversions or reported
    file: Roles
    column: Profile


@dataclass(frozen=True)
class Proposal:
    edit: Edit
    guess: Problem  # what the user is told if the edit is made


def scorecard_proposals(draft: Draft, offers: list[Offer]) -> list[Proposal]:
    """Return the proposals to read each file's campaigns, these offers and the business's counts.

    Each proposal can be adopted without the others.
    """
    proposals = []
    for file in draft.files:
        key = draft.key_of(file)
        has_spend = any(holder is file for holder, _ in draft.spend_of.values())
        if key is not None and file.campaign and has_spend:
            edit = (Change("set", (*key, "campaign"), file.campaign.heading),)
            proposals.append(Proposal(edit, Problem("guessed_campaigns", file.place, heading=file.campaign.heading)))
        if key is not None and (own := [offer for offer in offers if offer.file is file]):
            shown = list(dict.fromkeys(offer.column.heading for offer in own))
            proposals.append(
                Proposal(_offer_edit(draft, key, own), Problem("guessed_scorecard", file.place, headings=shown))
            )
    return [*proposals, *_measures(draft, [offer.column for offer in offers])]


def offers_for(draft: Draft, file: Roles) -> list[Offer]:
    offers = []
    for label, (holder, spend) in draft.spend_of.items():
        if holder is file and label in draft.settings["channels"]:
            for key, columns in platform_columns(file, draft.settings["outcome"], file is draft.outcome_file).items():
                if len(file.spend) > 1 or (file is draft.outcome_file and not file.is_ad_export and not file.campaign):
                    columns = [each for each in columns if _same_channel(each, spend, key, len(file.spend))]
                offers += [Offer(label, key, file, column) for column in columns[:1]]
    return offers


def _same_channel(column: Profile, spend: Profile, key: str, channels: int) -> bool:
    """Return whether a column belongs to a channel. Beside the outcome, a plain "Orders" is the business's own."""
    own, channel = without(column.heading, *METRIC_WORDS), without(spend.heading, *METRIC_WORDS)
    if channels == 1 and not own:
        return key != "conversions" or column.says("conversions")
    return own == channel


def platform_columns(file: Roles, outcome: dict[str, str], holds_outcome: bool) -> dict[str, list[Profile]]:
    """Return the columns that could fill each key of a channel, with the likeliest first."""
    numbers = [each for each in file.numbers if each.positive and not each.says("spend", "unpaid", "funnel_step")]
    numbers = [each for each in numbers if not holds_outcome or each.heading != outcome["column"]]
    counts = [each for each in numbers if not each.says("claim", "value", "revenue", "sales") and not each.signs]
    conversions = saying(counts, "count", "conversions")
    if not conversions and not file.varying("result_type"):
        conversions = saying(counts, "results")
    if outcome.get("unit") == "money":
        claims = saying(numbers, *(["claim"] if holds_outcome else ["claim", "revenue", "sales"]))
        claims = [each for each in claims if each.says("claim") or not each.says("count")]
        wanted = "purchase"
    else:
        wanted = without(outcome["column"], "total")
        fitting = [
            each
            for each in conversions
            if wanted in each.heading.casefold() or not without(each.heading, "conversions")
        ]
        claims = fitting if says(wanted, "count") and not holds_outcome else []

    def order(column: Profile) -> tuple[int, ...]:
        is_wanted = column.says("purchase") if wanted == "purchase" else wanted in column.heading.casefold()
        return (
            column.says("partial_count"),
            not (is_wanted or column.says("link_clicks")),
            not column.says("conversions"),
            len(column.heading),
        )

    clicks = [each for each in saying(counts, "clicks") if each not in conversions]
    found = {
        "impressions": saying(counts, "impressions"),
        "clicks": clicks,
        "conversions": conversions,
        "reported": claims,
    }
    return {key: sorted(columns, key=order) for key, columns in found.items()}


def _offer_edit(draft: Draft, key: KeyPath, offers: list[Offer]) -> Edit:
    """Return the edit that reads one file's offers. A column that is offered twice is read once."""
    changes: list[Change] = []
    names: dict[tuple[str, str], str] = {}
    pivots: dict[str, dict[str, str]] = {}
    source = draft.settings["data"][key[1]] if key else {}
    for offer in offers:
        heading = offer.column.heading
        name = names.setdefault(
            (offer.label, heading), draft.free_name(f"{offer.label} {offer.key}") if key else heading
        )
        changes.append(Change("set", ("channels", offer.label, offer.key), name))
        if "pivot" in source:
            pivots.setdefault(heading, {})[name] = source["pivot"].get("into", {}).get(offer.label, offer.label)
        elif key:
            changes.append(Change("set", (*key, "columns", name), heading))
    # A pivot reads one column of amounts, so the file is listed again for each other one.
    campaign = {"campaign": offers[0].file.campaign.heading} if offers[0].file.campaign else {}
    for heading, into in pivots.items():
        if len(into) < sum(file is offers[0].file for file, _ in draft.spend_of.values()):
            into[f"other {heading}"] = "*"  # or the other channels' rows would be read as their spend
        changes.append(
            Change("add", ("data",), source | campaign | {"pivot": source["pivot"] | {"values": heading, "into": into}})
        )
    return tuple(changes)


def follows_spend(table: CleanTable, spend_column: str, impressions_column: str) -> bool:
    """Return whether impressions rise and fall with spend, as they must if the channel's effect is to follow them."""
    spend, impressions = table.frame[[spend_column, impressions_column]].dropna().to_numpy().T
    if len(spend) < 2 or impressions.min() < 0 or spend[impressions == 0].sum() > MOST_UNDELIVERED * spend.sum():
        return False
    return bool(np.ptp(spend) and np.ptp(impressions) and np.corrcoef(spend, impressions)[0, 1] > LEAST_CORRELATION)


def _measures(draft: Draft, used: list[Profile]) -> Iterator[Proposal]:
    """Yield a proposal for each of the business's own files that holds counts, such as orders."""
    for file in draft.files:
        if file.is_ad_export or file.is_analytics or file.is_transactions or file.pivot:
            continue
        has_sales = any(column.says("revenue", "sales") for _, column in file.outcomes)
        if (file.spend or has_sales) and file is not draft.outcome_file:
            continue
        counts = [
            each
            for each in saying(file.amounts, "count")
            if not (
                each.fractions or each.negative or each in used or each.heading == draft.settings["outcome"]["column"]
            )
            and not each.says(
                "media", "value", "sales", "revenue", "forecast", "funnel_step", "not_acquired", "independent"
            )
        ]
        names = {
            draft.free_name(heading, f"{file.name} {heading}"): heading for heading in headings(counts[:MOST_MEASURES])
        }
        changes = [Change("add", ("measures",), name) for name in names]
        if key := draft.key_of(file):
            changes += [Change("set", (*key, "columns", name), heading) for name, heading in names.items()]
        elif key is None:
            changes.append(
                Change("add", ("data",), draft.file_keys(file) | {"date": headings(file.date), "columns": names})
            )
        if names and (file.date or key is not None):
            yield Proposal(tuple(changes), Problem("guessed_measures", file.place, headings=list(names.values())))
