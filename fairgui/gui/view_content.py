"""A view's blocks, one under another."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from fairgui.document.blocks import Block, Bullets, Figure, Grid, View
from fairgui.export.spreadsheet import view_text
from fairgui.gui.blocks import block_widget, redraw
from fairgui.gui.guide import TermLinks
from fairgui.gui.tables import GridView
from fairgui.gui.widgets import STRETCH, Fold, column, empty, holder, label

# With more than this many new widgets to make, the page is drawn afresh, a block at a time.
_MOST_REPLACED = 2


class ViewContent(QFrame):
    def __init__(self, on_action: Callable[[object], object] | None = None) -> None:
        super().__init__()
        self._on_action = on_action
        self._column = column(spacing=16)
        self.setLayout(column(self._column, STRETCH, spacing=0))
        self._view: View | None = None
        self._blocks: list[Block] = []
        self._widgets: list[QWidget] = []
        # How far each long table had been scrolled, by its title.
        self._scrolled: dict[str, int] = {}
        # One block is added for each turn of the event loop, so a long view never stalls it.
        self._adding = QTimer(self, interval=0)
        self._adding.timeout.connect(self._add_next_block)
        self.clear()

    @property
    def is_complete(self) -> bool:
        return self._view is not None and not self._adding.isActive()

    def clear(self) -> None:
        self._keep_place()
        self._view = None
        self._adding.stop()
        empty(self._column)
        self._column.addWidget(label("Working…", "muted"))

    def draw(self, view: View) -> None:
        """Where only a few blocks have changed, the page keeps its place and does not flicker."""
        blocks = [b for b in (*view.blocks, *view.details) if not isinstance(b, Grid) or b.rows]
        is_same = self._view and self._view.title == view.title
        tables = self.findChildren(GridView)
        self._scrolled = (
            self._scrolled | {t.grid.title: t.first_row for t in tables} if is_same else {}
        )
        if view != self._view and not self._patched(view, blocks):
            self._start(view, blocks)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._view:
            self._start(self._view, self._blocks)

    def _widget_for(self, block: Block) -> QWidget:
        widget = block_widget(block, self._on_action)
        if table := widget.findChild(GridView):
            table.first_row = self._scrolled.get(table.grid.title, 0)
        return widget

    def _keep_place(self) -> None:
        """The page would scroll if it shrank, or if the focus passed on from a vanishing button."""
        if self._view:
            self.setMinimumHeight(self.height())
        self._hold_focus_of(self)

    def _hold_focus_of(self, part: QWidget) -> None:
        if (focused := self.window().focusWidget()) and part.isAncestorOf(focused):
            self.setFocus()

    def _patched(self, view: View, blocks: list[Block]) -> bool:
        old = self._view
        if not (old and self.is_complete and len(blocks) == len(self._blocks)):
            return False
        if (old.title, old.how_to_read) != (view.title, view.how_to_read):
            return False
        changed = [at for at, block in enumerate(blocks) if block != self._blocks[at]]
        left = [at for at in changed if not redraw(self._widgets[at], self._blocks[at], blocks[at])]
        # The first widget holds "How to read this" too, so it cannot simply be replaced.
        if len(left) > _MOST_REPLACED or 0 in left:
            return False
        for at in left:
            stale, self._widgets[at] = self._widgets[at], self._widget_for(blocks[at])
            self._hold_focus_of(stale)
            self._column.replaceWidget(stale, self._widgets[at])
            stale.hide()
            stale.deleteLater()
            self._widgets[at].show()
        self._view, self._blocks = view, blocks
        return True

    def _start(self, view: View, blocks: list[Block]) -> None:
        self._keep_place()
        empty(self._column)
        opening = column(block_widget(blocks[0]), spacing=2)
        if view.how_to_read:
            advice = block_widget(Bullets(view.how_to_read))
            opening.addWidget(Fold("How to read this", column(advice)))
        self._view, self._blocks, self._widgets = view, blocks, [holder(opening)]
        self._column.addWidget(self._widgets[0])
        self._adding.start()

    def _add_next_block(self) -> None:
        if len(self._widgets) == len(self._blocks):
            assert self._view is not None
            self._adding.stop()
            self._column.addWidget(links := TermLinks(_words_in(self._view)))
            links.show()
            self.setMinimumHeight(0)
            return
        widget = self._widget_for(self._blocks[len(self._widgets)])
        self._widgets.append(widget)
        self._column.addWidget(widget)
        # Growing the page at once keeps what is already on it from being squeezed for a frame.
        widget.show()
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def _words_in(view: View) -> str:
    """A long table's first rows have all the terms that it uses."""
    every = [*view.blocks, *view.details][:40]
    short = [replace(b, rows=b.rows[:12]) if isinstance(b, Grid) else b for b in every]
    captions = [f"{b.title} {b.note}" for b in every if isinstance(b, Figure)]
    return "\n".join([view_text(View(view.title, short)), *captions, *view.how_to_read])
