"""The views. A record here becomes a tab in the window, and can be added to the report."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from fairgui.audit.plan import Plan
from fairgui.audit.report_plan import ViewChoice
from fairgui.audit.results import Results, System
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.document.blocks import Notice, View
from fairgui.fairness.measures import ANY_RATE
from fairgui.fairness.metrics import metrics
from fairgui.views import (
    before_after,
    choosing,
    contributions,
    distributions,
    effects,
    frontier,
    impact,
    intersections,
    judges,
    like_for_like,
    over_time,
    scores,
    subgroups,
    theta,
)
from fairgui.views.ablation import ablation
from fairgui.views.amounts import amounts
from fairgui.views.checks import checks
from fairgui.views.data import scope_and_data
from fairgui.views.dependence import dependence, second_choices
from fairgui.views.figures import mid_sentence
from fairgui.views.findings import STAND_IN
from fairgui.views.firmness import firmness
from fairgui.views.flips import flips
from fairgui.views.groups import groups
from fairgui.views.importance import importance, shap_summary
from fairgui.views.odds import odds_ratios
from fairgui.views.performance import performance
from fairgui.views.profiles import missing_values, profiles
from fairgui.views.proxies import proxies
from fairgui.views.representation import representation
from fairgui.views.significance import significance
from fairgui.views.since import since
from fairgui.views.strongest import strongest
from fairgui.views.subject import CannotApply, Dataset, Subject
from fairgui.views.summary import summary
from fairgui.views.tree import level_choices, tree_diagram

Step = Literal["Data", "Models", "Fairness", "Explain", "Mitigate"]

# The options of one drop-down list: each value, and what to call it.
Options = dict[str, str]


@dataclass(frozen=True)
class ViewKind:
    key: str
    tab: str
    step: Step
    # Takes a Subject (or a Dataset, if not about one system), then a value for each picker.
    build: Callable[..., View]
    pickers: Mapping[str, Callable[..., Options]] = field(default_factory=dict)

    # Such a view takes a row number as it is typed, and stays out of reports.
    shows_a_person: bool = False
    # A picker whose values are numbers, and which is worked as a slider.
    slider: str = ""
    # Tabs for one kind of audit stay out of the way of the others.
    is_offered: Callable[[Plan], object] = lambda _: True
    ignores_systems: bool = False

    @property
    def is_about_one_system(self) -> bool:
        return self.step in ("Fairness", "Explain") and not self.ignores_systems


@dataclass(frozen=True)
class Shown:
    """A view, the choice that it really shows, and the options that its pickers offer."""

    view: View
    choice: ViewChoice
    options: tuple[Options, ...] = ()

    def has(self, picks: tuple[str, ...]) -> bool:
        return self.choice.picks[: len(picks)] == picks

    def named(self, results: Results) -> View:
        """The view with its system in its title, for where it stands alone."""
        system = results.system(self.choice.system)
        return (
            replace(self.view, title=f"{self.view.title} ({system.name})") if system else self.view
        )


def _attributes(data: Dataset) -> Options:
    return {name: name for name in data.plan.attributes}


def _inputs_first(subject: Subject) -> Options:
    inputs = subject.model.trained.design.owners
    return {name: name for name in sorted(_gravest_first(subject), key=lambda n: n not in inputs)}


def _gravest_first(data: Dataset) -> Options:
    return {name: name for name in data.results.gravest_attributes}


def _breakdowns(subject: Subject) -> Options:
    return {name: name for name in subject.system.fairness.breakdowns}


_INPUT = {"Input": effects.input_choices}

VIEWS = (
    ViewKind("data", "Overview", "Data", scope_and_data),
    ViewKind("checks", "Checks", "Data", checks),
    ViewKind("columns", "Columns", "Data", profiles),
    ViewKind("missing", "Missing values", "Data", missing_values),
    ViewKind(
        "distribution",
        "Charts",
        "Data",
        distributions.distribution,
        {"Column": distributions.column_choices, "For": distributions.split_choices},
    ),
    ViewKind("proxies", "Proxies", "Data", proxies, {"Attribute": _attributes}),
    ViewKind(
        "representation", "Representation", "Data", representation, {"Attribute": _attributes}
    ),
    ViewKind("performance", "Performance", "Models", performance),
    ViewKind(
        "choosing",
        "Choosing a model",
        "Models",
        choosing.choosing,
        {"Gap in": choosing.rate_choices, "Compare with": choosing.against_choices},
    ),
    ViewKind("strongest", "Ten strongest inputs", "Models", strongest),
    ViewKind("summary", "Summary", "Fairness", summary),
    ViewKind(
        "impact",
        "Impact ratios",
        "Fairness",
        impact.impact_ratios,
        {"Result": impact.classification_choices},
        is_offered=lambda plan: plan.framing.tables != "none",
    ),
    ViewKind(
        "amounts",
        "Amounts",
        "Fairness",
        amounts,
        {"Attribute": _attributes},
        is_offered=lambda plan: plan.amount,
        ignores_systems=True,
    ),
    ViewKind("since", "Changes", "Fairness", since, is_offered=lambda plan: plan.earlier),
    ViewKind("groups", "Groups", "Fairness", groups, {"Attribute": _gravest_first}),
    ViewKind(
        "intersections",
        "Intersections",
        "Fairness",
        intersections.intersections,
        {"Attributes": intersections.intersection_choices, "Rate": intersections.metric_choices},
    ),
    ViewKind(
        "ablation", "Ablation", "Fairness", ablation, is_offered=lambda plan: plan.training.models
    ),
    ViewKind("significance", "Significance", "Fairness", significance, {"Attribute": _breakdowns}),
    ViewKind(
        "scores",
        "Scores",
        "Fairness",
        scores.scores,
        {"Attribute": _gravest_first, "Cut-off": scores.cutoff_choices},
        slider="Cut-off",
    ),
    ViewKind(
        "like",
        "Like for like",
        "Fairness",
        like_for_like.like_for_like,
        {"Gap": like_for_like.gap_choices},
    ),
    ViewKind(
        "time",
        "Over time",
        "Fairness",
        over_time.over_time,
        {"Attribute": _gravest_first, "Rate": over_time.rate_choices},
    ),
    ViewKind(
        "subgroups",
        "Subgroups",
        "Fairness",
        subgroups.subgroups,
        {"Rate": subgroups.rate_choices, "Against": subgroups.against_choices},
    ),
    ViewKind("firmness", "How firm?", "Fairness", firmness),
    ViewKind("importance", "Importance", "Explain", importance),
    ViewKind("odds", "Odds ratios", "Explain", odds_ratios),
    ViewKind("tree", "Tree", "Explain", tree_diagram, {"Questions": level_choices}),
    ViewKind("shap", "SHAP summary", "Explain", shap_summary),
    ViewKind("effect", "Main effect", "Explain", effects.main_effect, _INPUT),
    ViewKind(
        "interactions",
        "Interactions",
        "Explain",
        effects.interactions,
        {**_INPUT, "With": effects.partner_choices},
    ),
    ViewKind(
        "dependence",
        "Partial dependence",
        "Explain",
        dependence,
        {**_INPUT, "Show": second_choices},
    ),
    ViewKind(
        "drivers",
        "What drives a gap",
        "Explain",
        contributions.gap_drivers,
        {"Gap": contributions.comparison_choices, "Model": contributions.version_choices},
    ),
    ViewKind("flips", "Flip test", "Explain", flips, {"Attribute": _inputs_first}),
    ViewKind("case", "One case", "Explain", contributions.one_case, shows_a_person=True),
    ViewKind(
        "frontier",
        "Alternatives",
        "Mitigate",
        frontier.frontier,
        {"Chart": frontier.measure_choices, "Look at": frontier.point_choices},
    ),
    ViewKind(
        "change",
        "Before and after",
        "Mitigate",
        before_after.before_and_after,
        {"Alternative": before_after.alternative_choices},
    ),
    ViewKind(
        "judges",
        "Typical and fair judges",
        "Mitigate",
        judges.judges,
        {"Model": judges.base_choices, "Gap": judges.group_choices, "Cases": judges.case_choices},
    ),
    ViewKind(
        "theta",
        "Fair trees",
        "Mitigate",
        theta.theta_sweep,
        {"Model": theta.tree_choices, "Protecting": theta.aggregation_choices},
    ),
)


def may_be_reported(choice: ViewChoice) -> bool:
    return not any(kind.key == choice.view and kind.shows_a_person for kind in VIEWS)


def described(choice: ViewChoice, results: Results) -> str:
    tab = next((kind.tab for kind in VIEWS if kind.key == choice.view), choice.view)
    names = {key: each.name for key, each in metrics(results.plan.positive_is).items()}
    names |= {system.key: system.name for system in results.systems} | {ANY_RATE: ""}
    names |= {key: mid_sentence(name) for key, name in contributions.VERSIONS.items()}
    parts = (names.get(key, key) for key in (*choice.picks, choice.system))
    return ", ".join(filter(None, (tab, *parts)))


def show(results: Results, choice: ViewChoice, progress: Progress) -> Shown:
    """Build a view. A pick that is missing, or is not on offer, becomes the first option."""
    kind = next((kind for kind in VIEWS if kind.key == choice.view), None)
    options: tuple[Options, ...] = ()
    try:
        if kind is None:
            raise CannotApply(f"There is no view “{choice.view}”.")
        system = results.system(choice.system) if kind.is_about_one_system else None
        if kind.is_about_one_system and system is None:
            raise CannotApply("This appears once a model has been trained in the Models step.")
        subject = Subject(results, progress, system) if system else Dataset(results, progress)
        options = tuple(offer(subject) for offer in kind.pickers.values())
        wanted = [*choice.picks, *[None] * len(options)]
        picks = tuple(
            pick if pick in offered else next(iter(offered))
            for pick, offered in zip(wanted, options, strict=False)
        )
        picks = (*choice.picks, "")[:1] if kind.shows_a_person else picks
        choice = ViewChoice(kind.key, system.key if system else "", picks)
        view = kind.build(subject, *picks)
        reminders = _reminders(results, kind, system)
        view = replace(view, blocks=[*view.blocks[:1], *reminders, *view.blocks[1:]])
        return Shown(view, choice, options)
    except (CannotApply, UserError) as reason:
        title = kind.tab if kind else choice.view
        return Shown(View(title, [Notice(str(reason))], applies=False), choice, options)


def _reminders(results: Results, kind: ViewKind, system: System | None) -> Iterator[Notice]:
    """What a view could be mistaken for, in this kind of audit."""
    if kind.step == "Explain" and any(each.is_recorded for each in results.systems):
        yield Notice(STAND_IN)
    if system and system.is_recorded and results.plan.splits_the_amount and kind.key != "summary":
        yield Notice(
            f"A rate here is the share of people whose “{system.name}” is above or below the "
            "median. It is not the amount itself."
        )
