"""How well each column, its emptiness, and all columns together predict a protected attribute."""

from fairgui.checks.proxies import FEWEST_PEOPLE, STRONG
from fairgui.document.axes import number_axis, row_axis, rows_height
from fairgui.document.blocks import Figure, Grid, Lead, View
from fairgui.document.charts import Chart, Key, Line, Mark, Points, Rect, Text
from fairgui.views.figures import counted, decimal
from fairgui.views.findings import group_name
from fairgui.views.subject import CannotApply, Dataset

_IN_THE_CHART = 8


def proxies(data: Dataset, attribute: str) -> View:
    found = next((each for each in data.checks.proxies if each.attribute == attribute), None)
    if found is None:
        raise CannotApply(
            "Looking for proxies needs other columns, and groups of at least "
            f"{FEWEST_PEOPLE} people."
        )
    shown = list(found.by_value.items())[:_IN_THE_CHART]
    group, (best, strongest) = found.together.group, shown[0]
    labels = [name + f"\nfor {each.group}" * (each.group != group) for name, each in shown]
    y = row_axis(["All of them together", *labels])
    marks: list[Mark] = [Line([STRONG, STRONG], [y.low, y.high], "muted", 0.7, dashed=True)]
    for row, (name, strength) in enumerate([("", found.together), *shown]):
        colour = "series0" if name else "series1"
        marks.append(Rect(0.5, strength.auc, -row - 0.33, -row + 0.33, colour, strength.group))
        empty = found.by_emptiness.get(name)
        if empty:
            marks.append(Points([empty.auc], [-row], "ink", 2.4, "ring", "Its emptiness alone"))
        end = max(strength.auc, empty.auc if empty else 0)
        marks.append(Text(end + 0.01, -row, decimal(strength.auc, 2), align="left"))
    x = number_axis([0.5, 1.05], "AUC: 0.5 is guessing, and 1 is certain", margin=0, most_ticks=7)
    note = (
        f"Each bar is for the group that its column tells best: the {group_name(group)}, unless "
        f"another is named. The dashed line marks a strong proxy. From {found.rows:,} rows, "
        "each predicted from other rows with a like value, or by a number's size. "
        "Columns that are left out of the models are not looked at, and may be stronger proxies."
    )
    rows = [
        [
            name,
            strength.group,
            decimal(strength.auc, 3),
            decimal(empty.auc, 3) if (empty := found.by_emptiness.get(name)) else "never empty",
        ]
        for name, strength in found.by_value.items()
    ]
    header = ["Column", "Group told best", "AUC from its values", "AUC from whether it is empty"]
    legend = [Key("From whether the column is empty, alone", "ink", "ring")]
    legend *= any(name in found.by_emptiness for name, _ in shown)
    verdict = "It reaches" if strongest.auc >= STRONG else "None alone reaches"
    for_whom = f" for the {group_name(strongest.group)}" * (strongest.group != group)
    return View(
        f"Proxies for {attribute}",
        [
            Lead(
                f"Together, the {counted(len(found.by_value), 'column')} that a model could learn "
                f"from tell the {group_name(group)} from everyone else with an AUC of "
                f"{decimal(found.together.auc, 2)}. The best of them alone is {best}, at "
                f"{decimal(strongest.auc, 2)}{for_whom}. "
                f"{verdict} {STRONG}, the mark of a strong proxy."
            ),
            Figure(
                f"What predicts {attribute}", [Chart(x, y, marks)], rows_height(y, 15), legend, note
            ),
        ],
        [Grid(f"Proxies for {attribute}", header, rows, word_columns=2)],
        [
            "A proxy lets a model, or a person, tell groups apart without seeing the attribute.",
            "Each column predicts each group on rows that it did not learn from. The figure is for "
            "the group that it tells best. Together, the columns' predictions are added "
            "with weights, "
            "so a more elaborate model might do better still.",
        ],
    )
