"""Undo and redo for changes to the plan."""

import time

from fairgui.audit.plan import Plan
from fairgui.audit.report_plan import ReportOptions

_MOST_STEPS = 200
_TYPING_PAUSE = 2.0


class PlanHistory:
    def __init__(self) -> None:
        self._past: list[Plan] = []
        self._future: list[Plan] = []
        self._typing: tuple[set[object], float] = set(), 0

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def note(self, old: Plan, new: Plan) -> None:
        """A run of typing in one field is one step."""
        before, after = _typed(old.report), _typed(new.report)
        fields = {name for name in before | after if before.get(name, "") != after.get(name, "")}
        last_fields, last_time = self._typing
        if not fields or fields != last_fields or time.monotonic() - last_time > _TYPING_PAUSE:
            self._past = [*self._past, old][-_MOST_STEPS:]
        self._future, self._typing = [], (fields, time.monotonic())

    def forget_since(self, plan: Plan) -> None:
        """The changes after this plan were refused."""
        if plan in self._past:
            del self._past[len(self._past) - 1 - self._past[::-1].index(plan) :]

    def undo(self, current: Plan) -> Plan:
        return self._step(current, self._past, self._future)

    def redo(self, current: Plan) -> Plan:
        return self._step(current, self._future, self._past)

    def _step(self, current: Plan, source: list[Plan], target: list[Plan]) -> Plan:
        if not source:
            return current
        target.append(current)
        self._typing = set(), 0
        return source.pop()


def _typed(report: ReportOptions) -> dict[object, str]:
    texts: dict[object, str] = {("under", section): text for section, text in report.commentary}
    texts |= {name: getattr(report, name) for name in ("title", "client", "auditor", "conclusion")}
    for each in report.responses:
        texts |= {(each.topic, "advice"): each.recommendation, (each.topic, "reply"): each.reply}
    return texts
