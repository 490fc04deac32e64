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
    listed = [f"“{value if len(value) <= 60 else value[:59] + '…'}”" for value in values]
    if len(listed) > most:
        listed[most:] = [f"{len(listed) - most:,} more"]
    return in_words(listed, conjunction)


def in_words(items: Iterable[str], conjunction: str = "and") -> str:
    *first, last = list(items) or [""]
    return f"{', '.join(first)} {conjunction} {last}" if first else last
