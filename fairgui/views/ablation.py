"""What changes when a model is retrained without protected attributes."""

from collections.abc import Iterator, Sequence

from fairgui.audit.results import MEASURES, System
from fairgui.core.errors import in_words, quoted
from fairgui.document.axes import row_axis, rows_height, zero_line
from fairgui.document.blocks import Block, Figure, Grid, Lead, Notice, Paragraph, View
from fairgui.document.charts import Chart, Key, Mark, Points, Shape
from fairgui.document.palette import series
from fairgui.fairness.measures import GAP_RATES, gap_rates, is_solid, worst_gap
from fairgui.fairness.metrics import opportunity_metric
from fairgui.fairness.results import Gap, findings_in, worst_first
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.views import figures, findings
from fairgui.views.change_phrases import both_rates, ratio_course, same_gap
from fairgui.views.gap_charts import largest, points_axis
from fairgui.views.subject import CannotApply, Subject, finished
from fairgui.views.terms import repeats_notice

# Retraining alone moves a gap by a point or two.
_UNLIKE, _UNLIKE_RATIO = 0.04, 0.1


def ablation(subject: Subject) -> View:
    model = subject.model
    ablated = finished(model.ablation, "Ablation")
    if not ablated:
        raise CannotApply("No protected attribute is an input, so there is nothing to remove.")
    without_all = list(ablated.values())[-1]
    lead, *others = *filter(None, _by_attribute(subject)), _without_any(subject, without_all)
    blocks: list[Block] = [
        Lead(lead),
        *map(Paragraph, others),
        *repeats_notice(model),
        *_proxies_notice(subject),
        _performance_grid(subject.system, list(ablated.values())),
        _gaps_figure(subject, ablated),
    ]
    return View(
        "Ablation",
        blocks,
        [_gaps_grid(subject, key, list(ablated.values())) for key in _rates(subject)],
        [
            "Each model is retrained on the same rows with the same settings, but without the "
            "attribute, and is then judged on the same test rows.",
            "A gap that remains is carried by other inputs that go with the attribute, or reflects "
            "different base rates. Leaving an attribute out seldom removes a gap.",
            "Retraining is itself a little random, so do not read much into a change of a point.",
            findings.STAND_IN,
        ],
    )


def _rates(subject: Subject) -> list[str]:
    return gap_rates(subject.system.fairness.attributes)


def without_its_attribute(subject: Subject, gap: Gap) -> str:
    """What becomes of a gap from the reference, if the model has been retrained to find out."""
    alone = (subject.model.ablation or {}).get((gap.attribute,))
    if not alone or gap.reference != alone.fairness.breakdowns[gap.attribute].reference:
        return ""
    after = same_gap(gap, alone.fairness)
    text = f"{alone.name}, the {gap.metric.name.lower()} {both_rates((gap, after))}."
    if gap.metric.is_decision_rate:
        text += f" Their ratio {ratio_course(subject, [gap.ratio.value, after.ratio.value])}."
    else:
        text += f" The gap {_course(gap, after)}"
    is_left = gap.test in alone.fairness.breakdowns[gap.attribute].disparate_tests
    return text + " It is still a disparity." * is_left + _in_other_models(subject, gap, after)


def _in_other_models(subject: Subject, gap: Gap, after: Gap) -> str:
    """How much one model leans on an attribute could pass for how much they all do."""
    others = {
        system.name: [same_gap(gap, each.fairness) for each in (system, alone)]
        for system, model in subject.results.models
        if system is not subject.system and (alone := (model.ablation or {}).get((gap.attribute,)))
    }
    if not any(_is_unlike((gap, after), ends) for ends in others.values()):
        return ""
    write = findings.judged_writer(gap, subject.rules)
    said = (
        f"from {' to '.join(write(each.judged.value) for each in ends)} for {name}"
        for name, ends in others.items()
    )
    what = "ratio" if gap.metric.is_decision_rate else "gap in points"
    return f" In the other models, that {what} goes {in_words(said)}."


def _is_unlike(own: Sequence[Gap], other: Sequence[Gap]) -> bool:
    moves = [now.difference.value - was.difference.value for was, now in (own, other)]
    ends_apart = abs(other[1].ratio.value - own[1].ratio.value) > _UNLIKE_RATIO * own[1].ratio.value
    return abs(moves[0] - moves[1]) > _UNLIKE or (own[1].metric.is_decision_rate and ends_apart)


def _without_any(subject: Subject, blind: System) -> str:
    before, after = (figures.decimal(s.performance["auc"], 3) for s in (subject.system, blind))
    text = f"{blind.name}, AUC goes from {before} to {after}."
    parts, key = subject.system.fairness.attributes, opportunity_metric(subject.plan.positive_is)
    found = (gap for rate in _rates(subject) for gap in _gaps(subject.system, rate))
    disparities = worst_first([gap for gap in found if gap.state == State.DISPARITY])
    gap, name = worst_gap(parts, key), f"Among groups of {SMALL_GROUP} or more, the widest gap"
    # The widest gap would pass over a disparity in a small group.
    if disparities and (gap is None or gap.state != State.DISPARITY):
        gap, name = disparities[0], "The disparity"
    if not gap:
        return text
    followed = same_gap(gap, blind.fairness)
    text += f" {name} in {gap.metric.name.lower()} {_course(gap, followed)}"
    # One gap can narrow while another takes its place.
    now = worst_gap(blind.fairness.attributes, gap.metric.key)
    if now and now.beyond_tolerance and abs(now.difference.value) > abs(followed.difference.value):
        was = same_gap(now, subject.system.fairness)
        text += f" Another gap then becomes the widest: it {_course(was, now)}"
    alone = (subject.model.ablation or {}).get((gap.attribute,))
    if alone and alone is not blind:
        size = same_gap(gap, alone.fairness).difference
        text += (
            f" {alone.name} alone, that gap for {gap.group} is {figures.points(size.value)} (95% "
            f"interval {figures.interval(size, figures.points)})."
        )
    return text


def _by_attribute(subject: Subject) -> Iterator[str]:
    """What becomes of each attribute's leading disparity, the gravest first."""
    parts, told = subject.system.fairness.breakdowns, set[str]()
    order = subject.results.gravest_attributes
    found = findings_in(subject.system.fairness.attributes)
    for gap in sorted(found, key=lambda gap: order.index(gap.attribute)):
        is_wanted = gap.state == State.DISPARITY and gap.reference == parts[gap.attribute].reference
        if is_wanted and gap.attribute not in told:
            told.add(gap.attribute)
            yield without_its_attribute(subject, gap)


def _course(before: Gap, after: Gap) -> str:
    change = figures.course(*(figures.points(gap.difference.value) for gap in (before, after)))
    return f"{change} points ({before.attribute}: {before.group} against {before.reference})."


def _proxies_notice(subject: Subject) -> list[Notice]:
    """Without it, a small change would be taken to mean that the attribute hardly matters."""
    design = subject.model.trained.design
    removed = {*subject.plan.attributes, *(feature.input.name for feature in design.repeats)}
    sentences = []
    for each in subject.checks.proxies:
        kept = [name for name in each.strong if name in design.inputs and name not in removed]
        if kept and each.attribute in design.inputs:
            sentences.append(
                f"Without {each.attribute}, the model can still infer it from {quoted(kept, 3)}."
            )
    return [Notice(" ".join(sentences))] if sentences else []


def changes_from(full: System, refit: System) -> list[str]:
    """A cell for each measure: the refit's figure, and under it the change."""
    changes = {key: value - full.performance[key] for key, value in refit.performance.items()}
    return [
        f"{figures.decimal(refit.performance[key], 3)}\n{figures.decimal(change, 3, signed=True)}"
        for key, change in changes.items()
    ]


def _performance_grid(full: System, ablated: Sequence[System]) -> Grid:
    rows = [["Full model", *(figures.decimal(full.performance[key], 3) for key in MEASURES)]]
    rows += [[system.name, *changes_from(full, system)] for system in ablated]
    note = "Under each figure: its change from the full model, worked out before rounding."
    return Grid("Performance without each attribute", ["Model", *MEASURES.values()], rows, note)


def _gaps(system: System, key: str) -> list[Gap]:
    return [
        gap
        for part in system.fairness.attributes
        for gap in part.gaps_in(key)
        if gap.reference is not None and gap.reference == part.reference
    ]


def _gaps_grid(subject: Subject, key: str, ablated: Sequence[System]) -> Grid:
    def cell(system: System, gap: Gap) -> str:
        value = same_gap(gap, system.fairness).difference.value
        change = abs(value) - abs(gap.difference.value)
        if not gap.difference.defined:
            return figures.UNDEFINED
        amount = figures.decimal(abs(100 * change), 1)
        direction = (
            "no change" if amount == "0.0" else f"{amount} {'wider' if change > 0 else 'narrower'}"
        )
        turned = ", other sign" * (value * gap.difference.value < 0 and abs(value) >= 0.0005)
        return f"{figures.points(value)}\n{direction}{turned}"

    rows = [
        [
            gap.attribute,
            findings.compared(gap),
            figures.with_interval(gap.difference, figures.points),
            *(cell(system, gap) for system in ablated),
        ]
        for gap in _gaps(subject.system, key)
    ]
    names = [system.name for system in ablated]
    if len(names) > 1:
        names[-1] = "Without all of them"
    title = f"Gaps in {subject.metrics[key].name.lower()} without each attribute, in points"
    return Grid(
        title, ["Attribute", "Group", "Full model", *names], rows, findings.small_note(rows), 2
    )


def _gaps_figure(subject: Subject, ablated: dict[tuple[str, ...], System]) -> Figure:
    full, (everything, without_all) = subject.system, list(ablated.items())[-1]
    compared = _gaps(full, GAP_RATES[0])
    shown = largest([gap.rate.denominator for gap in compared])
    # The swings of three people would stretch the axis until nothing else could be seen.
    shown = [at for at in shown if is_solid(compared[at])] or shown
    drawn = (compared[row] for row in shown)
    labels = [findings.marked(f"{g.attribute}: {g.group}", g.rate.denominator) for g in drawn]
    y = row_axis(labels)
    versions: list[tuple[str, Shape]] = [
        ("Full model", "circle"),
        ("Without that row's attribute", "ring"),
        (f"Without {in_words(everything)}", "diamond"),
    ]
    charts = []
    for key in _rates(subject):
        marks: list[Mark] = [zero_line(y)]
        reach = [-0.05, 0.05]
        gaps = _gaps(full, key)
        for row, gap in enumerate(gaps[position] for position in shown):
            own = ablated.get((gap.attribute,)) if len(ablated) > 1 else None
            for place, system in enumerate((full, own, without_all)):
                if system and gap.difference.defined:
                    value = same_gap(gap, system.fairness).difference.value
                    name, shape = versions[place]
                    tip = f"{name}: {figures.points(value)} points"
                    marks.append(
                        Points([value], [0.2 * (1 - place) - row], series(place), 2.6, shape, tip)
                    )
                    reach.append(value)
        x = points_axis(reach)
        charts.append(Chart(x, y, marks, subject.metrics[key].name, striped=True))
    legend = [Key(name, series(place), shape) for place, (name, shape) in enumerate(versions)]
    note = "" if len(shown) == len(compared) else "The chart shows the largest groups."
    return Figure(
        "Gaps from each attribute's reference, before and after",
        charts,
        rows_height(y, 20),
        legend if len(ablated) > 1 else legend[::2],
        findings.small_note([labels], note),
    )
