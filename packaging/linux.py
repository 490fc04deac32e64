"""The Debian package and the portable archive. Both are built on Debian or Ubuntu."""

import platform
import re
import shutil
import subprocess
from pathlib import Path

from notices import debian_packages

from fairgui import __version__
from fairgui.core.resources import resource

HERE = Path(__file__).resolve().parent

_CONTROL = """\
Package: fairgui
Version: {version}
Architecture: {architecture}
Maintainer: The FairGUI project
Installed-Size: {kilobytes}
Depends: {depends}
Section: science
Priority: optional
Description: find out whether decisions about people treat groups differently
 A desktop application for auditors who do not program. It imports a file of
 decisions, compares groups, and exports a report.
"""


def debian_package(app: Path, root: Path, dist: Path) -> Path:
    shutil.copytree(app, root / "opt/fairgui", symlinks=True)
    for place, source in {
        "applications/fairgui.desktop": HERE / "fairgui.desktop",
        "mime/packages/fairgui.xml": HERE / "fairgui-mime.xml",
        "icons/hicolor/512x512/apps/fairgui.png": resource("icon.png"),
        "doc/fairgui/copyright": app / "_internal/fairgui/_resources/notices.txt",
    }.items():
        (target := root / "usr/share" / place).parent.mkdir(parents=True)
        shutil.copy(source, target)
    (root / "usr/bin").mkdir()
    (root / "usr/bin/fairgui").symlink_to("/opt/fairgui/fairgui")
    architecture = _output("dpkg", "--print-architecture").strip()
    control = _CONTROL.format(
        version=__version__,
        architecture=architecture,
        kilobytes=_output("du", "-sk", root).split()[0],
        depends=", ".join(_dependencies(app)),
    )
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN/control").write_text(control)
    _output("chmod", "-R", "u=rwX,go=rX", root)
    package = dist / f"fairgui_{__version__}_{architecture}.deb"
    _output("dpkg-deb", "--root-owner-group", "-Zxz", "-z3", "--build", root, package)
    return package


def archive(app: Path, dist: Path) -> Path:
    path = dist / f"fairgui-{__version__}-linux-{platform.machine()}.tar.xz"
    options = "--owner=0", "--group=0", "--use-compress-program", "xz -3 -T0"
    _output("tar", "--create", *options, "--file", path, "-C", app.parent, app.name)
    return path


def _dependencies(app: Path) -> list[str]:
    """The packages of the libraries that the app's files ask for and do not hold."""
    files = [app / "fairgui", *app.rglob("*.so"), *app.rglob("*.so.*")]
    needed = set(re.findall(r"NEEDED\s+(\S+)", _output("objdump", "--private-headers", *files)))
    packages = debian_packages(needed - {each.name for each in files})
    # A program runs on the C library that it was built with, or a later one.
    newest = f"libc6 (>= {platform.libc_ver()[1]})"
    return [newest if name == "libc6" else name for name in packages]


def _output(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)
