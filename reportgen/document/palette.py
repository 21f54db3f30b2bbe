"""Each channel has one colour, taken from Okabe and Ito's and Tol's sets for colour-blind readers."""

from itertools import cycle

INK = "#1d2730"
SOFT = "#56626d"
RULE = "#dde2e6"
BASE = "#c3cbd2"
ORGANIC = "#a5b8a8"
UNEXPLAINED = "#8a96a1"
SEVERAL = "#5f6f7e"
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


def tint(colour: str, strength: float) -> str:
    """Return the colour mixed with white, so that no drawing needs transparency."""
    return "#" + bytes(round(255 - strength * (255 - part)) for part in bytes.fromhex(colour[1:])).hex()


def six_digits(colour: str) -> str:
    """Return the colour as #aabbcc, because Office files do not take CSS's short form, #abc."""
    return colour if len(colour) == 7 else "#" + "".join(2 * digit for digit in colour[1:])
