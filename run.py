"""Sets FairGUI up in .venv, if that is needed, and runs it from there.

python3 run.py             open the window
python3 run.py audit ...   anything else that the `fairgui` command takes
python3 run.py test ...    run the tests
python3 run.py lint        run ruff, mypy and import-linter
python3 run.py build       build this platform's installers into dist/
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"

EXTRAS = {"test": "dev", "lint": "dev", "build": "build"}
LINTERS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])


def set_up(extra: str) -> None:
    # An environment is tied to the Python that made it.
    made_with = VENV / f"made-with-{sys.implementation.cache_tag}"
    if not made_with.exists():
        if subprocess.call([sys.executable, "-m", "venv", "--clear", VENV]):
            sys.exit("Could not make .venv. On Debian or Ubuntu, install Python's -venv package.")
        made_with.touch()
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes())
    stamp = VENV / f"installed{extra}"
    if stamp.exists() and stamp.read_text() == wanted.hexdigest():
        return
    print("Installing FairGUI's libraries into .venv. This happens once.", file=sys.stderr)
    project = f".[{extra}]" if extra else "."
    install = ["-m", "pip", "install", "--quiet", "--constraint", str(CONSTRAINTS), "-e", project]
    if subprocess.call([PYTHON, *install], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The libraries could not be installed. Check the network, and run this again.")
    for done in (stamp, VENV / "installed"):
        done.write_text(wanted.hexdigest())


def main() -> int:
    # This file must get as far as this message on any Python 3.
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit("FairGUI needs Python 3.15 or later.")
    command, *rest = sys.argv[1:] or [""]
    set_up(EXTRAS.get(command, ""))
    if command == "build":
        return subprocess.call([PYTHON, ROOT / "packaging" / "build.py", *rest])
    if command == "test":
        return subprocess.call([PYTHON, "-m", "pytest", *(rest or ["-n", "2"])], cwd=ROOT)
    if command == "lint":
        return max(subprocess.call([PROGRAMS / name, *flags], cwd=ROOT) for name, *flags in LINTERS)
    return subprocess.call([PYTHON, ROOT / "main.py", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
