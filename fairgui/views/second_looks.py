"""What the further analyses have to say, where it changes the story that the findings tell."""

from collections.abc import Iterator

from fairgui.core.errors import UserError, first_few
from fairgui.document.blocks import Finding, Notice, Paragraph
from fairgui.views.amounts import amount_findings
from fairgui.views.like_for_like import like_for_like_findings, like_for_like_tally
from fairgui.views.over_time import trend_findings
from fairgui.views.since import since_findings
from fairgui.views.subgroups import subgroup_findings
from fairgui.views.subject import Subject


def second_looks(subject: Subject, most: int = 3) -> Iterator[Finding | Notice | Paragraph]:
    """At most so many of each kind."""
    sources = [
        like_for_like_findings,
        since_findings,
        trend_findings,
        subgroup_findings,
    ]
    is_first = subject.system is subject.results.systems[0]
    for source in [amount_findings] * is_first + sources:
        try:
            if source is like_for_like_findings:
                yield from like_for_like_tally(subject)
            yield from _first_few(list(source(subject)), most)
        except UserError as error:
            yield Notice(f"A further analysis could not run. {error}")


def _first_few(found: list[Finding], most: int) -> Iterator[Finding | Paragraph]:
    """Silence about the rest could pass for there being nothing."""
    yield from found[:most]
    if rest := [each.title for each in found[most:]]:
        yield Paragraph(f"This analysis also has findings on {'; '.join(first_few(rest, 4))}.")
