"""A decision tree, drawn from left to right."""

from itertools import count

from fairgui.document.axes import LINE_HEIGHT, wrapped
from fairgui.document.blocks import Figure, Grid, Lead, View
from fairgui.document.charts import Axis, Chart, Key, Line, Mark, Rect, Text
from fairgui.document.palette import blend, ink_on
from fairgui.explain.rules import Branch, branches
from fairgui.models.inputs import FEWEST_TO_NAME
from fairgui.models.predictors import Forest
from fairgui.views.figures import counted, percent
from fairgui.views.findings import STAND_IN
from fairgui.views.subject import CannotApply, Subject
from fairgui.views.terms import first_round_note

_RAMP = ("#9cc6ea", "#f4f4f2", "#f3b279")
_MOST_RULES = 60


def level_choices(_: Subject) -> dict[str, str]:
    return {"3": "First three", "2": "First two", "4": "First four"}


def tree_diagram(subject: Subject, levels: str) -> View:
    trained = subject.model.trained
    if not (isinstance(trained.predictor, Forest) and len(trained.predictor.trees) == 1):
        raise CannotApply(
            "Only a single tree can be drawn. Choose Decision tree at the top, or train it in the "
            "Models step."
        )
    if trained.recipe.resampling == "smote":
        raise CannotApply(
            "SMOTE makes up rows that lie between categories, so this tree's questions cannot be "
            "put in words. Choose SMOTENC under Advanced in the Models step."
        )
    root = branches(trained.predictor.trees[0], trained.design.features)
    paths = sorted(root.leaves(), key=lambda path: -path[-1].rows if path else 0)
    if not root.children:
        raise CannotApply("Pruning left no question: the tree gives everyone the same score.")
    listed = [path for path in paths[:_MOST_RULES] if path[-1].rows >= FEWEST_TO_NAME]
    rows = [
        [
            "; ".join(f"{step.input}: {step.answer}" for step in path),
            f"{path[-1].rows:,}",
            percent(path[-1].score),
        ]
        for path in listed
    ]
    note = f"The {len(listed)} largest of {len(paths):,} leaves." * (len(listed) < len(paths))
    return View(
        "Decision tree",
        [
            Lead(
                f"The tree first asks about {root.children[0].input}. It has "
                f"{counted(len(paths), 'leaf', 'leaves')}, and asks at most "
                f"{counted(max(map(len, paths)), 'question')}."
            ),
            _figure(subject, root, min(int(levels), max(map(len, paths)))),
        ],
        [Grid("The leaves", ["Answers", "Training rows", "Score"], rows, note)],
        [
            "Start on the left, and follow the answers that fit a person. The last box "
            "gives their score.",
            "A box's percentage is the share of its training rows who "
            f"{subject.phrases.positive_outcome}.",
            "An empty number is taken as the median. Another split of the rows can give a quite "
            "different tree of much the same accuracy.",
            STAND_IN,
        ],
    )


def _figure(subject: Subject, root: Branch, levels: int) -> Figure:
    marks: list[Mark] = []
    next_row, tallest = count(), 1
    width = 104 // (levels + 1)

    def place(branch: Branch, depth: int) -> float:
        nonlocal tallest
        # A box of a few people would give their outcomes away.
        goes_on = depth < levels and all(c.rows >= FEWEST_TO_NAME for c in branch.children)
        below = [place(child, depth + 1) for child in branch.children if goes_on]
        y = sum(below) / len(below) if below else -float(next(next_row))
        for child_y in below:
            elbow = depth + 0.5
            marks.insert(
                0, Line([depth, elbow, elbow, depth + 1], [y, y, child_y, child_y], "muted", 0.8)
            )
        more = " …" if branch.children and not below else ""
        asked = (
            f"{wrapped(branch.input, width)}\n{wrapped(branch.answer, width)}"
            if depth
            else "Everyone"
        )
        text = f"{asked}\n{percent(branch.score)} of {branch.rows:,}{more}"
        tallest, colour = max(tallest, text.count("\n") + 1), blend(_RAMP, branch.score)
        marks.append(Rect(depth - 0.45, depth + 0.45, y - 0.46, y + 0.46, colour))
        marks.append(Text(depth, y, text, ink_on(colour)))
        return y

    place(root, 0)
    rows = next(next_row)
    chart = Chart(Axis(-0.47, levels + 0.47, []), Axis(0.5 - rows, 0.5, []), marks)
    legend = [Key("Low score", _RAMP[0]), Key("High score", _RAMP[2])]
    note = "Each box gives the score and the training rows. “…” marks a branch that goes on."
    note += first_round_note(subject.model)
    if subject.model.trained.recipe.resampling != "none":
        note += " The rows include made-up ones, from resampling."
    return Figure("The tree", [chart], rows * (tallest * LINE_HEIGHT + 8), legend, note)
