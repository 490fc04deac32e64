"""The PDF and the CSV tables."""

import csv
import dataclasses
import io
import re

import pytest
from msgspec.structs import replace
from pypdf import PdfReader

from fairgui.audit.report_plan import ReportOptions, ViewChoice
from fairgui.core.jobs import Progress
from fairgui.data.options import Attribute
from fairgui.document.blocks import (
    Bullets,
    Document,
    Facts,
    Figure,
    Grid,
    Heading,
    Lead,
    Paragraph,
    Section,
)
from fairgui.export.pdf import pdf_bytes
from fairgui.export.tables import csv_files
from tests.helpers import (
    OUTCOME,
    cases,
    confusions,
    decision_plan,
    pdf_pages,
    pdf_text,
    report_of,
    report_pdf,
    run_audit,
    selections,
    training_plan,
)

AWKWARD = ["=SUM(A1)", "<b>x</b> & y", "Ñandú", "女性"]


def rows_of(results, name):
    content = csv_files(results)[name]
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.fixture(scope="module")
def awkward():
    data = confusions({name: (20 + 9 * at, 10, 5, 15) for at, name in enumerate(AWKWARD)})
    report = ReportOptions(title="<i>Title</i> & 女性", auditor="<a>", conclusion="<img src='x'/>")
    return run_audit(data, decision_plan(outcome=OUTCOME, report=report))


def test_names_appear_in_the_pdf_as_typed(awkward):
    pages = pdf_pages(report_pdf(awkward, Progress()))
    [chart_page] = [page for page in pages if "Reference group Other groups" in page]
    for name in AWKWARD:
        assert name in chart_page
        assert name in pages[2]
    assert "<i>Title</i> & 女性" in re.sub(" +", " ", pages[0])
    assert "<img src='x'/>" in " ".join(pages)


def test_a_spreadsheet_evaluates_no_name_but_still_sees_numbers(awkward):
    rows = rows_of(awkward, "gaps.csv")
    assert {row["group"] for row in rows} == {"'=SUM(A1)", "<b>x</b> & y", "Ñandú"}
    assert any(row["difference"].startswith("-0.") for row in rows)


def test_an_undefined_figure_is_an_empty_cell():
    results = run_audit(selections({"G": (1, 3), "R": (0, 60)}), decision_plan())
    row = rows_of(results, "gaps.csv")[0]
    assert (row["ratio"], row["ratio_high"], float(row["difference"])) == ("", "", 1 / 3)


def test_other_models_are_compared_in_tables_and_only_what_is_their_own_is_shown(trained):
    sections = {section.title: section.blocks for section in report_of(trained).sections}
    headings = [block.text for block in sections["Appendix"] if isinstance(block, Heading)]
    [compared] = [b for b in sections["Findings"] if isinstance(b, Grid)]
    assert [row[0] for row in compared.rows] == [system.name for system, _ in trained.models]
    others = [text for text in headings if ": " in text and trained.main_model.name not in text]
    assert "Explanations: Decision tree" in others
    assert {text.partition(":")[0] for text in others} <= {"Explanations", "Odds ratios"}


def test_an_added_view_is_not_printed_twice(trained):
    def added(view):
        plan = replace(trained.plan, report=ReportOptions(added_views=(ViewChoice(view),)))
        sections = report_of(dataclasses.replace(trained, plan=plan)).sections
        return "Further views" in [section.title for section in sections]

    assert added("distribution") and not added("choosing")


def test_an_added_view_names_the_section_that_has_its_chart():
    options = ReportOptions(added_views=(ViewChoice("groups", "decision"),), left_out=("appendix",))
    results = run_audit(selections({"G": (10, 50), "R": (30, 60)}), decision_plan(report=options))
    sections = {section.title: section.blocks for section in report_of(results).sections}
    chart = next(block for block in sections["Group results"] if isinstance(block, Figure))
    assert chart not in sections["Further views"]
    pointer = Paragraph("The rest of this view is under “Group results”.")
    assert pointer in sections["Further views"]


def test_contents_longer_than_a_page_give_the_right_page_numbers(trained):
    plan = replace(trained.plan, report=ReportOptions(every_model=True))
    content = report_pdf(dataclasses.replace(trained, plan=plan), Progress())
    reader, pages = PdfReader(io.BytesIO(content)), pdf_pages(content)
    [*_, appendix, parts] = reader.outline
    assert len(parts) > 30
    assert "Comparisons for each model" in pages[3]
    assert "Scope and data" in pages[4]
    for entry in (appendix, *parts):
        page = reader.get_destination_page_number(entry)
        assert f"{entry.title} {page + 1}" in " ".join(pages[1:3])


def test_the_report_has_its_outline_contents_and_page_numbers(trained):
    default_models = dataclasses.replace(trained, systems=trained.systems[:3])
    content = report_pdf(default_models, Progress())
    reader, pages = PdfReader(io.BytesIO(content)), pdf_pages(content)
    sections = [entry for entry in reader.outline if not isinstance(entry, list)]
    assert [entry.title for entry in sections] == [
        "Findings",
        "Scope and data",
        "Data checks",
        "Group results",
        "Intersections",
        "Significance",
        "How firm the findings are",
        "Scores",
        "Performance",
        "Ablation",
        "Explanations",
        "Limits of this audit",
        "Conclusion and signature",
        "Method",
        "Working papers",
        "Appendix",
    ]
    starts = [reader.get_destination_page_number(entry) for entry in sections]
    assert starts[:2] == [2, 3] and "Findings, continued" not in pages[3]
    for entry, page in zip(sections, starts, strict=True):
        assert entry.title in pages[page]
        assert f"{entry.title} {page + 1}" in pages[1]
    assert f"Page 3 of {len(pages)}" in pages[2]
    assert trained.table.sha256 in " ".join(pages)
    assert not any(page.images for page in reader.pages)


def test_a_few_lines_of_contents_do_not_get_a_page_of_their_own(trained):
    document = report_of(trained)
    for count in range(46, 56):
        blocks = [block for at in range(count) for block in (Heading(f"Part {at}"), Lead("x"))]
        section = Section("Findings", blocks, lists_headings=True)
        pages = pdf_pages(pdf_bytes(dataclasses.replace(document, sections=[section]), Progress()))
        assert f"Part {count - 1}" in pages[1]
        assert "Part 0 x" in pages[2]


def test_sections_can_be_left_out_and_views_added():
    added = ViewChoice("dependence", "logistic", ("income",))
    options = ReportOptions(left_out=("method", "appendix"), added_views=(added,), draft=True)
    data = cases().assign(case=[f"CASE-{row}" for row in range(900)])
    plan = replace(training_plan(("logistic",), include=("case",)), report=options)
    pages = pdf_pages(report_pdf(run_audit(data, plan), Progress()))
    assert "Partial dependence on income (Logistic regression)" in " ".join(pages)
    assert "Method" not in pages[1]
    assert all("DRAFT" in page for page in pages)
    assert "CASE-" not in " ".join(pages)


def test_a_conclusion_about_another_file_is_left_out():
    options = ReportOptions(conclusion="Last month was even.", concluded_on="0" * 64)
    results = run_audit(selections({"G": (1, 3), "R": (9, 60)}), decision_plan(report=options))
    text = pdf_text(report_pdf(results, Progress()))
    assert "Last month" not in text
    assert "written about another file" in text


def test_many_groups_and_long_text_still_make_a_report():
    names = [f"{number} " + "a very long label " * 5 for number in range(45)]
    data = confusions(dict.fromkeys(names, (9, 4, 3, 8)))
    data["sex"] = ["F", "M"] * (len(data) // 2)
    options = ReportOptions(title="Long " * 60, conclusion="word " * 3000 + "THE END")
    plan = decision_plan(
        outcome=OUTCOME, protected=(Attribute("group"), Attribute("sex")), report=options
    )
    text = pdf_text(report_pdf(run_audit(data, plan), Progress()))
    assert "THE END" in text
    assert "20 of 45 groups" in text
    assert "In the group" in text, "the crowded intersection has no table"


def test_a_crowded_chart_keeps_a_small_group_with_a_disparity():
    counts = {f"Group {at}": (100, 200) for at in range(25)} | {"Smallest": (5, 100)}
    document = report_of(run_audit(selections(counts), decision_plan()))
    [section] = [each for each in document.sections if each.title == "Group results"]
    figures = [block for block in section.blocks if isinstance(block, Figure)]
    assert len(figures) == 2
    for figure in figures:
        labels = [label for _, label in figure.charts[0].y.ticks]
        assert "Smallest" in labels and len(labels) <= 20


def test_a_section_that_just_fills_its_page_leaves_no_blank_one():
    def section(bullets):
        blocks = [Bullets(["Line"] * bullets), *[Paragraph("Line")] * (40 - bullets)]
        return Section("Part", blocks, starts_page=True)

    sections = [section(bullets) for bullets in range(1, 40)]
    document = Document("Title", sections, Facts([("Date", "Today")]))
    assert all("Line" in page for page in pdf_pages(pdf_bytes(document, Progress()))[2:])


def test_a_long_tables_note_never_has_a_page_to_itself(trained):
    document = report_of(trained)
    for count in range(76, 92):
        grid = Grid("Rows", ["Row"], [[f"row {at}."] for at in range(count)], "The note.")
        alone = dataclasses.replace(document, sections=[Section("Findings", [grid])])
        last = pdf_pages(pdf_bytes(alone, Progress()))[-1]
        assert "The note." in last and f"row {count - 2}." in last
