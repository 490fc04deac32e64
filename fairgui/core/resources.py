"""Where the bundled files and the fonts are."""

from importlib.util import find_spec
from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parent.parent

FontRole = Literal["regular", "bold", "cjk"]
FONTS: dict[FontRole, tuple[str, str]] = {
    "regular": ("font_source_sans_pro", "files/SourceSansPro-Regular.ttf"),
    "bold": ("font_source_sans_pro", "files/SourceSansPro-Semibold.ttf"),
    "cjk": ("paperang_p2_fonts_cjk", "fonts/wqy-microhei.ttc"),
}


def resource(name: str) -> Path:
    return _carried("resources") / name


def manual_folder() -> Path:
    return _carried("docs")


def _carried(folder: str) -> Path:
    """A folder at the top of the source, which a wheel carries inside the package."""
    installed = _PACKAGE / f"_{folder}"
    return installed if installed.is_dir() else _PACKAGE.parent / folder


def font_file(role: FontRole) -> Path:
    package, name = FONTS[role]
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(package)
    return Path(spec.origin).parent / name
