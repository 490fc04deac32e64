"""Naming the Linux packages that Qt needs. Without them it aborts, and names none."""

import ctypes
import os
import sys

# Each library, and the Debian or Ubuntu package that has it.
ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libX11.so.6": "libx11-6",
}
FOR_X11 = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def missing_libraries_message() -> str | None:
    """What stops a window from opening here, and how to mend it."""
    if not sys.platform.startswith("linux"):
        return None
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    needed = ALWAYS | FOR_X11 if platform == "xcb" else ALWAYS
    if missing := [package for library, package in needed.items() if not _loads(library)]:
        return (
            "FairGUI's window needs system libraries that are not installed. On Debian or Ubuntu, "
            f"run:\n\n    sudo apt-get install {' '.join(missing)}\n"
        )
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        return "There is no display to open a window on. `fairgui audit` works without one."
    return None


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
