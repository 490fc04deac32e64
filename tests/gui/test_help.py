"""The guide, the glossary, About, the log, and what the window remembers."""

import re

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPlainTextEdit, QTextBrowser

from fairgui import __version__
from fairgui.core import manual
from fairgui.core.resources import manual_folder
from fairgui.fairness.metrics import metrics
from fairgui.gui import dialogs
from fairgui.gui.guide import TermLinks
from fairgui.gui.places import log_file
from fairgui.gui.window import MainWindow
from tests.helpers import applications


def guide_text(user):
    return user.find("Guide", QTextBrowser).toPlainText()


def test_every_link_in_the_manual_leads_somewhere():
    root = manual_folder()
    for page in [*root.glob("*.md"), root.parent / "README.md"]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.M) if anchor else []
            assert not anchor or anchor in map(manual.anchor, headings), (page.name, anchor)


def test_the_glossary_has_every_rate_and_prefers_the_longest_name():
    for metric in metrics("adverse").values():
        assert list(manual.terms_in(metric.name)) == [metric.name]
    assert list(manual.terms_in("Their selection of folders")) == []


def test_the_guide_is_searched_and_its_links_are_followed(user):
    user.click("Five-minute tutorial")
    assert "On the start page, click Parole" in guide_text(user)
    user.type("Search the guide", "false alarms")
    assert "Which measure fits my case?" in guide_text(user).splitlines()[0]
    browser = user.find("Guide", QTextBrowser)
    browser.setFocus()
    QTest.keyClick(browser, Qt.Key.Key_Tab)
    QTest.keyClick(browser, Qt.Key.Key_Return)
    assert guide_text(user).startswith("Glossary") and browser.verticalScrollBar().value() > 0
    user.type("Search the guide", "zebra")
    user.wait_for("Nothing has all of those words")


def test_quitting_closes_the_guide(user):
    user.click("Five-minute tutorial")
    guide = user.find("Guide", QTextBrowser)
    user.window.close()
    assert not guide.isVisible()


def test_an_example_shows_a_finding_in_one_click_and_its_terms_lead_to_the_glossary(user):
    user.click("Loans")
    assert "Disparity  ·  Favourable rate" in user.view()
    [links] = user.wait(lambda: user.visible(TermLinks))
    assert "Favourable rate" in links.text() and "SHAP" not in links.text()
    links.setFocus()
    QTest.keyClick(links, Qt.Key.Key_Tab)
    QTest.keyClick(links, Qt.Key.Key_Return)
    assert guide_text(user).startswith("Glossary")


def test_about_and_the_log(user):
    user.menu("About FairGUI")
    assert f"FairGUI {__version__}" in user.text() and "scikit-learn 1." in user.text()
    user.click("Close")
    user.menu("Open the log")
    assert "empty" in user.dismiss_message()
    log_file().write_text("ZeroDivisionError")
    user.menu("Open the log")
    assert user.find("Log", QPlainTextEdit).toPlainText() == "ZeroDivisionError"


def test_the_window_and_the_folder_are_remembered(user, tmp_path):
    applications(200).to_csv(data := tmp_path / "d.csv", index=False)
    user.open_file("Audit decisions", data)
    user.window.resize(user.window.width(), 701)
    user.window.close()
    again = MainWindow()
    assert again.height() == 701 and dialogs._last_folder("open") == tmp_path
    again.close()
    again.deleteLater()


def test_a_users_file_reaches_a_pdf_in_at_most_fifteen_clicks(user, tmp_path):
    applications(1000).to_csv(data := tmp_path / "d.csv", index=False)
    user.open_file("Audit decisions", data)
    user.click("Next", "Next", "Good for them, like a loan or a job", "Next", "Next")
    user.click("Run the audit")
    user.view()
    user.export(pdf := tmp_path / "report.pdf")
    assert pdf.read_bytes().startswith(b"%PDF")
    # The file dialogs take two more clicks to open, and one to save.
    assert user.clicks + 3 <= 15


def test_the_guide_opens_at_the_page_for_the_step(user):
    user.click("Hiring")
    user.wait_for_models()
    user.step("Report")
    user.menu("Guide")
    assert guide_text(user).startswith("The report")
