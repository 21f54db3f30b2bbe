"""This module finds a cost that stands in two files, such as Google Ads' own export and its copy in Analytics."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.config.models import Config
from reportgen.ingest.questions import confirmation
from reportgen.ingest.sources.source_rows import SourceRows
from reportgen.problems import Change, Choice, Problem

FEWEST_ROWS = 6
CLOSE = 0.1  # two copies differ by less than this share of the amount by which the spend varies


def costs_in_two_files(sources: list[SourceRows], frame: pd.DataFrame, config: Config) -> Iterator[Problem]:
    """Yield a question for each column of spend that follows a column of another source, or that source's total."""
    labels = {name: label for label, channel in config.channels.items() for name in channel.spend}
    # The likelier copy comes first: an analytics export, then any file that is no platform's, then the later one.
    spending = [source for source in reversed(sources) if source.spend and source.keys.duplicates != "keep"]
    spending.sort(key=lambda source: 1 if not source.platform else 0 if source.platform.is_secondhand else 2)
    spend = {name: frame[name].to_numpy() for name in labels}
    for copy, original in permutations(spending, 2):
        for name in copy.spend:
            for others in dict.fromkeys([*((other,) for other in original.spend), tuple(original.spend)]):
                is_confirmed = any(labels[each] in config.confirmed for each in (name, *others))
                if not is_confirmed and _are_alike(spend[name], np.sum([spend[each] for each in others], axis=0)):
                    choices = [_removal(copy, name, labels[name], config)]
                    if len(others) == 1:
                        choices.append(_removal(original, others[0], labels[others[0]], config))
                    choices.append(confirmation("cost_in_two_files.both", labels[name]))
                    facts = {
                        "name": name,
                        "others": list(others),
                        "other": original.name,
                        "amount": float(frame[name].sum()),
                    }
                    yield Problem("cost_in_two_files", copy.place, choices, **facts)
                    return  # a choice may remove a source, which would shift the keys of the next question


def _are_alike(ours: Array, theirs: Array) -> bool:
    """Return whether two series of spend vary and still match. Two equal flat budgets prove nothing."""
    both = np.nan_to_num(ours * theirs) != 0
    if both.sum() < FEWEST_ROWS:
        return False
    variation = np.median(np.abs(ours[both] - np.median(ours[both])))
    return len(np.unique(ours[both].round(2))) >= FEWEST_ROWS and (
        np.median(np.abs(ours - theirs)[both]) < CLOSE * variation
    )


def _removal(source: SourceRows, name: str, label: str, config: Config) -> Choice:
    """Return the choice that stops counting a column, and drops its source if nothing else is read from it."""
    channel = config.channels[label]
    unused = {name}
    if len(channel.spend) > 1:
        changes = [Change("remove", ("channels", label, "spend"), name)]
    else:
        changes = [Change("remove", ("channels", label))]
        unused |= {metric for metric, spend in source.metrics.items() if spend == [name]}
    if unused >= set(source.columns):
        changes.append(Change("remove", source.key))
    return Choice.of("cost_in_two_files.remove", *changes, name=name, source=source.name)
