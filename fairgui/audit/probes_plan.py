"""The parts of a plan that put a gap to further tests, and that frame it for one kind of audit."""

from collections.abc import Collection
from typing import Literal

from msgspec import structs

from fairgui.data.options import Choice
from fairgui.fairness.metrics import PositiveIs
from fairgui.probes.trends import Period


class Amount(Choice, frozen=True):
    """A decision that is a number, such as pay or an interest rate."""

    column: str
    higher_is: PositiveIs


class Probes(Choice, frozen=True):
    strata: tuple[str, ...] = ()
    controls: tuple[str, ...] = ()
    date: str | None = None
    # None is the shortest that gives a readable chart.
    period: Period | None = None
    finds_subgroups: bool = False
    # The columns that the search may use besides the protected ones. None is all that suit it.
    subgroup_columns: tuple[str, ...] | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        named = *self.strata, *self.controls, self.date, *(self.subgroup_columns or ())
        return tuple(filter(None, named))

    def among(self, names: Collection[str]) -> Probes:
        """Without any other column."""

        def kept(columns: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(name for name in columns if name in names)

        return structs.replace(
            self,
            strata=kept(self.strata),
            controls=kept(self.controls),
            date=self.date if self.date in names else None,
            subgroup_columns=self.subgroup_columns and kept(self.subgroup_columns),
        )


class Framing(Choice, frozen=True):
    """What a template leaves in a plan, so that the plan never needs the template's file."""

    name: str = "General"
    dated: str = ""
    # What the template follows. The report prints it.
    basis: str = ""
    tables: Literal["none", "four_fifths", "local_law_144"] = "none"
    offers_cutoffs_by_group: bool = True
    # Phrases for the favourable and the adverse side of recorded decisions, and of scores.
    decision_words: tuple[str, str] | None = None
    score_words: tuple[str, str] | None = None


class Disclosure(Choice, frozen=True):
    """What Local Law 144's public summary says besides the figures."""

    tool: str = ""
    audit_date: str = ""
    distribution_date: str = ""
    data_source: str = ""
    # Giving a reason leaves categories under 2% of their table out of the impact ratios.
    reason_to_exclude: str = ""
