"""Which of the files that PyInstaller finds go into the app."""

import re
from pathlib import PurePath

_UNUSED = re.compile(
    r"(?:^|/)(?:tests|include|src|datasets/\w+|translations|examples/.*\.py)/"
    r"|arrow_(?:python_)?flight|pyarrow/_(?:flight|substrait)"
    r"|Qt6?(?:Network|Qml|Quick|Pdf|VirtualKeyboard|EglFS|EglFs)"
    r"|plugins/(?:egldeviceintegrations|generic|tls|networkinformation)/"
    r"|plugins/.*q(?:gtk3|eglfs|linuxfb|vnc|minimal|vkkhrdisplay|pdf|tvirtualkeyboard)"
    r"|\.(?:pyi|pxd|pyx|h|cc)$"
    # These two record the folder that a library was installed from.
    r"|dist-info/(?:direct_url\.json|RECORD)$"
)
# Python's own needs, and the helpers of Qt's that many desktops lack. The rest of a Linux system's
# libraries must be its own, or they would clash with its drivers, fonts and keyboard maps.
_CARRIED_FROM_LINUX = re.compile(
    r"lib(?:python|ssl|crypto|ffi|bz2|lzma|sqlite|uuid|xcb-(?:cursor|icccm|keysyms|image|util"
    r"|render-util))"
)


def is_from_the_system(source: str) -> bool:
    return source.startswith(("/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/")) and (
        "python" not in source
    )


def is_needed(place: str, source: str) -> bool:
    if is_from_the_system(source):
        return bool(_CARRIED_FROM_LINUX.match(PurePath(source).name))
    return not _UNUSED.search(PurePath(place).as_posix())
