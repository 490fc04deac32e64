"""The `fairgui` command. Each front end is imported only when it is the one asked for."""

import sys
from pathlib import Path

from fairgui import __version__
lazy from fairgui.cli.command import main as audit
lazy from fairgui.cli.verify import main as verify
lazy from fairgui.gui.application import run
lazy from fairgui.gui.system_libraries import missing_libraries_message
lazy from fairgui.self_test import main as self_test

USAGE = """\
usage: fairgui                           open the window
       fairgui FILE                      open a project, or a data file in the import wizard
       fairgui audit DATA --out DIR ...  run an audit with no window (see fairgui audit --help)
       fairgui verify PROJECT            run a project again, and compare its figures
       fairgui self-test                 check that this copy of FairGUI works"""


def main() -> int:
    match sys.argv[1:]:
        case ["audit", *arguments]:
            return audit(arguments)
        case ["verify", *arguments]:
            return verify(arguments)
        case ["self-test"]:
            return self_test()
        case ["--version"]:
            print(f"FairGUI {__version__}")
            return 0
        case ["-h" | "--help"]:
            print(USAGE)
            return 0
        case files if len(files) <= 1 and not any(file.startswith("-") for file in files):
            if message := missing_libraries_message():
                print(message, file=sys.stderr)
                return 2
            return run(Path(files[0]) if files else None)
    print(USAGE, file=sys.stderr)
    return 2
