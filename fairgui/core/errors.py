"""The one error type that is meant for the user's eyes."""

from collections.abc import Iterable


class UserError(Exception):
    """Says what happened, where, and what to do. Any other exception is a bug."""

    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(f"{problem} {remedy}")
        self.problem = problem
        self.remedy = remedy

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        """So that one raised on a cluster comes back as it was."""
        return UserError, (self.problem, self.remedy)


def quoted(values: Iterable[str], most: int = 12, conjunction: str = "and") -> str:
    """List values in a message: “a”, “b” and 3 more."""
    listed = (f"“{value if len(value) <= 80 else value[:79] + '…'}”" for value in values)
    return in_words(first_few(listed, most), conjunction)


def first_few(items: Iterable[str], most: int) -> list[str]:
    """Any others become one item, such as "3 more"."""
    listed = list(items)
    return [*listed[:most], f"{len(listed) - most:,} more"] if len(listed) > most else listed


def in_words(items: Iterable[str], conjunction: str = "and") -> str:
    *first, last = list(items) or [""]
    return f"{', '.join(first)} {conjunction} {last}" if first else last
