"""Refusing work that cannot fit in memory, before it brings the computer to a halt."""

import psutil

from fairgui.core.errors import UserError


def check_room(needed: float, work: str, way_out: str) -> None:
    """`needed` is in bytes, beyond what is in use now."""
    if needed > (free := psutil.virtual_memory().available):
        raise UserError(
            f"{work} needs about {needed / 2**30:,.1f} GB of memory, and {free / 2**30:,.1f} GB is "
            "free.",
            f"Close other programs, or {way_out}.",
        )
