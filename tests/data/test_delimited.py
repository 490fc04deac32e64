"""CSV files as people really save them give the same table, or a message that names the cause."""

import gzip
import hashlib

import pytest

from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.options import ReadOptions
from fairgui.data.reading import read_table
from tests.helpers import cells_of, table_of

HEADER = "id,group,score,decision\n"
ROWS = "".join(
    f"{number},{group},0.{number}5,{decision}\n"
    for number, (group, decision) in enumerate(
        [("Mujer", "Sí"), ("Hombre", "No"), ("Mujer", "No")] * 3
    )
)
CLEAN = HEADER + ROWS

SAME_TABLE = {
    "gzipped": gzip.compress(CLEAN.encode()),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "title": "Loan decisions\nPrinted: 2024-03-01\n\n" + CLEAN,
    "padded title": "Loan decisions,,,\nYear:,2024,,\n,,,\n" + CLEAN,
    "empty rows": HEADER + "\n" + ROWS.replace("No\n", "No\n,,,\n  \n") + "\n\n",
    "total": CLEAN + "Total,,4.05,\n",
    "notes": CLEAN + "\nTotal,9\nSource: the loan book\n* Provisional figures,,,\n",
    "spaces round headings": " id , group,score ,decision\n" + ROWS,
    "header repeated": HEADER + ROWS.replace("4,Hombre", HEADER + "4,Hombre"),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_the_same_table_however_it_was_saved(form):
    assert cells_of(table_of(SAME_TABLE[form])) == cells_of(table_of(CLEAN))


def test_skipped_rows_are_counted():
    table = table_of(CLEAN + "\nTotal,,4.05,\n")
    assert table.row_count == 9
    assert table.skipped == {"Empty row": 1, "Total or note": 1}


def test_a_last_row_that_only_looks_like_a_total_is_kept():
    assert table_of("firm,decision\nAcme,Yes\nAcme,No\nTotal,Yes\n").row_count == 3


def test_empty_and_repeated_headings_get_names():
    assert table_of(",a,a\n1,2,3\n4,5,6\n").names == ("Column 1", "a", "a (2)")


def test_a_cell_may_hold_a_line_break():
    table = table_of('id,note,decision\n1,"one,\ntwo",Yes\n2,three,No\n')
    assert cells_of(table)["note"] == ["one,\ntwo", "three"]


@pytest.mark.parametrize(
    ("cells", "separator", "numbers"),
    [
        (["0,5", "1.234,5"], ";", [0.5, 1234.5]),
        (['"1,234.5"', '"$2,000"'], ",", [1234.5, 2000]),
        (["12,5 %", "1 234,50 €"], ";", [0.125, 1234.5]),
        (["(5)", "−1e3"], ",", [-5, -1000]),
    ],
)
def test_numbers_as_people_write_them(cells, separator, numbers):
    column = table_of(f"id{separator}x\n" + "".join(f"1{separator}{cell}\n" for cell in cells))["x"]
    assert column.per_row(column.numbers).tolist() == numbers


def test_an_ambiguous_number_is_asked_about():
    text = "id;x\n1;1,234\n2;5,678\n"
    with pytest.raises(UserError, match="“x”, “1,234” could be"):
        _ = table_of(text)["x"].numbers
    assert table_of(text, decimal=",")["x"].numbers.tolist() == [1.234, 5.678]
    assert table_of(text, decimal=".")["x"].numbers.tolist() == [1234, 5678]


def test_a_short_row_is_asked_about_and_keeps_its_place():
    text = CLEAN.replace("4,Hombre,0.45,No", "4,Hombre,0.45")
    with pytest.raises(UserError, match=r"Row 6 .* 3 cells"):
        table_of(text)
    cells = cells_of(table_of(text, short_rows_are_empty=True))
    assert cells["id"] == list("012345678")
    assert cells["decision"][4] == ""


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        (HEADER, "no rows"),
        (CLEAN.replace("4,Hombre", "4,Hombre, Jr"), "Row 6 .* 5 cells"),
        (CLEAN.replace("4,Hombre", "4\n4,Hombre"), "Row 6 .* 1 cell"),
        (CLEAN.replace("0.45,No", '0.45,"No'), "quotation mark in row 6"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-20], "damaged or cut short"),
        (bytes(range(256)) * 4, "not a"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(content, cause):
    with pytest.raises(UserError, match=cause):
        table_of(content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["é", "€5", "D’Arcy", "½", "–"])
def test_one_unusual_character_is_enough_to_find_the_encoding(word, encoding):
    table = table_of(f"{HEADER}1,{word},0.5,No\n".encode(encoding))
    assert cells_of(table)["group"] == [word]


def test_another_encoding_can_be_named():
    text = "группа,решение\nженщины,да\nмужчины,нет\nженщины,нет\n"
    assert table_of(text.encode("cp1251"), encoding="cp1251").names == ("группа", "решение")


def test_a_large_file_is_read_whole_and_left_as_it_was(tmp_path):
    path = tmp_path / "large.csv"
    content = (HEADER + ROWS * 60_000 + "Total,,1,\n").encode()
    path.write_bytes(content)
    table = read_table(path, ReadOptions(), Progress(), only=["GROUP"])
    assert list(table.columns) == ["group"]
    assert table["group"].levels.counts.tolist() == [180_000, 360_000]
    assert table.sha256 == hashlib.sha256(content).hexdigest()
    assert path.read_bytes() == content
