"""The bundled examples. Their data is generated, by packaging/make_examples.py."""

from dataclasses import dataclass
from pathlib import Path

from fairgui.core.resources import resource


@dataclass(frozen=True)
class Example:
    key: str
    title: str
    description: str

    @property
    def data(self) -> Path:
        return resource(f"examples/{self.key}_generated.csv.gz")

    @property
    def plan(self) -> Path:
        return resource(f"examples/{self.key}.json")


EXAMPLES = (
    Example("parole", "Parole", "A risk score with true outcomes, and three trained models."),
    Example("loans", "Loans", "Approvals, with repayment known only for the loans that were made."),
    Example("hiring", "Hiring", "Interview invitations, with a gap that hides in an intersection."),
)
