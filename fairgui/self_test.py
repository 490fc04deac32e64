"""`fairgui self-test`: a little of every kind of work, to show that this copy is whole."""

import io
import sys
import tempfile
import traceback
import zipfile
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape

import pandas as pd
import pyreadstat

from fairgui.audit.examples import EXAMPLES
from fairgui.cli import command, verify
from fairgui.core.jobs import Progress
from fairgui.data.options import ReadOptions
from fairgui.data.reading import read_table
from fairgui.export.formats import FORMATS
from fairgui.gui.tour import tour
from fairgui.mitigation.catalogue import METHODS
from fairgui.models.catalogue import MODELS

_ROWS = 1500
_OUTCOMES = (
    "--protected Ethnicity --protected Sex --outcome Reoffended --outcome-positive Yes "
    "--positive-is adverse"
)


class Failed(Exception):
    pass


def main() -> int:
    failures = 0
    with tempfile.TemporaryDirectory(prefix="fairgui-") as scratch:
        for name, check in _checks(Path(scratch)):
            try:
                with redirect_stdout(said := io.StringIO()), redirect_stderr(said):
                    check()
                print(f"ok      {name}", flush=True)
            except Exception:
                failures += 1
                print(f"FAILED  {name}\n{said.getvalue()}{traceback.format_exc()}", file=sys.stderr)
    print(f"{failures} failed." if failures else "FairGUI works.")
    return min(failures, 1)


def _checks(folder: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    for name, write in _WRITERS.items():
        yield f"reading {name}", partial(_read_back, folder / name, write)
    data = folder / "cases.csv"
    pd.read_csv(EXAMPLES[0].data, nrows=_ROWS).to_csv(data, index=False)
    models = [kind.key for kind in MODELS]
    yield (
        "training and explaining every model",
        partial(_audit, data, f"--train {','.join(models)} --folds 2", "importance.csv", models),
    )
    methods = [method.key for method in METHODS]
    yield (
        "every way to mitigate",
        partial(
            _audit,
            data,
            "--train logistic --resample smotenc --folds 2 --analyses none --mitigate all",
            "mitigation.csv",
            methods,
        ),
    )
    yield "every export, and verifying the project", partial(_exports, data)
    yield "the window, through every view to a PDF", partial(tour, folder)


def _write_ods(table: pd.DataFrame, path: str) -> None:
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(cell.format(escape(text)) for text in row)}</table:table-row>"
        for row in [table.columns, *table.to_numpy()]
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Cases">{rows}</table:table>')


def _write_text(table: pd.DataFrame, path: str, **options: str) -> None:
    table.to_csv(path, index=False, **options)


# Nothing here can write .xls or .xlsb. They share their reader with .xlsx.
_WRITERS: dict[str, Callable[[pd.DataFrame, str], object]] = {
    "utf-8.csv": _write_text,
    "windows-1252.csv": partial(_write_text, encoding="cp1252", sep=";"),
    "utf-16.tsv": partial(_write_text, encoding="utf-16", sep="\t"),
    "table.csv.gz": _write_text,
    "table.csv.zip": _write_text,
    "table.xlsx": lambda table, path: table.to_excel(path, index=False),
    "table.ods": _write_ods,
    "table.parquet": pd.DataFrame.to_parquet,
    "table.sav": pyreadstat.write_sav,
    "table.dta": pyreadstat.write_dta,
    "table.sas7bdat": pyreadstat.write_sas7bdat,
    "table.xpt": pyreadstat.write_xport,
}


def _read_back(path: Path, write: Callable[[pd.DataFrame, str], object]) -> None:
    decisions = ["Acceptée", "Refusée"]
    write(pd.DataFrame({"groupe": ["Femme", "Homme"] * 20, "choix": decisions * 20}), str(path))
    table = read_table(path, ReadOptions(), Progress())
    if (table.row_count, sorted(table["choix"].spellings.to_pylist())) != (40, decisions):
        raise Failed("It did not read back as it was written.")


def _run(data: Path, options: str) -> Path:
    out = Path(tempfile.mkdtemp(dir=data.parent))
    if command.main([str(data), "--out", str(out), *f"{_OUTCOMES} {options}".split()]):
        raise Failed("The audit did not run.")
    return out


def _audit(data: Path, options: str, table: str, expected: list[str]) -> None:
    cells = set(pd.read_csv(_run(data, options) / table).to_numpy().ravel())
    if missing := [key for key in expected if key not in cells]:
        raise Failed(f"{table} has nothing for {missing}.")


def _exports(data: Path) -> None:
    formats = ",".join(each.key for each in FORMATS)
    out = _run(data, f"--train xgboost --folds 2 --formats {formats} --template local_law_144")
    for name in ("summary.pdf", *(f"report.{each.key}" for each in FORMATS)):
        if not (out / name).read_bytes().startswith((b"%PDF", b"PK")):
            raise Failed(f"{name} is not what its name says.")
    if verify.main([str(out / "audit.fairgui")]):
        raise Failed("The project does not match a new run.")
