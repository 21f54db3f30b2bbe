"""Channels that the model could only estimate as one are reported as a group. Any other channel is a group of one."""

from collections.abc import Iterable

from reportgen.schema.figures import Figures


def group_name(labels: Iterable[str]) -> str:
    """Return the name under which a group of channels is printed and stored, such as "TV + Radio"."""
    return " + ".join(labels)


def channel_groups(figures: Figures) -> list[tuple[str, ...]]:
    """Return the labels of each group of a brief's channels, in the order in which its first channel appears."""
    combined = {label: group.channels for group in figures.combined for label in group.channels}
    return list(dict.fromkeys(combined.get(label, (label,)) for label in figures.channels))
