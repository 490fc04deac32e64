"""A report while it is being put together: what goes in its body, and what in its appendix."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from fairgui.audit.report_plan import ViewChoice
from fairgui.audit.results import Results, System
from fairgui.core.errors import in_words
from fairgui.core.jobs import Progress
from fairgui.document.blocks import Block, Grid, Heading, Notice, Paragraph, View
from fairgui.views.catalogue import Options, Shown, show
from fairgui.views.publication import Publication
from fairgui.views.subject import Subject


@dataclass(frozen=True)
class Draft:
    results: Results
    progress: Progress
    # Blocks under their headings.
    appendix: dict[str, list[Block]] = field(default_factory=dict)
    _built: dict[ViewChoice, Shown] = field(default_factory=dict)

    @property
    def subjects(self) -> list[Subject]:
        return [Subject(self.results, self.progress, system) for system in self.results.systems]

    @property
    def leading_model(self) -> System | None:
        return self._leader[0]

    @cached_property
    def _leader(self) -> tuple[System | None, str]:
        """The model that the main text shows, and why."""
        plan = self.results.plan
        ranked = sorted(self.results.models, key=lambda pair: -pair[1].trained.cross_validated_auc)
        models = {system.key: system for system, _ in ranked}
        reasons = [
            (plan.report.main_model, "was the auditor's choice to show here"),
            *(
                (each.base, "is shown here, since the auditor chose an alternative to it")
                for each in plan.mitigation.chosen
            ),
            *((key, "did best in cross-validation") for key in models),
        ]
        return next(((models[key], why) for key, why in reasons if key in models), (None, ""))

    @property
    def main_subject(self) -> Subject:
        """Real decisions where there are any, and otherwise the leading model."""
        first = self.results.systems[0]
        system = first if first.is_recorded else self.leading_model or first
        return Subject(self.results, self.progress, system)

    @cached_property
    def publication(self) -> Publication:
        return Publication.of(self.main_subject)

    def view(
        self,
        key: str,
        subject: Subject | None = None,
        *picks: str,
        exactly: bool = False,
        or_why_not: bool = False,
    ) -> View:
        """A view has no blocks here if it does not apply, or cannot `exactly` have these picks."""
        shown = self._shown(key, subject, picks)
        is_wanted = shown.view.applies or or_why_not
        is_another = exactly and not shown.has(picks)
        return shown.view if is_wanted and not is_another else View(shown.view.title, [])

    def options(self, key: str, subject: Subject) -> Options:
        """What a view's first picker offers."""
        return next(iter(self._shown(key, subject, ()).options), {})

    def _shown(self, key: str, subject: Subject | None, picks: tuple[str, ...]) -> Shown:
        self.progress.check()
        choice = ViewChoice(key, subject.system.key if subject else "", picks)
        if choice not in self._built:
            self._built[choice] = show(self.results, choice, self.progress)
        return self._built[choice]

    def add_tables(self, title: str, blocks: Iterable[Block]) -> None:
        if tables := [block for block in blocks if isinstance(block, Grid) and block.rows]:
            self.appendix.setdefault(title, []).extend(tables)

    def for_each_system(
        self, topic: str, build: Callable[[Subject], Iterable[Block]]
    ) -> Iterator[Block]:
        """The body stays short by showing one model. The others go to the appendix."""
        models, leading, moved = self.results.models, self.leading_model, []
        for subject in self.subjects:
            system = subject.system
            # Its place is taken first, so that it comes before the tables that building it adds.
            in_appendix = self.appendix.setdefault(f"{topic}: {system.name}", [])
            blocks = _without_repeated_notices(build(subject))
            if blocks and not system.is_recorded and system is not leading:
                in_appendix += blocks
                moved.append(system.name)
            elif blocks:
                yield from [Heading(system.name)] if len(self.results.systems) > 1 else []
                yield from blocks
        if moved and "appendix" not in self.results.plan.report.left_out:
            why = f"{leading.name} {self._leader[1]}. " if leading and len(models) > 1 else ""
            yield Paragraph(f"{why}The appendix has this section for {in_words(moved)}.")


def _without_repeated_notices(blocks: Iterable[Block]) -> list[Block]:
    kept: list[Block] = []
    for block in blocks:
        if not (isinstance(block, Notice) and block in kept):
            kept.append(block)
    return kept
