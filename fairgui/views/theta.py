"""A fair tree's or forest's accuracy and strong demographic parity, as θ rises."""

import math

from fairgui.core.errors import in_words
from fairgui.document.axes import number_axis, plain
from fairgui.document.blocks import Figure, Grid, Lead, View
from fairgui.document.charts import Axis, Chart, Line, Points
from fairgui.mitigation.catalogue import METHODS, method_of
from fairgui.views.alternatives import rows_note, searched
from fairgui.views.figures import decimal, percent
from fairgui.views.subject import CannotApply, Dataset

STRONG_PARITY = (
    "Strong demographic parity is 1 when a group tends to score neither higher nor lower than "
    "everyone else, and 0 when all of it scores on one side of them."
)


def tree_choices(data: Dataset) -> dict[str, str]:
    tried = {point.alternative.method for point in searched(data.results).points}
    if not (
        offered := {m.key: m.name for m in reversed(METHODS) if m.takes_all and m.key in tried}
    ):
        raise CannotApply("Tick Fair tree or Fair forest, and search for alternatives.")
    return offered


def aggregation_choices(_: Dataset) -> dict[str, str]:
    return {"max": "The widest gap", "mean": "The average gap"}


def theta_sweep(data: Dataset, method: str, aggregation: str) -> View:
    attributes, name = data.plan.attributes, method_of(method).name
    swept = [
        (point.alternative.strength, point.auc, min(known), point.accuracy)
        for point in data.results.frontier.points
        if (point.alternative.method, point.alternative.aim) == (method, aggregation)
        and (known := [point.sdp[a] for a in attributes if not math.isnan(point.sdp[a])])
    ]
    if not swept:
        raise CannotApply("The search has no such point yet, or no group is large enough.")
    thetas, aucs, parities, _ = zip(*swept, strict=True)
    # The last point that still ranks people tells more than one that gives all the same score.
    last = max((point for point in swept if point[1] > 0.55), default=swept[-1])
    theta = number_axis((0, 1), "θ", most_ticks=4)
    auc, parity = (
        number_axis([0.5, *aucs], "AUC"),
        number_axis([*parities, 0.8, 1], "Strong parity", most_ticks=4),
    )

    def chart(x: Axis, y: Axis, across: tuple[float, ...], up: tuple[float, ...]) -> Chart:
        dots = (
            Points([a], [b], "series0", 2.2, tip=f"θ {plain(t)}")
            for a, b, t in zip(across, up, thetas, strict=True)
        )
        title = f"{y.title} against {x.title.replace('Strong', 'strong')}"
        return Chart(
            x, Axis(y.low, y.high, y.ticks, grid=True), [Line(across, up, "series0"), *dots], title
        )

    charts = [
        chart(theta, auc, thetas, aucs),
        chart(theta, parity, thetas, parities),
        chart(parity, auc, parities, aucs),
    ]
    note = (
        f"Parity is that of the worst group by {in_words(attributes, 'or')}. {rows_note(data.plan)}"
    )
    rows = [[plain(t), decimal(a, 3), decimal(p, 3), percent(right)] for t, a, p, right in swept]
    return View(
        f"{name} as θ rises",
        [
            Lead(
                f"As the fairness weight θ goes from {plain(thetas[0])} to {plain(last[0])}, "
                f"strong demographic parity goes from {decimal(parities[0], 2)} to "
                f"{decimal(last[2], 2)} (1 is even), and AUC from {decimal(aucs[0], 3)} to "
                f"{decimal(last[1], 3)}."
            ),
            Figure(
                f"{name} as θ rises, weighing {aggregation_choices(data)[aggregation].lower()}",
                charts,
                115,
                note=note,
            ),
        ],
        [Grid(f"{name} at each θ", ["θ", "AUC", "Strong parity", "Accuracy"], rows)],
        [
            "At θ = 0 a split is chosen only to predict the outcome. As θ rises, splits that "
            "separate the groups are penalised more, until at 1 none is made.",
            "A forest also moves its leaves' scores, more as θ rises, so that groups' average "
            "scores come closer. They are then no longer probabilities.",
            STRONG_PARITY,
        ],
    )
