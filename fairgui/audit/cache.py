"""Results kept under the part of the plan that they depend on."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any

from fairgui.core.jobs import POLL_SECONDS, Progress

# The current result and the one before it, so that going back on a change costs nothing.
_KEPT_IN_A_SLOT = 2


class Cache:
    """A slot says what a result is ("the forest"), and a key what it was worked out from."""

    def __init__(self) -> None:
        self._slots: defaultdict[Hashable, dict[Hashable, Any]] = defaultdict(dict)
        self._locks: dict[Hashable, threading.Lock] = {}

    def peek(self, slot: Hashable, key: Hashable) -> Any:
        return self._slots[slot].get(key)

    def put(self, slot: Hashable, key: Hashable, value: object) -> None:
        self.get(slot, key, lambda: value, Progress())

    def get[Value](
        self, slot: Hashable, key: Hashable, make: Callable[[], Value], progress: Progress
    ) -> Value:
        """The kept result, or a new one. Jobs that want the same one wait for the first."""
        lock = self._locks.setdefault(slot, threading.Lock())
        while not lock.acquire(timeout=POLL_SECONDS):
            progress.check()
        try:
            kept = self._slots[slot]
            value = kept[key] if key in kept else make()
            others = [item for item in kept.items() if item[0] != key]
            self._slots[slot] = dict([*others, (key, value)][-_KEPT_IN_A_SLOT:])
            return value
        finally:
            lock.release()
