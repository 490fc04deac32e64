"""Headers, footers and dates, and random tables in random dialects."""

import csv
import datetime
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairgui.core.errors import UserError
from fairgui.data.dates import date_text
from tests.helpers import cells_of, table_of

BODY = "".join(f"{n},{'FM'[n % 2]},{30 + n},{50 + n}\n" for n in range(1, 9))


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (",,Score,\nid,sex,first,second\n", ("id", "sex", "first", "second")),
        (
            ",Person,Start,End\nid,sex,score,score\n",
            ("id", "Person sex", "Start score", "End score"),
        ),
        ("id,sex,Score,\n,,first,second\n", ("id", "sex", "Score first", "Score second")),
        ("id,sex,Score,\n,,2023,2024\n", ("id", "sex", "Score 2023", "Score 2024")),
        ("id,sex,age,pay\n-,-,years,USD\n", ("id", "sex", "age", "pay")),
        (
            "Report,,,\n,,,\nid,sex,Score,\n,,first,second\n",
            ("id", "sex", "Score first", "Score second"),
        ),
        ("Year:,2024,,\nid,sex,a,b\n", ("id", "sex", "a", "b")),
        ("Report:,Hiring,Year:,2024\nid,sex,a,b\n", ("id", "sex", "a", "b")),
        ("Report,Hiring,Office,North\n,,,\nid,sex,a,b\n", ("id", "sex", "a", "b")),
        ("id,sex,2023,2024\n", ("id", "sex", "2023", "2024")),
    ],
)
def test_headers_of_one_or_two_rows(header, names):
    table = table_of(header + BODY)
    assert (table.names, table.row_count) == (names, 8)


def test_a_first_row_with_a_word_among_numbers_is_still_a_person():
    assert table_of("id,sex,a,b\nx,F,unknown,unknown\n" + BODY).row_count == 9
    assert table_of("id,sex,a,b\n-,Non-binary,unknown,unknown\n" + BODY).row_count == 9


@pytest.mark.parametrize("label", ["Average", "Total", "Sum 2023"])
def test_a_value_that_only_sounds_like_a_total_is_kept(label):
    rows = f"{label},1,30,\nGood,2,41,\n{label},2,,\nPoor,1,52,\n" * 3
    assert table_of("rating,sex,age,comment\n" + rows).row_count == 12


def test_a_spreadsheets_own_subtotals_and_odd_footers_are_skipped():
    people = "Sales,F,1\nSales,M,0\n" * 3
    text = (
        f"team,sex,hired\n{people}Sales Total,,3\n{people}All,,6 hired\nSee "
        "notes,,\nConfidential,,\n"
    )
    assert table_of(text).row_count == 12


def test_ditto_marks_do_not_merge_two_rows():
    with pytest.raises(UserError, match="quotation mark in row 3"):
        table_of('id,sex,note\n1,F,ok\n2,M,"\n3,F,"\n4,M,ok\n5,M,ok\n')


@pytest.mark.parametrize(
    "text", ['x,y\n1.234 €,"12,50"\n950 €,"3,5"\n', "x;version\n1.234;3.10\n950;3.10\n"]
)
def test_european_thousands_are_never_taken_for_fractions(text):
    with pytest.raises(UserError, match="could be thousands"):
        _ = table_of(text)["x"].numbers


def test_a_spreadsheets_count_of_days_is_a_date_under_a_dates_name():
    table = table_of("start date,pay\n45363,45363\n45364,45364\n")
    assert (date_text(table["start date"].dates[0]), table["pay"].kind) == ("2024-03-12", "number")


def test_every_guess_about_the_layout_can_be_overruled():
    text = ",,Score,\nid,sex,first,second\n" + BODY + "Total,,276,436\n"
    assert table_of(text, header_row=1, header_height=2).names[2:] == (
        "Score first",
        "Score second",
    )
    assert table_of(text, footer_rows=0).row_count == 9
    assert table_of(text, footer_rows=3).row_count == 6


def test_empty_columns_go_and_unnamed_ones_with_values_stay():
    table = table_of(",id,,,sex,\n,1,,x,F,\n,2,,y,M,\n,3,,x,M,\n")
    assert table.names == ("id", "Column 4", "sex")


def test_subtotals_and_an_unlabelled_row_of_sums_are_skipped():
    people = "North,F,Yes,1\nNorth,M,No,2\n" * 3
    table = table_of(f"office,sex,hired,pay\n{people}Subtotal North,,,9\n{people},,,18\n")
    assert (table.row_count, table.skipped) == (12, {"Total or note": 2})


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d %H:%M",
        "%Y-%m-%dT%H:%M:%SZ",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d-%b-%y",
        "%d%b%Y",
        "%B %d, %Y",
        "%A, %d %B %Y",
        "%Y%m%d",
    ],
)
def test_usual_spellings_of_dates(spelling):
    days = [datetime.date(2024, 4, 3), datetime.date(1999, 12, 31), datetime.date(2024, 2, 29)]
    column = table_of("n;date\n" + "".join(f"1;{day:{spelling}}\n" for day in days))["date"]
    assert column.kind == "date"
    assert list(map(date_text, column.per_row(column.dates))) == list(map(str, days))


def test_an_ambiguous_date_is_asked_about():
    text = "n,day\n1,03/04/2024\n2,05/05/2024\n"
    with pytest.raises(UserError, match="“day”, “03/04/2024” could be day first or month first"):
        _ = table_of(text)["day"].dates
    assert date_text(table_of(text, date_order="dmy")["day"].dates[0]) == "2024-04-03"
    assert date_text(table_of(text, date_order="mdy")["day"].dates[0]) == "2024-03-04"
    with pytest.raises(UserError, match="mixes"):
        _ = table_of(text + "3,25/04/2024\n4,04/25/2024\n")["day"].dates


def test_a_quoted_1_234_is_asked_about_but_a_plain_fraction_is_not():
    with pytest.raises(UserError, match="“1,234” could be"):
        _ = table_of('n,x\n1,"1,234"\n2,5\n')["x"].numbers
    assert table_of("n,x\n1,1.234\n2,5\n")["x"].numbers.tolist() == [1.234, 5]


LABELS = st.sampled_from(
    [
        "Yes",
        "No",
        "Müller",
        "O'Neil",
        "a, b",
        "c; d",
        'say "hi"',
        "NA",
        "None",
        "007",
        "x|y",
        "two\nlines",
        "",
    ]
)
PEOPLE = st.lists(
    st.tuples(
        LABELS,
        st.integers(-(10**8), 10**9),
        st.sampled_from("FM"),
        st.dates(datetime.date(1950, 1, 1), datetime.date(2035, 1, 1)),
    ),
    min_size=3,
    max_size=25,
)
DIALECTS = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;\t|"),
        "lineterminator": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }
)
EXTRAS = st.sets(
    st.sampled_from(
        ["title", "sep", "gaps", "total", "note", "margin", "padded", "grouped", "comma", "euro"]
    )
)


@settings(max_examples=300)
@given(
    PEOPLE,
    DIALECTS,
    EXTRAS,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %b %Y"]),
)
def test_random_tables_in_random_dialects_read_back_equal(people, dialect, extras, encoding, dates):
    def amount(cents):
        text = f"{cents / 100:{',' if 'grouped' in extras else ''}.2f}"
        text = text.translate(str.maketrans(",.", ".,")) if "comma" in extras else text
        return f"{text} €" if "euro" in extras else text

    rows = [["label", "amount", "sex", "day"]]
    for label, cents, sex, day in people:
        rows += [[label, amount(cents), sex, f"{day:{dates}}"], *([[]] * ("gaps" in extras))]
    rows = [["Quarterly report"], []] * ("title" in extras) + rows
    rows += [["Total", amount(12345)]] * ("total" in extras) + [["Source: our books"]] * (
        "note" in extras
    )
    if extras & {"padded", "margin"}:
        rows = [[""] * ("margin" in extras) + row + [""] * (4 - len(row)) for row in rows]
    text = io.StringIO(newline="")
    text.write(f"sep={dialect['delimiter']}{dialect['lineterminator']}" * ("sep" in extras))
    if dialect["lineterminator"] == "\r":
        # Python's writer would leave a line feed unquoted, which breaks the row.
        dialect = dialect | {"quoting": csv.QUOTE_ALL}
    csv.writer(text, **dialect).writerows(rows)

    table = table_of(text.getvalue().encode(encoding))
    cells, day, money = cells_of(table), table["day"], table["amount"]
    assert table.names == ("label", "amount", "sex", "day")
    read = zip(
        cells["label"],
        money.per_row(money.numbers),
        cells["sex"],
        day.per_row(day.dates),
        strict=True,
    )
    assert [(a, round(100 * b), c, date_text(d)) for a, b, c, d in read] == [
        (*p[:3], str(p[3])) for p in people
    ]
