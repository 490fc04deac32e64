"""Repeating an audit on another file: finding out what its columns are called now."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QDialogButtonBox, QFormLayout, QWidget

from fairgui.audit.earlier import Earlier
from fairgui.audit.plan import Plan
from fairgui.audit.repeating import needed_columns, repeated, unmatched, with_renames
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.join import file_for
from fairgui.data.options import ReadOptions
from fairgui.data.reading import open_source, sha256_of
from fairgui.gui import dialogs
from fairgui.gui.background import Task
from fairgui.gui.dialogs import opened
from fairgui.gui.widgets import Picker, label, scrolling
from fairgui.views.figures import counted

_Header = tuple[ReadOptions, tuple[str, ...]]


def repeat(
    window: QWidget, task: Task, plan: Plan, earlier: Earlier, run: Callable[[Path, Plan], object]
) -> None:
    path = dialogs.file_to_open(window, "Choose the new file", dialogs.DATA_FILES)
    if path is None or (fitting := _for_the_new_file(window, plan, path)) is None:
        return
    plan = fitting

    def look(progress: Progress) -> _Header:
        if path.is_file() and sha256_of(path, progress) == earlier.sha256:
            raise UserError("That is the file that was audited.", "Choose the next period's file.")
        reading = replace(plan.reading, renames=())
        try:
            return reading, tuple(open_source(path, reading).layout.names)
        except UserError:
            # The new file may be of another kind, or have other sheets.
            return ReadOptions(), tuple(open_source(path, ReadOptions()).layout.names)

    def match(header: _Header) -> None:
        reading, names = header
        missing = unmatched(needed_columns(plan, earlier), names)
        known = {old: new for new, old in plan.reading.renames if new in names}

        def go(now_called: dict[str, str]) -> None:
            run(path, repeated(plan, earlier, with_renames(reading, now_called), missing))

        if missing:
            _ask(window, {old: known.get(old, guess) for old, guess in missing.items()}, names, go)
        else:
            go({})

    task.start(look, match)


def _for_the_new_file(window: QWidget, plan: Plan, path: Path) -> Plan | None:
    """Asks again about whatever was true only of the earlier file. None is a change of mind."""
    if join := plan.preparation.join:
        title = f"Choose the second file, which was {Path(join.file).name}"
        if (second := dialogs.file_to_open(window, title, dialogs.DATA_FILES)) is None:
            return None
        join = replace(join, file=file_for(second, path), reading=_fresh_footer(join.reading))
        plan = replace(plan, preparation=replace(plan.preparation, join=join))
    if rows := plan.reading.footer_rows:
        question = (
            f"The earlier file ended in {counted(rows, 'row')} of totals or notes. Does this one?"
        )
        answers = {"Yes": plan.reading, "No": _fresh_footer(plan.reading)}
        reading = dialogs.choose(window, question, answers)
        return replace(plan, reading=reading) if reading else None
    return replace(plan, reading=_fresh_footer(plan.reading))


def _fresh_footer(reading: ReadOptions) -> ReadOptions:
    return replace(reading, footer_rows=None)


def _ask(
    window: QWidget,
    missing: dict[str, str | None],
    names: tuple[str, ...],
    go: Callable[[dict[str, str]], None],
) -> None:
    def chosen() -> dict[str, str]:
        return {old: picker.value for old, picker in pickers.items() if picker.value}

    def check() -> None:
        is_distinct = len(set(chosen().values())) == len(chosen())
        buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(is_distinct)
        problem.setText("" if is_distinct else "One column is chosen twice.")

    form, pickers, problem = QFormLayout(), {}, label(look="problem")
    for old, guess in missing.items():
        pickers[old] = Picker(
            old, check, {None: "Not in this file"} | {name: name for name in names}
        )
        pickers[old].choose(guess)
        form.addRow(label(old), pickers[old])
    about = label(
        "The new file lacks these columns. Say what each is called now. Any that is filled in is a "
        "suggestion: please check it.",
        "muted",
    )
    parts = [about, scrolling(form), problem]
    buttons = opened(window, "Match the columns", list(parts), lambda: go(chosen()))
    check()
