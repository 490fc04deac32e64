"""What the SHAP views share: swarms of dots, and the words for their scale and sample."""

from collections.abc import Sequence

import numpy as np

from fairgui.core.arrays import Floats
from fairgui.document.charts import Axis, Mark, Points
from fairgui.document.palette import Colour
from fairgui.explain.shap_values import Shap
from fairgui.models.encoding import positions_by
from fairgui.views.subject import Subject
from fairgui.views.terms import first_round_note

# More dots than this show nothing new, and make the PDF slow to open.
DOTS = 400
SAME_SCORE = "The model gives everyone the same score, so no input matters."


def swarm(values: Floats, y: float, x: Axis, colours: Sequence[Colour]) -> list[Mark]:
    """Dots along a row. Those with about the same value fan out above and below it."""
    bins = np.round((values - x.low) / (x.high - x.low) * 120).astype(int).tolist()
    offsets = np.zeros(len(values))
    for members in positions_by(map(str, bins)).values():
        places = np.arange(len(members))
        offsets[members] = (places + 1) // 2 * (-1) ** places
    heights = y + offsets * 0.4 / max(np.abs(offsets).max(initial=0), 5)
    return [
        Points(values[members].tolist(), heights[members].tolist(), colour, radius=1.1)
        for colour, members in positions_by(colours).items()
    ]


def sample_note(subject: Subject, shap: Shap, *, dots: bool = False) -> str:
    total, used = subject.system.audited, len(shap.rows)
    note = (
        f"From all {total:,} test rows"
        if used == total
        else f"From {used:,} of the {total:,} test rows, sampled at random"
    )
    note = f"{note}; {DOTS} are drawn." if dots and used > DOTS else f"{note}."
    if shap.paths:
        note += f" Values are estimated from {shap.paths} random orders of the inputs for each row."
    return note + first_round_note(subject.model)


def shap_meaning(subject: Subject, shap: Shap) -> str:
    unit = (
        "0.05 is five percentage points"
        if shap.scale == "probability"
        else "0.1 makes the odds about a tenth higher"
    )
    return (
        "SHAP splits each person's score into one part for each input. The score is the model's "
        f"estimate that they {subject.phrases.positive_outcome}. Values are on the {shap.scale} "
        f"scale, where {unit}."
    )
