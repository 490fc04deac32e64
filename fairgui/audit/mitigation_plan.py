"""The part of a plan that says which alternatives to search for, and which to report."""

from typing import Annotated, Literal

from msgspec import Meta

from fairgui.data.options import Choice
from fairgui.mitigation.trial import Alternative

GapKey = Literal["any", "favourable_rate", "fpr", "fnr"]
LeftOut = Literal["all", "target", "nothing"]


class Mitigation(Choice, frozen=True):
    methods: tuple[str, ...] = ()
    # The systems to start from. None means every trained model, and the recorded scores.
    bases: tuple[str, ...] = ()
    # An attribute, or the attributes of an intersection. None means the first.
    target: tuple[str, ...] = ()
    # The protected attributes that models are fitted again without.
    leaves_out: LeftOut = "nothing"
    gap: GapKey = "any"
    # The accuracy that the user can give up.
    give_up: Annotated[float, Meta(ge=0, le=1)] = 0.02
    chosen: tuple[Alternative, ...] = ()
