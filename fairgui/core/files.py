"""Writing files so that a failure leaves what was there before."""

import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from fairgui.core.errors import UserError

# Bytes, or something that writes them.
Content = bytes | Callable[[BinaryIO], None]

_STAGING = ".fairgui-"
_ABANDONED_AFTER = 600


def check_writable(folder: Path) -> None:
    """Fail now, and not after minutes of work, if the folder cannot take files."""
    with _explained(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        with _staging(nearest):
            pass


def is_among(path: Path, files: Iterable[Path]) -> bool:
    return path.exists() and any(file.exists() and path.samefile(file) for file in files)


def write_files(folder: Path, contents: Mapping[str, Content], *, protect: Iterable[Path]) -> None:
    """Write every file in full before any replaces an earlier one. `protect` stay as they are."""
    with _explained(folder):
        for target in (folder / name for name in contents):
            if is_among(target, protect):
                raise UserError(
                    f"Saving “{target.name}” there would overwrite the data file or the project.",
                    "Choose another name or folder.",
                )
            if target.exists():
                # Fails on a folder, a read-only file, or one that Excel holds open.
                target.open("ab").close()
        folder.mkdir(parents=True, exist_ok=True)
        _sweep(folder)
        with _staging(folder) as staging:
            for name, content in contents.items():
                with (staging / name).open("wb") as file:
                    if isinstance(content, bytes):
                        file.write(content)
                    else:
                        content(file)
                    file.flush()
                    os.fsync(file.fileno())
            for name in contents:
                (staging / name).replace(folder / name)


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """Not tempfile's. On Windows that hangs in a read-only folder, and makes its files private."""
    (staging := folder / f"{_STAGING}{secrets.token_hex(4)}").mkdir()
    try:
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _sweep(folder: Path) -> None:
    """A process that was killed while writing leaves its hidden folder behind."""
    for staging in folder.glob(f"{_STAGING}{'?' * 8}"):
        with suppress(OSError):
            newest = max(path.stat().st_mtime for path in (staging, *staging.iterdir()))
            if time.time() - newest > _ABANDONED_AFTER:
                shutil.rmtree(staging)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(
            f"Could not write to “{folder}”: {error.strerror or error}.",
            "Choose a folder that you can write to and that has free space, and close any earlier "
            "copy of the file that is open in another program.",
        ) from error
