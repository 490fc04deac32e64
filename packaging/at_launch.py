"""Runs first in the frozen app."""

import os

# PyInstaller points this at the app's own libraries. A PDF viewer must not inherit that.
os.environ.pop("LD_LIBRARY_PATH", None)
if original := os.environ.get("LD_LIBRARY_PATH_ORIG"):
    os.environ["LD_LIBRARY_PATH"] = original
