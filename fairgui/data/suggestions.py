"""First guesses for the wizard, from column names and values.

Whether a decision is good or bad for the person is never guessed.
"""

import re
from collections.abc import Callable

from fairgui.data.column import Column
from fairgui.data.groups import MOST_GROUPS, can_band
from fairgui.data.table import Table
from fairgui.data.text import words_in

_PROTECTED = (
    r"race|ethnicity|ethnic|sex|gender|age|religion|disability|disabled|nationality|marital|veteran"
)
_DECISION = (
    r"decision|decided|approved|approval|hired|selected|granted|accepted|denied|offer|result"
    r"|advanced|shortlisted|invited|interviewed|promoted|admitted"
)
_SCORE = r"score|probability|risk|rating"
_OUTCOME = (
    r"outcome|recid\w*|reoffend\w*|rearrest\w*|default\w*|repaid|paid|target|label|actual|truth"
)
_COUNTS = ("count", "n", "freq", "frequency", "people", "headcount", "number of people")
_YES = ("yes", "y", "true", "1", "approved", "granted", "hired", "selected", "accepted", "high")


def protected_columns(table: Table) -> list[str]:
    """At most one column for each characteristic: "age" and "age_band" would say the same."""
    found: dict[str, str] = {}
    for column in table.columns.values():
        word = _word_in_name(column, _PROTECTED)
        if word and (len(column.levels) <= MOST_GROUPS or can_band(column)):
            found.setdefault(word, column.name)
    return list(found.values())


def role_columns(table: Table) -> dict[str, list[str]]:
    """The columns that could be the decision, the score and the outcome."""

    def like(pattern: str, fits: Callable[[Column], bool]) -> list[str]:
        return [c.name for c in table.columns.values() if _word_in_name(c, pattern) and fits(c)]

    found = {
        "decision": like(_DECISION, lambda column: 2 <= _distinct(column) <= 6),
        "score": like(_SCORE, lambda column: _distinct(column) > 2 and column.holds_numbers),
        "count": count_columns(table),
        "outcome": like(_OUTCOME, lambda column: _distinct(column) == 2),
    }
    if not (found["decision"] or found["score"]):
        taken = {*found["outcome"], *protected_columns(table)}
        others = (column for column in table.columns.values() if column.name not in taken)
        found["decision"] = [column.name for column in others if positive_value(column)]
    return found


def count_columns(table: Table) -> list[str]:
    names = [name for name in table.columns if name.lower() in _COUNTS]
    return [name for name in names if table[name].kind == "number"]


def positive_value(column: Column) -> str | None:
    """Of exactly two values, the one that reads as "yes"."""
    if _distinct(column) != 2 or column.levels.among(["2"]).any():
        return None
    return next(iter(column.levels.commonest(column.levels.among(_YES))), None)


def _distinct(column: Column) -> int:
    return int((~column.levels.missing).sum())


def _word_in_name(column: Column, pattern: str) -> str | None:
    return next((word for word in words_in(column.name) if re.fullmatch(pattern, word)), None)
