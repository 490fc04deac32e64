"""Freezes FairGUI, self-tests it, and packs this platform's installers into dist/.

Signing is optional. On Windows, FAIRGUI_SIGN is a command to which each program's path is added.
Put any path in it in single quotes. On macOS, it is the name of a signing identity.
"""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import linux
from PIL import Image

from fairgui import __version__
from fairgui.core.resources import resource

HERE = Path(__file__).resolve().parent
WORK, DIST = HERE.parent / "build", HERE.parent / "dist"
FROZEN = WORK / "frozen"
SIGN = os.environ.get("FAIRGUI_SIGN", "")
MOST_MEGABYTES = 250


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True)


def windows() -> list[Path]:
    app, installer = FROZEN / "fairgui", DIST / f"FairGUI-{__version__}-setup.exe"
    for program in app.glob("*.exe") if SIGN else ():
        run(*shlex.split(SIGN), program)
    for name in ("fairgui-console.exe", "fairgui.exe"):
        run(app / name, "self-test")
    compile_installer(app, installer)
    if SIGN:
        run(*shlex.split(SIGN), installer)
    return [installer]


def compile_installer(app: Path, installer: Path) -> None:
    Image.open(resource("icon.png")).save(icon := WORK / "fairgui.ico")
    values = {"VERSION": __version__, "APP": app, "ICON": icon, "OUT": installer}
    run("makensis", "-WX", "-V2", *(f"-D{k}={v}" for k, v in values.items()), HERE / "fairgui.nsi")


def macos() -> list[Path]:
    app, contents = FROZEN / "FairGUI.app", WORK / "disk"
    image = DIST / f"FairGUI-{__version__}-{platform.machine()}.dmg"
    if SIGN:
        run("codesign", "--force", "--deep", "--timestamp", "--options", "runtime", "-s", SIGN, app)
    run(app / "Contents" / "MacOS" / "fairgui", "self-test")
    shutil.copytree(app, contents / app.name, symlinks=True)
    (contents / "Applications").symlink_to("/Applications")
    options = "-volname", "FairGUI", "-format", "ULMO", "-ov"
    run("hdiutil", "create", *options, "-srcfolder", contents, image)
    return [image]


def on_linux() -> list[Path]:
    app = FROZEN / "fairgui"
    run(app / "fairgui", "self-test")
    return [linux.debian_package(app, WORK / "deb", DIST), linux.archive(app, DIST)]


def main() -> None:
    shutil.rmtree(WORK, ignore_errors=True)
    DIST.mkdir(exist_ok=True)
    places = "--distpath", FROZEN, "--workpath", WORK / "work"
    run(sys.executable, "-m", "PyInstaller", "--log-level", "WARN", *places, HERE / "fairgui.spec")
    for path in {"win32": windows, "darwin": macos, "linux": on_linux}[sys.platform]():
        megabytes = path.stat().st_size / 1e6
        print(f"{path.name}: {megabytes:.0f} MB")
        if megabytes > MOST_MEGABYTES:
            sys.exit(f"That is over {MOST_MEGABYTES} MB.")


if __name__ == "__main__":
    main()
