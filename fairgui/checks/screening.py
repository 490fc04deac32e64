"""Which columns are kept out of the models unless the user puts them back."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from fairgui.checks.giveaways import Giveaway, giveaways
from fairgui.core.arrays import Ints
from fairgui.core.jobs import Progress
from fairgui.data.column import Column


@dataclass(frozen=True)
class Screening:
    identifiers: tuple[str, ...]
    giveaways: tuple[Giveaway, ...]

    @property
    def reasons(self) -> dict[str, str]:
        """Why each column is left out."""
        certain = (name for found in self.giveaways if found.is_certain for name in found.columns)
        return dict.fromkeys(self.identifiers, "an identifier") | dict.fromkeys(
            certain, "gives the outcome away"
        )

    def suspects(self, left_out: Container[str]) -> tuple[str, ...]:
        """The columns that may give the outcome away, and are inputs all the same."""
        return tuple(
            name
            for found in self.giveaways
            for name in found.columns
            if not any(each in left_out for each in found.columns)
        )


def screen(columns: Sequence[Column], outcomes: Ints | None, progress: Progress) -> Screening:
    """This looks at all rows, and not just training rows, because it is about what a column is.

    It can only take inputs away, so it cannot flatter a model.
    """
    identifiers = tuple(column.name for column in columns if column.kind == "identifier")
    others = [column for column in columns if column.name not in identifiers]
    found = [] if outcomes is None else giveaways(others, outcomes, progress)
    return Screening(identifiers, tuple(found))
