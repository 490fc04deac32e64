"""What the further analyses have to say, where it changes the story that the findings tell."""

from collections.abc import Iterable, Iterator

from fairgui.core.errors import UserError, first_few
from fairgui.document.blocks import Finding, Notice, Paragraph
from fairgui.views.amounts import amount_findings, amounts_tally
from fairgui.views.like_for_like import like_for_like_findings, like_for_like_tally
from fairgui.views.over_time import trend_findings
from fairgui.views.since import since_findings
from fairgui.views.subgroups import subgroup_findings
from fairgui.views.subject import Dataset, Subject

_EXTRA_DISPARITIES = 2

Said = Finding | Notice | Paragraph


def second_looks(subject: Subject, most: int = 3) -> Iterator[Said]:
    """So many of each kind, and a few more if they are disparities."""
    for source in (_like_for_like, since_findings, trend_findings, subgroup_findings):
        yield from _first_few(source(subject), most)


def on_amounts(data: Dataset, most: int = 3) -> list[Said]:
    """They are about the file, and so the same for every system."""

    def said() -> Iterator[Said]:
        yield Paragraph(amounts_tally(data))
        yield from amount_findings(data)

    return _first_few(said() if data.plan.amount else (), most)


def _like_for_like(subject: Subject) -> Iterator[Said]:
    yield from like_for_like_tally(subject)
    yield from like_for_like_findings(subject)


def _first_few(source: Iterable[Said], most: int) -> list[Said]:
    """Silence about the rest could pass for there being nothing."""
    try:
        said = list(source)
    except UserError as error:
        return [Notice(f"A further analysis could not run. {error}")]
    cards = [each for each in said if isinstance(each, Finding)]
    grave = [card for card in cards[most:] if card.badge.colour == "disparity"]
    unshown = {
        "also has disparities for": grave[_EXTRA_DISPARITIES:],
        "also has remarks on": [card for card in cards[most:] if card not in grave],
    }
    named = [
        f"This analysis {has} {'; and '.join(first_few((card.title for card in rest), 6))}."
        for has, rest in unshown.items()
        if rest
    ]
    named += ["Its own tab, and its section of the full report, describe those."] * bool(named)
    shown = (each for each in said if not any(each in rest for rest in unshown.values()))
    return [*shown, *[Paragraph(" ".join(named))] * bool(named)]
