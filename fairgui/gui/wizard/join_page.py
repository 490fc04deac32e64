"""Adding a second file's columns, such as demographics that are kept apart."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QFormLayout

from fairgui.core.errors import UserError, quoted
from fairgui.data.join import file_for
from fairgui.data.options import Join, ReadOptions
from fairgui.data.source import WhichSheet
from fairgui.data.table import Table
from fairgui.data.text import keys_of
from fairgui.gui import dialogs
from fairgui.gui.background import Background, Task, TaskStatus
from fairgui.gui.widgets import STRETCH, Picker, button, column, holder, label, row, say, tick_box
from fairgui.gui.wizard.answers import Answers
from fairgui.gui.wizard.page import Page
from fairgui.gui.wizard.reading_options import ReadingOptions
from fairgui.views.account import join_account

_REPEATED = {
    None: "Ask me",
    "first": "Take the first",
    "last": "Take the last",
    "nothing": "Take nothing",
}
_ZEROS = {None: "Ask me", True: "Ignore them: 007 is 7", False: "They count: 007 is not 7"}


class JoinPage(Page):
    name = "Second file"
    question = "Is some of the data in a second file?"
    is_optional = True

    def __init__(self, background: Background) -> None:
        super().__init__()
        self.reading = Task(background)
        self._file = ""
        self._name = label(look="heading")
        self._remove = button("Remove", self._forget)
        self._status = TaskStatus("reading", self.reading, self._forget)
        self._options = ReadingOptions(self._read)
        self._problem, self._account = label(look="notice"), label(look="echo")
        self._key = Picker("Key in the first file", self._edited)
        self._other_key = Picker("Key in the second file", self._edited)
        self._repeated = Picker("If a key has differing rows", self._edited, _REPEATED)
        self._zeros = Picker("Leading zeros in keys", self._edited, _ZEROS)
        self._set_aside = tick_box(
            "Set aside rows with no match, instead of leaving their new cells empty", self._edited
        )
        form = QFormLayout()
        form.setContentsMargins(0, 0, 0, 0)
        for picker in (self._key, self._other_key, self._repeated, self._zeros):
            form.addRow(picker.accessibleName(), picker)
        self._form = holder(column(form, self._set_aside))
        about = "Its columns are added to the rows with the same key, such as a case number."
        top = row(button("Choose the second file…", self._choose), self._remove, self._status)
        self.setLayout(
            column(
                label(about, "muted"),
                top,
                self._name,
                self._form,
                self._problem,
                self._account,
                STRETCH,
                self._options,
                spacing=10,
            )
        )

    def enter(self, answers: Answers) -> None:
        super().enter(answers)
        choice = answers.preparation.join
        self._file = choice.file if choice else ""
        self._options.show_options(choice.reading if choice else ReadOptions())
        self._read()

    def prepared(self, problem: UserError | None) -> None:
        joined = self.answers.whole.joined
        say(self._problem, str(problem or ""))
        lines = [f"{what}: {how}" for what, how in join_account(joined)] if joined else []
        added = [f"New columns: {quoted(joined.columns)}"] if joined else []
        say(self._account, "" if problem else "\n".join(lines + added))

    def _choose(self) -> None:
        if path := dialogs.file_to_open(self, "Choose the second file", dialogs.DATA_FILES):
            self._file = file_for(path, self.answers.audit.source.data)
            self._options.show_options(ReadOptions())
            self._read()

    def _forget(self) -> None:
        self.reading.cancel()
        self._file = ""
        self._read()
        steps, names = self.answers.preparation, self.answers.audit.source.names
        # Whatever was said about the second file's columns goes with it.
        self.prepare(
            join=None,
            kinds=tuple(each for each in steps.kinds if each.column in names),
            filters=tuple(each for each in steps.filters if each.column in names),
            blanked=tuple(each for each in steps.blanked if each[0] in names),
            count=steps.count if steps.count in names else None,
            one_row_for_each=steps.one_row_for_each if steps.one_row_for_each in names else None,
        )

    def _read(self) -> None:
        for widget in (self._remove, self._options):
            widget.setVisible(bool(self._file))
        self._form.hide()
        for text, where in ((self._file, self._name), ("", self._problem), ("", self._account)):
            say(where, text)
        if self._file:
            read = partial(self.answers.audit.second_table, self._file, self._options.value)
            self.reading.start(read, self._arrived, self._failed)
        self._status.update_to()

    def _failed(self, error: BaseException) -> None:
        if isinstance(error, WhichSheet):
            self._options.show_options(self._options.value, error.sheets)
        if not isinstance(error, UserError):
            dialogs.show_error(self, error)
        # The plan takes the file all the same, so that the wizard cannot go on without it.
        self.prepare(join=Join(self._file, "", "", self._options.value))

    def _arrived(self, other: Table) -> None:
        ours, choice = self.answers.audit.source, self.answers.preparation.join
        if not (choice and choice.key and choice.file == self._file):
            choice = Join(self._file, *_likely_keys(ours, other))
        self._options.show_options(self._options.value, other.sheets)
        self._key.offer({name: name for name in ours.names}, choice.key)
        self._other_key.offer({name: name for name in other.names}, choice.other_key)
        self._repeated.choose(choice.repeated)
        self._zeros.choose(choice.ignore_leading_zeros)
        self._set_aside.setChecked(choice.set_aside_unmatched)
        self._form.show()
        self._edited()

    def _edited(self) -> None:
        choice = Join(self._file, self._key.value, self._other_key.value, self._options.value)
        self.prepare(
            join=replace(
                choice,
                repeated=self._repeated.value,
                ignore_leading_zeros=self._zeros.value,
                set_aside_unmatched=self._set_aside.isChecked(),
            )
        )


def _likely_keys(ours: Table, other: Table) -> tuple[str, str]:
    """The second file's most nearly unique column, and the first's with most of its values."""
    named_alike = set(keys_of(ours.names))
    other_key = max(
        other.columns.values(),
        key=lambda c: (
            round(len(c.spellings) / other.row_count, 1),
            keys_of([c.name])[0] in named_alike,
        ),
    )
    sample = keys_of(other_key.spellings[:1000].to_pylist())
    key = max(
        ours.columns.values(),
        key=lambda c: (
            keys_of([c.name]) == keys_of([other_key.name]),
            c.levels.among(sample).sum(),
        ),
    )
    return key.name, other_key.name
