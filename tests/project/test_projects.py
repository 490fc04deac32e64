"""Saving, opening, verifying and repeating."""

import io
import json
import os
import random
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from msgspec.structs import replace

from fairgui.audit.mitigation_plan import Mitigation
from fairgui.audit.report_plan import ReportOptions, ViewChoice
from fairgui.cli import verify
from fairgui.cli.command import main
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.options import (
    Attribute,
    ColumnKind,
    Filter,
    Join,
    Preparation,
    ReadOptions,
    Scores,
)
from fairgui.data.source import Pasted
from fairgui.export.pdf import pdf_bytes
from fairgui.export.spreadsheet import view_text
from fairgui.export.tables import csv_files
from fairgui.mitigation.trial import Alternative
from fairgui.project.arrays import parquet_bytes
from fairgui.project.documents import document_json
from fairgui.project.opening import DataNotFound, Project
from fairgui.project.saving import Keeping, save_project
from fairgui.views.catalogue import VIEWS, show
from tests.helpers import (
    applications,
    cases,
    decision_plan,
    finished_audit,
    pdf_pages,
    pdf_text,
    report_of,
    report_pdf,
    selections,
    text_of,
    training_plan,
)

VERSION_1 = Path(__file__).with_name("version_1.fairgui")


def saved(audit, path, **keeping):
    save_project(*audit, path, Keeping(**keeping), Progress())
    return Project.read(path)


@pytest.fixture
def no_training(monkeypatch):
    def refuse(*_, **__):
        raise AssertionError("A model was fitted")

    for name in (
        "models.training.Rows",
        "mitigation.adversary.Rows",
        "mitigation.fair_trees._grow",
    ):
        monkeypatch.setattr(f"fairgui.{name}", refuse)


def assert_same(before, after):
    assert csv_files(after) == csv_files(before)
    assert document_json(report_of(after)) == document_json(report_of(before))
    for system in before.systems:
        for kind in (kind for kind in VIEWS if kind.step == "Explain"):
            choice = ViewChoice(kind.key, system.key, ("income",))
            old, new = (show(each, choice, Progress()).view for each in (before, after))
            assert view_text(new) == view_text(old)


@pytest.mark.parametrize("fixture", ["trained_audit", "searched_audit", "probed_audit"])
def test_every_system_and_analysis_comes_back_the_same_with_no_training(fixture, request, tmp_path):
    audit = request.getfixturevalue(fixture)
    project = saved(audit, tmp_path / "a.fairgui")
    request.getfixturevalue("no_training")
    reopened = project.resume(Progress())
    assert_same(audit[1], reopened[1])
    assert project.manifest.is_complete
    again = saved(reopened, tmp_path / "b.fairgui")
    assert again.member("predictions.parquet") == project.member("predictions.parquet")


def test_cross_fitted_and_resampled_models_and_a_recorded_scores_alternative(tmp_path):
    cases(400).assign(risk=lambda d: d.age % 10).to_csv(data := tmp_path / "d.csv", index=False)
    plan = replace(
        training_plan(("svm", "tree"), cross_fit=True, folds=2, resampling="by_model"),
        score=Scores("risk", 5),
        mitigation=Mitigation(
            chosen=(
                Alternative("risk", "thresholds", "common", 7),
                Alternative("tree", "balance"),
                Alternative("tree", "reweigh", "", 1, without=("sex",)),
            )
        ),
    )
    audit = finished_audit(data, plan)
    project = saved(audit, tmp_path / "a.fairgui")
    assert_same(audit[1], project.resume(Progress())[1])


def test_without_its_data_a_project_still_gives_its_report(probed_audit, tmp_path):
    report, _ = saved(probed_audit, tmp_path / "a.fairgui").documents()
    expected = pdf_pages(pdf_bytes(report_of(probed_audit[1]), Progress()))
    assert pdf_pages(pdf_bytes(report, Progress()))[1:] == expected[1:]


def test_by_default_it_holds_json_and_parquet_and_no_rows(trained_audit, tmp_path):
    saved(trained_audit, path := tmp_path / "a.fairgui")
    incomes = cases().income.dropna().to_numpy(np.float32)
    with zipfile.ZipFile(path) as archive:
        assert {Path(name).suffix for name in archive.namelist()} == {".json", ".parquet"}
        assert b"fairgui." not in archive.read("fitted.json")
        assert b"centres" not in archive.read("fitted.json")
        for name in (name for name in archive.namelist() if "float" in name):
            numbers = pq.read_table(io.BytesIO(archive.read(name)))["value"].to_numpy()
            assert np.isin(incomes, numbers.astype(np.float32)).mean() < 0.5
    assert Project.read(path).fitted().models["logistic"].analyses.shap is None


@pytest.fixture
def small(tmp_path):
    selections({"A": (60, 100), "B": (30, 90)}).to_csv(data := tmp_path / "d.csv", index=False)
    return data, finished_audit(data, decision_plan())


def test_a_moved_file_is_found_and_a_changed_one_is_never_used(small, tmp_path):
    data, audit = small
    project = saved(audit, tmp_path / "a.fairgui")
    (tmp_path / "elsewhere").mkdir()
    moved = data.rename(tmp_path / "elsewhere" / "renamed.csv")
    with pytest.raises(DataNotFound, match="is not where it was"):
        project.resume(Progress())
    assert project.resume(Progress(), [moved])[1].table.sha256 == audit[1].table.sha256
    data.write_text(moved.read_text().replace("yes", "no", 1))
    with pytest.raises(DataNotFound, match="has changed since"):
        project.resume(Progress(), [data])
    with pytest.raises(UserError, match="cannot be embedded"):
        saved(audit, project.path, embeds_data=True)
    assert Project.read(project.path).manifest == project.manifest


def test_embedded_data_and_a_joined_file_travel_with_the_project(tmp_path):
    (home := tmp_path / "home").mkdir()
    rows = selections({"A": (60, 100), "B": (30, 90)}).assign(key=range(190))
    rows[["key", "decision"]].to_csv(home / "d.csv", index=False)
    rows[["key", "group"]].to_csv(home / "g.csv", index=False)
    plan = decision_plan(preparation=Preparation(join=Join("g.csv", "key", "key")))
    audit = finished_audit(home / "d.csv", plan)
    project = saved(audit, tmp_path / "a.fairgui", embeds_data=True)
    shutil.rmtree(home)
    assert csv_files(project.resume(Progress())[1]) == csv_files(audit[1])


def test_pasted_cells_are_always_kept(tmp_path):
    text = selections({"A": (6, 10), "B": (3, 9)}).to_csv(index=False).encode()
    audit = finished_audit(Pasted("pasted.tsv", text), decision_plan())
    assert saved(audit, tmp_path / "a.fairgui").resume(Progress())[1].table.data.content == text


def rewritten(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path, "w") as archive:
        for each, content in members.items():
            archive.writestr(each, content)


def test_a_damaged_project_gets_a_message_or_is_unharmed_and_is_left_untouched(small, tmp_path):
    path, rng, refused = tmp_path / "a.fairgui", random.Random(0), 0
    whole = saved(small[1], path).path.read_bytes()
    for at in rng.sample(range(len(whole)), 80):
        broken = whole[:at] + (bytes([whole[at] ^ 255]) + whole[at + 1 :]) * (at % 4 > 0)
        path.write_bytes(broken)
        try:
            project = Project.read(path)
            assert project.documents()[0].title == "Fairness audit"
            assert csv_files(project.resume(Progress())[1]) == csv_files(small[1][1])
        except UserError:
            refused += 1
        assert path.read_bytes() == broken
    assert refused > 40


def test_a_project_from_a_newer_version_says_so(small, tmp_path):
    path = saved(small[1], tmp_path / "a.fairgui").path
    rewritten(path, "project.json", lambda text: text.replace(b'version": 1', b'version": 99', 1))
    with pytest.raises(UserError, match="newer version of FairGUI"):
        Project.read(path)


def test_format_version_1_opens_whole(no_training):
    project = Project.read(VERSION_1)
    results = project.resume(Progress())[1]
    assert project.manifest.format_version == 1
    assert [system.origin for system in results.systems].count("model") == 5
    assert len(results.alternatives) == 2 and results.frontier.points and results.history
    assert all(model.shap and model.ablation for _, model in results.models)
    stored = json.loads(project.member("tables.json"))["performance.csv"]["rows"]
    for system, row in zip(results.systems, stored, strict=False):
        assert [system.key, *system.performance.values()] == pytest.approx(row)
    for system, model in results.models:
        rescored = model.trained.predictor.scores(model.trained.design.final.x_test)
        assert rescored == pytest.approx(model.trained.test_scores, abs=1e-6), system.key
    for document in (report_of(results), project.documents()[0]):
        text = pdf_text(pdf_bytes(document, Progress()))
        assert "Review the score" in text and "The gap needs action" in text


def test_verify_passes_a_true_project_and_names_what_was_altered(tmp_path, capsys):
    cases().to_csv(data := tmp_path / "d.csv", index=False)
    plan = replace(training_plan(("logistic", "xgboost")), mitigation=Mitigation(("reweigh",)))
    path = saved(finished_audit(data, plan), tmp_path / "a.fairgui").path
    assert verify.main([str(path)]) == 0
    assert "figures match" in capsys.readouterr().out

    def nudge(content):
        tables = json.loads(content)
        tables["rates.csv"]["rows"][0][6] += 3e-6
        tables["rates.csv"]["rows"][1][4] += 1
        return json.dumps(tables)

    rewritten(path, "tables.json", nudge)
    rewritten(path, "report.json", lambda text: text.replace(b"is worse off", b"is better off", 1))

    def add_a_person(content):
        manifest = json.loads(content)
        manifest["counts"]["groups"][0]["people"][0] += 1
        return json.dumps(manifest)

    def reverse_the_scores(content):
        table = pq.read_table(io.BytesIO(content))
        return parquet_bytes(table.set_column(3, "score", [table["score"].to_numpy()[::-1]]))

    rewritten(path, "project.json", add_a_person)
    rewritten(path, "predictions.parquet", reverse_the_scores)
    moved = data.rename(tmp_path / "moved.csv")
    assert verify.main([str(path)]) == 2
    assert verify.main([str(path), "--data", str(moved)]) == 1
    said = capsys.readouterr().out
    assert "in 6 places" in said and "Female, adverse_rate, numerator" in said and "better" in said


def test_verify_names_the_work_that_was_unfinished(tmp_path, capsys):
    cases().to_csv(data := tmp_path / "d.csv", index=False)
    audit, results = finished_audit(data, training_plan(("logistic",)))
    plan = replace(
        results.plan, training=replace(results.plan.training, models=("logistic", "tree"))
    )
    path = saved((audit, audit.results(plan, Progress())), tmp_path / "a.fairgui").path
    assert verify.main([str(path)]) == 0
    assert "before the end of training Decision tree" in capsys.readouterr().out


def test_next_quarters_file_is_compared_under_its_new_column_names(tmp_path):
    first, second = applications(), applications(seed=4)
    second.loc[second.sex == "Female", "decision"] = "yes"
    first.to_csv(tmp_path / "q1.csv", index=False)
    second.rename(columns={"sex": "gender"}).to_csv(tmp_path / "q2.csv", index=False)
    options = "--decision decision --positive yes --positive-is favourable --protected sex"
    one, two = tmp_path / "one", tmp_path / "two"
    assert (
        main([str(tmp_path / "q1.csv"), "--out", str(one), *options.split(), "--protected", "pay"])
        == 0
    )
    earlier = str(one / "audit.fairgui")
    repeat = [str(tmp_path / "q2.csv"), "--out", str(two), "--plan", earlier, "--compare", earlier]
    assert main(repeat) == 2
    assert main([*repeat, "--rename", "gender=sex"]) == 0
    old, new = (Project.read(out / "audit.fairgui").resume(Progress())[1] for out in (one, two))
    assert new.grouping("pay").groups == old.grouping("pay").groups
    gaps = [(d.decision == "yes").groupby(d.sex).mean().diff()["Male"] for d in (first, second)]
    assert f"went from −{100 * gaps[0]:.1f} to +{-100 * gaps[1]:.1f} points" in text_of(
        new, "summary"
    )
    assert "“gender” as “sex”" in pdf_text((two / "report.pdf").read_bytes())


def test_the_command_does_not_replace_a_project_that_someone_has_written_in(small, tmp_path):
    data, _ = small
    plan = decision_plan(report=ReportOptions(conclusion="A week's work."))
    path = saved(finished_audit(data, plan), tmp_path / "audit.fairgui").path
    options = "--decision decision --positive yes --positive-is favourable --protected group"
    assert main([str(data), "--out", str(tmp_path), *options.split()]) == 2
    assert (
        main([str(data), "--out", str(tmp_path), "--plan", str(path), "--reference", "group=B"])
        == 0
    )
    manifest = Project.read(path).manifest
    assert manifest.plan.report.conclusion == "A week's work."
    assert [(each.what, each.after) for each in manifest.history] == [("Reference for group", "B")]


def test_the_command_loses_no_earlier_audit_and_no_embedded_data(small, tmp_path, capsys):
    data, audit = small
    path = saved(audit, tmp_path / "audit.fairgui", embeds_data=True).path
    before = path.read_bytes()
    run = [str(data), "--out", str(tmp_path), "--plan", str(path)]
    assert main(run) == 2 and "holds a copy of “d.csv”" in capsys.readouterr().err
    assert main([*run, "--embed-data", "--compare", str(path)]) == 2
    assert path.read_bytes() == before
    assert main([*run, "--embed-data", "--formats", "docx"]) == 0
    assert main([*run, "--embed-data", "--withhold-under", "10"]) == 2
    assert "“report.docx” from before" in capsys.readouterr().err


def test_comparing_does_not_assume_the_earlier_files_totals(small, tmp_path, capsys):
    data, _ = small
    plan = decision_plan(reading=ReadOptions(footer_rows=1))
    path = str(saved(finished_audit(data, plan), tmp_path / "a.fairgui").path)
    run = [str(data), "--out", str(tmp_path / "new"), "--plan", path, "--compare", path]
    assert main(run) == 2 and "--footer-rows" in capsys.readouterr().err
    assert main([*run, "--footer-rows", "0"]) == 0
    assert "190" in capsys.readouterr().out


def test_a_value_in_the_record_of_changes_is_hidden_once_its_column_is_an_identifier():
    rows = applications(1000)
    value = str(rows.pay[3])
    steps = Preparation(filters=(Filter("pay", drop=(value,)),))
    marked = replace(steps, kinds=(ColumnKind("pay", "identifier"),))
    audit, first = finished_audit(rows, plan := decision_plan(protected=(Attribute("sex"),)))
    second = audit.results(replace(plan, preparation=steps), Progress()).following(first)
    third = audit.results(replace(plan, preparation=marked), Progress()).following(second)
    assert value in pdf_text(report_pdf(second, Progress()))
    assert value not in pdf_text(report_pdf(third, Progress()))


def test_a_large_files_project_verifies_though_only_some_columns_were_read(tmp_path, monkeypatch):
    monkeypatch.setattr("fairgui.cli.command._LARGE_FILE", 0)
    applications(500).to_csv(data := tmp_path / "d.csv", index=False)
    options = "--decision decision --positive yes --positive-is favourable --protected sex"
    assert main([str(data), "--out", str(tmp_path), *options.split()]) == 0
    assert verify.main([str(project := tmp_path / "audit.fairgui")]) == 0
    assert set(Project.read(project).manifest.columns_read) == {"decision", "sex"}
    two_ranges = "--keep pay=..30000 --keep pay=40000.."
    assert main([str(data), "--out", str(tmp_path), *options.split(), *two_ranges.split()]) == 2


SAVER = """
import sys
from pathlib import Path
from fairgui.core.jobs import Progress
from fairgui.export.formats import FORMATS
from fairgui.project.folder import save_everything
from fairgui.project.opening import Project
from fairgui.project.saving import Keeping, save_project

path = Path(sys.argv[1])
audit, results = Project.read(path).resume(Progress())
save_everything(audit, results, path.parent, FORMATS, Keeping(), Progress())
"""
# One warm process forks a victim for each moment. A slow disk makes most of them fall mid-write.
KILLER = f"""{SAVER}
import os, random, signal, time, zipfile
from pypdf import PdfReader
from fairgui.core.files import write_files

made = {{each.name: each.read_bytes() for each in path.parent.iterdir() if each.stem == "report"}}
os.fsync = lambda _: time.sleep(0.004)
rng = random.Random(0)
for _ in range(50):
    if not (victim := os.fork()):
        while True:
            write_files(path.parent, made, protect=[])
            save_project(audit, results, path, Keeping(embeds_data=rng.random() < 0.5), Progress())
    time.sleep(rng.uniform(0, 0.12))
    os.kill(victim, signal.SIGKILL)
    os.waitpid(victim, 0)
    assert zipfile.ZipFile(path).testzip() is None and Project.read(path).documents()
    assert all((path.parent / name).read_bytes() == content for name, content in made.items())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="It forks")
def test_being_killed_at_fifty_moments_loses_nothing(small, tmp_path):
    (out := tmp_path / "out").mkdir()
    path = saved(small[1], out / "audit.fairgui").path
    subprocess.run([sys.executable, "-c", KILLER, path], check=True, timeout=200)
    abandoned = list(out.glob(".fairgui-*"))
    assert len(abandoned) > 5
    for stale in (each for folder in abandoned for each in (*folder.iterdir(), folder)):
        os.utime(stale, (0, time.time() - 3600))
    saved(Project.read(path).resume(Progress()), path)
    assert not list(out.glob(".*"))


@pytest.mark.skipif(sys.platform == "win32", reason="It sets a limit on the size of files")
def test_a_full_disk_gives_a_message_and_keeps_the_last_project(small, tmp_path):
    import resource

    path = saved(small[1], tmp_path / "a.fairgui").path
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        with pytest.raises(UserError, match="free space"):
            saved(small[1], path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == before
    assert {each.name for each in tmp_path.iterdir()} == {"a.fairgui", "d.csv"}
