"""One colour per channel, from Okabe and Ito's and Tol's sets for colour-blind readers. Labels are always direct."""

from itertools import cycle

BASE, UNEXPLAINED, SEVERAL = "#c3cbd2", "#8a96a1", "#5f6f7e"
CHANNELS = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#332288",
    "#999933",
    "#882255",
    "#44aa99",
)


def channel_colours(labels: list[str]) -> dict[str, str]:
    return dict(zip(labels, cycle(CHANNELS), strict=False))
