"""This module defines the dataset's labelled axes, which are region, time and channel."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from reportgen.arrays import Array
from reportgen.schema.groups import group_name

WHOLE_MARKET = "all"  # the name of the only region, where the data is not split


@dataclass(frozen=True)
class ChannelGroup:
    """This class names one channel, or several that move in step and can only be estimated together."""

    indices: tuple[int, ...]  # their positions on the channel axis, in order
    labels: tuple[str, ...]

    @property
    def name(self) -> str:
        return group_name(self.labels)

    @property
    def is_single(self) -> bool:
        return len(self.indices) == 1


@dataclass(frozen=True)
class Panel:
    """This class holds the outcome and the cost by region, row and channel. Ordinary data has one region.

    The totals are stored as they were read, because a sum over regions could differ from them in the last digit.
    """

    regions: tuple[str, ...]
    channels: tuple[str, ...]
    outcome: Array  # (region, row)
    cost: Array  # (region, row, channel); NaN for a national channel
    national_channels: frozenset[int]  # the channels whose files do not split the cost by region
    total_outcome: Array  # (row,)
    total_cost: Array  # (row, channel)
    impressions: dict[int, Array] = field(default_factory=dict)  # (region, row), for the channels that have them
    controls: dict[str, Array] = field(default_factory=dict)  # (region, row), for those that differ between regions

    @classmethod
    def of_whole_market(cls, channels: tuple[str, ...], outcome: Array, cost: Array) -> "Panel":
        return cls((WHOLE_MARKET,), channels, outcome[np.newaxis], cost[np.newaxis], frozenset(), outcome, cost)

    def regional_cost(self, channel: int) -> Array | None:
        """Return a channel's cost as (region, row), or None if it is a national channel."""
        return None if channel in self.national_channels else self.cost[..., channel]

    def group(self, channels: Iterable[int]) -> ChannelGroup:
        """Return the channels at these positions as one group."""
        indices = tuple(sorted(channels))
        return ChannelGroup(indices, tuple(self.channels[index] for index in indices))
