"""Every format, laid out as people lay it out, gives the same rates as a clean CSV file."""

import datetime
import gzip
import io
import zipfile

import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
import xlwt
from msgspec.structs import replace
from msoffcrypto.format.ooxml import OOXMLFile

from fairgui.audit.plan import Plan
from fairgui.audit.training_plan import Training
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data import limits, workbooks
from fairgui.data.layout import fitted
from fairgui.data.options import Attribute, Labels, ReadOptions, Scores
from fairgui.data.reading import read_table
from fairgui.data.source import Pasted
from fairgui.export.tables import csv_files
from tests.helpers import cells_of, decision_plan, run_audit

CLEAN = pd.DataFrame(
    {
        "code": [f"{number:04}" for number in range(24)],
        "group": ["Femme", "Homme", "Non précisé", "Homme"] * 6,
        "score": [number / 8 for number in range(24)],
        "decision": ["yes", "no", "no"] * 8,
    }
)
PLAN = decision_plan(score=Scores("score", 1.125))
ROWS = [list(CLEAN), *CLEAN.to_numpy().tolist()]
MESSY = [["Decisions, 2024"], [], *ROWS[:9], [], *ROWS[9:], ["Total", "", 34.5], [], ["Source: HR"]]


def write_xlsx(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy"}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 1, 1, row)


def write_xls(path):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("Data")
    for number, row in enumerate(MESSY):
        for position, cell in enumerate(row):
            sheet.write(number, position, cell)
    workbook.save(path)


def write_zip(path, **members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (members or {"data": CLEAN.to_csv(index=False, sep="\t")}).items():
            archive.writestr(f"export/{name}.tsv", content)
        archive.writestr("__MACOSX/._data.tsv", "")
        archive.writestr("readme.txt", "Not a table.")


def write_labelled(write):
    codes = {1: "Femme", 2: "Homme", 3: "Non précisé"}
    coded = CLEAN.assign(group=CLEAN.group.map({label: code for code, label in codes.items()}))
    return lambda path: write(coded, str(path), variable_value_labels={"group": codes})


WRITERS = {
    "data.xlsx": lambda path: write_xlsx(path, Data=MESSY, Notes=[["One remark"]]),
    "really-a-workbook.csv": lambda path: write_xlsx(path, Data=MESSY),
    "data.xls": write_xls,
    "really-text.xls": lambda path: CLEAN.to_csv(path, index=False, sep="\t"),
    "data.ods": lambda path: pd.DataFrame([fitted(row, 4) for row in MESSY]).to_excel(
        path, header=False, index=False, engine="odf"
    ),
    "data.zip": write_zip,
    "data.tsv.gz": lambda path: CLEAN.to_csv(path, index=False, sep="\t"),
    "data.parquet": lambda path: CLEAN.astype({"group": "category"}).to_parquet(path),
    "data.sav": write_labelled(pyreadstat.write_sav),
    "data.dta": write_labelled(pyreadstat.write_dta),
    "data.sas7bdat": lambda path: pyreadstat.write_sas7bdat(CLEAN, str(path)),
    "data.xpt": lambda path: pyreadstat.write_xport(CLEAN, str(path)),
}


def read(path, **options):
    return read_table(path, ReadOptions(**options), Progress())


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_clean_files_figures(tmp_path, name):
    WRITERS[name](tmp_path / name)
    results = run_audit(tmp_path / name, PLAN)
    assert csv_files(results) == csv_files(run_audit(CLEAN, PLAN))
    assert results.table.names == tuple(CLEAN)
    assert cells_of(results.table)["code"] == CLEAN.code.tolist()


@pytest.mark.parametrize(
    "name", [name for name in WRITERS if "text" not in name and "xpt" not in name]
)
def test_a_file_cut_short_is_refused(tmp_path, name):
    path = tmp_path / name
    WRITERS[name](path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(UserError, match="damaged or cut short"):
        read(path)


def test_pasted_cells_are_read_like_a_file():
    text = "".join("\t".join(map(str, row)) + "\r\n" for row in MESSY)
    assert cells_of(read(Pasted("pasted.tsv", text.encode())))["group"] == CLEAN.group.tolist()


def test_sas_labels_come_from_the_catalogue_beside_the_data(tmp_path, monkeypatch):
    """No library writes a catalogue, so the reader of one is replaced."""
    data = pd.DataFrame({"sex": [1.0, 2.0, 3.0], "n": [1.0, 2.0, 3.0]})
    pyreadstat.write_sas7bdat(
        data, str(tmp_path / "data.sas7bdat"), variable_format={"sex": "SEXF"}
    )
    (tmp_path / "formats.sas7bcat").touch()
    catalogue = pyreadstat.metadata_container()
    catalogue.value_labels = {"SEXF": {1.0: "Male", 2.0: "Female"}}
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda _: (None, catalogue))
    cells = cells_of(read(tmp_path / "data.sas7bdat"))
    assert cells == {"sex": ["Male", "Female", "3"], "n": ["1", "2", "3"]}


def test_several_tables_are_asked_about(tmp_path):
    write_xlsx(tmp_path / "years.xlsx", Old=ROWS[:5], New=ROWS)
    write_zip(tmp_path / "years.zip", old="a\tb\n1\t2\n", new=CLEAN.to_csv(index=False))
    for name, sheet in (("years.xlsx", "new"), ("years.zip", "export/new.tsv")):
        with pytest.raises(UserError, match=r"holds 2 tables. Choose .*[Oo]ld.*[Nn]ew"):
            read(tmp_path / name)
        assert read(tmp_path / name, sheet=sheet).row_count == 24
        with pytest.raises(UserError, match="nothing called “2031”"):
            read(tmp_path / name, sheet="2031")


def test_a_cell_merged_down_belongs_to_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "merged.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(1, 1, ["sex", "decision"])
        sheet.merge_range(2, 1, 4, 1, "Female")
        sheet.merge_range(5, 1, 6, 1, "Male")
        sheet.write_column(2, 2, ["yes", "no", "no", "yes", "no", "yes"])
    assert cells_of(read(tmp_path / "merged.xlsx"))["sex"] == ["Female"] * 3 + ["Male"] * 2 + [""]


def test_a_score_with_labelled_ends_stays_a_number(tmp_path):
    labels = {"score": {1: "Lowest", 10: "Highest", 99: "Refused"}}
    pyreadstat.write_sav(
        pd.DataFrame({"score": [*range(1, 11), 99], "n": 1}),
        str(tmp_path / "s.sav"),
        variable_value_labels=labels,
    )
    assert cells_of(read(tmp_path / "s.sav"))["score"] == [*map(str, range(1, 11)), "Refused"]


def test_a_zipped_workbook_and_a_web_page_are_named_for_what_they_are(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("data.xlsx", "")
        archive.writestr("README.txt", "a, b\nc, d\n")
    (tmp_path / "a.xls").write_text("<html><body><table><tr><td>a</td></tr></table>")
    for name, cause in (("a.zip", "Unpack it"), ("a.xls", "web page")):
        with pytest.raises(UserError, match=cause):
            read(tmp_path / name)


def test_a_workbooks_dates_truths_and_computed_numbers(tmp_path):
    rows = [
        ["day", "hired", "score", "key"],
        [datetime.date(2024, 4, 3), True, 0.1 + 0.2, 1234567890123456],
    ]
    write_xlsx(tmp_path / "typed.xlsx", Data=rows)
    expected = {
        "day": ["2024-04-03"],
        "hired": ["TRUE"],
        "score": ["0.3"],
        "key": ["1234567890123456"],
    }
    assert cells_of(read(tmp_path / "typed.xlsx")) == expected


def test_empty_typed_cells_are_empty(tmp_path):
    data = pd.DataFrame(
        {
            "group": [1.0, float("nan"), 1e15],
            "day": pd.to_datetime(["2024-04-03", None, None]),
            "n": 1,
        }
    )
    data.to_parquet(tmp_path / "data.parquet")
    cells = cells_of(read(tmp_path / "data.parquet"))
    assert (cells["group"], cells["day"]) == (["1", "", "1000000000000000"], ["2024-04-03", "", ""])


def test_a_password_is_named_as_the_cause(tmp_path):
    plain = io.BytesIO()
    write_xlsx(plain, Data=ROWS * 20)
    with (tmp_path / "locked.xlsx").open("wb") as file:
        OOXMLFile(plain).encrypt("secret", file)
    write_zip(tmp_path / "locked.zip")
    content = bytearray((tmp_path / "locked.zip").read_bytes())
    content[content.index(b"PK\x01\x02") + 8] |= 1
    (tmp_path / "locked.zip").write_bytes(content)
    for name in ("locked.xlsx", "locked.zip"):
        with pytest.raises(UserError, match="protected by a password"):
            read(tmp_path / name)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MOST_BYTES + 1)
    with pytest.raises(UserError, match="the limit is 8 GB"):
        read(tmp_path / "huge.csv")


def test_a_gzip_that_unpacks_past_the_limit_is_refused_from_its_start(tmp_path):
    block = gzip.compress(b"a,b\n" + (b"x" * 1000 + b",y\n") * 16_000)
    (tmp_path / "bomb.csv.gz").write_bytes(block * 1000)
    progress = Progress()
    with pytest.raises(UserError, match="unpacks to about"):
        read_table(tmp_path / "bomb.csv.gz", ReadOptions(), progress)
    assert progress.fraction < 0.02


def test_workbooks_past_the_limits_are_refused(tmp_path, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "stray.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write(0, 0, "a")
        sheet.write(1_000_000, 16_000, "stray")
    with pytest.raises(UserError, match="stray cell"):
        read(tmp_path / "stray.xlsx")
    write_xlsx(tmp_path / "large.xlsx", Data=ROWS * 50)
    monkeypatch.setattr(
        workbooks, "MOST_WORKBOOK_BYTES", 2 * (tmp_path / "large.xlsx").stat().st_size
    )
    with pytest.raises(UserError, match="unpacks to about"):
        read(tmp_path / "large.xlsx")


def test_too_many_columns_or_rows_are_refused(monkeypatch):
    with pytest.raises(UserError, match="5,000 columns"):
        read(Pasted("wide.csv", (",".join(map(str, range(5001))) + "\n").encode() * 3))
    monkeypatch.setattr(limits, "MOST_ROWS", 23)
    with pytest.raises(UserError, match="23 rows"):
        read(Pasted("long.csv", CLEAN.to_csv(index=False).encode()))


def test_nijs_spss_file_gives_the_same_audit_as_its_csv(public_data):
    plan = Plan(
        score=Scores("Supervision_Risk_Score_First", 7),
        positive_is="adverse",
        outcome=Labels("Recidivism_Within_3years", ("Yes",)),
        protected=tuple(map(Attribute, ("Race", "Gender", "Age_at_Release"))),
    )
    plan = replace(plan, training=Training(("logistic",), analyses=("shap",)))
    spss, text = (
        run_audit(public_data(f"nij_recidivism.{end}"), plan) for end in ("sav", "csv.gz")
    )
    assert csv_files(spss) == csv_files(text)
    assert spss.left_out == text.left_out
