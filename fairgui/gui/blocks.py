"""A widget for each kind of block in a view."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QFrame, QLabel, QWidget

from fairgui.document import blocks
from fairgui.gui import theme
from fairgui.gui.chart import FigureWidget, legend
from fairgui.gui.tables import GridView
from fairgui.gui.widgets import button, column, holder, label, row


def block_widget(
    block: blocks.Block, on_action: Callable[[object], object] | None = None
) -> QWidget:
    match block:
        case blocks.Heading(text):
            return _text(text, "heading")
        case blocks.Lead(text):
            return _text(text, "lead")
        case blocks.Paragraph(text) | blocks.Listing(text) | blocks.Signature(text):
            return _text(text)
        case blocks.Notice(text):
            return _text(text, "notice")
        case blocks.Bullets(items):
            return holder(column(*(_text(f"•  {item}") for item in items), spacing=5))
        case blocks.Finding():
            return _finding(block, on_action)
        case blocks.Facts(pairs):
            form = QFormLayout()
            form.setContentsMargins(0, 0, 0, 0)
            form.setHorizontalSpacing(18)
            for name, value in pairs:
                form.addRow(label(name, "muted", wrap=False), _text(value))
            return holder(form)
        case blocks.Grid():
            return _titled(block.title, [GridView(block)], block.note)
        case blocks.Figure():
            return _figure(block, on_action)


def redraw(widget: QWidget, old: blocks.Block, new: blocks.Block) -> bool:
    """Change a lead, a chart's marks or a table's figures in place, if nothing else differs."""

    def frame(figure: blocks.Figure) -> blocks.Figure:
        return replace(figure, charts=[replace(chart, marks=()) for chart in figure.charts])

    def outline(grid: blocks.Grid) -> blocks.Grid:
        rows = [[row[0], *(str(str(cell).count("\n")) for cell in row)] for row in grid.rows]
        return replace(grid, rows=rows)

    if isinstance(old, blocks.Lead) and isinstance(new, blocks.Lead):
        if lead := widget if isinstance(widget, QLabel) else widget.findChild(QLabel):
            lead.setText(new.text)
            return True
    elif isinstance(old, blocks.Figure) and isinstance(new, blocks.Figure):
        if frame(old) == frame(new) and (chart := widget.findChild(FigureWidget)):
            chart.show_marks(new)
            return True
    elif isinstance(old, blocks.Grid) and isinstance(new, blocks.Grid):
        table = widget.findChild(GridView)
        if table and outline(old) == outline(new):
            table.show_cells(new)
            return True
    return False


def _text(text: str, look: str = "") -> QLabel:
    made = label(text, look)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def _titled(title: str, parts: list[QWidget], note: str, *beside: QWidget) -> QFrame:
    notes = [label(note, "note")] if note else []
    heading = row(label(title, "heading"), *beside)
    heading.setStretch(0, 1)
    return holder(column(heading, *parts, *notes, spacing=4))


def _figure(figure: blocks.Figure, on_action: Callable[[object], object] | None) -> QFrame:
    chart = FigureWidget(figure, on_action)
    parts: list[QWidget] = [chart, legend(figure.legend)] if figure.legend else [chart]
    if on_action is None:
        return _titled(figure.title, parts, figure.note)
    save = button("Save chart…", lambda: on_action(chart.figure), "fold")
    save.setAccessibleName(f"Save the chart: {figure.title}")
    return _titled(figure.title, parts, figure.note, save)


def _finding(finding: blocks.Finding, on_action: Callable[[object], object] | None) -> QFrame:
    shade = theme.colour(finding.badge.colour).name()
    bar = QFrame()
    bar.setFixedWidth(4)
    bar.setStyleSheet(f"background: {shade}; border-radius: 2px")
    title = label(f"{finding.badge}  ·  {finding.title}", "heading")
    title.setStyleSheet(f"color: {shade}")
    layout = row(bar, column(title, _text(finding.text), spacing=1), spacing=10)
    layout.setStretch(1, 1)
    if finding.remedy and on_action:
        remedy = button(finding.remedy.label, partial(on_action, finding.remedy.value))
        remedy.setAccessibleName(f"{finding.title}: {finding.remedy.label}")
        layout.addWidget(remedy, alignment=Qt.AlignmentFlag.AlignVCenter)
    return holder(layout)
