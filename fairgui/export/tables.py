"""The results as CSV tables, for checking and further work."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fairgui.audit.results import MEASURES, Results
from fairgui.export import probe_tables
from fairgui.export.spreadsheet import Rows, Value, csv_bytes
from fairgui.fairness.counts import JOINER
from fairgui.fairness.measures import widest_gap
from fairgui.fairness.results import Gap
from fairgui.mitigation.catalogue import method_of, setting_of


@dataclass(frozen=True)
class CsvTable:
    file_name: str
    columns: str
    rows: Callable[[Results], Rows]

    @property
    def empty(self) -> bytes:
        return csv_bytes(self.columns.split(), [])


def _rates(results: Results) -> Rows:
    for system in results.systems:
        for part in system.fairness.breakdowns.values():
            for position, group in enumerate(part.counts.groups):
                for metric, rates in part.rates.items():
                    rate = rates[position]
                    counts = rate.numerator, rate.denominator
                    yield [system.key, part.name, group, metric, *counts, *rate.figures]


def _each_gap(results: Results) -> Iterator[tuple[list[Value], Gap]]:
    for system in results.systems:
        for part in system.fairness.breakdowns.values():
            for gap in part.gaps:
                yield [system.key, part.name, gap.group, gap.reference, gap.metric.key], gap


def _gaps(results: Results) -> Rows:
    for names, gap in _each_gap(results):
        yield [
            *names,
            *gap.difference.figures,
            *gap.ratio.figures,
            gap.evidence.p,
            gap.evidence.p_adjusted,
            "yes" if gap.beyond_tolerance else "no",
            gap.state.value,
        ]


def _significance(results: Results) -> Rows:
    for names, gap in _each_gap(results):
        resampled = gap.bootstrap.low, gap.bootstrap.high, gap.evidence.permutation_p
        yield [*names, gap.z, *resampled, gap.shortfall, gap.worse_off]


def _performance(results: Results) -> Rows:
    if results.outcome:
        for system in (*results.systems, *filter(None, [results.baseline])):
            yield [system.key, *system.performance.values()]


def _ablation(results: Results) -> Rows:
    for full, model in results.models:
        for removed, system in {(): full, **model.ablation}.items() if model.ablation else ():
            for part in system.fairness.attributes:
                widest = (widest_gap(part, key) for key in ("favourable_rate", "tpr", "fpr"))
                gaps = [abs(gap.difference.value) if gap else None for gap in widest]
                yield [
                    full.key,
                    JOINER.join(removed),
                    *system.performance.values(),
                    part.name,
                    *gaps,
                ]


def _importance(results: Results) -> Rows:
    for system, model in results.models:
        if shap := model.shap:
            for name, value in shap.importance().items():
                yield [system.key, name, value, shap.scale, len(shap.rows)]


def _mitigation(results: Results) -> Rows:
    for point in results.frontier.points:
        choice, plan = point.alternative, results.plan
        method = method_of(choice.method)
        targeted = plan.attributes if method.takes_all else (JOINER.join(plan.target),)
        parities = [point.sdp[name] for name in targeted if not math.isnan(point.sdp[name])]
        yield [
            method.key if method.own_model else choice.base,
            method.key,
            ", ".join(filter(None, [setting_of(choice), *(f"no {n}" for n in choice.without)])),
            point.accuracy,
            point.auc,
            min(parities, default=None),
            # The gap in true positive rates is as wide as that in false negative rates.
            *(point.gap(rate, *targeted) for rate in ("favourable_rate", "fnr", "fpr")),
        ]


_PAIR = "system attribute group reference"
_GAP = f"{_PAIR} metric"
_MEASURES = " ".join(MEASURES)

TABLES = (
    CsvTable(
        "rates.csv", "system attribute group metric numerator denominator value low high", _rates
    ),
    CsvTable(
        "gaps.csv",
        f"{_GAP} difference difference_low difference_high ratio ratio_low ratio_high "
        "p p_adjusted beyond_tolerance state",
        _gaps,
    ),
    CsvTable(
        "significance.csv",
        f"{_GAP} z bootstrap_low bootstrap_high permutation_p shortfall worse_off",
        _significance,
    ),
    CsvTable("performance.csv", f"system {_MEASURES}", _performance),
    CsvTable(
        "ablation.csv", f"system removed {_MEASURES} attribute dp_gap tpr_gap fpr_gap", _ablation
    ),
    CsvTable("importance.csv", "system input mean_absolute_shap scale rows", _importance),
    CsvTable(
        "mitigation.csv",
        "system method setting accuracy auc sdp dp_gap tpr_gap fpr_gap",
        _mitigation,
    ),
    CsvTable("strata.csv", f"{_PAIR} pooled_ratio adjusted_ratio low high p", probe_tables.strata),
    CsvTable(
        "like_for_like.csv",
        f"{_PAIR} part favourable people reference_favourable reference_people difference "
        "difference_low difference_high ratio ratio_low ratio_high p_adjusted state",
        probe_tables.like_for_like,
    ),
    CsvTable(
        "controlled.csv",
        f"{_PAIR} raw_difference difference low high log_odds standard_error p p_adjusted state",
        probe_tables.controlled,
    ),
    CsvTable(
        "periods.csv",
        f"{_PAIR} period favourable people reference_favourable reference_people "
        "trend trend_low trend_high trend_p_adjusted",
        probe_tables.periods,
    ),
    CsvTable(
        "subgroups.csv",
        "system conditions among adverse people others_adverse others p_adjusted confirmed",
        probe_tables.subgroups,
    ),
    CsvTable(
        "amounts.csv",
        "attribute group reference controlled people mean_difference mean_low mean_high "
        "median_difference median_low median_high standardised standardised_low "
        "standardised_high p_adjusted",
        probe_tables.amounts,
    ),
    CsvTable(
        "impact_ratios.csv",
        "system attribute category people selected rate impact_ratio unknown",
        probe_tables.impact_ratios,
    ),
)


def figure_tables(results: Results) -> dict[str, dict[str, Any]]:
    """The columns and rows of each table that has any, by file name."""
    return {
        table.file_name: {"columns": table.columns.split(), "rows": rows}
        for table in TABLES
        if (rows := [list(map(_plain, row)) for row in table.rows(results)])
    }


def _plain(value: Any) -> Value:
    return value.item() if isinstance(value, np.generic) else value


def csv_files(results: Results) -> dict[str, bytes]:
    return {name: csv_bytes(t["columns"], t["rows"]) for name, t in figure_tables(results).items()}
