"""A model's encoded features, in the user's own column names and labels."""

from fairgui.audit.results import Model
from fairgui.document.blocks import Notice
from fairgui.models.encoding import Feature
from fairgui.models.inputs import EMPTY


def term(feature: Feature) -> str:
    """Such as “Offence” being “Drug”."""
    name = f"“{feature.input.name}”"
    if feature.role == "value":
        return name
    is_empty = feature.role == "empty" or feature.label == EMPTY
    return f"{name} being empty" if is_empty else f"{name} being “{feature.label}”"


def repeats_notice(model: Model, about: str | None = None) -> list[Notice]:
    sentences = [
        f"{term(feature)} follows exactly from “{feature.repeats}”, so it counts as "
        f"“{feature.repeats}” here."
        for feature in model.trained.design.repeats
        if about in (None, feature.repeats, feature.input.name)
    ]
    return [Notice(" ".join(sentences))] if sentences else []


def first_round_note(model: Model) -> str:
    return " This is of the first of the cross-fitted models." * (len(model.rounds) > 1)
