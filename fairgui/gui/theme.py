"""The window's font and colours, which follow the system's light or dark setting."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from fairgui.core.resources import font_file
from fairgui.document.palette import DARK, LIGHT, Colour, resolve
from fairgui.gui.places import settings

_STYLE = """
QLabel[look="title"] {{ font-size: 24px; font-weight: 600; }}
QLabel[look="heading"] {{ font-size: 15px; font-weight: 600; }}
QLabel[look="lead"] {{ font-size: 18px; font-weight: 600; }}
QLabel[look="muted"] {{ color: {muted}; }}
QLabel[look="note"] {{ color: {muted}; font-size: 12px; }}
QLabel[look="problem"] {{ color: {disparity}; }}
QLabel[look="notice"] {{ background: {notice}; padding: 9px 12px; border-radius: 5px; }}
QLabel[look="echo"] {{ background: {band}; padding: 9px 12px; border-radius: 5px; }}
QPushButton {{
    background: {paper}; border: 1px solid {rule}; border-radius: 5px; padding: 5px 13px;
}}
QPushButton:hover {{ background: {band}; }}
QPushButton:focus {{ border-color: {accent}; }}
QPushButton[look="primary"] {{
    background: {accent}; border-color: {accent}; color: {paper}; font-weight: 600;
}}
QPushButton[look="primary"]:focus {{ border: 3px solid {ink}; padding: 3px 11px; }}
QPushButton:disabled {{ background: {panel}; border-color: {rule}; color: {not_assessable}; }}
QPushButton[look="card"] {{ border-radius: 8px; }}
QPushButton[look="fold"] {{ border-color: transparent; color: {accent}; padding: 4px 2px; }}
QPushButton[look="fold"]:focus {{ border-color: {accent}; }}
QListWidget[look="steps"] {{
    background: {panel}; border: none; font-size: 15px; outline: 0; padding-top: 12px;
}}
QListWidget[look="steps"]::item {{ padding: 9px 12px; border-left: 3px solid transparent; }}
QListWidget[look="steps"]::item:selected {{
    background: {band}; color: {ink}; border-left-color: {accent};
}}
QListWidget[look="steps"]::item:selected:focus {{ color: {accent}; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {rule}; }}
QTabWidget::tab-bar {{ left: 14px; }}
QTabBar::tab {{ padding: 8px 10px; border-bottom: 3px solid transparent; color: {muted}; }}
QTabBar::tab:selected {{ border-bottom-color: {accent}; color: {ink}; }}
QHeaderView {{ background: {paper}; }}
QHeaderView::section {{
    background: {panel}; color: {muted}; border: none; padding: 4px 8px; font-weight: 600;
}}
QProgressBar {{ background: {rule}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QComboBox {{ combobox-popup: 0; }}
QScrollArea {{ border: none; }}
QAbstractItemView::indicator:unchecked {{
    border: 1px solid {not_assessable}; background: {field}; width: 12px; height: 12px;
}}
QCheckBox::indicator:unchecked, QRadioButton::indicator:unchecked {{
    border: 1px solid {not_assessable}; background: {field}; width: 12px; height: 12px;
}}
QRadioButton::indicator:unchecked {{ border-radius: 7px; }}
QTableView[look="plain"], QTextBrowser {{ background: {paper}; }}
QScrollBar {{ background: {panel}; border: none; }}
QScrollBar:vertical {{ width: 12px; }}
QScrollBar:horizontal {{ height: 12px; }}
QScrollBar::handle {{
    background: {not_assessable}; border-radius: 3px; margin: 3px; min-width: 6px; min-height: 6px;
}}
QScrollBar::handle:vertical {{ min-height: 30px; }}
QScrollBar::handle:horizontal {{ min-width: 30px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
"""


def colours() -> Mapping[str, str]:
    is_dark = QGuiApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128
    return DARK if is_dark else LIGHT


def colour(name: Colour) -> QColor:
    return QColor(resolve(name, colours()))


def font(pixels: int, *, bold: bool = False) -> QFont:
    sized = QGuiApplication.font()
    sized.setPixelSize(pixels)
    sized.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return sized


def install(application: QApplication) -> None:
    families: list[str] = []
    for role in ("regular", "bold", "cjk"):
        loaded = QFontDatabase.addApplicationFont(str(font_file(role)))
        families += QFontDatabase.applicationFontFamilies(loaded)[:1]
    text = QFont(families)
    text.setPixelSize(14)
    application.setStyle("Fusion")
    application.setFont(text)
    application.styleHints().colorSchemeChanged.connect(lambda _: follow_preference())
    follow_preference()


def follow_preference() -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    system = application.styleHints().colorScheme()
    paint(application, schemes.get(str(settings().value("colours", "")), system))


def paint(application: QApplication, scheme: Qt.ColorScheme) -> None:
    shades = DARK if scheme == Qt.ColorScheme.Dark else LIGHT
    palette, role = QPalette(QColor(shades["panel"]), QColor(shades["paper"])), QPalette.ColorRole
    for name, roles in {
        "ink": (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        "paper": (role.Window, role.HighlightedText),
        "field": (role.Base,),
        "panel": (role.AlternateBase, role.ToolTipBase),
        "accent": (role.Highlight, role.Link, role.Accent),
        "not_assessable": (role.PlaceholderText,),
    }.items():
        for each in roles:
            palette.setColor(each, QColor(shades[name]))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(shades["not_assessable"]))
    application.setPalette(palette)
    application.setStyleSheet(_STYLE.format_map(shades))
