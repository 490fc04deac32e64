"""What a plan keeps of an earlier audit, so that the two can be compared."""

from fairgui.data.options import Choice, Labels, Scores
from fairgui.fairness.metrics import PositiveIs


class EarlierGroup(Choice, frozen=True):
    # "decision", "score", or a model's key.
    system: str
    attribute: str
    group: str
    # Of each kind, numbered as in fairness.counts.
    people: tuple[int, int, int, int, int, int]


class Earlier(Choice, frozen=True):
    file: str
    sha256: str
    positive_is: PositiveIs
    decision: Labels | None
    score: Scores | None
    outcome: Labels | None
    # Automatic bands would fall elsewhere in other data.
    bands: tuple[tuple[str, tuple[float, ...]], ...]
    groups: tuple[EarlierGroup, ...]
    # The models' inputs, and the columns that came from a second file.
    inputs: tuple[str, ...] = ()
    joined_columns: tuple[str, ...] = ()
