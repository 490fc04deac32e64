"""`fairgui audit`, from options to files."""

import os
import shlex
import subprocess
import sys

import pandas as pd
import pytest

from fairgui.cli.command import main
from tests.helpers import cases, confusions, pdf_text

RECORDED = "--protected group --decision decision --positive yes --positive-is favorable"
WITH_OUTCOME = f"{RECORDED} --outcome outcome --outcome-positive yes"


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "data.csv"
    confusions({"G": (20, 2, 8, 10), "R": (22, 10, 10, 38)}).to_csv(path, index=False)
    return path


def audit(data, options, out=None):
    out = out or data.parent / "out"
    return main([str(data), "--out", str(out), *shlex.split(options)])


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_it_writes_the_tables_with_their_fixed_columns(data, capsys):
    assert audit(data, WITH_OUTCOME) == 0
    output = capsys.readouterr()
    assert "30.0% of the “G” group (12 of 40)" in output.out
    assert "Reading" in output.err
    out = data.parent / "out"
    assert [
        " ".join(pd.read_csv(out / f"{name}.csv")) for name in ("rates", "gaps", "performance")
    ] == [
        "system attribute group metric numerator denominator value low high",
        "system attribute group reference metric difference difference_low difference_high ratio "
        "ratio_low ratio_high p p_adjusted beyond_tolerance state",
        "system accuracy precision recall f1 auc",
    ]
    gap = pd.read_csv(out / "gaps.csv").set_index("metric").loc["favourable_rate"]
    assert (gap.system, gap.ratio, gap.beyond_tolerance, gap.state) == (
        "decision",
        0.5,
        "yes",
        "disparity",
    )


def test_a_saved_plan_repeats_the_audit_and_options_override_it(tmp_path):
    data, first, second = (tmp_path / name for name in ("cases.csv", "first", "second"))
    cases(300).to_csv(data, index=False)
    options = (
        "--train logistic,xgboost --protected sex --protected AGE --outcome outcome "
        "--outcome-positive yes --positive-is adverse --exclude region --seed 7 "
        "--analyses ablation,shap"
    )
    assert audit(data, options, first) == 0
    assert audit(data, f"--plan {first}/plan.json", second) == 0
    tables = [
        {n: c for n, c in files_in(f).items() if n not in ("report.pdf", "audit.fairgui")}
        for f in (first, second)
    ]
    assert tables[0] == tables[1]
    assert {"ablation.csv", "importance.csv"} < set(tables[0])
    assert (
        audit(data, f"--plan {first}/plan.json --reference sex=female --train logistic", second)
        == 0
    )
    gaps = pd.read_csv(second / "gaps.csv")
    assert set(gaps.system) == {"logistic"}
    assert set(gaps.attribute) == {"sex", "age", "sex × age"}
    assert set(gaps[gaps.attribute == "sex"].reference) == {"Female"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--protected group --decision decision --positive yes", "--positive-is"),
        (RECORDED.replace("--protected group", "--protected groop"), "Did you mean “group”"),
        (RECORDED.replace("--protected group", ""), "no protected attribute"),
        (RECORDED.replace("--positive yes", ""), "go together"),
        ("--protected group --positive-is adverse", "nothing to audit"),
        (f"{RECORDED} --reference group=Z", "“G” and “R”"),
        (f"{RECORDED} --reference group", "COL=VALUE"),
        (f"{RECORDED} --train logistic", "needs true outcomes"),
        (f"{WITH_OUTCOME} --train magic", "no model “magic”"),
        (f"{WITH_OUTCOME} --train logistic --test-size 30", "test_size"),
        (f"{WITH_OUTCOME} --train logistic --exclude group", "nothing to learn from"),
        (f"{WITH_OUTCOME} --analyses shapp", "“shapp”"),
        (f"{RECORDED} --encoding klingon", "klingon"),
        ("--plan nowhere.json", "cannot be read as a plan"),
    ],
)
def test_bad_input_gets_a_message_and_leaves_earlier_files(data, capsys, options, cause):
    assert audit(data, RECORDED) == 0
    before = files_in(data.parent / "out")
    assert audit(data, options) == 2
    assert cause in capsys.readouterr().err
    assert files_in(data.parent / "out") == before


def test_counts_a_join_and_filters_from_options(tmp_path, capsys):
    (tmp_path / "counts.csv").write_text(
        "office;year;decision;n\n1;2024;yes;12\n1;2024;no;28\n2;2024;yes;48\n2;2024;no;32\n"
        "2;2023;no;99\n3;2024;no;7\n"
    )
    (tmp_path / "offices.csv").write_text("code,group\n1,G\n2,R\n3,X\n")
    options = f"{RECORDED} --count n --join {tmp_path}/offices.csv --join-key office=code"
    assert audit(tmp_path / "counts.csv", f"{options} --keep year=2024.. --drop group=X") == 0
    assert "30.0% of the “G” group (12 of 40)" in capsys.readouterr().out
    assert '"file": "offices.csv"' in (tmp_path / "out" / "plan.json").read_text()


def test_a_missing_file_and_an_unwritable_folder_get_messages(data, capsys):
    assert audit(data.with_name("absent.csv"), RECORDED) == 2
    assert "There is no file" in capsys.readouterr().err
    assert audit(data, RECORDED, out=data / "under a file") == 2
    assert "Could not write" in capsys.readouterr().err


def test_an_earlier_audits_table_goes_but_the_users_own_file_stays(data):
    out = data.parent / "out"
    assert audit(data, WITH_OUTCOME) == 0
    (out / "ablation.csv").write_text("my own notes")
    assert audit(data, RECORDED) == 0
    assert not (out / "performance.csv").exists()
    assert (out / "ablation.csv").read_text() == "my own notes"


def test_compas_needs_no_display_and_no_model_library(public_data, tmp_path):
    options = (
        f"audit {public_data('compas_7214.csv.gz')} --out {tmp_path} --protected race "
        "--protected sex --score decile_score --cutoff 5 --positive-is adverse "
        "--outcome two_year_recid --outcome-positive 1 --reference race=Caucasian"
    )
    script = (
        "import sys; from fairgui.launch import main; assert main() == 0; "
        "assert not {'PySide6', 'sklearn', 'xgboost'} & set(sys.modules)"
    )
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    subprocess.run(
        [sys.executable, "-c", script, *shlex.split(options)], check=True, env=environment
    )
    text = pdf_text((tmp_path / "report.pdf").read_bytes())
    assert "44.8% of the African-American group (805 of 1,795)" in text
    assert "23.5% of the Caucasian group (349 of 1,488)" in text
