"""The bytes of a text file, whether it is plain, gzipped or in a zip."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath

import pyarrow as pa

from fairgui.core.errors import UserError, quoted
from fairgui.data.limits import check_bytes
from fairgui.data.source import Data, Pasted, damaged, locked, named_sheet, only_sheet

_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat")
_OTHER_DATA = r"\.(xls[xmb]?|ods|parquet|z?sav|dta|sas7bdat|xpt)$"


@dataclass(frozen=True)
class Stream:
    contents: io.BufferedIOBase | pa.NativeFile
    # The share of the file that has been read so far.
    share_read: Callable[[], float]

    @property
    def scale(self) -> float:
        """How many times larger the file is than what has been read."""
        return 1 / max(self.share_read(), 1e-9)


def zipped_tables(data: Data, wanted: str | None) -> tuple[str, tuple[str, ...]]:
    """The file to read from a zip, and all those that could be."""
    assert not isinstance(data, Pasted)
    with _explained(data), zipfile.ZipFile(data) as archive:
        members = tuple(
            name
            for name in archive.namelist()
            if name.lower().endswith(_TEXT_SUFFIXES)
            and not PurePosixPath(name).name.startswith(".")
        )
        tables = [name for name in members if not name.lower().endswith(".txt")]
        others = [n for n in archive.namelist() if re.search(_OTHER_DATA, n, re.IGNORECASE)]
        if others and not (tables or wanted):
            problem = (
                f"“{data.name}” holds {quoted(others, 3)}, and only text can be read from a zip."
            )
            raise UserError(problem, "Unpack it, and open that file.")
        tables = tables or [name for name in members if "readme" not in name.lower()]
        member = named_sheet(data, wanted, members) if wanted else only_sheet(data, tables, members)
        if archive.getinfo(member).flag_bits & 1:
            raise locked(data)
        check_bytes(data.name, archive.getinfo(member).file_size, packed=True)
        return member, members


@contextmanager
def opened(data: Data, member: str | None) -> Iterator[Stream]:
    with _explained(data):
        if isinstance(data, Pasted):
            yield Stream(pa.BufferReader(data.content), lambda: 1.0)
        elif member:
            with zipfile.ZipFile(data) as archive, archive.open(member) as contents:
                size = max(archive.getinfo(member).file_size, 1)
                yield Stream(contents, lambda: contents.tell() / size)
        else:
            with pa.OSFile(str(data)) as file:
                size, is_gzipped = max(file.size(), 1), file.read(2) == b"\x1f\x8b"
                file.seek(0)
                yield Stream(
                    gzip.GzipFile(fileobj=file) if is_gzipped else file, lambda: file.tell() / size
                )


@contextmanager
def _explained(data: Data) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError) as error:
        raise damaged(data) from error
