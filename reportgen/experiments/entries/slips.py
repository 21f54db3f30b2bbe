"""The slips that people make when they enter an experiment, and the questions that catch them before any fit."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from reportgen.config.experiments import ExperimentEntry
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.experiment import Experiment, PossibleSlip
from reportgen.experiments.entries.footprint import unusual_change
from reportgen.experiments.entries.platform_money import ROUNDING, PlatformMoney
from reportgen.experiments.entries.region_groups import RegionGroups
from reportgen.problems import Change, Choice, ConfigError, Place, Problem

FINEST_RETURN = 0.05  # no experiment could tell a smaller return from zero
SURE_LOSS = 3  # standard errors; a channel that does nothing often shows a smaller loss by chance
MEASURED_WITHIN = 1.25  # the regional rows show the tested spend to within this factor
CONFOUNDING = 0.1  # another channel's change matters once it is this share of the tested spend


def verdict_choice(place: Place, code: str, decides: bool) -> Choice:
    """Return the answer that sets `decides` in the entry at this place."""
    return Choice.of(code, Change("set", (*place.key, "decides"), decides))


class SlipChecks:
    """Each `check` method raises a ConfigError if it finds a likely slip in the entry."""

    def __init__(self, entry: ExperimentEntry, money: PlatformMoney, dataset: Dataset, place: Place) -> None:
        self._entry = entry
        self._money = money
        self._dataset = dataset
        self._place = place

    def check_lift(self, experiment: Experiment) -> None:
        """Refuse a lift that cannot be in the outcome's unit, and ask about a holdout that claims a loss."""
        entry, dataset = self._entry, self._dataset
        if entry.lift is None or not entry.range or not experiment.stated:
            return
        assert dataset.calendar
        first = max(dataset.calendar.row_holding(entry.first), 0)
        stop = dataset.calendar.row_holding(entry.last) + 1 + dataset.rows_a_quarter
        sold = np.nansum(np.abs(dataset.outcome[first:stop]))
        if abs(entry.lift) > sold:
            raise ConfigError(Problem("lift_above_outcome", self._place, lift=entry.lift, outcome=sold))
        low, high = entry.range
        spend = float(experiment.spend.sum())
        if dataset.is_money and 0 < low < high < FINEST_RETURN * spend and entry.decides is None:
            choices = [verdict_choice(self._place, "lift_not_money.is_money", True)]
            raise ConfigError(Problem("lift_not_money", self._place, choices, lift=entry.lift, spend=spend))
        is_sure_loss = entry.lift < -SURE_LOSS * experiment.stated.standard_error
        if is_sure_loss and entry.change == "holdout" and entry.decides is None:
            choices = [self._flipped().correction, verdict_choice(self._place, "negative_lift.true_loss", True)]
            raise ConfigError(Problem("negative_lift", self._place, choices, lift=entry.lift))

    def check_currency(self, in_data: float | None, is_exact: bool) -> None:
        """Ask whether `spend` was copied from the platform, unless the data shows that it was not.

        `in_data` is the tested spend if `is_exact`, and otherwise the most that it could be.
        """
        entry, money = self._entry, self._money
        if not entry.spend or entry.platform_spend or abs(money.factor - 1) <= ROUNDING:
            return
        converted = entry.spend * money.factor
        if in_data is None:
            is_suspect = bool(money.currency)
        elif is_exact:
            is_suspect = abs(converted - in_data) < abs(entry.spend - in_data) and _are_near(converted, in_data)
        else:
            typed_is_whole, converted_is_whole = (
                abs(each - in_data) <= ROUNDING * in_data for each in (entry.spend, converted)
            )
            is_suspect = not typed_is_whole and (converted_is_whole or (bool(money.currency) and converted < in_data))
        if not is_suspect:
            return
        choices = [self._from_platform().correction]
        if in_data is None or is_exact or entry.spend <= in_data:
            already_converted = self._edit(platform_spend=round(entry.spend / money.factor, 2))
            choices.append(Choice.of("spend_from_platform.no", *already_converted))
        name = "spend_from_platform" if money.currency else "spend_from_platform.fee"
        values = {"spend": entry.spend, "converted": converted, "currency": money.currency}
        raise ConfigError(Problem(name, self._place, choices, **values))

    def check_against_rows(self, measured: float) -> None:
        """Ask about a typed spend that is far from the change that the regional rows show."""
        spend = self._entry.spend
        if spend and measured and not _are_near(spend, measured):
            choice = Choice.of(
                "spend_contradicts_rows.rows", *self._edit(spend=None, platform_spend=None), measured=measured
            )
            raise ConfigError(Problem("spend_contradicts_rows", self._place, [choice], spend=spend, measured=measured))

    def check_other_channels(self, experiment: Experiment, groups: RegionGroups) -> None:
        """Ask about channels that changed in the same regions at the same time, whose effect is in the lift too."""
        if self._entry.decides is not None or not experiment.spend.any():
            return
        changes = {}
        for channel, label in enumerate(self._dataset.labels):
            by_region = self._dataset.panel.regional_cost(channel)
            if channel not in experiment.channels and by_region is not None:
                change = unusual_change(*groups.totals(by_region), groups.before, groups.own_rows)
                if abs(change) > CONFOUNDING * experiment.spend.sum():
                    changes[label] = change
        if not changes:
            return
        choices = [
            verdict_choice(self._place, "set_experiment_aside", False),
            verdict_choice(self._place, "other_channel_changed.ignore", True),
        ]
        if all((change > 0) == experiment.is_added for change in changes.values()):
            together = self._edit(channel=[*self._entry.channels, *changes], spend=None, platform_spend=None)
            choices.insert(0, Choice.of("other_channel_changed.together", *together, channels=list(changes)))
        values = {
            "channels": list(changes),
            "amount": sum(map(abs, changes.values())),
            "tested": experiment.spend.sum(),
        }
        raise ConfigError(Problem("other_channel_changed", self._place, choices, **values))

    def possible_slips(self, whole: float) -> Iterator[PossibleSlip]:
        """Yield the other readings of the entry. `whole` is all that its channels spent on its dates."""
        entry = self._entry
        if entry.lift and entry.lift < 0:
            yield self._flipped()
        if not entry.spend or entry.regions:
            return
        if not entry.platform_spend and self._money.factor != 1 and entry.spend * self._money.factor <= whole:
            yield self._from_platform()
        if entry.spend < (1 - ROUNDING) * whole:
            edit = self._edit(spend=round(whole, 2), platform_spend=None)
            yield PossibleSlip(Choice.of("experiment_conflicts.whole_spend", *edit, spend=whole), whole / entry.spend)

    def _flipped(self) -> PossibleSlip:
        entry = self._entry
        assert entry.lift
        assert entry.range
        edit = self._edit(lift=-entry.lift, range=[-end for end in reversed(entry.range)])
        return PossibleSlip(Choice.of("negative_lift.flip", *edit, lift=-entry.lift), flips_sign=True)

    def _from_platform(self) -> PossibleSlip:
        assert self._entry.spend
        converted = self._entry.spend * self._money.factor
        edit = self._edit(platform_spend=self._entry.spend, spend=None)
        return PossibleSlip(Choice.of("spend_from_platform.yes", *edit, converted=converted), self._money.factor)

    def _edit(self, **values: Any) -> list[Change]:
        """Return the changes that give the entry these values. None removes a key."""
        return [
            Change("remove" if value is None else "set", (*self._place.key, key), value)
            for key, value in values.items()
        ]


def _are_near(spend: float, measured: float) -> bool:
    return measured / MEASURED_WITHIN <= spend <= measured * MEASURED_WITHIN
