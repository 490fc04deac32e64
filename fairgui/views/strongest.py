"""Each model beside its refit on only its ten strongest inputs."""

from fairgui.audit.analyses import STRONGEST
from fairgui.audit.results import MEASURES
from fairgui.core.errors import in_words
from fairgui.document.blocks import Facts, Grid, Lead, View
from fairgui.fairness.measures import worst_gap
from fairgui.views.ablation import changes_from
from fairgui.views.figures import decimal, points
from fairgui.views.subject import CannotApply, Dataset, finished


def strongest(data: Dataset) -> View:
    done = [(system, model) for system, model in data.results.models if model.strongest is not None]
    finished(done or None, "Ten strongest inputs")
    rows, kept, losses = [], [], []
    for system, model in done:
        for removed, refit in (model.strongest or {}).items():
            gaps = [
                points(gap.difference.value) if (gap := worst_gap(s.fairness.attributes)) else "–"
                for s in (system, refit)
            ]
            full = [decimal(value, 3) for value in system.performance.values()]
            rows.append(
                [f"{system.name}\nall {len(model.trained.design.owners)} inputs", *full, gaps[0]]
            )
            rows.append(
                [
                    f"{system.name}\n{len(model.trained.design.owners) - len(removed)} strongest",
                    *changes_from(system, refit),
                    gaps[1],
                ]
            )
            kept.append(
                (
                    system.name,
                    in_words(n for n in model.trained.design.owners if n not in removed) or "none",
                )
            )
            losses.append((refit.performance["auc"] - system.performance["auc"], system.name))
    if not rows:
        raise CannotApply(
            f"The models have {STRONGEST} inputs or fewer, so there is nothing to leave out."
        )
    change, name = min(losses)
    worst = f"The largest fall is for {name}" if len(losses) > 1 and change < 0 else name
    note = "Under each refit's figure: its change from the full model."
    if data.plan.training.cross_fit:
        note += " Each cross-fitted round keeps its own ten; those below are the first round's."
    return View(
        "Ten strongest inputs",
        [
            Lead(
                f"{worst}: on its ten strongest inputs, AUC changes by "
                f"{decimal(change, 3, signed=True)}."
            ),
            Grid(
                "Each model on its ten strongest inputs",
                ["Model", *MEASURES.values(), "Worst gap, in points"],
                rows,
                note,
            ),
            Facts(kept),
        ],
        how_to_read=[
            "Inputs are ranked by mean absolute SHAP value on training rows. The model is "
            "then fitted "
            "again, with the same settings, on the first ten, and judged on the same test rows.",
            "If little is lost, the simpler model is easier to explain and needs less data "
            "about people.",
        ],
    )
