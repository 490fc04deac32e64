"""The licence notices of everything that an installer carries."""

import os
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from bundling import is_from_the_system
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parent.parent

_NOTICE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_PREFACE = """\
FairGUI carries the software below, unchanged, each under its own terms.

Qt and PySide6 are used under the GNU Lesser General Public License, version 3
(https://www.gnu.org/licenses/lgpl-3.0.html). They are separate files, which you may replace.
Their source is at https://download.qt.io/official_releases/.

The font WenQuanYi Micro Hei is copyright the WenQuanYi Project Board of Trustees, Qianqian Fang and
Google, and is used under the Apache License 2.0, whose text is below.
"""


def libraries() -> list[metadata.Distribution]:
    """FairGUI's dependencies on this platform, and theirs."""
    found: dict[str, metadata.Distribution] = {}
    waiting = [metadata.distribution("fairgui")]
    while waiting:
        for wanted in map(Requirement, waiting.pop().requires or ()):
            if not wanted.marker or wanted.marker.evaluate({"extra": ""}):
                library = metadata.distribution(wanted.name)
                if library.name not in found:
                    waiting.append(found.setdefault(library.name, library))
    return sorted(found.values(), key=lambda each: each.name.casefold())


def text(binaries: Iterable[str]) -> str:
    parts = [("FairGUI", _read([ROOT / "LICENSE"])), *_python(), *_system(binaries)]
    for library in libraries():
        files = (Path(str(each.locate())) for each in library.files or ())
        own = [path for path in files if _is_notice(path)]
        facts = library.metadata.json
        terms = facts.get("license_expression") or facts.get("license") or ""
        parts.append((f"{library.name} {library.version}", f"{terms}\n\n{_read(own)}"))
    return _PREFACE + "".join(f"\n{'=' * 80}\n{name}\n\n{body}\n" for name, body in parts)


def _is_notice(path: Path) -> bool:
    is_named = _NOTICE.search(path.name) or "licenses" in path.parts[-6:]
    return bool(is_named) and path.suffix not in (".py", ".pyc", ".json")


def _python() -> Iterator[tuple[str, str]]:
    places = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    yield f"Python {sys.version.split()[0]}", _read(place / "LICENSE.txt" for place in places)
    # Qt's wheels lack the texts of their licence, which Debian and Ubuntu keep here.
    folder = Path(os.environ.get("FAIRGUI_GNU_LICENCES", "/usr/share/common-licenses"))
    for name in ("LGPL-3", "GPL-3"):
        if not (body := _read([folder / name])):
            sys.exit("Set FAIRGUI_GNU_LICENCES to a folder with the texts LGPL-3 and GPL-3.")
        yield f"{name}, for Qt and PySide6", body


def _system(binaries: Iterable[str]) -> Iterator[tuple[str, str]]:
    for package in debian_packages(Path(b).name for b in binaries if is_from_the_system(b)):
        yield package, _read([Path("/usr/share/doc", package, "copyright")])


def debian_packages(library_names: Iterable[str]) -> list[str]:
    if not (patterns := [f"*/lib/*-linux-gnu/{name}" for name in library_names]):
        return []
    owners = subprocess.check_output(["dpkg", "--search", *patterns], text=True).splitlines()
    return sorted({line.partition(":")[0] for line in owners if not line.startswith("diversion")})


def _read(paths: Iterable[Path]) -> str:
    texts = (path.read_text("utf-8", "replace") for path in paths if path.is_file())
    return "\n\n".join(dict.fromkeys(texts))
