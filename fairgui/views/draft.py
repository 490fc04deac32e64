"""A report while it is being put together: what goes in its body, and what in its appendix."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from fairgui.audit.report_plan import ViewChoice
from fairgui.audit.results import Results, System
from fairgui.core.errors import in_words
from fairgui.core.jobs import Progress
from fairgui.document.blocks import Block, Finding, Grid, Heading, Notice, Paragraph, View
from fairgui.views.catalogue import Options, Shown, show
from fairgui.views.checks import to_look_at
from fairgui.views.publication import Publication
from fairgui.views.subject import Subject


@dataclass(frozen=True)
class Draft:
    results: Results
    progress: Progress
    # Blocks under their headings.
    appendix: dict[str, list[Block]] = field(default_factory=dict)
    # Blocks under their sections' keys.
    sections: dict[str, list[Block]] = field(default_factory=dict)
    _built: dict[ViewChoice, Shown] = field(default_factory=dict)

    @property
    def subjects(self) -> list[Subject]:
        return [Subject(self.results, self.progress, system) for system in self.results.systems]

    @property
    def main_subject(self) -> Subject:
        return Subject(self.results, self.progress, self.results.main_system)

    def is_in_the_body(self, system: System) -> bool:
        return system.is_recorded or system is self.results.main_model

    @property
    def why_the_main_model(self) -> str:
        model, plan = self.results.main_model, self.results.plan
        if model is None or len(self.results.models) == 1:
            return ""
        if model.key == plan.report.main_model:
            return f"{model.name} was the auditor's choice to show here."
        if model is self.results.best_validated[0]:
            return f"{model.name} did best in cross-validation, and so is shown here."
        return f"{model.name} is shown here, since the auditor chose an alternative to it."

    @property
    def data_warnings(self) -> list[Finding]:
        is_wanted = "checks" not in self.results.plan.report.left_out
        return to_look_at(self.view("checks")) if is_wanted else []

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

    def section_with(self, block: Block) -> str | None:
        """The key of a section that has been built so far, and holds it already."""
        parts = list(self.sections.items())
        if "appendix" not in self.results.plan.report.left_out:
            parts += [("appendix", blocks) for blocks in self.appendix.values()]
        return next((key for key, blocks in parts if block in blocks), None)

    def add_tables(self, title: str, blocks: Iterable[Block]) -> None:
        if tables := [block for block in blocks if isinstance(block, Grid) and block.rows]:
            self.appendix.setdefault(title, []).extend(tables)

    def for_each_system(
        self,
        topic: str,
        build: Callable[[Subject], Iterable[Block]],
        in_brief: Callable[[Subject], Iterable[Block]] = lambda _: (),
    ) -> Iterator[Block]:
        """The body stays short by showing one model. The appendix has others `in_brief`."""
        options, moved = self.results.plan.report, []
        for subject in self.subjects:
            system = subject.system
            is_in_the_body = self.is_in_the_body(system)
            is_in_full = is_in_the_body or system.alternative or options.every_model
            # Its place is taken first, so that it comes before the tables that building it adds.
            in_appendix = self.appendix.setdefault(f"{topic}: {system.name}", [])
            blocks = _without_repeated_notices((build if is_in_full else in_brief)(subject))
            if blocks and not is_in_the_body:
                in_appendix += blocks
                moved.append(system.name + " (in part)" * (not is_in_full))
            elif blocks:
                yield from [Heading(system.name)] if len(self.results.systems) > 1 else []
                yield from blocks
        if moved and "appendix" not in options.left_out:
            yield Paragraph(f"The appendix has this section for {in_words(moved)}.")


def _without_repeated_notices(blocks: Iterable[Block]) -> list[Block]:
    kept: list[Block] = []
    for block in blocks:
        if not (isinstance(block, Notice) and block in kept):
            kept.append(block)
    return kept
