"""The report's options and the auditor's own words. No figure depends on them."""

from typing import Annotated, Literal

from msgspec import Meta, structs

from fairgui.data.options import Choice
from fairgui.fairness.results import Gap

RATINGS = ("High", "Medium", "Low", "For information")


class ViewChoice(Choice, frozen=True):
    """One view of one system, with what was picked in its drop-down lists."""

    view: str
    system: str = ""
    picks: tuple[str, ...] = ()


class Topic(Choice, frozen=True):
    """Names one finding, whatever its figures are."""

    system: str
    attribute: str
    group: str
    reference: str
    test: str

    @classmethod
    def of(cls, system: str, gap: Gap) -> Topic:
        return cls(system, gap.attribute, gap.group, gap.reference or "", gap.metric.test or "")


class Response(Choice, frozen=True):
    topic: Topic
    rating: str = ""
    recommendation: str = ""
    # The management's.
    reply: str = ""


class ReportOptions(Choice, frozen=True):
    title: str = "Fairness audit"
    client: str = ""
    auditor: str = ""
    conclusion: str = ""
    # (section, the text under it).
    commentary: tuple[tuple[str, str], ...] = ()
    responses: tuple[Response, ...] = ()
    # The SHA-256 of the data that those three are about. A plan can be used on other data.
    concluded_on: str = ""
    draft: bool = False
    layout: Literal["full", "short"] = "full"
    paper: Literal["a4", "letter"] = "a4"
    # A PNG or JPEG picture.
    logo: Annotated[bytes, Meta(max_length=5_000_000)] = b""
    # For publication: counts under this are withheld. 0 withholds nothing.
    smallest_cell: Annotated[int, Meta(ge=0, le=1000)] = 0
    # The trained model that the main text shows. Without one, the report chooses.
    main_model: str = ""
    # Whether the appendix gives the other trained models in as much detail.
    every_model: bool = False
    left_out: tuple[str, ...] = ()
    # Sections that it does not name keep their usual place.
    order: tuple[str, ...] = ()
    added_views: tuple[ViewChoice, ...] = ()

    @property
    def words(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("conclusion", "commentary", "responses")}

    @property
    def has_words(self) -> bool:
        return bool(self.conclusion.strip() or self.commentary or self.responses)

    def is_about_other_data(self, sha256: str) -> bool:
        return self.has_words and self.concluded_on not in ("", sha256)

    def without_words(self) -> ReportOptions:
        return structs.replace(self, conclusion="", commentary=(), responses=(), concluded_on="")

    def laid_over(self, current: ReportOptions) -> ReportOptions:
        """Another plan's options never displace what has been written."""
        if self == ReportOptions():
            return current
        if not current.has_words:
            return self
        return structs.replace(self, concluded_on=current.concluded_on, **current.words)
