"""The report's options, and its other formats."""

import csv
import dataclasses
import io
import re
import zipfile
from xml.etree import ElementTree

import docx
import numpy as np
import pypdfium2
import pytest
from msgspec.structs import replace
from PIL import Image
from pypdf import PdfReader
from python_calamine import CalamineWorkbook

from fairgui.audit.probes_plan import Probes
from fairgui.audit.report_plan import ReportOptions, Response, Topic
from fairgui.core.jobs import Progress
from fairgui.data.options import Attribute, Filter, Preparation
from fairgui.document.blocks import Figure, Grid
from fairgui.export.formats import FORMATS
from fairgui.export.logo import as_logo
from fairgui.export.pdf import MARGIN
from fairgui.export.pictures import picture_bytes
from fairgui.export.tables import csv_files
from tests.helpers import (
    OUTCOME,
    cases,
    confusions,
    decision_plan,
    pdf_pages,
    pdf_text,
    report_of,
    run_audit,
    text_of,
    training_plan,
)

NAMES = ["=SUM(A1)", "<b>x</b> & y", "Ελληνικά", "Кириллица", "女性与男性", "http://x.invalid"]
NAMES += [
    f"Group {at} " + ("with a very long name " * 4)[: 71 - (at > 9)] + "z" for at in range(54)
]


def files_of(results):
    document = report_of(results)
    return {kind.key: kind.write(document, Progress()) for kind in FORMATS}


def with_report(results, **options):
    report = replace(results.plan.report, **options)
    return dataclasses.replace(results, plan=replace(results.plan, report=report))


def word_text(content):
    return " ".join(
        text.text or "" for text in docx.Document(io.BytesIO(content)).element.xpath("//w:t")
    )


def sheets_of(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
    return [row for sheet in sheets for row in sheet.to_python()]


def blocks_of(document, kind):
    return [b for section in document.sections for b in section.blocks if isinstance(b, kind)]


@pytest.fixture(scope="module")
def plain():
    data = confusions({"Beta": (550, 450, 300, 700), "Alpha": (1770, 530, 940, 1060)})
    return run_audit(data, decision_plan(outcome=OUTCOME, positive_is="adverse"))


def test_screen_pdf_word_excel_and_csv_give_the_same_figures(plain):
    files = files_of(plain)
    texts = text_of(plain, "groups"), pdf_text(files["pdf"]), word_text(files["docx"])
    cells = sheets_of(files["xlsx"])
    rates = list(csv.DictReader(io.StringIO(csv_files(plain)["rates.csv"].decode("utf-8-sig"))))
    assert len(rates) == 20
    for row in rates:
        value, low, high = (float(row[name]) for name in ("value", "low", "high"))
        k, n = int(row["numerator"]), int(row["denominator"])
        for text in texts:
            assert f"{value:.1%} {low:.1%} to {high:.1%} {k:,} of {n:,}" in text.replace(";", "")
        numbers = [round(value, 3), round(low, 3), round(high, 3), k, n]
        own = (line for line in cells if line[0] == row["group"])
        assert any(line[at : at + 5] == numbers for line in own for at in range(len(line)))


def test_word_has_real_headings_every_table_and_described_charts(probed):
    document = report_of(probed)
    word = docx.Document(io.BytesIO(FORMATS[1].write(document, Progress())))
    headings = [p.text for p in word.paragraphs if p._p.style == "Heading1"]
    assert headings == [section.title for section in document.sections]
    headed = [table for table in word.tables if table._tbl.xpath(".//w:tblHeader")]
    grids = [grid for grid in blocks_of(document, Grid) if grid.rows]
    assert [len(table.rows) - 1 for table in headed] == [len(grid.rows) for grid in grids]
    for shape, figure in zip(word.inline_shapes, blocks_of(document, Figure), strict=True):
        assert figure.title in shape._inline.docPr.get("descr")


def test_no_identifier_reaches_any_report():
    data = cases().assign(
        case_id=[f"QZX{at:05}" for at in range(900)], decision=lambda d: d.outcome[::-1].to_numpy()
    )
    data["surname"] = [f"Qzxson{at % 400}" for at in range(900)]
    steps = Preparation(
        filters=(Filter("case_id", drop=("QZX00007",)),), blanked=(("surname", "Qzxson3"),)
    )
    plan = replace(
        training_plan(("logistic", "tree"), include=("surname",)),
        decision=decision_plan().decision,
        preparation=steps,
        probes=Probes(finds_subgroups=True),
    )
    results = run_audit(data, plan)
    results = results.following(run_audit(data, decision_plan(protected=plan.protected)))
    files = files_of(results)
    assert "Rows kept" in pdf_text(files["pdf"])
    contents = [pdf_text(files["pdf"]).encode(), *csv_files(results).values()]
    for key in ("docx", "xlsx"):
        with zipfile.ZipFile(io.BytesIO(files[key])) as archive:
            contents += [archive.read(name) for name in archive.namelist() if ".xml" in name]
    assert not any(re.search(rb"(?i)qzx", content) for content in contents)


@pytest.fixture(scope="module")
def crowded():
    data = confusions({name: (20 + at, 10 + at % 7, 5, 15) for at, name in enumerate(NAMES[::-1])})
    data["sex"] = np.resize(["F", "M"], len(data))
    report = ReportOptions(title="=1+1 <i>Τίτλος</i>", conclusion="Pasted\x0b text\x01 & <more>")
    both = (Attribute("group"), Attribute("sex"))
    results = run_audit(data, decision_plan(outcome=OUTCOME, protected=both, report=report))
    return files_of(with_report(results, left_out=("appendix",)))


def test_sixty_awkward_names_stay_text_in_word_and_excel(crowded):
    text, cells = word_text(crowded["docx"]), {c for row in sheets_of(crowded["xlsx"]) for c in row}
    assert all(name.strip() in text and name.strip() in cells for name in NAMES)
    with zipfile.ZipFile(io.BytesIO(crowded["xlsx"])) as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
    assert b"<f>" not in everything and b'TargetMode="External"' not in everything


def test_with_sixty_long_names_no_text_leaves_the_page_or_overlaps(crowded):
    with pypdfium2.PdfDocument(crowded["pdf"]) as document:
        for number, page in enumerate(document):
            text = page.get_textpage()
            boxes = np.array([text.get_rect(at) for at in range(text.count_rects())])
            assert boxes[:, 0].min() > MARGIN - 6, number
            assert boxes[:, 2].max() < page.get_width() - MARGIN + 8, number
            shared = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(
                boxes[:, None, :2], boxes[:, :2]
            )
            assert (shared > 1.5).all(axis=2).sum() <= len(boxes), number


def test_sections_are_ordered_and_carry_commentary_and_responses(plain):
    topic = Topic("decision", "group", "Beta", "Alpha", "fpr")
    gone = Response(replace(topic, group="Gamma"), "Low", "About another finding")
    results = with_report(
        plain,
        order=("appendix", "method", "findings"),
        commentary=(("method", "We follow our own manual."),),
        responses=(Response(topic, "High", "Lower the cut-off.", "Agreed."), gone),
    )
    document, text = report_of(results), pdf_text(files_of(results)["pdf"])
    titles = [section.title for section in document.sections]
    assert titles[:5] == [
        "Appendix",
        "Method",
        "Working papers",
        "Findings",
        "Ratings and responses",
    ]
    assert document.sections[1].blocks[-1].text == "We follow our own manual."
    assert re.search(
        "45.0% of the Beta group.{200,400}High Recommendation Lower the cut-off.", text
    )
    assert "Agreed." in text and "About another finding" not in text


@pytest.mark.parametrize("fixture", ["plain", "probed", "trained"])
def test_the_short_layout_is_two_pages_with_a_logo_on_letter_paper(fixture, request, tmp_path):
    Image.new("RGB", (2000, 500), "navy").save(tmp_path / "logo.jpg")
    options = {"layout": "short", "paper": "letter", "logo": as_logo(tmp_path / "logo.jpg")}
    pdf = files_of(with_report(request.getfixturevalue(fixture), draft=True, **options))["pdf"]
    pages = PdfReader(io.BytesIO(pdf)).pages
    assert len(pages) <= 2 and pages[0].mediabox.height == 792 and len(pages[0].images) == 1
    assert all("DRAFT" in page for page in pdf_pages(pdf)) and "Signature" in pdf_pages(pdf)[-1]


def test_every_chart_saves_as_png_and_svg_with_a_description(probed, trained):
    figures = {f.title[:12]: f for r in (probed, trained) for f in blocks_of(report_of(r), Figure)}
    assert len(figures) > 15
    for figure in figures.values():
        picture = Image.open(io.BytesIO(picture_bytes(figure, ".png")))
        assert (
            figure.title in picture.text["Description"]
            and picture.convert("L").getextrema()[0] < 99
        )
        drawing = ElementTree.fromstring(picture_bytes(figure, ".svg"))
        assert drawing.find("{*}desc").text == picture.text["Description"]
        assert len(drawing.findall("{*}text")) > 2
