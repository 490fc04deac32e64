"""How large a file may be. The limits are far above real use, and keep a mistake from hanging."""

from fairgui.core.errors import UserError

MOST_BYTES = 8 << 30
# A workbook is held in memory whole, so its limit is lower.
MOST_WORKBOOK_BYTES = 1 << 30
MOST_ROWS = 50_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 2_000_000_000

_REMEDY = "Export only the rows and columns that the audit needs, or a table of counts."


def check_bytes(name: str, size: float, *, packed: bool = False, most: int = MOST_BYTES) -> None:
    if size > most:
        amount = f"{size / 2**30:,.1f} GB"
        said = f"unpacks to about {amount} or more" if packed else f"is {amount}"
        raise UserError(f"“{name}” {said}, and the limit is {most >> 30} GB.", _REMEDY)


def check_shape(name: str, rows: float, columns: int) -> None:
    for what, count, most in (
        ("columns", columns, MOST_COLUMNS),
        ("rows", rows, MOST_ROWS),
        ("cells", rows * columns, MOST_CELLS),
    ):
        if count > most:
            raise UserError(f"“{name}” has more than the limit of {most:,} {what}.", _REMEDY)
