# The PyInstaller recipe for every platform. build.py runs it.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import (
    collect_data_files,
    collect_dynamic_libs,
    collect_submodules,
    copy_metadata,
)

sys.path.insert(0, SPECPATH)
import notices
from bundling import is_needed

from fairgui import __version__
from fairgui.core.resources import FONTS, font_file

ROOT = Path(SPECPATH).parent
ICON = str(ROOT / "resources" / "icon.png")

analysis = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT)],
    runtime_hooks=[str(Path(SPECPATH, "at_launch.py"))],
    binaries=collect_dynamic_libs("xgboost"),
    datas=[
        (ROOT / "resources", "fairgui/_resources"),
        (ROOT / "docs" / "*.md", "fairgui/_docs"),
        *((font_file(role), Path(package, name).parent) for role, (package, name) in FONTS.items()),
        *collect_data_files("xgboost", includes=["VERSION"]),
        *collect_data_files("imblearn", includes=["VERSION.txt"]),
        *collect_data_files("chardet"),
        # python-docx finds its templates by way of this folder.
        *collect_data_files("docx", include_py_files=True, includes=["parts/__init__.py"]),
        # Reports print the libraries' versions.
        *(pair for each in notices.libraries() for pair in copy_metadata(each.name)),
    ],
    hiddenimports=[
        *(package for package, _ in FONTS.values()),
        *collect_submodules("fairgui"),
        *collect_submodules("chardet"),
        *collect_submodules("pyreadstat"),
    ],
    # The development environment may hold these, and some library would pull them in.
    excludes=[
        *("dask", "distributed", "shap", "numba", "llvmlite", "statsmodels", "matplotlib"),
        *("pytest", "hypothesis", "mypy", "cryptography", "odf", "xlwt", "yaml", "jinja2"),
        *("tkinter", "readline", "setuptools", "pyarrow.flight", "pyarrow.substrait"),
        *("PySide6.QtNetwork", "PySide6.QtQml", "PySide6.QtQuick", "PySide6.QtDBus"),
    ],
)
binaries = [entry for entry in analysis.binaries if is_needed(*entry[:2])]
datas = [entry for entry in analysis.datas if is_needed(*entry[:2])]
text = Path(workpath, "notices.txt")
text.write_text(notices.text([source for _, source, _ in binaries]), encoding="utf-8")
datas.append(("fairgui/_resources/notices.txt", str(text), "DATA"))

modules = PYZ(analysis.pure)


def program(name, *, console):
    icon = None if sys.platform == "linux" else ICON
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)


programs = [program("fairgui", console=False)]
if sys.platform == "win32":
    # A Windows program either has a console or cannot print.
    programs.append(program("fairgui-console", console=True))
folder = COLLECT(*programs, binaries, datas, name="fairgui")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="FairGUI.app",
        icon=ICON,
        bundle_identifier="org.fairgui.FairGUI",
        version=__version__,
        info_plist={
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "FairGUI project",
                    "CFBundleTypeExtensions": ["fairgui"],
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                }
            ],
        },
    )
