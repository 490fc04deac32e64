"""The page of findings that a report opens with."""

from collections.abc import Iterator

from fairgui.core.errors import in_words
from fairgui.document.blocks import (
    Block,
    Heading,
    Lead,
    Notice,
    Paragraph,
)
from fairgui.fairness.results import Gap
from fairgui.fairness.rules import State
from fairgui.views import findings
from fairgui.views.cautions import cautions
from fairgui.views.draft import Draft
from fairgui.views.firmness import weighed_findings
from fairgui.views.overview import states_by_system, states_grid
from fairgui.views.report_mitigation import mitigation_findings
from fairgui.views.second_looks import second_looks
from fairgui.views.subject import Subject
from fairgui.views.summary import all_findings, scope

_ON_THE_FIRST_PAGE = 6
_MOST_MODELS_IN_SENTENCES = 3


def first_page(draft: Draft) -> Iterator[Block]:
    subjects = [subject for subject in draft.subjects if not subject.system.alternative]
    models = [subject for subject in subjects if subject.system.model]
    tabled = models if len(models) > _MOST_MODELS_IN_SENTENCES else []
    said: set[str] = set()
    if len(subjects) > 1:
        yield _basis(draft, is_partial=True)
    if models:
        yield Notice(findings.STAND_IN)
    for subject in subjects[: len(subjects) - len(tabled)]:
        found = all_findings(subject)
        if len(subjects) > 1:
            yield Heading(subject.system.name, 2)
        yield Lead(findings.tally(found))
        yield Paragraph(scope(subject))
        yield from (Notice(text) for text in cautions(subject) if text not in said)
        said.update(cautions(subject))
        room = _ON_THE_FIRST_PAGE // len(subjects)
        if len(draft.results.models) not in (0, len(subjects)):
            # Real decisions come before what stand-ins would do.
            is_quiet = found[0].state != State.DISPARITY
            room = (0 if is_quiet else 1) if subject.system.model else _ON_THE_FIRST_PAGE // 2
        looks = list(second_looks(subject, 2 if subject.system.is_recorded else 1)) if room else []
        shown = found[: max(room - len(looks), min(room, 2))]
        if len(subjects) == 1:
            yield _basis(draft, is_partial=len(shown) < len(found))
        yield from weighed_findings(subject, shown)
        yield from looks
    if len(subjects) == 1:
        yield states_grid(subjects[0])
    if tabled:
        yield from _many_models(tabled)
    yield from mitigation_findings(draft)


def _basis(draft: Draft, *, is_partial: bool) -> Paragraph:
    some = "Only some comparisons are described: disparities first, and the largest in people. "
    return Paragraph(
        f"{some * is_partial}The tolerance is {findings.tolerance(draft.results.plan.rules)}."
    )


def _many_models(models: list[Subject]) -> Iterator[Block]:
    """A table, and one finding from the model with the most disparities."""

    def disparities(subject: Subject) -> list[Gap]:
        return [gap for gap in all_findings(subject) if gap.state == State.DISPARITY]

    yield Heading("Trained models", 2)
    yield states_by_system(models)
    for text in dict.fromkeys(text for subject in models for text in cautions(subject)):
        names = [subject.system.name for subject in models if text in cautions(subject)]
        yield Notice(text if len(names) == len(models) else f"{in_words(names)}: {text}")
    worst = max(models, key=lambda subject: len(disparities(subject)))
    if found := disparities(worst):
        yield Paragraph(f"No model shows more disparities than {worst.system.name}. Its largest:")
        yield from weighed_findings(worst, found[:1])
