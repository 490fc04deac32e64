"""A table on screen settles, and shows all its rows, at any width."""

from PySide6.QtWidgets import QApplication

from fairgui.document.blocks import Grid
from fairgui.gui.tables import GridView
from fairgui.gui.widgets import STRETCH, column, empty, holder, scrolling

HEADER = ["Group", "Ratio to the reference", "False positive rate", "Positive predictive value"]
GRID = Grid("Rates", HEADER, [[f"Group {at}", *["23.5%\n−21.4\n349"] * 3] for at in range(6)])


class Watched(GridView):
    resizes = 0

    def resizeEvent(self, event):
        self.resizes += 1
        # A table that never settles would otherwise hang the test.
        if self.resizes < 100:
            super().resizeEvent(event)


def test_a_header_on_the_point_of_wrapping_does_not_resize_for_ever(user, qtbot):
    qtbot.addWidget(page := scrolling(blocks := column(STRETCH)))
    page.show()
    heights = set()
    for width in range(900, 300, -4):
        empty(blocks)
        page.resize(width, 300)
        blocks.addWidget(holder(column(table := Watched(GRID))))
        for _ in range(8):
            QApplication.processEvents()
        heights.add(table.horizontalHeader().height())
        assert table.resizes <= 12, width
        assert table.viewport().y() == table.horizontalHeader().height(), width
        assert table.rowViewportPosition(5) + table.rowHeight(5) <= table.viewport().height(), width
    assert len(heights) > 1
