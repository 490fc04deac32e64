"""Colours by role, for a light and a dark background. They are safe for colour-blind readers."""

from collections.abc import Mapping

# A role in the palettes below, or "#rrggbb" for a colour that is the same on both backgrounds.
Colour = str

LIGHT = {
    "ink": "#1c2733",
    "muted": "#5a6877",
    "rule": "#d9dfe6",
    "paper": "#ffffff",
    "panel": "#f3f5f8",
    "stripe": "#f6f8fa",
    "field": "#fafbfc",
    "accent": "#1f5a96",
    "band": "#e1edf8",
    "notice": "#fdf4df",
    "disparity": "#b5420a",
    "inconclusive": "#7a6a2c",
    "within_tolerance": "#1f6fb2",
    "not_assessable": "#6b7682",
    "series0": "#1f6fb2",
    "series1": "#d9730d",
    "series2": "#0b8f6f",
    "series3": "#a8508c",
    "series4": "#56a8d8",
    "series5": "#8a7a1e",
}
DARK = {
    "ink": "#e6ebf0",
    "muted": "#a3afbc",
    "rule": "#3a4450",
    "paper": "#1b2128",
    "panel": "#252d36",
    "stripe": "#212830",
    "field": "#38434f",
    "accent": "#7db7f0",
    "band": "#233a52",
    "notice": "#40371f",
    "disparity": "#ff9a5c",
    "inconclusive": "#d6c377",
    "within_tolerance": "#6db3f2",
    "not_assessable": "#9aa5b1",
    "series0": "#6db3f2",
    "series1": "#f5a04a",
    "series2": "#3cc9a3",
    "series3": "#dc8fc3",
    "series4": "#4f93c4",
    "series5": "#d6c377",
}

BLUES = ("#f1f6fb", "#6ba7d6", "#123f70")
LOW_TO_HIGH = ("#2a7fc9", "#b9b3bd", "#e0620d")


def resolve(colour: Colour, palette: Mapping[str, str]) -> str:
    return colour if colour.startswith("#") else palette[colour]


def series(position: int) -> Colour:
    return f"series{position % 6}"


def blend(ramp: tuple[str, str, str], position: float) -> Colour:
    """The colour at `position`, from 0 to 1, along a ramp."""
    start, end = map(_channels, ramp[:2] if position < 0.5 else ramp[1:])
    along = 2 * position - (position >= 0.5)
    return "#" + bytes(round(a + (b - a) * along) for a, b in zip(start, end, strict=True)).hex()


def ink_on(colour: Colour) -> Colour:
    """Dark or white, whichever can be read on a fixed colour."""
    red, green, blue = _channels(colour)
    return LIGHT["ink"] if 0.3 * red + 0.59 * green + 0.11 * blue > 150 else "#ffffff"


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])
