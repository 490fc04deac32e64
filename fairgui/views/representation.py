"""Each group's share of the data, against its share of a population that the user gives."""

import numpy as np

from fairgui.data.groups import NOT_RECORDED
from fairgui.document.axes import percent_axis, row_axis, rows_height
from fairgui.document.blocks import Figure, Grid, Lead, View
from fairgui.document.charts import Chart, Key, Line, Mark, Points, Rect
from fairgui.fairness.intervals import wilson
from fairgui.fairness.results import Estimate
from fairgui.views import figures
from fairgui.views.figures import percent
from fairgui.views.findings import group_name
from fairgui.views.gap_charts import largest
from fairgui.views.subject import CannotApply, Dataset


def representation(data: Dataset, attribute: str) -> View:
    grouping = data.results.grouping(attribute)
    sizes = {group: size for group, size in grouping.sizes.items() if group != NOT_RECORDED}
    expected = {g: share for a, g, share in data.plan.population if a == attribute and g in sizes}
    if not expected:
        raise CannotApply(
            f"To see whether groups by {attribute} are over- or under-represented, enter their "
            "shares of the population with “Population shares”."
        )
    total, counts = sum(sizes.values()), np.array([sizes[group] for group in expected])
    limits = wilson(counts, np.full(len(counts), total))
    found = {
        group: Estimate(size / total, low, high)
        for group, size, low, high in zip(expected, counts.tolist(), *limits, strict=True)
    }

    def verdict(group: str) -> str:
        if found[group].low > expected[group]:
            return "Over-represented"
        return "Under-represented" if found[group].high < expected[group] else "Within chance"

    def times(group: str) -> Estimate:
        share = found[group]
        return Estimate(
            *(value / expected[group] for value in (share.value, share.low, share.high))
        )

    shown = [list(expected)[at] for at in largest(counts.tolist())]
    marks: list[Mark] = []
    for row, group in enumerate(shown):
        marks += [
            Rect(
                0,
                found[group].value,
                -row - 0.32,
                -row + 0.32,
                "series4",
                percent(found[group].value),
            ),
            Line([found[group].low, found[group].high], [-row, -row], "ink"),
            Points([expected[group]], [-row], "series1", 3.2, "diamond", percent(expected[group])),
        ]
    y = row_axis(shown)
    x = percent_axis([0, 1.08 * max(*expected.values(), *(share.high for share in found.values()))])
    rows = [
        [
            group,
            f"{sizes[group]:,}",
            figures.with_interval(found[group], percent),
            percent(expected[group]),
            figures.with_interval(times(group), figures.ratio),
            verdict(group),
        ]
        for group in expected
    ]
    header = [
        "Group",
        "People",
        "Share of the data",
        "Share of the population",
        "Ratio",
        "Compared",
    ]
    lead = "Every group's share of the data is within chance of its share of the population."
    if apart := [group for group in expected if verdict(group) != "Within chance"]:
        group = max(apart, key=lambda group: abs(found[group].value - expected[group]))
        lead = (
            f"The {group_name(group)} is {verdict(group).lower()}: "
            f"{percent(found[group].value)} of "
            f"the data, against {percent(expected[group])} of the population."
        )
    legend = [
        Key("Share of the data", "series4"),
        Key("Share of the population", "series1", "diamond"),
    ]
    note = (
        f"Ranges are 95% intervals. Shares are of the {total:,} people whose {attribute} is "
        "recorded."
    )
    return View(
        f"Representation by {attribute}",
        [
            Lead(lead),
            Figure(f"Representation by {attribute}", [Chart(x, y, marks)], rows_height(y), legend),
            Grid(f"Shares by {attribute}", header, rows, note),
        ],
        how_to_read=[
            "The population shares are the auditor's, and are taken as exact.",
            "Who is in the data at all is decided before any decision in it: by who "
            "applies, or who "
            "is stopped or charged. Gaps in decision rates cannot show that.",
        ],
    )
