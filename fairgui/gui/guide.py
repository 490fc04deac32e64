"""The manual in a window of its own, and the links that lead to its glossary."""

import html

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QTextCursor, QTextFrameFormat, QTextLength, QTextTable
from PySide6.QtWidgets import (
    QAbstractButton,
    QDialog,
    QLabel,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QTextBrowser,
    QWidget,
)

from fairgui.core import manual
from fairgui.gui import theme
from fairgui.gui.widgets import column, holder, label, row, say, tooltip

_LINK = Qt.ItemDataRole.UserRole


def show_guide(beside: QWidget, link: str) -> None:
    """It belongs to the widget's own window, since a dialog blocks every other."""
    window = beside.window()
    guide = window.findChild(Guide, options=Qt.FindChildOption.FindDirectChildrenOnly)
    guide = guide or Guide(window)
    # It would otherwise stay on top of what it describes.
    if not window.isModal():
        guide.winId()
        guide.windowHandle().setProperty("transientParent", None)
    guide.show()
    guide.go_to(link)
    guide.raise_()
    guide.activateWindow()


class Guide(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("FairGUI guide")
        self.resize(940, 620)
        self.page = ""
        self._search = QLineEdit(placeholderText="Search the guide")
        self._search.setAccessibleName("Search the guide")
        self._search.textChanged.connect(self._list)
        self._topics = QListWidget()
        self._topics.setWordWrap(True)
        self._topics.setTextElideMode(Qt.TextElideMode.ElideNone)
        self._topics.setSpacing(3)
        self._topics.setAccessibleName("Topics")
        self._topics.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._topics.currentItemChanged.connect(lambda item: self.go_to(item.data(_LINK)))
        self._nothing = label(look="muted")
        self._text = QTextBrowser(openLinks=False)
        self._text.setAccessibleName("Guide")
        self._text.anchorClicked.connect(self._follow)
        side = holder(column(self._search, self._nothing, self._topics))
        side.setFixedWidth(240)
        self.setLayout(row(side, self._text, margin=12, spacing=12))
        self._list("")

    def go_to(self, link: str) -> None:
        page, _, anchor = link.partition("#")
        self.page = page or self.page
        self._text.setMarkdown(manual.markdown(self.page))
        self._restyle()
        document, top = self._text.document(), 0.0
        block = document.begin()
        while block.isValid():
            if block.blockFormat().headingLevel() > 1 and manual.anchor(block.text()) == anchor:
                top = document.documentLayout().blockBoundingRect(block).top()
                self._mark(QTextCursor(block))
            block = block.next()
        self._text.verticalScrollBar().setValue(round(top) - 12)
        if not self._search.text():
            with QSignalBlocker(self._topics):
                self._topics.setCurrentRow(list(manual.pages()).index(self.page))

    def _follow(self, url: QUrl) -> None:
        if url.isRelative() and url.path() in ("", *manual.pages()):
            self.go_to(url.toString())

    def _list(self, query: str) -> None:
        topics = manual.pages()
        if query.strip():
            topics = {
                each.link: " › ".join(
                    dict.fromkeys((each.page_title, each.heading.replace("`", "")))
                )
                for each in manual.search(query)
            }
        with QSignalBlocker(self._topics):
            self._topics.clear()
            for link, title in topics.items():
                QListWidgetItem(title, self._topics).setData(_LINK, link)
        say(self._nothing, "" if topics else "Nothing has all of those words.")
        if query.strip():
            self._topics.setCurrentRow(0)

    def _mark(self, cursor: QTextCursor) -> None:
        look = cursor.blockFormat()
        look.setBackground(theme.colour("band"))
        cursor.setBlockFormat(look)

    def _restyle(self) -> None:
        """Qt's Markdown ignores style sheets, and is cramped without one."""
        document = self._text.document()
        document.setDocumentMargin(18)
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                look = table.format()
                look.setCellPadding(5)
                look.setBorderCollapse(True)
                look.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                look.setBorderBrush(theme.colour("rule"))
                look.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
                table.setFormat(look)
        block = document.begin()
        while block.isValid():
            spacing = block.blockFormat()
            is_code = spacing.nonBreakableLines()
            spacing.setNonBreakableLines(False)
            if spacing.headingLevel() > 1:
                spacing.setTopMargin(18)
            elif not (block.textList() or QTextCursor(block).currentTable() or is_code):
                spacing.setTopMargin(10)
            QTextCursor(block).setBlockFormat(spacing)
            block = block.next()


class TermLinks(QLabel):
    """Only the glossary's own words are ever written here, so it can be rich text."""

    def __init__(self, text: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setProperty("look", "note")
        self.setAccessibleName("Glossary")
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.LinksAccessibleByMouse
            | Qt.TextInteractionFlag.LinksAccessibleByKeyboard
        )
        self.linkActivated.connect(self._open)
        self.linkHovered.connect(self._hint)
        self._meanings: dict[str, str] = {}
        self.explain(text)

    def explain(self, text: str) -> None:
        terms = manual.terms_in(text)
        self._meanings = {entry.link: entry.text.strip() for entry in terms.values()}
        links = (f'<a href="{entry.link}">{html.escape(name)}</a>' for name, entry in terms.items())
        self.setText(f"Glossary: {' · '.join(links)}" if terms else "")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if terms else Qt.FocusPolicy.NoFocus)

    def _open(self, link: str) -> None:
        show_guide(self, link)

    def _hint(self, link: str) -> None:
        self.setToolTip(tooltip(self._meanings.get(link, "")))


def words_on(page: QWidget) -> str:
    parts: list[QLabel | QAbstractButton] = [
        *page.findChildren(QLabel),
        *page.findChildren(QAbstractButton),
    ]
    return "\n".join(part.text() for part in parts if part.isVisibleTo(page))
