"""Recent projects, and work left behind by a window that did not close. This needs Qt alone."""

import re
import uuid
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

from fairgui.gui.places import own_folder, settings

_MOST_RECENT = 6


def recent_projects() -> list[Path]:
    stored = settings().value("recent", [], list)
    return [Path(name) for name in stored] if isinstance(stored, list) else []


def remember(path: Path, *, is_gone: bool = False) -> None:
    others = [each for each in recent_projects() if each != path.absolute()]
    listed = others if is_gone else [path.absolute(), *others]
    settings().setValue("recent", [str(each) for each in listed[:_MOST_RECENT]])


class Autosave:
    """A place for one audit's autosaved copy. Its lock tells other windows that it is in use."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = QLockFile(str(path.with_suffix(".lock")))
        # A lock is then stale only if its process has gone.
        self._lock.setStaleLockTime(0)

    @classmethod
    def for_audit(cls, name: str) -> Autosave:
        stem = re.sub(r"[^\w.-]+", " ", name)[:60]
        return cls(own_folder() / "recovery" / f"{stem}~{uuid.uuid4().hex[:12]}.fairgui")

    @classmethod
    def abandoned(cls) -> list[Autosave]:
        found = []
        for copy in map(cls, sorted((own_folder() / "recovery").glob("*.fairgui"))):
            if copy.claim():
                copy.release()
                found.append(copy)
        return found

    @property
    def name(self) -> str:
        return self.path.stem.rpartition("~")[0]

    def claim(self) -> bool:
        with suppress(OSError):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink(missing_ok=True)
        self.release()
