"""How scores are written. Inside FairGUI a score is a number, and higher is more positive."""

from dataclasses import dataclass

from fairgui.data.numbers import plain_number
from fairgui.data.options import Scores


@dataclass(frozen=True)
class Scale:
    # For scores that are words, lowest first. They count as 1, 2, 3…
    labels: tuple[str, ...] = ()
    low_is_positive: bool = False

    @classmethod
    def of(cls, choice: Scores) -> Scale:
        return cls(choice.order, choice.low_is_positive)

    @property
    def sign(self) -> int:
        """Turns a score as recorded into one as held here, and back."""
        return -1 if self.low_is_positive else 1

    def written(self, recorded: float) -> str:
        return (
            f"“{self.labels[round(recorded) - 1]}”" if self.labels else plain_number(recorded + 0)
        )

    def sides(self, cutoff: float) -> tuple[str, str]:
        """Such as "5 or more" and "under 5", for a cut-off as held here."""
        value = self.written(self.sign * cutoff)
        if self.low_is_positive:
            return f"{value} or {'lower' if self.labels else 'less'}", f"over {value}"
        return f"{value} or {'higher' if self.labels else 'more'}", f"under {value}"
